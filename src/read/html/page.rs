//! What each element means for the text, and the text as it is collected.

use crate::read::parse::Extent;

/// Elements whose content is code or a fallback. It is raw text, so a tokenizer alone can skip it.
pub fn is_unshown(name: &[u8]) -> bool {
    matches!(name, b"script" | b"style" | b"iframe" | b"noembed" | b"noframes" | b"noscript")
}

/// Whether an element is left out, with all that it holds, for its name.
pub fn omits_element(name: &[u8], extent: Extent) -> bool {
    name == b"template" || extent == Extent::Content && matches!(name, b"nav" | b"footer")
}

/// The only attributes for which [`omits_attribute`] can be true.
pub fn may_omit(attribute: &[u8]) -> bool {
    matches!(attribute, b"hidden" | b"style" | b"role")
}

/// Whether an element is left out, with all that it holds, for one of its attributes.
pub fn omits_attribute(attribute: &[u8], value: &[u8], extent: Extent) -> bool {
    match attribute {
        b"hidden" => !value.eq_ignore_ascii_case(b"until-found"),
        // Menus, dialogs and folded sections: a person can open them, but they are not what the page is about.
        _ if extent == Extent::Visible => false,
        b"style" => value.split(|&byte| byte == b';').any(|declaration| {
            let mut parts = declaration.split(|byte| b":!".contains(byte)).map(<[u8]>::trim_ascii);
            ["display", "none"].iter().all(|word| parts.next().is_some_and(|p| p.eq_ignore_ascii_case(word.as_bytes())))
        }),
        b"role" => matches!(value, b"navigation" | b"contentinfo"),
        _ => false,
    }
}

/// What a tag puts between the words on either side of it.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Gap {
    #[default]
    None,
    Space,
    Line,
}

#[rustfmt::skip]
fn gap(name: &[u8]) -> Gap {
    match name {
        b"a" | b"abbr" | b"acronym" | b"b" | b"bdi" | b"bdo" | b"big" | b"blink" | b"cite" | b"code" | b"data" | b"del"
        | b"dfn" | b"em" | b"font" | b"i" | b"ins" | b"kbd" | b"mark" | b"nobr" | b"q" | b"ruby" | b"s" | b"samp"
        | b"small" | b"span" | b"strike" | b"strong" | b"sub" | b"sup" | b"time" | b"tt" | b"u" | b"var" | b"wbr" => {
            Gap::None
        }
        b"td" | b"th" | b"img" | b"input" | b"label" | b"button" | b"svg" | b"script" => Gap::Space,
        _ => Gap::Line,
    }
}

/// Collects text with its white space collapsed and the title first.
#[derive(Default)]
pub struct Page {
    text: Vec<u8>,
    pending: Gap,
    preformatted: bool,
    after_link: bool,
    title_start: Option<usize>,
    has_title: bool,
}

impl Page {
    pub fn with_capacity(bytes: usize) -> Page {
        Page { text: Vec::with_capacity(bytes), ..Page::default() }
    }

    pub fn tag(&mut self, name: &[u8], opens: bool) {
        self.separate(gap(name));
        match name {
            // Links that touch are the items of a menu.
            b"a" if opens && self.after_link => self.separate(Gap::Space),
            b"a" => self.after_link = !opens,
            b"pre" => self.preformatted = opens,
            b"title" if opens && !self.has_title => self.title_start = Some(self.text.len()),
            b"title" => self.move_title_first(),
            _ => {}
        }
    }

    pub fn separate(&mut self, gap: Gap) {
        if gap > self.pending {
            self.pending = gap;
        }
    }

    pub fn push(&mut self, text: &[u8]) {
        if !self.preformatted {
            return self.push_words(text);
        }
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            self.push_words(line);
            if line.ends_with(b"\n") {
                self.separate(Gap::Line);
            }
        }
    }

    fn push_words(&mut self, text: &[u8]) {
        let words = text.trim_ascii();
        if text.first().is_some_and(u8::is_ascii_whitespace) {
            self.separate(Gap::Space);
        }
        if words.is_empty() {
            return;
        }
        if self.pending != Gap::None && !self.text.is_empty() {
            self.text.push(if self.pending == Gap::Line { b'\n' } else { b' ' });
        }
        self.pending = if text.last().is_some_and(u8::is_ascii_whitespace) { Gap::Space } else { Gap::None };
        self.after_link = false;

        // Without a branch: one on each word's end is mispredicted, and would double the time.
        let start = self.text.len();
        self.text.extend_from_slice(words);
        let (copy, mut kept, mut after_word) = (&mut self.text[start..], 0, true);
        for &byte in words {
            copy[kept] = byte.max(b' ');
            kept += usize::from(after_word | (byte > b' '));
            after_word = byte > b' ';
        }
        self.text.truncate(start + kept);
    }

    pub fn finish(self) -> String {
        String::from_utf8(self.text).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
    }

    fn move_title_first(&mut self) {
        let Some(start) = self.title_start.take() else { return };
        self.has_title = true;
        if 0 < start && start < self.text.len() {
            // "before\ntitle" becomes "before" + "title\n", and then "title\nbefore".
            self.text[start..].rotate_left(1);
            self.text.rotate_left(start);
        }
    }
}

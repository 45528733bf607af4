//! Feeds a page from a tokenizer: one pass, no tree, no allocation for a tag.

use super::page::{self, Gap, Page};
use crate::read::parse::Extent;
use html5gum::{Emitter, Error, State, Tokenizer};
use std::convert::Infallible;

pub struct Streamed {
    pub text: String,
    /// The text holds parts that should have been left out.
    has_omissions: bool,
    /// About how deep the elements nest.
    depth: usize,
}

impl Streamed {
    /// Building a tree is quadratic in its depth, so a page past `max_nesting` does without.
    pub fn needs_tree(&self, max_nesting: usize) -> bool {
        self.has_omissions && self.depth <= max_nesting
    }
}

pub fn html_text(html: &str, extent: Extent) -> Streamed {
    run(html, Some(extent))
}

/// The text between the tags, an element a line. Damaged XML gives what it has, and no entity is ever fetched.
pub fn xml_text(xml: &str) -> String {
    run(xml, None).text
}

fn run(markup: &str, html: Option<Extent>) -> Streamed {
    let mut feeder = Feeder { page: Page::with_capacity(markup.len() / 2), html, ..Feeder::default() };
    let Ok(()) = Tokenizer::new_with_emitter(markup, &mut feeder).finish();
    Streamed { text: feeder.page.finish(), has_omissions: feeder.has_omissions, depth: feeder.nesting.deepest }
}

#[derive(Default)]
struct Feeder {
    page: Page,
    /// `None` for XML, where no element is special.
    html: Option<Extent>,
    name: Vec<u8>,
    opens: bool,
    self_closing: bool,
    attribute: Vec<u8>,
    value: Vec<u8>,
    tag_is_omitted: bool,
    /// The element whose end tag ends the raw text that is being read.
    raw_element: Vec<u8>,
    skipping: bool,
    has_omissions: bool,
    nesting: Nesting,
}

/// Counts open elements by name, so that a stray end tag closes nothing. Names may share a counter.
#[derive(Default)]
struct Nesting {
    open: [usize; 32],
    depth: usize,
    deepest: usize,
}

impl Nesting {
    fn count(&mut self, name: &[u8], opens: bool) {
        let open = &mut self.open[name.iter().map(|&byte| usize::from(byte)).sum::<usize>() % 32];
        if opens {
            *open += 1;
            self.depth += 1;
            self.deepest = self.deepest.max(self.depth);
        } else if *open > 0 {
            *open -= 1;
            self.depth -= 1;
        }
    }
}

impl Feeder {
    fn begin_tag(&mut self, opens: bool) {
        self.name.clear();
        (self.opens, self.self_closing, self.tag_is_omitted) = (opens, false, false);
    }

    fn end_attribute(&mut self) {
        if let Some(extent) = self.html {
            self.tag_is_omitted |= page::omits_attribute(&self.attribute, &self.value, extent);
        }
        self.attribute.clear();
        self.value.clear();
    }

    fn html_tag(&mut self, extent: Extent) -> Option<State> {
        let name = self.name.as_slice();
        self.page.tag(name, self.opens);
        let nests = !self.self_closing && !is_void(name);
        if nests && !closes_itself(name) {
            self.nesting.count(name, self.opens);
        }
        self.skipping = false;
        if !self.opens || !nests {
            return None;
        }
        self.has_omissions |= self.tag_is_omitted || page::omits_element(name, extent);
        self.skipping = page::is_unshown(name);
        let state = match name {
            b"script" => State::ScriptData,
            b"title" | b"textarea" => State::RcData,
            b"plaintext" => State::PlainText,
            _ if self.skipping || name == b"xmp" => State::RawText,
            _ => return None,
        };
        self.raw_element.clone_from(&self.name);
        Some(state)
    }
}

fn is_void(name: &[u8]) -> bool {
    matches!(name, b"br" | b"hr" | b"img" | b"input" | b"meta" | b"link" | b"area" | b"col" | b"source" | b"wbr")
}

/// Elements whose end tag is commonly left out.
fn closes_itself(name: &[u8]) -> bool {
    matches!(name, b"p" | b"li" | b"dd" | b"dt" | b"td" | b"th" | b"tr" | b"option" | b"a")
}

impl Emitter for &mut Feeder {
    type Token = Infallible;

    fn emit_string(&mut self, text: &[u8]) {
        if !self.skipping {
            self.page.push(text);
        }
    }

    fn init_start_tag(&mut self) {
        self.begin_tag(true);
    }

    fn init_end_tag(&mut self) {
        self.begin_tag(false);
    }

    fn push_tag_name(&mut self, part: &[u8]) {
        self.name.extend_from_slice(part);
    }

    fn set_self_closing(&mut self) {
        self.self_closing = true;
    }

    fn init_attribute(&mut self) {
        self.end_attribute();
    }

    fn push_attribute_name(&mut self, part: &[u8]) {
        self.attribute.extend_from_slice(part);
    }

    fn push_attribute_value(&mut self, part: &[u8]) {
        if page::may_omit(&self.attribute) {
            self.value.extend_from_slice(part);
        }
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        self.end_attribute();
        match self.html {
            Some(extent) => self.html_tag(extent),
            None => {
                self.page.separate(Gap::Line);
                None
            }
        }
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        !self.opens && self.name == self.raw_element
    }

    /// Makes CDATA sections text in XML; in HTML they are comments.
    fn adjusted_current_node_present_but_not_in_html_namespace(&mut self) -> bool {
        self.html.is_none()
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }

    fn pop_token(&mut self) -> Option<Infallible> {
        None
    }

    fn set_last_start_tag(&mut self, _: Option<&[u8]>) {}
    fn emit_eof(&mut self) {}
    fn emit_error(&mut self, _: Error) {}
    fn init_comment(&mut self) {}
    fn push_comment(&mut self, _: &[u8]) {}
    fn emit_current_comment(&mut self) {}
    fn init_doctype(&mut self) {}
    fn set_force_quirks(&mut self) {}
    fn push_doctype_name(&mut self, _: &[u8]) {}
    fn set_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn set_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn emit_current_doctype(&mut self) {}
    fn init_processing_instruction(&mut self) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
    fn emit_current_processing_instruction(&mut self) {}
}

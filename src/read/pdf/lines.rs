//! Joins placed glyphs into words and lines.
//!
//! Glyphs are taken in the order in which they are drawn, which keeps columns apart. Distances are in ems of the glyph
//! at hand, so size and rotation do not matter.

use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::kurbo::{Point, Vec2};
use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};
use unicode_normalization::UnicodeNormalization;

/// A wider gap separates words.
const WORD_GAP: f64 = 0.12;
/// An even gap up to this width between all the letters of a run is letter spacing.
const LETTER_SPACING: f64 = 0.4;
/// A larger step up or down starts a line; a superscript takes a smaller one.
const LINE_STEP: f64 = 0.5;
/// A longer step back is no kerning or accent.
const BACK_STEP: f64 = 1.0;
/// The same text drawn again within this distance is a shadow or imitation bold.
const OVERPRINT: f64 = 0.1;
/// How many glyphs back the first drawing is looked for.
const OVERPRINT_REACH: usize = 256;

pub struct Placed {
    pub text: BfString,
    pub start: Point,
    pub end: Point,
    /// One em in the writing direction, and one em across it.
    pub along: Vec2,
    pub across: Vec2,
}

impl Placed {
    /// How far this glyph starts beyond `point`, and how far off its line.
    fn offset_from(&self, point: Point) -> (f64, f64) {
        let (step, area) = (self.start - point, self.along.cross(self.across));
        (step.cross(self.across) / area, (self.along.cross(step) / area).abs())
    }

    fn overprints(&self, other: &Placed) -> bool {
        let is_near = |(along, across): (f64, f64)| along.abs() < OVERPRINT && across < OVERPRINT;
        self.text == other.text && is_near(self.offset_from(other.start))
    }
}

#[derive(Default)]
pub struct Lines {
    text: String,
    /// The open line: each glyph, and the letter spacing of its run.
    line: Vec<(Placed, f64)>,
}

impl Lines {
    /// Takes the glyphs of one drawing instruction out of `run`.
    pub fn push_run(&mut self, run: &mut Vec<Placed>) {
        let spacing = letter_spacing(run);
        for glyph in run.drain(..) {
            let (gap, step) = self.line.last().map_or((0.0, 0.0), |(last, _)| glyph.offset_from(last.end));
            let mut recent = self.line.iter().rev().take(OVERPRINT_REACH);
            if step > LINE_STEP {
                self.end_line();
            } else if gap < -WORD_GAP && recent.any(|(earlier, _)| glyph.overprints(earlier)) {
                continue;
            }
            self.line.push((glyph, spacing));
        }
    }

    pub fn finish(mut self) -> String {
        self.end_line();
        self.text
    }

    fn end_line(&mut self) {
        let has_right_to_left = self.line.iter().any(|(glyph, _)| is_right_to_left(first_char(&glyph.text)));
        if has_right_to_left {
            // Such a line may be drawn in any order, so go by position.
            let along = self.line[0].0.along;
            let position = |glyph: &Placed| glyph.start.to_vec2().dot(along);
            self.line.sort_by(|(a, _), (b, _)| position(a).total_cmp(&position(b)));
        }
        let mut pieces = self.take_pieces();
        if has_right_to_left {
            pieces = into_reading_order(pieces);
        }
        let mut line = String::with_capacity(pieces.len());
        for piece in &pieces {
            match piece {
                BfString::Char(c) => push_char(&mut line, *c),
                BfString::String(text) => text.chars().for_each(|c| push_char(&mut line, c)),
            }
        }
        self.append(line.trim_end());
    }

    /// The open line's glyphs as text, with a space for each gap and each loose accent put on its letter.
    fn take_pieces(&mut self) -> Vec<BfString> {
        let mut pieces = Vec::with_capacity(self.line.len() * 5 / 4);
        let mut last_end = None;
        for (glyph, spacing) in self.line.drain(..) {
            let gap = last_end.map_or(0.0, |end| glyph.offset_from(end).0);
            last_end = Some(glyph.end);
            if gap > WORD_GAP + spacing || gap < -BACK_STEP {
                pieces.push(BfString::Char(' '));
            } else if gap < -2.0 * WORD_GAP
                && let (Some(BfString::Char(last)), BfString::Char(next)) = (pieces.last_mut(), &glyph.text)
                && let Some(accented) = with_accent(*next, *last).or_else(|| with_accent(*last, *next))
            {
                *last = accented;
                continue;
            }
            pieces.push(glyph.text);
        }
        pieces
    }

    /// Adds a line, rejoining a word that was hyphenated over the line end.
    fn append(&mut self, line: &str) {
        if line.is_empty() {
            return;
        }
        let mut ending = self.text.chars().rev().skip(1);
        if let Some(hyphen @ ('-' | '\u{ad}' | '\u{2010}')) = ending.next()
            && ending.next().is_some_and(char::is_alphabetic)
            && line.starts_with(char::is_lowercase)
        {
            self.text.truncate(self.text.len() - 1 - hyphen.len_utf8());
        }
        self.text.push_str(line);
        self.text.push('\n');
    }
}

fn letter_spacing(run: &[Placed]) -> f64 {
    let gaps = run.windows(2).map(|pair| pair[1].offset_from(pair[0].end).0);
    let narrowest = gaps.fold(f64::INFINITY, f64::min);
    if run.len() > 2 && (0.0..LETTER_SPACING).contains(&narrowest) { narrowest } else { 0.0 }
}

fn push_char(line: &mut String, c: char) {
    match c {
        _ if c.is_whitespace() || c.is_control() => {
            if !line.is_empty() && !line.ends_with(' ') {
                line.push(' ');
            }
        }
        // Latin ligatures, and the positional forms of Hebrew and Arabic letters.
        '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' => line.extend(std::iter::once(c).nfkc()),
        _ => line.push(c),
    }
}

/// TeX draws an accent as a glyph of its own, over the letter.
fn with_accent(letter: char, accent: char) -> Option<char> {
    let combining = match accent {
        '`' => '\u{300}',
        'ˆ' => '\u{302}',
        'ˇ' => '\u{30c}',
        '´' | '˜' | '¯' | '˘' | '˙' | '¨' | '˚' | '˝' | '¸' | '˛' => std::iter::once(accent).nfkd().last()?,
        _ => return None,
    };
    unicode_normalization::char::compose(if letter == 'ı' { 'i' } else { letter }, combining)
}

fn is_right_to_left(c: char) -> bool {
    c >= '\u{590}' && matches!(bidi_class(c), BidiClass::R | BidiClass::AL)
}

/// Reordering a line as seen gives it back as read, numbers and Latin words included. A ligature moves as one piece.
fn into_reading_order(pieces: Vec<BfString>) -> Vec<BfString> {
    let seen: String = pieces.iter().map(first_char).collect();
    let right_to_left = seen.chars().filter(|&c| is_right_to_left(c)).count();
    let is_mainly = right_to_left * 2 >= seen.chars().filter(|c| c.is_alphabetic()).count();
    let line = ParagraphBidiInfo::new(&seen, Some(if is_mainly { Level::rtl() } else { Level::ltr() }));
    let levels = line.reordered_levels_per_char(0..seen.len());
    ParagraphBidiInfo::reorder_visual(&levels).into_iter().map(|index| pieces[index].clone()).collect()
}

fn first_char(text: &BfString) -> char {
    match text {
        BfString::Char(c) => *c,
        BfString::String(text) => text.chars().next().unwrap_or(' '),
    }
}

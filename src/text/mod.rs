//! Text to terms: split into words, add general terms, fold, drop stop words, stem.
//!
//! Texts become [`Words`], which know nothing of language, and those become [`Terms`]. Folding and
//! stemming happen in the second step, once for each distinct word.

mod general;
mod language;
mod lexicon;
mod rules;
mod scan;
mod terms;

pub use general::MONTHS;
pub use language::Language;
pub use lexicon::{Text, Tokens, WordCollector, Words};
pub use rules::{Patterns, TextRules, TextSettings};
pub use terms::{Term, Terms, fold};

/// A text is judged by this much of its start: about 300 pages.
pub const MAX_BYTES: usize = 1 << 20;

/// The part of a text that is learnt from.
pub fn opening(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_BYTES)]
}

#[cfg(test)]
mod tests;

//! One file as a review shows it: its opening, and its best folders with the words that speak for each.

use super::Sorter;
use super::model::{Class, Guess, Level, Policy};
use super::review::{Folder, offered};
use crate::corpus::files::name_of;
use crate::text::Text;
use anyhow::Result;
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::Path;

const PREVIEW_BYTES: usize = 20_000;
const CHOICES: usize = 5;
const WORDS: usize = 6;

#[derive(Default, Serialize)]
pub struct Preview {
    pub text: String,
    /// Whether the text goes on.
    pub cut: bool,
    /// Best first.
    pub choices: Vec<Choice>,
}

#[derive(Serialize)]
pub struct Choice {
    pub folder: Folder,
    pub confidence: f32,
    /// Strongest first.
    pub words: Vec<String>,
}

impl Sorter {
    /// Empty for a file with no text. `start` is the folder of the tree to go down from.
    pub fn preview(&self, file: &Path, start: &Path) -> Result<Preview> {
        let Ok(mut text) = self.read(file) else { return Ok(Preview::default()) };
        let model = self.model();
        let (terms, counts) = model.count(&[Text { name: name_of(file), body: &text }]);
        let decision = model.decide(&counts, &[0], &Policy { start: start.to_owned(), ..Policy::default() })?;
        let words_for = |folder: &Path| {
            let mut sums = BTreeMap::new();
            for level in model.levels.iter().filter(|level| level.folder.starts_with(start)) {
                let (Some(classifier), Some(class)) = (&level.classifier, class_towards(level, folder)) else {
                    continue;
                };
                for reason in classifier.ranker().reasons(&terms, &counts, 0, class as u32).words {
                    *sums.entry(reason.word).or_insert(0.0) += reason.contribution;
                }
            }
            let mut words: Vec<(String, f32)> = sums.into_iter().filter(|(_, sum)| *sum > 0.0).collect();
            words.sort_by(|a, b| b.1.total_cmp(&a.1));
            words.into_iter().take(WORDS).map(|(word, _)| word).collect()
        };
        let choice = |guess: &Guess| Choice {
            folder: Folder::new(start, &guess.folder),
            confidence: guess.confidence,
            words: words_for(&guess.folder),
        };
        let choices = decision.iter().flat_map(offered).take(CHOICES).map(choice).collect();
        let cut = text.len() > PREVIEW_BYTES;
        text.truncate(text.floor_char_boundary(PREVIEW_BYTES));
        Ok(Preview { text, cut, choices })
    }
}

/// The class of this level that lies on the way to `folder`.
fn class_towards(level: &Level, folder: &Path) -> Option<usize> {
    let leads_there = |class: &Class| match class.level {
        Some(_) => folder.starts_with(&class.folder),
        None => folder == class.folder,
    };
    level.classes.iter().position(leads_there)
}

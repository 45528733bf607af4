//! One file as a review shows it: its opening, and its best folders with the words that speak for each.

use super::{Folder, offered};
use crate::corpus::files::name_of;
use crate::folders::Sorter;
use crate::folders::model::{Class, Guess, Level, Policy};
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
        let guesses = decision.first().map_or(&[][..], offered);
        let words_for = |folder: &Path| {
            // A runner-up is explained from where its path leaves the best one.
            let best = guesses.first().map(|best| &*best.folder).filter(|&best| best != folder);
            let mut sums = BTreeMap::new();
            for level in model.levels.iter().filter(|level| level.folder.starts_with(start)) {
                let shared = best.and_then(|best| class_towards(level, best));
                let class = class_towards(level, folder).filter(|&class| Some(class) != shared);
                let Some((classifier, class)) = level.classifier.as_ref().zip(class) else { continue };
                for reason in classifier.reasons(&terms, &counts, 0, class).words {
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
        let choices = guesses.iter().take(CHOICES).map(choice).collect();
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

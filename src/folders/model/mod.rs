//! A tree's model: one level for each folder that has classes under it.

mod decide;
mod held_out;
mod learn;
mod stored;

pub(crate) use decide::lossy;
pub use decide::{Decision, Doubt, Guess, Policy};
pub use held_out::{Estimate, HeldOut};
pub use learn::{Example, Folds, Learnt, Training, learn};
pub use stored::known_classes;

use crate::rank::{Classifier, Method};
use crate::text::{Terms, Text, TextRules};
use crate::vector::{Counts, Fields};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// What every level of one training has in common.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Common {
    /// A hash of the documents and the settings. Levels that differ in it do not belong together.
    pub generation: u64,
    pub rules: TextRules,
    pub fields: Fields,
    pub method: Method,
    /// A file goes down while the probability of its whole path is at least this.
    pub cut: f32,
    pub estimate: Option<Estimate>,
}

pub struct FolderModel {
    pub common: Common,
    /// The root is first, and a level comes before those below it.
    pub levels: Vec<Level>,
}

pub struct Level {
    /// Relative to the tree.
    pub folder: PathBuf,
    pub classes: Vec<Class>,
    /// None where there is one class, which files pass through to.
    pub classifier: Option<Classifier>,
}

#[derive(Clone, Debug)]
pub struct Class {
    /// Relative to the tree. The level's own folder stands for "stays here".
    pub folder: PathBuf,
    pub documents: usize,
    /// Why nothing is moved into it by default.
    pub closed: Option<Closed>,
    /// The level inside it.
    pub level: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Closed {
    CatchAll,
    TooFewDocuments,
}

impl FolderModel {
    pub fn count(&self, texts: &[Text]) -> (Terms, Counts) {
        let terms = Terms::of(texts, &self.common.rules);
        let counts = Counts::new(&terms, self.common.fields);
        (terms, counts)
    }

    /// The classes in which a path ends, by name.
    pub fn final_classes(&self) -> impl Iterator<Item = &Class> {
        let mut classes =
            Vec::from_iter(self.levels.iter().flat_map(|level| &level.classes).filter(|class| class.level.is_none()));
        classes.sort_by_key(|class| &class.folder);
        classes.into_iter()
    }

    pub fn documents(&self) -> usize {
        self.levels[0].classes.iter().map(|class| class.documents).fold(0, usize::saturating_add)
    }
}

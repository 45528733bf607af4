//! The keywords that documents were offered, beside those that people gave them.

mod figures;
mod stored;

pub use figures::{Band, Figures, Missed, Mistake};
pub use stored::score_model;

use crate::corpus::Prepared;
use crate::corpus::tagged::TaggedCorpus;
use crate::keywords::{KeywordModel, Training};
use crate::measure::Hits;
use crate::progress::Progress;
use crate::settings::KeywordSettings;
use crate::vector::{Entry, Sparse};
use anyhow::Result;

/// One document.
pub(super) struct Suggested {
    id: String,
    right: Vec<u32>,
    /// Best first.
    ranked: Vec<u32>,
    /// The score of the first.
    confidence: f32,
}

impl Suggested {
    pub fn recall(&self) -> f64 {
        Hits::new(&self.ranked, &self.right, self.ranked.len()).rates().recall
    }
}

/// A model of some of a corpus's documents.
pub(super) struct Subset {
    pub model: KeywordModel,
    /// The corpus's number for each of the model's labels.
    known: Vec<u32>,
}

impl Subset {
    /// Without a vocabulary, a label that only held-out documents have is kept from the model, which could
    /// otherwise find it by its name.
    pub fn learn(
        corpus: &TaggedCorpus,
        prepared: &Prepared,
        documents: &[u32],
        settings: &KeywordSettings,
        progress: &Progress,
    ) -> Result<Subset> {
        let (uses, has_vocabulary) = (corpus.labels.column_counts(documents), !settings.vocab.as_os_str().is_empty());
        let known: Vec<u32> =
            (0..uses.len() as u32).filter(|&label| has_vocabulary || uses[label as usize] > 0).collect();
        let renumbered = |label: &Entry| Some(Entry::new(known.binary_search(&label.id).ok()?, label.value));
        let labels = Sparse::from_rows(known.len(), corpus.labels.iter().map(|row| row.iter().filter_map(renumbered)));
        let concepts: Vec<_> = known.iter().map(|&label| corpus.concepts[label as usize].clone()).collect();
        let training = Training { prepared, labels: &labels, concepts: &concepts, ids: &corpus.ids };
        Ok(Subset { model: KeywordModel::learn(training, documents, &settings.learning.rank, progress)?, known })
    }

    /// What the model ranked for these documents, in the corpus's numbering.
    pub fn answers(&self, corpus: &TaggedCorpus, documents: &[u32], ranked: Vec<Vec<Entry>>) -> Vec<Suggested> {
        let suggested = |(&document, ranked): (&u32, Vec<Entry>)| Suggested {
            id: corpus.ids[document as usize].clone(),
            right: corpus.labels.row(document as usize).iter().map(|label| label.id).collect(),
            ranked: ranked.iter().map(|label| self.known[label.index()]).collect(),
            confidence: ranked.first().map_or(f32::MIN, |label| label.value),
        };
        documents.iter().zip(ranked).map(suggested).collect()
    }
}

//! A corpus taken through the text and vector stages, ready for any number of fits.

use crate::measure::near_copy_groups;
use crate::rank::{Job, RankSettings};
use crate::text::{Terms, TextRules, TextSettings, Words};
use crate::vector::Counts;
use anyhow::Result;
use serde::{Deserialize, Serialize};

/// The settings that both jobs have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Learning {
    #[serde(flatten)]
    pub text: TextSettings,
    #[serde(flatten)]
    pub rank: RankSettings,
}

impl Learning {
    pub fn for_job(job: Job) -> Learning {
        Learning { text: TextSettings::default(), rank: RankSettings::for_job(job) }
    }
}

pub struct Prepared {
    pub rules: TextRules,
    pub counts: Counts,
    /// Equal for documents with the same terms.
    pub fingerprints: Vec<u64>,
    /// Each document's number of terms.
    pub lengths: Vec<usize>,
}

impl Prepared {
    /// Depends on the text settings, and on whether the weighting is `auto`.
    pub fn new(words: Words, settings: &Learning, job: Job) -> Result<Prepared> {
        let rules = TextRules::new(&settings.text, &words)?;
        let terms = Terms::new(words, &rules);
        let (counts, fingerprints) =
            rayon::join(|| Counts::for_training(&terms, settings.rank.fields(job, &terms)), || terms.fingerprints());
        let lengths = terms.documents.iter().map(|tokens| tokens.body().len()).collect();
        Ok(Prepared { rules, counts, fingerprints, lengths })
    }

    /// Equal for copies and near copies.
    pub fn near_copies(&self) -> Vec<u64> {
        near_copy_groups(&self.counts, &self.fingerprints)
    }
}

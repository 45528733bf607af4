//! Counts and labels in, a ranker that scores labels out. No I/O.
//!
//! A level of a tree has one label a document and a keyword corpus several; every method serves both.

mod blend;
mod calibrate;
mod classifier;
mod index;
mod knn;
mod logistic;
mod profiles;
mod reasons;
mod scorer;
mod settings;
mod svm;

pub use blend::LabelNames;
pub use calibrate::Verdict;
pub use classifier::Classifier;
pub use knn::rank_by_neighbours;
pub use reasons::{Reason, Reasons, similar_documents};
pub use settings::{Job, Kernel, Method, Parameter, RankSettings, Votes};

use crate::progress::Progress;
use crate::store::{Reader, Stored, Writer};
use crate::vector::{Counts, Entry, Field, Space, Sparse};
use anyhow::Result;
use rayon::prelude::*;
use scorer::Scorer;
use std::io;

/// The warning for a solver that stopped at its limit.
pub const UNCONVERGED: &str = "the solver stopped before it converged; a lower `c` would help";
const FEWEST_STEMS: usize = 2;
/// A text in which fewer of the distinct stems are known is nonsense, or in another language.
const LEAST_KNOWN: f32 = 0.05;

const RARE_PER_UNKNOWN: usize = 3;

/// What a ranker learns from: the rows `documents` of `counts`, `labels` and `groups`.
#[derive(Clone, Copy)]
pub struct Examples<'a> {
    pub job: Job,
    pub counts: &'a Counts,
    /// Documents by labels.
    pub labels: &'a Sparse,
    /// Equal for copies of one document.
    pub groups: &'a [u64],
    pub documents: &'a [u32],
    pub names: Option<&'a LabelNames>,
}

/// Weighted examples, as the methods see them: the rows `documents` of both matrices.
#[derive(Clone, Copy)]
struct Lesson<'a> {
    job: Job,
    vectors: &'a Sparse,
    labels: &'a Sparse,
    documents: &'a [u32],
}

/// A document to be ranked.
#[derive(Clone, Copy)]
struct Query<'a> {
    vector: &'a [Entry],
    counts: &'a Counts,
    document: usize,
}

/// One document's labels, best first.
#[derive(Clone, Debug, Default)]
pub struct Ranking {
    pub labels: Vec<Entry>,
    /// The text has too few known words, so biases and chance would decide.
    pub baseless: bool,
    /// It has several words that hardly any training document has, and few that none has: it is a near copy of one.
    pub echoes: bool,
}

pub struct Ranker {
    space: Space,
    scorer: Scorer,
    /// How many distinct known stems a text needs.
    fewest_stems: usize,
}

impl Ranker {
    pub fn fit(examples: Examples, settings: &RankSettings, progress: &Progress) -> Result<Ranker> {
        Ok(Ranker::fit_and(examples, settings, progress, |_| ())?.0)
    }

    /// Also lends the weighted examples to `also`.
    fn fit_and<T>(
        examples: Examples,
        settings: &RankSettings,
        progress: &Progress,
        also: impl FnOnce(Lesson) -> T,
    ) -> Result<(Ranker, T)> {
        let Examples { job, counts, labels, documents, .. } = examples;
        if settings.kernel != Kernel::Linear {
            svm::KernelSvm::check_size(documents.len(), labels.columns())?;
        }
        // The blend holds documents out after weighting, so its weighting must not have seen their labels.
        let supervised = job == Job::Folders && settings.method != Method::Blend;
        let space = Space::fit(counts, documents, supervised.then_some(labels), settings.weighting);
        let (vectors, labels) = (space.vectors(counts, documents), labels.select(documents));
        let lesson = Lesson { job, vectors: &vectors, labels: &labels, documents: &vectors.all_rows() };
        let scorer = Scorer::fit(lesson, examples, &space, settings, progress)?;
        // A model of titles must take a short text; one of letters need not.
        let short =
            documents.iter().filter(|&&document| counts.stems(document as usize).len() < 2 * FEWEST_STEMS).count();
        let fewest_stems = if short > documents.len() / 10 { 1 } else { FEWEST_STEMS };
        Ok((Ranker { space, scorer, fewest_stems }, also(lesson)))
    }

    /// How many of the solver's problems stopped at the epoch limit. Not stored.
    pub fn unconverged(&self) -> usize {
        self.scorer.unconverged()
    }

    pub fn method(&self) -> Method {
        self.scorer.method()
    }

    pub fn space(&self) -> &Space {
        &self.space
    }

    pub fn labels(&self) -> usize {
        self.scorer.labels()
    }

    /// The best `top` labels for each of these documents.
    pub fn rank(&self, counts: &Counts, documents: &[u32], top: usize) -> Vec<Ranking> {
        self.rank_and(counts, documents, top, |ranking, _| ranking)
    }

    /// Hands each ranking to `finish`, with the document's vector.
    fn rank_and<T: Send>(
        &self,
        counts: &Counts,
        documents: &[u32],
        top: usize,
        finish: impl Fn(Ranking, &[Entry]) -> T + Sync,
    ) -> Vec<T> {
        let vectors = self.space.vectors(counts, documents);
        let stems_end = self.space.dictionary.range(Field::Stems).end;
        let rank = |(position, &document): (usize, &u32)| {
            let query = Query { vector: vectors.row(position), counts, document: document as usize };
            let known = query.vector.partition_point(|entry| entry.index() < stems_end);
            let stems = counts.stems(query.document).len();
            let baseless = known < self.fewest_stems || (known as f32) < LEAST_KNOWN * stems as f32;
            let rare = query.vector[..known].iter().filter(|stem| self.space.is_rare(stem.index())).count();
            let echoes = rare >= RARE_PER_UNKNOWN * stems.saturating_sub(known).max(1);
            finish(Ranking { labels: self.scorer.rank(query, top), baseless, echoes }, query.vector)
        };
        documents.par_iter().enumerate().map(rank).collect()
    }
}

impl Stored for Ranker {
    fn save(&self, out: &mut Writer) -> io::Result<()> {
        out.value(&self.fewest_stems)?;
        self.space.save(out)?;
        self.scorer.save(out)
    }

    fn load(from: &mut Reader) -> Result<Ranker> {
        let (fewest_stems, space) = (from.value()?, Space::load(from)?);
        let scorer = Scorer::load(from, space.features())?;
        Ok(Ranker { space, scorer, fewest_stems })
    }
}

#[cfg(test)]
mod tests;

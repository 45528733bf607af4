//! The blend: a logistic regression, fitted on held-out documents, reranks the members' candidates.

mod members;
mod names;
mod signals;

pub use names::LabelNames;

use super::index::sum_rows;
use super::knn::Knn;
use super::logistic::{self, dot, sigmoid};
use super::profiles::Profiles;
use super::svm::Svm;
use super::{Examples, Lesson, Query, RankSettings};
use crate::measure::{Fold, held_out_folds};
use crate::progress::Progress;
use crate::store::{Reader, Writer};
use crate::vector::{Entry, Space, Sparse, normalise};
use anyhow::{Context, Result};
use members::{Members, SHORTLIST};
use names::NameIndex;
use rayon::prelude::*;
use signals::{Inputs, Signals};
use std::io;

const HELD_OUT: usize = 2500;
/// What a label's name counts for in its centroid, beside 1 for each document.
const NAME_WEIGHT: f32 = 0.6;
/// An SVM that missed only one document in so many is not trained again.
const NEGLIGIBLE: usize = 200;
const PULL_TO_PRIOR: f64 = 3.0;

pub struct Blend {
    members: Members,
    names: NameIndex,
    /// The weights of the logistic regression.
    reranker: Inputs,
    /// The least probability of a label that the text names and no document has. It fades as the reranker sees such
    /// cases.
    named_floor: f32,
}

impl Blend {
    /// Row `i` of the lesson is `examples.documents[i]`.
    pub fn fit(
        lesson: Lesson,
        examples: Examples,
        space: &Space,
        settings: &RankSettings,
        progress: &Progress,
    ) -> Blend {
        let labels = lesson.labels.columns();
        let names = NameIndex::new(examples.names, labels, examples.counts, examples.documents);
        let name_vectors = name_vectors(examples.names, labels, space);
        let query = |row: u32| Query {
            vector: lesson.vectors.row(row as usize),
            counts: examples.counts,
            document: examples.documents[row as usize] as usize,
        };
        let svm_of = |documents: &[u32]| Svm::fit(Lesson { documents, ..lesson }, settings, progress);
        // The SVM is trained first, so that its working memory and kNN's index are not needed at once.
        let members_with = |svm: Svm, documents: &[u32]| {
            Members::fit(Lesson { documents, ..lesson }, svm, (&names, &name_vectors), query, settings)
        };

        let groups: Vec<u64> = examples.documents.iter().map(|&document| examples.groups[document as usize]).collect();
        let (fold_of, folds) = held_out_folds(&groups, &vec![0; groups.len()], HELD_OUT);
        let mut judged: Vec<(Inputs, bool)> = Vec::new();
        let mut nearly_whole = None;
        for fold in (0..folds)
            .map(|number| Fold::holding_out(number, &fold_of))
            .filter(|fold| !fold.learn.is_empty() && !fold.judge.is_empty())
        {
            let members = members_with(svm_of(&fold.learn), &fold.learn);
            let judge = |&row: &u32| {
                let is_right = move |label: u32| lesson.labels.row(row as usize).iter().any(|given| given.id == label);
                members
                    .candidates(query(row), &names, SHORTLIST)
                    .into_iter()
                    .map(move |(label, signals)| (signals.inputs(), is_right(label)))
            };
            // A few at a time, because gathering in parallel holds everything twice.
            judged.reserve(fold.judge.len() * labels.min(3 * SHORTLIST));
            fold.judge.chunks(256).for_each(|rows| judged.par_extend(rows.par_iter().flat_map_iter(judge)));
            nearly_whole = (fold.learn.len() >= NEGLIGIBLE * fold.judge.len()).then_some(members.svm);
        }
        let reranker = logistic::fit(&judged, signals::prior(), [PULL_TO_PRIOR; _]);
        let named_floor =
            1.0 / (8 + judged.iter().filter(|(inputs, _)| signals::is_new_and_named(inputs)).count()) as f32;
        drop(judged);
        let svm = nearly_whole.unwrap_or_else(|| svm_of(lesson.documents));
        Blend { members: members_with(svm, lesson.documents), names, reranker, named_floor }
    }

    pub fn svm(&self) -> &Svm {
        &self.members.svm
    }

    pub fn knn(&self) -> &Knn {
        &self.members.knn
    }

    pub fn centroids(&self) -> &Profiles {
        &self.members.centroids
    }

    /// Probabilities, in no order.
    pub fn scores(&self, query: Query, top: usize) -> Vec<Entry> {
        let candidates =
            self.members.candidates(query, &self.names, top.clamp(SHORTLIST, self.svm().labels().max(SHORTLIST)));
        let score = |(label, signals): &(u32, Signals)| {
            let inputs = signals.inputs();
            let floor = if signals::is_new_and_named(&inputs) { self.named_floor } else { 0.0 };
            Entry { id: *label, value: sigmoid(dot(&inputs, &self.reranker)).max(floor) }
        };
        candidates.iter().map(score).collect()
    }

    pub fn save(&self, out: &mut Writer) -> io::Result<()> {
        self.members.save(out)?;
        self.names.save(out)?;
        out.array(&self.reranker)?;
        out.value(&self.named_floor)
    }

    pub fn load(from: &mut Reader, features: usize) -> Result<Blend> {
        let members = Members::load(from, features)?;
        Ok(Blend {
            names: NameIndex::load(from, members.svm.labels())?,
            reranker: (*from.array::<f32>()?).try_into().context("the reranker has the wrong size")?,
            named_floor: from.value()?,
            members,
        })
    }
}

/// Labels by features: each label's names as one short document.
fn name_vectors(names: Option<&LabelNames>, labels: usize, space: &Space) -> Sparse {
    let Some(names) = names else { return Sparse::from_rows(space.features(), (0..labels).map(|_| [])) };
    let vectors = space.vectors(&names.counts, &names.counts.rows.all_rows());
    let names_of = names.by_label(labels);
    Sparse::build((labels, space.features()), 0, |(), label, row| {
        *row = sum_rows(space.features(), names_of.row(label).iter().map(|name| (vectors.row(name.index()), 1.0)));
        normalise(row);
        row.iter_mut().for_each(|entry| entry.value *= NAME_WEIGHT);
    })
}

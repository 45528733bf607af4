//! The blend: a logistic regression, fitted on held-out documents, reranks the members' candidates.

mod logistic;
mod members;
mod names;

pub use names::LabelNames;

use super::index::sum_rows;
use super::knn::Knn;
use super::profiles::Profiles;
use super::svm::Svm;
use super::{Examples, Lesson, Query, RankSettings};
use crate::measure::{Fold, held_out_folds};
use crate::progress::Progress;
use crate::store::{Reader, Writer};
use crate::vector::{Entry, Space, Sparse, normalise};
use anyhow::Result;
use logistic::Reranker;
use members::{Members, SHORTLIST, Signals};
use names::NameIndex;
use rayon::prelude::*;
use std::io;

const HELD_OUT: usize = 2500;

pub struct Blend {
    members: Members,
    names: NameIndex,
    reranker: Reranker,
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
        let fit = |documents: &[u32]| {
            Members::fit(Lesson { documents, ..lesson }, (&names, &name_vectors), query, settings, progress)
        };

        let groups: Vec<u64> = examples.documents.iter().map(|&document| examples.groups[document as usize]).collect();
        let (fold_of, folds) = held_out_folds(&groups, &vec![0; groups.len()], HELD_OUT);
        let mut judged: Vec<(Signals, bool)> = Vec::new();
        for fold in (0..folds).map(|number| Fold::holding_out(number, &fold_of)) {
            let members = fit(&fold.learn);
            judged.par_extend(fold.judge.par_iter().flat_map_iter(|&row| {
                let is_right = move |label: u32| lesson.labels.row(row as usize).iter().any(|given| given.id == label);
                members
                    .candidates(query(row), &names, SHORTLIST)
                    .into_iter()
                    .map(move |(label, signals)| (signals, is_right(label)))
            }));
        }
        if let Ok(path) = std::env::var("DUMP") {
            let mut rows: Vec<f32> = Vec::new();
            for (signals, right) in &judged {
                rows.extend(signals);
                rows.push(f32::from(*right));
            }
            std::fs::write(path, bytemuck::cast_slice(&rows)).unwrap();
        }
        let (reranker, members) = rayon::join(|| Reranker::fit(&judged), || fit(lesson.documents));
        Blend { members, names, reranker }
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
        candidates
            .iter()
            .map(|(label, signals)| Entry { id: *label, value: self.reranker.probability(signals) })
            .collect()
    }

    pub fn save(&self, out: &mut Writer) -> io::Result<()> {
        self.members.save(out)?;
        self.names.save(out)?;
        out.value(&self.reranker)
    }

    pub fn load(from: &mut Reader, features: usize) -> Result<Blend> {
        let members = Members::load(from, features)?;
        Ok(Blend { names: NameIndex::load(from, members.svm.labels())?, reranker: from.value()?, members })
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
        row.iter_mut().for_each(|entry| entry.value *= crate::knob("NAMEW", 1.0));
    })
}

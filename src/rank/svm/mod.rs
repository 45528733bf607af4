//! One-vs-rest support vector machines, ranked by margin.

mod cluster;
mod kernel;
mod label_tree;
mod solver;

pub use kernel::KernelSvm;

use super::{Job, Lesson, RankSettings};
use crate::progress::Progress;
use crate::store::{Array, Reader, Writer};
use crate::vector::{Entry, Sparse};
use anyhow::{Result, ensure};
use label_tree::LabelTree;
use ndarray::{Array2, s};
use rayon::prelude::*;
use solver::{LANES, Loss, Problem, Solution, solve};
use std::io;

/// Up to this many labels, weights are kept dense.
const DENSE_LABELS: usize = 2 * LANES;

pub struct Svm {
    layout: Layout,
    /// How many problems stopped at the epoch limit. Not stored.
    pub unconverged: usize,
}

enum Layout {
    /// `weights` is features by labels.
    Dense {
        weights: Array<f32>,
        biases: Array<f32>,
    },
    Tree(Box<LabelTree>),
}

impl Svm {
    pub fn fit(lesson: Lesson, settings: &RankSettings, progress: &Progress) -> Svm {
        let labels = lesson.labels.columns();
        if labels > DENSE_LABELS {
            let (tree, unconverged) = LabelTree::fit(lesson, settings, progress);
            return Svm { layout: Layout::Tree(Box::new(tree)), unconverged };
        }
        let members = lesson.labels.transpose_rows(lesson.documents);
        let solutions =
            one_vs_rest(lesson.vectors, lesson.documents, &members, lesson.job, settings, |solution| solution);
        let mut weights = Array2::zeros((lesson.vectors.columns(), labels));
        for (block, solution) in solutions.iter().enumerate() {
            weights.slice_mut(s![.., block * LANES..block * LANES + solution.biases.len()]).assign(&solution.weights());
        }
        let biases = solutions.iter().flat_map(|solution| solution.biases.clone()).collect();
        let unconverged = solutions.iter().filter(|solution| !solution.converged).count();
        Svm { layout: Layout::Dense { weights: weights.into_raw_vec_and_offset().0.into(), biases }, unconverged }
    }

    pub fn labels(&self) -> usize {
        match &self.layout {
            Layout::Dense { biases, .. } => biases.len(),
            Layout::Tree(tree) => tree.labels(),
        }
    }

    /// In no order. A label tree leaves out the labels of unlikely clusters.
    pub fn scores(&self, vector: &[Entry]) -> Vec<Entry> {
        match &self.layout {
            Layout::Dense { weights, biases } => {
                let (weights, mut margins) = (&**weights, biases.to_vec());
                for term in vector {
                    let weights = &weights[term.index() * margins.len()..][..margins.len()];
                    margins.iter_mut().zip(weights).for_each(|(margin, weight)| *margin += weight * term.value);
                }
                margins.into_iter().enumerate().map(|(label, margin)| Entry::new(label, margin)).collect()
            }
            Layout::Tree(tree) => tree.scores(vector),
        }
    }

    pub fn linear_terms(&self, vector: &[Entry], label: u32) -> Option<(Vec<f32>, f32)> {
        match &self.layout {
            Layout::Dense { weights, biases } => {
                let weight = |term: &Entry| weights[term.index() * biases.len() + label as usize];
                Some((vector.iter().map(weight).collect(), biases[label as usize]))
            }
            Layout::Tree(tree) => tree.linear_terms(vector, label),
        }
    }

    pub fn save(&self, out: &mut Writer) -> io::Result<()> {
        out.value(&matches!(self.layout, Layout::Tree(_)))?;
        match &self.layout {
            Layout::Dense { weights, biases } => out.array(weights).and_then(|()| out.array(biases)),
            Layout::Tree(tree) => tree.save(out),
        }
    }

    pub fn load(from: &mut Reader, features: usize) -> Result<Svm> {
        let layout = if from.value()? {
            Layout::Tree(Box::new(LabelTree::load(from, features)?))
        } else {
            let (weights, biases): (Array<f32>, Array<f32>) = (from.array()?, from.array()?);
            ensure!(weights.len() == features * biases.len(), "the weights have the wrong shape");
            Layout::Dense { weights, biases }
        };
        Ok(Svm { layout, unconverged: 0 })
    }
}

/// Trains a classifier for each row of `members`, which lists its positives by their place in `documents`.
/// Each block of labels goes through `keep` as soon as it is solved, so few are in memory at once.
fn one_vs_rest<T: Send>(
    vectors: &Sparse,
    documents: &[u32],
    members: &Sparse,
    job: Job,
    settings: &RankSettings,
    keep: impl Fn(Solution) -> T + Sync,
) -> Vec<T> {
    let costs = costs(members, job, settings);
    let solve_block = |(block, costs): (usize, &[[f32; 2]])| {
        let mut positives = vec![0u16; documents.len()];
        for lane in 0..costs.len() {
            members.row(block * LANES + lane).iter().for_each(|member| positives[member.index()] |= 1 << lane);
        }
        keep(solve(Problem {
            vectors,
            documents,
            positives: &positives,
            costs,
            loss: Loss::SquaredHinge,
            bias: crate::knob("BIAS", 0.5),
            tolerance: crate::knob("TOL", 0.4),
        }))
    };
    costs.par_chunks(LANES).enumerate().with_max_len(1).map(solve_block).collect()
}

/// C for each label's negatives and positives. Folders are weighted to balance.
fn costs(members: &Sparse, job: Job, settings: &RankSettings) -> Vec<[f32; 2]> {
    let classes = members.iter().filter(|members| !members.is_empty()).count();
    let balance = |size: usize| match job {
        Job::Folders if size > 0 => members.entries().len() as f64 / (classes * size) as f64,
        _ => 1.0,
    };
    members
        .iter()
        .map(|members| [settings.c as f32, (settings.c * settings.cost * balance(members.len())) as f32])
        .collect()
}

#[cfg(test)]
mod tests;

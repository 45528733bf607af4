//! One-vs-rest support vector machines, ranked by margin.

mod cluster;
mod kernel;
mod label_tree;
mod solver;

pub use kernel::KernelSvm;

use super::{Job, Lesson, RankSettings};
use crate::progress::Progress;
use crate::store::{Reader, Writer};
use crate::vector::{Entry, Sparse};
use anyhow::Result;
use label_tree::LabelTree;
use rayon::prelude::*;
use solver::{LANES, Loss, Problem, Solution, solve};
use std::io;

/// Up to this many labels, weights are kept dense.
const DENSE_LABELS: usize = 2 * LANES;

/// The constant feature. A smaller one than 1 lets the solver converge sooner.
const BIAS: f32 = 0.5;
/// Rankings stop changing long before the weights do, except in a small tree, where more epochs cost nothing.
const TOLERANCE: f32 = 0.4;
const SMALL_PROBLEM: usize = 500;

pub struct Svm {
    layout: Layout,
    /// How many problems stopped at the epoch limit. Not stored.
    pub unconverged: usize,
}

enum Layout {
    /// Blocks of neighbouring labels, as the solver left them.
    Dense(Vec<Solution>),
    Tree(Box<LabelTree>),
}

impl Svm {
    pub fn fit(lesson: Lesson, settings: &RankSettings, progress: &Progress) -> Svm {
        let members = lesson.labels.transpose_rows(lesson.documents);
        // The tree has classifiers only for labels in use, so it never suggests a keyword on no evidence.
        if members.rows() > DENSE_LABELS || (lesson.job == Job::Keywords && members.iter().any(<[_]>::is_empty)) {
            let (tree, unconverged) = LabelTree::fit(lesson, &members, settings, progress);
            return Svm { layout: Layout::Tree(Box::new(tree)), unconverged };
        }
        let blocks = one_vs_rest(lesson.vectors, lesson.documents, &members, lesson.job, settings, |solution| solution);
        Svm { unconverged: blocks.iter().filter(|block| !block.converged).count(), layout: Layout::Dense(blocks) }
    }

    pub fn labels(&self) -> usize {
        match &self.layout {
            Layout::Dense(blocks) => blocks.iter().map(|block| block.biases.len()).sum(),
            Layout::Tree(tree) => tree.labels(),
        }
    }

    /// In no order. A label tree leaves out the labels of unlikely clusters.
    pub fn scores(&self, vector: &[Entry]) -> Vec<Entry> {
        match &self.layout {
            Layout::Dense(blocks) => blocks
                .iter()
                .flat_map(|block| block.margins(vector))
                .enumerate()
                .map(|(label, margin)| Entry::new(label, margin))
                .collect(),
            Layout::Tree(tree) => tree.scores(vector),
        }
    }

    pub fn linear_terms(&self, vector: &[Entry], label: u32) -> Option<(Vec<f32>, f32)> {
        match &self.layout {
            Layout::Dense(blocks) => {
                let (block, lane) = (blocks.get(label as usize / LANES)?, label as usize % LANES);
                let (weights, bias) = (block.weights(), *block.biases.get(lane)?);
                Some((vector.iter().map(|term| weights[(term.index(), lane)]).collect(), bias))
            }
            Layout::Tree(tree) => tree.linear_terms(vector, label),
        }
    }

    pub fn save(&self, out: &mut Writer) -> io::Result<()> {
        match &self.layout {
            Layout::Dense(blocks) => {
                out.value(&Some(blocks.len())).and_then(|()| blocks.iter().try_for_each(|block| block.save(out)))
            }
            Layout::Tree(tree) => out.value(&None::<usize>).and_then(|()| tree.save(out)),
        }
    }

    pub fn load(from: &mut Reader, features: usize) -> Result<Svm> {
        let layout = match from.value::<Option<usize>>()? {
            Some(blocks) => Layout::Dense((0..blocks).map(|_| Solution::load(from, features)).collect::<Result<_>>()?),
            None => Layout::Tree(Box::new(LabelTree::load(from, features)?)),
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
            bias: BIAS,
            tolerance: if job == Job::Folders && documents.len() < SMALL_PROBLEM { TOLERANCE / 4.0 } else { TOLERANCE },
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

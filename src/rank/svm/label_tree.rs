//! Many labels, in clusters, as in Parabel and Bonsai: one SVM picks clusters, and another picks labels
//! within each, trained only on the documents that have a label there.

use super::super::index::{add_rows, with_scores};
use super::super::{Job, Lesson, RankSettings};
use super::solver::LANES;
use super::{cluster::cluster, one_vs_rest};
use crate::progress::Progress;
use crate::store::{Array, Reader, Stored, Writer};
use crate::vector::{Entry, Sparse, keep_best};
use anyhow::{Result, ensure};
use rayon::prelude::*;
use std::io;

/// Up to this many labels share one cluster, which is plain one-vs-rest.
const FLAT_LABELS: usize = 128;
/// A folder's every class needs a probability, so folders stay flat for longer.
const FLAT_CLASSES: usize = 1024;
/// Smaller weights are dropped: most of a keyword model's size, and none of its accuracy.
const SMALLEST_WEIGHT: f32 = 0.08;
const SMALLEST_CLASS_WEIGHT: f32 = 0.01;
/// How many clusters a query looks into.
const BEAM: usize = 10;
/// Adding a list of up to this many weights whole is quicker than picking the beam's parts of it.
const UNDIVIDED: usize = 128;

/// The classifiers of one depth.
struct Layer {
    /// Features by classifiers.
    weights: Sparse,
    biases: Array<f32>,
}

pub struct LabelTree {
    labels: usize,
    /// Empty where there is one cluster.
    clusters: Layer,
    /// Those of one cluster are neighbours. A common feature has a row for each cluster, so that a query reads only
    /// its beam's weights; any other has one row.
    leaves: Layer,
    /// Each feature's first row in `leaves`, and the end.
    first_rows: Array<u32>,
    /// Each cluster's first leaf, and the end.
    cluster_starts: Array<u32>,
    leaf_labels: Array<u32>,
}

/// Classifiers by features.
struct Trained {
    weights: Sparse,
    biases: Vec<f32>,
    unconverged: usize,
}

impl Trained {
    fn join(features: usize, parts: Vec<Trained>) -> Trained {
        let mut whole = Trained { weights: Sparse::new(features), biases: Vec::new(), unconverged: 0 };
        whole.weights.reserve(parts.iter().map(|part| part.weights.entries().len()).sum());
        for part in parts {
            whole.weights.append(&part.weights);
            whole.biases.extend(part.biases);
            whole.unconverged += part.unconverged;
        }
        whole
    }

    fn into_layer(self) -> Layer {
        Layer { weights: self.weights.transpose(), biases: self.biases.into() }
    }
}

impl LabelTree {
    /// `members` is labels by the lesson's documents. Also returns how many problems did not converge.
    pub fn fit(lesson: Lesson, members: &Sparse, settings: &RankSettings, progress: &Progress) -> (LabelTree, usize) {
        let features = lesson.vectors.columns();
        let used: Vec<u32> =
            (0..members.rows() as u32).filter(|&label| !members.row(label as usize).is_empty()).collect();
        let (flat, smallest) = if lesson.job == Job::Folders {
            (FLAT_CLASSES, SMALLEST_CLASS_WEIGHT)
        } else {
            (FLAT_LABELS, SMALLEST_WEIGHT)
        };
        let count = if used.len() <= flat { 1 } else { used.len().isqrt().next_multiple_of(LANES) };
        let mut clusters = cluster(lesson, &used, count);
        // Labels of like frequency converge alike, so they share a block.
        clusters.iter_mut().for_each(|labels| labels.sort_by_key(|&label| (members.row(label as usize).len(), label)));
        let documents_of = |(): &mut (), cluster: usize, row: &mut Vec<Entry>| {
            row.extend(clusters[cluster].iter().flat_map(|&label| members.row(label as usize)));
            row.sort_unstable_by_key(|member| member.id);
            row.dedup_by_key(|member| member.id);
        };
        let cluster_members = Sparse::build((clusters.len(), members.columns()), 0, documents_of);
        progress.start("training", used.len() + if count > 1 { used.len() } else { 0 });

        let train = |vectors: &Sparse,
                     documents: &[u32],
                     members: &Sparse,
                     feature_id: &(dyn Fn(usize) -> u32 + Sync),
                     steps: usize| {
            let blocks = one_vs_rest(vectors, documents, members, lesson.job, settings, |solution| {
                progress.advance(steps * solution.biases.len());
                let weights = Sparse::from_rows(features, solution.pruned(smallest, feature_id));
                Trained { weights, unconverged: usize::from(!solution.converged), biases: solution.biases.to_vec() }
            });
            Trained::join(features, blocks)
        };
        let train_clusters = || match clusters.len() {
            1 => Trained::join(features, Vec::new()),
            count => {
                train(lesson.vectors, lesson.documents, &cluster_members, &|feature| feature as u32, used.len() / count)
            }
        };
        let train_leaves = |(cluster, labels): (usize, &Vec<u32>)| {
            let places = cluster_members.row(cluster);
            let documents: Vec<u32> = places.iter().map(|place| lesson.documents[place.index()]).collect();
            let local = |member: &Entry| Entry::new(places.partition_point(|place| place.id < member.id), 1.0);
            let members = Sparse::from_rows(
                places.len(),
                labels.iter().map(|&label| members.row(label as usize).iter().map(local)),
            );
            // With only its own features, a cluster's weights fit the processor's cache. A large one is not worth
            // copying.
            if documents.len() > lesson.documents.len() / 4 {
                return train(lesson.vectors, &documents, &members, &|feature| feature as u32, 1);
            }
            let (vectors, feature_ids) = lesson.vectors.compact(&documents);
            train(&vectors, &vectors.all_rows(), &members, &|feature| feature_ids[feature], 1)
        };
        let (top, leaves) = rayon::join(train_clusters, || {
            Trained::join(features, clusters.par_iter().enumerate().with_max_len(1).map(train_leaves).collect())
        });
        let unconverged = top.unconverged + leaves.unconverged;
        let ends = clusters.iter().scan(0, |end, labels| {
            *end += labels.len() as u32;
            Some(*end)
        });
        let (top, leaves) = rayon::join(|| top.into_layer(), || leaves.into_layer());
        let cluster_starts: Array<u32> = [0].into_iter().chain(ends).collect();
        let mut first_rows = vec![0];
        let weights = leaves.weights.divided(|row| {
            let inner_starts = if row.len() > UNDIVIDED { &cluster_starts[1..clusters.len()] } else { &[] };
            first_rows.push(first_rows[first_rows.len() - 1] + 1 + inner_starts.len() as u32);
            inner_starts.iter().map(|&start| row.partition_point(|weight| weight.id < start)).collect::<Vec<_>>()
        });
        let tree = LabelTree {
            labels: members.rows(),
            clusters: top,
            leaves: Layer { weights, biases: leaves.biases },
            first_rows: first_rows.into(),
            cluster_starts,
            leaf_labels: clusters.concat().into(),
        };
        (tree, unconverged)
    }

    fn rows_of(&self, feature: usize) -> std::ops::Range<usize> {
        self.first_rows[feature] as usize..self.first_rows[feature + 1] as usize
    }

    pub fn labels(&self) -> usize {
        self.labels
    }

    fn leaves_of(&self, cluster: usize) -> std::ops::Range<usize> {
        self.cluster_starts[cluster] as usize..self.cluster_starts[cluster + 1] as usize
    }

    /// Each cluster's squared hinge loss for this document, negated.
    fn cluster_scores(&self, vector: &[Entry]) -> Vec<Entry> {
        if self.clusters.biases.is_empty() {
            return vec![Entry::new(0, 0.0)];
        }
        let mut margins = self.clusters.biases.to_vec();
        add_rows(
            &mut margins,
            &Vec::from_iter(vector.iter().map(|term| (self.clusters.weights.row(term.index()), term.value))),
        );
        margins
            .into_iter()
            .enumerate()
            .map(|(cluster, margin)| Entry::new(cluster, -(1.0 - margin).max(0.0).powi(2)))
            .collect()
    }

    /// A score is the one margin whose loss equals the label's and its cluster's together.
    pub fn scores(&self, vector: &[Entry]) -> Vec<Entry> {
        let mut beam = self.cluster_scores(vector);
        keep_best(&mut beam, BEAM);
        beam.sort_unstable_by_key(|cluster| cluster.id);
        let ranges: Vec<_> = beam.iter().map(|cluster| self.leaves_of(cluster.index())).collect();
        let mut lists: Vec<(&[Entry], f32)> = Vec::with_capacity(4 * vector.len());
        for term in vector {
            let rows = self.rows_of(term.index());
            let list = |row: usize| (self.leaves.weights.row(rows.start + row), term.value);
            if rows.len() == 1 {
                lists.push(list(0))
            } else {
                lists.extend(beam.iter().map(|cluster| list(cluster.index())))
            }
        }
        let (biases, leaf_labels) = (&*self.leaves.biases, &*self.leaf_labels);
        with_scores(leaf_labels.len(), |margins| {
            add_rows(margins, &lists);
            let mut scores = Vec::with_capacity(ranges.iter().map(|range| range.len()).sum());
            for (cluster, range) in beam.iter().zip(ranges) {
                scores.extend(range.map(|leaf| Entry {
                    id: leaf_labels[leaf],
                    value: joined(margins[leaf] + biases[leaf], -cluster.value),
                }));
            }
            margins.fill(0.0);
            scores
        })
    }

    /// The constant part holds the bias and what doubt about the cluster takes away.
    pub fn linear_terms(&self, vector: &[Entry], label: u32) -> Option<(Vec<f32>, f32)> {
        let leaf = self.leaf_labels.iter().position(|&known| known == label)?;
        let weights: Vec<f32> = vector
            .iter()
            .map(|term| self.rows_of(term.index()).map(|row| self.leaves.weights.get(row, leaf as u32)).sum())
            .collect();
        let sum: f32 = vector.iter().zip(&weights).map(|(term, weight)| term.value * weight).sum();
        let cluster = self.cluster_starts.partition_point(|&start| start as usize <= leaf) - 1;
        let score = joined(sum + self.leaves.biases[leaf], -self.cluster_scores(vector)[cluster].value);
        Some((weights, score - sum))
    }

    pub fn save(&self, out: &mut Writer) -> io::Result<()> {
        out.value(&self.labels)?;
        for layer in [&self.clusters, &self.leaves] {
            out.array(&layer.biases)?;
            layer.weights.save(out)?;
        }
        out.array(&self.first_rows)?;
        out.array(&self.cluster_starts)?;
        out.array(&self.leaf_labels)
    }

    pub fn load(from: &mut Reader, features: usize) -> Result<LabelTree> {
        let labels = from.value()?;
        let mut layer = || -> Result<Layer> {
            let biases: Array<f32> = from.array()?;
            let weights = Sparse::load(from)?;
            ensure!(weights.columns() == biases.len(), "a layer has the wrong shape");
            Ok(Layer { weights, biases })
        };
        let tree = LabelTree {
            labels,
            clusters: layer()?,
            leaves: layer()?,
            first_rows: from.array()?,
            cluster_starts: from.array()?,
            leaf_labels: from.array()?,
        };
        let (starts, leaves) = (&tree.cluster_starts, tree.leaf_labels.len());
        ensure!(
            starts.len() == tree.clusters.biases.len().max(1) + 1
                && starts.is_sorted()
                && (tree.clusters.weights.rows(), tree.first_rows.len()) == (features, features + 1)
                && tree.first_rows.is_sorted_by(|a, b| b
                    .checked_sub(*a)
                    .is_some_and(|rows| rows == 1 || rows as usize == starts.len() - 1))
                && tree.first_rows[features] as usize == tree.leaves.weights.rows()
                && (starts[0], starts[starts.len() - 1] as usize, tree.leaves.biases.len()) == (0, leaves, leaves)
                && tree.leaf_labels.iter().all(|&label| (label as usize) < labels),
            "the label tree is inconsistent"
        );
        Ok(tree)
    }
}

#[inline]
fn joined(margin: f32, cluster_loss: f32) -> f32 {
    let shortfall = 1.0 - margin;
    1.0 - (shortfall.max(0.0).powi(2) + cluster_loss).sqrt() - shortfall.min(0.0)
}

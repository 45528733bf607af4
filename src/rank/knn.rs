//! k nearest neighbours: the most similar known documents vote with their labels.

use super::index::{Index, sum_rows};
use super::{Lesson, RankSettings, Votes};
use crate::store::{Array, Reader, Stored, Writer};
use crate::vector::{Entry, Sparse, value_at};
use anyhow::{Result, ensure};
use std::io;

/// These two keep a query's cost from growing with the corpus.
const POSTINGS_KEPT: usize = 8_000;
const POSTINGS_READ: usize = 30_000;

pub struct Knn {
    k: usize,
    votes: Votes,
    index: Index,
    /// Documents by labels.
    labels: Sparse,
    /// How many documents have each label.
    frequencies: Array<u32>,
}

impl Knn {
    pub fn fit(lesson: Lesson, settings: &RankSettings) -> Knn {
        Knn {
            k: settings.k as usize,
            votes: settings.votes,
            index: Index::new(lesson.vectors, lesson.documents, POSTINGS_KEPT),
            labels: lesson.labels.select(lesson.documents),
            frequencies: lesson.labels.column_counts(lesson.documents).into(),
        }
    }

    pub fn labels(&self) -> usize {
        self.frequencies.len()
    }

    pub fn frequency(&self, label: usize) -> u32 {
        self.frequencies[label]
    }

    pub fn labels_of(&self, document: usize) -> &[Entry] {
        self.labels.row(document)
    }

    /// The nearest documents and their similarities, nearest first.
    pub fn neighbours(&self, vector: &[Entry]) -> Vec<Entry> {
        self.index.search(vector, self.k, POSTINGS_READ)
    }

    pub fn scores(&self, vector: &[Entry]) -> Vec<Entry> {
        self.scores_from(&self.neighbours(vector))
    }

    pub fn scores_from(&self, neighbours: &[Entry]) -> Vec<Entry> {
        let neighbours: Vec<_> = neighbours.iter().map(|near| (self.labels.row(near.index()), near.value)).collect();
        rank_by_neighbours(&neighbours, self.votes, &self.frequencies, self.labels.rows())
    }

    /// Each term's mean weight in the neighbours that have the label.
    pub fn shared_weights(&self, vector: &[Entry], label: u32) -> Vec<f32> {
        let mut voters = self.neighbours(vector);
        voters.retain(|near| self.labels.row(near.index()).iter().any(|given| given.id == label));
        let weight =
            |term: &Entry| voters.iter().map(|near| value_at(self.index.postings(term.index()), near.id)).sum::<f32>();
        vector.iter().map(|term| weight(term) / voters.len().max(1) as f32).collect()
    }

    pub fn save(&self, out: &mut Writer) -> io::Result<()> {
        out.value(&(self.k, self.votes))?;
        self.index.save(out)?;
        out.array(&self.frequencies)?;
        self.labels.save(out)
    }

    pub fn load(from: &mut Reader, features: usize) -> Result<Knn> {
        let ((k, votes), index, frequencies): (_, _, Array<u32>) =
            (from.value()?, Index::load(from, features)?, from.array()?);
        ensure!(k > 0, "k is 0");
        let labels = Sparse::load_shaped(from, index.items(), frequencies.len())?;
        Ok(Knn { k, votes, index, labels, frequencies })
    }
}

/// Scores the labels of neighbours, each given as its labels (with value 1) and its similarity, wherever they were
/// found. A score is a share of the vote. `frequencies` says how many of the `documents` have each label.
pub fn rank_by_neighbours(
    neighbours: &[(&[Entry], f32)],
    votes: Votes,
    frequencies: &[u32],
    documents: usize,
) -> Vec<Entry> {
    // Where votes are counted, a trace of similarity breaks the ties.
    const TIE_BREAK: f32 = 1e-4;
    let nearest = neighbours.iter().fold(f32::MIN_POSITIVE, |most, near| most.max(near.1));
    let weight = |similarity: f32| match votes {
        Votes::Count | Votes::Rarity => 1.0 + TIE_BREAK * similarity / nearest,
        Votes::Similarity => (similarity / nearest).powi(3),
    };
    let total: f32 = neighbours.iter().map(|near| weight(near.1)).sum();
    let mut scores = sum_rows(
        frequencies.len(),
        neighbours.iter().map(|&(labels, similarity)| (labels, weight(similarity) / total)),
    );
    if votes == Votes::Rarity {
        let rarity = |label: usize| (1.0 + documents as f32 / frequencies[label].max(1) as f32).ln();
        scores.iter_mut().for_each(|score| score.value *= rarity(score.index()));
    }
    scores
}

//! The methods that sum each label's documents into one profile: centroid, CFC and naive Bayes.

use super::Lesson;
use super::index::{Index, sum_rows};
use crate::store::{Array, Reader, Writer};
use crate::vector::{Entry, Sparse, keep_best, normalise, value_at};
use anyhow::{Result, ensure};
use std::io;

/// A label's score is `bias + Σ x · (weight + floor)` over the document's terms.
pub struct Profiles {
    weights: Index,
    /// `[bias, floor]` for each label; empty where both are 0.
    constants: Array<[f32; 2]>,
}

/// Builds one row for each label from the vectors of its documents.
pub fn by_label(lesson: Lesson, profile: impl Fn(usize, &[&[Entry]]) -> Vec<Entry> + Sync) -> Sparse {
    let members = lesson.labels.transpose_rows(lesson.documents);
    Sparse::build((members.rows(), lesson.vectors.columns()), 0, |(), label, row| {
        let vector = |member: &Entry| lesson.vectors.row(lesson.documents[member.index()] as usize);
        *row = profile(label, &members.row(label).iter().map(vector).collect::<Vec<_>>());
    })
}

/// The direction of the vectors' mean, cut to its strongest terms.
pub fn centroid(features: usize, vectors: &[&[Entry]], terms: usize) -> Vec<Entry> {
    let mut sum = sum_rows(features, vectors.iter().map(|&vector| (vector, 1.0)));
    normalise(&mut sum);
    if sum.len() > terms {
        keep_best(&mut sum, terms);
    }
    sum
}

impl Profiles {
    /// From a matrix of labels by features.
    pub fn new(profiles: &Sparse, constants: Vec<[f32; 2]>) -> Profiles {
        Profiles { weights: Index::new(profiles, &profiles.all_rows(), usize::MAX), constants: constants.into() }
    }

    /// Rocchio: the cosine to each label's mean vector.
    pub fn centroids(lesson: Lesson) -> Profiles {
        Profiles::new(
            &by_label(lesson, |_, vectors| centroid(lesson.vectors.columns(), vectors, usize::MAX)),
            Vec::new(),
        )
    }

    /// Class-feature centroid (Guan, Zhou and Guo, 2009):
    /// `b^(share of the label's documents with the term) · ln(labels / labels with the term)`.
    pub fn cfc(lesson: Lesson, b: f32) -> Profiles {
        let shares = by_label(lesson, |_, vectors| {
            let terms: Vec<Entry> =
                vectors.iter().flat_map(|vector| vector.iter().map(|term| Entry { value: 1.0, ..*term })).collect();
            sum_rows(lesson.vectors.columns(), [(&terms[..], 1.0 / vectors.len() as f32)].into_iter())
        });
        let labels = shares.iter().filter(|terms| !terms.is_empty()).count() as f32;
        let labels_with = shares.column_counts(&shares.all_rows());
        let weigh = |term: &Entry| Entry {
            value: b.powf(term.value) * (labels / labels_with[term.index()] as f32).ln(),
            ..*term
        };
        Profiles::new(
            &Sparse::from_rows(shares.columns(), shares.iter().map(|terms| terms.iter().map(weigh))),
            Vec::new(),
        )
    }

    /// Multinomial naive Bayes: `ln P(label) + Σ x · ln((n + α) / (N + α · features))`, where `n` is the term's
    /// summed weight in the label and `N` that of all terms. Split into a sparse weight and a floor.
    pub fn bayes(lesson: Lesson, smoothing: f32) -> Profiles {
        let features = lesson.vectors.columns();
        let sums = by_label(lesson, |_, vectors| sum_rows(features, vectors.iter().map(|&vector| (vector, 1.0))));
        let frequencies = lesson.labels.column_counts(lesson.documents);
        let assignments = frequencies.iter().sum::<u32>() as f32;
        let constants = |(terms, frequency): (&[Entry], u32)| {
            let total: f32 = terms.iter().map(|term| term.value).sum();
            let prior = if frequency == 0 { f32::NEG_INFINITY } else { (frequency as f32 / assignments).ln() };
            [prior, (smoothing / (total + smoothing * features.max(1) as f32)).ln()]
        };
        let weigh = |term: &Entry| Entry { value: (term.value / smoothing).ln_1p(), ..*term };
        let weights = Sparse::from_rows(features, sums.iter().map(|terms| terms.iter().map(weigh)));
        Profiles::new(&weights, sums.iter().zip(frequencies).map(constants).collect())
    }

    pub fn labels(&self) -> usize {
        self.weights.items()
    }

    pub fn best(&self, vector: &[Entry], top: usize) -> Vec<Entry> {
        self.best_within(vector, top, usize::MAX)
    }

    /// The same from at most about `budget` weights.
    pub fn best_within(&self, vector: &[Entry], top: usize, budget: usize) -> Vec<Entry> {
        if self.constants.is_empty() {
            return self.weights.search(vector, top, budget);
        }
        let mass: f32 = vector.iter().map(|term| term.value).sum();
        let constant = |(label, [bias, floor]): (usize, &[f32; 2])| Entry::new(label, bias + floor * mass);
        let mut scores: Vec<Entry> = self.constants.iter().enumerate().map(constant).collect();
        for term in vector {
            self.weights
                .postings(term.index())
                .iter()
                .for_each(|weight| scores[weight.index()].value += term.value * weight.value);
        }
        scores.retain(|score| score.value.is_finite());
        keep_best(&mut scores, top);
        scores
    }

    pub fn linear_terms(&self, vector: &[Entry], label: u32) -> (Vec<f32>, f32) {
        let [bias, floor] = self.constants.get(label as usize).copied().unwrap_or_default();
        (vector.iter().map(|term| floor + value_at(self.weights.postings(term.index()), label)).collect(), bias)
    }

    pub fn save(&self, out: &mut Writer) -> io::Result<()> {
        out.array(&self.constants)?;
        self.weights.save(out)
    }

    pub fn load(from: &mut Reader, features: usize) -> Result<Profiles> {
        let profiles = Profiles { constants: from.array()?, weights: Index::load(from, features)? };
        ensure!([0, profiles.labels()].contains(&profiles.constants.len()), "the profiles have the wrong shape");
        Ok(profiles)
    }
}

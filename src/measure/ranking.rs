//! Metrics for one document's ranked labels.

use super::Rates;

/// Where the right labels stand among the first `top`.
#[derive(Clone, Debug)]
pub struct Hits {
    /// From 0.
    ranks: Vec<usize>,
    wanted: usize,
    top: usize,
}

impl Hits {
    /// Neither list may repeat a label.
    pub fn new(ranked: &[u32], right: &[u32], top: usize) -> Hits {
        let ranks = (0..ranked.len().min(top)).filter(|&rank| right.contains(&ranked[rank])).collect();
        Hits { ranks, wanted: right.len(), top }
    }

    /// A list shorter than `top` is judged as if it were filled with wrong labels.
    pub fn rates(&self) -> Rates {
        Rates::new(self.ranks.len(), self.top, self.wanted)
    }

    /// Recall within the first `top`, which may be fewer than were ranked.
    pub fn recall_within(&self, top: usize) -> f64 {
        Rates::new(self.ranks.partition_point(|&rank| rank < top), top, self.wanted).recall
    }

    pub fn first_is_right(&self) -> bool {
        self.ranks.first() == Some(&0)
    }

    pub fn ndcg(&self) -> f64 {
        let gain = |rank: usize| 1.0 / (rank as f64 + 2.0).log2();
        let best: f64 = (0..self.wanted.min(self.top).max(1)).map(gain).sum();
        self.ranks.iter().fold(0.0, |sum, &rank| sum + gain(rank)) / best
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected nDCG is that of scikit-learn's `ndcg_score`.
    #[test]
    fn figures_match_the_reference() {
        let hits = Hits::new(&[7, 1, 8, 2, 3], &[1, 2, 3], 4);
        assert_eq!(hits.rates(), Rates { precision: 0.5, recall: 2.0 / 3.0, f1: 4.0 / 7.0 });
        assert!(!hits.first_is_right());
        assert_eq!([1, 2, 4].map(|top| hits.recall_within(top)), [0.0, 1.0 / 3.0, 2.0 / 3.0]);
        assert!((hits.ndcg() - 0.49819).abs() < 1e-5);
    }

    #[test]
    fn a_full_list_of_right_labels_is_ideal_and_an_empty_one_scores_nothing() {
        assert_eq!(Hits::new(&[3, 1], &[1, 2, 3], 2).ndcg(), 1.0);
        let none = Hits::new(&[], &[1], 10);
        assert_eq!((none.ndcg(), none.rates().f1, none.first_is_right()), (0.0, 0.0, false));
    }
}

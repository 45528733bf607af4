//! Metrics for one class a document: the confusion matrix, precision, recall and F1.

use super::mean;
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Rates {
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
}

impl Rates {
    /// A rate with nothing under the line is 0.
    pub(super) fn new(right: usize, given: usize, wanted: usize) -> Rates {
        let share = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
        Rates { precision: share(right, given), recall: share(right, wanted), f1: share(2 * right, given + wanted) }
    }
}

#[derive(Clone, Debug)]
pub struct Confusion {
    /// By true class and answer. A document may have got no answer.
    cells: BTreeMap<(usize, Option<usize>), usize>,
    wanted: Vec<usize>,
    given: Vec<usize>,
}

impl Confusion {
    /// From each document's true class and its answer.
    pub fn new(classes: usize, answers: impl IntoIterator<Item = (usize, Option<usize>)>) -> Confusion {
        let mut confusion = Confusion { cells: BTreeMap::new(), wanted: vec![0; classes], given: vec![0; classes] };
        for (truth, answer) in answers {
            *confusion.cells.entry((truth, answer)).or_default() += 1;
            confusion.wanted[truth] += 1;
            answer.inspect(|&answer| confusion.given[answer] += 1);
        }
        confusion
    }

    pub fn count(&self, truth: usize, answer: Option<usize>) -> usize {
        self.cells.get(&(truth, answer)).copied().unwrap_or(0)
    }

    /// The cells that are not empty: true class, answer and count.
    pub fn cells(&self) -> impl Iterator<Item = (usize, Option<usize>, usize)> {
        self.cells.iter().map(|(&(truth, answer), &count)| (truth, answer, count))
    }

    pub fn documents(&self, class: usize) -> usize {
        self.wanted[class]
    }

    fn right(&self, class: usize) -> usize {
        self.count(class, Some(class))
    }

    /// The class's documents that went elsewhere, and others that came to it.
    pub fn errors(&self, class: usize) -> usize {
        self.wanted[class] + self.given[class] - 2 * self.right(class)
    }

    /// The share of all documents for which "this class or not" was answered rightly.
    pub fn accuracy(&self, class: usize) -> f64 {
        1.0 - self.errors(class) as f64 / self.wanted.iter().sum::<usize>().max(1) as f64
    }

    pub fn rates(&self, class: usize) -> Rates {
        Rates::new(self.right(class), self.given[class], self.wanted[class])
    }

    /// Every document weighs the same.
    pub fn micro_mean(&self) -> Rates {
        let right = (0..self.wanted.len()).map(|class| self.right(class)).sum();
        Rates::new(right, self.given.iter().sum(), self.wanted.iter().sum())
    }

    /// Every class that has documents weighs the same.
    pub fn macro_mean(&self) -> Rates {
        let judged = (0..self.wanted.len()).filter(|&class| self.wanted[class] > 0);
        let over_classes = |rate: fn(Rates) -> f64| mean(judged.clone().map(|class| rate(self.rates(class))));
        Rates {
            precision: over_classes(|rates| rates.precision),
            recall: over_classes(|rates| rates.recall),
            f1: over_classes(|rates| rates.f1),
        }
    }

    /// Pairs of classes, with how often each was taken for the other. Most confused first.
    pub fn pairs(&self) -> Vec<([usize; 2], [usize; 2])> {
        let mut pairs: BTreeMap<[usize; 2], [usize; 2]> = BTreeMap::new();
        for (truth, answer, count) in self.cells() {
            if let Some(answer) = answer.filter(|&answer| answer != truth) {
                pairs.entry([truth.min(answer), truth.max(answer)]).or_default()[usize::from(answer < truth)] = count;
            }
        }
        let mut pairs: Vec<_> = pairs.into_iter().collect();
        pairs.sort_by_key(|(_, [there, back])| std::cmp::Reverse(there + back));
        pairs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_near(rates: Rates, expected: [f64; 3]) {
        let found = [rates.precision, rates.recall, rates.f1];
        assert!(found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-4), "{found:?}");
    }

    /// The expected values are those of scikit-learn's `precision_recall_fscore_support`.
    #[test]
    fn rates_match_the_reference() {
        let truths = [0, 0, 0, 0, 1, 1, 1, 2, 2, 3];
        let answers = [Some(0), Some(0), Some(0), Some(1), Some(1), Some(0), Some(0), Some(2), None, Some(2)];
        let confusion = Confusion::new(4, truths.into_iter().zip(answers));
        assert_near(confusion.rates(0), [0.6, 0.75, 0.6667]);
        assert_near(confusion.rates(3), [0.0; 3]);
        assert_near(confusion.micro_mean(), [0.5556, 0.5, 0.5263]);
        assert_near(confusion.macro_mean(), [0.4, 0.3958, 0.3917]);
        assert_near(Confusion::new(2, [(0, Some(0)), (0, Some(1))]).macro_mean(), [1.0, 0.5, 0.6667]);
        assert_eq!(confusion.accuracy(0), 0.7);
        assert_eq!(confusion.pairs(), [([0, 1], [1, 2]), ([2, 3], [0, 1])]);
    }
}

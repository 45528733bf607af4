//! The mean of per-document scores, and how far chance could have moved it.

use serde::Serialize;

/// Standard errors on either side of a 95% interval.
const Z: f64 = 1.96;

/// A figure from 0 to 1, with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Score {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

/// 0 where there are no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (count, sum) = values.into_iter().fold((0usize, 0.0), |(count, sum), value| (count + 1, sum + value));
    sum / count.max(1) as f64
}

fn interval(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let centre = mean(values.clone());
    let variance = mean(values.clone().map(|value| (value - centre).powi(2)));
    let reach = Z * (variance / values.count() as f64).sqrt();
    (centre - reach, centre + reach)
}

impl Score {
    /// The interval counts two more hits and two more misses (Agresti and Coull), so that a few documents
    /// that are all right promise no certainty.
    pub fn of(values: &[f64]) -> Score {
        let value = mean(values.iter().copied());
        let (low, high) = interval(values.iter().copied().chain([0.0, 0.0, 1.0, 1.0]));
        Score { value, low: low.clamp(0.0, value), high: high.clamp(value, 1.0) }
    }
}

/// Whether two models' scores on the same documents differ by more than chance would give.
pub fn differ_clearly(first: &[f64], second: &[f64]) -> bool {
    let (low, high) = interval(first.iter().zip(second).map(|(first, second)| first - second).chain([-1.0, 1.0]));
    low > 0.0 || high < 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_hold_the_true_rate_about_95_times_in_100() {
        let mut random = fastrand::Rng::with_seed(1);
        for (rate, documents) in [(0.5, 200), (0.9, 40), (0.98, 100)] {
            let holds = |_: &usize| {
                let score = Score::of(&(0..documents).map(|_| f64::from(random.f64() < rate)).collect::<Vec<_>>());
                (score.low..=score.high).contains(&rate)
            };
            let held = (0..2000).filter(holds).count();
            assert!((1860..=1985).contains(&held), "{rate}: {held}");
        }
    }

    #[test]
    fn a_few_documents_prove_nothing() {
        assert!(Score::of(&[1.0; 5]).low < 0.6);
        let with_misses = |misses: usize| (0..200).map(|at| f64::from(at >= misses)).collect::<Vec<_>>();
        assert!(!differ_clearly(&with_misses(0), &with_misses(3)));
        assert!(differ_clearly(&with_misses(0), &with_misses(15)));
    }
}

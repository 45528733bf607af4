//! The ROC curve of one class against the rest.

#[derive(Clone, Debug)]
pub struct Roc {
    /// The shares of other documents, and of the class's own, that pass as the threshold falls. Corners only.
    pub points: Vec<(f64, f64)>,
    pub area: f64,
}

impl Roc {
    /// `scored` holds a score, and whether the document is of the class. Those of the `own` and `others` that it
    /// leaves out tie below all the rest. None unless there are documents of both kinds.
    pub fn new(mut scored: Vec<(f32, bool)>, own: usize, others: usize) -> Option<Roc> {
        (own > 0 && others > 0).then_some(())?;
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let mut passed = (0, 0);
        let pass = |tied: &[(f32, bool)]| {
            let own = tied.iter().filter(|document| document.1).count();
            passed = (passed.0 + tied.len() - own, passed.1 + own);
            passed
        };
        let mut corners = vec![(0, 0)];
        for next in scored.chunk_by(|a, b| a.0 == b.0).map(pass).chain([(others, own)]) {
            if matches!(corners[..], [.., before, _] if before.0 == next.0 || before.1 == next.1) {
                corners.pop();
            }
            corners.push(next);
        }
        let points: Vec<_> = corners.iter().map(|&(x, y)| (x as f64 / others as f64, y as f64 / own as f64)).collect();
        let area = points.windows(2).map(|pair| (pair[1].0 - pair[0].0) * (pair[0].1 + pair[1].1) / 2.0).sum();
        Some(Roc { points, area })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected value is that of scikit-learn's `roc_auc_score`.
    #[test]
    fn the_area_matches_the_reference() {
        let scored = vec![(0.9, true), (0.8, false), (0.8, true), (0.4, true), (0.3, false)];
        assert_eq!(Roc::new(scored.clone(), 4, 4).unwrap().area, 0.71875);
        assert!(Roc::new(scored, 0, 4).is_none());
    }

    #[test]
    fn the_area_is_the_chance_that_an_own_document_outscores_another() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..50 {
            let mut scores = |count: usize| (0..count).map(|_| f32::from(random.u8(..6))).collect::<Vec<_>>();
            let (own, others) = (scores(7), scores(12));
            let duel = |a: f32, b: f32| if a == b { 0.5 } else { f64::from(a > b) };
            let won = crate::measure::mean(own.iter().flat_map(|&a| others.iter().map(move |&b| duel(a, b))));
            let all = own.iter().map(|&score| (score, true)).chain(others.iter().map(|&score| (score, false)));
            let roc = Roc::new(all.filter(|document| document.0 > 0.0).collect(), 7, 12).unwrap();
            assert!((roc.area - won).abs() < 1e-9);
        }
    }
}

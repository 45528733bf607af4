use super::solver::{Loss, Problem, Solution, solve};
use crate::vector::{Entry, Sparse};
use linfa::prelude::{Dataset, Fit};
use ndarray::{Array1, Array2};

const FEATURES: usize = 6;

/// Overlapping classes, so that many points are inside the margin.
fn noisy_points(seed: u64, count: usize) -> (Array2<f64>, Vec<bool>) {
    let mut random = fastrand::Rng::with_seed(seed);
    let points = Array2::from_shape_simple_fn((count, FEATURES), || f64::from(random.f32() - 0.5));
    let labels = points.rows().into_iter().map(|x| x[0] - 2.0 * x[1] + x[2] + random.f64() > 0.5).collect();
    (points, labels)
}

fn solved(points: &Array2<f64>, positives: &[u16], costs: &[[f32; 2]], loss: Loss, bias: f32) -> Solution {
    let rows =
        points.rows().into_iter().map(|x| x.into_iter().enumerate().map(|(id, &value)| Entry::new(id, value as f32)));
    let vectors = Sparse::from_rows(FEATURES, rows);
    solve(Problem { vectors: &vectors, documents: &vectors.all_rows(), positives, costs, loss, bias, tolerance: 1e-4 })
}

fn sign(label: bool) -> f64 {
    if label { 1.0 } else { -1.0 }
}

/// `linfa-svm` has a free bias and this solver a regularised one. With each point mirrored, both optima have none.
#[test]
fn the_hinge_loss_optimum_is_that_of_linfa_svm() {
    for seed in 0..5 {
        let (half, labels) = noisy_points(seed, 40);
        let points = ndarray::concatenate![ndarray::Axis(0), half, -&half];
        let labels: Vec<bool> = labels.iter().copied().chain(labels.iter().map(|label| !label)).collect();
        let objective = |w: &Array1<f64>| {
            0.5 * w.dot(w)
                + points.dot(w).iter().zip(&labels).map(|(score, &y)| (1.0 - sign(y) * score).max(0.0)).sum::<f64>()
        };
        let params = linfa_svm::Svm::<f64, bool>::params().pos_neg_weights(1.0, 1.0).linear_kernel();
        let theirs = params.fit(&Dataset::new(points.clone(), Array1::from(labels.clone()))).unwrap();
        let theirs = points.t().dot(&Array1::from(theirs.alpha));

        let positives: Vec<u16> = labels.iter().map(|&label| label.into()).collect();
        let ours = solved(&points, &positives, &[[1.0, 1.0]], Loss::Hinge, 0.0).weights().column(0).mapv(f64::from);
        assert!((objective(&ours) / objective(&theirs) - 1.0).abs() < 1e-3, "seed {seed}");
        assert!((&ours - &theirs).iter().all(|difference| difference.abs() < 0.02), "{ours} {theirs}");
    }
}

#[test]
fn the_squared_hinge_gradient_vanishes_in_every_lane_at_every_width() {
    for lanes in [1, 4, 7, 16] {
        let (points, _) = noisy_points(lanes as u64, 60);
        let mut random = fastrand::Rng::with_seed(9);
        let positives: Vec<u16> = (0..60).map(|_| random.u16(..) >> (16 - lanes)).collect();
        let costs: Vec<[f32; 2]> = (0..lanes).map(|lane| [0.5, 1.0 + lane as f32 / 8.0]).collect();
        let solution = solved(&points, &positives, &costs, Loss::SquaredHinge, 1.0);
        assert!(solution.converged);
        for (lane, costs) in costs.iter().enumerate() {
            let (w, b) = (solution.weights().column(lane).mapv(f64::from), f64::from(solution.biases[lane]));
            let (mut gradient, mut bias_gradient) = (w.clone(), b);
            for (x, positives) in points.rows().into_iter().zip(&positives) {
                let positive = positives >> lane & 1 == 1;
                let pull = 2.0
                    * f64::from(costs[usize::from(positive)])
                    * sign(positive)
                    * (1.0 - sign(positive) * (x.dot(&w) + b)).max(0.0);
                gradient.scaled_add(-pull, &x);
                bias_gradient -= pull;
            }
            assert!(
                gradient.iter().chain([&bias_gradient]).all(|slope| slope.abs() < 0.01),
                "lane {lane} of {lanes}: {gradient}"
            );
        }
    }
}

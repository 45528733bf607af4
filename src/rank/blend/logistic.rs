//! The reranker: logistic regression by Newton's method.
//!
//! It minimises `Σ ln(1 + exp(−y w·x)) + ½ λ ‖w − w₀‖²`. The prior `w₀` is a sensible blend by itself, so a corpus too
//! small to fit one still gets good answers, and a large one overrules it.

use super::members::{SIGNALS, Signals};
use ndarray::{Array1, Array2, ArrayView1, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

const INPUTS: usize = SIGNALS + 1;
const PULL_TO_PRIOR: f64 = 3.0;
const MOST_STEPS: usize = 25;
const CHUNK: usize = 4096;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reranker {
    weights: Vec<f32>,
}

fn inputs(signals: &Signals) -> [f32; INPUTS] {
    std::array::from_fn(|input| signals.get(input).copied().unwrap_or(1.0))
}

fn prior() -> Array1<f64> {
    let mut prior = Array1::zeros(INPUTS);
    for (input, weight) in [(0, 2.0), (2, 1.5), (7, 2.0), (12, 1.0), (13, 0.5), (16, 1.0), (SIGNALS, -2.0)] {
        prior[input] = weight;
    }
    prior
}

fn sigmoid(score: f32) -> f32 {
    1.0 / (1.0 + (-score).exp())
}

impl Reranker {
    pub fn fit(judged: &[(Signals, bool)]) -> Reranker {
        let prior = prior();
        let (mut weights, mut step) = (prior.clone(), Array1::zeros(INPUTS));
        let mut least_loss = f64::INFINITY;
        for _ in 0..MOST_STEPS {
            let trial = &weights - &step;
            let away = &trial - &prior;
            let mut loss = 0.5 * PULL_TO_PRIOR * away.dot(&away);
            let (mut gradient, mut hessian) = (away * PULL_TO_PRIOR, Array2::eye(INPUTS) * PULL_TO_PRIOR);
            let rounded = trial.mapv(|weight| weight as f32);
            // Summed in order, so that the number of threads does not change the result.
            for part in judged.par_chunks(CHUNK).map(|chunk| derivatives(chunk, rounded.view())).collect::<Vec<_>>() {
                loss += part.0;
                gradient += &part.1.mapv(f64::from);
                hessian += &part.2.mapv(f64::from);
            }
            if loss > least_loss {
                step *= 0.3;
                continue;
            }
            let settled = least_loss - loss < 1e-4 * loss;
            (weights, least_loss) = (trial, loss);
            if settled {
                break;
            }
            step = solve_symmetric(hessian, gradient);
        }
        Reranker { weights: weights.iter().map(|&weight| weight as f32).collect() }
    }

    pub fn probability(&self, signals: &Signals) -> f32 {
        sigmoid(ArrayView1::from(&inputs(signals)).dot(&ArrayView1::from(&self.weights)))
    }
}

/// The loss, its gradient and its Hessian.
fn derivatives(judged: &[(Signals, bool)], weights: ArrayView1<f32>) -> (f64, Array1<f32>, Array2<f32>) {
    let mut rows = Array2::zeros((judged.len(), INPUTS));
    let (mut loss, mut gradient) = (0.0, Array1::zeros(INPUTS));
    for (mut row, (signals, right)) in rows.axis_iter_mut(Axis(0)).zip(judged) {
        row.assign(&ArrayView1::from(&inputs(signals)));
        let probability = sigmoid(row.dot(&weights)).clamp(1e-7, 1.0 - 1e-7);
        loss -= f64::from(if *right { probability } else { 1.0 - probability }.ln());
        gradient.scaled_add(probability - f32::from(*right), &row);
        row *= (probability * (1.0 - probability)).sqrt();
    }
    (loss, gradient, rows.t().dot(&rows))
}

/// Gaussian elimination; the matrix is positive definite, so it needs no pivoting.
fn solve_symmetric(mut matrix: Array2<f64>, mut values: Array1<f64>) -> Array1<f64> {
    for pivot in 0..values.len() {
        let pivot_row = matrix.row(pivot).to_owned();
        for row in (0..values.len()).filter(|&row| row != pivot) {
            let factor = matrix[(row, pivot)] / pivot_row[pivot];
            matrix.row_mut(row).scaled_add(-factor, &pivot_row);
            values[row] -= factor * values[pivot];
        }
    }
    values / matrix.diag()
}

//! Logistic regression on a few dense inputs, by Newton's method.
//!
//! It minimises `Σ ln(1 + exp(−y w·x)) + ½ Σ λⱼ (wⱼ − pⱼ)²`. The prior `p` is a sensible answer by itself, so too
//! few examples still give good weights, and many overrule it.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2};
use rayon::prelude::*;

const MOST_STEPS: usize = 25;
const CHUNK: usize = 4096;
/// No probability is taken to be nearer to 0 or 1.
const CERTAIN: f32 = 1e-6;

pub fn sigmoid(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

pub fn logit(probability: f32) -> f32 {
    let probability = probability.clamp(CERTAIN, 1.0 - CERTAIN);
    (probability / (1.0 - probability)).ln()
}

pub fn dot<const N: usize>(inputs: &[f32; N], weights: &[f32; N]) -> f32 {
    ArrayView1::from(inputs).dot(&ArrayView1::from(weights))
}

/// `pull` is λ: how strongly each weight is held to the prior.
pub fn fit<const N: usize>(judged: &[([f32; N], bool)], prior: [f32; N], pull: [f64; N]) -> [f32; N] {
    let (prior, pull) = (Array1::from_iter(prior.map(f64::from)), Array1::from_iter(pull));
    let rounded = |weights: &Array1<f64>| std::array::from_fn(|input| weights[input] as f32);
    let (mut weights, mut step) = (prior.clone(), Array1::zeros(N));
    let mut least_loss = f64::INFINITY;
    for _ in 0..MOST_STEPS {
        let trial = &weights - &step;
        let away = &trial - &prior;
        let (mut gradient, mut hessian) = (&away * &pull, Array2::from_diag(&pull));
        let mut loss = 0.5 * away.dot(&gradient);
        // Summed in order, so that the number of threads does not change the result.
        for part in judged.par_chunks(CHUNK).map(|chunk| derivatives(chunk, &rounded(&trial))).collect::<Vec<_>>() {
            loss += part.0;
            gradient += &part.1.mapv(f64::from);
            hessian += &part.2.mapv(f64::from);
        }
        if loss.is_nan() || loss > least_loss {
            step *= 0.3;
            continue;
        }
        let settled = least_loss - loss <= 3e-4 * loss;
        (weights, least_loss) = (trial, loss);
        if settled {
            break;
        }
        step = solve_symmetric(hessian, gradient);
    }
    rounded(&weights)
}

/// The loss, its gradient and its Hessian. The Hessian only steers, so the many sure cases are sampled for it.
fn derivatives<const N: usize>(judged: &[([f32; N], bool)], weights: &[f32; N]) -> (f64, Array1<f32>, Array2<f32>) {
    const SURE: f32 = 0.03;
    const ONE_IN: usize = 8;
    let (mut loss, mut gradient, mut rows) = (0.0, Array1::zeros(N), Vec::<[f32; N]>::new());
    for (number, (inputs, right)) in judged.iter().enumerate() {
        let probability = sigmoid(dot(inputs, weights)).clamp(CERTAIN, 1.0 - CERTAIN);
        loss -= f64::from(if *right { probability } else { 1.0 - probability }.ln());
        gradient.scaled_add(probability - f32::from(*right), &ArrayView1::from(inputs));
        let curvature = probability * (1.0 - probability);
        let stands_for = if curvature > SURE || judged.len() < CHUNK { 1 } else { ONE_IN };
        if number % stands_for == 0 {
            let scale = (curvature * stands_for as f32).sqrt();
            rows.push(inputs.map(|input| input * scale));
        }
    }
    let rows = ArrayView2::from(&rows[..]);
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

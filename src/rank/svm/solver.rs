//! Dual coordinate descent for linear SVMs (Hsieh, Chang, Lin, Keerthi and Sundararajan, 2008).
//!
//! For each label it minimises `½‖w‖² + Σ Cᵢ · max(0, 1 − yᵢ w·xᵢ)²` through the dual,
//! `½ αᵀ(Q + D)α − Σ αᵢ` with `0 ≤ αᵢ ≤ U`, where `Qᵢⱼ = yᵢyⱼ xᵢ·xⱼ`, `Dᵢᵢ = 1 / 2Cᵢ` and `U = ∞`.
//! For the plain hinge loss `D = 0` and `U = Cᵢ`. The bias is the weight of a constant extra feature.
//!
//! Up to 16 labels are solved at once: their weights for a feature lie side by side, so one pass
//! over a document updates them all in vector registers. No fused or reordered arithmetic is used,
//! so every instruction set gives the same bits.

use crate::store::{Array, Reader, Writer};
use crate::vector::{Entry, Sparse};
use anyhow::{Result, ensure};
use multiversion::multiversion;
use ndarray::{ArrayView2, s};
use std::io;

pub const LANES: usize = 16;
const CACHE_LINE: usize = 64;
const MOST_EPOCHS: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    SquaredHinge,
    /// What independent solvers minimise, and so what this one is checked with.
    #[cfg_attr(not(test), allow(dead_code))]
    Hinge,
}

#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub vectors: &'a Sparse,
    pub documents: &'a [u32],
    /// For each of `documents`, a bit for each label that it has.
    pub positives: &'a [u16],
    /// For each label, C for its negative and for its positive examples.
    pub costs: &'a [[f32; 2]],
    pub loss: Loss,
    /// The value of the constant feature.
    pub bias: f32,
    /// Done when no projected gradient is larger.
    pub tolerance: f32,
}

pub struct Solution {
    /// Features by lanes.
    cells: Array<f32>,
    pub biases: Array<f32>,
    pub converged: bool,
}

/// The lanes that so many labels take: a whole vector register.
fn width(labels: usize) -> usize {
    labels.next_power_of_two().clamp(4, LANES)
}

impl Solution {
    /// Features by labels.
    pub fn weights(&self) -> ArrayView2<'_, f32> {
        let lanes = width(self.biases.len());
        let padded =
            ArrayView2::from_shape((self.cells.len() / lanes, lanes), &self.cells).expect("the cells fill whole rows");
        padded.slice_move(s![.., ..self.biases.len()])
    }

    pub fn margins(&self, vector: &[Entry]) -> impl Iterator<Item = f32> {
        let mut sums = [0.0; LANES];
        match width(self.biases.len()) {
            4 => sums[..4].copy_from_slice(&dot::<4>(vector, self.cells.as_chunks().0)),
            8 => sums[..8].copy_from_slice(&dot::<8>(vector, self.cells.as_chunks().0)),
            _ => sums = dot(vector, self.cells.as_chunks().0),
        }
        self.biases.iter().zip(sums).map(|(bias, sum)| bias + sum)
    }

    pub fn save(&self, out: &mut Writer) -> io::Result<()> {
        out.array(&self.cells)?;
        out.array(&self.biases)
    }

    pub fn load(from: &mut Reader, features: usize) -> Result<Solution> {
        let Solution { cells, biases, converged } =
            Solution { cells: from.array()?, biases: from.array()?, converged: true };
        ensure!(
            biases.len() <= LANES && cells.len() == features * width(biases.len()),
            "the weights have the wrong shape"
        );
        Ok(Solution { cells, biases, converged })
    }

    /// Labels by features, without the weights that are too small to matter.
    pub fn pruned(&self, smallest: f32, feature_id: impl Fn(usize) -> u32) -> Vec<Vec<Entry>> {
        let mut rows = vec![Vec::new(); self.biases.len()];
        for (feature, weights) in self.cells.chunks_exact(width(self.biases.len())).enumerate() {
            let mut large = weights
                .iter()
                .enumerate()
                .fold(0u32, |bits, (lane, weight)| bits | u32::from(weight.abs() >= smallest) << lane);
            while large != 0 {
                let lane = large.trailing_zeros() as usize;
                rows[lane].push(Entry { id: feature_id(feature), value: weights[lane] });
                large &= large - 1;
            }
        }
        rows
    }
}

pub fn solve(problem: Problem) -> Solution {
    match width(problem.costs.len()) {
        4 => solve_in::<4>(problem),
        8 => solve_in::<8>(problem),
        _ => solve_in::<LANES>(problem),
    }
}

fn solve_in<const L: usize>(problem: Problem) -> Solution {
    let features = problem.vectors.columns();
    let mut cells = vec![0.0f32; features * L + CACHE_LINE / size_of::<f32>()];
    let start = cells.as_ptr().align_offset(CACHE_LINE).min(CACHE_LINE / size_of::<f32>());
    let (biases, converged) = descend::<L>(problem, cells[start..].as_chunks_mut().0);
    let biases = biases[..problem.costs.len()].iter().map(|weight| weight * problem.bias).collect();
    cells.drain(..start);
    cells.truncate(features * L);
    Solution { cells: cells.into(), biases, converged }
}

/// An example's dual variables, one for each label.
struct Example<'a, const L: usize> {
    vector: &'a [Entry],
    alpha: [f32; L],
    squared_length: f32,
    positives: u16,
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq+avx512bw", "x86_64+avx2"))]
fn descend<const L: usize>(problem: Problem, weights: &mut [[f32; L]]) -> ([f32; L], bool) {
    // [negative, positive] for each lane. A spare lane has the upper bound 0, and so never moves.
    let (mut diagonal, mut upper) = ([[1.0f32; L]; 2], [[0.0f32; L]; 2]);
    for (lane, costs) in problem.costs.iter().enumerate() {
        for (side, &cost) in costs.iter().enumerate() {
            (diagonal[side][lane], upper[side][lane]) =
                if problem.loss == Loss::SquaredHinge { (0.5 / cost, f32::MAX) } else { (0.0, cost) };
        }
    }
    let example = |(&document, &positives): (&u32, &u16)| {
        let vector = problem.vectors.row(document as usize);
        let squared_length =
            vector.iter().map(|entry| entry.value * entry.value).sum::<f32>() + problem.bias * problem.bias;
        Example { vector, alpha: [0.0; L], squared_length, positives }
    };
    let mut examples: Vec<Example<L>> = problem.documents.iter().zip(problem.positives).map(example).collect();
    let mut order: Vec<u32> = (0..examples.len() as u32).collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut biases = [0.0f32; L];
    let mut active = order.len();
    let mut last_violation = f32::MAX;
    for _ in 0..MOST_EPOCHS {
        random.shuffle(&mut order[..active]);
        let saw_all = active == order.len();
        let mut violation = 0.0f32;
        let mut at = 0;
        while at < active {
            fetch_ahead(&examples, &order[at..active], weights);
            let example = &mut examples[order[at] as usize];
            let scores = dot(example.vector, weights);
            let (mut step, mut projected, mut slack) = ([0.0f32; L], [0.0f32; L], [0.0f32; L]);
            for lane in 0..L {
                let positive = example.positives & (1 << lane) != 0;
                let (y, diagonal, upper) = if positive {
                    (1.0, diagonal[1][lane], upper[1][lane])
                } else {
                    (-1.0, diagonal[0][lane], upper[0][lane])
                };
                let alpha = example.alpha[lane];
                let gradient = y * (scores[lane] + biases[lane] * problem.bias) - 1.0 + diagonal * alpha;
                let curvature = example.squared_length + diagonal;
                let free = alpha - gradient / curvature;
                let new = if free < 0.0 {
                    0.0
                } else if free > upper {
                    upper
                } else {
                    free
                };
                example.alpha[lane] = new;
                step[lane] = (new - alpha) * y;
                projected[lane] = (new - alpha).abs() * curvature;
                slack[lane] = if upper == 0.0 {
                    f32::MAX
                } else if alpha == 0.0 {
                    gradient
                } else {
                    0.0
                };
            }
            // Neither is NaN, and non-negative floats are ordered as their bits are; integer reductions vectorise.
            let largest = f32::from_bits(projected.iter().fold(0, |most, value| most.max(value.to_bits())));
            if largest > 0.0 {
                violation = violation.max(largest);
                add(example.vector, weights, step);
                (0..L).for_each(|lane| biases[lane] += step[lane] * problem.bias);
            } else if slack.iter().all(|&slack| slack > 0.25 * last_violation) {
                // Well beyond the margin for every label: set aside until the final check.
                active -= 1;
                order.swap(at, active);
                continue;
            }
            at += 1;
        }
        last_violation = violation;
        if violation <= problem.tolerance {
            if saw_all {
                return (biases, true);
            }
            active = order.len();
        }
    }
    (biases, false)
}

/// Examples come in random order, so each would wait for memory three times: for itself, its vector and its weights.
#[inline(always)]
fn fetch_ahead<const L: usize>(examples: &[Example<L>], coming: &[u32], weights: &[[f32; L]]) {
    let [_, next, second, third, ..] = *coming else { return };
    prefetch(&examples[third as usize].vector);
    prefetch(&examples[third as usize].alpha);
    examples[second as usize].vector.iter().step_by(CACHE_LINE / size_of::<Entry>()).for_each(prefetch);
    examples[next as usize].vector.iter().for_each(|entry| prefetch(&weights[entry.index()]));
}

#[inline(always)]
fn prefetch<T>(_place: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE, and a prefetch changes nothing. It nearly halves the time of a large problem.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(_place).cast());
    }
}

/// Four sums, so that an addition need not wait for the one before.
#[inline(always)]
fn dot<const L: usize>(vector: &[Entry], weights: &[[f32; L]]) -> [f32; L] {
    let add_term = |sum: [f32; L], entry: &Entry| -> [f32; L] {
        let weights = weights[entry.index()];
        std::array::from_fn(|lane| sum[lane] + weights[lane] * entry.value)
    };
    let [mut a, mut b, mut c, mut d] = [[0.0f32; L]; 4];
    let (fours, rest) = vector.as_chunks::<4>();
    for four in fours {
        (a, b, c, d) = (add_term(a, &four[0]), add_term(b, &four[1]), add_term(c, &four[2]), add_term(d, &four[3]));
    }
    for entry in rest {
        a = add_term(a, entry);
    }
    std::array::from_fn(|lane| (a[lane] + b[lane]) + (c[lane] + d[lane]))
}

#[inline(always)]
fn add<const L: usize>(vector: &[Entry], weights: &mut [[f32; L]], step: [f32; L]) {
    for entry in vector {
        let (weights, value) = (&mut weights[entry.index()], entry.value);
        *weights = std::array::from_fn(|lane| weights[lane] + step[lane] * value);
    }
}

//! What is known about one candidate label, and the reranker's inputs that are made of it.

use super::names::NameMatch;

/// What one member says of a label.
#[derive(Clone, Copy, Debug, Default)]
pub struct Opinion {
    pub score: f32,
    /// The logarithm of its place in the member's list, from 1.
    pub log_rank: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Signals {
    pub svm: Opinion,
    pub knn: Opinion,
    pub centroid: Opinion,
    /// Of the nearest document that has the label.
    pub similarity: f32,
    /// How many training documents have the label.
    pub frequency: f32,
    pub name: NameMatch,
    /// How often the label was given where its name occurred, and how often its name occurred where it was given.
    pub name_precision: f32,
    pub name_recall: f32,
    pub text: TextSignals,
}

/// The same for all of a text's candidates.
#[derive(Clone, Copy, Debug, Default)]
pub struct TextSignals {
    pub log_length: f32,
    pub best_margin: f32,
    pub best_cosine: f32,
    /// The similarity of the nearest document.
    pub nearest: f32,
}

const MAIN: usize = 11;
const OTHER: usize = 15;
pub const INPUTS: usize = 4 * MAIN + OTHER;
pub type Inputs = [f32; INPUTS];

impl Signals {
    /// How far each main signal can be trusted depends on how common the label is, how near the nearest document is,
    /// and what the SVM thinks. So each also enters multiplied by those three.
    pub fn inputs(&self) -> Inputs {
        let Signals { svm, knn, centroid, name, text, .. } = self;
        let (whole, commonness) = (f32::from(name.is_whole()), (1.0 + self.frequency).ln() / 4.0);
        let main: [f32; MAIN] = [
            svm.score,
            svm.log_rank,
            knn.score,
            (knn.score + 0.002).ln(),
            self.similarity,
            centroid.score,
            centroid.score / text.best_cosine,
            centroid.log_rank,
            name.anywhere,
            whole,
            if name.is_whole() { self.name_precision.ln() } else { 0.0 },
        ];
        let other: [f32; OTHER] = [
            1.0,
            knn.log_rank,
            self.similarity / text.nearest,
            commonness,
            commonness * commonness,
            f32::from(self.frequency == 0.0),
            name.in_lead,
            name.pairs,
            name.rarity / 10.0,
            name.uses.min(9.0).sqrt(),
            (1.0 - whole) * self.name_recall,
            text.log_length,
            text.best_margin,
            text.best_cosine,
            text.nearest,
        ];
        let mut inputs = [0.0; INPUTS];
        let (products, rest) = inputs.split_at_mut(4 * MAIN);
        for (products, factor) in
            products.chunks_exact_mut(MAIN).zip([1.0, commonness, text.nearest, svm.score.clamp(-2.0, 1.5)])
        {
            products.copy_from_slice(&main.map(|signal| signal * factor));
        }
        rest.copy_from_slice(&other);
        inputs
    }
}

const WHOLE_NAME: usize = 9;
const CONSTANT: usize = 4 * MAIN;
const UNUSED_LABEL: usize = 4 * MAIN + 5;

/// Whether the text names a label that no training document has.
pub fn is_new_and_named(inputs: &Inputs) -> bool {
    inputs[WHOLE_NAME] * inputs[UNUSED_LABEL] > 0.0
}

/// A sensible blend by itself: the three members' scores and the name, less a constant.
pub fn prior() -> Inputs {
    let mut weights = [0.0; INPUTS];
    for (input, weight) in [(0, 2.0), (2, 1.5), (5, 2.0), (8, 1.0), (WHOLE_NAME, 1.5), (CONSTANT, -2.0)] {
        weights[input] = weight;
    }
    weights
}

//! Turns scores into probabilities, and tells whether a document belongs in any class at all.
//!
//! A softmax says which class. A small logistic regression corrects the winner's probability, since some classes win
//! more reliably than others. Neither can say "none of these", so a document must also score about as well, and be
//! about as near to its class, as the held-out members were.

use super::logistic::{self, dot, logit, sigmoid};
use serde::{Deserialize, Serialize};

/// So many of the held-out documents that are placed with confidence may be called unfamiliar.
const STRANGE_SHARE: f32 = 0.035;
const CONFIDENT: f32 = 0.7;
/// However alike its members are, a class takes a document that gets this far from an outsider's score to a typical
/// member's, and has this share of a typical member's nearness.
const SCORE_SHARE: f32 = 0.65;
const NEARNESS_SHARE: f32 = 0.4;
/// Documents score far better under a model that has seen them, so such scores are asked less of.
const OWN_SCORE_ALLOWANCE: f32 = 0.8;

/// Raw scores.
pub struct Opinion {
    /// For each class.
    pub scores: Vec<f32>,
    pub best: usize,
    /// The best class's score, with credit for a document that is divided between its parts.
    pub support: f32,
    /// The cosine to the best class's centroid.
    pub nearness: f32,
    pub baseless: bool,
    pub echoes: bool,
}

/// What a classifier makes of one document.
#[derive(Clone, Debug)]
pub struct Verdict {
    /// For each class.
    pub probabilities: Vec<f32>,
    /// The likeliest class.
    pub best: usize,
    /// Whether the document is like those that the likeliest class holds.
    pub familiar: bool,
    /// It has too few known words.
    pub baseless: bool,
}

/// A document's class, and the opinion on it.
type Answer<'a> = (usize, &'a Opinion);

#[derive(Serialize, Deserialize)]
pub struct Calibration {
    sharpness: f32,
    /// The weights of [`winner_inputs`].
    correction: [f32; 3],
    classes: Vec<ClassLimits>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct ClassLimits {
    /// Added to the log-odds when this class wins.
    reliability: f32,
    least_score: f32,
    least_nearness: f32,
}

const UNCORRECTED: [f32; 3] = [1.0, 0.0, 0.0];

impl Calibration {
    pub fn fit(answers: &[Answer], classes: usize) -> Calibration {
        let mut calibration = Calibration::with_floors(answers, classes, 1.0);
        let judged: Vec<_> = answers
            .iter()
            .map(|(class, opinion)| (winner_inputs(opinion, calibration.sharpness), opinion.best == *class))
            .collect();
        calibration.correction = logistic::fit(&judged, UNCORRECTED, [10.0, 2.0, 4.0]);
        let mut wins = vec![Vec::new(); classes];
        for ((_, opinion), (inputs, right)) in answers.iter().zip(&judged) {
            wins[opinion.best].push(([dot(inputs, &calibration.correction), 1.0], *right));
        }
        for (limits, wins) in calibration.classes.iter_mut().zip(wins) {
            limits.reliability = logistic::fit(&wins, [1.0, 0.0], [1e6, 3.0])[1];
        }
        calibration
    }

    /// For where no document can be held out.
    pub fn from_own_scores(answers: &[Answer], classes: usize) -> Calibration {
        Calibration::with_floors(answers, classes, OWN_SCORE_ALLOWANCE)
    }

    fn with_floors(answers: &[Answer], classes: usize, allowance: f32) -> Calibration {
        let sharpness = fit_sharpness(answers);
        let right: Vec<&Opinion> =
            answers.iter().filter(|(class, opinion)| opinion.best == *class).map(|answer| answer.1).collect();
        let confident: Vec<&Opinion> = right
            .iter()
            .copied()
            .filter(|opinion| softmax(&opinion.scores, sharpness)[opinion.best] >= CONFIDENT)
            .collect();
        let score = |opinion: &&Opinion| opinion.support;
        let nearness = |opinion: &&Opinion| opinion.nearness;
        let outsider = quantile(answers.iter().map(|(class, opinion)| mean_of_others(&opinion.scores, *class)), 0.5)
            .unwrap_or(0.0);
        let weak_score = quantile(confident.iter().map(score), STRANGE_SHARE).unwrap_or(f32::MAX);
        let weak_nearness = quantile(confident.iter().map(nearness), STRANGE_SHARE / 4.0).unwrap_or(f32::MAX);

        let mut members = vec![Vec::new(); classes];
        right.iter().for_each(|opinion| members[opinion.best].push(*opinion));
        let limits = |members: &Vec<&Opinion>| {
            let typical = if members.is_empty() { &right } else { members };
            let typical_score = quantile(typical.iter().map(score), 0.5).unwrap_or(outsider);
            let typical_nearness = quantile(typical.iter().map(nearness), 0.5).unwrap_or(0.0);
            ClassLimits {
                reliability: 0.0,
                least_score: weak_score.min(outsider + allowance * SCORE_SHARE * (typical_score - outsider)),
                least_nearness: weak_nearness.min(allowance * NEARNESS_SHARE * typical_nearness),
            }
        };
        Calibration { sharpness, correction: UNCORRECTED, classes: members.iter().map(limits).collect() }
    }

    pub fn classes(&self) -> usize {
        self.classes.len()
    }

    pub fn verdict(&self, opinion: Opinion) -> Verdict {
        let (best, limits) = (opinion.best, self.classes[opinion.best]);
        let winner = sigmoid(dot(&winner_inputs(&opinion, self.sharpness), &self.correction) + limits.reliability);
        let mut others = opinion.scores.clone();
        others[best] = f32::MIN;
        // The others share the rest, but none overtakes the winner.
        let mut probabilities = softmax(&others, self.sharpness);
        probabilities.iter_mut().for_each(|other| *other = (*other * (1.0 - winner)).min(0.999 * winner));
        probabilities[best] = winner;
        // A near copy of a filed document is familiar, however odd that one is among its neighbours.
        let familiar =
            opinion.echoes || (opinion.support >= limits.least_score && opinion.nearness >= limits.least_nearness);
        Verdict { probabilities, best, familiar, baseless: opinion.baseless }
    }
}

/// The winner's log-odds by the softmax, its own score on a like scale, and a constant.
fn winner_inputs(opinion: &Opinion, sharpness: f32) -> [f32; 3] {
    [logit(softmax(&opinion.scores, sharpness)[opinion.best]), opinion.scores[opinion.best].clamp(-2.0, 2.0), 1.0]
}

fn quantile(values: impl Iterator<Item = f32>, share: f32) -> Option<f32> {
    let mut values: Vec<f32> = values.collect();
    let place = (share * values.len().checked_sub(1)? as f32) as usize;
    Some(*values.select_nth_unstable_by(place, f32::total_cmp).1)
}

fn mean_of_others(scores: &[f32], class: usize) -> f32 {
    (scores.iter().sum::<f32>() - scores[class]) / (scores.len() - 1).max(1) as f32
}

fn softmax(scores: &[f32], sharpness: f32) -> Vec<f32> {
    let most = scores.iter().copied().fold(f32::MIN, f32::max);
    let mut shares: Vec<f32> = scores.iter().map(|score| ((score - most) * sharpness).exp()).collect();
    let total: f32 = shares.iter().sum();
    shares.iter_mut().for_each(|share| *share /= total);
    shares
}

/// Maximises the likelihood of the right classes. As in Platt's method, a right class is given not quite all the
/// probability, so that a few answers that are all right do not lead to certainty.
fn fit_sharpness(answers: &[Answer]) -> f32 {
    let doubt = 0.5 / (answers.len() + 2) as f32;
    // The likelihood is greatest where the expected score meets the target; it rises with the sharpness.
    let excess = |(class, Opinion { scores, .. }): &Answer, sharpness: f32| {
        let expected: f32 =
            softmax(scores, sharpness).iter().zip(scores).map(|(probability, score)| probability * score).sum();
        expected - (1.0 - doubt) * scores[*class] - doubt * mean_of_others(scores, *class)
    };
    let (mut low, mut high) = (1e-3f32.ln(), 1e3f32.ln());
    for _ in 0..10 {
        let middle = (low + high) / 2.0;
        let too_flat = answers.iter().map(|answer| excess(answer, middle.exp())).sum::<f32>() < 0.0;
        (low, high) = if too_flat { (middle, high) } else { (low, middle) };
    }
    low.exp()
}

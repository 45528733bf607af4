//! What the levels said of documents that they had not seen: the cut, the estimate, and the mistakes.

use super::Level;
use super::decide::Step;
use crate::rank::Verdict;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// The share of moves that may be wrong.
const ERROR_BUDGET: f32 = 0.05;
/// Never lower, because tomorrow's documents differ from today's more than today's differ from each other.
const LOWEST_CUT: f32 = 0.75;
const HIGHEST_CUT: f32 = 0.99;
/// Fewer held-out documents cannot show that one cut is safe and the next is not.
const FEWEST_FOR_SEARCH: usize = 150;
/// Fewer held-out answers say nothing worth printing.
const FEWEST_FOR_ESTIMATE: usize = 10;

/// How held-out documents fared under the default decision.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub judged: usize,
    pub moved: usize,
    /// Moved to their own folder, or to one above it.
    pub moved_right: usize,
}

/// One level's answer on a document that it had not seen.
#[derive(Clone, Debug)]
pub struct Answer {
    pub level: usize,
    /// The class that the document is filed under.
    pub filed: usize,
    /// None where the level has one class.
    pub verdict: Option<Verdict>,
}

/// For each held-out document, the answers along the path to its folder, as far as they go.
pub struct HeldOut(pub Vec<(u32, Vec<Answer>)>);

/// A level's members as (document, class), and its verdicts by place among them.
type LevelAnswers = (Vec<(u32, u32)>, Vec<(u32, Verdict)>);

impl HeldOut {
    pub(super) fn new(levels: &[Level], answers: Vec<LevelAnswers>) -> HeldOut {
        let by_document = |(members, verdicts): LevelAnswers| -> FxHashMap<u32, (usize, Verdict)> {
            verdicts
                .into_iter()
                .map(|(place, verdict)| (members[place as usize].0, (members[place as usize].1 as usize, verdict)))
                .collect()
        };
        let mut answers: Vec<_> = answers.into_iter().map(by_document).collect();
        let top = levels.iter().position(|level| level.classifier.is_some()).unwrap_or(0);
        let mut documents: Vec<u32> = answers[top].keys().copied().collect();
        documents.sort_unstable();
        let path = |document: u32| {
            let (mut path, mut next) = (Vec::new(), Some(0));
            while let Some(level) = next {
                let (filed, verdict) = match answers[level].remove(&document) {
                    Some((filed, verdict)) => (filed, Some(verdict)),
                    None if levels[level].classifier.is_none() => (0, None),
                    None => break,
                };
                path.push(Answer { level, filed, verdict });
                next = levels[level].classes[filed].level;
            }
            (document, path)
        };
        HeldOut(documents.into_iter().map(path).collect())
    }

    /// The lowest cut that keeps errors within the budget. Where the answers are too few for
    /// that, the cut rises with the share of documents that the models get wrong.
    pub(super) fn choose_cut(&self, levels: &[Level]) -> (f32, Option<Estimate>) {
        // Counted errors are noisy and expected ones trust the calibration, so each gets half a say.
        let is_safe = |cut: &f32| {
            let (Estimate { moved, moved_right, .. }, expected_wrong) = self.replay(levels, *cut);
            let wrong = ((moved - moved_right) as f32 + expected_wrong) / 2.0;
            wrong <= ERROR_BUDGET * moved as f32
        };
        let cut = if self.0.len() >= FEWEST_FOR_SEARCH {
            (0..)
                .map(|step| LOWEST_CUT + 0.01 * step as f32)
                .take_while(|&cut| cut < HIGHEST_CUT)
                .find(is_safe)
                .unwrap_or(HIGHEST_CUT)
        } else {
            // A closed folder's documents are expected to go astray, and it attracts no move.
            let astray = |answer: &Answer| {
                levels[answer.level].classes[answer.filed].closed.is_none()
                    && answer.verdict.as_ref().is_some_and(|verdict| verdict.best != answer.filed)
            };
            let wrong = self.0.iter().filter(|(_, path)| path.iter().any(astray)).count();
            (LOWEST_CUT + 0.6 * wrong as f32 / self.0.len().max(1) as f32).min(HIGHEST_CUT)
        };
        (cut, Some(self.replay(levels, cut).0).filter(|estimate| estimate.judged >= FEWEST_FOR_ESTIMATE))
    }

    /// What would have happened under this cut, and how many wrong moves the confidences foretell.
    fn replay(&self, levels: &[Level], cut: f32) -> (Estimate, f32) {
        let mut expected_wrong = 0.0;
        let mut estimate = Estimate { judged: self.0.len(), moved: 0, moved_right: 0 };
        for (_, path) in &self.0 {
            let (mut confidence, mut moved, mut right) = (1.0, false, true);
            for answer in path {
                let step = Step::best(answer.level, answer.verdict.as_ref(), confidence);
                if !right || step.doubt(levels, cut).is_some() {
                    break;
                }
                (confidence, moved, right) =
                    (step.confidence, moved || answer.verdict.is_some(), step.class == answer.filed);
            }
            estimate.moved += usize::from(moved);
            estimate.moved_right += usize::from(moved && right);
            expected_wrong += 1.0 - confidence;
        }
        (estimate, expected_wrong)
    }
}

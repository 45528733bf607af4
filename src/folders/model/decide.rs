//! How far down the tree a document goes: along the likeliest whole path, as long as docsort is sure.

use super::{Closed, FolderModel, Level};
use crate::rank::Verdict;
use crate::vector::Counts;
use anyhow::{Context, Result};
use rayon::prelude::*;
use serde::Serialize;
use std::{fmt, path::PathBuf};

/// A folder is looked into only if the path to it is at least this likely, or it is its level's best.
const WORTH_A_LOOK: f32 = 0.02;
const GUESSES: usize = 10;

#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// Every document with any text gets its likeliest final folder, however unsure.
    pub all: bool,
    /// Instead of the cut that training chose.
    pub min_confidence: Option<f32>,
    /// The class folder to start from, relative to the tree; empty for its root.
    pub start: PathBuf,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// Relative to the tree. None where the document stays.
    pub folder: Option<PathBuf>,
    /// The probability of `folder`, or else of the best guess.
    pub confidence: f32,
    /// Why it stays. With a folder, why it is parked there and goes no deeper.
    pub doubt: Option<Doubt>,
    /// The likeliest final folders, best first.
    pub guesses: Vec<Guess>,
    /// The levels on the way to the best guess.
    pub path: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Guess {
    #[serde(serialize_with = "lossy")]
    pub folder: PathBuf,
    pub confidence: f32,
}

pub(crate) fn lossy<S: serde::Serializer>(path: &std::path::Path, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(&path.to_string_lossy())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    TooFewWords,
    Unsure,
    Unfamiliar,
    Closed(Closed),
}

impl Doubt {
    /// The short reason for JSON output.
    pub fn code(&self) -> &'static str {
        match self {
            Doubt::TooFewWords => "too-few-words",
            Doubt::Unsure | Doubt::Unfamiliar => "unsure",
            Doubt::Closed(Closed::CatchAll) => "catch-all",
            Doubt::Closed(Closed::TooFewDocuments) => "small-folder",
        }
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Doubt::TooFewWords => "too few known words to judge it by",
            Doubt::Unsure => "unsure which folder",
            Doubt::Unfamiliar => "unsure: not like the documents in any folder",
            Doubt::Closed(Closed::CatchAll) => "most like a catch-all folder, which nothing is moved into",
            Doubt::Closed(Closed::TooFewDocuments) => "most like a folder that has too few documents to trust",
        })
    }
}

/// One level's choice on a path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    pub level: usize,
    pub class: usize,
    /// The probability of the path up to and with this step.
    pub confidence: f32,
    familiar: bool,
    baseless: bool,
}

impl Step {
    fn new(level: usize, class: usize, verdict: Option<&Verdict>, so_far: f32) -> Step {
        match verdict {
            None => Step { level, class, confidence: so_far, familiar: true, baseless: false },
            Some(verdict) => Step {
                level,
                class,
                confidence: so_far * verdict.probabilities[class],
                familiar: verdict.familiar,
                baseless: verdict.baseless,
            },
        }
    }

    pub(super) fn best(level: usize, verdict: Option<&Verdict>, so_far: f32) -> Step {
        Step::new(level, verdict.map_or(0, |verdict| verdict.best), verdict, so_far)
    }

    /// Why this step is not taken.
    pub(super) fn doubt(&self, levels: &[Level], cut: f32) -> Option<Doubt> {
        if self.baseless {
            Some(Doubt::TooFewWords)
        } else if self.confidence < cut {
            Some(Doubt::Unsure)
        } else if !self.familiar {
            Some(Doubt::Unfamiliar)
        } else {
            levels[self.level].classes[self.class].closed.map(Doubt::Closed)
        }
    }
}

/// The steps explored for one document, each with the one before it.
type Trail = Vec<(Step, Option<usize>)>;

impl FolderModel {
    /// Decides for these documents of `counts`.
    pub fn decide(&self, counts: &Counts, documents: &[u32], policy: &Policy) -> Result<Vec<Decision>> {
        let start = self.levels.iter().position(|level| level.folder == policy.start);
        let start = start.with_context(|| format!("{} has no classes under it", policy.start.display()))?;
        let mut trails: Vec<Trail> = vec![Vec::new(); documents.len()];
        // For each level, who arrives: the document's place, and the step that led there.
        let mut arrivals: Vec<Vec<(usize, Option<usize>)>> = vec![Vec::new(); self.levels.len()];
        arrivals[start] = (0..documents.len()).map(|place| (place, None)).collect();
        for (number, level) in self.levels.iter().enumerate() {
            let arrived = std::mem::take(&mut arrivals[number]);
            let rows: Vec<u32> = arrived.iter().map(|&(place, _)| documents[place]).collect();
            let verdicts = level
                .classifier
                .as_ref()
                .filter(|_| !rows.is_empty())
                .map(|classifier| classifier.verdicts(counts, &rows));
            for (at, (place, before)) in arrived.into_iter().enumerate() {
                let (trail, verdict) = (&mut trails[place], verdicts.as_ref().map(|verdicts| &verdicts[at]));
                let so_far = before.map_or(1.0, |before| trail[before].0.confidence);
                for (class, inside) in level.classes.iter().map(|class| class.level).enumerate() {
                    let step = Step::new(number, class, verdict, so_far);
                    let threshold = if inside.is_some() { WORTH_A_LOOK } else { WORTH_A_LOOK / 20.0 };
                    if step.confidence >= threshold || verdict.is_none_or(|verdict| verdict.best == class) {
                        inside.inspect(|&inside| arrivals[inside].push((place, Some(trail.len()))));
                        trail.push((step, before));
                    }
                }
            }
        }
        let conclude = |(trail, &document): (Trail, &u32)| {
            self.conclude(&trail, counts.stems(document as usize).is_empty(), policy)
        };
        Ok(trails.into_par_iter().zip(documents).with_min_len(64).map(conclude).collect())
    }

    fn conclude(&self, trail: &Trail, is_empty: bool, policy: &Policy) -> Decision {
        if is_empty {
            return Decision {
                folder: None,
                confidence: 0.0,
                doubt: Some(Doubt::TooFewWords),
                guesses: Vec::new(),
                path: Vec::new(),
            };
        }
        let class = |step: &Step| &self.levels[step.level].classes[step.class];
        let mut ends: Vec<usize> = (0..trail.len()).filter(|&at| class(&trail[at].0).level.is_none()).collect();
        ends.sort_by(|&a, &b| trail[b].0.confidence.total_cmp(&trail[a].0.confidence));
        let guess =
            |&end: &usize| Guess { folder: class(&trail[end].0).folder.clone(), confidence: trail[end].0.confidence };
        let guesses: Vec<Guess> = ends.iter().take(GUESSES).map(guess).collect();
        let mut path: Vec<Step> =
            std::iter::successors(ends.first().copied(), |&at| trail[at].1).map(|at| trail[at].0).collect();
        path.reverse();

        let (taken, doubt) = self.follow(&path, policy);
        Decision {
            folder: taken.last().map(|step| class(step).folder.clone()),
            confidence: taken.last().or(path.last()).map_or(0.0, |step| step.confidence),
            doubt,
            guesses,
            path,
        }
    }

    /// The steps of a path that are taken, and why the next is not.
    pub fn follow<'a>(&self, path: &'a [Step], policy: &Policy) -> (&'a [Step], Option<Doubt>) {
        let cut = policy.min_confidence.unwrap_or(self.common.cut);
        let stop = path
            .iter()
            .enumerate()
            .find_map(|(at, step)| Some((at, step.doubt(&self.levels, cut)?)))
            .filter(|_| !policy.all);
        let mut taken = &path[..stop.map_or(path.len(), |(at, _)| at)];
        // Passing through single classes is no sign that the document belongs there at all.
        if taken.iter().all(|step| self.levels[step.level].classifier.is_none()) && stop.is_some() {
            taken = &[];
        }
        (taken, stop.map(|(_, doubt)| doubt))
    }
}

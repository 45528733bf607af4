//! Finds filed documents that look misfiled, as judged by models that did not see them.

use super::model::{Folds, Learnt, Training, learn};
use super::study::Study;
use crate::corpus::Prepared;
use crate::corpus::tree::Unlearnt;
use crate::progress::Progress;
use crate::rank::Job;
use crate::settings::Settings;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

/// Paths are relative to the tree.
#[derive(Debug)]
pub struct Suspect {
    pub file: PathBuf,
    /// Where it seems to belong, at the level where it most clearly goes another way.
    pub likely: PathBuf,
    pub confidence: f32,
    /// The probability of the folder that it is in, at that level.
    pub own_confidence: f32,
}

#[derive(Debug)]
pub struct CheckReport {
    pub documents: usize,
    /// Worst first.
    pub suspects: Vec<Suspect>,
    pub unlearnt: Vec<Unlearnt>,
}

/// Moves nothing and writes nothing.
pub fn check(tree: &Path, settings: &Settings, progress: &Progress) -> Result<CheckReport> {
    let Study { corpus, examples, .. } = Study::read(tree, settings, progress)?;
    let prepared = Prepared::new(corpus.words, &settings.folders.learning, Job::Folders)?;
    let training = Training { prepared: &prepared, examples: &examples, groups: &prepared.near_copies() };
    let Learnt { model, held_out } =
        learn(training, &prepared.counts.rows.all_rows(), &settings.folders, Folds::All, progress)
            .with_context(|| format!("cannot check {}", tree.display()))?;
    let odds = |suspect: &Suspect| suspect.own_confidence / suspect.confidence;
    let mut suspects = Vec::new();
    for (document, path) in &held_out.0 {
        let disagreements = path.iter().filter_map(|answer| {
            let (classes, verdict) = (&model.levels[answer.level].classes, answer.verdict.as_ref()?);
            // Without it, a folder of one or two documents is hardly there, so the model cannot vouch for it.
            let can_tell =
                !verdict.baseless && classes[answer.filed].closed.is_none() && classes[verdict.best].closed.is_none();
            (can_tell && verdict.best != answer.filed && verdict.probabilities[verdict.best] > 0.5).then(|| Suspect {
                file: corpus.documents[*document as usize].path.clone(),
                likely: classes[verdict.best].folder.clone(),
                confidence: verdict.probabilities[verdict.best],
                own_confidence: verdict.probabilities[answer.filed],
            })
        });
        suspects.extend(disagreements.min_by(|a, b| odds(a).total_cmp(&odds(b))));
    }
    suspects.sort_by(|a, b| odds(a).total_cmp(&odds(b)));
    Ok(CheckReport { documents: corpus.documents.len(), suspects, unlearnt: corpus.unlearnt })
}

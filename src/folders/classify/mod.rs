//! Sorts the loose files of an inbox: which may move, where each goes, and the moving itself.

mod answer;
mod candidates;
pub(super) mod duplicates;
mod site;

pub use answer::{Answer, Fate, Reason, below};
pub use candidates::Candidates;
pub use site::{ClassFolder, Site};

use super::model::Policy;
use super::moving::{self, Item, Mover, Obstacle, Placement, Source, Survey, Wish};
use super::{Judged, Sorter};
use crate::corpus::names::PREDICTIONS_FILE;
use crate::corpus::tree::{self, Listing};
use crate::progress::Progress;
use crate::settings::Settings;
use crate::store::{self, ContentHash, Kind};
use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// What every batch from one inbox has in common.
#[derive(Clone, Copy)]
pub struct Sorting<'a> {
    pub site: &'a Site,
    pub settings: &'a Settings,
    /// Every readable file moves, however unsure, and duplicates too.
    pub all: bool,
    pub min_confidence: Option<f32>,
}

impl Sorting<'_> {
    /// Reads and judges the items, and changes nothing. Answers for each, in order.
    /// `veto` may give a file a reason to stay, whatever the model says.
    pub fn plan(
        &self,
        sorter: &Sorter,
        items: Vec<Item>,
        veto: impl Fn(&Item, &Judged) -> Option<Reason>,
        progress: &Progress,
    ) -> Result<Vec<Answer>> {
        let Site { roots, start } = self.site;
        let policy = Policy { all: self.all, min_confidence: self.min_confidence, start: start.clone() };
        let idle = items.iter().filter(|item| item.busy.is_none());
        let paths: Vec<PathBuf> = idle.map(|item| roots.inbox.join(&item.name)).collect();
        let judged = sorter.judge_files(&paths, &policy, progress)?;
        let held = (!self.all).then(|| self.held(&items, &judged)).transpose()?;

        let (mut answers, mut wishes, mut wishers) = (Vec::with_capacity(items.len()), Vec::new(), Vec::new());
        let mut judged = judged.into_iter();
        for item in items {
            if let Some(marker) = item.busy {
                answers.push(Answer::stays(item.name, Reason::Obstacle(Obstacle::Busy(marker))));
                continue;
            }
            let Some(file) = judged.next() else { break };
            let original = held.as_ref().zip(file.hash).and_then(|(held, hash)| held.get(&hash));
            let overruled = veto(&item, &file).or(original.map(|at| Reason::Obstacle(Obstacle::Duplicate(at.clone()))));
            let decision = match (overruled, file.outcome) {
                (None, Ok(decision)) => decision,
                (Some(reason), _) => {
                    answers.push(Answer::stays(item.name, reason));
                    continue;
                }
                (None, Err(unread)) => {
                    answers.push(Answer::stays(item.name, Reason::Unread(unread)));
                    continue;
                }
            };
            let doubt = decision.doubt;
            // This holds unless planning finds the file a move.
            let fate = Fate::Stays(doubt.map_or(Reason::Obstacle(Obstacle::Changed), Reason::Doubt));
            let guesses = if doubt.is_some() { decision.guesses } else { Vec::new() };
            answers.push(Answer { name: item.name.clone(), confidence: decision.confidence, guesses, fate });
            if let (Some(folder), Some(hash), Some(stamp)) = (decision.folder, file.hash, file.stamp) {
                let to = Placement { folder, parked: doubt.is_some(), by_user: false };
                wishes.push(Wish { source: Source::Inbox, item, hash, to });
                wishers.push((answers.len() - 1, stamp, doubt));
            }
        }
        let plans = moving::plan(&wishes, &Survey::take(roots, &wishes), held);
        for ((at, stamp, doubt), plan) in wishers.into_iter().zip(plans) {
            match plan {
                Ok(planned) => answers[at].fate = Fate::Moves { planned, stamp, doubt },
                Err(Obstacle::AlreadyThere) if doubt.is_some() => {}
                Err(obstacle) => answers[at].fate = Fate::Stays(Reason::Obstacle(obstacle)),
            }
        }
        Ok(answers)
    }

    /// The tree's own copies of the judged files.
    fn held(&self, items: &[Item], judged: &[Judged]) -> Result<FxHashMap<ContentHash, PathBuf>> {
        let wanted: Vec<_> = judged.iter().filter_map(|file| Some((file.stamp?.size, file.hash?))).collect();
        if wanted.is_empty() {
            return Ok(FxHashMap::default());
        }
        let (roots, names) = (&self.site.roots, items.iter().map(|item| item.name.as_os_str()));
        let (inbox, names): (_, FxHashSet<&OsStr>) = (roots.inbox_in_tree(), names.collect());
        let is_item = |path: &Path| path.parent() == inbox && path.file_name().is_some_and(|name| names.contains(name));
        Ok(duplicates::find(&roots.tree, &self.list_tree()?, &wanted, is_item))
    }

    pub(super) fn list_tree(&self) -> Result<Listing> {
        let tree = &self.site.roots.tree;
        let mut inboxes = moving::known_inboxes(tree)?;
        inboxes.extend(self.inner_inbox().map(Path::to_owned));
        tree::list(tree, &self.settings.folders.rules, &inboxes)
    }

    /// The inbox, relative to the tree, if it lies inside and is no class. A class stays one, even if used as an inbox.
    fn inner_inbox(&self) -> Option<&Path> {
        let roots = &self.site.roots;
        roots.inbox_in_tree().filter(|inner| inner.file_name().is_some() && ClassFolder::of(&roots.inbox).is_none())
    }

    /// Keeps training from taking the inbox for a class.
    pub fn remember_inbox(&self) -> Result<()> {
        let remember = |inner| moving::remember_inbox(&self.site.roots.tree, inner, self.settings.access());
        self.inner_inbox().map_or(Ok(()), remember)
    }

    /// Makes the planned moves as one batch. The answers then say what really happened.
    pub fn carry_out(&self, mover: &mut Mover, answers: &mut [Answer]) -> Result<()> {
        self.remember_inbox()?;
        let moves = answers.iter().filter_map(|answer| match &answer.fate {
            Fate::Moves { planned, stamp, .. } => Some((planned, *stamp)),
            Fate::Stays(_) => None,
        });
        let outcomes = mover.carry_out(&self.site.roots.tree, &moves.collect::<Vec<_>>())?;
        for (answer, outcome) in answers.iter_mut().filter(|answer| answer.planned().is_some()).zip(outcomes) {
            if let Err(obstacle) = outcome {
                answer.fate = Fate::Stays(Reason::Obstacle(obstacle));
            }
        }
        Ok(())
    }

    /// Writes `predict.cls`: the mark, then the lines of `--json`.
    pub fn save_predictions(&self, answers: &[Answer]) -> Result<()> {
        let inbox = &self.site.roots.inbox;
        let staged = store::stage_in(
            &inbox.join(moving::RECORDS),
            &inbox.join(PREDICTIONS_FILE),
            self.settings.access(),
            |out| {
                out.write_all(Kind::Predictions.mark().as_bytes())?;
                answers.iter().try_for_each(|answer| {
                    serde_json::to_writer(&mut *out, &answer.line(Path::new(""), &self.site.start))?;
                    out.write_all(b"\n")
                })
            },
        );
        staged?.commit()
    }
}

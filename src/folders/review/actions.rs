//! What a person decides in a review: one file's folder, all the sure files, undoing, training again.

use super::Review;
use crate::folders::moving::{self, Move, Mover, Obstacle, Placed, Placement, Selection, Survey, Waiting, Wish};
use crate::folders::{TrainReport, retrain};
use crate::progress::Progress;
use crate::store::{ContentHash, Stamp};
use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use std::ffi::OsStr;

/// A review undoes only its own actions: a key held down must not empty the tree into the inbox.
pub(super) enum Action {
    /// A batch in the journal, known by its first move.
    Moved { first: Box<Move>, is_alone: bool },
    /// A file was accepted in the folder that it is in. Holds the placement that makes it wait again.
    Kept(ContentHash, Placement),
}

#[derive(Default, Serialize)]
pub struct Tally {
    pub done: usize,
    /// For each file that stayed where it was, its name and why.
    pub left: Vec<String>,
}

impl Tally {
    fn count(&mut self, name: &OsStr, outcome: &Result<(), Obstacle>) {
        match outcome {
            Ok(()) => self.done += 1,
            Err(obstacle) => self.left.push(format!("{}: {obstacle}", name.display())),
        }
    }
}

impl Review {
    /// Moves a listed file to a listed folder, whatever the model says.
    pub fn choose(&mut self, id: &str, folder: &str) -> Result<Tally> {
        let path = self.path_of(id)?;
        let folder = self.folders.get(folder).context("that folder is not in the tree; train again")?.clone();
        let (file, roots) = (&self.files[id], &self.site.roots);
        let hash = moving::hash_file(&path).with_context(|| format!("cannot read {}", path.display()))?;
        // A companion may have arrived since the listing.
        let item = moving::list(&roots.folder_of(&file.source))?.into_iter().find(|item| item.name == file.item.name);
        let item = item.with_context(|| format!("{} now belongs with another file", path.display()))?;
        let to = Placement { folder, parked: false, by_user: true };
        let wishes = [Wish { source: file.source.clone(), item, hash, to: to.clone() }];
        let plan = moving::plan(&wishes, &Survey::take(roots, &wishes), None).swap_remove(0);
        if plan != Err(Obstacle::AlreadyThere) {
            return self.carry_out(vec![(id, plan)]);
        }
        Placed::confirm(&roots.tree, self.settings.access(), hash, to.clone())?;
        self.actions.push(Action::Kept(hash, Placement { parked: true, by_user: false, ..to }));
        Ok(Tally { done: 1, left: Vec::new() })
    }

    /// Moves those of these files that the model is sure of, as one batch. Unseen, they count as docsort's choices.
    pub fn accept_sure(&mut self, ids: &[String]) -> Result<Tally> {
        let plans = self.plan_sure(ids, &self.sorting().list_tree()?);
        self.carry_out(plans.into_iter().map(|(id, plan)| (id.as_str(), plan)).collect())
    }

    fn carry_out(&mut self, plans: Vec<(&str, Result<Move, Obstacle>)>) -> Result<Tally> {
        let (mut tally, mut moves) = (Tally::default(), Vec::<(&Move, Stamp)>::new());
        for (id, plan) in &plans {
            match plan {
                Ok(planned) => moves.push((planned, self.files[*id].stamp)),
                Err(obstacle) => tally.count(&self.files[*id].item.name, &Err(obstacle.clone())),
            }
        }
        let mut mover = self.mover()?;
        self.sorting().remember_inbox()?;
        let outcomes = mover.carry_out(&self.site.roots.tree, &moves)?;
        moves.iter().zip(&outcomes).for_each(|((planned, _), outcome)| tally.count(&planned.document.old, outcome));
        if let Some(first) = outcomes.iter().position(Result::is_ok) {
            self.actions.push(Action::Moved { first: Box::new(moves[first].0.clone()), is_alone: tally.done == 1 });
        }
        Ok(tally)
    }

    /// Takes back the latest action of this review.
    pub fn undo(&mut self) -> Result<Tally> {
        ensure!(!self.actions.is_empty(), "there is nothing to undo here; `docsort undo` takes back earlier moves");
        let (mut mover, mut tally) = (self.mover()?, Tally::default());
        match self.actions.pop() {
            Some(Action::Moved { first, is_alone }) => {
                let destination = first.destination();
                let selection = if is_alone { Selection::File(&destination) } else { Selection::LastBatch };
                let preview = moving::preview_undo(&mover.history()?, selection)?;
                if !preview.is_some_and(|preview| preview.files.iter().any(|(done, _)| *done == *first)) {
                    bail!("another docsort has moved files since; see `docsort log`, and use `docsort undo`");
                }
                let undone = mover.undo(selection)?.into_iter().flat_map(|undone| undone.files);
                undone.for_each(|(done, outcome)| tally.count(&done.document.new, &outcome));
            }
            Some(Action::Kept(hash, before)) => {
                Placed::confirm(&self.site.roots.tree, self.settings.access(), hash, before)?;
                tally.done = 1;
            }
            None => {}
        }
        Ok(tally)
    }

    /// As `docsort train` with no flags.
    pub fn train(&mut self) -> Result<TrainReport> {
        self.sorting().remember_inbox()?;
        // In the common pool, whatever else the process is asked would wait for the training.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build()?;
        pool.install(|| retrain(&self.site.roots.tree, &self.settings, &Progress::default()))
    }

    fn mover(&self) -> Result<Mover> {
        Mover::open(&self.site.roots.inbox, self.settings.access(), Waiting::Refuse)
    }
}

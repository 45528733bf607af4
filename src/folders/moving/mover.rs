//! Carries out batches under the inbox's lock, each in the journal before its first move.

use super::history::{Address, END, History, JOURNAL, Record};
use super::items::Markers;
use super::ledger::Ledger;
use super::placed::{self, PLACED};
use super::route::{Direction, is_real_folder, resolve};
use super::{Move, Obstacle, Roots, Source, transfer};
use crate::store::{Access, Stamp};
use crate::system;
use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// What to do while another docsort is at work in the same inbox.
#[derive(Clone, Copy)]
pub enum Waiting<'a> {
    Refuse,
    /// Calls this first, so that the user can be told.
    Wait(&'a dyn Fn()),
}

/// The right to move the files of one inbox. Other runs wait until it is dropped.
pub struct Mover {
    pub(super) inbox: PathBuf,
    pub(super) named_tree: Option<PathBuf>,
    pub(super) journal: Ledger,
    access: Access,
}

impl Mover {
    /// Takes the lock, and completes a run that was cut short.
    pub fn open(inbox: &Path, access: Access, waiting: Waiting) -> Result<Mover> {
        Mover::start(inbox, None, access, waiting)
    }

    /// The same for an inbox that has a journal; `None`, and nothing written, for any other folder.
    /// `tree` says where the tree is now, if it has been moved.
    pub fn reopen(inbox: &Path, tree: Option<&Path>, waiting: Waiting) -> Result<Option<Mover>> {
        let has_journal = transfer::exists(&JOURNAL.path(&resolve(inbox)?));
        has_journal.then(|| Mover::start(inbox, tree, Access::Owner, waiting)).transpose()
    }

    fn start(inbox: &Path, tree: Option<&Path>, access: Access, waiting: Waiting) -> Result<Mover> {
        let inbox = resolve(inbox)?;
        let journal = JOURNAL.lock(&inbox, access, &|| match waiting {
            Waiting::Refuse => bail!("another docsort is at work in {}; try again when it is done", inbox.display()),
            Waiting::Wait(tell) => {
                tell();
                Ok(())
            }
        })?;
        let mut mover = Mover { inbox, named_tree: tree.map(Path::to_owned), journal, access };
        if !mover.is_first_run()? && !mover.journal.ends_with(END)? {
            mover.recover()?;
        }
        Ok(mover)
    }

    /// Whether no batch has ever left this inbox.
    pub fn is_first_run(&self) -> Result<bool> {
        Ok(self.revision()? == JOURNAL.kind.mark().len() as u64)
    }

    /// Changes with every batch and every undo.
    pub fn revision(&self) -> Result<u64> {
        self.journal.length()
    }

    pub fn history(&self) -> Result<History> {
        History::read(&self.inbox, self.named_tree.as_deref())
    }

    fn recover(&mut self) -> Result<()> {
        let history = self.history()?;
        let Some(run) = &history.unfinished else { return Ok(()) };
        let (roots, moves) = (history.roots(run.batch)?, &history.batches[run.batch].moves);
        run.moves.par_iter().for_each(|at| {
            let planned = &moves[*at].0;
            if planned.folders().all(|folder| is_real_folder(&roots.tree, folder)) {
                transfer::finish(&planned.legs(&roots, run.direction), run.failed.binary_search(at).is_err());
            }
        });
        self.close(&roots, run.direction, run.done().map(|at| &moves[at].0), run.failed.clone())
    }

    /// Makes one batch of the moves, each given with the stamp that its document had when it was read.
    /// Answers for each, in order. If none can move, the journal gets no batch.
    pub fn carry_out(&mut self, tree: &Path, moves: &[(&Move, Stamp)]) -> Result<Vec<Result<(), Obstacle>>> {
        let roots = Roots::new(&self.inbox, tree)?;
        ensure!(moves.iter().all(|(planned, _)| planned.stays_inside()), "a move leads outside {}", tree.display());
        // Time has passed since planning, perhaps at a prompt.
        let gone = missing_folders(&roots.tree, moves.iter().map(|(planned, _)| *planned));
        let sources: FxHashSet<&Source> = moves.iter().map(|(planned, _)| &planned.source).collect();
        let markers: FxHashMap<_, _> = sources.into_iter().map(|at| (at, Markers::of(&roots.folder_of(at)))).collect();
        let check = |&(planned, stamp): &(&Move, Stamp)| {
            if let Some(folder) = planned.folders().find(|folder| gone.contains(folder)) {
                return Err(Obstacle::FolderGone(folder.to_owned()));
            }
            match planned.names().find_map(|name| markers[&planned.source].beside(&name.old)) {
                Some(marker) => Err(Obstacle::Busy(marker)),
                None => check_stamp(&roots.folder_of(&planned.source).join(&planned.document.old), stamp),
            }
        };
        let mut answers: Vec<_> = moves.par_iter().map(check).collect();
        let ready: Vec<usize> = (0..moves.len()).filter(|&at| answers[at].is_ok()).collect();
        if ready.is_empty() {
            return Ok(answers);
        }

        // This shows that the tree can be written to, and lets `undo` recognise it.
        drop(PLACED.lock(&roots.tree, self.access, &|| Ok(()))?);
        let batch = ready.iter().map(|&at| Cow::Borrowed(moves[at].0)).collect();
        self.journal.append([Record::Sort { time: SystemTime::now(), tree: Address::of(&roots), moves: batch }])?;
        let transfer = |&at: &usize| {
            let (planned, stamp) = moves[at];
            let legs = planned.legs(&roots, Direction::Forward);
            check_stamp(&legs[0].from, stamp).and_then(|()| transfer::move_together(&legs))
        };
        let outcomes: Vec<_> = ready.par_iter().map(transfer).collect();
        let failed = (0..ready.len()).filter(|&at| outcomes[at].is_err()).collect();
        ready.iter().zip(outcomes).for_each(|(&at, outcome)| answers[at] = outcome);
        let done = ready.iter().filter(|&&at| answers[at].is_ok()).map(|&at| moves[at].0);
        self.close(&roots, Direction::Forward, done, failed)?;
        Ok(answers)
    }

    /// Tells the tree what moved, then ends the run in the journal.
    pub(super) fn close<'a>(
        &mut self,
        roots: &Roots,
        direction: Direction,
        done: impl Iterator<Item = &'a Move>,
        failed: Vec<usize>,
    ) -> Result<()> {
        let mut attempt = |done, failed: Vec<usize>| {
            system::sync_folder(&roots.inbox)?;
            placed::record(roots, self.access, done, direction)?;
            self.journal.append((!failed.is_empty()).then_some(Record::Failed(failed)).into_iter().chain([Record::End]))
        };
        attempt(done, failed).context("files have moved and are safe, but the record is unfinished until the next run")
    }
}

fn check_stamp(path: &Path, stamp: Stamp) -> Result<(), Obstacle> {
    match path.symlink_metadata() {
        Ok(now) if now.is_file() && Stamp::of(&now) == stamp => Ok(()),
        Ok(_) => Err(Obstacle::Changed),
        Err(_) => Err(Obstacle::Missing),
    }
}

/// Those folders of the moves that are no longer folders of the tree.
pub(super) fn missing_folders<'a>(tree: &Path, moves: impl Iterator<Item = &'a Move>) -> FxHashSet<&'a Path> {
    let mut folders: FxHashSet<&Path> = moves.flat_map(Move::folders).collect();
    folders.retain(|folder| !is_real_folder(tree, folder));
    folders
}

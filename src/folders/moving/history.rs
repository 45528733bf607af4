//! The journal's records, and the history that they add up to.
//!
//! A run writes `sort` or `undo` before it moves anything, then `failed` if some moves did not happen, then `end`.
//! For a run with no `end`, the files themselves say how far it got.

use super::ledger::Book;
use super::placed::PLACED;
use super::route::{Direction, is_real_folder, resolve};
use super::{Move, Roots, raw_name, transfer};
use crate::store::Kind;
use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

pub(super) const JOURNAL: Book = Book { name: "journal", kind: Kind::Journal };
/// How a journal ends when its last run finished.
pub(super) const END: &[u8] = b"\n\"end\"\n";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Record<'a> {
    Sort {
        time: SystemTime,
        tree: Address,
        moves: Vec<Cow<'a, Move>>,
    },
    /// `back` and `left` are positions in that batch.
    Undo {
        batch: usize,
        back: Vec<usize>,
        left: Vec<usize>,
    },
    Failed(Vec<usize>),
    End,
}

/// Two ways to a tree: one survives its being moved together with the inbox, the other the inbox being moved alone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Address {
    #[serde(with = "raw_name")]
    relative: PathBuf,
    #[serde(with = "raw_name")]
    absolute: PathBuf,
}

impl Address {
    pub fn of(Roots { inbox, tree }: &Roots) -> Address {
        let shared = inbox.components().zip(tree.components()).take_while(|(one, other)| one == other).count();
        let up = inbox.components().skip(shared).map(|_| Component::ParentDir);
        Address { relative: up.chain(tree.components().skip(shared)).collect(), absolute: tree.clone() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Moved,
    /// The move never took place.
    Failed,
    PutBack,
    /// Its batch was undone, but this file could not go back.
    Left,
}

#[derive(Clone, Debug)]
pub struct Batch {
    pub time: SystemTime,
    address: Address,
    pub moves: Vec<(Move, State)>,
}

impl Batch {
    /// Where the tree was at the time.
    pub fn tree(&self) -> &Path {
        &self.address.absolute
    }
}

/// A run that has started: some moves of one batch, one way.
pub(super) struct Run {
    pub batch: usize,
    pub moves: Vec<usize>,
    pub direction: Direction,
    pub failed: Vec<usize>,
}

pub struct History {
    inbox: PathBuf,
    /// For a tree that has been moved without its inbox.
    named_tree: Option<PathBuf>,
    /// Oldest first.
    pub batches: Vec<Batch>,
    /// The last run, if it has no `end`, with `failed` found by looking.
    pub(super) unfinished: Option<Run>,
}

impl History {
    /// Takes no lock and changes nothing. `tree` says where the tree is now, if it has been moved.
    pub fn read(inbox: &Path, tree: Option<&Path>) -> Result<History> {
        let named_tree = tree.map(resolve).transpose()?;
        let mut history = History { inbox: resolve(inbox)?, named_tree, batches: Vec::new(), unfinished: None };
        JOURNAL.read(inbox, |record| history.add(record))?;
        if let Some(mut run) = history.unfinished.take() {
            let roots = history.roots(run.batch)?;
            let moves = &history.batches[run.batch].moves;
            let has_happened = |planned: &Move| {
                planned.folders().all(|folder| is_real_folder(&roots.tree, folder))
                    && transfer::has_arrived(&planned.legs(&roots, run.direction)[0], planned.hash)
            };
            run.failed = run.moves.iter().copied().filter(|&at| !has_happened(&moves[at].0)).collect();
            history.conclude(&run);
            history.unfinished = Some(run);
        }
        Ok(history)
    }

    /// The inbox, and the tree of one batch as it is now. Only a folder that docsort has sorted into can be a tree.
    pub fn roots(&self, batch: usize) -> Result<Roots> {
        let Address { relative, absolute } = &self.batches[batch].address;
        let mut places = [self.inbox.join(relative), absolute.clone()].into_iter().chain(self.named_tree.clone());
        match places.find(|tree| Kind::of_file(&PLACED.path(tree)) == Some(PLACED.kind)) {
            Some(tree) => Roots::new(&self.inbox, &tree),
            None => bail!(
                "files from {} went to {}, which is gone or has lost its history; mount it, say where it is now \
                 with `docsort undo --into TREE`, or forget those moves with `docsort clean --history`",
                self.inbox.display(),
                absolute.display()
            ),
        }
    }

    fn add(&mut self, record: Record) -> Result<()> {
        let is_start = matches!(record, Record::Sort { .. } | Record::Undo { .. });
        ensure!(is_start == self.unfinished.is_none(), "it is out of order");
        match record {
            Record::Sort { time, tree, moves } => {
                ensure!(moves.iter().all(|planned| planned.stays_inside()), "a path leads outside the inbox or tree");
                let all = (0..moves.len()).collect();
                let direction = Direction::Forward;
                self.unfinished = Some(Run { batch: self.batches.len(), moves: all, direction, failed: Vec::new() });
                let moves = moves.into_iter().map(|planned| (planned.into_owned(), State::Moved)).collect();
                self.batches.push(Batch { time, address: tree, moves });
            }
            Record::Undo { batch, back, left } => {
                self.check(batch, back.iter().chain(&left))?;
                left.into_iter().for_each(|at| self.batches[batch].moves[at].1 = State::Left);
                self.unfinished = Some(Run { batch, moves: back, direction: Direction::Back, failed: Vec::new() });
            }
            Record::Failed(failed) => {
                let run = self.unfinished.take().context("no run has started")?;
                self.check(run.batch, failed.iter())?;
                self.unfinished = Some(Run { failed, ..run });
            }
            Record::End => {
                let run = self.unfinished.take().context("no run has started")?;
                self.conclude(&run);
            }
        }
        Ok(())
    }

    fn check<'a>(&self, batch: usize, mut positions: impl Iterator<Item = &'a usize>) -> Result<()> {
        let known = self.batches.get(batch).is_some_and(|batch| positions.all(|&at| at < batch.moves.len()));
        ensure!(known, "it names a move that never was");
        Ok(())
    }

    fn conclude(&mut self, run: &Run) {
        let moves = &mut self.batches[run.batch].moves;
        match run.direction {
            Direction::Forward => run.failed.iter().for_each(|&at| moves[at].1 = State::Failed),
            Direction::Back => run.done().for_each(|at| moves[at].1 = State::PutBack),
        }
    }
}

impl Run {
    /// The moves that took place. `failed` is in ascending order.
    pub fn done(&self) -> impl Iterator<Item = usize> {
        self.moves.iter().copied().filter(|at| self.failed.binary_search(at).is_err())
    }
}

//! What a tree remembers: which of its files docsort placed, and which of its folders are inboxes.

use super::ledger::Book;
use super::route::{Direction, leads_down};
use super::{Move, Roots, hash_file, raw_name};
use crate::store::{Access, ContentHash, Kind};
use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::ops::Not;
use std::path::{Path, PathBuf};

pub(super) const PLACED: Book = Book { name: "placed", kind: Kind::Placed };
const INBOXES: Book = Book { name: "inboxes", kind: Kind::Inboxes };

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Placement {
    /// Relative to the tree.
    #[serde(with = "raw_name")]
    pub folder: PathBuf,
    /// Left in an inner folder, because the next step was unsure.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub parked: bool,
    /// Chosen or accepted on the review page.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub by_user: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Change {
    Add(ContentHash, Placement),
    Remove(ContentHash, Placement),
}

/// Which files docsort placed in a tree, by content.
///
/// A file keeps its earlier placements, so undoing the move that finished a parked file makes it parked again.
#[derive(Debug, Default)]
pub struct Placed(FxHashMap<ContentHash, Vec<Placement>>);

impl Placed {
    pub fn load(tree: &Path) -> Result<Placed> {
        let mut placed = Placed::default();
        PLACED.read(tree, |change| {
            let (Change::Add(hash, placement) | Change::Remove(hash, placement)) = &change;
            ensure!(leads_down(&placement.folder), "a path leads outside the tree");
            // A change may be written twice when a run is cut short, so each has its effect once.
            let earlier = placed.0.entry(*hash).or_insert_with(|| Vec::with_capacity(1));
            earlier.retain(|other| other.folder != placement.folder);
            if let Change::Add(_, placement) = change {
                earlier.push(placement);
            }
            Ok(())
        })?;
        Ok(placed)
    }

    pub fn get(&self, hash: ContentHash) -> Option<&Placement> {
        self.0.get(&hash)?.last()
    }

    /// The latest placement of every file, in no order.
    pub fn iter(&self) -> impl Iterator<Item = (ContentHash, &Placement)> {
        self.0.iter().filter_map(|(hash, placements)| Some((*hash, placements.last()?)))
    }

    /// Records a placement without a move, as when the user accepts the folder that a file is in.
    pub fn confirm(tree: &Path, access: Access, hash: ContentHash, placement: Placement) -> Result<()> {
        PLACED.lock(tree, access, &|| Ok(()))?.append([Change::Add(hash, placement)])
    }
}

pub(super) fn record<'a>(
    roots: &Roots,
    access: Access,
    moves: impl Iterator<Item = &'a Move>,
    direction: Direction,
) -> Result<()> {
    let change = if direction == Direction::Forward { Change::Add } else { Change::Remove };
    // A companion such as `invoice.xml` is a document to training, and no more the user's choice than its owner.
    let changes = |done: &'a Move| {
        let legs = if done.companions.is_empty() { Vec::new() } else { done.legs(roots, direction) };
        let companions = legs.into_iter().skip(1).filter_map(|leg| hash_file(&leg.to).ok());
        std::iter::once(done.hash).chain(companions).map(move |hash| change(hash, done.to.clone()))
    };
    PLACED.lock(&roots.tree, access, &|| Ok(()))?.append(moves.flat_map(changes))
}

#[derive(Serialize, Deserialize)]
struct Inbox(#[serde(with = "raw_name")] PathBuf);

/// The folders inside the tree that have served as an inbox for `--into`, relative to it.
pub fn known_inboxes(tree: &Path) -> Result<Vec<PathBuf>> {
    let mut inboxes = Vec::new();
    INBOXES.read(tree, |Inbox(folder)| {
        ensure!(leads_down(&folder) && folder.file_name().is_some(), "a path leads outside the tree");
        inboxes.push(folder);
        Ok(())
    })?;
    Ok(inboxes)
}

/// Keeps training from taking `folder`, relative to the tree, for a class.
pub fn remember_inbox(tree: &Path, folder: &Path, access: Access) -> Result<()> {
    if known_inboxes(tree)?.iter().any(|known| known == folder) {
        return Ok(());
    }
    INBOXES.lock(tree, access, &|| Ok(()))?.append([Inbox(folder.to_owned())])
}

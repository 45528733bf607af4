//! Everything that touches users' files.
//!
//! [`list`] finds what could move, [`plan`] gives each [`Wish`] a free name or an [`Obstacle`], and a [`Mover`], which
//! holds the inbox's lock, writes the batch to the journal and carries it out or takes it back. Only `transfer`
//! renames, copies or removes a document.

mod contents;
mod history;
mod items;
mod ledger;
mod mover;
mod obstacle;
mod placed;
mod plan;
mod raw_name;
mod route;
mod survey;
#[cfg(test)]
mod tests;
mod transfer;
mod undo;

pub use contents::hash_file;
pub use history::{History, State};
pub use items::{Item, list};
pub use mover::{Mover, Waiting};
pub use obstacle::Obstacle;
pub use placed::{Placed, Placement, known_inboxes, remember_inbox};
pub use plan::{Wish, plan};
pub use route::{Move, Rename, Roots, Source};
pub use survey::Survey;
pub use undo::{Selection, Undone, preview_undo};

/// The hidden folder, in an inbox and in a tree, that holds the history of moves.
pub const RECORDS: &str = ".docsort";

//! Why a file that should move does not.

use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// This file, relative to the tree, has the same bytes.
    Duplicate(PathBuf),
    /// This lock or partial download lies beside it.
    Busy(OsString),
    Changed,
    /// This folder, relative to the tree, is no longer a folder.
    FolderGone(PathBuf),
    AlreadyThere,
    /// Another file has this name where it was to go.
    NameTaken(OsString),
    Missing,
    Replaced,
    /// The system's own words.
    Failed(String),
}

impl Obstacle {
    /// The `reason` in JSON output.
    pub fn code(&self) -> &'static str {
        match self {
            Obstacle::Duplicate(_) => "duplicate",
            Obstacle::Busy(_) => "busy",
            Obstacle::Changed => "changed",
            Obstacle::FolderGone(_) => "folder-gone",
            Obstacle::AlreadyThere => "already-there",
            Obstacle::NameTaken(_) => "name-taken",
            Obstacle::Missing => "missing",
            Obstacle::Replaced => "replaced",
            Obstacle::Failed(_) => "move-failed",
        }
    }

    /// Whether the user has something to put right. A duplicate or an open file is in the ordinary run of things.
    pub fn is_failure(&self) -> bool {
        !matches!(self, Obstacle::Duplicate(_) | Obstacle::Busy(_) | Obstacle::Changed | Obstacle::AlreadyThere)
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Obstacle::Duplicate(other) => write!(out, "a duplicate of {}", other.display()),
            Obstacle::Busy(marker) => write!(out, "open or still arriving ({} is beside it)", marker.display()),
            Obstacle::Changed => write!(out, "it changed after it was read; the next run takes it"),
            Obstacle::FolderGone(folder) => {
                write!(out, "the folder {} is gone; run `docsort train` again", folder.display())
            }
            Obstacle::AlreadyThere => write!(out, "it is in the right folder already"),
            Obstacle::NameTaken(name) => write!(out, "another file has taken the name {}", name.display()),
            Obstacle::Missing => write!(out, "it has been moved or deleted since"),
            Obstacle::Replaced => write!(out, "it has been edited or replaced since"),
            Obstacle::Failed(cause) => write!(out, "it could not be moved: {cause}"),
        }
    }
}

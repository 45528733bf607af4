//! One move, as the journal holds it, and the paths that it stands for.

use super::{Placement, raw_name};
use crate::store::ContentHash;
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

/// An inbox and its tree, with every link resolved. They may be the same folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Roots {
    pub inbox: PathBuf,
    pub tree: PathBuf,
}

impl Roots {
    pub fn new(inbox: &Path, tree: &Path) -> Result<Roots> {
        Ok(Roots { inbox: resolve(inbox)?, tree: resolve(tree)? })
    }

    pub fn folder_of(&self, source: &Source) -> PathBuf {
        match source {
            Source::Inbox => self.inbox.clone(),
            Source::Tree(folder) => self.tree.join(folder),
        }
    }

    /// Where the inbox is, relative to the tree, if it lies inside.
    pub fn inbox_in_tree(&self) -> Option<&Path> {
        self.inbox.strip_prefix(&self.tree).ok()
    }
}

pub(super) fn resolve(folder: &Path) -> Result<PathBuf> {
    let resolved = folder.canonicalize().with_context(|| format!("cannot open {}", folder.display()))?;
    ensure!(resolved.is_dir(), "{} is not a folder; name the folder that holds it", folder.display());
    Ok(resolved)
}

/// The folder that a file leaves.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Inbox,
    /// A folder of the tree, such as the one in which the file was parked.
    Tree(#[serde(with = "raw_name")] PathBuf),
}

/// A file's name before and after a move.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rename {
    #[serde(with = "raw_name")]
    pub old: OsString,
    #[serde(with = "raw_name")]
    pub new: OsString,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Move {
    pub source: Source,
    pub to: Placement,
    pub document: Rename,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub companions: Vec<Rename>,
    pub hash: ContentHash,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    Forward,
    Back,
}

/// One file or folder on its way.
pub(super) struct Leg {
    pub from: PathBuf,
    pub to: PathBuf,
}

impl Move {
    /// Where the document ends up, relative to the tree.
    pub fn destination(&self) -> PathBuf {
        self.to.folder.join(&self.document.new)
    }

    pub fn names(&self) -> impl Iterator<Item = &Rename> {
        std::iter::once(&self.document).chain(&self.companions)
    }

    /// The document's leg, then its companions'.
    pub(super) fn legs(&self, roots: &Roots, direction: Direction) -> Vec<Leg> {
        let (source, target) = (roots.folder_of(&self.source), roots.tree.join(&self.to.folder));
        let leg = |name: &Rename| match direction {
            Direction::Forward => Leg { from: source.join(&name.old), to: target.join(&name.new) },
            Direction::Back => Leg { from: target.join(&name.new), to: source.join(&name.old) },
        };
        self.names().map(leg).collect()
    }

    /// The folders of the tree that it touches.
    pub(super) fn folders(&self) -> impl Iterator<Item = &Path> {
        let source = match &self.source {
            Source::Inbox => None,
            Source::Tree(folder) => Some(folder.as_path()),
        };
        source.into_iter().chain([self.to.folder.as_path()])
    }

    pub(super) fn stays_inside(&self) -> bool {
        self.folders().all(leads_down) && self.names().all(|name| is_plain(&name.old) && is_plain(&name.new))
    }
}

fn is_plain(name: &OsStr) -> bool {
    Path::new(name).file_name() == Some(name)
}

pub(super) fn leads_down(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_)))
}

/// Whether `folder` is a folder inside `tree` that is reached through no link.
pub(super) fn is_real_folder(tree: &Path, folder: &Path) -> bool {
    let is_folder = |inner: &Path| tree.join(inner).symlink_metadata().is_ok_and(|found| found.is_dir());
    leads_down(folder) && folder.ancestors().all(is_folder)
}

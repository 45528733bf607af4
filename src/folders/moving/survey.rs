//! What planning needs to know of the tree, gathered with one listing a folder.

use super::route::is_real_folder;
use super::transfer::exists;
use super::{Roots, Source, Wish};
use crate::system;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

pub struct Survey {
    tree: PathBuf,
    inbox_in_tree: Option<PathBuf>,
    /// The names in each wanted folder that still exists, in lower case; `None` where it cannot be listed.
    folders: FxHashMap<PathBuf, Option<FxHashSet<OsString>>>,
    pub(super) longest_name: usize,
}

impl Survey {
    pub fn take(roots: &Roots, wishes: &[Wish]) -> Survey {
        let wanted: FxHashSet<&Path> = wishes.iter().map(|wish| wish.to.folder.as_path()).collect();
        let names = |folder: &Path| {
            let entries = fs::read_dir(roots.tree.join(folder)).ok()?;
            Some(entries.flatten().map(|entry| entry.file_name().to_ascii_lowercase()).collect())
        };
        let present = wanted.into_par_iter().filter(|folder| is_real_folder(&roots.tree, folder));
        Survey {
            tree: roots.tree.clone(),
            inbox_in_tree: roots.inbox_in_tree().map(Path::to_owned),
            folders: present.map(|folder| (folder.to_owned(), names(folder))).collect(),
            longest_name: system::longest_name(&roots.tree),
        }
    }

    pub(super) fn has_folder(&self, folder: &Path) -> bool {
        self.folders.contains_key(folder)
    }

    pub(super) fn is_already_there(&self, wish: &Wish) -> bool {
        match &wish.source {
            Source::Inbox => self.inbox_in_tree.as_ref() == Some(&wish.to.folder),
            Source::Tree(folder) => *folder == wish.to.folder,
        }
    }

    /// Only the file system knows whether it ignores case or accents, so it is asked whenever that could matter.
    pub(super) fn is_taken(&self, folder: &Path, name: &OsStr) -> bool {
        let listed = self.folders.get(folder).and_then(Option::as_ref);
        let surely_free = name.is_ascii() && listed.is_some_and(|names| !names.contains(&name.to_ascii_lowercase()));
        !surely_free && exists(&self.tree.join(folder).join(name))
    }
}

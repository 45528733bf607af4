//! Which folders of a tree are classes, and which files are their documents.

use crate::corpus::names::{is_bundle, is_companion_folder, is_document_name, is_period};
use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// No person files this deep.
pub const DEEPEST: usize = 64;
const CHECKOUT_MARKS: [&str; 4] = [".git", ".hg", ".svn", ".bzr"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TreeRules {
    /// Folders with these names, in any letter case, are skipped whole.
    pub skip_folders: Vec<String>,
    pub skip_hidden: bool,
    pub skip_checkouts: bool,
    pub skip_bundles: bool,
    /// Skip the folders that have served as an inbox.
    pub skip_inboxes: bool,
    /// Whether `2023` and `Q1` teach their parent instead of being classes.
    pub merge_periods: bool,
    /// Folders with these names and no subfolders are learnt, but not moved into.
    pub catch_all_folders: Vec<String>,
    /// So are folders with fewer distinct documents.
    pub min_documents: usize,
    /// Whether an inner folder's own files are a class at its level.
    pub own_files_class: bool,
}

impl Default for TreeRules {
    fn default() -> Self {
        let names = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
        TreeRules {
            skip_folders: names(&[
                "Inbox",
                "node_modules",
                "__pycache__",
                "__MACOSX",
                "@eaDir",
                "@Recycle",
                "@Recently-Snapshot",
                "#recycle",
                "#snapshot",
                "$RECYCLE.BIN",
                "System Volume Information",
                "lost+found",
            ]),
            skip_hidden: true,
            skip_checkouts: true,
            skip_bundles: true,
            skip_inboxes: true,
            merge_periods: true,
            catch_all_folders: names(&["Misc", "Miscellaneous", "Unsorted"]),
            min_documents: 3,
            own_files_class: true,
        }
    }
}

fn is_among(names: &[String], name: &str) -> bool {
    let name = name.to_lowercase();
    names.iter().any(|listed| listed.to_lowercase() == name)
}

impl TreeRules {
    pub fn is_catch_all(&self, folder: &Path) -> bool {
        is_among(&self.catch_all_folders, &folder.file_name().unwrap_or_default().to_string_lossy())
    }

    fn why_skipped(&self, folder: &Path, served_as_inbox: bool) -> Option<&'static str> {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with(".docsort") || (self.skip_hidden && name.starts_with('.')) {
            Some(HIDDEN)
        } else if self.skip_inboxes && served_as_inbox {
            Some("an inbox")
        } else if is_among(&self.skip_folders, &name) {
            Some("listed in skip_folders")
        } else if self.skip_bundles && is_bundle(&name) {
            Some("an application bundle")
        } else if is_companion_folder(folder) {
            Some("part of a saved web page")
        } else if self.skip_checkouts && CHECKOUT_MARKS.iter().any(|mark| folder.join(mark).exists()) {
            Some("a source checkout")
        } else {
            None
        }
    }
}

const HIDDEN: &str = "hidden";

/// A folder that was looked into. Paths are relative to the tree.
#[derive(Clone, Debug)]
pub struct Folder {
    pub path: PathBuf,
    /// The class that its files teach: itself, or what is above its period. Empty for the tree's root.
    pub class: PathBuf,
    /// Its documents' names, sorted.
    pub files: Vec<OsString>,
}

#[derive(Debug, Default)]
pub struct Listing {
    /// Sorted by path, so the root is first.
    pub folders: Vec<Folder>,
    /// With the reason. Hidden folders are not mentioned.
    pub skipped: Vec<(PathBuf, &'static str)>,
    /// Folders that could not be listed, with the cause.
    pub unreadable: Vec<(PathBuf, String)>,
}

impl Listing {
    /// Each filed document's folder and name. The root's loose files are not filed.
    pub fn documents(&self) -> impl Iterator<Item = (&Folder, &OsString)> {
        let filed = self.folders.iter().filter(|folder| !folder.class.as_os_str().is_empty());
        filed.flat_map(|folder| folder.files.iter().map(move |name| (folder, name)))
    }
}

/// Follows no link. `inboxes` are relative to the tree.
pub fn list(tree: &Path, rules: &TreeRules, inboxes: &[PathBuf]) -> Result<Listing> {
    tree.read_dir().with_context(|| format!("cannot open the folder {}", tree.display()))?;
    let mut listing = Listing::default();
    let mut due = vec![Folder { path: PathBuf::new(), class: PathBuf::new(), files: Vec::new() }];
    // A depth at a time, with its folders in parallel.
    for depth in 0.. {
        let Some(first) = due.first() else { break };
        ensure!(depth <= DEEPEST, "{} is nested more than {DEEPEST} folders deep", tree.join(&first.path).display());
        let look_into = |folder: &mut Folder| folder.read(tree, rules, inboxes);
        let found: Vec<Listing> = due.par_iter_mut().with_max_len(1).map(look_into).collect();
        listing.folders.append(&mut due);
        for Listing { folders, skipped, unreadable } in found {
            due.extend(folders);
            listing.skipped.extend(skipped);
            listing.unreadable.extend(unreadable);
        }
    }
    listing.folders.sort_by(|a, b| a.path.cmp(&b.path));
    listing.skipped.sort();
    listing.unreadable.sort();
    Ok(listing)
}

impl Folder {
    /// Fills in its files, and returns its subfolders, which are still to be read.
    fn read(&mut self, tree: &Path, rules: &TreeRules, inboxes: &[PathBuf]) -> Listing {
        let mut inside = Listing::default();
        for entry in WalkDir::new(tree.join(&self.path)).min_depth(1).max_depth(1) {
            match entry {
                Err(error) => {
                    let cause = error.io_error().map_or_else(|| error.to_string(), |cause| cause.to_string());
                    let path = error.path().and_then(|path| path.strip_prefix(tree).ok()).unwrap_or(&self.path);
                    inside.unreadable.push((path.to_owned(), cause));
                }
                Ok(entry) if entry.file_type().is_dir() => {
                    let path = self.path.join(entry.file_name());
                    match rules.why_skipped(entry.path(), inboxes.contains(&path)) {
                        Some(HIDDEN) => {}
                        Some(why) => inside.skipped.push((path, why)),
                        None => self.add_subfolder(path, rules, &mut inside),
                    }
                }
                Ok(entry) if entry.file_type().is_file() && is_document_name(entry.file_name()) => {
                    self.files.push(entry.file_name().to_owned());
                }
                Ok(_) => {}
            }
        }
        self.files.sort_unstable();
        inside
    }

    fn add_subfolder(&self, path: PathBuf, rules: &TreeRules, to: &mut Listing) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let merged = self.class != self.path || (rules.merge_periods && is_period(&name));
        if merged && self.path.as_os_str().is_empty() {
            to.skipped.push((path.clone(), "a period, with no class above it"));
        }
        let class = if merged { &self.class } else { &path }.clone();
        to.folders.push(Folder { path, class, files: Vec::new() });
    }
}

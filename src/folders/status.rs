//! When a tree was trained, on what, and what has changed since.

use super::model::{Class, Estimate, FolderModel};
use super::moving::{Placed, RECORDS};
use super::sorter::Sorter;
use super::study::{Study, list_tree};
use crate::rank::Method;
use crate::settings::Settings;
use crate::store::{self, Access, Array, ContentHash, Kind, Loading, Staged, Stamp};
use crate::text::Language;
use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use toml::Table;
use xxhash_rust::xxh3::xxh3_64;

const MANIFEST_FILE: &str = "trained";

/// One file as training saw it. It holds hashes only: no name and no word.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Seen {
    path: u64,
    folder: u64,
    stamp: u64,
    content: [u64; 2],
}

/// The files that the last training saw. It is kept apart from the models, which hold nothing about single documents.
pub(super) struct Manifest {
    generation: u64,
    /// The settings that did not come from the tree's own file.
    overrides: Table,
    files: Array<Seen>,
}

fn key(path: &Path) -> u64 {
    xxh3_64(path.as_os_str().as_encoded_bytes())
}

fn folder_key(file: &Path) -> u64 {
    key(file.parent().unwrap_or(file))
}

impl Manifest {
    pub(super) fn new(study: &Study, generation: u64, overrides: Table) -> Manifest {
        let seen = |path: &Path, stamp: Option<Stamp>, content: ContentHash| Seen {
            path: key(path),
            folder: folder_key(path),
            stamp: stamp.map_or(0, |stamp| stamp.key()),
            content: bytemuck::cast(content),
        };
        let learnt = study.corpus.documents.iter().map(|filed| seen(&filed.path, Some(filed.stamp), filed.hash));
        Manifest {
            generation,
            overrides,
            files: learnt.chain(study.corpus.unlearnt.iter().map(|file| seen(&file.path, file.stamp, 0))).collect(),
        }
    }

    pub(super) fn stage(&self, tree: &Path, access: Access) -> Result<Staged> {
        store::create_dir(&tree.join(RECORDS), access)?;
        store::stage_container(&path_in(tree), Kind::Manifest, access, |out| {
            out.value(&self.generation)?;
            out.value(&self.overrides)?;
            out.array(&self.files)
        })
    }

    fn read(tree: &Path) -> Option<Manifest> {
        let read = |from: &mut store::Reader| {
            Ok(Manifest { generation: from.value()?, overrides: from.value()?, files: from.array()? })
        };
        store::load(&path_in(tree), Kind::Manifest, Loading::Mapped, read).ok()
    }

    /// None where the models were copied here, or trained as part of a larger tree.
    fn load(tree: &Path, model: &FolderModel) -> Option<Manifest> {
        Manifest::read(tree).filter(|manifest| manifest.generation == model.common.generation)
    }
}

/// The sorting settings that flags changed in the last training.
pub(super) fn last_overrides(tree: &Path) -> Table {
    Manifest::read(tree).map(|manifest| manifest.overrides).unwrap_or_default()
}

/// Recognises the files that the last training saw, also once they are edited or renamed.
pub(super) struct Learnt(FxHashSet<u64>);

impl Learnt {
    pub(super) fn load(tree: &Path) -> Learnt {
        Learnt(
            Manifest::read(tree)
                .iter()
                .flat_map(|manifest| &*manifest.files)
                .flat_map(|seen| [seen.path, seen.stamp])
                .collect(),
        )
    }

    /// `path` is relative to the tree.
    pub(super) fn has(&self, path: &Path, stamp: Stamp) -> bool {
        self.0.contains(&key(path)) || self.0.contains(&stamp.key())
    }
}

/// Where a tree keeps the list of the files that it was trained on.
pub(super) fn path_in(tree: &Path) -> PathBuf {
    tree.join(RECORDS).join(MANIFEST_FILE)
}

/// Counts of files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Changes {
    pub added: usize,
    pub removed: usize,
    /// Written to.
    pub changed: usize,
    /// Moved or renamed.
    pub moved: usize,
    /// Put there by docsort. These alone do not make a model stale.
    pub placed: usize,
}

impl Changes {
    pub fn by_people(&self) -> usize {
        self.added + self.removed + self.changed + self.moved
    }
}

#[derive(Debug)]
pub struct Status {
    pub trained_at: SystemTime,
    pub documents: usize,
    pub classes: Vec<Class>,
    pub language: Language,
    pub method: Method,
    pub estimate: Option<Estimate>,
    /// None where the models were not trained in this very folder.
    pub changes: Option<Changes>,
}

impl Status {
    pub fn is_stale(&self) -> bool {
        self.changes.is_some_and(|changes| changes.by_people() > 0)
    }
}

pub fn status(tree: &Path, settings: &Settings) -> Result<Status> {
    let sorter = Sorter::open(tree, settings, Loading::Mapped)?;
    let model = sorter.model();
    Ok(Status {
        trained_at: sorter.trained_at(),
        documents: model.documents(),
        classes: model.final_classes().cloned().collect(),
        language: model.common.rules.language,
        method: model.common.method,
        estimate: model.common.estimate,
        changes: Manifest::load(tree, model).map(|manifest| changes(tree, settings, &manifest, false)).transpose()?,
    })
}

/// A quick check for every run: whether people added, moved or removed files. It misses edits in place.
pub fn is_stale(sorter: &Sorter, settings: &Settings) -> bool {
    let manifest = Manifest::load(sorter.tree(), sorter.model());
    manifest.is_some_and(|manifest| {
        changes(sorter.tree(), settings, &manifest, true).is_ok_and(|changes| changes.by_people() > 0)
    })
}

fn changes(tree: &Path, settings: &Settings, manifest: &Manifest, by_name_only: bool) -> Result<Changes> {
    let listing = list_tree(tree, settings)?;
    let mut before: FxHashMap<u64, &Seen> = manifest.files.iter().map(|seen| (seen.path, seen)).collect();
    let look = |(folder, name): (&crate::corpus::tree::Folder, _)| {
        let path = folder.path.join::<&std::ffi::OsString>(name);
        let stamp = (!by_name_only)
            .then(|| tree.join(&path).metadata().ok())
            .flatten()
            .map(|metadata| Stamp::of(&metadata).key());
        (key(&path), key(&folder.path), stamp)
    };
    let now: Vec<_> = listing.documents().collect::<Vec<_>>().into_par_iter().with_min_len(512).map(look).collect();
    let (mut changes, mut new) = (Changes::default(), Vec::new());
    for (path, folder, stamp) in now {
        match before.remove(&path) {
            Some(seen) => changes.changed += usize::from(stamp.is_some_and(|stamp| stamp != seen.stamp)),
            None => new.push((folder, stamp)),
        }
    }
    if new.is_empty() {
        return Ok(Changes { removed: before.len(), ..changes });
    }

    let trained: FxHashSet<(u64, ContentHash)> =
        manifest.files.iter().map(|seen| (seen.folder, bytemuck::cast(seen.content))).collect();
    let (mut placed_in, mut placed_since) = (FxHashMap::<u64, usize>::default(), FxHashSet::default());
    for (hash, placement) in Placed::load(tree)?.iter().filter(|(_, placement)| !placement.by_user) {
        if !trained.contains(&(key(&placement.folder), hash)) {
            *placed_in.entry(key(&placement.folder)).or_default() += 1;
            placed_since.insert(hash);
        }
    }
    // A parked file that docsort took further has not been removed.
    before.retain(|_, seen| !placed_since.contains(&bytemuck::cast::<_, ContentHash>(seen.content)));
    let mut gone: FxHashSet<u64> = before.values().map(|seen| seen.stamp).collect();
    for (folder, stamp) in new {
        if stamp.is_some_and(|stamp| gone.remove(&stamp)) {
            changes.moved += 1;
        } else if let Some(left @ 1..) = placed_in.get_mut(&folder) {
            *left -= 1;
            changes.placed += 1;
        } else {
            changes.added += 1;
        }
    }
    Ok(Changes { removed: before.len() - changes.moved, ..changes })
}

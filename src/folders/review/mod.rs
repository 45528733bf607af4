//! What waits for a person's decision: the files of an inbox, and those parked in the tree.
//!
//! Files and folders go by ids that only a listing hands out, so a caller can name no path.

mod actions;
mod preview;

use super::classify::{Candidates, Site, Sorting, below, duplicates};
use super::model::{Decision, Doubt, Guess, Policy};
use super::moving::{self, Item, Obstacle, Placed, Placement, Source, Survey, Wish};
use super::{Sorter, is_stale};
use crate::corpus::tree::Listing;
use crate::progress::Progress;
use crate::read::Unread;
use crate::settings::Settings;
use crate::store::{ContentHash, Stamp};
use actions::Action;
use anyhow::{Context, Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A listing stops reading after about this long, and the next goes on, so that a large inbox shows at once.
const READING_TIME: Duration = Duration::from_millis(400);

pub struct Review {
    site: Site,
    settings: Settings,
    /// As last listed, by id.
    files: FxHashMap<String, File>,
    folders: FxHashMap<String, PathBuf>,
    /// What can be undone, latest last.
    actions: Vec<Action>,
    /// Of the files in the folders where some are parked, by id.
    hashes: FxHashMap<String, ContentHash>,
    /// The training time of the model that judged `files`.
    judged_by: Option<SystemTime>,
}

struct File {
    pub source: Source,
    pub item: Item,
    pub stamp: Stamp,
    pub hash: Option<ContentHash>,
    /// None until it has been read.
    outcome: Option<Result<Decision, Unread>>,
}

#[derive(Serialize)]
pub struct Overview {
    pub files: Vec<Row>,
    /// Every folder that a file can be moved to.
    pub folders: Vec<Folder>,
    /// How many files are still to be read.
    pub unread: usize,
    pub can_undo: bool,
    /// Whether people have changed the tree since training.
    pub stale: bool,
}

#[derive(Serialize)]
pub struct Row {
    /// Changes when the file does.
    pub id: String,
    pub name: String,
    pub parked_in: Option<String>,
    pub best: Option<Folder>,
    pub confidence: f32,
    /// Whether `classify` would take it all the way to `best`.
    pub sure: bool,
    /// Why it would not.
    pub note: Option<String>,
}

#[derive(Serialize)]
pub struct Folder {
    pub id: String,
    pub name: String,
}

impl Folder {
    /// `folder` is relative to the tree, and shown as seen from `start`.
    fn new(start: &Path, folder: &Path) -> Folder {
        Folder { id: id_of(folder, 0), name: below(start, folder).to_string_lossy().into_owned() }
    }
}

fn id_of(path: &Path, version: u64) -> String {
    format!("{:016x}", xxh3_64_with_seed(path.as_os_str().as_encoded_bytes(), version))
}

impl Review {
    pub fn new(site: Site, settings: Settings) -> Review {
        let (files, folders, hashes) = Default::default();
        Review { site, settings, files, folders, hashes, actions: Vec::new(), judged_by: None }
    }

    /// Looks at the inbox and the tree again. Only new and changed files are read.
    pub fn overview(&mut self, sorter: &Sorter) -> Result<Overview> {
        if self.judged_by.replace(sorter.trained_at()) != Some(sorter.trained_at()) {
            self.files.clear();
        }
        let ids = self.list()?;
        let unread = self.judge(sorter, &ids)?;
        let (listing, start) = (self.sorting().list_tree()?, &self.site.start);
        let paths = listing.folders.iter().map(|folder| &folder.path);
        let paths: BTreeSet<&PathBuf> = paths.filter(|path| path.starts_with(start) && *path != start).collect();
        self.folders = paths.iter().map(|&path| (id_of(path, 0), path.clone())).collect();
        let obstacles: FxHashMap<&String, Obstacle> =
            self.plan_sure(&ids, &listing).into_iter().filter_map(|(id, plan)| Some((id, plan.err()?))).collect();
        Ok(Overview {
            files: ids.iter().map(|id| self.row(id, obstacles.get(id))).collect(),
            folders: paths.iter().map(|path| Folder::new(start, path)).collect(),
            unread,
            can_undo: !self.actions.is_empty(),
            stale: unread == 0 && is_stale(sorter, &self.settings),
        })
    }

    /// The ids of the inbox's files, then of the parked ones.
    fn list(&mut self) -> Result<Vec<String>> {
        let loose = Candidates::of(&self.site.roots.inbox)?.items.into_iter().map(|item| (Source::Inbox, item));
        let (mut files, mut ids) = (FxHashMap::default(), Vec::new());
        for (source, item) in loose.chain(self.parked()?) {
            let Some((id, stamp)) = identify(&self.site.roots.folder_of(&source).join(&item.name)) else { continue };
            let known = self.files.remove(&id).filter(|known| known.item == item);
            files.insert(id.clone(), known.unwrap_or(File { source, item, stamp, hash: None, outcome: None }));
            ids.push(id);
        }
        self.files = files;
        Ok(ids)
    }

    /// Unlike in an inbox, what the user put beside a parked file is filed, however new it is.
    fn parked(&mut self) -> Result<Vec<(Source, Item)>> {
        let Site { roots, start } = &self.site;
        let placed = Placed::load(&roots.tree)?;
        let parked_in = |hash| placed.get(hash).filter(|to| to.parked && !to.by_user).map(|to| &*to.folder);
        let mut folders: BTreeSet<&Path> = placed.iter().filter_map(|(hash, _)| parked_in(hash)).collect();
        folders.retain(|&folder| folder.starts_with(start) && Some(folder) != roots.inbox_in_tree());
        let (known, mut parked) = (std::mem::take(&mut self.hashes), Vec::new());
        for folder in folders.into_iter().filter(|folder| is_direct(&roots.tree.join(folder))) {
            for item in moving::list(&roots.tree.join(folder))? {
                let path = roots.tree.join(folder).join(&item.name);
                let Some((id, _)) = identify(&path) else { continue };
                let Some(hash) = known.get(&id).copied().or_else(|| moving::hash_file(&path).ok()) else { continue };
                self.hashes.insert(id, hash);
                parked.extend((parked_in(hash) == Some(folder)).then(|| (Source::Tree(folder.to_owned()), item)));
            }
        }
        Ok(parked)
    }

    /// Reads for a while, and answers how many files are left.
    fn judge(&mut self, sorter: &Sorter, ids: &[String]) -> Result<usize> {
        let is_due = |id: &&String| self.files[*id].outcome.is_none() && self.files[*id].item.busy.is_none();
        let due: Vec<&String> = ids.iter().filter(is_due).collect();
        let (begun, mut rest, mut together) = (Instant::now(), &due[..], rayon::current_num_threads());
        while !rest.is_empty() && begun.elapsed() < READING_TIME {
            let now;
            (now, rest) = rest.split_at(together.min(rest.len()));
            let paths: Vec<PathBuf> = now.iter().map(|id| self.path(&self.files[*id])).collect();
            let judged = sorter.judge_files(&paths, &self.policy(), &Progress::default())?;
            for (id, judged) in now.iter().zip(judged) {
                let file = self.files.get_mut(*id).expect("it was just listed");
                (file.hash, file.outcome) = (judged.hash, Some(judged.outcome));
            }
            together *= 2;
        }
        Ok(rest.len())
    }

    /// The moves that `classify` would make of those of these files that it is sure of.
    fn plan_sure<'a>(&self, ids: &'a [String], listing: &Listing) -> Vec<(&'a String, Result<moving::Move, Obstacle>)> {
        let wish = |id: &'a String| {
            let file = self.files.get(id)?;
            let decision = file.outcome.as_ref()?.as_ref().ok().filter(|decision| decision.doubt.is_none())?;
            let to = Placement { folder: decision.folder.clone()?, parked: false, by_user: false };
            Some((id, Wish { source: file.source.clone(), item: file.item.clone(), hash: file.hash?, to }))
        };
        let (ids, wishes): (Vec<&String>, Vec<Wish>) = ids.iter().filter_map(wish).unzip();
        let wanted: Vec<_> =
            ids.iter().zip(&wishes).map(|(id, wish)| (self.files[*id].stamp.size, wish.hash)).collect();
        let (roots, waiting) = (&self.site.roots, self.files.values().map(|file| self.path(file)));
        let waiting: FxHashSet<PathBuf> = waiting.collect();
        let held = duplicates::find(&roots.tree, listing, &wanted, |path| waiting.contains(&roots.tree.join(path)));
        ids.into_iter().zip(moving::plan(&wishes, &Survey::take(roots, &wishes), Some(held))).collect()
    }

    fn row(&self, id: &str, obstacle: Option<&Obstacle>) -> Row {
        let (file, start) = (&self.files[id], &self.site.start);
        let decision = file.outcome.as_ref().and_then(|outcome| outcome.as_ref().ok());
        let best = decision.and_then(|decision| offered(decision).first());
        let obstacle = obstacle.cloned().or(file.item.busy.clone().map(Obstacle::Busy));
        let note = match (&file.outcome, obstacle) {
            (_, Some(obstacle)) => Some(obstacle.to_string()),
            (Some(Ok(decision)), _) => decision.doubt.map(|doubt| doubt.to_string()),
            (Some(Err(unread)), _) => Some(unread.to_string()),
            (None, _) => None,
        };
        Row {
            id: id.to_owned(),
            name: file.item.name.to_string_lossy().into_owned(),
            parked_in: match &file.source {
                Source::Inbox => None,
                Source::Tree(folder) => Some(Folder::new(start, folder).name),
            },
            best: best.map(|best| Folder::new(start, &best.folder)),
            confidence: best.map_or(0.0, |best| best.confidence),
            sure: decision.is_some() && note.is_none(),
            note,
        }
    }

    /// Where the listed file with this id is, if it is still as it was.
    pub fn path_of(&self, id: &str) -> Result<PathBuf> {
        let file = self.files.get(id).context("this file is no longer waiting")?;
        let path = self.path(file);
        let is_same = is_direct(&path) && path.metadata().is_ok_and(|now| Stamp::of(&now) == file.stamp);
        ensure!(is_same, "{} has been changed or moved since it was listed", file.item.name.display());
        Ok(path)
    }

    fn path(&self, file: &File) -> PathBuf {
        self.site.roots.folder_of(&file.source).join(&file.item.name)
    }

    fn policy(&self) -> Policy {
        Policy { start: self.site.start.clone(), ..Policy::default() }
    }

    fn sorting(&self) -> Sorting<'_> {
        Sorting { site: &self.site, settings: &self.settings, all: false, min_confidence: None }
    }
}

/// The guesses worth showing: none where they rest on no word of the document.
fn offered(decision: &Decision) -> &[Guess] {
    if decision.folder.is_none() && decision.doubt == Some(Doubt::TooFewWords) { &[] } else { &decision.guesses }
}

fn identify(file: &Path) -> Option<(String, Stamp)> {
    let stamp = Stamp::of(&file.symlink_metadata().ok()?);
    Some((id_of(file, stamp.key()), stamp))
}

/// Whether it exists, and is reached through no link.
fn is_direct(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| real == path)
}

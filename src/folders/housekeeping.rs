//! `clean` removes docsort's own files from a tree; `cptrn` copies them to a new one.

use super::model::FolderModel;
use super::moving::{Mover, RECORDS, Roots, Waiting};
use crate::corpus::cache;
use crate::corpus::names::{CLASSES_FILE, MODEL_FILE};
use crate::settings::Settings;
use crate::store::{self, Kind, Loading};
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// What `clean` removes. Only docsort's mark makes a file its own, never the name alone.
#[derive(Debug, Default)]
pub struct Leftovers {
    tree: PathBuf,
    pub files: Vec<PathBuf>,
    /// The files of the history of moves, if it is to go too.
    pub history: Vec<PathBuf>,
    pub cache: Option<PathBuf>,
    /// Folders that could not be looked into.
    pub unreadable: Vec<anyhow::Error>,
}

impl Leftovers {
    /// Follows no link.
    pub fn find(tree: &Path, with_history: bool) -> Result<Leftovers> {
        tree.read_dir().with_context(|| format!("cannot open the folder {}", tree.display()))?;
        let mut found = Leftovers { tree: tree.to_owned(), cache: cache::location(tree), ..Leftovers::default() };
        for entry in WalkDir::new(tree).min_depth(1).sort_by_file_name() {
            let path = match entry {
                Ok(entry) => entry.into_path(),
                Err(error) => {
                    found.unreadable.push(error.into());
                    continue;
                }
            };
            let is_record = path.parent().is_some_and(|folder| folder.ends_with(RECORDS));
            let is_half_written =
                path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".docsort-"));
            let is_model = path.extension().is_some_and(|extension| extension == "trn" || extension == "cls");
            match (is_record || is_model || is_half_written).then(|| Kind::of_file(&path)).flatten() {
                Some(Kind::Journal | Kind::Placed | Kind::Inboxes) => {
                    found.history.extend(with_history.then_some(path))
                }
                Some(_) => found.files.push(path),
                None => {}
            }
        }
        Ok(found)
    }

    /// Goes on after a failure. Answers for each of `files`, `history` and `cache`, in that order.
    pub fn remove(&self, waiting: Waiting) -> Vec<Result<()>> {
        let remove =
            |path: &PathBuf| fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()));
        let mut answers: Vec<_> = self.files.iter().map(remove).collect();
        let mut folders: Vec<&Path> = self.history.iter().filter_map(|file| file.parent()?.parent()).collect();
        folders.dedup();
        // This waits for runs under way and completes those cut short. A damaged journal cannot be opened, and goes
        // too.
        let locks: Vec<_> = folders.into_iter().map(|folder| Mover::reopen(folder, None, waiting)).collect();
        answers.extend(self.history.iter().map(remove));
        let folders = self.files.iter().chain(&self.history).filter_map(|file| file.parent());
        folders.filter(|folder| folder.ends_with(RECORDS)).for_each(|emptied| drop(fs::remove_dir(emptied)));
        drop(locks);
        answers.extend(self.cache.as_ref().map(|_| cache::remove(&self.tree)));
        answers
    }
}

#[derive(Debug, serde::Serialize)]
pub struct Skeleton {
    pub folders: usize,
    pub models: usize,
}

/// Gives `destination` the folders and the models of `tree`, so that `classify` works there.
pub fn copy_skeleton(tree: &Path, destination: &Path, settings: &Settings) -> Result<Skeleton> {
    let model = FolderModel::load(tree, Loading::Mapped)?;
    let listing = super::list_tree(tree, settings)?;
    let absolute = std::path::absolute(destination).context("the destination has no name")?;
    let existing = absolute.ancestors().find(|folder| folder.exists()).unwrap_or(&absolute);
    ensure!(
        Roots::new(existing, tree)?.inbox_in_tree().is_none(),
        "{} is inside the tree {}, where it would become a class; choose a folder outside it",
        destination.display(),
        tree.display()
    );

    let levels = model.levels.iter().map(|level| &level.folder);
    for folder in listing.folders.iter().map(|folder| &folder.path).chain(levels.clone()) {
        let made = destination.join(folder);
        ensure!(!made.is_symlink(), "{} is a link, which docsort does not follow; remove it", made.display());
        fs::create_dir_all(&made).with_context(|| format!("cannot create the folder {}", made.display()))?;
    }
    let copy = |file: PathBuf| {
        let from = tree.join(&file);
        let mut original = File::open(&from).with_context(|| format!("cannot open {}", from.display()))?;
        store::stage(&destination.join(file), settings.access(), |out| io::copy(&mut original, out).map(drop))
    };
    let files = levels.flat_map(|folder| [MODEL_FILE, CLASSES_FILE].map(|name| folder.join(name)));
    store::commit_all(files.filter(|file| store::is_ours(&tree.join(file))).map(copy).collect::<Result<_>>()?)?;
    Ok(Skeleton { folders: listing.folders.len() - 1, models: model.levels.len() })
}

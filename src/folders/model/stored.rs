//! A level on disk: `model.trn`, complete for its folder, and `classes.trn`, its class names as text.

use super::{Class, Closed, Common, FolderModel, Level};
use crate::corpus::names::{CLASSES_FILE, MODEL_FILE};
use crate::corpus::tree::DEEPEST;
use crate::rank::Classifier;
use crate::store::{self, Access, Kind, Loading, Reader, Staged, Stored};
use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

#[derive(Serialize, Deserialize)]
struct Header {
    common: Common,
    classes: Vec<StoredClass>,
}

#[derive(Serialize, Deserialize)]
struct StoredClass {
    /// Empty for "stays here".
    name: OsString,
    documents: usize,
    closed: Option<Closed>,
    has_level: bool,
}

impl Header {
    fn read(from: &mut Reader) -> Result<Header> {
        let header: Header = from.value()?;
        let leads_down = |class: &StoredClass| match Path::new(&class.name).components().collect::<Vec<_>>()[..] {
            [] => !class.has_level,
            [Component::Normal(name)] => name == class.name,
            _ => false,
        };
        ensure!(header.classes.iter().all(leads_down), "a class leads outside its folder");
        ensure!(
            !header.classes.is_empty() && header.classes.is_sorted_by(|a, b| a.name < b.name),
            "its classes are out of order"
        );
        Ok(header)
    }

    fn of(folder: &Path) -> Option<Header> {
        store::load(&folder.join(MODEL_FILE), Kind::FolderModel, Loading::Mapped, Header::read).ok()
    }
}

/// The classes of whatever models can be opened in these folders. All paths are relative to the tree.
pub fn known_classes<'a>(tree: &Path, folders: impl Iterator<Item = &'a Path>) -> Vec<PathBuf> {
    let classes_of = |folder: &'a Path| {
        Some(Header::of(&tree.join(folder))?.classes.into_iter().map(move |class| folder.join(class.name)))
    };
    folders.filter_map(classes_of).flatten().collect()
}

impl FolderModel {
    /// Writes every level beside its old one before replacing any, so a failure leaves the old models working.
    pub fn save(&self, tree: &Path, access: Access) -> Result<()> {
        let staged: Vec<[Staged; 2]> =
            self.levels.par_iter().map(|level| self.stage(level, tree, access)).collect::<Result<_>>()?;
        store::commit_all(staged.into_iter().flatten().rev().collect())
    }

    fn stage(&self, level: &Level, tree: &Path, access: Access) -> Result<[Staged; 2]> {
        let stored = |class: &Class| StoredClass {
            name: class.folder.file_name().filter(|_| class.folder != level.folder).unwrap_or_default().to_owned(),
            documents: class.documents,
            closed: class.closed,
            has_level: class.level.is_some(),
        };
        let header = Header { common: self.common.clone(), classes: level.classes.iter().map(stored).collect() };
        let folder = tree.join(&level.folder);
        let model = store::stage_container(&folder.join(MODEL_FILE), Kind::FolderModel, access, |out| {
            out.value(&header)?;
            level.classifier.iter().try_for_each(|classifier| classifier.save(out))
        })?;
        let names = store::stage(&folder.join(CLASSES_FILE), access, |out| {
            out.write_all(Kind::Classes.mark().as_bytes())?;
            let line = |class: &StoredClass| {
                if class.name.is_empty() {
                    ".".into()
                } else {
                    class.name.to_string_lossy().replace(char::is_control, "?")
                }
            };
            header.classes.iter().try_for_each(|class| writeln!(out, "{}", line(class)))
        })?;
        Ok([model, names])
    }

    pub fn load(tree: &Path, loading: Loading) -> Result<FolderModel> {
        ensure!(tree.is_dir(), "{} is not a folder", tree.display());
        ensure!(
            tree.join(MODEL_FILE).exists(),
            "{0} has no model; run `docsort train {0}`, or name a trained tree (to sort into it, with --into)",
            tree.display()
        );
        let (common, branch) = load_branch(tree, PathBuf::new(), None, loading)?;
        let mut levels = Vec::new();
        branch.number(&mut levels);
        Ok(FolderModel { common, levels })
    }
}

/// A level, and the branch in each of its classes.
struct Branch(Level, Vec<Option<Branch>>);

impl Branch {
    fn number(self, levels: &mut Vec<Level>) -> usize {
        let number = levels.len();
        levels.push(self.0);
        for (class, inside) in self.1.into_iter().enumerate() {
            levels[number].classes[class].level = inside.map(|branch| branch.number(levels));
        }
        number
    }
}

fn load_branch(tree: &Path, folder: PathBuf, generation: Option<u64>, loading: Loading) -> Result<(Common, Branch)> {
    let path = tree.join(&folder).join(MODEL_FILE);
    let retrain = || format!("run `docsort train {}`", tree.display());
    ensure!(path.exists(), "{} is missing; {}", path.display(), retrain());
    ensure!(folder.components().count() <= DEEPEST, "{} is nested too deeply", path.display());
    let (header, classifier) = store::load(&path, Kind::FolderModel, loading, |from| {
        let header = Header::read(from)?;
        let classifier = (header.classes.len() > 1).then(|| Classifier::load(from)).transpose()?;
        ensure!(
            classifier.iter().all(|classifier| classifier.classes() == header.classes.len()),
            "its classes do not match"
        );
        Ok((header, classifier))
    })?;
    (generation.is_none_or(|generation| generation == header.common.generation)).then_some(()).with_context(|| {
        format!("{} is from another training than the model above it; {}", path.display(), retrain())
    })?;
    let folder_of = |class: &StoredClass| if class.name.is_empty() { folder.clone() } else { folder.join(&class.name) };
    // A class that is gone keeps its place, so its files stay instead of going to the next best.
    let inside = |class: &StoredClass| {
        let is_there =
            class.has_level && tree.join(folder_of(class)).symlink_metadata().is_ok_and(|found| found.is_dir());
        is_there
            .then(|| Ok(load_branch(tree, folder_of(class), Some(header.common.generation), loading)?.1))
            .transpose()
    };
    let branches = header.classes.par_iter().map(inside).collect::<Result<_>>()?;
    let class = |class: &StoredClass| Class {
        folder: folder_of(class),
        documents: class.documents,
        closed: class.closed,
        level: None,
    };
    let classes = header.classes.iter().map(class).collect();
    Ok((header.common, Branch(Level { folder, classes, classifier }, branches)))
}

//! Where a run takes place: the inbox, the tree, and whether either is a class of a larger trained tree.

use crate::corpus::names::{MODEL_FILE, is_period};
use crate::folders::model::{FolderModel, known_classes};
use crate::folders::moving::Roots;
use crate::store::Loading;
use anyhow::Result;
use std::path::{Path, PathBuf};

/// A folder whose files a model has learnt from.
#[derive(Clone, Debug, PartialEq)]
pub struct ClassFolder {
    /// The top of the trained tree.
    pub tree: PathBuf,
    /// Relative to that. A class, or a period inside one.
    pub folder: PathBuf,
}

impl ClassFolder {
    /// `folder` has its links resolved.
    pub fn of(folder: &Path) -> Option<ClassFolder> {
        let periods = folder.ancestors().filter(|at| is_period(&at.file_name().unwrap_or_default().to_string_lossy()));
        let class = std::iter::once(folder).chain(periods.filter_map(Path::parent)).find(|at| is_class(at))?;
        let tree = class.ancestors().find(|at| !is_class(at))?;
        Some(ClassFolder { tree: tree.to_owned(), folder: folder.strip_prefix(tree).ok()?.to_owned() })
    }
}

fn is_class(folder: &Path) -> bool {
    let (Some(parent), Some(name)) = (folder.parent(), folder.file_name()) else { return false };
    known_classes(parent, [Path::new("")].into_iter()).iter().any(|class| class == name)
}

#[derive(Clone, Debug)]
pub struct Site {
    /// Its tree is the whole trained tree, which keeps the records, even if the user named a part of it.
    pub roots: Roots,
    /// The part that the user named, relative to the whole.
    pub start: PathBuf,
}

impl Site {
    /// Without `into`, the inbox is its own tree.
    pub fn find(inbox: &Path, into: Option<&Path>) -> Result<Site> {
        let named = Roots::new(inbox, into.unwrap_or(inbox))?;
        // A part that was trained again on its own no longer loads with the whole, and is a tree in its own right.
        let whole = ClassFolder::of(&named.tree).filter(|part| {
            named.tree.join(MODEL_FILE).exists() && FolderModel::load(&part.tree, Loading::Mapped).is_ok()
        });
        Ok(match whole {
            Some(ClassFolder { tree, folder }) => Site { roots: Roots { tree, ..named }, start: folder },
            None => Site { roots: named, start: PathBuf::new() },
        })
    }
}

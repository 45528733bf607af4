//! Write to a temporary file, sync, rename: a reader sees the old file or the new one.

use crate::system;
use anyhow::{Context, Result, bail};
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use tempfile::TempPath;

/// Who may read a stored file. Models and history hold facts about private documents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Access {
    #[default]
    Owner,
    /// The group and mode of the folder that holds it.
    Shared,
}

/// A finished file that is not in place yet. Dropping it removes it.
pub struct Staged {
    temporary: TempPath,
    path: PathBuf,
}

impl Staged {
    pub fn commit(self) -> Result<()> {
        commit_all(vec![self])
    }
}

/// Renames all before syncing any, so that a set of files is mixed for as short a time as can be.
pub fn commit_all(files: Vec<Staged>) -> Result<()> {
    let mut folders = BTreeSet::new();
    for Staged { temporary, path } in files {
        temporary
            .persist(&path)
            .map_err(|failure| failure.error)
            .with_context(|| format!("cannot write {}", path.display()))?;
        folders.insert(folder_of(&path).to_owned());
    }
    folders.iter().try_for_each(|folder| {
        system::sync_folder(folder).with_context(|| format!("cannot write in {}", folder.display()))
    })
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn check_replaceable(path: &Path) -> Result<()> {
    if path.symlink_metadata().is_ok() && !super::is_ours(path) {
        if path.is_file() {
            File::open(path).with_context(|| format!("cannot replace {}", path.display()))?;
        }
        bail!("{} was not written by docsort, so it is left alone; move or rename it", path.display());
    }
    Ok(())
}

/// Fails as writing `path` would, for use before long work.
pub fn check_writable(path: &Path) -> Result<()> {
    stage(path, Access::Owner, |_| Ok(())).map(drop)
}

/// Writes and syncs what will become `path`. Refuses to replace a file that is not docsort's.
pub fn stage(path: &Path, access: Access, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Staged> {
    check_replaceable(path)?;
    stage_over(path, access, write)
}

/// The same for a file that cannot carry the mark. The caller answers for what it replaces.
pub fn stage_over(path: &Path, access: Access, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Staged> {
    write_in(folder_of(path), path, access, write)
}

/// [`stage`] with the temporary file in `scratch`, so that a run that is killed leaves nothing beside `path`.
pub fn stage_in(
    scratch: &Path,
    path: &Path,
    access: Access,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<Staged> {
    check_replaceable(path)?;
    write_in(scratch, path, access, write)
}

fn write_in(
    scratch: &Path,
    path: &Path,
    access: Access,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<Staged> {
    let attempt = || -> io::Result<TempPath> {
        let folder = folder_of(path);
        let (file, temporary) =
            tempfile::Builder::new().prefix(".docsort-").suffix(".tmp").tempfile_in(scratch)?.into_parts();
        if access == Access::Shared {
            system::share_like(&temporary, folder)?;
        }
        let mut buffered = BufWriter::with_capacity(1 << 16, &file);
        write(&mut buffered)?;
        buffered.flush()?;
        file.sync_all()?;
        Ok(temporary)
    };
    let temporary = attempt().with_context(|| format!("cannot write {}", path.display()))?;
    Ok(Staged { temporary, path: path.to_owned() })
}

/// Creates a folder for docsort's own files, unless it is there already.
pub fn create_dir(path: &Path, access: Access) -> Result<()> {
    if path.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        return Ok(());
    }
    system::create_private_folder(path)
        .and_then(|()| match access {
            Access::Owner => Ok(()),
            Access::Shared => system::share_like(path, folder_of(path)),
        })
        .with_context(|| format!("cannot create {}", path.display()))
}

//! Write to a temporary file, sync, rename: a reader sees the old file or the new one.

use crate::system;
use anyhow::{Context, Result, bail};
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
        let Staged { temporary, path } = self;
        temporary
            .persist(&path)
            .map_err(|failure| failure.error)
            .and_then(|()| system::sync_folder(folder_of(&path)))
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Writes and syncs what will become `path`. Refuses to replace a file that is not docsort's.
pub fn stage(path: &Path, access: Access, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Staged> {
    if path.symlink_metadata().is_ok() && !super::is_ours(path) {
        if path.is_file() {
            File::open(path).with_context(|| format!("cannot replace {}", path.display()))?;
        }
        bail!("{} was not written by docsort, so it is left alone; move or rename it", path.display());
    }
    let attempt = || -> io::Result<TempPath> {
        let folder = folder_of(path);
        let (file, temporary) =
            tempfile::Builder::new().prefix(".docsort-").suffix(".tmp").tempfile_in(folder)?.into_parts();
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

pub fn write_atomic(path: &Path, access: Access, bytes: &[u8]) -> Result<()> {
    stage(path, access, |out| out.write_all(bytes))?.commit()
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

//! A file in `.docsort/` that only grows: the mark, then one JSON record a line.
//!
//! Adding to it costs the same however long it is. A last line without its newline was cut short, and does not count.

use super::RECORDS;
use crate::store::{self, Access, Kind};
use crate::system;
use anyhow::{Context, Result, anyhow, ensure};
use serde::{Serialize, de::DeserializeOwned};
use std::fs::{File, TryLockError};
use std::io::{BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy)]
pub struct Book {
    pub name: &'static str,
    pub kind: Kind,
}

impl Book {
    pub fn path(self, folder: &Path) -> PathBuf {
        folder.join(RECORDS).join(self.name)
    }

    /// Hands over each record, oldest first. A file that does not exist has none.
    pub fn read<T: DeserializeOwned>(self, folder: &Path, mut each: impl FnMut(T) -> Result<()>) -> Result<()> {
        let path = self.path(folder);
        let mut attempt = || {
            let mut lines = match system::open_regular_file(&path) {
                Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(()),
                opened => BufReader::new(opened?),
            };
            let mut line = Vec::new();
            if lines.read_until(b'\n', &mut line)? > 0 {
                self.kind.after_mark(&line)?;
            }
            for number in 2.. {
                line.clear();
                lines.read_until(b'\n', &mut line)?;
                if !line.ends_with(b"\n") {
                    break;
                }
                serde_json::from_slice(&line).map_err(Into::into).and_then(&mut each).map_err(|cause| {
                    anyhow!("line {number} is damaged ({cause}); `docsort clean --history` starts a new history")
                })?;
            }
            anyhow::Ok(())
        };
        attempt().with_context(|| format!("cannot read {}", path.display()))
    }

    /// Opens or creates the file, and locks it. While another process holds it, calls `wait` once and waits.
    pub fn lock(self, folder: &Path, access: Access, wait: &dyn Fn() -> Result<()>) -> Result<Ledger> {
        let (records, path) = (folder.join(RECORDS), self.path(folder));
        loop {
            ensure!(!records.is_symlink(), "{} is a link, which docsort does not follow; remove it", records.display());
            store::create_dir(&records, access)?;
            let cannot_write = || format!("cannot write {}", path.display());
            let file = system::open_for_appending(&path).with_context(cannot_write)?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => wait().and_then(|()| file.lock().with_context(cannot_write))?,
                locked => locked.with_context(|| format!("cannot lock {}", path.display()))?,
            }
            // `clean --history` may have removed the file while this waited for it.
            let held = file.metadata().with_context(cannot_write)?;
            if path.symlink_metadata().is_ok_and(|named| system::is_same_file(&named, &held)) {
                let mut ledger = Ledger { file, path: path.clone() };
                ledger.prepare(self.kind, access, &records).with_context(cannot_write)?;
                return Ok(ledger);
            }
        }
    }
}

/// An open book. The lock ends when this is dropped or the process dies.
pub struct Ledger {
    file: File,
    path: PathBuf,
}

impl Ledger {
    /// Marks a new file, and takes a torn line off an old one.
    fn prepare(&mut self, kind: Kind, access: Access, records: &Path) -> Result<()> {
        if self.length()? == 0 {
            if access == Access::Shared {
                system::share_like(&self.path, records)?;
            }
            self.file.write_all(kind.mark().as_bytes())?;
            self.file.sync_data()?;
            return Ok(system::sync_folder(records)?);
        }
        let mut bytes = Vec::new();
        BufReader::new(&self.file).read_until(b'\n', &mut bytes)?;
        kind.after_mark(&bytes)?;
        if !self.ends_with(b"\n")? {
            bytes.clear();
            self.file.rewind()?;
            self.file.read_to_end(&mut bytes)?;
            self.file.set_len(memchr::memrchr(b'\n', &bytes).map_or(0, |at| at as u64 + 1))?;
        }
        Ok(())
    }

    pub fn length(&self) -> Result<u64> {
        Ok(self.file.metadata()?.len())
    }

    pub fn ends_with(&mut self, ending: &[u8]) -> Result<bool> {
        let Some(start) = self.length()?.checked_sub(ending.len() as u64) else { return Ok(false) };
        let mut found = Vec::new();
        self.file.seek(SeekFrom::Start(start))?;
        self.file.read_to_end(&mut found)?;
        Ok(found == ending)
    }

    /// The records are on disk when this returns.
    pub fn append<T: Serialize>(&mut self, records: impl IntoIterator<Item = T>) -> Result<()> {
        let mut bytes = Vec::new();
        for record in records {
            serde_json::to_writer(&mut bytes, &record)?;
            bytes.push(b'\n');
        }
        let before = self.length()?;
        let written = self.file.write_all(&bytes).and_then(|()| self.file.sync_data());
        written
            .inspect_err(|_| drop(self.file.set_len(before)))
            .with_context(|| format!("cannot write {}", self.path.display()))
    }
}

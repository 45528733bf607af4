//! Reads many files in parallel, a batch at a time, through the cache.

use super::cache::Cache;
use crate::progress::Progress;
use crate::read::{self, Reader, Unread};
use crate::store::{ContentHash, Stamp};
use crate::text::{self, Text};
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// With texts cut to [`text::MAX_BYTES`], this bounds the memory that they take.
pub const BATCH: usize = 1024;
/// Below this, reading again is cheaper than keeping a file for the result.
const WORTH_KEEPING: Duration = Duration::from_millis(40);

pub struct ReadFile {
    pub path: PathBuf,
    /// Taken before reading, so that a change during the read shows later.
    pub stamp: Option<Stamp>,
    pub hash: Option<ContentHash>,
    /// Its opening.
    pub text: Result<String, Unread>,
    pub cached: bool,
}

impl ReadFile {
    pub fn as_text(&self) -> Option<Text<'_>> {
        Some(Text { name: name_of(&self.path), body: self.text.as_ref().ok()? })
    }
}

/// The part of a file's name that is learnt from.
pub fn name_of(path: &Path) -> &str {
    path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

pub struct Files {
    pub reader: Reader,
    pub cache: Cache,
    /// Whether slow extractions are kept one by one, as for an inbox.
    pub keep_slow: bool,
}

impl Files {
    pub fn read(&self, paths: Vec<PathBuf>, progress: &Progress) -> Vec<ReadFile> {
        if !self.cache.has_filed() {
            read::fetch_together(&paths);
        }
        let has_waiting = self.cache.has_waiting();
        let read = |path: PathBuf| {
            let file = self.read_one(path, has_waiting);
            progress.advance(1);
            file
        };
        paths.into_par_iter().with_max_len(16).map(read).collect()
    }

    pub fn read_one(&self, path: PathBuf, has_waiting: bool) -> ReadFile {
        let stamp = path.metadata().ok().map(|metadata| Stamp::of(&metadata));
        if let Some((hash, text)) = stamp.and_then(|stamp| self.cache.filed(&path, &stamp)) {
            return ReadFile { path, stamp, hash: Some(hash), text, cached: true };
        }
        let source = match self.reader.open(&path) {
            Ok(source) => source,
            Err(unread) => return ReadFile { path, stamp, hash: None, text: Err(unread), cached: false },
        };
        let hash = Some(source.hash);
        if let Some(text) = has_waiting.then(|| self.cache.waiting(&path, source.hash)).flatten() {
            return ReadFile { path, stamp, hash, text, cached: true };
        }
        let start = Instant::now();
        let document = self.reader.extract(&source);
        let costly = document.as_ref().map_or_else(Unread::is_lasting, |document| document.costly);
        let text = document.map(|document| {
            if document.text.len() > text::MAX_BYTES { text::opening(&document.text).to_owned() } else { document.text }
        });
        if self.keep_slow && costly && start.elapsed() > WORTH_KEEPING {
            self.cache.keep_waiting(&path, source.hash, &text);
        }
        ReadFile { path, stamp, hash, text, cached: false }
    }
}

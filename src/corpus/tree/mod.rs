//! The documents that are filed in a tree, each labelled by its folder.

mod walk;

pub use walk::{DEEPEST, Folder, Listing, TreeRules, list};

use super::cache::CacheWriter;
use super::files::{BATCH, Files, ReadFile};
use crate::progress::Progress;
use crate::read::Unread;
use crate::store::{ContentHash, Stamp};
use crate::text::{Patterns, Text, WordCollector, Words};
use std::path::{Path, PathBuf};

/// A document in a tree. Paths are relative to the tree.
#[derive(Clone, Debug)]
pub struct Filed {
    pub path: PathBuf,
    pub class: PathBuf,
    pub stamp: Stamp,
    pub hash: ContentHash,
}

/// A file in a class folder that teaches nothing.
#[derive(Clone, Debug)]
pub struct Unlearnt {
    pub path: PathBuf,
    pub stamp: Option<Stamp>,
    /// None where it was read, but is empty.
    pub why: Option<Unread>,
}

#[derive(Default)]
pub struct TreeCorpus {
    /// In the order of `words.documents`.
    pub documents: Vec<Filed>,
    pub words: Words,
    pub unlearnt: Vec<Unlearnt>,
    /// How many of the documents came from the cache.
    pub cached: usize,
}

impl TreeCorpus {
    /// Reads what `listing` found, and hands it to `cache` if there is one.
    pub fn read(
        tree: &Path,
        listing: &Listing,
        files: &Files,
        patterns: &Patterns,
        cache: Option<&mut CacheWriter>,
        progress: &Progress,
    ) -> TreeCorpus {
        let listed: Vec<_> = listing.documents().collect();
        progress.start("reading", listed.len());
        let mut corpus = TreeCorpus::default();
        let mut words = WordCollector::new(patterns);
        for listed in listed.chunks(BATCH) {
            let paths: Vec<PathBuf> = listed.iter().map(|(folder, name)| folder.path.join(name)).collect();
            let read: Vec<ReadFile> = files.read(paths.iter().map(|path| tree.join(path)).collect(), progress);
            let mut texts: Vec<Text> = Vec::with_capacity(read.len());
            for ((file, path), (folder, _)) in read.iter().zip(paths).zip(listed) {
                match (file.as_text(), file.stamp, file.hash) {
                    (Some(text), Some(stamp), Some(hash)) if text.body.contains(char::is_alphanumeric) => {
                        texts.push(text);
                        corpus.cached += usize::from(file.cached);
                        corpus.documents.push(Filed { path, class: folder.class.clone(), stamp, hash });
                    }
                    _ => corpus.unlearnt.push(Unlearnt {
                        path,
                        stamp: file.stamp,
                        why: file.text.as_ref().err().cloned(),
                    }),
                }
            }
            words.add(&texts);
            if let Some(cache) = &cache {
                cache.add(read);
            }
        }
        if let Some(cache) = cache {
            cache.close();
        }
        TreeCorpus { words: words.finish(), ..corpus }
    }
}

//! The documents that are filed in a tree, each labelled by its folder.

mod walk;

pub use walk::{DEEPEST, Folder, Listing, TreeRules, list};

use super::cache::CacheWriter;
use super::files::{BATCH, Files, ReadFile};
use crate::progress::Progress;
use crate::read::Unread;
use crate::store::{ContentHash, Stamp};
use crate::text::{Language, Patterns, Text, WordCollector, Words};
use std::ffi::OsString;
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

/// How many documents, and how much of each, tell which language the scans are read in.
const LANGUAGE_SAMPLES: usize = 200;
const SAMPLE_BYTES: usize = 1000;

/// A file's folder and name.
type Listed<'a> = (&'a Folder, &'a OsString);

struct Reading<'a> {
    tree: &'a Path,
    corpus: TreeCorpus,
    words: WordCollector<'a>,
    cache: Option<&'a mut CacheWriter>,
    samples: Vec<String>,
    progress: &'a Progress,
}

impl TreeCorpus {
    /// Reads what `listing` found, and hands it to `cache` if there is one. Unless the reader has a language for them,
    /// scans wait until the other documents have shown the tree's.
    pub fn read(
        tree: &Path,
        listing: &Listing,
        mut files: Files,
        patterns: &Patterns,
        cache: Option<&mut CacheWriter>,
        progress: &Progress,
    ) -> TreeCorpus {
        let listed: Vec<Listed> = listing.documents().collect();
        let words = WordCollector::new(patterns);
        let mut reading = Reading { tree, corpus: TreeCorpus::default(), words, cache, samples: Vec::new(), progress };
        let with_ocr = files.reader.postponing_scans().map(|without| std::mem::replace(&mut files.reader, without));
        progress.start("reading", listed.len());
        let scans = reading.add(&listed, &files, with_ocr.is_some());
        if let Some(with_ocr) = with_ocr.filter(|_| !scans.is_empty()) {
            let samples: Vec<Text> = reading.samples.iter().map(|sample| sample.as_str().into()).collect();
            files.reader = with_ocr.in_language(Words::of(&samples, patterns).language().map(Language::code));
            progress.start("reading scans", scans.len());
            reading.add(&scans, &files, false);
        }
        if let Some(cache) = reading.cache {
            cache.close();
        }
        let mut corpus = TreeCorpus { words: reading.words.finish(), ..reading.corpus };
        if !scans.is_empty() {
            corpus.restore_order();
        }
        corpus
    }

    /// As listed, so that models do not depend on which scans the cache held.
    fn restore_order(&mut self) {
        let mut both: Vec<_> = self.documents.drain(..).zip(self.words.documents.drain(..)).collect();
        both.sort_by(|(a, _), (b, _)| {
            (a.path.parent(), a.path.file_name()).cmp(&(b.path.parent(), b.path.file_name()))
        });
        (self.documents, self.words.documents) = both.into_iter().unzip();
    }
}

impl Reading<'_> {
    /// Returns the scans that were postponed.
    fn add<'a>(&mut self, listed: &[Listed<'a>], files: &Files, postpone_scans: bool) -> Vec<Listed<'a>> {
        let (mut scans, sample_step) = (Vec::new(), listed.len() / LANGUAGE_SAMPLES + 1);
        for listed in listed.chunks(BATCH) {
            let paths: Vec<PathBuf> = listed.iter().map(|(folder, name)| folder.path.join(name)).collect();
            let read: Vec<ReadFile> =
                files.read(paths.iter().map(|path| self.tree.join(path)).collect(), self.progress);
            let mut texts: Vec<Text> = Vec::with_capacity(read.len());
            for ((file, path), &(folder, name)) in read.iter().zip(paths).zip(listed) {
                match (file.as_text(), file.stamp, file.hash) {
                    (Some(text), Some(stamp), Some(hash)) if text.body.contains(char::is_alphanumeric) => {
                        texts.push(text);
                        self.corpus.cached += usize::from(file.cached);
                        self.corpus.documents.push(Filed { path, class: folder.class.clone(), stamp, hash });
                    }
                    _ if postpone_scans && matches!(file.text, Err(Unread::NeedsOcr { .. })) => {
                        scans.push((folder, name))
                    }
                    _ => self.corpus.unlearnt.push(Unlearnt {
                        path,
                        stamp: file.stamp,
                        why: file.text.as_ref().err().cloned(),
                    }),
                }
            }
            let sample = |text: &Text| text.body[..text.body.floor_char_boundary(SAMPLE_BYTES)].to_owned();
            self.samples.extend(texts.iter().step_by(sample_step).map(sample));
            self.words.add(&texts);
            if let Some(cache) = &self.cache {
                cache.add(read);
            }
        }
        scans
    }
}

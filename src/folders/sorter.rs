//! A trained tree, opened to judge files and texts. It moves nothing.

use super::model::{Decision, FolderModel, Policy};
use crate::corpus::cache::Cache;
use crate::corpus::files::{Files, ReadFile};
use crate::corpus::names::MODEL_FILE;
use crate::progress::Progress;
use crate::rank::Job;
use crate::read::Unread;
use crate::settings::Settings;
use crate::store::{ContentHash, Loading, Stamp};
use crate::text::{Terms, Text, WordCollector};
use crate::vector::Counts;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Files judged together share the work of stemming; this bounds the memory for that.
const JUDGED_TOGETHER: usize = 16 * crate::corpus::files::BATCH;

pub struct Sorter {
    tree: PathBuf,
    model: FolderModel,
    trained_at: SystemTime,
    files: Files,
}

pub struct Judged {
    /// Taken before reading.
    pub stamp: Option<Stamp>,
    pub hash: Option<ContentHash>,
    pub outcome: Result<Decision, Unread>,
}

impl Sorter {
    pub fn open(tree: &Path, settings: &Settings, loading: Loading) -> Result<Sorter> {
        let model = FolderModel::load(tree, loading)?;
        let path = tree.join(MODEL_FILE);
        let trained_at = path
            .metadata()
            .and_then(|file| file.modified())
            .with_context(|| format!("cannot open {}", path.display()))?;
        let reader = settings.reader(Job::Folders, Some(model.common.rules.language))?;
        let files = Files { reader, cache: Cache::for_inbox(tree, &settings.reading()), keep_slow: true };
        Ok(Sorter { tree: tree.to_owned(), model, trained_at, files })
    }

    pub fn tree(&self) -> &Path {
        &self.tree
    }

    pub fn model(&self) -> &FolderModel {
        &self.model
    }

    pub fn trained_at(&self) -> SystemTime {
        self.trained_at
    }

    /// The text that a file is judged by.
    pub fn read(&self, path: &Path) -> Result<String, Unread> {
        self.files.read_one(path.to_owned(), true).text
    }

    pub fn judge_texts(&self, texts: &[Text], policy: &Policy) -> Result<Vec<Decision>> {
        let (_, counts) = self.model.count(texts);
        self.model.decide(&counts, &counts.rows.all_rows(), policy)
    }

    /// Reads the files in parallel and decides for each, in their order.
    pub fn judge_files(&self, paths: &[PathBuf], policy: &Policy, progress: &Progress) -> Result<Vec<Judged>> {
        progress.start("reading", paths.len());
        let rules = &self.model.common.rules;
        let mut judged = Vec::with_capacity(paths.len());
        for paths in paths.chunks(JUDGED_TOGETHER) {
            let (mut words, mut read) = (WordCollector::new(&rules.patterns), Vec::new());
            for paths in paths.chunks(crate::corpus::files::BATCH) {
                let files = self.files.read(paths.to_vec(), progress);
                words.add(&files.iter().filter_map(ReadFile::as_text).collect::<Vec<_>>());
                read.extend(files.into_iter().map(|file| (file.stamp, file.hash, file.text.map(drop))));
            }
            let counts = Counts::new(&Terms::new(words.finish(), rules), self.model.common.fields);
            let mut decisions = self.model.decide(&counts, &counts.rows.all_rows(), policy)?.into_iter();
            for (stamp, hash, text) in read {
                let outcome = text.map(|()| decisions.next().expect("each text was decided"));
                judged.push(Judged { stamp, hash, outcome });
            }
        }
        Ok(judged)
    }
}

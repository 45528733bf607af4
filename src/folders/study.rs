//! A tree read into memory, with what its history says about each document. Training, checking and evaluating start
//! here.

use super::model::Example;
use super::moving::{Placed, known_inboxes};
use crate::corpus::cache::{Cache, CacheWriter};
use crate::corpus::files::Files;
use crate::corpus::tree::{self, Filed, Listing, TreeCorpus};
use crate::progress::Progress;
use crate::rank::Job;
use crate::settings::Settings;
use anyhow::Result;
use std::path::Path;

/// The tree's folders and documents, without those that the settings and its history rule out.
pub fn list_tree(tree: &Path, settings: &Settings) -> Result<Listing> {
    let inboxes = if tree.is_dir() { known_inboxes(tree)? } else { Vec::new() };
    tree::list(tree, &settings.folders.rules, &inboxes)
}

pub struct Study {
    pub listing: Listing,
    pub corpus: TreeCorpus,
    /// One for each of the corpus's documents.
    pub examples: Vec<Example>,
}

impl Study {
    /// Uses the cache, and writes nothing.
    pub fn read(tree: &Path, settings: &Settings, progress: &Progress) -> Result<Study> {
        Ok(Study::read_and_cache(tree, settings, false, progress)?.0)
    }

    pub(super) fn read_and_cache(
        tree: &Path,
        settings: &Settings,
        rewrite: bool,
        progress: &Progress,
    ) -> Result<(Study, Option<CacheWriter>)> {
        let (listing, cache) = rayon::join(|| list_tree(tree, settings), || Cache::for_tree(tree, &settings.reading()));
        let (listing, placed) = (listing?, Placed::load(tree)?);
        let patterns = settings.folders.learning.text.compiled_patterns()?;
        let files = Files { reader: settings.reader(Job::Folders, None)?, cache, keep_slow: false };
        let mut writer = rewrite.then(|| files.cache.rewrite()).flatten();
        let corpus = TreeCorpus::read(tree, &listing, files, &patterns, writer.as_mut(), progress);
        let example = |filed: &Filed| {
            let by_docsort = placed
                .get(filed.hash)
                .filter(|placement| !placement.by_user && Some(&*placement.folder) == filed.path.parent());
            Example {
                class: filed.class.clone(),
                parked: by_docsort.is_some_and(|placement| placement.parked),
                is_evidence: by_docsort.is_none(),
            }
        };
        let examples = corpus.documents.iter().map(example).collect();
        Ok((Study { listing, corpus, examples }, writer))
    }
}

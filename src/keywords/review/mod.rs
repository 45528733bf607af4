//! Reviewing keywords: documents to work through, labels found by typing, and the choices saved for the next training.

mod corpus;

use super::{CsvExport, KeywordModel, Label, Labels, Suggestion};
use crate::corpus::tagged::source::documents_in;
use crate::corpus::vocabulary::fold;
use crate::settings::Settings;
use crate::store::Stamp;
use anyhow::{Context, Result, ensure};
use corpus::ReviewCorpus;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::xxh3_64;

pub struct KeywordReview {
    inbox: Option<PathBuf>,
    corpus: Option<ReviewCorpus>,
    /// As last listed, by id.
    paths: FxHashMap<String, PathBuf>,
}

#[derive(Serialize)]
pub struct InboxDocument {
    /// Changes when the file does.
    pub id: String,
    /// Relative to the inbox.
    pub name: String,
    pub done: bool,
}

impl KeywordReview {
    pub fn open(inbox: Option<&Path>, corpus: Option<&Path>, settings: &Settings) -> Result<KeywordReview> {
        let corpus = corpus.map(|corpus| ReviewCorpus::open(corpus, &settings.keywords.layout)).transpose()?;
        Ok(KeywordReview { inbox: inbox.map(Path::to_owned), corpus, paths: FxHashMap::default() })
    }

    /// The documents that `suggest INBOX` would read.
    pub fn list(&mut self) -> Result<Vec<InboxDocument>> {
        let Some(inbox) = &self.inbox else { return Ok(Vec::new()) };
        let reviewed = self.corpus.as_mut().map(ReviewCorpus::reviewed).transpose()?.unwrap_or_default();
        let done: FxHashSet<&str> = reviewed.iter().map(|document| &*document.source).collect();
        let mut documents = Vec::new();
        self.paths.clear();
        for path in documents_in(inbox)? {
            let Some((id, name)) = identify(inbox, &path) else { continue };
            documents.push(InboxDocument { done: done.contains(&*id), id: id.clone(), name });
            self.paths.insert(id, path);
        }
        Ok(documents)
    }

    /// The listed document with this id, if it is still as it was.
    pub fn path_of(&self, id: &str) -> Result<PathBuf> {
        let is_same = |path: &&PathBuf| {
            self.inbox.as_ref().and_then(|inbox| identify(inbox, path)).is_some_and(|(now, _)| now == id)
        };
        self.paths.get(id).filter(is_same).cloned().context("this file has changed, or is no longer in the inbox")
    }

    /// The labels that were saved for a file of the inbox or, without one, for this text.
    pub fn saved(&mut self, file: Option<&str>, text: &str) -> Result<Vec<String>> {
        let source = source_of(file, text);
        let reviewed = self.corpus.as_mut().map(ReviewCorpus::reviewed).transpose()?.unwrap_or_default();
        Ok(reviewed.iter().find(|old| old.source == source).map(|old| old.labels.clone()).unwrap_or_default())
    }

    /// `file` is the id of a listed document. Any other text is saved under `name`, if it has one.
    pub fn save(
        &mut self,
        model: &KeywordModel,
        file: Option<&str>,
        name: &str,
        text: &str,
        labels: &[String],
    ) -> Result<()> {
        ensure!(!text.trim().is_empty(), "there is no text to save");
        ensure!(!labels.is_empty(), "tick at least one keyword");
        let known = model.labels().by_id(labels);
        if let Some(unknown) = labels.iter().find(|label| !known.contains_key(label.as_str())) {
            anyhow::bail!("{unknown:.100} is not in the model's vocabulary");
        }
        let source = source_of(file, text);
        let id = match file {
            Some(file) => self.path_of(file)?.to_string_lossy().into_owned(),
            None if name.is_empty() => format!("text-{source}"),
            None => name.to_owned(),
        };
        self.corpus()?.save(&id, &source, text, labels)
    }

    /// Every saved document as `suggest --csv` prints it. A keyword that a person chose scores 1.
    pub fn export(&mut self, labels: &Labels) -> Result<Vec<u8>> {
        let reviewed = self.corpus()?.reviewed()?;
        let known = labels.by_id(reviewed.iter().flat_map(|document| &document.labels));
        let mut bytes = Vec::new();
        let mut csv = CsvExport::new(&mut bytes)?;
        for document in reviewed {
            let chosen = document.labels.iter().map(|label| {
                let name = known.get(label.as_str()).map_or(label.as_str(), |known| known.name);
                Suggestion { label, name, notation: None, score: 1.0, number: 0 }
            });
            csv.row(&document.id, &chosen.collect::<Vec<_>>())?;
        }
        csv.finish()?;
        Ok(bytes)
    }

    fn corpus(&mut self) -> Result<&mut ReviewCorpus> {
        self.corpus.as_mut().context("there is no corpus to save to; start `docsort serve` with --corpus FILE.jsonl")
    }
}

/// A document's id and name. The id leaves out the inode, so that work resumes on a copy of the inbox.
fn identify(inbox: &Path, path: &Path) -> Option<(String, String)> {
    let stamp = Stamp::of(&path.symlink_metadata().ok().filter(|found| found.is_file())?);
    let name = path.strip_prefix(inbox).ok()?;
    let parts = [name.as_os_str().as_encoded_bytes(), &stamp.size.to_le_bytes(), &stamp.modified.to_le_bytes()];
    Some((format!("{:016x}", xxh3_64(&parts.concat())), name.to_string_lossy().into_owned()))
}

fn source_of(file: Option<&str>, text: &str) -> String {
    file.map_or_else(|| format!("{:016x}", xxh3_64(text.as_bytes())), str::to_owned)
}

impl Labels {
    /// Those of `ids` that are labels.
    pub fn by_id<'a>(&self, ids: impl IntoIterator<Item = &'a String>) -> FxHashMap<&str, Label<'_>> {
        let wanted: FxHashSet<&str> = ids.into_iter().map(String::as_str).collect();
        self.iter().filter(|label| wanted.contains(label.id)).map(|label| (label.id, label)).collect()
    }

    /// The labels that have what was typed in a name, or as their id or notation: whole names first, then beginnings.
    pub fn search(&self, typed: &str, most: usize) -> Vec<Label<'_>> {
        let wanted = fold(typed);
        let distance = |name: &str| {
            let name = fold(name);
            let at = name.find(&wanted)?;
            let is_inside_word = name[..at].ends_with(char::is_alphanumeric);
            Some((is_inside_word, at > 0, name.len() - wanted.len()))
        };
        let best = |label: &Label| {
            let is_code = label.id == typed.trim() || label.notation == Some(typed.trim());
            let names = std::iter::once(label.name).chain(label.alternatives());
            is_code.then_some(Default::default()).or_else(|| names.filter_map(distance).min())
        };
        let candidates = self.iter().filter(|_| !wanted.is_empty());
        let mut found: Vec<_> = candidates.filter_map(|label| Some((best(&label)?, label))).collect();
        found.sort_by_key(|(distance, _)| *distance);
        found.into_iter().take(most).map(|(_, label)| label).collect()
    }
}

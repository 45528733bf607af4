//! The JSON Lines corpus that reviewed documents are added to. It is also the record of what has been reviewed.

use crate::corpus::records::Layout;
use crate::store::Stamp;
use crate::system;
use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::xxh3_64;

/// The key that tells our lines from the user's own, which are never touched.
const MARK: &str = "reviewed";
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

pub struct Reviewed {
    pub id: String,
    pub labels: Vec<String>,
    /// Identifies the file, or the pasted text, that it came from.
    pub source: String,
    text_hash: u64,
    bytes: Range<u64>,
}

#[derive(Deserialize)]
struct Mark {
    source: String,
}

pub struct ReviewCorpus {
    path: PathBuf,
    /// The keys for id, text and labels that `train` will look for.
    keys: [String; 3],
    /// Of the file that `reviewed` was read from.
    stamp: Option<Stamp>,
    reviewed: Vec<Reviewed>,
}

impl ReviewCorpus {
    /// The file is made at the first save.
    pub fn open(path: &Path, layout: &Layout) -> Result<ReviewCorpus> {
        let is_named_so = |kind: &str| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(kind));
        ensure!(
            ["jsonl", "ndjson", "json"].into_iter().any(is_named_so),
            "{}: keywords are saved only to an uncompressed JSON Lines corpus, such as reviewed.jsonl",
            path.display()
        );
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        ensure!(path.parent().is_some_and(Path::is_dir), "the folder for {} does not exist", path.display());
        let key = |given: Option<&String>, usual: &str| {
            given.filter(|name| !name.is_empty()).map_or(usual, String::as_str).to_owned()
        };
        let keys = [
            key(Some(&layout.id_column), "id"),
            key(layout.text_columns.last(), "text"),
            key(Some(&layout.label_column), "labels"),
        ];
        let mut corpus = ReviewCorpus { path, keys, stamp: None, reviewed: Vec::new() };
        corpus.reviewed()?;
        Ok(corpus)
    }

    /// In the order of saving.
    pub fn reviewed(&mut self) -> Result<&[Reviewed]> {
        let stamp = self.path.metadata().ok().map(|metadata| Stamp::of(&metadata));
        if stamp != self.stamp {
            let read = stamp.map_or(Ok(Vec::new()), |_| self.read());
            self.reviewed = read.with_context(|| format!("cannot add to {}", self.path.display()))?;
            self.stamp = stamp;
        }
        Ok(&self.reviewed)
    }

    fn read(&self) -> Result<Vec<Reviewed>> {
        let mut file = BufReader::new(system::open_regular_file(&self.path)?);
        let mut end = if file.fill_buf()?.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() as u64 } else { 0 };
        file.consume(end as usize);
        let quoted = format!("\"{MARK}\"");
        let mark = memchr::memmem::Finder::new(&quoted);
        let (mut reviewed, mut line, mut is_first) = (Vec::new(), Vec::new(), true);
        while file.read_until(b'\n', &mut line)? > 0 {
            let bytes = end..end + line.len() as u64;
            end = bytes.end;
            let object = || serde_json::from_slice::<Map<String, Value>>(&line).ok();
            ensure!(str::from_utf8(&line).is_ok(), "it is not in UTF-8; save it so");
            if !line.trim_ascii().is_empty() && std::mem::take(&mut is_first) {
                ensure!(object().is_some(), "it is not JSON Lines, with one object a line");
            }
            reviewed.extend(mark.find(&line).and_then(|_| self.parse(object()?, bytes)));
            line.clear();
        }
        Ok(reviewed)
    }

    fn parse(&self, mut object: Map<String, Value>, bytes: Range<u64>) -> Option<Reviewed> {
        let Mark { source } = serde_json::from_value(object.remove(MARK)?).ok()?;
        let [id, text, labels] = self.keys.each_ref().map(|key| object.remove(key));
        Some(Reviewed {
            id: id?.as_str()?.to_owned(),
            labels: serde_json::from_value(labels?).ok()?,
            source,
            text_hash: xxh3_64(text?.as_str()?.as_bytes()),
            bytes,
        })
    }

    /// Saving a document again replaces its line, so that a mistake that was put right is not learnt.
    pub fn save(&mut self, id: &str, source: &str, text: &str, labels: &[String]) -> Result<()> {
        let [id_key, text_key, labels_key] = &self.keys;
        let line = format!("{}\n", json!({id_key: id, text_key: text, labels_key: labels, MARK: {"source": source}}));
        let failure = format!("cannot write {}", self.path.display());
        let file = self.lock().with_context(|| failure.clone())?;
        let text_hash = xxh3_64(text.as_bytes());
        let is_same = |old: &&Reviewed| old.source == source || (old.id == id && old.text_hash == text_hash);
        if let Some(old) = self.reviewed()?.iter().find(is_same).map(|old| old.bytes.clone()) {
            return self.replace(&file, old, &line).context(failure);
        }
        let bytes = append(&file, &line).context(failure)?;
        let (id, labels, source) = (id.to_owned(), labels.to_vec(), source.to_owned());
        self.reviewed.push(Reviewed { id, labels, source, text_hash, bytes });
        self.stamp = Some(Stamp::of(&file.metadata()?));
        Ok(())
    }

    /// Another server may save to the same corpus, and replace the file while this one waits.
    fn lock(&self) -> io::Result<File> {
        loop {
            let file = system::open_for_appending(&self.path)?;
            file.lock()?;
            if system::is_same_file(&file.metadata()?, &self.path.metadata()?) {
                return Ok(file);
            }
        }
    }

    /// Through a copy, so that the corpus is whole whatever happens.
    fn replace(&self, mut file: &File, old: Range<u64>, line: &str) -> io::Result<()> {
        let folder = self.path.parent().unwrap_or(&self.path);
        let mut copy = tempfile::Builder::new().prefix(".docsort-").suffix(".tmp").tempfile_in(folder)?;
        file.rewind()?;
        io::copy(&mut file.take(old.start), copy.as_file_mut())?;
        copy.write_all(line.as_bytes())?;
        file.seek(SeekFrom::Start(old.end))?;
        io::copy(&mut file, copy.as_file_mut())?;
        system::share_like(copy.path(), &self.path)?;
        copy.as_file().sync_all()?;
        copy.persist(&self.path)?;
        system::sync_folder(folder)
    }
}

/// Answers where the line went. A write that fails leaves no half line behind.
fn append(mut file: &File, line: &str) -> io::Result<Range<u64>> {
    let length = file.metadata()?.len();
    let mut last = *b"\n";
    if length > 0 {
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
    }
    let gap = if last == *b"\n" { "" } else { "\n" };
    let written = file.write_all([gap, line].concat().as_bytes()).and_then(|()| file.sync_data());
    written.inspect_err(|_| _ = file.set_len(length))?;
    let start = length + gap.len() as u64;
    Ok(start..start + line.len() as u64)
}

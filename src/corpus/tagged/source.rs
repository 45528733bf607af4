//! A keyword corpus as batches of records, from one file or from a folder of documents with label files.

use crate::corpus::cache::Cache;
use crate::corpus::files::{BATCH, Files};
use crate::corpus::names::is_document_name;
use crate::corpus::records::{self, Labels, Layout, Record, is_label_file, label_file_of, read_label_file};
use crate::progress::Progress;
use crate::read::{Reader, Unread};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

const BATCH_RECORDS: usize = 8192;
const BATCH_BYTES: usize = 8 << 20;

#[derive(Default)]
pub struct Batch {
    /// A file's record has its path as its id, and line 0.
    pub records: Vec<Record>,
    pub unread: Vec<(PathBuf, Unread)>,
}

pub type Batches = Box<dyn Iterator<Item = Result<Batch>> + Send>;

pub fn open(corpus: &Path, layout: &Layout, labels: Labels, reader: Reader) -> Result<Batches> {
    if corpus.is_dir() {
        return Ok(of_files(documents_in(corpus)?, labels, reader));
    }
    let mut records = records::open(corpus, layout, labels)?;
    Ok(Box::new(std::iter::from_fn(move || {
        let (mut batch, mut bytes) = (Batch::default(), 0);
        while batch.records.len() < BATCH_RECORDS && bytes < BATCH_BYTES {
            match records.next() {
                Some(Ok(record)) => {
                    bytes += record.text.len();
                    batch.records.push(record);
                }
                Some(Err(error)) => return Some(Err(error)),
                None => break,
            }
        }
        (!batch.records.is_empty()).then_some(Ok(batch))
    })))
}

/// The documents in and below a folder, sorted. Label files and hidden folders are left out.
pub fn documents_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut documents = Vec::new();
    let walk = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|entry| is_document_name(entry.file_name())) {
        let entry = entry.with_context(|| format!("cannot list {}", folder.display()))?;
        if entry.file_type().is_file() && !is_label_file(entry.path()) {
            documents.push(entry.into_path());
        }
    }
    Ok(documents)
}

pub fn of_files(paths: Vec<PathBuf>, labels: Labels, reader: Reader) -> Batches {
    let files = Files { reader, cache: Cache::none(), keep_slow: false };
    let batches: Vec<Vec<PathBuf>> = paths.chunks(BATCH).map(<[_]>::to_vec).collect();
    Box::new(batches.into_iter().map(move |paths| {
        let mut batch = Batch::default();
        for file in files.read(paths, &Progress::default()) {
            match file.text {
                Ok(text) => {
                    let label_file = (labels == Labels::Required).then(|| label_file_of(&file.path)).flatten();
                    let labels = label_file.map_or(Ok(Vec::new()), |path| read_label_file(&path))?;
                    batch.records.push(Record { id: file.path.to_string_lossy().into_owned(), text, labels, line: 0 });
                }
                Err(unread) => batch.unread.push((file.path, unread)),
            }
        }
        Ok(batch)
    }))
}

/// Works on each batch while the next is being read.
pub fn for_each_batch(mut batches: Batches, mut work: impl FnMut(Batch) -> Result<()> + Send) -> Result<()> {
    let mut next = batches.next();
    while let Some(batch) = next {
        let outcome;
        (outcome, next) = rayon::join(|| work(batch?), || batches.next());
        outcome?;
    }
    Ok(())
}

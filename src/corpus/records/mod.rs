//! Keyword corpora held in one file (JSON Lines, CSV, TSV, xlsx), and the label files of a folder corpus.

mod columns;
mod json_lines;
mod label_cell;
mod label_file;
mod lines;
mod rows;
pub(super) mod source;
pub(super) mod table;
#[cfg(test)]
pub(super) mod tests;

use anyhow::{Result, anyhow, bail};
use serde::{Deserialize, Serialize};
use std::path::Path;

pub(super) use label_cell::{is_uri, without_brackets};
pub use label_file::{is_label_file, label_file_of, read_label_file};
use source::Source;

/// How a corpus file is laid out. Whatever is left empty is recognised from the file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Layout {
    /// Joined in this order. A column is given by its name, or by its number from 1.
    pub text_columns: Vec<String>,
    pub label_column: String,
    pub id_column: String,
    /// What stands between the labels in one cell.
    pub label_separator: String,
    /// What stands between the cells of a row.
    pub separator: String,
    pub header: Header,
}

/// Whether a table has a row of column names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Header {
    #[default]
    Auto,
    Yes,
    No,
}

impl std::str::FromStr for Header {
    type Err = anyhow::Error;

    fn from_str(word: &str) -> Result<Header> {
        match word.to_lowercase().as_str() {
            "auto" => Ok(Header::Auto),
            "yes" => Ok(Header::Yes),
            "no" => Ok(Header::No),
            _ => bail!("use auto, yes or no"),
        }
    }
}

/// One document of a corpus. Its text and its labels may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// The id that the file gives, or else `line`.
    pub id: String,
    /// The text columns, title first, with an empty line between them.
    pub text: String,
    /// Each label once, in NFC, with single spaces and without angle brackets.
    pub labels: Vec<String>,
    /// The line, or the row of the sheet, on which the record starts.
    pub line: u64,
}

/// Whether the corpus must have labels. Ignored labels are not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Labels {
    Required,
    Ignored,
}

type Records = Box<dyn Iterator<Item = Result<Record>> + Send>;

/// Reads a corpus as a stream, which ends after the first error. Every error names the file.
pub fn open(path: &Path, layout: &Layout, labels: Labels) -> Result<Records> {
    let records = open_by_content(path, layout, labels).map_err(|error| in_file(path, error))?;
    let path = path.to_owned();
    let mut records = Some(records);
    Ok(Box::new(std::iter::from_fn(move || {
        let record = records.as_mut()?.next()?;
        if record.is_err() {
            records = None;
        }
        Some(record.map_err(|error| in_file(&path, error)))
    })))
}

fn open_by_content(path: &Path, layout: &Layout, labels: Labels) -> Result<Records> {
    match Source::open(path)? {
        Source::Text(text) if text.is_json() => json_lines::open(text, layout, labels),
        source => rows::open(source, layout, labels),
    }
}

pub(super) fn in_file(path: &Path, error: anyhow::Error) -> anyhow::Error {
    anyhow!("{}: {error:#}", path.display())
}

impl Record {
    fn new(line: u64, id: String, texts: impl Iterator<Item = String>, labels: Vec<String>) -> Record {
        let mut text = String::new();
        for part in texts.map(trimmed).filter(|part| !part.is_empty()) {
            // A full text often opens with the title that also has a column of its own.
            if text.is_empty() || part.strip_prefix(&text).is_some_and(|rest| rest.starts_with('\n')) {
                text = part;
            } else {
                text.push_str("\n\n");
                text.push_str(&part);
            }
        }
        let id = trimmed(id);
        Record { id: if id.is_empty() { line.to_string() } else { id }, text, labels: label_cell::tidy(labels), line }
    }
}

fn trimmed(text: String) -> String {
    if text.trim().len() == text.len() { text } else { text.trim().to_owned() }
}

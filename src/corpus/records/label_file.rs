//! The `NAME.tsv` or `NAME.key` file that holds the labels of a document in a folder corpus.

use super::lines::Lines;
use super::source::Source;
use super::{in_file, label_cell};
use anyhow::{Result, bail};
use std::path::{Path, PathBuf};

/// In Annif's order of preference.
const EXTENSIONS: [&str; 4] = ["tsv", "key", "TSV", "KEY"];

/// The label file beside a document: for `a.pdf` that is `a.tsv` or `a.key`, or else `a.pdf.tsv` or `a.pdf.key`.
pub fn label_file_of(document: &Path) -> Option<PathBuf> {
    if is_label_file(document) {
        return None;
    }
    let replaced = EXTENSIONS.iter().map(|extension| document.with_extension(extension));
    let added = EXTENSIONS.iter().map(|extension| document.with_added_extension(extension));
    replaced.chain(added).find(|path| path.is_file())
}

/// Whether a file in a folder corpus holds labels, and so is no document.
pub fn is_label_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// One label a line: `<uri>`, optionally followed by its name, or a bare name.
pub fn read_label_file(path: &Path) -> Result<Vec<String>> {
    read(path).map_err(|error| in_file(path, error))
}

fn read(path: &Path) -> Result<Vec<String>> {
    let Source::Text(text) = Source::open(path)? else { bail!("a label file is plain text, with one label a line") };
    let labels = Lines::new(text.reader).map(|line| Ok(label_on(&line?.text).to_owned()));
    Ok(label_cell::tidy(labels.collect::<Result<_>>()?))
}

fn label_on(line: &str) -> &str {
    let uri = line.split_whitespace().find(|word| label_cell::is_uri(word.trim_matches('"')));
    let first_cell = line.trim().split('\t').next().unwrap_or_default().trim();
    let label = uri.filter(|uri| first_cell.starts_with(uri) || !first_cell.contains(uri)).unwrap_or(first_cell);
    let unquoted = label.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    unquoted.filter(|inside| !inside.contains('"')).unwrap_or(label)
}

//! Splits a cell such as `Trade policy; Tariffs` into labels, and gives each label one spelling.

use super::table::{excerpt, unescape_separator};
use anyhow::{Result, bail};
use rustc_hash::FxHashSet;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// What stands between the labels of a cell.
pub enum Splitter {
    Given(String),
    Spaces,
    /// Semicolons or bars, whichever the file uses, and line breaks.
    Marks(&'static [char]),
}

impl Splitter {
    /// Decides from the first cells of the column. `spaces_expected` is for the columns that Annif splits at spaces.
    pub fn recognise(given: &str, sample: &[&str], spaces_expected: bool) -> Result<Splitter> {
        match unescape_separator(given) {
            "" => {}
            " " => return Ok(Splitter::Spaces),
            given => return Ok(Splitter::Given(given.to_owned())),
        }
        let cells: Vec<&str> =
            sample.iter().map(|cell| cell.trim()).filter(|cell| !cell.is_empty() && as_list(cell).is_none()).collect();
        let holding = |mark: char| cells.iter().copied().filter(move |cell| cell.contains(mark));
        match (holding(';').count(), holding('|').count()) {
            (0, 0) if holding('\n').count() == 0 => {}
            (0, 0) => return Ok(Splitter::Marks(&[';', '|', '\n'])),
            (semicolons, bars) if semicolons > bars => return Ok(Splitter::Marks(&[';', '\n'])),
            _ => return Ok(Splitter::Marks(&['|', '\n'])),
        }
        // A few commas are part of names, as in "Korea, South".
        if let Some(cell) = holding(',').next().filter(|_| holding(',').count() * 10 > cells.len()) {
            bail!(
                "{:?} may be one label or several; give --label-separator ',' if commas separate labels, \
                 or --label-separator ';' if they do not",
                excerpt(cell)
            );
        }
        let is_code = |word: &str| word.contains(|c: char| c.is_ascii_digit() || c == ':');
        match holding(' ').find(|cell| !cell.split_whitespace().all(is_code)) {
            None if holding(' ').count() > 0 && (spaces_expected || holding(' ').count() * 10 > cells.len()) => {
                Ok(Splitter::Spaces)
            }
            Some(cell) if spaces_expected => bail!(
                "{:?} may be one label or several; give --label-separator ' ' if spaces separate labels, \
                 or --label-separator ';' if they do not",
                excerpt(cell)
            ),
            _ => Ok(Splitter::Marks(&[';', '|', '\n'])),
        }
    }

    pub fn split(&self, cell: &str) -> Vec<String> {
        match self {
            Splitter::Given(separator) => cell.split(separator.as_str()).map(str::to_owned).collect(),
            Splitter::Spaces => as_list(cell).unwrap_or_else(|| cell.split_whitespace().map(str::to_owned).collect()),
            Splitter::Marks(marks) => as_list(cell).unwrap_or_else(|| cell.split(*marks).map(str::to_owned).collect()),
        }
    }
}

/// The labels of a cell that shows where each ends: URIs, or a list as JSON or Python writes it.
fn as_list(cell: &str) -> Option<Vec<String>> {
    if let Some(inside) = cell.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        return serde_json::from_str(cell).ok().or_else(|| python_list(inside));
    }
    holds_uris(cell).then(|| uris(cell).map(str::to_owned).collect())
}

fn python_list(inside: &str) -> Option<Vec<String>> {
    let mut items = Vec::new();
    let mut rest = inside.trim();
    while let Some(first) = rest.chars().next() {
        let (item, after) = match first {
            '\'' | '"' => rest[1..].split_once(first)?,
            '0'..='9' => rest.split_once(',').unwrap_or((rest, "")),
            _ => return None,
        };
        items.push(item.to_owned());
        rest = after.trim_start_matches([',', ' ']);
    }
    Some(items)
}

fn uris(cell: &str) -> impl Iterator<Item = &str> {
    cell.split(|c: char| c.is_whitespace() || c == '|')
        .flat_map(|word| word.split_inclusive('>'))
        .flat_map(split_before_schemes)
        .map(|word| word.trim_matches([';', ',']))
        .filter(|word| !word.is_empty())
}

/// A comma or semicolon may be part of a URI, so it separates only where another URI follows.
fn split_before_schemes(word: &str) -> impl Iterator<Item = &str> {
    let cuts = word.match_indices([';', ',']).map(|(at, _)| at).filter(|at| word[at + 1..].starts_with("http"));
    let mut start = 0;
    cuts.chain([word.len()]).map(move |end| &word[std::mem::replace(&mut start, end)..end])
}

/// Whether a cell holds URIs and nothing else.
pub fn holds_uris(cell: &str) -> bool {
    let mut uris = uris(cell).peekable();
    uris.peek().is_some() && uris.all(is_uri)
}

pub fn is_uri(word: &str) -> bool {
    without_brackets(word).len() < word.len() || ["http://", "https://", "urn:"].iter().any(|s| word.starts_with(s))
}

/// `<uri>` without its brackets; anything else as it is.
pub fn without_brackets(label: &str) -> &str {
    label.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')).unwrap_or(label)
}

/// Drops empty and repeated labels, and the differences in spelling that no reader can see.
pub fn tidy(mut labels: Vec<String>) -> Vec<String> {
    for label in &mut labels {
        if !label.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'<') {
            let is_gap = |c: char| c.is_whitespace() || c.is_control() || c == '\u{200b}';
            let words: Vec<&str> = without_brackets(label.trim()).split(is_gap).filter(|w| !w.is_empty()).collect();
            let spaced = words.join(" ");
            *label = if is_nfc(&spaced) { spaced } else { spaced.nfc().collect() };
        }
    }
    let mut seen = FxHashSet::with_capacity_and_hasher(labels.len(), Default::default());
    let keep: Vec<bool> = labels.iter().map(|label| !label.is_empty() && seen.insert(label.as_str())).collect();
    let mut keep = keep.into_iter();
    labels.retain(|_| keep.next() == Some(true));
    labels
}

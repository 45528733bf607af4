//! The one table reader behind corpora and vocabularies: finds the header, and leaves out titles and empty rows.

mod cells;
mod delimited;
mod workbook;

use super::Header;
use super::label_cell::holds_uris;
use super::lines::{SAMPLE, SAMPLE_BYTES};
use super::source::Source;
use anyhow::{Result, ensure};
use unicode_normalization::UnicodeNormalization;

/// The header is looked for among this many filled rows.
const HEADER_DEPTH: usize = 20;
/// The most rows that can be a title above a table without a header.
const TITLE_DEPTH: usize = 6;
const MOST_COLUMNS: usize = 16_384;

/// Tells how many of the columns that the caller knows a row names.
pub type RolesNamed<'a> = &'a dyn Fn(&[String]) -> usize;
type Rows = Box<dyn Iterator<Item = Result<Row>> + Send>;

pub struct Row {
    /// The line or sheet row on which it starts, from 1.
    pub line: u64,
    /// Without spaces at either end.
    pub cells: Vec<String>,
}

pub struct Table {
    pub header: Option<Vec<String>>,
    /// The first rows of data. Never empty without a header.
    pub sample: Vec<Row>,
    pub is_tab_separated: bool,
    rest: Rows,
}

impl Row {
    pub fn cell(&self, at: usize) -> &str {
        self.cells.get(at).map_or("", String::as_str)
    }

    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }
}

impl Table {
    /// An empty `separator` is recognised from the file.
    pub fn open(source: Source, separator: &str, header: Header, roles: RolesNamed) -> Result<Table> {
        let table = match source {
            Source::Workbook(file) => workbook::open(file, header, roles)?,
            Source::Text(text) => delimited::open(text, separator, header, roles)?,
        };
        ensure!(table.header.is_some() || !table.sample.is_empty(), "the file is empty");
        Ok(table)
    }

    /// Every row of data, the sample included.
    pub fn rows(self) -> impl Iterator<Item = Result<Row>> + Send {
        self.sample.into_iter().map(Ok).chain(self.rest)
    }

    /// `rows` are those below the header. A header that comes again, as in joined exports, is left out.
    fn new(header: Option<Vec<String>>, rows: Rows, is_tab_separated: bool) -> Result<Table> {
        let repeated = header.clone().filter(|names| names.len() > 1);
        let is_data = move |row: &Row| row.filled() > 0 && Some(&row.cells) != repeated.as_ref();
        let mut rest: Rows = Box::new(rows.filter(move |row| row.as_ref().map_or(true, &is_data)));
        let mut sample = take_sample(&mut rest)?;
        if header.is_none() {
            sample.drain(..title_rows(&sample));
        }
        Ok(Table { header, sample, is_tab_separated, rest })
    }
}

fn take_sample(rows: &mut Rows) -> Result<Vec<Row>> {
    let (mut sample, mut bytes) = (Vec::new(), 0);
    while sample.len() < SAMPLE && bytes < SAMPLE_BYTES {
        let Some(row) = rows.next().transpose()? else { break };
        bytes += row.cells.iter().map(String::len).sum::<usize>();
        sample.push(row);
    }
    Ok(sample)
}

/// The header among the first filled rows, and how many known columns it names.
fn find_header<'a>(rows: &'a [Row], header: Header, roles: RolesNamed) -> Option<(&'a Row, usize)> {
    if header == Header::No {
        return None;
    }
    let rows = &rows[..rows.len().min(HEADER_DEPTH)];
    let mut best: Option<(&Row, usize)> = None;
    for (at, row) in rows.iter().enumerate().filter(|(_, row)| !row.cells.iter().any(|cell| holds_uris(cell))) {
        let named = roles(&row.cells);
        // One known word may be chance, so it counts only where a header would stand, and beside other names.
        let is_credible = named > 1
            || (rows[..at].iter().all(|above| above.filled() < row.filled())
                && row.filled() * 2 > usual(rows.iter().map(Row::filled))
                && row.cell(0) != row.cell(1)
                && !row.cells.iter().any(|cell| cell.parse::<u64>().is_ok()));
        if is_credible && named > best.map_or(0, |(_, most)| most) {
            best = Some((row, named));
        }
    }
    best.or_else(|| rows.get(title_rows(rows)).filter(|_| header == Header::Yes).map(|row| (row, 0)))
}

/// How many rows make a title: a few that are narrower than the table, and set off by an empty row or by `# `.
fn title_rows(rows: &[Row]) -> usize {
    let comments = rows.iter().take_while(|row| row.filled() == 1 && row.cell(0).starts_with("# ")).count();
    if (1..rows.len()).contains(&comments) {
        return comments;
    }
    let gap = rows.windows(2).take(TITLE_DEPTH).position(|pair| pair[1].line > pair[0].line + 1);
    let Some((above, below)) = gap.map(|at| rows.split_at(at + 1)) else { return 0 };
    let width = usual(below.iter().map(Row::filled));
    let has_uris = above.iter().flat_map(|row| &row.cells).any(|cell| holds_uris(cell));
    if width > 1 && above[0].filled() == 1 && !has_uris { above.len() } else { 0 }
}

/// The commonest of some widths, and the larger of two that are as common.
fn usual(widths: impl Iterator<Item = usize>) -> usize {
    let mut widths: Vec<usize> = widths.collect();
    widths.sort_unstable();
    widths.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map_or(0, |run| run[0])
}

/// A column's name without letter case, spaces and punctuation. A long cell is no name, and gives nothing.
pub fn column_key(name: &str) -> String {
    if name.len() > 200 {
        return String::new();
    }
    name.nfkc().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The separators that are hard to type have names.
pub fn unescape_separator(given: &str) -> &str {
    match given {
        "\\t" | "tab" | "TAB" => "\t",
        "\\n" | "newline" => "\n",
        "space" => " ",
        other => other,
    }
}

/// The start of a cell, for a message.
pub fn excerpt(cell: &str) -> String {
    cell.char_indices().nth(60).map_or_else(|| cell.to_owned(), |(end, _)| format!("{}…", &cell[..end]))
}

/// Cells in quotes, for a message.
pub fn listed(cells: &[String]) -> String {
    cells.iter().take(40).map(|cell| format!("{:?}", excerpt(cell))).collect::<Vec<_>>().join(", ")
}

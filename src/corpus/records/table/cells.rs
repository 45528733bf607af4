//! Splits lines into cells.
//!
//! The `csv` crate takes any input without complaint, so one unclosed quote silently joins rows. It also cannot
//! read a quoted cell after `, `, or a TSV file in which only some quotes are syntax.

use super::super::lines::{LONGEST, Line};
use super::{MOST_COLUMNS, Row};
use anyhow::{Result, bail, ensure};

/// How a cell that starts with a quote goes on.
enum Quoted<'a> {
    /// It is closed, and this is the line after its separator, if it has one.
    Closed(Option<&'a str>),
    /// The line ends inside it.
    Open,
    /// Text follows the closing quote, as in `"Titanic" sinks`.
    Broken,
}

/// The row that starts on `first`. A quoted cell may go on in the lines that `more` gives, if there is a `more`.
pub fn split(first: &Line, separator: char, mut more: Option<&mut dyn Iterator<Item = Result<Line>>>) -> Result<Row> {
    let line = first.number;
    let mut cells = Vec::new();
    let mut later_line: String;
    let mut bytes = first.text.len();
    let mut remaining = Some(first.text.as_str());
    while let Some(rest) = remaining {
        ensure!(cells.len() < MOST_COLUMNS, "line {line} has more than {MOST_COLUMNS} cells");
        let mut cell = String::new();
        let quoted = match skip_spaces(rest, separator).strip_prefix('"') {
            Some(inside) => read_quoted(inside, separator, &mut cell),
            None => Quoted::Broken,
        };
        // TSV is often written without quoting, so a tab after a lone quote ends the cell.
        match (quoted, more.as_mut()) {
            (Quoted::Closed(after), _) => remaining = after,
            (Quoted::Open, Some(more)) if separator != '\t' || !rest.contains('\t') => loop {
                let Some(next) = more.next().transpose()?.filter(|_| bytes <= LONGEST) else { return unclosed(line) };
                later_line = next.text;
                bytes += later_line.len() + 1;
                cell.push('\n');
                match read_quoted(&later_line, separator, &mut cell) {
                    Quoted::Open => {}
                    Quoted::Broken => return unclosed(line),
                    Quoted::Closed(after) => break remaining = after,
                }
            },
            _ => {
                let (plain, after) = rest.split_once(separator).map_or((rest, None), |(a, b)| (a, Some(b)));
                plain.clone_into(&mut cell);
                remaining = after;
            }
        }
        cells.push(super::super::trimmed(cell));
    }
    Ok(Row { line, cells })
}

fn unclosed(line: u64) -> Result<Row> {
    bail!("line {line}: a quote opens a cell and nothing closes it; inside quotes, write a quote as two (\"\")")
}

fn read_quoted<'a>(mut rest: &'a str, separator: char, cell: &mut String) -> Quoted<'a> {
    while let Some((text, after)) = rest.split_once('"') {
        cell.push_str(text);
        let Some(after) = after.strip_prefix('"') else {
            return match skip_spaces(after, separator) {
                "" => Quoted::Closed(None),
                after => after.strip_prefix(separator).map_or(Quoted::Broken, |next| Quoted::Closed(Some(next))),
            };
        };
        cell.push('"');
        rest = after;
    }
    cell.push_str(rest);
    Quoted::Open
}

fn skip_spaces(text: &str, separator: char) -> &str {
    text.trim_start_matches(|c| c == ' ' && c != separator)
}

//! CSV and TSV: recognises the separator, and checks each row against the header.

use super::super::Header;
use super::super::lines::{Line, Lines};
use super::super::source::Text;
use super::{RolesNamed, Row, Table, cells, find_header, unescape_separator, usual};
use anyhow::{Result, bail, ensure};

pub fn open(text: Text, separator: &str, header: Header, roles: RolesNamed) -> Result<Table> {
    let is_csv = text.extension == "csv";
    let mut lines = Lines::new(text.reader);
    let sample = lines.sample()?;
    let hint = sample.first().and_then(|line| line.text.trim_matches('"').strip_prefix("sep=")?.chars().next());
    let mut skipped = usize::from(hint.is_some());
    let sample = &sample[skipped..];
    let candidates = match given_separator(separator)?.or(hint) {
        Some(separator) => vec![separator],
        None => {
            let likeliest = likeliest_separator(sample, is_csv);
            [likeliest].into_iter().chain(SEPARATORS.into_iter().filter(|&other| other != likeliest)).collect()
        }
    };

    // The separator under which a row names the most columns is the right one.
    let (mut separator, mut names, mut most) = (candidates[0], None, None);
    for candidate in candidates {
        if let Some((row, named)) = find_header(&single_lines(sample, candidate), header, roles)
            && Some(named) > most
            && (candidate == separator || (named > 1 && !row.cells.iter().any(|cell| cell.contains('\t'))))
        {
            (separator, names, most) = (candidate, Some(row.cells.clone()), Some(named));
            skipped = row.line as usize;
        }
    }
    let usual_width = usual(single_lines(sample, separator).iter().map(|row| row.cells.len()));
    lines.by_ref().take(skipped).for_each(drop);

    let width = names.as_ref().map(Vec::len);
    let rows = std::iter::from_fn(move || {
        let first = lines.find(|line| !line.as_ref().is_ok_and(is_fence))?;
        Some(first.and_then(|first| {
            // Annif's files have tabs, no header and no quoting, so there a line with all its cells is a whole row.
            let spans_lines = separator != '\t' || width.is_some() || first.text.split('\t').count() < usual_width;
            let row = cells::split(&first, separator, spans_lines.then_some(&mut lines as _))?;
            width.map_or(Ok(()), |width| check_width(&row, width, separator))?;
            Ok(row)
        }))
    });
    Table::new(names, Box::new(rows), separator == '\t')
}

const SEPARATORS: [char; 4] = ['\t', ',', ';', '|'];

fn given_separator(given: &str) -> Result<Option<char>> {
    let mut characters = unescape_separator(given).chars();
    match (characters.next(), characters.next()) {
        (separator, None) if !matches!(separator, Some('"' | '\n' | '\r')) => Ok(separator),
        _ => bail!("--separator {given:?} cannot separate cells; give one character, or `tab`"),
    }
}

/// A table copied from a Markdown page keeps the lines around it.
fn is_fence(line: &Line) -> bool {
    line.text.strip_prefix("```").is_some_and(|rest| rest.chars().all(char::is_alphabetic))
}

/// The filled lines, each taken as a whole row.
fn single_lines(sample: &[Line], separator: char) -> Vec<Row> {
    let rows = sample.iter().filter(|line| !is_fence(line)).filter_map(|line| cells::split(line, separator, None).ok());
    rows.filter(|row| row.filled() > 0).collect()
}

/// Whether at least half of the filled lines pass a test.
fn is_most(sample: &[Line], test: impl Fn(&str) -> bool) -> bool {
    let filled = || sample.iter().filter(|line| !line.text.trim().is_empty());
    filled().filter(|line| test(&line.text)).count() * 2 >= filled().count()
}

/// Tabs if most lines have one, or else the mark that gives most lines the same number of cells.
fn likeliest_separator(sample: &[Line], is_csv: bool) -> char {
    if is_most(sample, |line| line.contains('\t')) {
        return '\t';
    }
    let evidence = |separator: char| {
        let rows = single_lines(sample, separator);
        let width = usual(rows.iter().map(|row| row.cells.len()));
        let regular = rows.iter().filter(|row| width > 1 && row.cells.len() == width).count();
        // In prose, a space follows the mark.
        let is_tight = is_most(sample, |line| line.split(separator).skip(1).any(|after| !after.starts_with(' ')));
        (regular * 2 >= rows.len() && (is_csv || is_tight)).then_some((is_tight, regular, separator == ',', separator))
    };
    let best = SEPARATORS.into_iter().filter_map(evidence).max();
    best.map_or(if is_csv { ',' } else { '\t' }, |(.., separator)| separator)
}

/// Editors and scripts drop empty cells from the end of a row, tabs above all. Any other misfit has shifted columns.
fn check_width(row: &Row, width: usize, separator: char) -> Result<()> {
    let (line, cells) = (row.line, row.cells.len());
    ensure!(
        row.cells.iter().skip(width).all(String::is_empty),
        "line {line} has {cells} cells, but the header has {width}; put a cell that holds {separator:?} in quotes"
    );
    ensure!(
        cells + 1 >= width || row.filled() == 0 || (separator == '\t' && cells > 1),
        "line {line} has only {cells} of the header's {width} cells; put a cell that holds a line break in quotes"
    );
    Ok(())
}

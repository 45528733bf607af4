//! Records from the rows of a table, with a header or in Annif's form: text, tab, URIs.

use super::columns::{Columns, roles_named};
use super::label_cell::{Splitter, holds_uris};
use super::source::Source;
use super::table::{Row, Table, column_key, listed};
use super::{Header, Labels, Layout, Record, Records};
use anyhow::{Result, bail, ensure};
use std::mem::take;

pub fn open(source: Source, layout: &Layout, labels: Labels) -> Result<Records> {
    let table = Table::open(source, &layout.separator, layout.header, &|cells| roles_named(cells, layout))?;
    let is_annif = table.header.is_none() && layout.text_columns.is_empty() && layout.label_column.is_empty();
    let columns = match &table.header {
        Some(names) => Columns::require(names, layout, labels)?,
        None if is_annif => annif_columns(&table, layout, labels)?,
        None => {
            let width = table.sample.iter().map(|row| row.cells.len()).max().unwrap_or_default();
            let numbers: Vec<String> = (1..=width).map(|number| number.to_string()).collect();
            Columns::require(&numbers, layout, labels).map_err(|error| error.context("no header was found"))?
        }
    };
    let is_named_uris = |names: &Vec<String>| columns.labels.iter().any(|&at| column_key(&names[at]) == "subjecturis");
    let spaces_expected = table.header.as_ref().map_or(is_annif, is_named_uris);
    let cells: Vec<&str> = table.sample.iter().flat_map(|row| columns.labels.iter().map(|&at| row.cell(at))).collect();
    let splitter = Splitter::recognise(&layout.label_separator, &cells, spaces_expected)?;
    Ok(Box::new(table.rows().map(move |row| {
        let mut row = row?;
        let mut found: Vec<String> = columns.labels.iter().flat_map(|&at| splitter.split(row.cell(at))).collect();
        for extra in row.cells.iter().skip(2).filter(|cell| is_annif && !cell.is_empty()) {
            ensure!(holds_uris(extra), "line {}: more than two cells; is there a separator in the text?", row.line);
            if labels == Labels::Required {
                found.extend(splitter.split(extra));
            }
        }
        let id = columns.id.map(|at| row.cell(at).to_owned()).unwrap_or_default();
        let texts = columns.texts.iter().filter_map(|&at| row.cells.get_mut(at).map(take));
        Ok(Record::new(row.line, id, texts, found))
    })))
}

/// Text, then labels, unless the first rows look like something else.
fn annif_columns(table: &Table, layout: &Layout, labels: Labels) -> Result<Columns> {
    let mostly = |at: usize, test: &dyn Fn(&str) -> bool| {
        let cells = || table.sample.iter().map(|row| row.cell(at)).filter(|cell| !cell.is_empty());
        cells().filter(|cell| test(cell)).count() * 2 > cells().count()
    };
    let bytes = |at: usize| table.sample.iter().map(|row| row.cell(at).len()).sum::<usize>();
    let is_wide = |row: &&Row| row.cells.iter().skip(2).any(|cell| !cell.is_empty() && !holds_uris(cell));
    let is_one_column = bytes(1) == 0;
    let is_prose = |cell: &str| cell.contains(' ');
    let (text, label) =
        if mostly(0, &holds_uris) && !is_one_column && !mostly(1, &holds_uris) { (1, 0) } else { (0, 1) };
    let has_two_roles = mostly(label, &holds_uris)
        || is_one_column
        || layout.header == Header::No
        || (table.is_tab_separated && (mostly(0, &is_prose) || !mostly(1, &is_prose)) && bytes(0) > bytes(1));
    let is_clear = has_two_roles && table.sample.iter().filter(is_wide).count() * 2 < table.sample.len();
    if !is_clear || !layout.id_column.is_empty() {
        bail!(
            "no header was found, and the first row is {}; give --text-column and --label-column, by name or by number",
            listed(table.sample.first().map_or(&[], |row| &row.cells))
        );
    }
    if labels == Labels::Ignored {
        return Ok(Columns { id: None, texts: vec![text], labels: Vec::new() });
    }
    ensure!(
        table.sample.iter().any(|row| row.cells.len() > 1),
        "there is only one column, so there are no labels; a line is the text, a tab and the labels (or give --separator)"
    );
    Ok(Columns { id: None, texts: vec![text], labels: vec![label] })
}

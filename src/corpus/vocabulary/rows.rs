//! Vocabularies in tables: id, name and notation without a header, or named columns such as `uri` and `label_en`.

use super::super::records::source::Source;
use super::super::records::table::{Row, Table, column_key, excerpt, listed};
use super::super::records::{Header, is_uri, without_brackets};
use super::entry::{Entry, Name, language_of};
use anyhow::{Result, bail, ensure};
use rustc_hash::FxHashMap;

#[derive(Clone, PartialEq)]
enum Column {
    Id,
    Notation,
    Deprecated,
    Name { language: String },
    Alternatives { language: String },
    Other,
}

pub fn read(source: Source) -> Result<Vec<Entry>> {
    let table = Table::open(source, "", Header::Auto, &roles_named)?;
    let columns = match &table.header {
        Some(names) => named_columns(names)?,
        None => unnamed_columns(&table.sample)?,
    };
    let mut entries: Vec<Entry> = Vec::new();
    let mut positions = FxHashMap::<String, usize>::default();
    for row in table.rows() {
        let entry = entry_of(row?, &columns)?;
        let at = *positions.entry(entry.id.clone()).or_insert(entries.len());
        match entries.get_mut(at) {
            // Further rows for one id give further names.
            Some(first) => {
                first.names.extend(entry.names);
                first.notation = first.notation.take().or(entry.notation);
                first.deprecated |= entry.deprecated;
            }
            None => entries.push(entry),
        }
    }
    // Annif marks a withdrawn concept by taking its names away. A plain list has no names to take.
    if entries.iter().any(|entry| !entry.names.is_empty()) {
        entries.iter_mut().for_each(|entry| entry.deprecated |= entry.names.is_empty());
        // Among URIs, a row with neither a URI nor a name is a total or a footnote.
        if entries.iter().all(|entry| entry.names.is_empty() || is_uri(&entry.id)) {
            entries.retain(|entry| is_uri(&entry.id));
        }
    }
    Ok(entries)
}

fn column_named(name: &str) -> Column {
    let whole = column_key(name);
    let tagged = name.trim_end_matches([')', ']']).match_indices(['_', '@', ' ', '(', '[', '.']).find_map(|(at, _)| {
        let language = language_of(name[at + 1..].trim_end_matches([')', ']']));
        let is_code = matches!(language.len(), 2 | 3) && language.bytes().all(|byte| byte.is_ascii_alphabetic());
        Some(column_with_key(&column_key(&name[..at]), language))
            .filter(|column| is_code && matches!(column, Column::Name { .. } | Column::Alternatives { .. }))
    });
    match column_with_key(&whole, String::new()) {
        Column::Other => tagged.unwrap_or(Column::Other),
        column => column,
    }
}

fn column_with_key(key: &str, language: String) -> Column {
    match key.strip_prefix("skos").unwrap_or(key) {
        "uri" | "id" | "identifier" | "iri" | "concepturi" | "conceptid" | "subjecturi" | "subjectid" | "termid" => {
            Column::Id
        }
        "notation" | "code" => Column::Notation,
        "deprecated" | "obsolete" => Column::Deprecated,
        "label" | "name" | "preflabel" | "preferredlabel" | "preferredname" | "preferredterm" | "term" | "keyword"
        | "descriptor" | "subject" | "heading" => Column::Name { language },
        "altlabel" | "altlabels" | "alternative" | "alternatives" | "synonym" | "synonyms" | "usedfor" => {
            Column::Alternatives { language }
        }
        _ => Column::Other,
    }
}

fn roles_named(cells: &[String]) -> usize {
    let columns: Vec<Column> = cells.iter().map(|name| column_named(name)).collect();
    let has_name = columns.iter().any(|column| matches!(column, Column::Name { .. }));
    usize::from(has_name) + [Column::Id, Column::Notation].iter().filter(|role| columns.contains(role)).count()
}

fn named_columns(names: &[String]) -> Result<Vec<Column>> {
    let mut columns: Vec<Column> = names.iter().map(|name| column_named(name)).collect();
    // Where nothing else gives the id, `label_id` is no Indonesian name.
    let is_id = |column: &Column| matches!(column, Column::Name { language } if language == "id" || language == "uri");
    if let Some(at) = columns.iter().position(is_id).filter(|_| !columns.contains(&Column::Id)) {
        columns[at] = Column::Id;
    }
    if !columns.iter().any(|column| matches!(column, Column::Name { .. })) {
        let mut others = (0..names.len()).filter(|&at| columns[at] == Column::Other && !names[at].is_empty());
        match (others.next(), others.next()) {
            (Some(only), None) => columns[only] = Column::Name { language: String::new() },
            (Some(_), Some(_)) => bail!("which of {} holds the names? Call that column `label`", listed(names)),
            (None, _) => {}
        }
    }
    Ok(columns)
}

fn unnamed_columns(sample: &[Row]) -> Result<Vec<Column>> {
    let ids = |at: usize| sample.iter().filter(|row| is_uri(row.cell(at))).count();
    if let Some(at) = [1, 2].into_iter().find(|&at| ids(at) * 2 > sample.len() && ids(0) == 0) {
        bail!("the ids are in column {}; put them first, or add a header with `uri` and `label`", at + 1);
    }
    Ok(vec![Column::Id, Column::Name { language: String::new() }, Column::Notation])
}

fn entry_of(row: Row, columns: &[Column]) -> Result<Entry> {
    let line = row.line;
    let mut entry = Entry::default();
    for (cell, column) in row.cells.into_iter().zip(columns).filter(|(cell, _)| !cell.is_empty()) {
        match column {
            Column::Id if entry.id.is_empty() => {
                let is_unsplit = cell.starts_with('<') && cell.contains("> ");
                ensure!(!is_unsplit, "line {line}: put a tab between the id and the name in {:?}", excerpt(&cell));
                without_brackets(&cell).clone_into(&mut entry.id);
            }
            Column::Notation if entry.notation.is_none() => entry.notation = Some(cell),
            Column::Deprecated => {
                entry.deprecated = match cell.to_lowercase().as_str() {
                    "true" | "yes" | "y" | "x" | "1" | "1.0" | "deprecated" | "obsolete" => true,
                    "false" | "no" | "n" | "-" | "0" | "0.0" => false,
                    _ => bail!("line {line}: is {:?} deprecated or not? Write yes or no", excerpt(&cell)),
                }
            }
            Column::Name { language } => {
                entry.names.push(Name { text: cell, language: language.clone(), is_preferred: true });
            }
            Column::Alternatives { language } => {
                let texts = cell.split([';', '|', '\n']).map(str::trim).filter(|text| !text.is_empty());
                let name = |text: &str| Name { text: text.to_owned(), language: language.clone(), is_preferred: false };
                entry.names.extend(texts.map(name));
            }
            _ => {}
        }
    }
    if entry.id.is_empty() {
        let stand_in = entry.notation.as_ref().or(entry.names.iter().find(|name| name.is_preferred).map(|n| &n.text));
        let Some(id) = stand_in else { bail!("line {line} has neither an id nor a name") };
        entry.id = id.clone();
    }
    Ok(entry)
}

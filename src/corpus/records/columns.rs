//! Which columns of a table, or keys of a JSON object, hold the id, the text and the labels.

use super::table::{column_key, listed};
use super::{Labels, Layout};
use anyhow::{Result, bail, ensure};

// Names as `column_key` spells them. Where there are several lists, a later one counts only if no earlier one is found.
const IDS: &[&str] = &["id documentid", "docid recordid identifier", "uri url doi isbn filename"];
const TITLES: &str = "title titel titre titulo título titolo název názov nazev headline";
const SUBTITLES: &str = "subtitle untertitel ondertitel";
const BODIES: &[&str] = &[
    "text",
    "abstract summary description body content fulltext abstractnote descriptionabstract abstrakt anotace anotácia \
     zusammenfassung beschreibung résumé resumen samenvatting tekst texte texto",
];
const LABELS: &[&str] = &[
    "labels subjecturis",
    "label",
    "subjects keywords tags descriptors subjectheadings subjectterms indexterms schlagwörter schlagworte trefwoorden \
     motsclés palabrasclave klíčováslova kľúčovéslová",
    "subject keyword tag descriptor",
    "topics topic categories category classes class",
];

/// Positions among the cells of a row.
#[derive(Default)]
pub struct Columns {
    pub id: Option<usize>,
    pub texts: Vec<usize>,
    /// Several where they are numbered: `Subject 1`, `Subject 2`.
    pub labels: Vec<usize>,
}

impl Columns {
    /// The columns that `names` has, which may be none.
    pub fn find(names: &[String], layout: &Layout) -> Columns {
        let keys: Vec<String> = names.iter().map(|name| key(name)).collect();
        let unnumbered: Vec<String> = keys.iter().map(|key| without_number(key).to_owned()).collect();
        let given_texts: Vec<usize> = layout.text_columns.iter().filter_map(|name| position(names, name)).collect();
        let (given_id, given_label) = (position(names, &layout.id_column), position(names, &layout.label_column));
        let is_free = |at: &usize| !given_texts.contains(at) && given_label != Some(*at) && given_id != Some(*at);
        let named = |keys: &[String], lists: &[&str]| -> Vec<usize> {
            let on = |list: &str| -> Vec<usize> {
                (0..keys.len()).filter(|&at| list.split(' ').any(|name| name == keys[at]) && is_free(&at)).collect()
            };
            lists.iter().map(|list| on(list)).find(|found| !found.is_empty()).unwrap_or_default()
        };
        Columns {
            id: if layout.id_column.is_empty() { named(&keys, IDS).first().copied() } else { given_id },
            texts: if layout.text_columns.is_empty() {
                [named(&keys, &[TITLES]), named(&keys, &[SUBTITLES]), named(&keys, BODIES)].concat()
            } else {
                given_texts.clone()
            },
            labels: if layout.label_column.is_empty() {
                named(&unnumbered, LABELS)
            } else {
                given_label.into_iter().collect()
            },
        }
    }

    /// Like `find`, but it is an error if a column that is needed or asked for is missing.
    pub fn require(names: &[String], layout: &Layout, labels: Labels) -> Result<Columns> {
        let label_column = Some(&layout.label_column).filter(|_| labels == Labels::Required);
        for name in layout.text_columns.iter().chain([&layout.id_column]).chain(label_column) {
            let is_there = name.is_empty() || position(names, name).is_some();
            ensure!(is_there, "there is no column {name:?}; the columns are {}", listed(names));
        }
        let mut columns = Columns::find(names, layout);
        ensure!(!columns.texts.is_empty(), "which of {} holds the text? Name it with --text-column", listed(names));
        columns.settle_labels(names, labels)?;
        if labels == Labels::Required && columns.labels.is_empty() {
            bail!("which of {} holds the labels? Name it with --label-column", listed(names));
        }
        Ok(columns)
    }

    /// Forgets the label columns if they are not wanted, and refuses to choose between two kinds.
    pub fn settle_labels(&mut self, names: &[String], labels: Labels) -> Result<()> {
        if labels == Labels::Ignored {
            self.labels.clear();
        }
        let found: Vec<String> = self.labels.iter().map(|&at| names[at].clone()).collect();
        let is_one_kind = found.iter().all(|name| without_number(&key(name)) == without_number(&key(&found[0])));
        ensure!(is_one_kind, "each of {} could hold the labels; choose one with --label-column", listed(&found));
        Ok(())
    }
}

/// How many of the three roles the cells of a row name: the more, the likelier that it is the header.
pub fn roles_named(cells: &[String], layout: &Layout) -> usize {
    let by_name = |name: &String| if name.parse::<usize>().is_ok() { String::new() } else { name.clone() };
    let layout = Layout {
        text_columns: layout.text_columns.iter().map(by_name).filter(|name| !name.is_empty()).collect(),
        label_column: by_name(&layout.label_column),
        id_column: by_name(&layout.id_column),
        ..Layout::default()
    };
    // A mistyped option must not hide the header, whose names the error will list.
    let count = |layout: &Layout| {
        let columns = Columns::find(cells, layout);
        usize::from(columns.id.is_some()) + columns.texts.len().min(1) + columns.labels.len().min(1)
    };
    count(&layout).max(count(&Layout::default()))
}

/// Dublin Core's `dc.title` and `dcterms:subject` count as `title` and `subject`.
fn key(name: &str) -> String {
    let prefix = name.split_once(['.', ':']).filter(|(prefix, _)| matches!(&*column_key(prefix), "dc" | "dcterms"));
    column_key(prefix.map_or(name, |(_, rest)| rest.split('[').next().unwrap_or(rest)))
}

fn without_number(key: &str) -> &str {
    key.trim_end_matches(|c: char| c.is_ascii_digit())
}

fn position(names: &[String], wanted: &str) -> Option<usize> {
    if wanted.is_empty() {
        return None;
    }
    let key = column_key(wanted);
    (names.iter().position(|name| name == wanted))
        .or_else(|| names.iter().position(|name| !key.is_empty() && column_key(name) == key))
        .or_else(|| wanted.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < names.len()))
}

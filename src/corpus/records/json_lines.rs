//! Records from JSON Lines: docsort's `id`, `text` and `labels`, and Annif's `document_id` and `subjects`.

use super::columns::Columns;
use super::label_cell::Splitter;
use super::lines::{Line, Lines};
use super::source::Text;
use super::{Labels, Layout, Record, Records};
use anyhow::{Context, Result, anyhow, bail};
use serde_json::{Map, Value};
use std::collections::BTreeSet;
use std::mem::take;

struct JsonLines {
    lines: Lines,
    layout: Layout,
    labels: Labels,
    splitter: Splitter,
    /// The keys of the line before and what they mean, since most lines repeat them.
    keys: Vec<String>,
    columns: Columns,
    /// What to say at the end if no line turns out to have labels.
    no_labels: Option<anyhow::Error>,
}

pub fn open(text: Text, layout: &Layout, labels: Labels) -> Result<Records> {
    let mut lines = Lines::new(text.reader);
    let sample = lines.sample()?.iter().filter(|line| !line.text.trim().is_empty());
    let sample: Vec<_> = sample.enumerate().map(|(at, line)| (at, parse(line))).collect();
    let mut objects = Vec::new();
    for (at, object) in sample {
        match object {
            Ok(object) => objects.push(object),
            Err(error) if at == 0 => return Err(error),
            Err(_) => break,
        }
    }
    if objects.is_empty() {
        bail!("the file is empty");
    }
    let keys: Vec<String> = objects.iter().flat_map(Map::keys).cloned().collect::<BTreeSet<_>>().into_iter().collect();
    Columns::require(&keys, layout, Labels::Ignored)?;
    let required = Columns::require(&keys, layout, labels);
    let label_keys = required.iter().flat_map(|columns| &columns.labels).map(|&at| &keys[at]);
    let cells: Vec<&str> =
        label_keys.flat_map(|key| objects.iter().filter_map(move |object| object.get(key)?.as_str())).collect();
    Ok(Box::new(JsonLines {
        lines,
        layout: layout.clone(),
        labels,
        splitter: Splitter::recognise(&layout.label_separator, &cells, false)?,
        keys: Vec::new(),
        columns: Columns::default(),
        no_labels: required.err(),
    }))
}

impl Iterator for JsonLines {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Result<Record>> {
        match self.lines.find(|line| !line.as_ref().is_ok_and(|line| line.text.trim().is_empty())) {
            Some(line) => Some(line.and_then(|line| {
                let object = parse(&line)?;
                self.record(line.number, object).with_context(|| format!("line {}", line.number))
            })),
            None => self.no_labels.take().map(Err),
        }
    }
}

impl JsonLines {
    fn record(&mut self, line: u64, object: Map<String, Value>) -> Result<Record> {
        if !object.keys().eq(&self.keys) {
            self.keys = object.keys().cloned().collect();
            self.columns = Columns::find(&self.keys, &self.layout);
            self.columns.settle_labels(&self.keys, self.labels)?;
            if !self.columns.labels.is_empty() {
                self.no_labels = None;
            }
        }
        let mut values: Vec<Value> = object.into_values().collect();
        let wrong = |at: usize, expected: &str| anyhow!("{:?} must be {expected}", self.keys[at]);
        let id = match self.columns.id {
            Some(at) => scalar(values[at].clone()).ok_or_else(|| wrong(at, "a string or a number"))?,
            None => String::new(),
        };
        let mut labels = Vec::new();
        for &at in &self.columns.labels {
            let found = match take(&mut values[at]) {
                Value::String(cell) => Some(self.splitter.split(&cell)),
                Value::Array(items) => items.into_iter().map(label).collect(),
                other => label(other).map(|label| vec![label]),
            };
            let found =
                found.ok_or_else(|| wrong(at, "a list of strings, or of objects with a \"uri\" or \"label\""))?;
            if labels.is_empty() { labels = found } else { labels.extend(found) }
        }
        let texts =
            self.columns.texts.iter().map(|&at| text(take(&mut values[at])).ok_or_else(|| wrong(at, "a string")));
        Ok(Record::new(line, id, texts.collect::<Result<Vec<_>>>()?.into_iter(), labels))
    }
}

/// The object on a line. The entries of Annif's `metadata` count as keys of their own.
fn parse(line: &Line) -> Result<Map<String, Value>> {
    let mut object: Map<String, Value> = serde_json::from_str(&line.text).map_err(|error| {
        let number = line.number;
        if line.text.trim_start().starts_with('[') {
            return anyhow!(
                "line {number} starts a JSON array, but one object a line is needed; `jq -c '.[]'` does that"
            );
        }
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        anyhow!("line {number}, column {}: {cause:.200}; each line must be one JSON object", error.column())
    })?;
    if let Some(Value::Object(metadata)) = object.get_mut("metadata") {
        for (key, value) in take(metadata) {
            object.entry(key).or_insert(value);
        }
    }
    Ok(object)
}

fn scalar(value: Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text),
        Value::Null => Some(String::new()),
        // A data frame writes 12 as 12.0 once its column has a gap.
        Value::Number(number) if number.is_f64() => number.as_f64().map(|number| number.to_string()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

fn text(value: Value) -> Option<String> {
    match value {
        Value::Array(paragraphs) => Some(paragraphs.into_iter().map(scalar).collect::<Option<Vec<_>>>()?.join("\n\n")),
        other => scalar(other),
    }
}

fn label(value: Value) -> Option<String> {
    match value {
        Value::Object(mut subject) => ["uri", "id", "label", "name"]
            .iter()
            .find_map(|key| subject.remove(*key).and_then(scalar).filter(|label| !label.is_empty())),
        other => scalar(other),
    }
}

//! Makes a model of an index by reading alone: its labels, their frequencies, and what its texts are like.

use super::client::{Client, ensure_whole, list};
use super::search::{Plan, Remote, label_text};
use super::{Fields, Location, check_settings};
use crate::corpus::records::Record;
use crate::corpus::tagged::{LeftOut, TaggedCorpus, source::Batch};
use crate::keywords::model::{About, Engine};
use crate::keywords::{KeywordModel, KeywordReport, Labels};
use crate::progress::Progress;
use crate::settings::Settings;
use crate::text::{Patterns, Text, TextRules, TextSettings, Words};
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use std::path::Path;

const SAMPLE: usize = 100;
const LABELS_A_PAGE: usize = 10_000;
/// A field with more values than this holds something other than keywords.
const MOST_LABELS: usize = 5_000_000;
/// In bytes, as are a remote model's other lengths.
const SHORTEST_EXTRACT: usize = 600;

/// A model of an index that is there already. Nothing in the cluster changes.
pub fn attach(location: &Location, fields: Fields, settings: &Settings) -> Result<(KeywordModel, KeywordReport)> {
    check_settings(settings)?;
    survey(&Client::new(&location.address)?, &location.index.to_string(), location, fields, settings)
}

/// Reads `index`, for a model that will search `location`.
pub(super) fn survey(
    client: &Client,
    index: &str,
    location: &Location,
    fields: Fields,
    settings: &Settings,
) -> Result<(KeywordModel, KeywordReport)> {
    let fields = usable_fields(client, index, fields)?;
    let search = |body: Value| {
        let answer = client.post(&format!("{index}/_search"), &body)?;
        ensure_whole(&answer).map(|()| answer)
    };
    let labelled = json!({"exists": {"field": fields.label}});
    let query = json!({"function_score": {"query": labelled, "random_score": {"seed": 0, "field": "_seq_no"}}});
    let sample = search(
        json!({"query": query, "size": SAMPLE, "_source": false, "fields": fields.text, "track_total_hits": true}),
    )?;
    let documents = sample["hits"]["total"]["value"].as_u64().unwrap_or(0) as usize;
    let text_of = |hit: &Value| {
        let parts = fields.text.iter().flat_map(|field| list(&hit["fields"][field]));
        parts.filter_map(Value::as_str).collect::<Vec<_>>().join("\n")
    };
    let texts: Vec<String> =
        list(&sample["hits"]["hits"]).iter().map(text_of).filter(|text| !text.is_empty()).collect();
    let rules = rules_for(texts.iter().map(String::as_str), settings)?;

    let uses = label_uses(&fields.label, search)?;
    ensure!(!uses.is_empty(), "no document in {index} has a label in the field `{}`", fields.label);
    let (labels, numbers, left_out) = resolve(&uses, index, &rules, settings)?;
    let mut frequencies = vec![0u32; labels.count()];
    for ((_, uses), number) in uses.iter().zip(&numbers) {
        number.iter().for_each(|&number| frequencies[number as usize] += *uses as u32);
    }
    let labels_used = frequencies.iter().filter(|&&uses| uses > 0).count();

    let mut lengths: Vec<usize> = texts.iter().map(String::len).collect();
    lengths.sort_unstable();
    let extract = lengths.get(lengths.len() * 3 / 4).map_or(usize::MAX, |&length| length.max(SHORTEST_EXTRACT));
    let longest = lengths.last().map_or(usize::MAX, |&length| 3 * length.max(extract));
    // An index of titles must take a short text; one of articles need not.
    let short = texts.iter().filter(|text| text.split_whitespace().nth(5).is_none()).count();
    let rank = &settings.keywords.learning.rank;
    let plan = Plan {
        location: location.clone(),
        fields,
        k: rank.k,
        votes: rank.votes,
        fewest_terms: if short > texts.len() / 10 { 1 } else { 2 },
    };
    let spellings = uses.into_iter().map(|(spelling, _)| spelling).zip(numbers).collect();
    let engine = Engine::Remote(Box::new(Remote::new(plan, spellings, frequencies)));
    let model = KeywordModel { about: About { rules, documents, longest, extract }, labels, engine };
    Ok((model, KeywordReport { labels_used, left_out }))
}

/// Of which only the language matters: the server finds the terms.
pub(super) fn rules_for<'a>(texts: impl Iterator<Item = &'a str>, settings: &Settings) -> Result<TextRules> {
    let texts: Vec<Text> = texts.map(Text::from).collect();
    TextRules::new(&settings.keywords.learning.text, &Words::of(&texts, &Patterns::default()))
}

/// A search in a field that does not exist finds nothing, without an error, so the fields are checked first.
pub(super) fn usable_fields(client: &Client, index: &str, fields: Fields) -> Result<Fields> {
    let answer = client.get(&format!("{index}/_field_caps?fields=*"))?;
    let known = &answer["fields"];
    let is_text = |field: &str| known[field]["text"]["searchable"] == true;
    let is_label =
        |field: &str| ["keyword", "long", "integer"].iter().any(|kind| known[field][kind]["aggregatable"] == true);
    let choices = |fits: &dyn Fn(&str) -> bool| {
        let names = known.as_object().into_iter().flatten().map(|(name, _)| name.as_str());
        let names: Vec<&str> = names.filter(|name| fits(name) && !name.starts_with('_')).take(20).collect();
        if names.is_empty() { "it has none".to_owned() } else { names.join(", ") }
    };
    for field in &fields.text {
        ensure!(
            is_text(field),
            "{index} has no text field `{field}`; name one with --text-field ({})",
            choices(&is_text)
        );
    }
    // Strings that OpenSearch mapped by itself are text, with the exact value in a subfield.
    let exact = [fields.label.clone(), format!("{}.keyword", fields.label)].into_iter().find(|field| is_label(field));
    let label = exact.with_context(|| {
        format!("{index} has no keyword field `{}`; name one with --label-field ({})", fields.label, choices(&is_label))
    })?;
    Ok(Fields { label, ..fields })
}

/// Each value of the field, and how many documents have it.
fn label_uses(field: &str, search: impl Fn(Value) -> Result<Value>) -> Result<Vec<(String, usize)>> {
    let mut composite = json!({"size": LABELS_A_PAGE, "sources": [{"label": {"terms": {"field": field}}}]});
    let mut uses = Vec::new();
    loop {
        let answer = search(json!({"size": 0, "aggs": {"labels": {"composite": composite}}}))?;
        let page = &answer["aggregations"]["labels"];
        if list(&page["buckets"]).is_empty() {
            return Ok(uses);
        }
        for bucket in list(&page["buckets"]) {
            uses.push((
                label_text(&bucket["key"]["label"]).into_owned(),
                bucket["doc_count"].as_u64().unwrap_or(1) as usize,
            ));
        }
        ensure!(uses.len() <= MOST_LABELS, "the field `{field}` has over {MOST_LABELS} values; check --label-field");
        composite["after"] = page["after_key"].clone();
    }
}

/// The labels, and the one that each spelling stands for. So that a corpus's rules for spellings and vocabularies
/// apply, the spellings are read as a corpus: each is a few documents that together use it as often as the index does.
fn resolve(
    uses: &[(String, usize)],
    index: &str,
    rules: &TextRules,
    settings: &Settings,
) -> Result<(Labels, Vec<Option<u32>>, LeftOut)> {
    const AT_ONCE: usize = 1000;
    let mut records = Vec::from(uses).into_iter().enumerate().flat_map(|(at, (spelling, uses))| {
        (0..uses).step_by(AT_ONCE).map(move |done| Record {
            id: at.to_string(),
            text: "text".to_owned(),
            labels: vec![spelling.clone(); AT_ONCE.min(uses - done)],
            line: 0,
        })
    });
    let batches = Box::new(std::iter::from_fn(move || {
        let records: Vec<Record> = records.by_ref().take(AT_ONCE).collect();
        (!records.is_empty()).then(|| Ok(Batch { records, unread: Vec::new() }))
    }));
    let text = TextSettings { language: rules.language.into(), ..TextSettings::default() };
    let corpus = TaggedCorpus::read(Path::new(index), batches, &settings.keywords.vocab, &text, &Progress::default())?;
    let mut numbers = vec![None; uses.len()];
    for (at, labels) in corpus.ids.iter().zip(corpus.labels.iter()) {
        numbers[at.parse::<usize>()?] = labels.first().map(|label| label.id);
    }
    Ok((Labels::new(&corpus.concepts), numbers, LeftOut { without_label: Default::default(), ..corpus.left_out }))
}

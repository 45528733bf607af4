//! Streams a corpus into a new index, and points the user's name at it only once it is complete.

use super::client::{Client, ensure_whole, failure, list};
use super::survey::{rules_for, survey};
use super::{Fields, IndexName, Location, check_settings};
use crate::corpus::records;
use crate::corpus::tagged::source::{self, Batches, for_each_batch};
use crate::corpus::tagged::{LeftOut, place};
use crate::keywords::{KeywordModel, KeywordReport};
use crate::progress::Progress;
use crate::rank::Job;
use crate::settings::Settings;
use crate::text::{Language, opening};
use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use std::path::Path;
use ureq::http::Method;

const BULK_BYTES: usize = 4 << 20;
/// The languages whose analyser in OpenSearch has their English name.
const ANALYSED: &str = "arabic armenian bengali bulgarian catalan czech danish dutch english estonian finnish french \
    german greek hindi hungarian indonesian italian latvian lithuanian persian portuguese romanian russian spanish \
    swedish thai turkish";

/// Loads a corpus and gives its model. The location's index becomes an alias; `shards` defaults to the cluster's
/// choice.
pub fn load(
    corpus: &Path,
    location: &Location,
    shards: Option<u32>,
    settings: &Settings,
    progress: &Progress,
) -> Result<(KeywordModel, KeywordReport)> {
    check_settings(settings)?;
    let (client, alias) = (Client::new(&location.address)?, &location.index);
    ensure!(!alias.is_pattern(), "a corpus is loaded into one index; take `*` and `,` out of {alias}");
    own_indexes(&client, alias)?;

    let reader = settings.reader(Job::Keywords, None)?;
    let mut batches = source::open(corpus, &settings.keywords.layout, records::Labels::Required, reader)?;
    let first = batches.next().transpose()?.unwrap_or_default();
    let language = rules_for(first.records.iter().map(|record| &*record.text), settings)?.language;
    let batches = Box::new(std::iter::once(Ok(first)).chain(batches));
    let mut settings = settings.clone();
    settings.keywords.learning.text.language = language.into();

    let fresh = format!("{alias}-docsort-{}", jiff::Timestamp::now().as_microsecond());
    client.call(Method::PUT, &fresh, &definition(&fresh, language, shards).to_string())?;
    let attempt = || {
        let (sent, lost) = send(&client, &fresh, corpus, batches, progress)?;
        ensure!(sent > 0, "{} has no document with both a text and a label", corpus.display());
        client.call(Method::POST, &format!("{fresh}/_refresh"), "")?;
        let counted = client.get(&format!("{fresh}/_count"))?;
        ensure_whole(&counted)?;
        ensure!(counted["count"] == sent, "{sent} documents were sent, but the index holds {}", counted["count"]);
        let (model, mut report) = survey(&client, &fresh, location, Fields::default(), &settings)?;
        let LeftOut { without_text, without_label, unread, .. } = lost;
        report.left_out = LeftOut { without_text, without_label, unread, ..report.left_out };
        Ok((model, report, own_indexes(&client, alias)?))
    };
    let (model, report, own) = attempt().map_err(|error: anyhow::Error| {
        // If this fails too, the next load that succeeds removes it.
        let _ = client.call(Method::DELETE, &fresh, "");
        error.context(format!("the load failed, and {alias} is as it was"))
    })?;

    // One atomic step. After an error it may still have happened, so the new index stays.
    let removals = own.iter().filter(|&old| *old != fresh).map(|old| json!({"remove_index": {"index": old}}));
    let actions: Vec<Value> = removals.chain([json!({"add": {"index": fresh, "alias": alias}})]).collect();
    let unsure = || format!("cannot tell whether {alias} now names the new index; train again");
    let answer = client.post("_aliases", &json!({"actions": actions})).with_context(unsure)?;
    ensure!(answer["acknowledged"] == true, unsure());
    Ok((model, report))
}

/// The indexes that docsort made for this alias. It is an error if the name stands for any other.
fn own_indexes(client: &Client, alias: &IndexName) -> Result<Vec<String>> {
    let mappings = |name: String| client.get(&format!("{name}/_mapping?ignore_unavailable=true&expand_wildcards=all"));
    let prefix = format!("{alias}-docsort-");
    // The mark holds the index's own name, so a user's clone or restored copy is not taken for docsort's.
    let is_own = |(name, index): &(&String, &Value)| {
        name.strip_prefix(&prefix).is_some_and(|stamp| stamp.parse::<u64>().is_ok())
            && index["mappings"]["_meta"]["docsort"] == **name
    };
    let named = mappings(alias.to_string())?;
    if let Some((other, _)) = named.as_object().into_iter().flatten().find(|index| !is_own(index)) {
        bail!(
            "docsort did not create the index {other} for the name {alias}, and will not replace it; choose another \
             --index, or leave out the corpus to use it as it is"
        );
    }
    let candidates = mappings(format!("{prefix}*"))?;
    Ok(candidates.as_object().into_iter().flatten().filter(is_own).map(|(name, _)| name.clone()).collect())
}

fn definition(name: &str, language: Language, shards: Option<u32>) -> Value {
    let analyser = match language.code() {
        "cmn" | "jpn" | "kor" => "cjk",
        "nob" => "norwegian",
        "slk" => "czech",
        _ => ANALYSED.split(' ').find(|known| known.eq_ignore_ascii_case(language.name())).unwrap_or("standard"),
    };
    json!({
        "settings": shards.map_or(json!({}), |shards| json!({"number_of_shards": shards})),
        "mappings": {
            "_meta": {"docsort": name},
            "dynamic": "strict",
            "properties": {
                "id": {"type": "keyword", "index": false, "doc_values": false},
                "text": {"type": "text", "analyzer": analyser},
                "labels": {"type": "keyword"},
            },
        },
    })
}

/// Returns how many documents the server took, and those that were not offered.
fn send(
    client: &Client,
    index: &str,
    corpus: &Path,
    batches: Batches,
    progress: &Progress,
) -> Result<(usize, LeftOut)> {
    let path = format!("{index}/_bulk?filter_path=items.*.status,items.*.error");
    let items = |answer: Value| list(&answer["items"]).iter().map(|item| item["index"].clone()).collect();
    let (mut sent, mut lost) = (0, LeftOut::default());
    progress.start("loading", 0);
    for_each_batch(batches, |batch| {
        let mut records = lost.sift(corpus, batch).into_iter().peekable();
        while records.peek().is_some() {
            let (mut offered, mut entries, mut bytes) = (Vec::new(), Vec::new(), 0);
            while let Some(record) = records.next_if(|_| bytes < BULK_BYTES) {
                // Numbered, because a corpus may repeat an id, and a request that is sent again must add nothing.
                let action = json!({"index": {"_id": (sent + offered.len()).to_string()}});
                let document = json!({"id": record.id, "text": opening(&record.text), "labels": record.labels});
                let entry = format!("{action}\n{document}\n");
                bytes += entry.len();
                entries.push(entry);
                offered.push(record);
            }
            for (record, item) in offered.iter().zip(client.post_each(&path, &entries, items)?) {
                let is_stored = item["status"] == 200 || item["status"] == 201;
                ensure!(is_stored, "OpenSearch refused {}: {}", place(corpus, &record.id, record.line), failure(&item));
            }
            sent += offered.len();
            progress.advance(offered.len());
        }
        Ok(())
    })?;
    Ok((sent, lost))
}

//! Neighbours from `more_like_this`, and the labels and words that they speak for.

use super::client::{Client, ensure_whole, list};
use super::survey::usable_fields;
use super::{Address, Fields, IndexName, Location};
use crate::rank::{Reason, Reasons, Votes, rank_by_neighbours};
use crate::store::{Array, Reader, Stored, Strings, Writer};
use crate::vector::{Entry, keep_best};
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::{borrow::Cow, collections::BTreeMap, io, sync::OnceLock};

const SEARCHES_A_REQUEST: usize = 32;
const QUERY_TERMS: usize = 50;
/// In `Remote::numbers`: a spelling that the vocabulary lacks or no longer allows.
const DROPPED: u32 = u32::MAX;

/// Where and how a model searches.
#[derive(Serialize, Deserialize)]
pub(super) struct Plan {
    pub location: Location,
    pub fields: Fields,
    pub k: u32,
    pub votes: Votes,
    /// How many terms a neighbour must share with the text.
    pub fewest_terms: usize,
}

/// The part of a keyword model that stands in for a ranker.
pub struct Remote {
    plan: Plan,
    /// Labels as the index spells them, sorted, and the model's number for each.
    spellings: Strings,
    numbers: Array<u32>,
    /// How many documents have each of the model's labels.
    frequencies: Array<u32>,
    client: OnceLock<Client>,
}

pub struct Neighbour {
    labels: Vec<Entry>,
    /// Its BM25 score, as a share of the nearest's.
    pub similarity: f32,
    /// These two are fetched only on request.
    pub id: String,
    words: Vec<(String, f32)>,
}

impl Remote {
    pub(super) fn new(plan: Plan, mut spellings: Vec<(String, Option<u32>)>, frequencies: Vec<u32>) -> Remote {
        spellings.sort_unstable();
        Remote {
            plan,
            numbers: spellings.iter().map(|(_, number)| number.unwrap_or(DROPPED)).collect(),
            spellings: spellings.iter().map(|(spelling, _)| spelling).collect(),
            frequencies: frequencies.into(),
            client: OnceLock::new(),
        }
    }

    pub fn labels(&self) -> usize {
        self.frequencies.len()
    }

    /// Takes what the user named in place of what is stored, and checks that the index is there.
    pub fn connect(&mut self, address: Option<Address>, index: Option<IndexName>) -> Result<()> {
        if let Some(address) = address {
            self.client = Client::new(&address)?.into();
            self.plan.location.address = address;
        }
        if let Some(index) = index {
            self.plan.location.index = index;
        }
        let index = self.plan.location.index.to_string();
        self.plan.fields = usable_fields(self.client()?, &index, self.plan.fields.clone())?;
        Ok(())
    }

    fn client(&self) -> Result<&Client> {
        if let Some(client) = self.client.get() {
            return Ok(client);
        }
        let client = Client::for_stored(&self.plan.location.address)?;
        Ok(self.client.get_or_init(|| client))
    }

    /// The best `top` labels of each text. The index holds `documents` labelled documents.
    pub fn rank(&self, texts: &[&str], documents: usize, top: usize) -> Result<Vec<Vec<Entry>>> {
        let mut ranked = Vec::with_capacity(texts.len());
        for texts in texts.chunks(SEARCHES_A_REQUEST) {
            ranked.extend(self.search(texts, false)?.iter().map(|neighbours| self.vote(neighbours, documents, top)));
        }
        Ok(ranked)
    }

    pub fn vote(&self, neighbours: &[Neighbour], documents: usize, top: usize) -> Vec<Entry> {
        let voters: Vec<_> = neighbours.iter().map(|near| (&*near.labels, near.similarity)).collect();
        let mut labels = rank_by_neighbours(&voters, self.plan.votes, &self.frequencies, documents);
        keep_best(&mut labels, top);
        labels.shrink_to_fit();
        labels
    }

    /// One text's neighbours, nearest first, with their ids and the words that they share with it.
    pub fn neighbours(&self, text: &str) -> Result<Vec<Neighbour>> {
        Ok(self.search(&[text], true)?.into_iter().flatten().collect())
    }

    fn search(&self, texts: &[&str], in_detail: bool) -> Result<Vec<Vec<Neighbour>>> {
        let Plan { location, fields, k, fewest_terms, .. } = &self.plan;
        let entry = |text: &&str| {
            let like = json!({
                "fields": fields.text,
                "like": text,
                "max_query_terms": QUERY_TERMS,
                // The defaults ignore a word that the text has once, or that few documents have.
                "min_term_freq": 1,
                "min_doc_freq": 1,
                "minimum_should_match": fewest_terms,
                "boost_terms": 1,
            });
            let mut search = json!({
                "query": {"bool": {"must": {"more_like_this": like}, "filter": {"exists": {"field": fields.label}}}},
                "size": k,
                "track_total_hits": false,
                "docvalue_fields": [fields.label],
                "explain": in_detail,
            });
            // Without stored fields the server need not unpack any document.
            let (key, value) = if in_detail { ("_source", json!(["id"])) } else { ("stored_fields", json!("_none_")) };
            search[key] = value;
            format!("{{}}\n{search}\n")
        };
        let entries: Vec<String> = texts.iter().map(entry).collect();
        let responses = |mut answer: Value| answer["responses"].as_array_mut().map(std::mem::take).unwrap_or_default();
        let results = self.client()?.post_each(&format!("{}/_msearch", location.index), &entries, responses)?;
        results
            .iter()
            .map(|result| ensure_whole(result).and_then(|()| self.read(list(&result["hits"]["hits"]))))
            .collect()
    }

    fn read(&self, hits: &[Value]) -> Result<Vec<Neighbour>> {
        let score = |hit: &Value| hit["_score"].as_f64().unwrap_or(0.0) as f32;
        let nearest = hits.iter().map(score).fold(f32::MIN_POSITIVE, f32::max);
        let (mut neighbours, mut known, mut unknown) = (Vec::new(), 0, 0);
        for hit in hits {
            let mut labels = Vec::new();
            for spelling in list(&hit["fields"][&self.plan.fields.label]) {
                let number = self.number_of(&label_text(spelling));
                *(if number.is_some() { &mut known } else { &mut unknown }) += 1;
                labels.extend(number.filter(|&number| number != DROPPED).map(|id| Entry { id, value: 1.0 }));
            }
            labels.sort_unstable_by_key(|label| label.id);
            labels.dedup();
            let mut words = Vec::new();
            collect_words(&hit["_explanation"], nearest, &mut words);
            let id = hit["_source"].get("id").or(hit.get("_id")).map(label_text).unwrap_or_default().into_owned();
            neighbours.push(Neighbour { labels, similarity: score(hit) / nearest, id, words });
        }
        // Like any model, this one lacks the labels that came after it. Where those are most, its answer would mislead.
        ensure!(
            unknown <= known,
            "most labels of the similar documents in {} are new to the model; run `docsort train` again",
            self.plan.location.index
        );
        neighbours.retain(|near| !near.labels.is_empty());
        Ok(neighbours)
    }

    fn number_of(&self, spelling: &str) -> Option<u32> {
        let (mut low, mut high) = (0, self.numbers.len());
        while low < high {
            let middle = low.midpoint(high);
            match self.spellings.get(middle).cmp(spelling) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Some(self.numbers[middle]),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        None
    }
}

impl Neighbour {
    /// Each word's mean share of the similarity, among the neighbours that have the label.
    pub fn reasons(neighbours: &[Neighbour], label: usize) -> Reasons {
        let voters: Vec<_> =
            neighbours.iter().filter(|near| near.labels.iter().any(|own| own.index() == label)).collect();
        let mut sums = BTreeMap::<&str, f32>::new();
        for (word, share) in voters.iter().flat_map(|near| &near.words) {
            *sums.entry(word).or_default() += share / voters.len() as f32;
        }
        let mut words: Vec<_> =
            sums.into_iter().map(|(word, contribution)| Reason { word: word.into(), contribution }).collect();
        words.sort_by(|a, b| b.contribution.total_cmp(&a.contribution));
        Reasons { words, ..Reasons::default() }
    }
}

/// Lucene describes a term's part of a score as `weight(field:term in 7) …`.
fn collect_words(explanation: &Value, nearest: f32, words: &mut Vec<(String, f32)>) {
    let word = || explanation["description"].as_str()?.strip_prefix("weight(")?.split_once(':')?.1.rsplit_once(" in ");
    match word().zip(explanation["value"].as_f64()) {
        Some(((word, _), value)) => words.push((word.to_owned(), value as f32 / nearest)),
        None => list(&explanation["details"]).iter().for_each(|detail| collect_words(detail, nearest, words)),
    }
}

/// Labels and ids may be numbers.
pub(super) fn label_text(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| value.to_string().into(), Cow::from)
}

impl Stored for Remote {
    fn save(&self, out: &mut Writer) -> io::Result<()> {
        out.value(&self.plan)?;
        self.spellings.save(out)?;
        out.array(&self.numbers)?;
        out.array(&self.frequencies)
    }

    fn load(from: &mut Reader) -> Result<Remote> {
        let remote = Remote {
            plan: from.value()?,
            spellings: Strings::load(from)?,
            numbers: from.array()?,
            frequencies: from.array()?,
            client: OnceLock::new(),
        };
        let is_label = |&number: &u32| number == DROPPED || (number as usize) < remote.labels();
        ensure!(remote.numbers.iter().all(is_label), "its labels do not match");
        Ok(remote)
    }
}

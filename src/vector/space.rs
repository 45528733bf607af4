//! The vector space of one model: which features it knows, and what each weighs.

use super::dictionary::ABSENT;
use super::{Counts, Dictionary, Entry, Field, Fields, Sparse};
use crate::store::{Array, Reader, Stored, Writer};
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use std::io;
use std::sync::LazyLock;

const BM25_K1: f32 = 1.2;
const BM25_B: f32 = 0.75;
const MERGE_STEPS_IN_SEARCH: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Weighting {
    /// TF-IDF over several fields; in a tree, also by how well a term tells the folders apart
    #[default]
    Auto,
    /// Whether a term occurs
    Binary,
    /// Normalised counts
    Count,
    /// (1 + ln tf) · idf
    Tfidf,
    /// Okapi BM25
    Bm25,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Shape {
    weighting: Weighting,
    fields: Fields,
    /// What a word that training never saw adds to a vector's length: as much as one seen once.
    unseen: f32,
    /// Of the training documents, in words.
    mean_length: f32,
}

#[derive(Clone, Debug)]
pub struct Space {
    shape: Shape,
    pub dictionary: Dictionary,
    weights: Array<f32>,
    /// A bit for each feature: whether at most two training documents have it.
    rare: Array<u64>,
}

impl Space {
    /// Learns the weights from these documents. With their `classes`, `auto` favours telling terms, and leaves
    /// out those that only documents without a class have.
    pub fn fit(counts: &Counts, documents: &[u32], classes: Option<&Sparse>, weighting: Weighting) -> Space {
        let total = documents.len() as f32;
        let rarity = |frequency: f32| match weighting {
            Weighting::Binary | Weighting::Count => 1.0,
            Weighting::Auto | Weighting::Tfidf => ((1.0 + total) / (1.0 + frequency)).ln() + 1.0,
            Weighting::Bm25 => (1.0 + (total - frequency + 0.5).max(0.0) / (frequency + 0.5)).ln(),
        };
        let telling =
            classes.filter(|_| weighting == Weighting::Auto).map(|classes| how_telling(counts, documents, classes));
        let frequencies = counts.rows.column_counts(documents);
        let low_rarities: Vec<f32> = (0..64).map(|frequency| rarity(frequency as f32)).collect();
        let (mut keys, mut weights, mut rare) = (Vec::new(), Vec::new(), vec![0u64; frequencies.len().div_ceil(64)]);
        let (mut once_seen, mut once_seen_weight) = (1.0, f64::from(rarity(1.0)));
        for (feature, &frequency) in frequencies.iter().enumerate() {
            let telling = telling.as_ref().map_or(1.0, |telling| telling[feature]);
            if telling > 0.0 && frequency >= counts.dictionary.field_of(feature).fewest_documents() {
                let rarity = low_rarities.get(frequency as usize).copied().unwrap_or_else(|| rarity(frequency as f32));
                let weight = rarity * telling;
                rare[keys.len() / 64] |= u64::from(frequency <= 2) << (keys.len() % 64);
                keys.push(counts.dictionary.keys()[feature]);
                weights.push(weight);
                if frequency == 1 {
                    once_seen += 1.0;
                    once_seen_weight += f64::from(weight);
                }
            }
        }
        let mean_length = match weighting {
            Weighting::Bm25 => {
                documents.iter().map(|&document| length(counts, document as usize)).sum::<f32>() / total.max(1.0)
            }
            _ => 0.0,
        };
        let shape =
            Shape { weighting, fields: counts.fields, unseen: (once_seen_weight / once_seen) as f32, mean_length };
        Space { shape, dictionary: Dictionary::new(keys), weights: weights.into(), rare: rare.into() }
    }

    pub fn features(&self) -> usize {
        self.weights.len()
    }

    pub fn is_rare(&self, feature: usize) -> bool {
        self.rare.get(feature / 64).is_some_and(|bits| bits >> (feature % 64) & 1 == 1)
    }

    pub fn fields(&self) -> Fields {
        self.shape.fields
    }

    /// These documents' vectors. Words that the space does not know count towards the unit length,
    /// so a document that is mostly strange gets a short vector and weak scores.
    pub fn vectors(&self, counts: &Counts, documents: &[u32]) -> Sparse {
        let (keys, weights) = (counts.dictionary.keys(), &*self.weights);
        let unseen = Field::ALL.map(|field| if field.fewest_documents() == 1 { self.shape.unseen } else { 0.0 });
        let weighted = |key: u64, id: u32| Entry {
            id,
            value: *weights.get(id as usize).unwrap_or(&unseen[Field::of(key) as usize]),
        };
        let entries = counts.rows.entries_in(documents);
        // One pass over both dictionaries beats a search for each entry, unless the entries are few.
        if keys.len() + self.features() > MERGE_STEPS_IN_SEARCH * entries {
            let search =
                |feature: usize| weighted(keys[feature], self.dictionary.find(keys[feature]).unwrap_or(ABSENT));
            return self.weigh(counts, documents, search);
        }
        let table = self.dictionary.find_all(keys, weighted);
        self.weigh(counts, documents, |feature| table[feature])
    }

    /// `known` gives a counted feature's number in this space, or [`ABSENT`], and its weight.
    fn weigh(&self, counts: &Counts, documents: &[u32], known: impl Fn(usize) -> Entry + Sync) -> Sparse {
        let field_ends = Field::ALL.map(|field| counts.dictionary.range(field).end);
        let fill = |(): &mut (), position: usize, vector: &mut Vec<Entry>| {
            let document = documents[position] as usize;
            let damp = self.damping(counts, document);
            let mut rest = counts.rows.row(document);
            vector.resize(rest.len(), Entry::default());
            let (mut length, mut joined) = (0, 0.0);
            for (field, end) in Field::ALL.into_iter().zip(field_ends) {
                let in_field;
                (in_field, rest) = rest.split_at(rest.partition_point(|entry| entry.index() < end));
                let (start, mut squares) = (length, 0.0);
                for entry in in_field {
                    let Entry { id, value: weight } = known(entry.index());
                    let value = damp(entry.value) * weight;
                    squares += value * value;
                    // No branch: whether a word is known cannot be predicted.
                    vector[length] = Entry { id, value };
                    length += usize::from(id != ABSENT);
                }
                if squares > 0.0 {
                    let share = self.shape.fields.weight(field);
                    let scale = share / f32::sqrt(squares);
                    vector[start..length].iter_mut().for_each(|entry| entry.value *= scale);
                    joined += share * share;
                }
            }
            vector.truncate(length);
            let scale = 1.0 / f32::sqrt(joined);
            vector.iter_mut().for_each(|entry| entry.value *= scale);
        };
        Sparse::build((documents.len(), self.features()), counts.rows.entries_in(documents), fill)
    }

    /// The document side of BM25 proper, for a search index: saturated counts at no fixed length.
    /// A query's vector brings the rarity.
    pub fn saturated_counts(&self, counts: &Counts, documents: &[u32]) -> Sparse {
        Sparse::build((documents.len(), self.features()), counts.rows.entries_in(documents), |(), position, row| {
            let document = documents[position] as usize;
            let damp = self.damping(counts, document);
            row.extend(counts.rows.row(document).iter().filter_map(|entry| {
                Some(Entry {
                    id: self.dictionary.find(counts.dictionary.keys()[entry.index()])?,
                    value: damp(entry.value),
                })
            }));
        })
    }

    /// How much a count of so many weighs in this document.
    fn damping(&self, counts: &Counts, document: usize) -> impl Fn(f32) -> f32 {
        static LOGS: LazyLock<[f32; 64]> = LazyLock::new(|| std::array::from_fn(|count| 1.0 + (count as f32).ln()));
        let (weighting, logs) = (self.shape.weighting, &*LOGS);
        let half_way = match weighting {
            Weighting::Bm25 => {
                BM25_K1 * (1.0 - BM25_B + BM25_B * length(counts, document) / self.shape.mean_length.max(1.0))
            }
            _ => 0.0,
        };
        move |count| match weighting {
            Weighting::Auto | Weighting::Tfidf => logs.get(count as usize).copied().unwrap_or_else(|| 1.0 + count.ln()),
            Weighting::Binary => 1.0,
            Weighting::Count => count,
            Weighting::Bm25 => count * (BM25_K1 + 1.0) / (count + half_way),
        }
    }
}

fn length(counts: &Counts, document: usize) -> f32 {
    counts.stems(document).iter().map(|entry| entry.value).sum()
}

/// `sqrt(1.02 − H)` for each feature, where H is the entropy, from 0 to 1, of its document frequency over the
/// classes, each scaled to equal size and smoothed by 3 / classes. It is 0 for a feature that no class has.
fn how_telling(counts: &Counts, documents: &[u32], classes: &Sparse) -> Vec<f32> {
    let members = classes.transpose_rows(documents);
    let present = members.iter().filter(|members| !members.is_empty()).count().max(2) as f32;
    let smoothing = 3.0 / present;
    let x_ln_x = |x: f32| x * x.ln();
    // For each feature, Σ n and Σ n ln n over the classes, starting from the smoothing alone.
    let unused = [present * smoothing, present * x_ln_x(smoothing)];
    let mut sums = vec![unused; counts.rows.columns()];
    let mut frequencies = vec![0u32; counts.rows.columns()];
    let mut seen = Vec::new();
    for members in members.iter().filter(|members| !members.is_empty()) {
        let rows = members.iter().map(|member| counts.rows.row(documents[member.index()] as usize));
        seen.resize(rows.clone().map(<[Entry]>::len).sum::<usize>().min(frequencies.len()) + 1, 0);
        let mut distinct = 0;
        for row in rows {
            for entry in row {
                seen[distinct] = entry.id;
                distinct += usize::from(frequencies[entry.index()] == 0);
                frequencies[entry.index()] += 1;
            }
        }
        let scale = documents.len() as f32 / present / members.len() as f32;
        let added = |frequency: usize| {
            [frequency as f32 * scale, x_ln_x(frequency as f32 * scale + smoothing) - x_ln_x(smoothing)]
        };
        let by_frequency: Vec<[f32; 2]> = (0..=members.len()).map(added).collect();
        for &feature in &seen[..distinct] {
            let [n, n_ln_n] = by_frequency[std::mem::take(&mut frequencies[feature as usize]) as usize];
            let sum = &mut sums[feature as usize];
            *sum = [sum[0] + n, sum[1] + n_ln_n];
        }
    }
    let most = present.ln();
    let telling = |[n, n_ln_n]: [f32; 2]| (1.02 - ((n.ln() - n_ln_n / n) / most).min(1.0)).sqrt();
    sums.into_iter().map(|sum| if sum == unused { 0.0 } else { telling(sum) }).collect()
}

impl Stored for Space {
    fn save(&self, out: &mut Writer) -> io::Result<()> {
        out.value(&self.shape)?;
        self.dictionary.save(out)?;
        out.array(&self.weights)?;
        out.array(&self.rare)
    }

    fn load(from: &mut Reader) -> Result<Space> {
        let space = Space {
            shape: from.value()?,
            dictionary: Dictionary::load(from)?,
            weights: from.array()?,
            rare: from.array()?,
        };
        ensure!(space.weights.len() == space.dictionary.keys().len(), "the weights do not match the dictionary");
        Ok(space)
    }
}

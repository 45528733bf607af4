//! Counts each document's features, field by field.

use super::{Dictionary, Entry, Field, Sparse};
use crate::text::{Term, Terms, Tokens};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

const PAIR_WORDS: usize = 60;
const GRAM_LENGTH: usize = 4;
/// Above this many words, 4-grams cost much time and add nothing.
const GRAMS_BELOW_WORDS: usize = 600_000;
const PARALLEL_TERMS: usize = 2048;

/// Which fields a document is counted in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fields {
    /// The weight at which each [`Field`] is joined to the others; 0 leaves it out.
    weights: [f32; Field::ALL.len()],
    lead_terms: usize,
}

impl Fields {
    pub const STEMS: Fields = Fields { weights: [1.0, 0.0, 0.0, 0.0, 0.0], lead_terms: 0 };

    /// The lead is about twenty words, counting those that were dropped.
    pub fn for_folders(corpus: &Terms) -> Fields {
        let words: usize = corpus.documents.iter().map(|tokens| tokens.body().len()).sum();
        Fields { weights: [1.0, 0.6, if words < GRAMS_BELOW_WORDS { 1.0 } else { 0.0 }, 0.0, 0.3], lead_terms: 13 }
    }

    pub fn for_keywords() -> Fields {
        Fields { weights: [1.0, 0.5, 0.0, 0.6, 0.0], lead_terms: 20 }
    }

    fn words_in<'a>(&self, tokens: &'a Tokens, field: Field) -> &'a [u32] {
        match field {
            Field::Stems | Field::Grams => tokens.body(),
            Field::Lead => first(tokens, self.lead_terms),
            Field::Pairs => first(tokens, PAIR_WORDS),
            Field::Name => tokens.name(),
        }
    }

    pub fn weight(&self, field: Field) -> f32 {
        self.weights[field as usize]
    }

    fn has(&self, field: Field) -> bool {
        self.weight(field) > 0.0
    }
}

/// How often each feature occurs in each document. A row lists its fields in order.
#[derive(Clone, Debug)]
pub struct Counts {
    pub fields: Fields,
    pub dictionary: Dictionary,
    pub rows: Sparse,
}

impl Counts {
    /// Counts documents that are to be judged.
    pub fn new(terms: &Terms, fields: Fields) -> Counts {
        Counts::count(terms, fields, 1)
    }

    /// Counts documents that are to be learnt from. Most pairs are too rare for that, and are left out early.
    pub fn for_training(terms: &Terms, fields: Fields) -> Counts {
        Counts::count(terms, fields, Field::Pairs.fewest_documents() as usize)
    }

    fn count(terms: &Terms, fields: Fields, fewest_pairs: usize) -> Counts {
        let hashes: Vec<u64> = terms.terms.iter().map(|term| term.hash).collect();
        let used = used_fields(terms, fields);
        let mut keys = if fields.has(Field::Pairs) { frequent_pairs(terms, &hashes, fewest_pairs) } else { Vec::new() };
        let keys_of = |(term, &used): (&Term, &u8)| {
            let whole = [Field::Stems, Field::Lead, Field::Name].into_iter().filter(|&field| used & bit(field) != 0);
            let mut keys: Vec<u64> = whole.map(|field| field.key(term.hash)).collect();
            if used & bit(Field::Grams) != 0 {
                add_grams(term, |key| keys.push(key));
            }
            keys
        };
        keys.par_extend(terms.terms.par_iter().zip(&used).with_min_len(PARALLEL_TERMS).flat_map_iter(keys_of));
        let dictionary = Dictionary::new(keys);

        let ids_in = |field: Field| -> Vec<u32> {
            let id = |(&hash, &used): (&u64, &u8)| {
                (used & bit(field) != 0).then(|| dictionary.find(field.key(hash))).flatten().unwrap_or(0)
            };
            hashes.par_iter().zip(&used).with_min_len(PARALLEL_TERMS).map(id).collect()
        };
        let [stem_ids, lead_ids, name_ids] = [Field::Stems, Field::Lead, Field::Name].map(ids_in);
        let gram_rows = if fields.has(Field::Grams) { terms.terms.len() } else { 0 };
        let gram_ids = Sparse::build((gram_rows, dictionary.keys().len()), 8 * gram_rows, |(), term, row| {
            if used[term] & bit(Field::Grams) != 0 {
                add_grams(&terms.terms[term], |key| {
                    row.extend(dictionary.find(key).map(|id| Entry { id, value: 1.0 }))
                });
            }
        });

        let fill = |tally: &mut Tally, document: usize, row: &mut Vec<Entry>| {
            let tokens = &terms.documents[document];
            for field in Field::ALL.into_iter().filter(|&field| fields.has(field)) {
                let words = fields.words_in(tokens, field).iter().map(|&word| word as usize);
                match field {
                    Field::Stems => tally.ids.extend(words.map(|word| stem_ids[word])),
                    Field::Lead => tally.ids.extend(words.map(|word| lead_ids[word])),
                    Field::Name => tally.ids.extend(words.map(|word| name_ids[word])),
                    Field::Grams => {
                        words.for_each(|word| tally.ids.extend(gram_ids.row(word).iter().map(|gram| gram.id)))
                    }
                    Field::Pairs => tally.ids.extend(pair_keys(tokens, &hashes).filter_map(|key| dictionary.find(key))),
                }
            }
            tally.drain_into(row);
        };
        let words_counted = |tokens| {
            Field::ALL
                .into_iter()
                .filter(|&field| fields.has(field))
                .map(move |field| fields.words_in(tokens, field).len())
        };
        let expected =
            terms.documents.iter().flat_map(words_counted).sum::<usize>() * if gram_rows > 0 { 2 } else { 1 };
        let rows = Sparse::build((terms.documents.len(), dictionary.keys().len()), expected, fill);
        Counts { fields, dictionary, rows }
    }

    /// These documents, with a dictionary of their own.
    pub fn select(&self, documents: &[u32]) -> Counts {
        let (rows, used) = self.rows.compact(documents);
        let dictionary =
            Dictionary::new(used.iter().map(|&feature| self.dictionary.keys()[feature as usize]).collect());
        Counts { fields: self.fields, dictionary, rows }
    }

    /// The entries of a document's distinct stems.
    pub fn stems(&self, document: usize) -> &[Entry] {
        let row = self.rows.row(document);
        let end = self.dictionary.range(Field::Stems).end;
        &row[..row.partition_point(|entry| entry.index() < end)]
    }
}

fn bit(field: Field) -> u8 {
    1 << field as u8
}

fn first(tokens: &Tokens, count: usize) -> &[u32] {
    &tokens.body()[..count.min(tokens.body().len())]
}

/// For each term, a bit for each field in which some document has it.
fn used_fields(terms: &Terms, fields: Fields) -> Vec<u8> {
    let mut used = vec![0; terms.terms.len()];
    for tokens in &terms.documents {
        for field in
            [Field::Stems, Field::Lead, Field::Grams, Field::Name].into_iter().filter(|&field| fields.has(field))
        {
            fields.words_in(tokens, field).iter().for_each(|&word| used[word as usize] |= bit(field));
        }
    }
    used
}

fn add_grams(term: &Term, mut add: impl FnMut(u64)) {
    // Numbers that share some digits have nothing in common.
    if term.is_general() || term.folded.starts_with(|first: char| first.is_ascii_digit()) {
        return;
    }
    let mut window = [u32::from(' '); GRAM_LENGTH];
    for (position, letter) in term.folded.chars().chain([' ']).enumerate() {
        window.rotate_left(1);
        window[GRAM_LENGTH - 1] = letter.into();
        if position + 2 >= GRAM_LENGTH {
            add(Field::Grams.key(xxh3_64(bytemuck::bytes_of(&window))));
        }
    }
}

fn pair_key(first: u64, second: u64) -> u64 {
    Field::Pairs.key(xxh3_64(bytemuck::bytes_of(&[first, second])))
}

fn pair_keys<'a>(tokens: &'a Tokens, hashes: &'a [u64]) -> impl Iterator<Item = u64> + 'a {
    first(tokens, PAIR_WORDS).windows(2).map(|pair| pair_key(hashes[pair[0] as usize], hashes[pair[1] as usize]))
}

fn frequent_pairs(terms: &Terms, hashes: &[u64], fewest: usize) -> Vec<u64> {
    let mut keys: Vec<u64> = terms.documents.par_iter().flat_map_iter(|tokens| pair_keys(tokens, hashes)).collect();
    keys.par_sort_unstable();
    keys.chunk_by(|a, b| a == b).filter(|same| same.len() >= fewest).map(|same| same[0]).collect()
}

/// Each feature of a document with a word that gave it, so that a score can be traced back to words.
pub fn keys_by_position(terms: &Terms, document: usize, fields: Fields) -> Vec<(u64, u32)> {
    let term = |word: u32| &terms.terms[word as usize];
    let mut keys = Vec::new();
    for field in Field::ALL.into_iter().filter(|&field| fields.has(field)) {
        let words = fields.words_in(&terms.documents[document], field);
        match field {
            Field::Stems | Field::Lead | Field::Name => {
                keys.extend(words.iter().map(|&word| (field.key(term(word).hash), word)))
            }
            Field::Grams => words.iter().for_each(|&word| add_grams(term(word), |key| keys.push((key, word)))),
            Field::Pairs => {
                for pair in words.windows(2) {
                    keys.extend(pair.iter().map(|&word| (pair_key(term(pair[0]).hash, term(pair[1]).hash), word)));
                }
            }
        }
    }
    keys
}

/// Turns a list of ids into counts, in order of first appearance, through a table that fits the cache.
#[derive(Default)]
struct Tally {
    ids: Vec<u32>,
    places: Vec<u32>,
}

impl Tally {
    fn drain_into(&mut self, row: &mut Vec<Entry>) {
        const EMPTY: u32 = u32::MAX;
        let mask = (4 * self.ids.len()).next_power_of_two() - 1;
        self.places.clear();
        self.places.resize(mask + 1, EMPTY);
        for id in self.ids.drain(..) {
            let mut slot = (u64::from(id).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize & mask;
            loop {
                match row.get_mut(self.places[slot] as usize) {
                    Some(entry) if entry.id == id => break entry.value += 1.0,
                    Some(_) => slot = (slot + 1) & mask,
                    None => {
                        self.places[slot] = row.len() as u32;
                        break row.push(Entry { id, value: 1.0 });
                    }
                }
            }
        }
    }
}

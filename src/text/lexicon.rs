//! Numbers the distinct words of many texts, so that each is folded and stemmed only once.

use super::{Patterns, opening, scan::scan};
use compact_str::CompactString;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::{Mutex, PoisonError};
use xxhash_rust::xxh3::xxh3_64;

/// A document as the text stage sees it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Text<'a> {
    /// The file's name without its extension; empty where there is none.
    pub name: &'a str,
    pub body: &'a str,
}

impl<'a> From<&'a str> for Text<'a> {
    fn from(body: &'a str) -> Self {
        Text { name: "", body }
    }
}

/// One document's words in order, as numbers: those of its name, then those of its body.
#[derive(Clone, Debug, Default)]
pub struct Tokens {
    pub(super) ids: Vec<u32>,
    pub(super) in_name: usize,
}

impl Tokens {
    pub fn name(&self) -> &[u32] {
        &self.ids[..self.in_name]
    }

    pub fn body(&self) -> &[u32] {
        &self.ids[self.in_name..]
    }

    pub fn truncate_body(&mut self, words: usize) {
        self.ids.truncate(self.in_name.saturating_add(words));
    }
}

/// Texts split into words. The numbering depends on thread timing, so nothing may depend on it.
#[derive(Clone, Debug, Default)]
pub struct Words {
    pub(super) spellings: Vec<CompactString>,
    pub documents: Vec<Tokens>,
}

#[derive(Default)]
struct Lexicon {
    ids: FxHashMap<u64, u32>,
    spellings: Vec<CompactString>,
}

impl Lexicon {
    #[inline]
    fn id(&mut self, word: &str, key: u64) -> u32 {
        *self.ids.entry(key).or_insert_with(|| {
            self.spellings.push(word.into());
            self.spellings.len() as u32 - 1
        })
    }
}

#[inline]
fn key(word: &str) -> u64 {
    xxh3_64(word.as_bytes())
}

/// Splits texts batch by batch, so that the texts themselves need not all be in memory.
pub struct WordCollector<'a> {
    patterns: &'a Patterns,
    /// One for each thread, so that none waits; the last is for a caller outside the pool.
    lexicons: Vec<Mutex<Lexicon>>,
    documents: Vec<(usize, Tokens)>,
}

impl<'a> WordCollector<'a> {
    pub fn new(patterns: &'a Patterns) -> Self {
        let lexicons = (0..=rayon::current_num_threads()).map(|_| Mutex::default()).collect();
        WordCollector { patterns, lexicons, documents: Vec::new() }
    }

    pub fn add<'t>(&mut self, texts: &[Text<'t>])
    where
        'a: 't,
    {
        let last = self.lexicons.len() - 1;
        let split = |words: &mut Vec<(&'t str, u64)>, text: &Text<'t>| {
            words.clear();
            scan(text.name, |word| words.push((word, key(word))));
            let in_name = words.len();
            let body = opening(text.body);
            scan(body, |word| words.push((word, key(word))));
            words.extend(self.patterns.terms_in(body).map(|term| (term, key(term))));
            // Looked up in a loop of their own, so that the table's cache misses overlap.
            let thread = rayon::current_thread_index().map_or(last, |thread| thread.min(last));
            let mut lexicon = self.lexicons[thread].lock().unwrap_or_else(PoisonError::into_inner);
            (thread, Tokens { ids: words.iter().map(|&(word, key)| lexicon.id(word, key)).collect(), in_name })
        };
        self.documents.par_extend(texts.par_iter().map_init(Vec::new, split));
    }

    pub fn finish(self) -> Words {
        let lexicons =
            self.lexicons.into_iter().map(|lexicon| lexicon.into_inner().unwrap_or_else(PoisonError::into_inner));
        let lexicons: Vec<Lexicon> = lexicons.collect();
        // A word takes its number from the first lexicon that has it.
        let (mut spellings, mut renumbered) = (Vec::new(), Vec::<Vec<u32>>::new());
        for lexicon in &lexicons {
            let earlier = |word: &CompactString| {
                let key = key(word);
                renumbered.iter().zip(&lexicons).find_map(|(new_ids, old)| Some(new_ids[*old.ids.get(&key)? as usize]))
            };
            let known: Vec<Option<u32>> = lexicon.spellings.par_iter().with_min_len(4096).map(earlier).collect();
            let number = |(word, known): (&CompactString, Option<u32>)| {
                known.unwrap_or_else(|| {
                    spellings.push(word.clone());
                    spellings.len() as u32 - 1
                })
            };
            renumbered.push(lexicon.spellings.iter().zip(known).map(number).collect());
        }
        let renumber = |(thread, mut tokens): (usize, Tokens)| {
            // The first lexicon's numbers stand.
            if thread > 0 {
                tokens.ids.iter_mut().for_each(|id| *id = renumbered[thread][*id as usize]);
            }
            tokens
        };
        Words { spellings, documents: self.documents.into_par_iter().map(renumber).collect() }
    }
}

impl Words {
    pub fn of(texts: &[Text], patterns: &Patterns) -> Words {
        let mut collector = WordCollector::new(patterns);
        collector.add(texts);
        collector.finish()
    }

    /// The same words with only these documents, in this order.
    pub fn select(&self, documents: &[u32]) -> Words {
        let documents = documents.par_iter().map(|&document| self.documents[document as usize].clone()).collect();
        Words { spellings: self.spellings.clone(), documents }
    }
}

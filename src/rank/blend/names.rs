//! Finds the labels whose names occur in a text, and how much of any label's name does.

use super::super::{Lesson, Query};
use crate::store::{Array, Reader, Stored, Writer};
use crate::vector::{Counts, Dictionary, Entry, Field, Sparse};
use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::io;

/// The labels' names and alternative names, counted like documents.
pub struct LabelNames {
    pub counts: Counts,
    /// The label of each name.
    pub labels: Vec<u32>,
}

impl LabelNames {
    /// Labels by names.
    pub(super) fn by_label(&self, labels: usize) -> Sparse {
        Sparse::from_rows(labels, self.labels.iter().map(|&id| [Entry { id, value: 1.0 }])).transpose()
    }
}

pub struct NameIndex {
    dictionary: Dictionary,
    /// Names by features. A value is the word's rarity in the corpus.
    names: Sparse,
    /// Labels by names.
    names_of: Sparse,
    /// Stems by the labels with a name whose rarest stem it is.
    by_rarest: Sparse,
}

/// How much of a label's best-matching name a text holds.
#[derive(Clone, Copy, Debug, Default)]
pub struct NameMatch {
    /// Shares from 0 to 1: of its words anywhere, of its words among the first, and of its word pairs.
    pub anywhere: f32,
    pub in_lead: f32,
    pub pairs: f32,
    /// The summed rarity of the words found.
    pub rarity: f32,
    /// How often its least used word occurs.
    pub uses: f32,
}

impl NameMatch {
    pub fn is_whole(&self) -> bool {
        self.uses > 0.0
    }
}

/// The counts of those of a text's features that some name has.
pub struct Mentions(FxHashMap<u32, f32>);

impl NameIndex {
    pub fn new(names: Option<&LabelNames>, labels: usize, corpus: &Counts, documents: &[u32]) -> NameIndex {
        let Some(given @ LabelNames { counts, .. }) = names else {
            let names_of = Sparse::from_rows(0, (0..labels).map(|_| []));
            return NameIndex {
                dictionary: Dictionary::new(Vec::new()),
                names: Sparse::new(0),
                names_of,
                by_rarest: Sparse::new(labels),
            };
        };
        let frequencies = corpus.rows.column_counts(documents);
        let weigh = |term: &Entry| {
            let known = corpus.dictionary.find(counts.dictionary.keys()[term.index()]);
            let frequency = known.map_or(0, |feature| frequencies[feature as usize]);
            let rarity = ((2 + documents.len()) as f32 / (1 + frequency) as f32).ln();
            // Training texts have lost their rare pairs, so new texts must not be judged by them either.
            (known.is_some() || counts.dictionary.field_of(term.index()) != Field::Pairs)
                .then_some(Entry { value: rarity, ..*term })
        };
        let features = counts.rows.columns();
        let names = Sparse::from_rows(features, counts.rows.iter().map(|name| name.iter().filter_map(weigh)));
        let names_of = given.by_label(labels);
        let rarest = |name: &Entry| {
            names.row(name.index())[..counts.stems(name.index()).len()]
                .iter()
                .copied()
                .max_by(|a, b| a.value.total_cmp(&b.value))
        };
        let by_rarest =
            Sparse::from_rows(features, names_of.iter().map(|names| names.iter().filter_map(rarest))).transpose();
        NameIndex { dictionary: counts.dictionary.clone(), names, names_of, by_rarest }
    }

    pub fn mentions(&self, counts: &Counts, features: &[Entry]) -> Mentions {
        let find = |term: &Entry| Some((self.dictionary.find(counts.dictionary.keys()[term.index()])?, term.value));
        let mut found = FxHashMap::with_capacity_and_hasher(2 * features.len(), Default::default());
        found.extend(features.iter().filter_map(find));
        Mentions(found)
    }

    /// The labels with a whole name in the text, rising.
    pub fn named(&self, mentions: &Mentions) -> Vec<u32> {
        let stems = self.dictionary.range(Field::Stems);
        let is_whole = |name: &Entry| {
            let mut words =
                self.names.row(name.index()).iter().take_while(|word| stems.contains(&word.index())).peekable();
            words.peek().is_some() && words.all(|word| mentions.0.contains_key(&word.id))
        };
        let likely = mentions.0.keys().flat_map(|&stem| self.by_rarest.row(stem as usize));
        let mut labels: Vec<u32> = likely
            .filter(|label| self.names_of.row(label.index()).iter().any(is_whole))
            .map(|label| label.id)
            .collect();
        labels.sort_unstable();
        labels.dedup();
        labels
    }

    pub fn matched(&self, label: usize, mentions: &Mentions) -> NameMatch {
        let match_name = |name: &Entry| {
            let mut found_of_all = [(0.0, f32::MIN_POSITIVE); Field::ALL.len()];
            let mut uses = None::<f32>;
            for word in self.names.row(name.index()) {
                let (field, count) = (self.dictionary.field_of(word.index()), mentions.0.get(&word.id).copied());
                let (found, all) = &mut found_of_all[field as usize];
                *found += count.map_or(0.0, |_| word.value);
                *all += word.value;
                if field == Field::Stems {
                    uses = Some(uses.unwrap_or(f32::MAX).min(count.unwrap_or(0.0)));
                }
            }
            let share = |field: Field| found_of_all[field as usize].0 / found_of_all[field as usize].1;
            let rarity = found_of_all[Field::Stems as usize].0;
            NameMatch {
                anywhere: share(Field::Stems),
                in_lead: share(Field::Lead),
                pairs: share(Field::Pairs),
                rarity,
                uses: uses.unwrap_or(0.0),
            }
        };
        let strength = |found: &NameMatch| found.anywhere + found.in_lead;
        self.names_of
            .row(label)
            .iter()
            .map(match_name)
            .max_by(|a, b| strength(a).total_cmp(&strength(b)))
            .unwrap_or_default()
    }

    /// For each label, how many of the lesson's documents name it, and how many of those have it.
    /// `query` gives a document's counts.
    pub fn track_record<'a>(&self, lesson: Lesson, query: impl Fn(u32) -> Query<'a> + Sync) -> Array<[u32; 2]> {
        let named_in = |&document: &u32| {
            let Query { counts, document, .. } = query(document);
            self.named(&self.mentions(counts, counts.stems(document)))
        };
        let mut record = vec![[0; 2]; self.names_of.rows()];
        for documents in lesson.documents.chunks(1 << 14) {
            let named: Vec<Vec<u32>> = documents.par_iter().map(named_in).collect();
            for (&document, named) in documents.iter().zip(named) {
                named.iter().for_each(|&label| record[label as usize][0] += 1);
                let given = lesson.labels.row(document as usize).iter();
                given
                    .filter(|label| named.binary_search(&label.id).is_ok())
                    .for_each(|label| record[label.index()][1] += 1);
            }
        }
        record.into()
    }

    pub fn save(&self, out: &mut Writer) -> io::Result<()> {
        self.dictionary.save(out)?;
        self.names_of.save(out)?;
        self.names.save(out)?;
        self.by_rarest.save(out)
    }

    pub fn load(from: &mut Reader, labels: usize) -> Result<NameIndex> {
        let (dictionary, names_of) = (Dictionary::load(from)?, Sparse::load(from)?);
        anyhow::ensure!(names_of.rows() == labels, "the names do not match the labels");
        let names = Sparse::load_shaped(from, names_of.columns(), dictionary.keys().len())?;
        let by_rarest = Sparse::load_shaped(from, dictionary.keys().len(), labels)?;
        Ok(NameIndex { dictionary, names, names_of, by_rarest })
    }
}

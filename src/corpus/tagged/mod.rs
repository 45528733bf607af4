//! Documents that people tagged with keywords, and the labels that they may have.

pub mod source;

use super::records::Record;
use super::vocabulary::{Concept, Vocabulary, fold};
use crate::progress::Progress;
use crate::read::Unread;
use crate::text::{Text, TextRules, TextSettings, WordCollector, Words};
use crate::vector::{Entry, Sparse};
use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;
use serde::Serialize;
use source::{Batch, Batches, for_each_batch};
use std::cmp::Reverse;
use std::path::{Path, PathBuf};

/// More unmatched labels than this, and the vocabulary is taken to be the wrong one.
const MOST_UNMATCHED: f64 = 0.2;
const UNMATCHED_LISTED: usize = 10;

/// How many documents were left out for one reason, and where the first is.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Omission {
    pub count: usize,
    pub first: String,
}

impl Omission {
    fn add(&mut self, corpus: &Path, id: &str, line: u64) {
        if self.count == 0 {
            self.first = place(corpus, id, line);
        }
        self.count += 1;
    }
}

/// Where a record is, for a message.
pub fn place(corpus: &Path, id: &str, line: u64) -> String {
    if line == 0 { id.to_owned() } else { format!("{}:{line}", corpus.display()) }
}

#[derive(Clone, Debug, Default)]
pub struct LeftOut {
    pub without_text: Omission,
    pub without_label: Omission,
    pub unread: Vec<(PathBuf, Unread)>,
    /// Uses of labels that may no longer be assigned.
    pub deprecated_uses: usize,
    /// Uses of labels that the vocabulary lacks, and the commonest of them.
    pub unmatched_uses: usize,
    pub unmatched: Vec<(String, usize)>,
}

impl LeftOut {
    pub fn documents(&self) -> usize {
        self.without_text.count + self.without_label.count + self.unread.len()
    }

    /// The batch's records that have both a text and a label. The rest are counted.
    pub fn sift(&mut self, corpus: &Path, Batch { mut records, unread }: Batch) -> Vec<Record> {
        self.unread.extend(unread);
        records.retain(|record| {
            let omission = match record.text.contains(char::is_alphanumeric) {
                false => &mut self.without_text,
                true if record.labels.is_empty() => &mut self.without_label,
                true => return true,
            };
            omission.add(corpus, &record.id, record.line);
            false
        });
        records
    }

    pub fn commonest_unmatched(&self) -> String {
        self.unmatched.iter().map(|(label, uses)| format!("{label} ({uses})")).collect::<Vec<_>>().join(", ")
    }
}

pub struct TaggedCorpus {
    pub ids: Vec<String>,
    pub words: Words,
    /// Documents by concepts. Every document has at least one.
    pub labels: Sparse,
    /// All that may be assigned: the vocabulary's, or else the corpus's.
    pub concepts: Vec<Concept>,
    pub left_out: LeftOut,
}

/// Labels as the corpus spells them.
#[derive(Default)]
struct Spelt {
    numbers: FxHashMap<String, u32>,
    by_document: Vec<Vec<u32>>,
}

impl TaggedCorpus {
    /// `path` names the corpus in messages. An empty `vocabulary` path means none.
    pub fn read(
        path: &Path,
        batches: Batches,
        vocabulary: &Path,
        text: &TextSettings,
        progress: &Progress,
    ) -> Result<TaggedCorpus> {
        let patterns = text.compiled_patterns()?;
        let (mut collector, mut spelt, mut left_out) =
            (WordCollector::new(&patterns), Spelt::default(), LeftOut::default());
        let mut places = Vec::new();
        progress.start("reading", 0);
        for_each_batch(batches, |batch| {
            progress.advance(batch.records.len());
            let records = left_out.sift(path, batch);
            collector.add(&records.iter().map(|record| Text::from(&*record.text)).collect::<Vec<_>>());
            for Record { id, labels, line, .. } in records {
                let number = |label| {
                    let next = spelt.numbers.len() as u32;
                    *spelt.numbers.entry(label).or_insert(next)
                };
                let numbers = labels.into_iter().map(number).collect();
                spelt.by_document.push(numbers);
                places.push((id, line));
            }
            Ok(())
        })?;
        let mut words = collector.finish();

        let (concepts, concept_of) = if vocabulary.as_os_str().is_empty() {
            spelt.own_concepts()
        } else {
            let language = TextRules::new(text, &words)?.language;
            spelt.match_with(Vocabulary::read(vocabulary, language.short_code())?, vocabulary, &mut left_out)?
        };
        let (mut labels, mut ids, mut kept) = (Sparse::new(concepts.len()), Vec::new(), Vec::new());
        for (numbers, (id, line)) in spelt.by_document.iter().zip(places) {
            let mut given: Vec<u32> = numbers.iter().filter_map(|&number| concept_of[number as usize]).collect();
            given.sort_unstable();
            given.dedup();
            kept.push(!given.is_empty());
            if given.is_empty() {
                left_out.without_label.add(path, &id, line);
            } else {
                labels.push(given.into_iter().map(|id| Entry { id, value: 1.0 }));
                ids.push(id);
            }
        }
        let mut kept = kept.into_iter();
        words.documents.retain(|_| kept.next() == Some(true));
        ensure!(
            !ids.is_empty(),
            "{} has no document with both a text and a label ({} without text, {} without a usable label, {} unreadable)",
            path.display(),
            left_out.without_text.count,
            left_out.without_label.count,
            left_out.unread.len()
        );
        Ok(TaggedCorpus { ids, words, labels, concepts, left_out })
    }
}

/// The concepts, and the one that each spelt label stands for.
type Resolved = (Vec<Concept>, Vec<Option<u32>>);

impl Spelt {
    fn uses(&self) -> Vec<usize> {
        let mut uses = vec![0; self.numbers.len()];
        self.by_document.iter().flatten().for_each(|&number| uses[number as usize] += 1);
        uses
    }

    /// `Tariffs` and `tariffs.` are one label, in its commonest spelling. Codes and addresses must match exactly.
    fn own_concepts(&self) -> Resolved {
        let uses = self.uses();
        let key = |label: &str| {
            if label.contains(|letter: char| letter.is_ascii_digit() || letter == '/') {
                label.to_owned()
            } else {
                fold(label).to_string()
            }
        };
        let mut spellings: Vec<_> = self
            .numbers
            .iter()
            .map(|(label, &number)| (key(label), Reverse(uses[number as usize]), label, number))
            .collect();
        spellings.sort_unstable();
        let (mut concepts, mut concept_of) = (Vec::new(), vec![None; spellings.len()]);
        for same in spellings.chunk_by(|a, b| a.0 == b.0) {
            same.iter().for_each(|spelling| concept_of[spelling.3 as usize] = Some(concepts.len() as u32));
            concepts.push(Concept { id: same[0].2.clone(), name: same[0].2.clone(), ..Concept::default() });
        }
        (concepts, concept_of)
    }

    fn match_with(&self, vocabulary: Vocabulary, path: &Path, left_out: &mut LeftOut) -> Result<Resolved> {
        let uses = self.uses();
        let mut found = vec![None; self.numbers.len()];
        for (label, &number) in &self.numbers {
            found[number as usize] = vocabulary.find(label);
            match found[number as usize] {
                None => left_out.unmatched.push((label.clone(), uses[number as usize])),
                Some(concept) if vocabulary.concepts[concept].deprecated => {
                    left_out.deprecated_uses += uses[number as usize]
                }
                Some(_) => {}
            }
        }
        left_out.unmatched_uses = left_out.unmatched.iter().map(|(_, uses)| uses).sum();
        left_out.unmatched.sort_unstable_by(|a, b| b.1.cmp(&a.1).then(a.0.cmp(&b.0)));
        left_out.unmatched.truncate(UNMATCHED_LISTED);
        let share = left_out.unmatched_uses as f64 / uses.iter().sum::<usize>().max(1) as f64;
        ensure!(
            share <= MOST_UNMATCHED,
            "{:.0}% of the corpus's labels are not in {}; check the vocabulary and --label-separator. The commonest: {}",
            100.0 * share,
            path.display(),
            left_out.commonest_unmatched()
        );
        let mut position = vec![None; vocabulary.concepts.len()];
        let mut concepts: Vec<(usize, Concept)> =
            vocabulary.concepts.into_iter().enumerate().filter(|(_, concept)| !concept.deprecated).collect();
        concepts.sort_by(|a, b| a.1.id.cmp(&b.1.id));
        concepts.iter().enumerate().for_each(|(new, (old, _))| position[*old] = Some(new as u32));
        Ok((
            concepts.into_iter().map(|(_, concept)| concept).collect(),
            found.into_iter().map(|concept| position[concept?]).collect(),
        ))
    }
}

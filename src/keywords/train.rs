//! Trains a keyword model from a corpus.

use super::Labels;
use super::model::{About, Engine, KeywordModel};
use crate::corpus::Prepared;
use crate::corpus::records;
use crate::corpus::tagged::{LeftOut, TaggedCorpus, source};
use crate::corpus::vocabulary::Concept;
use crate::progress::Progress;
use crate::rank::{Examples, Job, LabelNames, Method, RankSettings, Ranker};
use crate::settings::Settings;
use crate::text::{Terms, Text};
use crate::vector::{Counts, Sparse};
use anyhow::Result;
use rayon::prelude::*;
use std::path::Path;

/// Everything is indexed by the documents of `prepared`.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    pub prepared: &'a Prepared,
    /// Documents by concepts.
    pub labels: &'a Sparse,
    pub concepts: &'a [Concept],
    pub ids: &'a [String],
}

#[derive(Debug)]
pub struct KeywordReport {
    /// How many labels the documents have between them.
    pub labels_used: usize,
    pub left_out: LeftOut,
}

pub fn read_corpus(corpus: &Path, settings: &Settings, progress: &Progress) -> Result<TaggedCorpus> {
    let keywords = &settings.keywords;
    let batches =
        source::open(corpus, &keywords.layout, records::Labels::Required, settings.reader(Job::Keywords, None)?)?;
    TaggedCorpus::read(corpus, batches, &keywords.vocab, &keywords.learning.text, progress)
}

/// Learns from a corpus file, or from a folder of documents with label files.
pub fn train(corpus: &Path, settings: &Settings, progress: &Progress) -> Result<(KeywordModel, KeywordReport)> {
    let TaggedCorpus { words, labels, concepts, left_out, ids } = read_corpus(corpus, settings, progress)?;
    let learning = &settings.keywords.learning;
    let prepared = Prepared::new(words, learning, Job::Keywords)?;
    let all = labels.all_rows();
    let model = KeywordModel::learn(
        Training { prepared: &prepared, labels: &labels, concepts: &concepts, ids: &ids },
        &all,
        &learning.rank,
        progress,
    )?;
    let labels_used = labels.column_counts(&all).iter().filter(|&&uses| uses > 0).count();
    Ok((model, KeywordReport { labels_used, left_out }))
}

impl KeywordModel {
    /// Learns from these documents of the training set, whatever their order. No I/O.
    pub fn learn(
        training: Training,
        documents: &[u32],
        settings: &RankSettings,
        progress: &Progress,
    ) -> Result<KeywordModel> {
        let Training { prepared, labels, concepts, ids } = training;
        let mut documents = documents.to_vec();
        let label_ids = |document: u32| labels.row(document as usize).iter().map(|label| label.id);
        let fingerprint = |document: u32| prepared.fingerprints[document as usize];
        let by_labels =
            |a: u32, b: u32| label_ids(a).cmp(label_ids(b)).then_with(|| ids[a as usize].cmp(&ids[b as usize]));
        documents.par_sort_unstable_by(|&a, &b| fingerprint(a).cmp(&fingerprint(b)).then_with(|| by_labels(a, b)));

        let names = (settings.method == Method::Blend).then(|| names(prepared, concepts));
        // Only exact copies are kept together: new documents have near copies too, and the blend must learn what those
        // are worth.
        let examples = Examples {
            job: Job::Keywords,
            counts: &prepared.counts,
            labels,
            groups: &prepared.fingerprints,
            documents: &documents,
            names: names.as_ref(),
        };
        let ranker = Ranker::fit(examples, settings, progress)?;

        let mut lengths: Vec<usize> = documents.iter().map(|&document| prepared.lengths[document as usize]).collect();
        lengths.sort_unstable();
        let length_at = |percent: usize| lengths.get(lengths.len() * percent / 100).copied().unwrap_or(0);
        // Even a model of bare titles gains from a first paragraph.
        const SHORTEST_EXTRACT: usize = 60;
        let extract = length_at(75).max(SHORTEST_EXTRACT);
        let about = About {
            rules: prepared.rules.clone(),
            documents: documents.len(),
            longest: 3 * length_at(99).max(extract),
            extract,
        };
        let ids =
            documents.iter().filter(|_| ranker.keeps_documents()).map(|&document| &ids[document as usize]).collect();
        Ok(KeywordModel { about, labels: Labels::new(concepts), engine: Engine::BuiltIn { ids, ranker } })
    }
}

fn names(prepared: &Prepared, concepts: &[Concept]) -> LabelNames {
    let (mut texts, mut labels) = (Vec::new(), Vec::new());
    for (label, concept) in concepts.iter().enumerate() {
        for name in [&concept.name].into_iter().chain(&concept.alternatives).filter(|name| !name.contains("://")) {
            texts.push(Text::from(without_qualifier(name)));
            labels.push(label as u32);
        }
    }
    LabelNames { counts: Counts::new(&Terms::of(&texts, &prepared.rules), prepared.counts.fields), labels }
}

/// Vocabularies tell homonyms apart as `Mercury (planet)` or `Bank <Finanzwesen>`, which no text spells out.
fn without_qualifier(name: &str) -> &str {
    name.split(['(', '<']).next().filter(|bare| !bare.trim().is_empty() && name.ends_with([')', '>'])).unwrap_or(name)
}

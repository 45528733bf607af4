//! A tree or a keyword corpus, read and split into words once, that can learn from any part of itself.

use super::folders::{self, Chances, Sorted};
use super::keywords::{self, Subset, Suggested};
use super::splits::{Card, Deck};
use super::{Basis, Evaluation, Figures};
use crate::corpus::tagged::{LeftOut, TaggedCorpus};
use crate::corpus::tree::Unlearnt;
use crate::corpus::{Learning, Prepared};
use crate::folders::Study;
use crate::folders::model::{FolderModel, Folds, Training, learn};
use crate::progress::Progress;
use crate::rank::Job;
use crate::settings::Settings;
use crate::text::{Terms, Words};
use crate::vector::Weighting;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// What was left out in reading.
#[derive(Default)]
pub struct Omitted {
    pub files: Vec<Unlearnt>,
    pub folders: Vec<(PathBuf, String)>,
    pub records: LeftOut,
}

impl Omitted {
    pub(super) fn taken_from(study: &mut Study) -> Omitted {
        let (files, folders) = (std::mem::take(&mut study.corpus.unlearnt), study.listing.unreadable.clone());
        Omitted { files, folders, ..Omitted::default() }
    }
}

pub struct Material {
    source: Source,
    counted: Counted,
    groups: Vec<u64>,
    deck: Deck,
    /// How many keywords a document gets.
    top: usize,
}

enum Source {
    Tree(Box<Study>),
    Corpus(Box<TaggedCorpus>),
}

/// The words, and their counts under each setting that a search varies: stemming, synonyms, and the fields of `auto`.
struct Counted {
    job: Job,
    words: Words,
    variants: [OnceLock<Prepared>; 8],
}

impl Counted {
    fn under(&self, learning: &Learning) -> Result<&Prepared> {
        let Learning { text, rank } = learning;
        let synonyms = text.use_synonyms && !text.synonyms.as_os_str().is_empty();
        let bits = [text.stemming, synonyms, rank.weighting == Weighting::Auto];
        let variant = &self.variants[bits.into_iter().fold(0, |number, bit| 2 * number + usize::from(bit))];
        if let Some(prepared) = variant.get() {
            return Ok(prepared);
        }
        let prepared = Prepared::new(self.words.clone(), learning, self.job)?;
        Ok(variant.get_or_init(|| prepared))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rigour {
    /// Just as `train` and then `classify` or `suggest` would work.
    Full,
    /// Without calibrating a tree or shortening long texts: enough to compare settings.
    Quick,
}

/// Those of a tree or those of a corpus, from one model or several.
#[derive(Default)]
pub(super) struct Answers {
    sorted: Vec<Sorted>,
    /// Each model's, with the place of its first document in `sorted`.
    chances: Vec<(usize, Chances)>,
    suggested: Vec<Suggested>,
}

impl Answers {
    pub fn append(&mut self, mut more: Answers) {
        self.chances.extend(more.chances.into_iter().map(|(first, chances)| (self.sorted.len() + first, chances)));
        self.sorted.append(&mut more.sorted);
        self.suggested.append(&mut more.suggested);
    }

    /// For each document, 1 for the right folder, or the share of its keywords that were found.
    pub fn scores(&self) -> Vec<f64> {
        let sorted = self.sorted.iter().map(|sorted| f64::from(sorted.is_right()));
        sorted.chain(self.suggested.iter().map(Suggested::recall)).collect()
    }
}

pub(super) struct Trained<'a> {
    material: &'a Material,
    prepared: &'a Prepared,
    rigour: Rigour,
    model: Model<'a>,
}

enum Model<'a> {
    Folders(&'a Study, Box<FolderModel>),
    Keywords(&'a TaggedCorpus, Box<Subset>),
}

impl Material {
    /// Writes nothing. The settings that it later learns with may differ from these in the method and its
    /// parameters, the weighting, stemming and the use of synonyms.
    pub fn read(
        subject: &Path,
        job: Job,
        settings: &Settings,
        top: usize,
        progress: &Progress,
    ) -> Result<(Material, Omitted)> {
        let (words, omitted, source) = match job {
            Job::Folders => {
                let mut study = Study::read(subject, settings, progress)?;
                ensure!(!study.examples.is_empty(), "{} has no readable documents in class folders", subject.display());
                (
                    std::mem::take(&mut study.corpus.words),
                    Omitted::taken_from(&mut study),
                    Source::Tree(Box::new(study)),
                )
            }
            Job::Keywords => {
                let mut corpus = crate::keywords::read_corpus(subject, settings, progress)?;
                let omitted = Omitted { records: std::mem::take(&mut corpus.left_out), ..Omitted::default() };
                (std::mem::take(&mut corpus.words), omitted, Source::Corpus(Box::new(corpus)))
            }
        };
        let counted = Counted { job, words, variants: Default::default() };
        // Copies are found under fixed settings, so that settings saved by `tune` give the same split again.
        let mut fixed = settings.learning(job).clone();
        (fixed.text.stemming, fixed.text.use_synonyms) = (true, false);
        let groups = counted.under(&fixed)?.near_copies();
        let deck = Deck::new(source.cards(&groups));
        Ok((Material { source, counted, groups, deck, top }, omitted))
    }

    pub fn job(&self) -> Job {
        self.counted.job
    }

    pub(super) fn deck(&self) -> &Deck {
        &self.deck
    }

    /// Counts the words ahead of work that is timed, or that would count them in several threads at once.
    pub(super) fn prepare(&self, settings: &Settings) -> Result<&Prepared> {
        self.counted.under(settings.learning(self.job()))
    }

    pub(super) fn learn(
        &self,
        settings: &Settings,
        documents: &[u32],
        rigour: Rigour,
        progress: &Progress,
    ) -> Result<Trained<'_>> {
        let prepared = self.prepare(settings)?;
        let model = match &self.source {
            Source::Tree(study) => {
                let training = Training { prepared, examples: &study.examples, groups: &self.groups };
                let folds = if rigour == Rigour::Full { Folds::Enough } else { Folds::None };
                learn(training, documents, &settings.folders, folds, progress)
                    .map(|learnt| Model::Folders(study, Box::new(learnt.model)))
            }
            Source::Corpus(corpus) => Subset::learn(corpus, prepared, documents, &settings.keywords, progress)
                .map(|subset| Model::Keywords(corpus, Box::new(subset))),
        };
        let model = model.context("cannot learn from the documents that are not held out")?;
        Ok(Trained { material: self, prepared, rigour, model })
    }

    pub(super) fn evaluation(&self, answers: Answers, basis: Basis) -> Result<Evaluation> {
        Ok(match &self.source {
            Source::Tree(study) => {
                let small = study.examples.iter().enumerate().filter(|(at, _)| self.deck.is_too_small(*at));
                let mut too_small: Vec<String> = small.map(|(_, example)| folders::name(&example.class)).collect();
                too_small.sort_unstable();
                too_small.dedup();
                let figures = Figures::Folders(folders::Figures::new(&answers.sorted, &answers.chances)?);
                Evaluation { too_small, ..Evaluation::of(basis, figures) }
            }
            Source::Corpus(corpus) => {
                let names: Vec<&str> = corpus.concepts.iter().map(|concept| &*concept.name).collect();
                let figures = keywords::Figures::new(&answers.suggested, &names, &corpus.labels, self.top)?;
                Evaluation::of(basis, Figures::Keywords(figures))
            }
        })
    }
}

impl Source {
    fn cards(&self, groups: &[u64]) -> Vec<Card> {
        let mut classes = rustc_hash::FxHashMap::default();
        let card = |(at, &group): (usize, &u64)| match self {
            Source::Tree(study) => {
                let (example, next) = (&study.examples[at], classes.len() as u32);
                let class = *classes.entry(&example.class).or_insert(next);
                let time = study.corpus.documents[at].stamp.modified.into();
                Card { group, class, time, is_evidence: example.is_evidence }
            }
            Source::Corpus(_) => Card { group, class: 0, time: at as i128, is_evidence: true },
        };
        groups.iter().enumerate().map(card).collect()
    }
}

impl Trained<'_> {
    /// All that the figures need.
    pub fn answer(&self, documents: &[u32]) -> Result<Answers> {
        let mut answers = self.best_answers(documents)?;
        if let Model::Folders(_, model) = &self.model {
            answers.chances.push((0, folders::chances(model, &self.prepared.counts, documents)));
        }
        Ok(answers)
    }

    /// As [`Answers::scores`], and quicker.
    pub fn scores(&self, documents: &[u32]) -> Result<Vec<f64>> {
        Ok(self.best_answers(documents)?.scores())
    }

    fn best_answers(&self, documents: &[u32]) -> Result<Answers> {
        let (counts, top) = (&self.prepared.counts, self.material.top);
        let mut answers = Answers::default();
        match &self.model {
            Model::Folders(study, model) => answers.sorted = folders::sort(model, study, counts, documents)?,
            Model::Keywords(corpus, subset) => {
                let model = &subset.model;
                let ranked = if self.rigour == Rigour::Quick {
                    model.rank(counts, documents, top)?
                } else {
                    let (_, counts) =
                        model.count(Terms::new(self.material.counted.words.select(documents), model.rules()))?;
                    model.rank(&counts, &counts.rows.all_rows(), top)?
                };
                answers.suggested = subset.answers(corpus, documents, ranked);
            }
        }
        Ok(answers)
    }
}

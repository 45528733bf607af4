//! A keyword model: one file, and the suggestions that it gives.

use super::Labels;
use super::opensearch::{Address, IndexName, Neighbour, Remote};
use crate::rank::{Method, Ranker, Reasons};
use crate::settings::Settings;
use crate::store::{self, Access, Kind, Loading, Stored, Strings};
use crate::text::{Language, Terms, Text, TextRules, opening};
use crate::vector::{Counts, Entry};
use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use std::path::Path;

/// What a model knows of its training texts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct About {
    pub rules: TextRules,
    pub documents: usize,
    /// A text with more terms than this is judged by its first `extract` terms. With OpenSearch, bytes.
    pub longest: usize,
    pub extract: usize,
}

pub struct KeywordModel {
    pub(super) about: About,
    pub(super) labels: Labels,
    pub(super) engine: Engine,
}

#[allow(clippy::large_enum_variant, reason = "there is one for each model")]
pub(super) enum Engine {
    /// `ids` are those of the training documents, where the method can find the nearest.
    BuiltIn {
        ids: Strings,
        ranker: Ranker,
    },
    Remote(Box<Remote>),
}

/// How many suggestions a text gets.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// At most this many; ten by default.
    pub top: usize,
    /// The least score.
    pub threshold: Option<f32>,
}

impl Default for Limit {
    fn default() -> Limit {
        Limit { top: 10, threshold: None }
    }
}

/// One keyword for a text.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Suggestion<'a> {
    /// The label's id.
    pub label: &'a str,
    /// Its preferred name in the vocabulary, or else its id.
    pub name: &'a str,
    /// Its code in a classification, if the vocabulary gives one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notation: Option<&'a str>,
    /// With the default method, the probability that the label is right.
    pub score: f32,
    /// Its place among the model's labels.
    #[serde(skip)]
    pub(crate) number: usize,
}

impl KeywordModel {
    pub fn load(path: &Path, loading: Loading) -> Result<KeywordModel> {
        ensure!(
            path.exists(),
            "there is no model {0}; make it with `docsort train CORPUS --model {0}`",
            path.display()
        );
        ensure!(!path.is_dir(), "{} is a folder; name the file that `docsort train CORPUS` wrote", path.display());
        store::load(path, Kind::KeywordModel, loading, |from| {
            let (about, labels, is_built_in) = (from.value()?, Labels(Strings::load(from)?), from.value()?);
            let engine = if is_built_in {
                Engine::BuiltIn { ids: Strings::load(from)?, ranker: Ranker::load(from)? }
            } else {
                Engine::Remote(Box::new(Remote::load(from)?))
            };
            let ranked = match &engine {
                Engine::BuiltIn { ranker, .. } => ranker.labels(),
                Engine::Remote(remote) => remote.labels(),
            };
            ensure!(ranked == labels.count(), "its labels do not match");
            Ok(KeywordModel { about, labels, engine })
        })
    }

    pub fn save(&self, path: &Path, access: Access) -> Result<()> {
        let staged = store::stage_container(path, Kind::KeywordModel, access, |out| {
            out.value(&self.about)?;
            self.labels.0.save(out)?;
            out.value(&self.ranker().is_ok())?;
            match &self.engine {
                Engine::BuiltIn { ids, ranker } => ids.save(out).and_then(|()| ranker.save(out)),
                Engine::Remote(remote) => remote.save(out),
            }
        });
        staged?.commit()
    }

    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// Checks that a model's OpenSearch index can be reached, at this address and by this name where they are given.
    pub fn connect(&mut self, address: Option<Address>, index: Option<IndexName>) -> Result<()> {
        match &mut self.engine {
            Engine::Remote(remote) => remote.connect(address, index),
            Engine::BuiltIn { .. } if address.is_none() && index.is_none() => Ok(()),
            Engine::BuiltIn { .. } => bail!("it was trained without OpenSearch; drop --opensearch and --index"),
        }
    }

    pub fn ranker(&self) -> Result<&Ranker> {
        match &self.engine {
            Engine::BuiltIn { ranker, .. } => Ok(ranker),
            Engine::Remote(_) => bail!("a model in OpenSearch does not number its terms; drop --model"),
        }
    }

    pub fn rules(&self) -> &TextRules {
        &self.about.rules
    }

    pub fn language(&self) -> Language {
        self.about.rules.language
    }

    pub fn method(&self) -> Method {
        self.ranker().map_or(Method::Knn, Ranker::method)
    }

    /// The settings with which another corpus gives the words that this model expects.
    pub fn applied_to(&self, settings: &Settings) -> Settings {
        let mut settings = settings.clone();
        settings.keywords.learning.text.patterns = self.rules().patterns.clone().into();
        settings
    }

    /// How many documents it learnt from.
    pub fn documents(&self) -> usize {
        self.about.documents
    }

    /// Counts texts as the model sees them: one that is much longer than its training texts by its opening.
    pub fn count(&self, mut terms: Terms) -> Result<(Terms, Counts)> {
        let long = terms.documents.iter_mut().filter(|tokens| tokens.body().len() > self.about.longest);
        long.for_each(|tokens| tokens.truncate_body(self.about.extract));
        let counts = Counts::new(&terms, self.ranker()?.space().fields());
        Ok((terms, counts))
    }

    fn count_texts(&self, texts: &[&str]) -> Result<(Terms, Counts)> {
        self.count(Terms::of(&texts.iter().map(|&text| Text::from(text)).collect::<Vec<_>>(), self.rules()))
    }

    /// The part of a text that OpenSearch is asked about.
    fn extract<'a>(&self, text: &'a str) -> &'a str {
        let is_long = text.len() > self.about.longest;
        opening(if is_long { &text[..text.floor_char_boundary(self.about.extract)] } else { text })
    }

    /// The best labels of these documents, by number. A text with too few known words gets none.
    pub fn rank(&self, counts: &Counts, documents: &[u32], top: usize) -> Result<Vec<Vec<Entry>>> {
        let rankings = self.ranker()?.rank(counts, documents, top).into_iter();
        Ok(rankings.map(|ranking| if ranking.baseless { Vec::new() } else { ranking.labels }).collect())
    }

    /// Suggestions for each text, best first. Texts given together are quicker than one by one.
    pub fn suggest(&self, texts: &[&str], limit: Limit) -> Result<Vec<Vec<Suggestion<'_>>>> {
        let ranked = if let Engine::Remote(remote) = &self.engine {
            remote.rank(&Vec::from_iter(texts.iter().map(|text| self.extract(text))), self.documents(), limit.top)?
        } else {
            let (_, counts) = self.count_texts(texts)?;
            self.rank(&counts, &counts.rows.all_rows(), limit.top)?
        };
        Ok(ranked.iter().map(|ranked| self.named(ranked, limit)).collect())
    }

    /// Suggestions for one text, each with the words behind it.
    pub fn explain(&self, text: &str, limit: Limit) -> Result<Vec<(Suggestion<'_>, Reasons)>> {
        if let Engine::Remote(remote) = &self.engine {
            let neighbours = remote.neighbours(self.extract(text))?;
            let suggestions = self.named(&remote.vote(&neighbours, self.documents(), limit.top), limit);
            let reasons = |suggestion: &Suggestion| Neighbour::reasons(&neighbours, suggestion.number);
            return Ok(suggestions.iter().map(|suggestion| (suggestion.clone(), reasons(suggestion))).collect());
        }
        let (ranker, (terms, counts)) = (self.ranker()?, self.count_texts(&[text])?);
        let with_reasons = |suggestion: Suggestion<'_>| ranker.reasons(&terms, &counts, 0, suggestion.number as u32);
        let suggestions = self.named(&self.rank(&counts, &[0], limit.top)?.concat(), limit);
        Ok(suggestions.into_iter().map(|suggestion| (suggestion.clone(), with_reasons(suggestion))).collect())
    }

    /// The ids of the training documents most like this text, with their similarities, where the method keeps them.
    pub fn similar(&self, text: &str, top: usize) -> Result<Vec<(String, f32)>> {
        Ok(match &self.engine {
            Engine::BuiltIn { ids, ranker } => {
                let neighbours = ranker.neighbours(&self.count_texts(&[text])?.1, 0);
                neighbours.iter().take(top).map(|near| (ids.get(near.index()).to_owned(), near.value)).collect()
            }
            Engine::Remote(remote) => {
                let neighbours = remote.neighbours(self.extract(text))?;
                neighbours.into_iter().take(top).map(|near| (near.id, near.similarity)).collect()
            }
        })
    }

    fn named(&self, ranked: &[Entry], limit: Limit) -> Vec<Suggestion<'_>> {
        let suggestion = |entry: &Entry| {
            let label = self.labels.get(entry.index());
            Suggestion {
                label: label.id,
                name: label.name,
                notation: label.notation,
                score: entry.value,
                number: entry.index(),
            }
        };
        ranked.iter().filter(|entry| limit.threshold.is_none_or(|least| entry.value >= least)).map(suggestion).collect()
    }
}

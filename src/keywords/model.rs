//! A keyword model: one file, and the suggestions that it gives.

use super::Labels;
use crate::rank::{Method, Ranker, Reasons};
use crate::settings::Settings;
use crate::store::{self, Access, Kind, Loading, Stored, Strings};
use crate::text::{Language, Terms, Text, TextRules};
use crate::vector::{Counts, Entry};
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use std::path::Path;

/// What a model knows of its training texts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct About {
    pub rules: TextRules,
    pub documents: usize,
    /// A text with more terms than this is judged by its first `extract` terms.
    pub longest: usize,
    pub extract: usize,
}

pub struct KeywordModel {
    pub(super) about: About,
    pub(super) labels: Labels,
    /// Of the training documents, where the method can find the nearest.
    pub(super) ids: Strings,
    pub(super) ranker: Ranker,
}

/// How many suggestions a text gets.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub top: usize,
    /// The least score.
    pub threshold: Option<f32>,
}

impl Default for Limit {
    fn default() -> Limit {
        Limit { top: 10, threshold: None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Suggestion<'a> {
    /// The label's id.
    pub label: &'a str,
    pub name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notation: Option<&'a str>,
    /// With the default method, the probability that the label is right.
    pub score: f32,
    /// Its place among the model's labels.
    #[serde(skip)]
    pub number: usize,
}

impl KeywordModel {
    pub fn load(path: &Path, loading: Loading) -> Result<KeywordModel> {
        ensure!(
            path.exists(),
            "there is no model {0}; make it with `docsort train CORPUS --model {0}`",
            path.display()
        );
        store::load(path, Kind::KeywordModel, loading, |from| {
            let model = KeywordModel {
                about: from.value()?,
                labels: Labels(Strings::load(from)?),
                ids: Strings::load(from)?,
                ranker: Ranker::load(from)?,
            };
            ensure!(model.ranker.labels() == model.labels.count(), "its labels do not match");
            Ok(model)
        })
    }

    pub fn save(&self, path: &Path, access: Access) -> Result<()> {
        let staged = store::stage_container(path, Kind::KeywordModel, access, |out| {
            out.value(&self.about)?;
            self.labels.0.save(out)?;
            self.ids.save(out)?;
            self.ranker.save(out)
        });
        staged?.commit()
    }

    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    pub fn ranker(&self) -> &Ranker {
        &self.ranker
    }

    pub fn rules(&self) -> &TextRules {
        &self.about.rules
    }

    pub fn language(&self) -> Language {
        self.about.rules.language
    }

    pub fn method(&self) -> Method {
        self.ranker.method()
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
    pub fn count(&self, mut terms: Terms) -> (Terms, Counts) {
        let long = terms.documents.iter_mut().filter(|tokens| tokens.body().len() > self.about.longest);
        long.for_each(|tokens| tokens.truncate_body(self.about.extract));
        let counts = Counts::new(&terms, self.ranker.space().fields());
        (terms, counts)
    }

    fn count_texts(&self, texts: &[&str]) -> (Terms, Counts) {
        self.count(Terms::of(&texts.iter().map(|&text| Text::from(text)).collect::<Vec<_>>(), self.rules()))
    }

    /// The best labels of these documents, by number. A text with too few known words gets none.
    pub fn rank(&self, counts: &Counts, documents: &[u32], top: usize) -> Vec<Vec<Entry>> {
        self.ranker
            .rank(counts, documents, top)
            .into_iter()
            .map(|ranking| if ranking.baseless { Vec::new() } else { ranking.labels })
            .collect()
    }

    /// Suggestions for each text, best first. Texts given together are quicker than one by one.
    pub fn suggest(&self, texts: &[&str], limit: Limit) -> Result<Vec<Vec<Suggestion<'_>>>> {
        let (_, counts) = self.count_texts(texts);
        Ok(self
            .rank(&counts, &counts.rows.all_rows(), limit.top)
            .iter()
            .map(|ranked| self.named(ranked, limit))
            .collect())
    }

    /// Suggestions for one text, each with the words behind it.
    pub fn explain(&self, text: &str, limit: Limit) -> Result<Vec<(Suggestion<'_>, Reasons)>> {
        let (terms, counts) = self.count_texts(&[text]);
        let with_reasons =
            |suggestion: Suggestion<'_>| self.ranker.reasons(&terms, &counts, 0, suggestion.number as u32);
        let suggestions = self.named(&self.rank(&counts, &[0], limit.top).concat(), limit);
        Ok(suggestions.into_iter().map(|suggestion| (suggestion.clone(), with_reasons(suggestion))).collect())
    }

    /// The ids of the training documents most like this text, with their similarities, where the method keeps them.
    pub fn similar(&self, text: &str, top: usize) -> Vec<(&str, f32)> {
        let neighbours = self.ranker.neighbours(&self.count_texts(&[text]).1, 0);
        neighbours.iter().take(top).map(|near| (self.ids.get(near.index()), near.value)).collect()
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

//! Traces a score back to the document's own words, and finds the documents most like it.

use super::Ranker;
use super::index::Index;
use super::scorer::Scorer;
use crate::text::Terms;
use crate::vector::{Counts, Entry, Space, Weighting, keys_by_position};
use rustc_hash::FxHashMap;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reason {
    /// As the document first spells it.
    pub word: String,
    /// Positive speaks for the label.
    pub contribution: f32,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Reasons {
    /// Strongest for first, strongest against last.
    pub words: Vec<Reason>,
    /// The part of the score that no word gives.
    pub bias: f32,
    /// The label's score, which `bias` and the contributions add up to. Only linear methods have one.
    pub score: Option<f32>,
}

impl Ranker {
    pub fn keeps_documents(&self) -> bool {
        self.scorer.knn().is_some()
    }

    /// The nearest training documents, by their place among the examples, where the method keeps them.
    pub fn neighbours(&self, counts: &Counts, document: u32) -> Vec<Entry> {
        self.scorer.knn().map_or_else(Vec::new, |knn| knn.neighbours(self.space.vectors(counts, &[document]).row(0)))
    }

    /// Why `label` scores as it does for one document of `terms`, which `counts` counted.
    pub fn reasons(&self, terms: &Terms, counts: &Counts, document: u32, label: u32) -> Reasons {
        let vectors = self.space.vectors(counts, &[document]);
        let vector = vectors.row(0);
        let linear = self.scorer.linear_terms(vector, label);
        let adds_up = linear.is_some() && !matches!(self.scorer, Scorer::Blend(_));
        let (weights, bias) = linear.unwrap_or_else(|| (self.scorer.similarity_terms(vector, label), 0.0));
        let share =
            |(term, weight): (&Entry, f32)| (self.space.dictionary.keys()[term.index()], (term.value * weight, 0.0f32));
        let mut features: FxHashMap<u64, (f32, f32)> = vector.iter().zip(weights).map(share).collect();

        // A 4-gram or a pair comes from several words, which share what it gives.
        let sources = keys_by_position(terms, document as usize, counts.fields);
        for (key, _) in &sources {
            features.entry(*key).and_modify(|(_, sources)| *sources += 1.0);
        }
        let (mut places, mut words) = (FxHashMap::default(), Vec::new());
        for (key, word) in sources {
            let Some((contribution, sources)) = features.get(&key) else { continue };
            let term = &terms.terms[word as usize];
            let place = *places.entry(term.hash).or_insert_with(|| {
                words.push(Reason { word: term.spelling.to_string(), contribution: 0.0 });
                words.len() - 1
            });
            words[place].contribution += contribution / sources;
        }
        words.retain(|reason| reason.contribution != 0.0);
        words.sort_by(|a, b| b.contribution.total_cmp(&a.contribution));
        let score = adds_up.then(|| bias + words.iter().map(|reason| reason.contribution).sum::<f32>());
        Reasons { words, bias, score }
    }
}

/// The documents of `counts` most like its last one, with their TF-IDF cosines.
pub fn similar_documents(counts: &Counts, top: usize) -> Vec<Entry> {
    let all = counts.rows.all_rows();
    let Some((&last, known)) = all.split_last() else { return Vec::new() };
    let vectors = Space::fit(counts, known, None, Weighting::Tfidf).vectors(counts, &all);
    Index::new(&vectors, known, usize::MAX).search(vectors.row(last as usize), top, usize::MAX)
}

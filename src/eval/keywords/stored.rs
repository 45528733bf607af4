//! Scores a stored keyword model, by asking it just as `suggest` does.

use super::{Figures, Suggested};
use crate::corpus::records::Labels;
use crate::corpus::tagged::{LeftOut, source};
use crate::corpus::vocabulary::Concept;
use crate::eval::{self, Basis, Evaluation, Omitted};
use crate::keywords::{KeywordModel, Limit};
use crate::progress::Progress;
use crate::rank::Job;
use crate::settings::Settings;
use crate::vector::{Entry, Sparse};
use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use std::path::Path;

/// A right label that the model lacks is a miss.
pub fn score_model(
    corpus: &Path,
    model: &KeywordModel,
    settings: &Settings,
    top: usize,
    progress: &Progress,
) -> Result<(Evaluation, Omitted)> {
    let reader = settings.reader(Job::Keywords, Some(model.language()))?;
    let batches = source::open(corpus, &settings.keywords.layout, Labels::Required, reader)?;
    let (mut all, mut left_out) = (Vec::new(), LeftOut::default());
    // The corpus's labels as it spells them. Until all are known, documents refer to them by their place here.
    let (mut spelt, mut places) = (Vec::new(), FxHashMap::default());
    progress.start("suggesting", 0);
    source::for_each_batch(batches, |batch| {
        progress.advance(batch.records.len());
        let records = left_out.sift(corpus, batch);
        let texts: Vec<&str> = records.iter().map(|record| &*record.text).collect();
        let answers = model.suggest(&texts, Limit { top, threshold: None })?;
        for (record, suggestions) in records.into_iter().zip(answers) {
            let place = |label: String| {
                *places.entry(label).or_insert_with_key(|label| {
                    spelt.push(Concept { id: label.clone(), name: label.clone(), ..Concept::default() });
                    spelt.len() as u32 - 1
                })
            };
            all.push(Suggested {
                id: record.id,
                right: record.labels.into_iter().map(place).collect(),
                ranked: suggestions.iter().map(|suggestion| suggestion.number as u32).collect(),
                confidence: suggestions.first().map_or(f32::MIN, |suggestion| suggestion.score),
            });
        }
        Ok(())
    })?;

    let mut names: Vec<&str> = model.labels().iter().map(|label| label.name).collect();
    let mut numbers = Vec::new();
    for (known, concept) in model.labels().numbers_of(&spelt).into_iter().zip(&spelt) {
        numbers.push(known.unwrap_or(names.len()) as u32);
        names.extend(known.is_none().then_some(&*concept.name));
    }
    let mut labels = Sparse::new(names.len());
    for Suggested { right, .. } in &mut all {
        right.iter_mut().for_each(|label| *label = numbers[*label as usize]);
        right.sort_unstable();
        right.dedup();
        labels.push(right.iter().map(|&id| Entry { id, value: 1.0 }));
    }
    let mut figures =
        Figures::new(&all, &names, &labels, top).with_context(|| format!("cannot use {}", corpus.display()))?;
    figures.unknown_uses = labels.entries().iter().filter(|label| label.index() >= model.labels().count()).count();
    let omitted = Omitted { records: left_out, ..Omitted::default() };
    Ok((Evaluation::of(Basis::Model, eval::Figures::Keywords(figures)), omitted))
}

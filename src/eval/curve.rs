//! The learning curve: the score against the number of examples.

use super::material::{Material, Rigour};
use super::splits::Split;
use crate::measure::Score;
use crate::progress::Progress;
use crate::settings::{Settings, table_of};
use crate::vector::Weighting;
use anyhow::Result;
use clap::ValueEnum;
use serde::Serialize;
use toml::Value;

/// Each point has twice the examples of the one before.
const MOST_POINTS: usize = 8;
const FEWEST_EXAMPLES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Compare {
    /// A curve for each weighting
    Weighting,
    /// A curve with stemming, and one without
    Stemming,
}

#[derive(Clone, Debug, Serialize)]
pub struct Curve {
    /// The settings that set it apart; empty where nothing is compared.
    pub name: String,
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Point {
    pub examples: usize,
    #[serde(flatten)]
    pub score: Score,
}

impl Compare {
    /// Each choice's name, and the setting that makes it.
    pub(super) fn choices(self) -> Result<Vec<(String, &'static str, Value)>> {
        let weighting = |weighting: &Weighting| {
            let value = Value::try_from(weighting)?;
            Ok((value.as_str().unwrap_or_default().to_owned(), "weighting", value))
        };
        let stemming = |(name, on): (&str, bool)| (name.to_owned(), "stemming", on.into());
        match self {
            Compare::Weighting => Weighting::value_variants().iter().map(weighting).collect(),
            Compare::Stemming => Ok([("stemming", true), ("no stemming", false)].map(stemming).into()),
        }
    }
}

/// One curve for each combination of what is compared. Every point is scored on the same held-out documents.
pub fn learning_curves(
    material: &Material,
    settings: &Settings,
    (split, seed): (Split, u64),
    compare: &[Compare],
    progress: &Progress,
) -> Result<Vec<Curve>> {
    let mut variants = vec![(Vec::new(), settings.clone())];
    for compared in Compare::value_variants().iter().filter(|compared| compare.contains(compared)) {
        for (names, settings) in std::mem::take(&mut variants) {
            for (name, key, value) in compared.choices()? {
                let mut settings = settings.clone();
                settings.set(&format!("{}.{key}", table_of(material.job())), value)?;
                variants.push(([&names[..], &[name]].concat(), settings));
            }
        }
    }
    let (deck, quiet) = (material.deck(), Progress::default());
    let folds = deck.folds(split, seed)?;
    let most = folds.iter().map(|fold| fold.learn.len()).min().unwrap_or(0);
    let points =
        (1..MOST_POINTS).take_while(|halvings| most >> halvings >= FEWEST_EXAMPLES.max(deck.classes())).count() + 1;
    progress.start("learning curve", variants.len() * points * folds.len());
    let point = |settings: &Settings, halvings: usize| {
        let (mut scores, mut examples) = (Vec::new(), 0);
        for fold in &folds {
            let sample = deck.sample(&fold.learn, fold.learn.len() >> halvings, seed);
            scores.extend(material.learn(settings, &sample, Rigour::Full, &quiet)?.scores(&fold.judge)?);
            examples += sample.len();
            progress.advance(1);
        }
        Ok(Point { examples: examples / folds.len(), score: Score::of(&scores) })
    };
    let curve = |(names, settings): (Vec<String>, Settings)| {
        let points = (0..points).rev().map(|halvings| point(&settings, halvings)).collect::<Result<_>>()?;
        Ok(Curve { name: names.join(", "), points })
    };
    variants.into_iter().map(curve).collect()
}

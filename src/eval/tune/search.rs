//! The search for one method's settings: first each choice in turn, then the numeric parameters together.

use super::{Plan, ranges};
use crate::eval::Compare;
use crate::eval::material::{Material, Rigour};
use crate::measure::mean;
use crate::progress::Progress;
use crate::rank::{Method, Parameter, Votes};
use crate::settings::{Settings, table_of};
use anyhow::{Context, Result};
use clap::ValueEnum;
use rayon::prelude::*;
use toml::{Table, Value};

/// A trial with no hit in this many documents is dropped.
const PROBE: usize = 25;
const MOST_MOVES: usize = 2;

pub struct Found {
    pub best: Settings,
    pub trials: usize,
    pub dropped: usize,
    pub stopped_early: bool,
}

pub struct Search<'a> {
    material: &'a Material,
    learn: &'a [u32],
    judge: &'a [u32],
    plan: &'a Plan<'a>,
    progress: &'a Progress,
    tried: Vec<Settings>,
    /// That of `found.best`, once a trial has ended with one.
    best_score: Option<f64>,
    found: Found,
}

enum Trial {
    Scored(f64),
    Dropped,
    NotRun,
}

/// Keys of the job's table, and their new values.
type Changes = Vec<(&'static str, Value)>;

impl<'a> Search<'a> {
    pub fn new(
        material: &'a Material,
        (learn, judge): (&'a [u32], &'a [u32]),
        plan: &'a Plan,
        start: &Settings,
        progress: &'a Progress,
    ) -> Search<'a> {
        let found = Found { best: start.clone(), trials: 0, dropped: 0, stopped_early: false };
        Search { material, learn, judge, plan, progress, tried: Vec::new(), best_score: None, found }
    }

    pub fn run(mut self) -> Result<Found> {
        for mut choices in self.choices()? {
            choices.retain(|(key, _)| self.plan.is_free(key));
            self.try_all(choices.into_iter().map(|choice| vec![choice]))?;
        }
        let job = self.material.job();
        let mut parameters = self.found.best.learning(job).rank.parameters().to_vec();
        parameters.retain(|parameter| self.plan.is_free(parameter.name));
        let mut random = fastrand::Rng::with_seed(self.plan.seed);
        for _ in 0..=MOST_MOVES {
            let setting = |(parameter, value): (&Parameter, f64)| {
                (parameter.name, if parameter.whole { Value::from(value as i64) } else { value.into() })
            };
            let points = ranges::points(&parameters, &mut random);
            self.try_all(points.into_iter().map(|point| parameters.iter().zip(point).map(setting).collect()))?;
            let best = Table::try_from(&self.found.best.learning(job).rank)?;
            let mut moved = false;
            for parameter in &mut parameters {
                let value = best.get(parameter.name).cloned().context("a parameter has no setting")?;
                moved |= ranges::follow(parameter, value.try_into()?);
            }
            if !moved {
                break;
            }
        }
        Ok(self.found)
    }

    /// For each setting that is no number, its values.
    fn choices(&self) -> Result<Vec<Changes>> {
        let learning = self.found.best.learning(self.material.job());
        let mut choices = Vec::new();
        for compared in Compare::value_variants() {
            choices.push(compared.choices()?.into_iter().map(|(_, key, value)| (key, value)).collect());
        }
        if !learning.text.synonyms.as_os_str().is_empty() {
            choices.push([true, false].map(|on| ("use_synonyms", on.into())).into());
        }
        if matches!(learning.rank.method, Method::Knn | Method::Vote) {
            let votes = Votes::value_variants().iter().map(|votes| Ok(("votes", Value::try_from(votes)?)));
            choices.push(votes.collect::<Result<_>>()?);
        }
        Ok(choices)
    }

    /// Tries these changes to the best settings so far, which stay the best unless one does better.
    fn try_all(&mut self, all: impl Iterator<Item = Changes>) -> Result<()> {
        let (table, first_new) = (table_of(self.material.job()), self.tried.len());
        for changes in std::iter::once(Vec::new()).chain(all) {
            let mut settings = self.found.best.clone();
            settings.set_all(changes.into_iter().map(|(key, value)| (format!("{table}.{key}"), value)))?;
            if !self.tried.contains(&settings) {
                self.tried.push(settings);
            }
        }
        let new = &self.tried[first_new..];
        for settings in new.iter().take_while(|_| !self.plan.is_over()) {
            self.material.prepare(settings)?;
        }
        self.progress.start("trying settings", new.len());
        let trials: Vec<Trial> =
            new.par_iter().with_max_len(1).map(|settings| self.trial(settings)).collect::<Result<_>>()?;
        // Without the score of the starting settings, there is nothing to compare with.
        let comparable = first_new > 0 || !matches!(trials.first(), Some(Trial::NotRun));
        for (settings, trial) in new.iter().zip(trials) {
            self.found.trials += usize::from(!matches!(trial, Trial::NotRun));
            match trial {
                Trial::Scored(score) if comparable && self.best_score.is_none_or(|best| score > best) => {
                    (self.found.best, self.best_score) = (settings.clone(), Some(score));
                }
                Trial::Scored(_) => {}
                Trial::Dropped => self.found.dropped += 1,
                Trial::NotRun => self.found.stopped_early = true,
            }
        }
        Ok(())
    }

    fn trial(&self, settings: &Settings) -> Result<Trial> {
        if self.plan.is_over() {
            return Ok(Trial::NotRun);
        }
        let model = self.material.learn(settings, self.learn, Rigour::Quick, &Progress::default())?;
        self.progress.advance(1);
        let (first, rest) = self.judge.split_at(PROBE.min(self.judge.len()));
        let mut scores = model.scores(first)?;
        if first.len() == PROBE && scores.iter().all(|&score| score == 0.0) {
            return Ok(Trial::Dropped);
        }
        scores.extend(model.scores(rest)?);
        Ok(Trial::Scored(mean(scores)))
    }
}

//! Compares the methods and searches their settings: trains on one part, chooses on a second, reports on a third.

mod ranges;
mod save;
mod search;

pub use save::{changes, check_saveable, save};

use super::material::{Material, Rigour, Trained};
use super::splits::Split;
use super::{Basis, Evaluation};
use crate::measure::{Score, differ_clearly};
use crate::progress::Progress;
use crate::rank::{Job, Kernel, Method};
use crate::settings::{Settings, table_of};
use anyhow::Result;
use clap::ValueEnum;
use search::Search;
use serde::Serialize;
use serde_json::{Value, json};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;
use toml::Table;

/// Trials learn from a third of the first part, within these limits, and are judged on a sample of the second.
/// Each method's best is then trained and judged in full.
const TRIAL_EXAMPLES: [usize; 2] = [2000, 10_000];
const TRIAL_ANSWERS: usize = 1000;

pub struct Plan<'a> {
    /// The keys of settings that are not searched. With `method`, no other method is tried.
    pub fixed: Vec<String>,
    pub seed: u64,
    /// Whether every trial uses all the documents of its parts.
    pub thorough: bool,
    /// Once this has passed, or `interrupted` is set, no further trial starts.
    pub deadline: Option<Instant>,
    pub interrupted: &'a AtomicBool,
}

impl Plan<'_> {
    fn is_over(&self) -> bool {
        self.interrupted.load(Relaxed) || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    fn is_free(&self, key: &str) -> bool {
        !self.fixed.iter().any(|fixed| fixed == key)
    }
}

/// One method at the best settings that were found for it.
#[derive(Clone, Debug, Serialize)]
pub struct Contender {
    pub method: Method,
    /// How it differs from the starting settings, apart from the method.
    #[serde(rename = "settings")]
    pub changes: Table,
    /// On the part for choosing.
    pub score: Score,
    /// The same before the search.
    pub untuned: f64,
    /// To train once and answer.
    pub seconds: f64,
    pub trials: usize,
    /// The trials that had no hit in their first documents.
    pub dropped: usize,
}

pub struct Tuning {
    /// The winner first, then by score.
    pub contenders: Vec<Contender>,
    /// The winner's.
    pub settings: Settings,
    /// The winner on the part for reporting.
    pub evaluation: Evaluation,
    /// The starting settings on that part. None where they won.
    pub default: Option<Score>,
    pub within_noise: bool,
    /// The sizes of the parts for training, choosing and reporting.
    pub parts: [usize; 3],
    pub stopped_early: bool,
}

/// Settings, trained on the whole first part and scored on the whole second.
struct Entrant<'a> {
    settings: Settings,
    model: Trained<'a>,
    contender: Contender,
}

/// Searches from the settings `start`, which are always scored and win every tie.
pub fn tune(material: &Material, start: &Settings, plan: &Plan, progress: &Progress) -> Result<Tuning> {
    let (job, deck) = (material.job(), material.deck());
    let parts = deck.three_parts(plan.seed)?;
    let enter = |settings: Settings| -> Result<Entrant> {
        material.prepare(&settings)?;
        let began = Instant::now();
        let model = material.learn(&settings, &parts.learn, Rigour::Full, &Progress::default())?;
        let score = Score::of(&model.scores(&parts.choose)?);
        let (method, seconds) = (settings.learning(job).rank.method, began.elapsed().as_secs_f64());
        let mut changes = changes(start, &settings, job)?;
        changes.remove("method");
        let contender = Contender { method, changes, score, untuned: score.value, seconds, trials: 1, dropped: 0 };
        Ok(Entrant { settings, model, contender })
    };
    let rivals = rivals(start, job, plan)?;
    progress.start("comparing the methods", rivals.len() + 1);
    let default = enter(start.clone())?;
    let mut podium = Podium { to_beat: default.contender.score.value, winner: None };
    let mut field = vec![(start.clone(), default.contender.clone())];
    let mut stopped_early = false;
    for settings in rivals {
        progress.advance(1);
        stopped_early = plan.is_over();
        if !stopped_early {
            field.push((settings.clone(), podium.offer(enter(settings)?)));
        }
    }

    let sample = (parts.learn.len() / 3).clamp(TRIAL_EXAMPLES[0], TRIAL_EXAMPLES[1]);
    let (examples, answers) = if plan.thorough { (usize::MAX, usize::MAX) } else { (sample, TRIAL_ANSWERS) };
    let learn = deck.sample(&parts.learn, examples.max(deck.classes()), plan.seed);
    let judge = &parts.choose[..parts.choose.len().min(answers)];
    // The most promising first, in case time runs out.
    field.sort_by(|a, b| b.1.score.value.total_cmp(&a.1.score.value));
    for (settings, contender) in &mut field {
        let found = Search::new(material, (&learn, judge), plan, settings, progress).run()?;
        stopped_early |= found.stopped_early;
        if found.best != *settings {
            let tuned = podium.offer(enter(found.best)?);
            if tuned.score.value > contender.score.value {
                *contender = Contender { untuned: contender.untuned, ..tuned };
            }
        }
        (contender.trials, contender.dropped) = (found.trials.max(1), found.dropped);
    }

    let winner = podium.winner.as_ref().unwrap_or(&default);
    let mut contenders: Vec<Contender> = field.into_iter().map(|(_, contender)| contender).collect();
    contenders.sort_by(|a, b| b.score.value.total_cmp(&a.score.value));
    contenders.sort_by_key(|contender| contender.method != winner.contender.method);
    let answers = winner.model.answer(&parts.report)?;
    let beaten = podium.winner.as_ref().map(|_| default.model.scores(&parts.report)).transpose()?;
    Ok(Tuning {
        contenders,
        settings: winner.settings.clone(),
        default: beaten.as_deref().map(Score::of),
        within_noise: beaten.is_none_or(|beaten| !differ_clearly(&answers.scores(), &beaten)),
        evaluation: material
            .evaluation(answers, Basis::HeldOut { split: Split::Tune, rounds: 1, learnt: parts.learn.len() })?,
        parts: [parts.learn.len(), parts.choose.len(), parts.report.len()],
        stopped_early,
    })
}

/// Keeps the best model so far, so that the end needs no further training.
struct Podium<'a> {
    to_beat: f64,
    winner: Option<Entrant<'a>>,
}

impl<'a> Podium<'a> {
    fn offer(&mut self, entrant: Entrant<'a>) -> Contender {
        let contender = entrant.contender.clone();
        if contender.score.value > self.to_beat {
            *self = Podium { to_beat: contender.score.value, winner: Some(entrant) };
        }
        contender
    }
}

/// The starting settings with each other method.
fn rivals(start: &Settings, job: Job, plan: &Plan) -> Result<Vec<Settings>> {
    let rival = |method: &Method| {
        let (mut settings, table) = (start.clone(), table_of(job));
        settings.set_all([
            (format!("{table}.method"), toml::Value::try_from(method)?),
            (format!("{table}.kernel"), toml::Value::try_from(Kernel::Linear)?),
        ])?;
        Ok(settings)
    };
    let is_rival = |method: &&Method| plan.is_free("method") && **method != start.learning(job).rank.method;
    Method::value_variants().iter().filter(is_rival).map(rival).collect()
}

impl Tuning {
    pub fn to_json(&self) -> Value {
        let mut line = self.evaluation.to_json();
        let [learn, choose, report] = self.parts;
        line["parts"] = json!({"train": learn, "choose": choose, "report": report});
        line["methods"] = json!(self.contenders);
        line["winner"] = json!(self.contenders.first());
        line["default"] = json!(self.default.or(self.evaluation.headlines().first().map(|headline| headline.1)));
        line["within_noise"] = self.within_noise.into();
        line["stopped_early"] = self.stopped_early.into();
        line
    }
}

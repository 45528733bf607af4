//! How good is it, and which settings are best? One harness for trees and keyword corpora, and for every method.
//!
//! [`Material`] is read once, and learns from any part of itself. What a model answered becomes [`Figures`],
//! and those a [`page::Page`] for the terminal or the browser.

mod curve;
pub mod folders;
pub mod keywords;
mod material;
pub mod page;
mod splits;
pub mod tune;

pub use curve::{Compare, Curve, learning_curves};
pub use material::{Material, Omitted};
pub use splits::Split;

use crate::measure::Score;
use crate::progress::Progress;
use crate::settings::Settings;
use anyhow::Result;
use material::Rigour;
use serde_json::{Value, json};

pub enum Figures {
    Folders(folders::Figures),
    Keywords(keywords::Figures),
}

/// Which documents were scored, and by what.
#[derive(Clone, Copy, Debug)]
pub enum Basis {
    Model,
    FileNames,
    /// With the number of rounds, and the mean number of documents that each learnt from.
    HeldOut {
        split: Split,
        rounds: usize,
        learnt: usize,
    },
}

pub struct Evaluation {
    pub basis: Basis,
    pub figures: Figures,
    /// Folders that were learnt from, but have too few documents to hold any out.
    pub too_small: Vec<String>,
    pub curves: Vec<Curve>,
}

/// Splits, trains and scores. Writes nothing.
pub fn evaluate(
    material: &Material,
    settings: &Settings,
    split: Split,
    seed: u64,
    progress: &Progress,
) -> Result<Evaluation> {
    let folds = material.deck().folds(split, seed)?;
    let mut answers = material::Answers::default();
    for fold in &folds {
        answers.append(material.learn(settings, &fold.learn, Rigour::Full, progress)?.answer(&fold.judge)?);
    }
    let learnt = folds.iter().map(|fold| fold.learn.len()).sum::<usize>() / folds.len();
    material.evaluation(answers, Basis::HeldOut { split, rounds: folds.len(), learnt })
}

impl Evaluation {
    fn of(basis: Basis, figures: Figures) -> Evaluation {
        Evaluation { basis, figures, too_small: Vec::new(), curves: Vec::new() }
    }

    /// The main figures by name, the chief one first.
    pub fn headlines(&self) -> Vec<(String, Score)> {
        match &self.figures {
            Figures::Folders(figures) => vec![("accuracy".to_owned(), figures.accuracy)],
            Figures::Keywords(figures) => figures.overall.clone(),
        }
    }

    pub fn to_json(&self) -> Value {
        let mut line = match &self.figures {
            Figures::Folders(figures) => figures.to_json(),
            Figures::Keywords(figures) => figures.to_json(),
        };
        for (name, score) in self.headlines() {
            line["intervals"][&name] = json!([score.low, score.high]);
            line[name] = score.value.into();
        }
        if let Basis::HeldOut { rounds, learnt, .. } = self.basis {
            line["rounds"] = rounds.into();
            line["learnt"] = learnt.into();
            line["too_small"] = json!(self.too_small);
        }
        if !self.curves.is_empty() {
            line["learning_curves"] = json!(self.curves);
        }
        line
    }
}

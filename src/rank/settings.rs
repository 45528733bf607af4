//! The methods, their parameters, and the ranges in which `tune` searches them.

use crate::text::Terms;
use crate::vector::{Fields, Weighting};
use anyhow::{Result, ensure};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use std::{f64::consts::E, ops::RangeInclusive};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Job {
    /// One label a document; small classes matter as much as large ones.
    Folders,
    Keywords,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// One-vs-rest support vector machine (the default for folders)
    Svm,
    /// The labels of the most similar documents
    Knn,
    /// Cosine to each label's mean vector
    Centroid,
    /// Class-feature centroid
    Cfc,
    /// Multinomial naive Bayes
    Bayes,
    /// A vote of knn, cfc and bayes
    Vote,
    /// svm, knn, centroid and the labels' names, reranked into probabilities (the default for keywords)
    Blend,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Kernel {
    Linear,
    Rbf,
    Poly,
}

/// How kNN ranks its neighbours' labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Votes {
    /// One vote a neighbour
    Count,
    /// Votes times the label's rarity
    Rarity,
    /// Each vote weighs its neighbour's similarity, cubed
    Similarity,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RankSettings {
    pub method: Method,
    pub weighting: Weighting,
    /// svm: the price of an error.
    pub c: f64,
    /// svm: how many times more an error on a positive example costs.
    pub cost: f64,
    pub kernel: Kernel,
    /// rbf kernel: `exp(−gamma · distance²)`.
    pub gamma: f64,
    /// poly kernel: `(1 + cosine)^degree`.
    pub degree: u32,
    /// knn: how many neighbours.
    pub k: u32,
    pub votes: Votes,
    /// cfc: the base of its weight.
    pub b: f64,
    /// bayes: what is added to every term's weight in every label.
    pub smoothing: f64,
}

/// A numeric setting that can be searched, evenly in its logarithm.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its key in the settings.
    pub name: &'static str,
    /// Where good values usually lie.
    pub range: RangeInclusive<f64>,
    /// The values that are allowed at all.
    pub bounds: RangeInclusive<f64>,
    pub whole: bool,
}

const C: Parameter = Parameter { name: "c", range: 0.1..=10.0, bounds: 1e-4..=1e4, whole: false };
const COST: Parameter = Parameter { name: "cost", range: 0.5..=8.0, bounds: 0.01..=100.0, whole: false };
const GAMMA: Parameter = Parameter { name: "gamma", range: 0.1..=4.0, bounds: 1e-4..=100.0, whole: false };
const DEGREE: Parameter = Parameter { name: "degree", range: 2.0..=4.0, bounds: 1.0..=8.0, whole: true };
const K: Parameter = Parameter { name: "k", range: 5.0..=150.0, bounds: 1.0..=1000.0, whole: true };
const B: Parameter = Parameter { name: "b", range: 1.05..=E, bounds: 1.001..=E, whole: false };
const SMOOTHING: Parameter = Parameter { name: "smoothing", range: 1e-3..=1.0, bounds: 1e-6..=100.0, whole: false };

impl RankSettings {
    pub fn for_job(job: Job) -> RankSettings {
        RankSettings {
            method: if job == Job::Folders { Method::Svm } else { Method::Blend },
            weighting: Weighting::Auto,
            // Folders fit their examples more closely, so that one correction by hand takes effect.
            c: if job == Job::Folders { 2.0 } else { 1.0 },
            cost: 1.0,
            kernel: Kernel::Linear,
            gamma: 1.0,
            degree: 2,
            k: 60,
            votes: Votes::Similarity,
            b: 2.7,
            smoothing: 0.01,
        }
    }

    /// The parameters that the chosen method reads.
    pub fn parameters(&self) -> &'static [Parameter] {
        match (self.method, self.kernel) {
            (Method::Svm, Kernel::Linear) => &[C, COST],
            (Method::Svm, Kernel::Rbf) => &[C, COST, GAMMA],
            (Method::Svm, Kernel::Poly) => &[C, COST, DEGREE],
            (Method::Knn, _) => &[K],
            (Method::Centroid, _) => &[],
            (Method::Cfc, _) => &[B],
            (Method::Bayes, _) => &[SMOOTHING],
            (Method::Vote, _) => &[K, B, SMOOTHING],
            (Method::Blend, _) => &[C, K],
        }
    }

    pub fn validate(&self) -> Result<()> {
        let values = [self.c, self.cost, self.gamma, self.degree.into(), self.k.into(), self.b, self.smoothing];
        for (Parameter { name, bounds, .. }, value) in [C, COST, GAMMA, DEGREE, K, B, SMOOTHING].into_iter().zip(values)
        {
            ensure!(
                bounds.contains(&value),
                "`{name}` is {value}; it must be from {} to {}",
                bounds.start(),
                bounds.end()
            );
        }
        ensure!(self.kernel == Kernel::Linear || self.method == Method::Svm, "`kernel` needs the method `svm`");
        Ok(())
    }

    /// The fields that documents must be counted in. Only `auto` uses more than the stems.
    pub fn fields(&self, job: Job, corpus: &Terms) -> Fields {
        match (self.weighting, job) {
            (Weighting::Auto, Job::Folders) => Fields::for_folders(corpus),
            (Weighting::Auto, Job::Keywords) => Fields::for_keywords(),
            _ => Fields::STEMS,
        }
    }
}

impl std::fmt::Display for Method {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.pad(&format!("{self:?}").to_lowercase())
    }
}

//! Every figure on how well keywords were suggested.

use super::Suggested;
use crate::measure::{Hits, Score, mean};
use crate::vector::Sparse;
use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::{Value, json};
use std::cmp::Reverse;

const LISTED: usize = 25;
/// How many of a document's labels a mistake shows.
const SHOWN: usize = 5;
/// Each has about a third of the corpus's label uses.
const BANDS: [&str; 3] = ["common", "middling", "rare"];

pub struct Figures {
    pub documents: usize,
    pub top: usize,
    /// By name, recall first.
    pub overall: Vec<(String, Score)>,
    /// Recall within the first 1, 2… `top` suggestions.
    pub recall_by_rank: Vec<f64>,
    pub bands: Vec<Band>,
    /// How many of the corpus's documents have each label that it uses, most first.
    pub uses: Vec<u32>,
    pub labels_per_document: f64,
    /// Uses of labels that a stored model lacks.
    pub unknown_uses: usize,
    pub missed: Vec<Missed>,
    pub mistakes: Vec<Mistake>,
}

/// Labels of similar frequency. Only they count as right in its scores.
pub struct Band {
    pub name: &'static str,
    pub labels: usize,
    /// The fewest and the most uses that one of them has.
    pub uses: [u32; 2],
    /// How many of the scored documents have one of them.
    pub documents: usize,
    pub scores: Vec<(String, Score)>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Missed {
    pub label: String,
    pub documents: usize,
    pub missed: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Mistake {
    pub id: String,
    pub recall: f64,
    pub missed: Vec<String>,
    pub suggested: Vec<String>,
}

impl Figures {
    /// `corpus` is documents by labels, and says how common each label is.
    pub(in crate::eval) fn new(all: &[Suggested], names: &[&str], corpus: &Sparse, top: usize) -> Result<Figures> {
        ensure!(!all.is_empty(), "there is no document with both a text and a label to score");
        let hits: Vec<Hits> = all.iter().map(|one| Hits::new(&one.ranked, &one.right, top)).collect();
        let uses = corpus.column_counts(&corpus.all_rows());
        let mut spread: Vec<u32> = uses.iter().copied().filter(|&uses| uses > 0).collect();
        spread.sort_unstable_by_key(|&uses| Reverse(uses));
        Ok(Figures {
            documents: all.len(),
            top,
            overall: scores(&hits, top),
            recall_by_rank: (1..=top).map(|top| mean(hits.iter().map(|hits| hits.recall_within(top)))).collect(),
            bands: bands(all, &uses, &spread, top),
            uses: spread,
            labels_per_document: corpus.entries().len() as f64 / corpus.rows() as f64,
            unknown_uses: 0,
            missed: missed(all, names),
            mistakes: mistakes(all, names),
        })
    }

    pub fn used_once(&self) -> usize {
        self.uses.iter().filter(|&&uses| uses == 1).count()
    }

    pub(in crate::eval) fn to_json(&self) -> Value {
        let band = |band: &Band| {
            let mut line = json!({"labels": band.labels, "uses": band.uses, "documents": band.documents});
            band.scores.iter().for_each(|(name, score)| line[name] = score.value.into());
            (band.name, line)
        };
        json!({
            "documents": self.documents,
            "recall_by_rank": self.recall_by_rank,
            "bands": self.bands.iter().map(band).collect::<Value>(),
            "spread": {
                "labels": self.uses.len(),
                "labels_per_document": self.labels_per_document,
                "used_once": self.used_once(),
                "most_uses": self.uses.first(),
                "unknown_uses": self.unknown_uses,
            },
            "missed": self.missed,
            "mistakes": self.mistakes,
        })
    }
}

fn scores(hits: &[Hits], top: usize) -> Vec<(String, Score)> {
    let score = |metric: fn(&Hits) -> f64| Score::of(&hits.iter().map(metric).collect::<Vec<_>>());
    vec![
        (format!("recall@{top}"), score(|hits| hits.rates().recall)),
        (format!("precision@{top}"), score(|hits| hits.rates().precision)),
        ("p@1".to_owned(), score(|hits| hits.first_is_right().into())),
        (format!("ndcg@{top}"), score(Hits::ndcg)),
        (format!("f1@{top}"), score(|hits| hits.rates().f1)),
    ]
}

/// Labels that are equally common share a band: the one in which the middle of their uses falls.
fn bands(all: &[Suggested], uses: &[u32], spread: &[u32], top: usize) -> Vec<Band> {
    let total: usize = spread.iter().map(|&uses| uses as usize).sum();
    let (mut members, mut before) = (BANDS.map(|_| Vec::new()), 0);
    for alike in spread.chunk_by(|a, b| a == b) {
        let together = alike.len() * alike[0] as usize;
        members[(before + together / 2) * BANDS.len() / total].extend_from_slice(alike);
        before += together;
    }
    let band = |(name, members): (&'static str, Vec<u32>)| {
        let (fewest, most) = (*members.last()?, *members.first()?);
        let within = |one: &Suggested| {
            let mut right = one.right.clone();
            right.retain(|&label| (fewest..=most).contains(&uses[label as usize]));
            (!right.is_empty()).then(|| Hits::new(&one.ranked, &right, top))
        };
        let hits: Vec<Hits> = all.iter().filter_map(within).collect();
        let (labels, documents) = (members.len(), hits.len());
        (documents > 0).then(|| Band { name, labels, uses: [fewest, most], documents, scores: scores(&hits, top) })
    };
    BANDS.into_iter().zip(members).filter_map(band).collect()
}

fn missed(all: &[Suggested], names: &[&str]) -> Vec<Missed> {
    let mut counts = vec![(0, 0); names.len()];
    for one in all {
        for label in &one.right {
            let (documents, missed) = &mut counts[*label as usize];
            *documents += 1;
            *missed += usize::from(!one.ranked.contains(label));
        }
    }
    let mut counts: Vec<_> = counts.into_iter().zip(names).filter(|((_, missed), _)| *missed > 0).collect();
    counts.sort_by_key(|&((documents, missed), _)| (Reverse(missed), documents));
    let listed = counts.into_iter().take(LISTED);
    listed.map(|((documents, missed), name)| Missed { label: (*name).to_owned(), documents, missed }).collect()
}

/// The lowest recall first, and among equals the surest.
fn mistakes(all: &[Suggested], names: &[&str]) -> Vec<Mistake> {
    let mut worst: Vec<(f64, &Suggested)> =
        all.iter().map(|one| (one.recall(), one)).filter(|one| one.0 < 1.0).collect();
    worst.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.confidence.total_cmp(&a.1.confidence)));
    let name = |label: &u32| names[*label as usize].to_owned();
    let mistake = |(recall, one): (f64, &Suggested)| Mistake {
        id: one.id.clone(),
        recall,
        missed: one.right.iter().filter(|label| !one.ranked.contains(label)).take(SHOWN).map(name).collect(),
        suggested: one.ranked.iter().take(SHOWN).map(name).collect(),
    };
    worst.into_iter().take(LISTED).map(mistake).collect()
}

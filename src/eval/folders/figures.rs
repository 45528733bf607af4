//! Every figure on how a tree's documents were sorted.

use super::{CUTS, Chances, Fate, Sorted, name};
use crate::measure::{Confusion, Rates, Roc, Score};
use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::Path;

const MISTAKES: usize = 25;
const PAIRS: usize = 10;

pub struct Figures {
    pub documents: usize,
    pub accuracy: Score,
    /// From the top: how many documents belong that deep, and the share whose path is right that far.
    pub levels: Vec<(usize, Score)>,
    /// Those that are some document's true folder or its answer, in the order of `confusion`.
    pub classes: Vec<ClassFigures>,
    pub confusion: Confusion,
    /// The default first. Empty where no model was asked.
    pub moves: Vec<Moves>,
    /// The surest first.
    pub mistakes: Vec<Mistake>,
}

pub struct ClassFigures {
    pub folder: String,
    pub rates: Rates,
    pub roc: Option<Roc>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Moves {
    /// None for the cut that training chose.
    pub min_confidence: Option<f32>,
    pub moved: usize,
    /// Moved to their own folder, or to one above it.
    pub right: usize,
    /// Moved all the way to their own folder.
    pub arrived: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Mistake {
    pub file: String,
    pub folder: String,
    pub answer: Option<String>,
    pub confidence: Option<f32>,
}

impl Figures {
    /// Each model's `chances` come with the place in `all` of the first document that it judged.
    pub(in crate::eval) fn new(all: &[Sorted], chances: &[(usize, Chances)]) -> Result<Figures> {
        ensure!(
            !all.is_empty(),
            "there is no document to score; put each in the folder where it belongs. Files that docsort placed do not count"
        );
        let folders: BTreeSet<&Path> =
            all.iter().flat_map(|sorted| sorted.answer.as_deref().into_iter().chain([&*sorted.truth])).collect();
        let folders: Vec<&Path> = folders.into_iter().collect();
        let number = |folder: &Path| folders.binary_search(&folder).ok();
        let pair = |sorted: &Sorted| Some((number(&sorted.truth)?, sorted.answer.as_deref().and_then(number)));
        let confusion = Confusion::new(folders.len(), all.iter().filter_map(pair));

        let truths: Vec<Option<usize>> = all.iter().map(|sorted| number(&sorted.truth)).collect();
        let mut scored = vec![Vec::new(); folders.len()];
        for (first, chances) in chances {
            for (folder, probabilities) in chances {
                let Some(class) = number(folder) else { continue };
                let is_own = truths[*first..].iter().map(|&truth| truth == Some(class));
                scored[class].extend(probabilities.iter().copied().zip(is_own));
            }
        }
        let has_model = all[0].fates.is_some();
        let class = |(class, scored): (usize, Vec<(f32, bool)>)| {
            let own = confusion.documents(class);
            let roc = Roc::new(scored, own, all.len() - own).filter(|_| has_model);
            ClassFigures { folder: name(folders[class]), rates: confusion.rates(class), roc }
        };
        Ok(Figures {
            documents: all.len(),
            accuracy: Score::of(&all.iter().map(|sorted| f64::from(sorted.is_right())).collect::<Vec<_>>()),
            levels: (1..).map_while(|depth| level(all, depth)).collect(),
            classes: scored.into_iter().enumerate().map(class).collect(),
            confusion,
            moves: (0..CUTS.len()).filter(|_| has_model).map(|cut| moves(all, cut)).collect(),
            mistakes: mistakes(all),
        })
    }

    /// The most confused pairs of folders, and how often each was taken for the other.
    pub fn confused(&self) -> Vec<([&str; 2], [usize; 2])> {
        let pairs = self.confusion.pairs().into_iter().take(PAIRS);
        pairs.map(|(pair, counts)| (pair.map(|class| &*self.classes[class].folder), counts)).collect()
    }

    pub(in crate::eval) fn to_json(&self) -> Value {
        let folder = |class: usize| &self.classes[class].folder;
        let level = |((documents, score), level): (&(usize, Score), usize)| {
            json!({
                "level": level,
                "documents": documents,
                "accuracy": score.value,
                "error": 1.0 - score.value,
            })
        };
        let class = |(number, class): (usize, &ClassFigures)| {
            json!({
                "folder": class.folder,
                "documents": self.confusion.documents(number),
                "accuracy": self.confusion.accuracy(number),
                "precision": class.rates.precision,
                "recall": class.rates.recall,
                "f1": class.rates.f1,
                "roc_area": class.roc.as_ref().map(|roc| roc.area),
                "roc": class.roc.as_ref().map(|roc| &roc.points),
            })
        };
        let cell = |(truth, answer, count): (usize, Option<usize>, usize)| {
            json!({
                "folder": folder(truth),
                "answer": answer.map(folder),
                "documents": count,
            })
        };
        let pair = |(folders, counts): ([&str; 2], [usize; 2])| json!({"folders": folders, "documents": counts});
        json!({
            "documents": self.documents,
            "error": 1.0 - self.accuracy.value,
            "levels": self.levels.iter().zip(1..).map(level).collect::<Value>(),
            "micro": self.confusion.micro_mean(),
            "macro": self.confusion.macro_mean(),
            "classes": self.classes.iter().enumerate().map(class).collect::<Value>(),
            "confusion": self.confusion.cells().map(cell).collect::<Value>(),
            "confused": self.confused().into_iter().map(pair).collect::<Value>(),
            "moves": self.moves,
            "mistakes": self.mistakes,
        })
    }
}

fn level(all: &[Sorted], depth: usize) -> Option<(usize, Score)> {
    let is_right = |sorted: &Sorted| {
        sorted.answer.as_ref().is_some_and(|answer| answer.iter().take(depth).eq(sorted.truth.iter().take(depth)))
    };
    let deep_enough = all.iter().filter(|sorted| sorted.truth.iter().count() >= depth);
    let scores: Vec<f64> = deep_enough.map(|sorted| f64::from(is_right(sorted))).collect();
    (!scores.is_empty()).then(|| (scores.len(), Score::of(&scores)))
}

fn moves(all: &[Sorted], cut: usize) -> Moves {
    let with = |fate: Fate| all.iter().filter(|sorted| sorted.fates.is_some_and(|fates| fates[cut] == fate)).count();
    let (arrived, parked) = (with(Fate::Arrives), with(Fate::Parked));
    Moves { min_confidence: CUTS[cut], moved: arrived + parked + with(Fate::Astray), right: arrived + parked, arrived }
}

fn mistakes(all: &[Sorted]) -> Vec<Mistake> {
    let mut wrong: Vec<&Sorted> = all.iter().filter(|sorted| !sorted.is_right()).collect();
    let badness = |sorted: &Sorted| sorted.confidence.unwrap_or(f32::from(sorted.answer.is_some()));
    wrong.sort_by(|a, b| badness(b).total_cmp(&badness(a)).then_with(|| a.file.cmp(&b.file)));
    let mistake = |sorted: &Sorted| Mistake {
        file: name(&sorted.file),
        folder: name(&sorted.truth),
        answer: sorted.answer.as_deref().map(name),
        confidence: sorted.confidence,
    };
    wrong.into_iter().take(MISTAKES).map(mistake).collect()
}

//! Where documents were sorted, beside where they belong.

mod chances;
mod figures;
mod named;

pub(super) use chances::{Chances, chances};
pub use figures::{Figures, Mistake, Moves};
pub use named::score_by_names;

use super::{Basis, Evaluation, Omitted};
use crate::folders::model::FolderModel;
use crate::folders::{Decision, Policy, Study};
use crate::progress::Progress;
use crate::settings::Settings;
use crate::store::Loading;
use crate::text::Terms;
use crate::vector::Counts;
use anyhow::Result;
use std::path::{Path, PathBuf};

/// The values of `--min-confidence` at which moves are counted. None is the model's own choice.
const CUTS: [Option<f32>; 9] =
    [None, Some(0.0), Some(0.3), Some(0.5), Some(0.7), Some(0.8), Some(0.9), Some(0.95), Some(0.99)];

/// One document. Paths are relative to the tree.
pub(super) struct Sorted {
    file: PathBuf,
    truth: PathBuf,
    /// Its likeliest final folder.
    answer: Option<PathBuf>,
    /// The answer's probability, where a model was asked.
    confidence: Option<f32>,
    /// For each of [`CUTS`], where a model was asked.
    fates: Option<[Fate; CUTS.len()]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fate {
    Stays,
    Arrives,
    /// Moves to a folder above its own.
    Parked,
    Astray,
}

impl Sorted {
    pub fn is_right(&self) -> bool {
        self.answer.as_ref() == Some(&self.truth)
    }
}

/// A folder as it is spelt in results: with `/` on every system.
pub(super) fn name(folder: &Path) -> String {
    folder.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// Asks the model about these documents of the study, which are also the rows of `counts`.
pub(super) fn sort(model: &FolderModel, study: &Study, counts: &Counts, documents: &[u32]) -> Result<Vec<Sorted>> {
    let decisions = model.decide(counts, documents, &Policy { all: true, ..Policy::default() })?;
    let sorted = |(decision, &document): (Decision, &u32)| {
        let filed = &study.corpus.documents[document as usize];
        let fate = |min_confidence: Option<f32>| {
            let (taken, _) = model.follow(&decision.path, &Policy { min_confidence, ..Policy::default() });
            match taken.last().map(|step| &model.levels[step.level].classes[step.class].folder) {
                None => Fate::Stays,
                Some(folder) if *folder == filed.class => Fate::Arrives,
                Some(folder) if filed.class.starts_with(folder) => Fate::Parked,
                Some(_) => Fate::Astray,
            }
        };
        Sorted {
            file: filed.path.clone(),
            truth: filed.class.clone(),
            fates: Some(CUTS.map(fate)),
            answer: decision.folder,
            confidence: Some(decision.confidence),
        }
    };
    Ok(decisions.into_iter().zip(documents).map(sorted).collect())
}

/// Scores the trained tree `model` on the documents that people filed in `tree`.
pub fn score_model(
    tree: &Path,
    model: &Path,
    settings: &Settings,
    progress: &Progress,
) -> Result<(Evaluation, Omitted)> {
    let model = FolderModel::load(model, Loading::Mapped)?;
    let rules = &model.common.rules;
    let mut settings = settings.clone();
    let text = &mut settings.folders.learning.text;
    text.patterns = rules.patterns.clone().into();
    if text.fixed_language()?.is_none() {
        text.language = rules.language.code().to_owned();
    }
    let mut study = Study::read(tree, &settings, progress)?;
    let counts = Counts::new(&Terms::new(std::mem::take(&mut study.corpus.words), rules), model.common.fields);
    let mut documents = counts.rows.all_rows();
    documents.retain(|&document| study.examples[document as usize].is_evidence);
    let figures =
        Figures::new(&sort(&model, &study, &counts, &documents)?, &[(0, chances(&model, &counts, &documents))])?;
    Ok((Evaluation::of(Basis::Model, super::Figures::Folders(figures)), Omitted::taken_from(&mut study)))
}

//! Finds a tree's levels, and trains and calibrates each. No I/O.

use super::held_out::HeldOut;
use super::{Class, Closed, Common, FolderModel, Level};
use crate::corpus::Prepared;
use crate::measure::{self, Fold};
use crate::progress::Progress;
use crate::rank::{Classifier, Examples, Job, Verdict};
use crate::settings::FolderSettings;
use crate::vector::{Entry, Sparse};
use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::Xxh3;

const FOLDS: usize = 5;
/// How many held-out answers are wanted from the root, which the tree's estimate rests on, and from other levels.
const ROOT_ANSWERS: usize = 1500;
const LEVEL_ANSWERS: usize = 200;

/// The solver takes this many labels in one pass. More are worth it up to this many labels × documents.
const FREE_PARTS: usize = 16;
const PARTS_WORK: usize = 400_000;

/// A level with fewer documents is made up to this many with outsiders.
const SMALL_LEVEL: usize = 200;

/// What one filed document teaches.
#[derive(Clone, Debug)]
pub struct Example {
    /// Relative to the tree.
    pub class: PathBuf,
    /// docsort left it in an inner folder, so it says nothing about that folder's own level.
    pub parked: bool,
    /// A person filed it, so it can show how right docsort is.
    pub is_evidence: bool,
}

/// Everything is indexed by the documents of `prepared`.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    pub prepared: &'a Prepared,
    pub examples: &'a [Example],
    /// Equal for near copies.
    pub groups: &'a [u64],
}

/// Which documents are held out and judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folds {
    /// Enough of those that people filed to calibrate.
    Enough,
    /// Every one.
    All,
    /// None: quick, and good for the likeliest folder, but not for how sure that is.
    None,
}

pub struct Learnt {
    pub model: FolderModel,
    pub held_out: HeldOut,
}

/// A level before it is trained: its documents, and the class of each.
struct Outline {
    folder: PathBuf,
    classes: Vec<Class>,
    members: Vec<(u32, u32)>,
}

/// Learns from these documents of the training set.
pub fn learn(
    training: Training,
    documents: &[u32],
    settings: &FolderSettings,
    folds: Folds,
    progress: &Progress,
) -> Result<Learnt> {
    let mut outlines = Vec::new();
    outline(training, settings, Path::new(""), documents, &mut outlines);
    ensure!(
        outlines.iter().any(|level| level.classes.len() > 1),
        "it needs at least two folders with documents to tell apart, and has {}",
        outlines.len().min(1)
    );
    let fold_of = deal(training, documents);
    progress.start("training", outlines.iter().map(|level| level.members.len()).sum());
    let top = outlines.iter().position(|level| level.classes.len() > 1);
    let train = |(number, outline): (usize, Outline)| {
        let wanted = if Some(number) == top { ROOT_ANSWERS } else { LEVEL_ANSWERS };
        let fitted = (outline.classes.len() > 1)
            .then(|| {
                fit(training, &outline, outsiders(training, &outline, documents), settings, &fold_of, (folds, wanted))
            })
            .transpose();
        let (classifier, verdicts) =
            fitted.with_context(|| format!("cannot train the folder {:?}", outline.folder))?.unzip();
        progress.advance(outline.members.len());
        Ok((
            Level { folder: outline.folder, classes: outline.classes, classifier },
            (outline.members, verdicts.unwrap_or_default()),
        ))
    };
    let (levels, answers): (Vec<Level>, Vec<_>) =
        outlines.into_par_iter().enumerate().with_max_len(1).map(train).collect::<Result<_>>()?;
    let held_out = HeldOut::new(&levels, answers);
    let (cut, estimate) = held_out.choose_cut(&levels);
    let Prepared { rules, counts, .. } = training.prepared;
    let common = Common {
        generation: generation(training, documents, settings)?,
        rules: rules.clone(),
        fields: counts.fields,
        method: settings.learning.rank.method,
        cut,
        estimate,
    };
    Ok(Learnt { model: FolderModel { common, levels }, held_out })
}

/// Adds the level of `folder` and those below it, and returns its number; none where it has no subfolders.
fn outline(
    training: Training,
    settings: &FolderSettings,
    folder: &Path,
    documents: &[u32],
    levels: &mut Vec<Outline>,
) -> Option<usize> {
    let depth = folder.components().count();
    let mut by_child: BTreeMap<Option<&OsStr>, Vec<u32>> = BTreeMap::new();
    for &document in documents {
        let example = &training.examples[document as usize];
        let child = example.class.iter().nth(depth);
        if child.is_some() || (settings.rules.own_files_class && !example.parked) {
            by_child.entry(child).or_default().push(document);
        }
    }
    by_child.keys().any(Option::is_some).then_some(())?;
    let number = levels.len();
    levels.push(Outline { folder: folder.to_owned(), classes: Vec::new(), members: Vec::new() });
    for (class, (child, documents)) in by_child.into_iter().enumerate() {
        let path = child.map_or_else(|| folder.to_owned(), |child| folder.join(child));
        let level = child.and_then(|_| outline(training, settings, &path, &documents, levels));
        let distinct: FxHashSet<u64> =
            documents.iter().map(|&document| training.prepared.fingerprints[document as usize]).collect();
        let closed = match child {
            Some(_) if level.is_none() && settings.rules.is_catch_all(&path) => Some(Closed::CatchAll),
            Some(_) if distinct.len() < settings.rules.min_documents => Some(Closed::TooFewDocuments),
            _ => None,
        };
        levels[number].members.extend(documents.iter().map(|&document| (document, class as u32)));
        levels[number].classes.push(Class { folder: path, documents: documents.len(), closed, level });
    }
    Some(number)
}

/// Each document's fold. It is the same at every level, so a document's held-out answers join into a path.
fn deal(training: Training, documents: &[u32]) -> Vec<u32> {
    let mut numbers = FxHashMap::default();
    let mut stratum = |document: u32| {
        let next = numbers.len() as u32;
        *numbers.entry(training.examples[document as usize].class.as_os_str()).or_insert(next)
    };
    let (groups, strata): (Vec<u64>, Vec<u32>) =
        documents.iter().map(|&document| (training.groups[document as usize], stratum(document))).unzip();
    let mut fold_of = vec![0; training.examples.len()];
    documents
        .iter()
        .zip(measure::folds(&groups, &strata, FOLDS, 0))
        .for_each(|(&document, fold)| fold_of[document as usize] = fold);
    fold_of
}

/// Documents from the rest of the tree, for a level with few of its own. They show which of its words are commonplace.
fn outsiders(training: Training, level: &Outline, documents: &[u32]) -> Vec<u32> {
    let wanted = SMALL_LEVEL.saturating_sub(level.members.len());
    let spread = documents.iter().copied().step_by((documents.len() / wanted.max(1)).max(1));
    spread
        .filter(|&document| !training.examples[document as usize].class.starts_with(&level.folder))
        .take(wanted)
        .collect()
}

fn fit(
    training: Training,
    level: &Outline,
    outsiders: Vec<u32>,
    settings: &FolderSettings,
    fold_of: &[u32],
    (which, wanted): (Folds, usize),
) -> Result<(Classifier, Vec<(u32, Verdict)>)> {
    let documents: Vec<u32> = level.members.iter().map(|member| member.0).chain(outsiders).collect();
    let all = &training.prepared.counts;
    let selected = (documents != all.rows.all_rows()).then(|| all.select(&documents));
    let counts = selected.as_ref().unwrap_or(all);
    let (mut labels, classes) = parts(training, level);
    (level.members.len()..documents.len()).for_each(|_| labels.push([]));
    let groups: Vec<u64> = documents.iter().map(|&document| training.groups[document as usize]).collect();
    let fold_of: Vec<u32> = documents.iter().map(|&document| fold_of[document as usize]).collect();

    let (mut folds, mut answers) = (Vec::new(), 0);
    while which != Folds::None && folds.len() < FOLDS && (which == Folds::All || answers < wanted) {
        let mut fold = Fold::holding_out(folds.len() as u32, &fold_of);
        fold.judge.retain(|&row| (row as usize) < level.members.len());
        fold.judge
            .retain(|&row| which == Folds::All || training.examples[documents[row as usize] as usize].is_evidence);
        answers += fold.judge.len();
        folds.push(fold);
    }
    let examples = Examples {
        job: Job::Folders,
        counts,
        labels: &labels,
        groups: &groups,
        documents: &labels.all_rows(),
        names: None,
    };
    Classifier::fit(examples, &classes, &folds, &settings.learning.rank)
}

/// The members' labels, and each label's class. Where that is affordable, each final folder is a label of its own.
fn parts(training: Training, level: &Outline) -> (Sparse, Vec<u32>) {
    let folder_of = |document: u32| training.examples[document as usize].class.as_os_str();
    let finals: FxHashSet<&OsStr> = level.members.iter().map(|member| folder_of(member.0)).collect();
    let in_parts = finals.len() <= FREE_PARTS || finals.len() * level.members.len() <= PARTS_WORK;
    let part_of = |&(document, class): &(u32, u32)| (class, in_parts.then(|| folder_of(document)));
    let parts = Vec::from_iter(level.members.iter().map(part_of).collect::<BTreeSet<_>>());
    let label = |member| [Entry::new(parts.partition_point(|part| *part < part_of(member)), 1.0)];
    (Sparse::from_rows(parts.len(), level.members.iter().map(label)), parts.iter().map(|part| part.0).collect())
}

fn generation(training: Training, documents: &[u32], settings: &FolderSettings) -> Result<u64> {
    let mut hash = Xxh3::new();
    hash.update(&serde_json::to_vec(&(&training.prepared.rules, &settings.learning.rank, &settings.rules))?);
    for &document in documents {
        let example = &training.examples[document as usize];
        hash.update(example.class.as_os_str().as_encoded_bytes());
        hash.update(&[example.parked.into(), example.is_evidence.into()]);
        hash.update(&training.prepared.fingerprints[document as usize].to_le_bytes());
    }
    Ok(hash.digest())
}

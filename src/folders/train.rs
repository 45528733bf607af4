//! Trains a tree from its files, stores the models, and says what was learnt.

use super::model::{Class, Estimate, FolderModel, Folds, HeldOut, Learnt, Training, known_classes, learn};
use super::status::{Manifest, last_overrides};
use super::study::Study;
use crate::corpus::Prepared;
use crate::corpus::names::{CLASSES_FILE, MODEL_FILE};
use crate::corpus::tree::Unlearnt;
use crate::progress::Progress;
use crate::rank::Job;
use crate::read::Unread;
use crate::settings::Settings;
use crate::store::Kind;
use crate::text::Language;
use anyhow::{Context, Result, bail};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Two folders are confused when this share of their held-out documents went to the other one.
const CONFUSED: f32 = 0.1;

/// What a training run did. Paths are relative to the tree.
#[derive(Debug)]
pub struct TrainReport {
    pub documents: usize,
    /// How many of the documents came from the cache, and were not read again.
    pub cached: usize,
    pub language: Language,
    /// The classes in which a path ends.
    pub classes: Vec<Class>,
    pub estimate: Option<Estimate>,
    /// Worst first.
    pub confusions: Vec<Confusion>,
    pub skipped_folders: Vec<(PathBuf, &'static str)>,
    pub unreadable_folders: Vec<(PathBuf, String)>,
    pub unlearnt: Vec<Unlearnt>,
    /// What went wrong without harming the models.
    pub warnings: Vec<String>,
}

#[derive(Debug)]
pub struct Confusion {
    pub folders: [PathBuf; 2],
    /// Of the two folders' held-out documents.
    pub share: f32,
}

/// Learns the tree's folders, and writes a model into each that has classes under it, unless `dry_run`.
pub fn train(tree: &Path, settings: &Settings, dry_run: bool, progress: &Progress) -> Result<TrainReport> {
    let (mut study, cache) = Study::read_and_cache(tree, settings, !dry_run, progress)?;
    refuse_to_forget(tree, &study)?;
    let prepared = Prepared::new(std::mem::take(&mut study.corpus.words), &settings.folders.learning, Job::Folders)?;
    let training = Training { prepared: &prepared, examples: &study.examples, groups: &prepared.near_copies() };
    let Learnt { model, held_out } =
        learn(training, &prepared.counts.rows.all_rows(), &settings.folders, Folds::Enough, progress)
            .with_context(|| format!("cannot learn from {}{}", tree.display(), what_was_left_out(&study)))?;

    let mut warnings = Vec::new();
    if !dry_run {
        let manifest = || {
            Manifest::new(&study, model.common.generation, settings.overrides_in(tree)?).stage(tree, settings.access())
        };
        let (saved, manifest) = rayon::join(|| model.save(tree, settings.access()), manifest);
        saved?;
        let tidied =
            manifest.and_then(|manifest| manifest.commit()).and_then(|()| remove_stale_models(tree, &study, &model));
        let cached =
            cache.map_or(Ok(()), |mut cache| cache.finish()).context("the next training will read every file again");
        warnings.extend([tidied, cached].into_iter().filter_map(Result::err).map(|error| format!("{error:#}")));
    }
    if model.levels.iter().flat_map(|level| &level.classifier).any(|classifier| classifier.ranker().unconverged() > 0) {
        warnings.push(crate::rank::UNCONVERGED.to_owned());
    }
    Ok(TrainReport {
        documents: study.corpus.documents.len(),
        cached: study.corpus.cached,
        language: model.common.rules.language,
        classes: model.final_classes().cloned().collect(),
        estimate: model.common.estimate,
        confusions: confusions(&model, &held_out),
        skipped_folders: study.listing.skipped,
        unreadable_folders: study.listing.unreadable,
        unlearnt: study.corpus.unlearnt,
        warnings,
    })
}

/// Trains again unasked, so the flags that the user last trained with still apply.
pub fn retrain(tree: &Path, settings: &Settings, progress: &Progress) -> Result<TrainReport> {
    let mut settings = settings.clone();
    settings.set_all(last_overrides(tree).into_iter().map(|(key, value)| (format!("folders.{key}"), value)))?;
    train(tree, &settings, false, progress)
}

/// A class that this account cannot read must not quietly drop out of the model.
fn refuse_to_forget(tree: &Path, study: &Study) -> Result<()> {
    let folders = study.listing.unreadable.iter().map(|(folder, cause)| (&**folder, cause));
    let files = study.corpus.unlearnt.iter().filter_map(|file| match &file.why {
        Some(Unread::Io(cause)) => Some((&*file.path, cause)),
        _ => None,
    });
    let failures: Vec<(&Path, &String)> = folders.chain(files).collect();
    if failures.is_empty() {
        return Ok(());
    }
    for class in known_classes(tree, study.listing.folders.iter().map(|folder| &*folder.path)) {
        let Some((_, cause)) = failures.iter().find(|(path, _)| path.starts_with(&class)) else { continue };
        if !study.corpus.documents.iter().any(|filed| filed.class.starts_with(&class)) {
            bail!(
                "cannot read the class {} ({cause}); the old models are kept. Mend its permissions, or list it in skip_folders",
                tree.join(class).display()
            );
        }
    }
    Ok(())
}

fn what_was_left_out(study: &Study) -> String {
    let folder = study.listing.skipped.first().map(|(folder, why)| format!("{} is skipped: {why}", folder.display()));
    let file = study
        .corpus
        .unlearnt
        .iter()
        .find_map(|file| Some(format!("{} is {}", file.path.display(), file.why.as_ref()?)));
    folder.or(file).map_or_else(String::new, |example| format!(" ({example})"))
}

/// A folder that no longer has classes under it must not keep answering for them.
fn remove_stale_models(tree: &Path, study: &Study, model: &FolderModel) -> Result<()> {
    let levels: rustc_hash::FxHashSet<&Path> = model.levels.iter().map(|level| &*level.folder).collect();
    for folder in
        study.listing.folders.iter().filter(|folder| folder.path == folder.class && !levels.contains(&*folder.path))
    {
        for (name, kind) in [(MODEL_FILE, Kind::FolderModel), (CLASSES_FILE, Kind::Classes)] {
            let path = tree.join(&folder.path).join(name);
            if Kind::of_file(&path) == Some(kind) {
                std::fs::remove_file(&path)
                    .with_context(|| format!("cannot remove the outdated {}", path.display()))?;
            }
        }
    }
    Ok(())
}

fn confusions(model: &FolderModel, held_out: &HeldOut) -> Vec<Confusion> {
    let (mut judged, mut swapped) = (BTreeMap::new(), BTreeMap::new());
    for answer in held_out.0.iter().flat_map(|(_, path)| path) {
        *judged.entry((answer.level, answer.filed)).or_insert(0) += 1;
        let Some(best) = answer.verdict.as_ref().map(|verdict| verdict.best).filter(|&best| best != answer.filed)
        else {
            continue;
        };
        *swapped.entry((answer.level, best.min(answer.filed), best.max(answer.filed))).or_insert(0) += 1;
    }
    let confusion = |((level, a, b), swaps): ((usize, usize, usize), usize)| {
        let classes = [a, b].map(|class| &model.levels[level].classes[class]);
        let share = swaps as f32 / [a, b].iter().filter_map(|&class| judged.get(&(level, class))).sum::<usize>() as f32;
        let worth_naming = swaps >= 2 && share >= CONFUSED && classes.iter().all(|class| class.closed.is_none());
        worth_naming.then(|| Confusion { folders: classes.map(|class| class.folder.clone()), share })
    };
    let mut confusions: Vec<Confusion> = swapped.into_iter().filter_map(confusion).collect();
    confusions.sort_by(|a, b| b.share.total_cmp(&a.share));
    confusions
}

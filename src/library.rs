//! The two jobs as other programs call them.

use crate::folders::classify::{self, Candidates, Site, Sorting};
use crate::folders::moving::{Mover, Selection, Waiting};
use crate::folders::{self, Decision, Policy, Sorter};
use crate::keywords::{self, KeywordModel, Limit, Suggestion};
use crate::progress::Progress;
use crate::settings::Settings;
use crate::store::{Access, Loading};
use crate::text::Text;
use anyhow::{Result, bail};
use std::path::{Path, PathBuf};

const WAIT: Waiting = Waiting::Wait(&|| ());

/// A trained tree of class folders.
pub struct Tree {
    sorter: Sorter,
    settings: Settings,
}

/// Where a document belongs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Answer {
    /// Relative to the tree: as deep as docsort is sure. None where the document stays.
    pub folder: Option<PathBuf>,
    /// The probability of `folder`, or else of the best guess.
    pub confidence: f32,
    /// Why it stays, in the codes of `classify --json`.
    pub reason: Option<&'static str>,
}

impl Tree {
    /// Learns the folders, and writes the models into them. Files that cannot be read are skipped.
    pub fn train(tree: &Path, settings: &Settings) -> Result<Tree> {
        folders::train(tree, settings, false, &Progress::default())?;
        Tree::open(tree, settings)
    }

    /// Opens a tree that was trained before.
    pub fn open(tree: &Path, settings: &Settings) -> Result<Tree> {
        Ok(Tree { sorter: Sorter::open(tree, settings, Loading::Copied)?, settings: settings.clone() })
    }

    /// An answer for each text. Texts given together are quicker than one by one.
    pub fn judge(&self, texts: &[&str]) -> Result<Vec<Answer>> {
        let texts: Vec<Text> = texts.iter().map(|&text| text.into()).collect();
        let answer = |Decision { folder, confidence, doubt, .. }| Answer {
            reason: doubt.filter(|_| folder.is_none()).map(|doubt| doubt.code()),
            folder,
            confidence,
        };
        Ok(self.sorter.judge_texts(&texts, &Policy::default())?.into_iter().map(answer).collect())
    }

    /// Moves the loose files of `inbox` as `docsort classify` does, and says what became of each.
    pub fn sort(&self, inbox: &Path) -> Result<Vec<(PathBuf, Answer)>> {
        let site = Site::find(inbox, Some(self.sorter.tree()))?;
        // A part of a larger tree is sorted into as that tree, which keeps the records.
        let whole = site
            .start
            .file_name()
            .map(|_| Sorter::open(&site.roots.tree, &self.settings, Loading::Mapped))
            .transpose()?;
        let sorting = Sorting { site: &site, settings: &self.settings, all: false, min_confidence: None };
        let mut mover = Mover::open(inbox, self.settings.access(), WAIT)?;
        let items = Candidates::of(&site.roots.inbox)?.items;
        let mut answers =
            sorting.plan(whole.as_ref().unwrap_or(&self.sorter), items, |_, _| None, &Progress::default())?;
        sorting.carry_out(&mut mover, &mut answers)?;
        let answer = |answer: &classify::Answer| Answer {
            folder: answer.planned().map(|planned| classify::below(&site.start, &planned.to.folder).to_owned()),
            confidence: answer.confidence,
            reason: answer.reason().map(classify::Reason::code),
        };
        Ok(answers.iter().map(|one| (inbox.join(&one.name), answer(one))).collect())
    }
}

/// Puts back the last batch of files that left `inbox`. Returns those that had to be left, each with the reason.
pub fn undo(inbox: &Path) -> Result<Vec<(PathBuf, String)>> {
    let undone = Mover::reopen(inbox, None, WAIT)?.map(|mut mover| mover.undo(Selection::LastBatch)).transpose()?;
    let Some(undone) = undone.flatten() else { bail!("there is nothing to undo in {}", inbox.display()) };
    Ok(undone
        .files
        .into_iter()
        .filter_map(|(done, verdict)| Some((done.destination(), verdict.err()?.to_string())))
        .collect())
}

/// A keyword model.
pub struct Keywords(KeywordModel);

impl Keywords {
    /// Learns from a corpus file, or from a folder of documents with label files.
    pub fn train(corpus: &Path, settings: &Settings) -> Result<Keywords> {
        Ok(Keywords(keywords::train(corpus, settings, &Progress::default())?.0))
    }

    /// Opens a model that [`Keywords::save`] or `docsort train` wrote.
    pub fn open(model: &Path) -> Result<Keywords> {
        KeywordModel::load(model, Loading::Copied).map(Keywords)
    }

    /// Writes the model as one file, which only its owner can read.
    pub fn save(&self, model: &Path) -> Result<()> {
        self.0.save(model, Access::Owner)
    }

    /// Suggestions for each text, best first; none for a text with too few known words.
    pub fn suggest(&self, texts: &[&str], limit: Limit) -> Result<Vec<Vec<Suggestion<'_>>>> {
        self.0.suggest(texts, limit)
    }
}

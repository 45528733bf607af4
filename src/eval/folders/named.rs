//! Scores where files now sit, taking each one's true class from the start of its name.

use super::{Figures, Sorted, name};
use crate::eval::{self, Basis, Evaluation};
use crate::folders::list_tree;
use crate::folders::moving::{Placed, hash_file};
use crate::settings::Settings;
use crate::text::fold;
use anyhow::{Result, ensure};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};

/// The files that were left out.
#[derive(Debug, Default)]
pub struct Unnamed {
    /// Their names begin with no class, or with a name that several classes have.
    pub files: Vec<String>,
    /// How many were in the tree before docsort sorted anything into it.
    pub examples: usize,
}

/// Runs of letters and runs of digits, so that `Sport_Tennis-01` and `sport.tennis1` begin alike.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = fold(name).chars().collect();
    let kind = |letter: &char| (letter.is_alphanumeric(), letter.is_numeric());
    letters.chunk_by(|a, b| kind(a) == kind(b)).filter(|run| run[0].is_alphanumeric()).map(String::from_iter).collect()
}

/// The classes that each spelling may mean. A class is spelt by its whole path, or by any end of it.
struct Spellings<'a>(FxHashMap<Vec<String>, Vec<(bool, &'a Path)>>);

impl<'a> Spellings<'a> {
    fn new(classes: impl Iterator<Item = &'a Path>) -> Spellings<'a> {
        let mut spellings: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for class in classes {
            for skipped in 0..class.iter().count() {
                let end: PathBuf = class.iter().skip(skipped).collect();
                spellings.entry(words(&name(&end))).or_default().push((skipped == 0, class));
            }
        }
        Spellings(spellings)
    }

    /// The longest spelling counts, and a whole path before the end of one.
    fn class_of(&self, file: &Path) -> Option<&'a Path> {
        let words = words(&file.file_name()?.to_string_lossy());
        let meant = (1..=words.len()).rev().find_map(|length| self.0.get(&words[..length]))?;
        let any_whole = meant.iter().any(|(is_whole, _)| *is_whole);
        let mut meant = meant.iter().filter(|(is_whole, _)| *is_whole == any_whole);
        meant.next().filter(|_| meant.next().is_none()).map(|(_, class)| *class)
    }
}

/// A file that is still loose in the tree's top folder is a miss. Where docsort has placed files in this tree,
/// only those count beside the loose ones: the rest are the examples that it learnt from.
pub fn score_by_names(tree: &Path, settings: &Settings) -> Result<(Evaluation, Unnamed)> {
    let (listing, placed) = (list_tree(tree, settings)?, Placed::load(tree)?);
    let classes = listing.folders.iter().filter(|folder| folder.path == folder.class);
    let spellings = Spellings::new(classes.map(|folder| &*folder.path));
    let mut files: Vec<(PathBuf, Option<&Path>)> =
        listing.documents().map(|(folder, file)| (folder.path.join(file), Some(&*folder.class))).collect();
    let was_placed = |file: &Path| hash_file(&tree.join(file)).is_ok_and(|hash| placed.get(hash).is_some());
    let by_docsort: Vec<_> = files.par_iter().filter(|(file, _)| was_placed(file)).cloned().collect();
    let mut unnamed = Unnamed::default();
    if !by_docsort.is_empty() {
        unnamed.examples = files.len() - by_docsort.len();
        files = by_docsort;
    }
    files.extend(listing.folders[0].files.iter().map(|file| (file.into(), None)));

    let mut all = Vec::new();
    for (file, sits) in files {
        let Some(truth) = spellings.class_of(&file) else {
            unnamed.files.push(name(&file));
            continue;
        };
        // A name that gives only the top of a path says nothing against the folders below it.
        let answer = sits.map(|sits| if sits.starts_with(truth) { truth } else { sits }.to_owned());
        all.push(Sorted { file, truth: truth.to_owned(), answer, confidence: None, fates: None });
    }
    ensure!(
        !all.is_empty(),
        "no file in {} has a name that begins with one of its folders, as `sport_01.txt` does with `sport`; \
         rename them, or use `docsort eval`",
        tree.display()
    );
    Ok((Evaluation::of(Basis::FileNames, eval::Figures::Folders(Figures::new(&all, &[])?)), unnamed))
}

//! From where files should go to the moves that take them there. Changes nothing, so a dry run is the same plan.

use super::items::{continues_character, stem};
use super::{Item, Move, Obstacle, Placement, Rename, Source, Survey};
use crate::store::ContentHash;
use crate::system;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// Text after the last dot that is longer than this is part of the title, not an extension.
const LONGEST_EXTENSION: usize = 16;

/// A document, and the folder that the model or the user chose for it.
#[derive(Clone, Debug)]
pub struct Wish {
    pub source: Source,
    pub item: Item,
    pub hash: ContentHash,
    pub to: Placement,
}

/// One answer for each wish, in order.
///
/// `held` gives the tree's files by content, and makes copies of them, and of each other, stay. `None` moves copies
/// too.
pub fn plan(
    wishes: &[Wish],
    survey: &Survey,
    mut held: Option<FxHashMap<ContentHash, PathBuf>>,
) -> Vec<Result<Move, Obstacle>> {
    // Shortest first: `a.pdf` moves, and `a (1).pdf` is its duplicate.
    let mut order: Vec<usize> = (0..wishes.len()).collect();
    order.sort_by_key(|&at| wishes[at].item.name.len());
    let mut promised: FxHashMap<&Path, FxHashSet<OsString>> = FxHashMap::default();
    let mut answers = vec![Err(Obstacle::Missing); wishes.len()];
    for at in order {
        let Wish { source, item, hash, to } = &wishes[at];
        answers[at] = if let Some(marker) = &item.busy {
            Err(Obstacle::Busy(marker.clone()))
        } else if survey.is_already_there(&wishes[at]) {
            Err(Obstacle::AlreadyThere)
        } else if let Some(original) = held.as_ref().and_then(|held| held.get(hash)) {
            Err(Obstacle::Duplicate(original.clone()))
        } else if !survey.has_folder(&to.folder) {
            Err(Obstacle::FolderGone(to.folder.clone()))
        } else {
            let promised = promised.entry(&to.folder).or_default();
            let is_taken = |name: &OsStr| promised.contains(name) || survey.is_taken(&to.folder, name);
            let mut companions = free_names(item, survey.longest_name, is_taken);
            promised.extend(companions.iter().map(|name| name.new.clone()));
            let document = companions.remove(0);
            let planned = Move { source: source.clone(), to: to.clone(), document, companions, hash: *hash };
            if let Some(held) = &mut held {
                held.insert(*hash, planned.destination());
            }
            Ok(planned)
        };
    }
    answers
}

/// The document's new name, then its companions'. All get the same number, so they still belong together.
fn free_names(item: &Item, longest: usize, is_taken: impl Fn(&OsStr) -> bool) -> Vec<Rename> {
    let names = || std::iter::once(&item.name).chain(&item.companions);
    let mut shared = stem(&item.name);
    if item.companions.is_empty() && item.name.len() - shared.len() > LONGEST_EXTENSION {
        shared = item.name.as_encoded_bytes();
    }
    let longest_ending = names().map(|name| name.len().saturating_sub(shared.len())).max().unwrap_or(0);
    let mut number = 1;
    loop {
        let suffix = if number == 1 { String::new() } else { format!(" ({number})") };
        let kept = shorten(shared, longest.saturating_sub(suffix.len() + longest_ending));
        let renamed = |old: &OsString| {
            let ending = old.as_encoded_bytes().get(shared.len()..).unwrap_or_default();
            Rename { old: old.clone(), new: system::name_from_bytes([kept, suffix.as_bytes(), ending].concat()) }
        };
        let candidates: Vec<Rename> = names().map(renamed).collect();
        if !candidates.iter().any(|name| is_taken(&name.new)) {
            return candidates;
        }
        number += 1;
    }
}

/// Cuts between characters. A character has at most four bytes, which bounds the search in other encodings.
fn shorten(text: &[u8], room: usize) -> &[u8] {
    if text.len() <= room {
        return text;
    }
    let end = (room.saturating_sub(3)..=room).rev().find(|&end| !continues_character(text[end]));
    &text[..end.unwrap_or(room)]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn new_names(names: &[&str], taken: &[&str]) -> Vec<String> {
        let companions = names[1..].iter().map(OsString::from).collect();
        let item = Item { name: names[0].into(), companions, busy: None };
        let renames = free_names(&item, 255, |name| taken.iter().any(|taken| name == *taken));
        renames.into_iter().map(|name| name.new.into_string().unwrap()).collect()
    }

    #[test]
    fn the_number_goes_before_the_extension() {
        assert_eq!(new_names(&["bill.pdf"], &["other.pdf"]), ["bill.pdf"]);
        assert_eq!(new_names(&["bill.pdf"], &["bill.pdf", "bill (2).pdf"]), ["bill (3).pdf"]);
        assert_eq!(new_names(&["README"], &["README"]), ["README (2)"]);
        let title = "Dr. Okafor on the second opinion";
        assert_eq!(new_names(&[title], &[title]), [format!("{title} (2)")]);
    }

    #[test]
    fn companions_share_the_number() {
        assert_eq!(new_names(&["p.html", "p_files"], &["p_files"]), ["p (2).html", "p (2)_files"]);
        assert_eq!(new_names(&["a.pdf", "a.pdf.sig"], &["a.pdf"]), ["a (2).pdf", "a (2).pdf.sig"]);
    }

    #[test]
    fn long_names_are_cut_between_characters() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..200 {
            let mut name = String::new();
            while name.len() < 248 {
                name.push(['a', 'ž', '語', '🗂'][random.usize(..4)]);
            }
            name.push_str(".pdf");
            let new = new_names(&[&name], &[&name]).remove(0);
            assert!((252..=255).contains(&new.len()));
            assert!(name.starts_with(new.strip_suffix(" (2).pdf").unwrap()));
        }
    }
}

//! A concept as a file gives it, with names in every language, and the choice of one language.

use super::Concept;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;

#[derive(Default)]
pub struct Entry {
    pub id: String,
    pub names: Vec<Name>,
    pub notation: Option<String>,
    pub deprecated: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    pub text: String,
    /// As `language_of` gives it; empty if the file does not say.
    pub language: String,
    pub is_preferred: bool,
}

/// `en` for `en-GB`.
pub fn language_of(tag: &str) -> String {
    tag.split(['-', '_']).next().unwrap_or_default().to_ascii_lowercase()
}

/// Ranks the languages: the one asked for, names without a language, then the commonest, with English winning ties.
pub fn languages_by_preference(entries: &[Entry], wanted: Option<&str>) -> FxHashMap<String, usize> {
    let mut counts = FxHashMap::<&str, usize>::default();
    for name in entries.iter().flat_map(|entry| &entry.names) {
        *counts.entry(&name.language).or_default() += usize::from(name.is_preferred);
    }
    let wanted = wanted.map(language_of);
    let mut languages: Vec<_> = counts.into_iter().collect();
    languages.sort_by_key(|&(language, count)| {
        (Some(language) != wanted.as_deref(), !language.is_empty(), Reverse(count), language != "en", language)
    });
    languages.into_iter().enumerate().map(|(rank, (language, _))| (language.to_owned(), rank)).collect()
}

impl Entry {
    /// The concept, and its names in other languages.
    pub fn into_concept(mut self, languages: &FxHashMap<String, usize>) -> (Concept, Vec<Name>) {
        self.names.sort_by_key(|name| (!name.is_preferred, languages.get(&name.language)));
        let mut names = self.names.into_iter();
        let (name, language) = names.next().map_or((self.id.clone(), String::new()), |name| (name.text, name.language));
        let (own, foreign): (Vec<_>, Vec<_>) =
            names.partition(|other| other.language == language || other.language.is_empty());
        let mut seen = FxHashSet::default();
        let texts = own.iter().map(|other| &other.text);
        let alternatives = texts.filter(|&text| *text != name && seen.insert(text)).cloned().collect();
        (Concept { id: self.id, name, notation: self.notation, alternatives, deprecated: self.deprecated }, foreign)
    }
}

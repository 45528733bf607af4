//! The text stage's settings, and the self-contained rules that a model keeps of them.

use super::language::{Language, uncommented_lines};
use super::{Words, fold, general, scan::scan};
use anyhow::{Context, Result, ensure};
use regex::Regex;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TextSettings {
    /// `auto`, or the language of every document.
    pub language: String,
    pub stemming: bool,
    /// Whether the built-in stop lists are used.
    pub stop_words: bool,
    /// A file of further words to drop.
    pub stop_list: PathBuf,
    /// A file with one group of synonyms a line.
    pub synonyms: PathBuf,
    /// Whether that file is used.
    pub use_synonyms: bool,
    /// Regular expressions by name; each match adds the term `<name>`.
    pub patterns: BTreeMap<String, String>,
}

impl Default for TextSettings {
    fn default() -> Self {
        TextSettings {
            language: "auto".into(),
            stemming: true,
            stop_words: true,
            stop_list: PathBuf::new(),
            synonyms: PathBuf::new(),
            use_synonyms: true,
            patterns: BTreeMap::new(),
        }
    }
}

impl TextSettings {
    pub fn fixed_language(&self) -> Result<Option<Language>> {
        (!self.language.eq_ignore_ascii_case("auto")).then(|| Language::parse(&self.language)).transpose()
    }

    pub fn compiled_patterns(&self) -> Result<Patterns> {
        self.patterns.clone().try_into()
    }
}

/// Everything that decides which terms a text gives.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TextRules {
    pub language: Language,
    /// Whether a document that is clearly in another language is treated as such.
    pub(super) other_languages: bool,
    pub(super) stemming: bool,
    pub(super) stop_words: bool,
    pub(super) own_stop_words: BTreeSet<String>,
    /// Each word, and the first of its group.
    pub(super) synonyms: BTreeMap<String, String>,
    pub patterns: Patterns,
}

impl TextRules {
    /// Reads the lists that the settings name. Where they name no language, `corpus` decides.
    pub fn new(settings: &TextSettings, corpus: &Words) -> Result<TextRules> {
        let fixed = settings.fixed_language()?;
        let mut own_stop_words = BTreeSet::new();
        for line in uncommented_lines(&read_list(&settings.stop_list)?) {
            own_stop_words.extend(folded_words(line));
        }
        Ok(TextRules {
            language: fixed.or_else(|| corpus.language()).unwrap_or(Language::ENGLISH),
            other_languages: fixed.is_none(),
            stemming: settings.stemming,
            stop_words: settings.stop_words,
            own_stop_words,
            synonyms: if settings.use_synonyms { read_synonyms(&settings.synonyms)? } else { BTreeMap::new() },
            patterns: settings.compiled_patterns()?,
        })
    }
}

fn read_list(path: &Path) -> Result<String> {
    if path.as_os_str().is_empty() {
        return Ok(String::new());
    }
    let bytes = std::fs::read(path).with_context(|| format!("cannot read the word list {}", path.display()))?;
    Ok(crate::read::decode(&bytes).into_owned())
}

fn folded_words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    scan(text, |word| words.extend((!word.starts_with(general::OPENER)).then(|| fold(word).into())));
    words
}

fn read_synonyms(path: &Path) -> Result<BTreeMap<String, String>> {
    let mut synonyms = BTreeMap::new();
    for line in uncommented_lines(&read_list(path)?) {
        let entries: Vec<Vec<String>> = line.split([',', ';', '\t', '=', '|']).map(folded_words).collect();
        ensure!(
            entries.len() == 1 || entries.iter().all(|entry| entry.len() <= 1),
            "{}: in {:?}, each synonym must be a single word",
            path.display(),
            line.trim()
        );
        let group = entries.concat();
        synonyms.extend(group.iter().skip(1).map(|word| (word.clone(), group[0].clone())));
    }
    Ok(synonyms)
}

/// The user's own general terms.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "BTreeMap<String, String>", into = "BTreeMap<String, String>")]
pub struct Patterns(Vec<(String, Regex)>);

impl Patterns {
    pub(super) fn terms_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().flat_map(move |(term, pattern)| {
            pattern.find_iter(text).filter(|found| !found.is_empty()).map(move |_| term.as_str())
        })
    }
}

impl TryFrom<BTreeMap<String, String>> for Patterns {
    type Error = anyhow::Error;

    fn try_from(named: BTreeMap<String, String>) -> Result<Patterns> {
        let compile = |(name, pattern): (String, String)| {
            let pattern =
                Regex::new(&pattern).with_context(|| format!("the pattern `{name}` is not a regular expression"))?;
            Ok((format!("<{name}>"), pattern))
        };
        named.into_iter().map(compile).collect::<Result<_>>().map(Patterns)
    }
}

impl From<Patterns> for BTreeMap<String, String> {
    fn from(patterns: Patterns) -> Self {
        patterns
            .0
            .into_iter()
            .map(|(term, pattern)| (term[1..term.len() - 1].to_owned(), pattern.to_string()))
            .collect()
    }
}

//! Controlled vocabularies, from tables and from SKOS, and the matching of labels to their concepts.

mod entry;
mod index;
mod rows;
mod skos;
#[cfg(test)]
mod tests;
mod xml_input;

use super::records::source::Source;
use super::records::{in_file, without_brackets};
use anyhow::{Result, bail, ensure};
pub use index::fold;
use index::{Index, Kind};
use std::path::Path;

/// One entry of a vocabulary.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Concept {
    /// Without angle brackets.
    pub id: String,
    /// The preferred name, in another language if need be, or else the id.
    pub name: String,
    pub notation: Option<String>,
    /// Other names in the language of `name`.
    pub alternatives: Vec<String>,
    /// It may no longer be assigned.
    pub deprecated: bool,
}

#[derive(Debug)]
pub struct Vocabulary {
    /// In the order of a table's rows, or by id for SKOS.
    pub concepts: Vec<Concept>,
    index: Index,
}

impl Vocabulary {
    /// `language` (ISO 639-1) says which names are preferred; failing that, the vocabulary's commonest language does.
    pub fn read(path: &Path, language: Option<&str>) -> Result<Vocabulary> {
        let entries = read_entries(path).map_err(|error| in_file(path, error))?;
        let languages = entry::languages_by_preference(&entries, language);
        Ok(Vocabulary::indexed(entries.into_iter().map(|entry| entry.into_concept(&languages))))
    }

    pub fn of(concepts: impl Iterator<Item = Concept>) -> Vocabulary {
        Vocabulary::indexed(concepts.map(|concept| (concept, Vec::new())))
    }

    /// Takes each concept with its names in other languages.
    fn indexed(entries: impl Iterator<Item = (Concept, Vec<entry::Name>)>) -> Vocabulary {
        let mut index = Index::with_capacity(2 * entries.size_hint().0);
        let mut concepts = Vec::with_capacity(entries.size_hint().0);
        for (at, (concept, foreign)) in entries.enumerate() {
            let mut add = |key: &str, kind| index.add(key, kind, at, concept.deprecated);
            add(&concept.id, Kind::Id);
            add(&concept.name, Kind::Name);
            concept.notation.iter().for_each(|notation| add(notation, Kind::Notation));
            concept.alternatives.iter().for_each(|name| add(name, Kind::Alternative));
            for name in foreign {
                add(&name.text, if name.is_preferred { Kind::ForeignName } else { Kind::ForeignAlternative });
            }
            concepts.push(concept);
        }
        Vocabulary { concepts, index }
    }

    /// The position in `concepts` of the one that a label means: by id, notation, preferred name, then alternative
    /// name, first as written and then as `fold` spells them. A name that two concepts share matches neither.
    pub fn find(&self, label: &str) -> Option<usize> {
        self.index.find(without_brackets(label.trim()))
    }
}

fn read_entries(path: &Path) -> Result<Vec<entry::Entry>> {
    let entries = match Source::open(path)? {
        Source::Text(text) if text.is_json() => bail!("a vocabulary is a table, Turtle or RDF/XML, not JSON"),
        Source::Text(text) if skos::is_xml(&text) => skos::read_xml(text)?,
        Source::Text(text) if skos::is_turtle(&text) => skos::read_turtle(text)?,
        source => rows::read(source)?,
    };
    ensure!(!entries.is_empty(), "there are no concepts in it; a table needs a row for each, and SKOS a skos:Concept");
    Ok(entries)
}

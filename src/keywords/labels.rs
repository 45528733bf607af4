//! A model's labels, stored so that one can be looked up without reading the rest.

use crate::corpus::vocabulary::{Concept, Vocabulary};
use crate::store::Strings;

/// id, name, notation, and the alternative names, one a line.
const PARTS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label<'a> {
    pub id: &'a str,
    pub name: &'a str,
    pub notation: Option<&'a str>,
    alternatives: &'a str,
}

impl<'a> Label<'a> {
    pub fn alternatives(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.alternatives.lines()
    }
}

pub struct Labels(pub(super) Strings);

impl Labels {
    pub fn new(concepts: &[Concept]) -> Labels {
        let parts = |concept: &Concept| {
            [
                concept.id.clone(),
                concept.name.clone(),
                concept.notation.clone().unwrap_or_default(),
                concept.alternatives.join("\n"),
            ]
        };
        Labels(concepts.iter().flat_map(parts).collect())
    }

    pub fn count(&self) -> usize {
        self.0.count() / PARTS
    }

    pub fn get(&self, label: usize) -> Label<'_> {
        let [id, name, notation, alternatives] = std::array::from_fn(|part| self.0.get(label * PARTS + part));
        Label { id, name, notation: Some(notation).filter(|notation| !notation.is_empty()), alternatives }
    }

    pub fn iter(&self) -> impl Iterator<Item = Label<'_>> {
        (0..self.count()).map(|label| self.get(label))
    }

    /// Finds another corpus's labels among these, as a vocabulary would: by id, notation or name.
    pub fn numbers_of(&self, concepts: &[Concept]) -> Vec<Option<usize>> {
        let concept = |label: Label| Concept {
            id: label.id.to_owned(),
            name: label.name.to_owned(),
            notation: label.notation.map(str::to_owned),
            alternatives: label.alternatives().map(str::to_owned).collect(),
            deprecated: false,
        };
        let vocabulary = Vocabulary::of(self.iter().map(concept));
        concepts.iter().map(|concept| vocabulary.find(&concept.id)).collect()
    }
}

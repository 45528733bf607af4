//! A model's labels, stored so that one can be looked up without reading the rest.

use crate::corpus::vocabulary::{Concept, Vocabulary};
use crate::store::{Array, Reader, Stored, Writer};
use anyhow::{Result, ensure};
use std::io;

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

pub struct Labels {
    text: Array<u8>,
    starts: Array<u64>,
}

impl Labels {
    pub fn new(concepts: &[Concept]) -> Labels {
        let (mut text, mut starts) = (Vec::new(), vec![0]);
        for concept in concepts {
            for part in [&concept.id, &concept.name, concept.notation.as_deref().unwrap_or_default(), &concept.alternatives.join("\n")] {
                text.extend_from_slice(part.as_bytes());
                starts.push(text.len() as u64);
            }
        }
        Labels { text: text.into(), starts: starts.into() }
    }

    pub fn count(&self) -> usize {
        self.starts.len() / PARTS
    }

    pub fn get(&self, label: usize) -> Label<'_> {
        let [id, name, notation, alternatives] = std::array::from_fn(|part| {
            let at = label * PARTS + part;
            str::from_utf8(&self.text[self.starts[at] as usize..self.starts[at + 1] as usize]).unwrap_or_default()
        });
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
        let vocabulary = Vocabulary::of(self.iter().map(|label| (concept(label), Vec::new())));
        concepts.iter().map(|concept| vocabulary.find(&concept.id)).collect()
    }
}

impl Stored for Labels {
    fn save(&self, out: &mut Writer) -> io::Result<()> {
        out.array(&self.text)?;
        out.array(&self.starts)
    }

    fn load(from: &mut Reader) -> Result<Labels> {
        let Labels { text, starts } = Labels { text: from.array()?, starts: from.array()? };
        ensure!(starts.len() % PARTS == 1 && starts.is_sorted() && starts[starts.len() - 1] == text.len() as u64, "the labels overlap");
        Ok(Labels { text, starts })
    }
}

//! SKOS vocabularies in Turtle and RDF/XML, with plain or SKOS-XL labels.

use super::super::records::source::Text;
use super::entry::{Entry, Name, language_of};
use super::xml_input::XmlInput;
use anyhow::{Result, anyhow};
use oxrdf::{Literal, NamedOrBlankNode, Term, Triple};
use oxrdfxml::RdfXmlParser;
use oxttl::TurtleParser;
use rustc_hash::FxHashMap;
use std::io::BufRead;

const RDF: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns";
const RDFS: &str = "http://www.w3.org/2000/01/rdf-schema";
const OWL: &str = "http://www.w3.org/2002/07/owl";
const SKOS: &str = "http://www.w3.org/2004/02/skos/core";
const SKOS_XL: &str = "http://www.w3.org/2008/05/skos-xl";

pub fn is_xml(text: &Text) -> bool {
    matches!(text.extension.as_str(), "rdf" | "xml" | "owl")
        || ["<?xml", "<rdf:RDF", "<!DOCTYPE"].iter().any(|start| text.opening.trim_start().starts_with(start))
}

pub fn is_turtle(text: &Text) -> bool {
    let declares = |line: &str| ["@prefix", "@base", "PREFIX "].iter().any(|start| line.starts_with(start));
    matches!(text.extension.as_str(), "ttl" | "nt" | "n3") || text.opening.lines().any(declares)
}

pub fn read_turtle(text: Text) -> Result<Vec<Entry>> {
    let mut graph = Graph::default();
    for triple in TurtleParser::new().lenient().for_reader(text.reader) {
        graph.add(triple.map_err(|error| anyhow!("not valid Turtle: {}", printable(&error)))?);
    }
    Ok(graph.into_entries())
}

pub fn read_xml(mut text: Text) -> Result<Vec<Entry>> {
    // The text is UTF-8 by now, whatever encoding its declaration names.
    if text.opening.trim_start().starts_with("<?xml ") {
        text.reader.skip_until(b'>')?;
    }
    let mut reader = XmlInput::new(text.reader);
    let mut graph = Graph::default();
    let outcome =
        RdfXmlParser::new().lenient().for_reader(&mut reader).try_for_each(|triple| triple.map(|t| graph.add(t)));
    outcome.map_err(|error| anyhow!("line {}: not valid RDF/XML: {}", reader.line, printable(&error)))?;
    Ok(graph.into_entries())
}

/// What the triples say about one subject.
#[derive(Default)]
struct Node {
    is_concept: bool,
    entry: Entry,
    /// `rdfs:label`, which stands in for a missing `skos:prefLabel`, or the wording of a SKOS-XL label.
    plain_names: Vec<Name>,
    /// SKOS-XL labels, and whether each is preferred.
    label_nodes: Vec<(NamedOrBlankNode, bool)>,
}

#[derive(Default)]
struct Graph(FxHashMap<NamedOrBlankNode, Node>);

impl Graph {
    fn add(&mut self, Triple { subject, predicate, object }: Triple) {
        let Some(property) = predicate.as_str().split_once('#') else { return };
        let node = || self.0.entry(subject).or_default();
        match (property, object) {
            ((RDF, "type"), Term::NamedNode(class)) if class.as_str().split_once('#') == Some((SKOS, "Concept")) => {
                node().is_concept = true;
            }
            ((SKOS, kind @ ("prefLabel" | "altLabel" | "hiddenLabel")), Term::Literal(text)) => {
                node().entry.names.extend(name_of(&text, kind == "prefLabel"));
            }
            ((RDFS, "label") | (SKOS_XL, "literalForm"), Term::Literal(text)) => {
                node().plain_names.extend(name_of(&text, true));
            }
            ((SKOS_XL, kind @ ("prefLabel" | "altLabel" | "hiddenLabel")), label) => {
                let label = NamedOrBlankNode::try_from(label).ok();
                node().label_nodes.extend(label.map(|label| (label, kind == "prefLabel")));
            }
            ((SKOS, "notation"), Term::Literal(text)) if !text.value().trim().is_empty() => {
                let notation = &mut node().entry.notation;
                *notation = notation.take().into_iter().chain([text.value().trim().to_owned()]).min();
            }
            ((OWL, "deprecated"), Term::Literal(text)) => {
                node().entry.deprecated |= matches!(text.value().trim().to_lowercase().as_str(), "true" | "1");
            }
            _ => {}
        }
    }

    /// Sorted, since the order of triples means nothing.
    fn into_entries(mut self) -> Vec<Entry> {
        let concepts: Vec<_> = self.0.extract_if(|_, node| node.is_concept).collect();
        let mut entries = Vec::with_capacity(concepts.len());
        for (subject, Node { mut entry, plain_names, label_nodes, .. }) in concepts {
            let NamedOrBlankNode::NamedNode(uri) = subject else { continue };
            entry.id = uri.into_string();
            for (label, is_preferred) in label_nodes {
                let wordings = self.0.get(&label).into_iter().flat_map(|node| &node.plain_names);
                entry.names.extend(wordings.map(|name| Name { is_preferred, ..name.clone() }));
            }
            let is_preferred = !entry.names.iter().any(|name| name.is_preferred);
            entry.names.extend(plain_names.into_iter().map(|name| Name { is_preferred, ..name }));
            entry.names.sort_unstable();
            entries.push(entry);
        }
        entries.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        entries
    }
}

fn name_of(literal: &Literal, is_preferred: bool) -> Option<Name> {
    let text = literal.value().split_whitespace().collect::<Vec<_>>().join(" ");
    let language = language_of(literal.language().unwrap_or_default());
    (!text.is_empty()).then_some(Name { text, language, is_preferred })
}

/// A parser's message may quote the file.
fn printable(error: &impl ToString) -> String {
    error.to_string().chars().take(300).map(|c| if c.is_control() { ' ' } else { c }).collect()
}

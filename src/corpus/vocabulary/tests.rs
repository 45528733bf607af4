//! Each form of vocabulary, and the order in which labels match.

use super::super::records::tests::{gzip, mutated, with_file, workbook};
use super::{Concept, Vocabulary};
use anyhow::Result;

const TURTLE: &str = r#"@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
<urn:s> a skos:ConceptScheme ; skos:prefLabel "Scheme"@en .
<urn:3> a skos:Concept ; <http://www.w3.org/2002/07/owl#deprecated> true .
<urn:2> a skos:Concept ; xl:prefLabel [ xl:literalForm "mehiläiset"@fi ] .
<urn:1> a skos:Concept ; skos:prefLabel "tullit"@fi, "Tariffs"@en-GB ; skos:altLabel "Duties"@en ; skos:notation "33" .
"#;
const XML: &str = r#"<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE rdf:RDF [<!ENTITY skos "http://www.w3.org/2004/02/skos/core#">]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:skos="&skos;" xmlns:owl="http://www.w3.org/2002/07/owl#">
<skos:Concept rdf:about="urn:1"><skos:prefLabel xml:lang="en">Tariffs</skos:prefLabel><skos:notation>33</skos:notation>
<skos:prefLabel xml:lang="fi">tullit</skos:prefLabel><skos:altLabel xml:lang="en">Duties</skos:altLabel></skos:Concept>
<skos:Concept rdf:about="urn:2"><skos:prefLabel xml:lang="fi">mehiläiset</skos:prefLabel></skos:Concept>
<skos:Concept rdf:about="urn:3"><owl:deprecated>true</owl:deprecated></skos:Concept>
</rdf:RDF>"#;
const CSV: &str =
    "uri,notation,label_fi,label_en,altLabel_en\n<urn:1>,33,tullit,Tariffs,Duties\nurn:2,,mehiläiset,,\nurn:3,,,,\n";

fn read(name: &str, bytes: impl AsRef<[u8]>, language: Option<&str>) -> Result<Vocabulary> {
    with_file(name, bytes, |path| Vocabulary::read(path, language))
}

fn forms() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("v.ttl", TURTLE.into()),
        ("v.gz", gzip(TURTLE)),
        ("v.rdf", XML.into()),
        ("v.rdf", encoding_rs::WINDOWS_1252.encode(XML).0.into_owned()),
        ("v.csv", CSV.into()),
        (
            "v.csv",
            format!("Thesaurus\r\n\r\n{}Total;33;;;", CSV.replace(',', ";").replace("label_en", "Label (EN)")).into(),
        ),
        ("v.xlsx", workbook(&[&CSV.replace(['<', '>'], "").replace('\n', "/")])),
    ]
}

fn concept(id: &str, name: &str) -> Concept {
    Concept { id: id.into(), name: name.into(), ..Concept::default() }
}

#[test]
fn every_form_gives_the_same_concepts() {
    let expected = [
        Concept { notation: Some("33".into()), alternatives: vec!["Duties".into()], ..concept("urn:1", "Tariffs") },
        concept("urn:2", "mehiläiset"),
        Concept { deprecated: true, ..concept("urn:3", "urn:3") },
    ];
    for (name, bytes) in forms() {
        let english = read(name, &bytes, Some("en")).unwrap();
        assert_eq!(english.concepts, expected, "{name}");
        for label in ["<urn:1>", "33", "Tariffs", "duties", "tullit"] {
            assert_eq!(english.find(label), Some(0), "{label} in {name}");
        }
        for language in [Some("fi"), Some("de"), None] {
            let finnish = read(name, &bytes, language).unwrap();
            assert_eq!((finnish.concepts[0].name.as_str(), finnish.find("Duties")), ("tullit", Some(0)));
        }
    }
}

#[test]
fn tables_without_a_header() {
    let annif = read("v.tsv", "<urn:1>\t\"Big\" data\t004\n<urn:2>\n<urn:3>\tName\n", None).unwrap().concepts;
    assert_eq!(annif[0], Concept { notation: Some("004".into()), ..concept("urn:1", "\"Big\" data") });
    assert_eq!(annif.iter().map(|concept| concept.deprecated).collect::<Vec<_>>(), [false, true, false]);
    let list = read("v.txt", "Korea, South\nTrade, foreign\n", None).unwrap().concepts;
    assert_eq!(list, [concept("Korea, South", "Korea, South"), concept("Trade, foreign", "Trade, foreign")]);
    assert_eq!(read("v.csv", "label_id,label_name\n7,Bees", None).unwrap().concepts, [concept("7", "Bees")]);
}

#[test]
fn the_strongest_exact_claim_wins_and_a_tie_matches_nothing() {
    let csv = "id,notation,name,synonyms,deprecated\n1,,2,Turkey; Bird,\n2,3,turkey,Bank,\n3,,Turkey,Straße,\n\
               4,,Bank,,\n5,,Bank,,\n6,,Café  culture,,yes\n7,,Café  culture,,no\n";
    let vocabulary = read("v.csv", csv, None).unwrap();
    let id = |label: &str| vocabulary.find(label).map(|at| vocabulary.concepts[at].id.as_str());
    assert_eq!(["2", "3", "turkey", "Turkey", "3.0"].map(id), ["2", "3", "2", "3", "3"].map(Some));
    assert_eq!([" bird.", "STRASSE", "cafe\u{301}\u{a0}Culture", "Ｂｉｒｄ"].map(id), ["1", "3", "7", "1"].map(Some));
    assert_eq!(["TURKEY", "Bank", "bank", "", "Fish"].map(id), [None; 5]);
}

#[test]
fn refusals_name_the_file_and_the_cause() {
    let bomb = XML.replace("]>", &format!("<!ENTITY a \"{}\">]>", "&skos;".repeat(20)));
    for (name, text, cause) in [
        ("v.ttl", TURTLE.replace("true .", "true"), "line 5"),
        ("v.rdf", XML.replace("</owl:deprecated>", "</owl:other>"), "line 7"),
        ("v.rdf", bomb, "entities"),
        ("v.csv", "uri,one,two\nurn:1,a,b".into(), "Call that column `label`"),
        ("v.tsv", "Bees\t<urn:1>".into(), "column 2"),
        ("v.tsv", "<urn:1> Bees".into(), "line 1: put a tab"),
        ("v.csv", "uri,label\n".into(), "no concepts"),
    ] {
        let message = read(name, text, None).unwrap_err().to_string();
        assert!(message.contains(name) && message.contains(cause), "{message}");
    }
}

#[test]
fn damage_gives_concepts_that_can_be_found_or_an_error_that_names_the_file() {
    let mut random = fastrand::Rng::with_seed(1);
    for (name, original) in forms().iter().cycle().take(3000) {
        match read(name, mutated(original, &mut random), Some("en")) {
            Ok(vocabulary) => {
                let plain =
                    vocabulary.concepts.iter().enumerate().filter(|(_, c)| c.id.trim() == c.id && !c.id.contains('<'));
                plain.for_each(|(at, concept)| assert_eq!(vocabulary.find(&concept.id), Some(at)));
            }
            Err(error) => assert!(error.to_string().contains(name), "{error}"),
        }
    }
}

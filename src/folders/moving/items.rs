//! The loose documents of a folder, each with the files that belong to it.

use crate::corpus::names::{is_companion_folder, is_document_name};
use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use std::ffi::{OsStr, OsString};
use std::{fs, io, path::Path};

/// Files that describe or sign the document of the same name.
const SIDECARS: [&str; 8] = ["xml", "json", "xmp", "sig", "asc", "p7s", "md5", "sha256"];
const PAGES: [&str; 3] = ["html", "htm", "xhtml"];

/// What editors and downloaders put before and after the name of a file that they are working on.
const MARKERS: [(&str, &str); 12] = [
    (".~lock.", "#"),
    (".#", ""),
    (".", ".swp"),
    (".", ".kate-swp"),
    ("", ".part"),
    ("", ".partial"),
    ("", ".filepart"),
    ("", ".crdownload"),
    ("", ".download"),
    ("", ".aria2"),
    ("", ".lock"),
    ("", ".lck"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    pub name: OsString,
    /// `page_files` for `page.html`, `invoice.xml` for `invoice.pdf`. Each starts with the document's stem.
    pub companions: Vec<OsString>,
    /// The lock or partial download that shows it, or a companion, to be in use.
    pub busy: Option<OsString>,
}

/// The documents directly in `folder`, by name. Links, pipes and devices are not documents.
pub fn list(folder: &Path) -> Result<Vec<Item>> {
    read(folder).with_context(|| format!("cannot list {}", folder.display()))
}

fn read(folder: &Path) -> io::Result<Vec<Item>> {
    let (mut documents, mut page_folders, mut markers) = (Vec::new(), Vec::new(), Markers::default());
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (name, Ok(kind)) = (entry.file_name(), entry.file_type()) else { continue };
        if markers.note(&name) {
            continue;
        }
        if kind.is_file() && is_document_name(&name) {
            documents.push(name);
        } else if kind.is_dir() && is_companion_folder(&entry.path()) {
            page_folders.push(name);
        }
    }
    let mut items = group(documents, page_folders);
    for item in &mut items {
        item.busy = std::iter::once(&item.name).chain(&item.companions).find_map(|name| markers.beside(name));
    }
    Ok(items)
}

fn has_extension(name: &OsStr, among: &[&str]) -> bool {
    Path::new(name).extension().is_some_and(|found| among.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

pub(super) fn stem(name: &OsStr) -> &[u8] {
    Path::new(name).file_stem().unwrap_or(name).as_encoded_bytes()
}

fn group(mut documents: Vec<OsString>, page_folders: Vec<OsString>) -> Vec<Item> {
    documents.sort_unstable();

    let mut companions = vec![Vec::new(); documents.len()];
    let mut is_companion = vec![false; documents.len()];
    for (sidecar, owner) in owners_of_sidecars(&documents) {
        is_companion[sidecar] = true;
        companions[owner].push(documents[sidecar].clone());
    }
    if !page_folders.is_empty() {
        let pages = documents.iter().enumerate().filter(|(_, name)| has_extension(name, &PAGES));
        let pages: FxHashMap<_, _> = pages.map(|(at, name)| (stem(name), at)).collect();
        for folder in page_folders {
            let bytes = folder.as_encoded_bytes();
            if let Some(&page) = (1..bytes.len()).rev().find_map(|end| pages.get(&bytes[..end])) {
                companions[page].push(folder);
            }
        }
    }
    let all = documents.into_iter().zip(companions).zip(is_companion);
    all.filter(|(_, owned)| !owned).map(|((name, companions), _)| Item { name, companions, busy: None }).collect()
}

/// Pairs of positions: a sidecar, and the document that it belongs to. A sidecar with no owner is a document.
fn owners_of_sidecars(documents: &[OsString]) -> Vec<(usize, usize)> {
    let (sidecars, mut others): (Vec<_>, Vec<_>) =
        documents.iter().enumerate().partition(|(_, name)| has_extension(name, &SIDECARS));
    if sidecars.is_empty() {
        return Vec::new();
    }
    // Later entries win: a PDF over other formats, and `a.pdf` over `a.pdf.txt` for `a.pdf.sig`.
    others.sort_by_key(|(_, name)| has_extension(name, &["pdf"]));
    let by_stem = others.iter().map(|&(at, name)| (stem(name), at));
    let owners: FxHashMap<_, _> =
        by_stem.chain(others.iter().map(|&(at, name)| (name.as_encoded_bytes(), at))).collect();
    sidecars.into_iter().filter_map(|(at, name)| Some((at, *owners.get(stem(name))?))).collect()
}

/// The locks and partial downloads of a folder, by the name that each guards.
#[derive(Default)]
pub(super) struct Markers {
    whole: FxHashMap<Vec<u8>, OsString>,
    /// Word writes `~$` over the first one or two characters of a long name.
    office: FxHashMap<Vec<u8>, OsString>,
}

impl Markers {
    pub fn of(folder: &Path) -> Markers {
        let mut markers = Markers::default();
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            markers.note(&entry.file_name());
        }
        markers
    }

    /// Takes note of `name`, and says whether it is a marker.
    fn note(&mut self, name: &OsStr) -> bool {
        let bytes = name.as_encoded_bytes();
        if let Some(rest) = bytes.strip_prefix(b"~$") {
            self.office.insert(rest.to_vec(), name.to_owned());
            return true;
        }
        let guarded = MARKERS.iter().filter_map(|(before, after)| {
            let rest = bytes.strip_prefix(before.as_bytes())?;
            let (inner, end) = rest.split_at_checked(rest.len().checked_sub(after.len())?)?;
            end.eq_ignore_ascii_case(after.as_bytes()).then_some(inner)
        });
        guarded.map(|inner| self.whole.insert(inner.to_vec(), name.to_owned())).count() > 0
    }

    pub fn beside(&self, name: &OsStr) -> Option<OsString> {
        let bytes = name.as_encoded_bytes();
        let starts = (0..bytes.len()).filter(|&at| !continues_character(bytes[at]));
        self.whole.get(bytes).or_else(|| starts.take(3).find_map(|at| self.office.get(&bytes[at..]))).cloned()
    }
}

pub(super) fn continues_character(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(names: &[&str]) -> Vec<Item> {
        let folder = tempfile::tempdir().unwrap();
        for name in names {
            match name.strip_suffix('/') {
                Some(name) => fs::create_dir(folder.path().join(name)).unwrap(),
                None => fs::write(folder.path().join(name), "text").unwrap(),
            }
        }
        list(folder.path()).unwrap()
    }

    #[test]
    fn companions_join_their_document() {
        let items = listed(&[
            "a.docx",
            "a.pdf",
            "a.XML",
            "a.docx.sig",
            "alone.xml",
            "p.html",
            "p2.html",
            "p2_files/",
            "q_files/",
        ]);
        let found: Vec<_> = items.iter().map(|item| (item.name.clone(), item.companions.join(" ".as_ref()))).collect();
        let expected =
            [("a.docx", "a.docx.sig"), ("a.pdf", "a.XML"), ("alone.xml", ""), ("p.html", ""), ("p2.html", "p2_files")];
        assert_eq!(found, expected.map(|(name, companions)| (name.into(), companions.into())));
    }

    #[test]
    fn a_lock_or_a_partial_download_makes_only_its_own_file_busy() {
        for (name, marker) in [
            ("c.docx", "~$c.docx"),
            ("Žádost o dotaci.docx", "~$dost o dotaci.docx"),
            ("c.odt", ".~lock.c.odt#"),
            ("c.pdf", "c.pdf.PART"),
            ("c.txt", ".c.txt.swp"),
        ] {
            let items = listed(&[name, marker, "b.pdf"]);
            let busy: Vec<_> = items.iter().map(|item| item.busy.clone()).collect();
            assert_eq!(busy, [None, Some(marker.into())], "{name}");
        }
    }
}

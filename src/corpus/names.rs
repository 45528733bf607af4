//! What a file's or folder's name says about it: no document, no class, a period, a catch-all.

use crate::text::MONTHS;
use std::{ffi::OsStr, path::Path};

pub const MODEL_FILE: &str = "model.trn";
pub const CLASSES_FILE: &str = "classes.trn";
pub const PREDICTIONS_FILE: &str = "predict.cls";
pub const SETTINGS_FILE: &str = "svmconfig.toml";

const NOT_DOCUMENTS: [&str; 7] =
    [MODEL_FILE, CLASSES_FILE, PREDICTIONS_FILE, SETTINGS_FILE, "thumbs.db", "desktop.ini", "icon\r"];
const UNFINISHED: [&str; 8] = [".part", ".partial", ".crdownload", ".download", ".filepart", ".tmp", ".lock", ".swp"];
const BUNDLES: [&str; 10] = [
    ".app",
    ".bundle",
    ".framework",
    ".photoslibrary",
    ".xcodeproj",
    ".rtfd",
    ".pages",
    ".numbers",
    ".scriv",
    ".sparsebundle",
];
/// What browsers call the folder that they save beside a page, by language.
const PAGE_FOLDERS: [&str; 8] =
    ["_files", ".files", "-Dateien", "_fichiers", "_bestanden", "_archivos", "_soubory", "_súbory"];

/// False for hidden files, unfinished downloads, editors' lock files and docsort's own files.
pub fn is_document_name(name: &OsStr) -> bool {
    let name = name.as_encoded_bytes();
    let ends_with = |suffix: &&str| {
        name.len() >= suffix.len() && name[name.len() - suffix.len()..].eq_ignore_ascii_case(suffix.as_bytes())
    };
    !(name.starts_with(b".")
        || name.starts_with(b"~$")
        || name.ends_with(b"~")
        || UNFINISHED.iter().any(ends_with)
        || NOT_DOCUMENTS.iter().any(|other| name.eq_ignore_ascii_case(other.as_bytes())))
}

/// Whether this is the `page_files` that a browser saved beside `page.html`.
pub fn is_companion_folder(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    PAGE_FOLDERS.iter().filter_map(|suffix| name.strip_suffix(suffix)).any(|page| {
        ["html", "htm", "xhtml", "HTML", "HTM"]
            .iter()
            .any(|kind| folder.with_file_name(format!("{page}.{kind}")).is_file())
    })
}

pub fn is_bundle(name: &str) -> bool {
    let name = name.to_lowercase();
    BUNDLES.iter().any(|suffix| name.ends_with(suffix))
}

/// `2023`, `2023-04`, `2022-2023`, `Q1`, `2023 Q1`, `FY2023`, `March`.
pub fn is_period(name: &str) -> bool {
    let name = name.to_lowercase();
    let mut parts = name.split([' ', '-', '_', '.', '–']).filter(|part| !part.is_empty());
    let is_number = |part: &str| part.len() <= 2 && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_short_month = |part: &str| part.len() == 3 && MONTHS.iter().any(|month| month.starts_with(part));
    parts.clone().any(names_a_period)
        && parts.all(|part| names_a_period(part) || is_number(part) || is_short_month(part))
}

fn names_a_period(part: &str) -> bool {
    let is_quarter = |part: &str| matches!(part, "q1" | "q2" | "q3" | "q4" | "h1" | "h2");
    let is_month = |part: &str| part.parse::<u8>().is_ok_and(|month| (1..=12).contains(&month));
    let starts_with_year = part.strip_prefix("fy").unwrap_or(part).split_at_checked(4).is_some_and(|(year, rest)| {
        year.parse::<u16>().is_ok_and(|year| (1900..2100).contains(&year))
            && (rest.is_empty() || is_quarter(rest) || (rest.len() == 2 && is_month(rest)))
    });
    starts_with_year || is_quarter(part) || MONTHS.contains(&part)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn periods_are_told_from_topics() {
        for period in
            ["2023", "2023-04", "202304", "Q1", "2023 Q1", "2023q4", "2022-2023", "FY2021", "March", "Mar 2020"]
        {
            assert!(is_period(period), "{period}");
        }
        for topic in ["Tax 2023", "1040", "04", "Q5", "2023 Wedding", "Mar", "200123"] {
            assert!(!is_period(topic), "{topic}");
        }
    }

    #[test]
    fn work_files_are_no_documents() {
        for name in ["a.pdf.part", "b.CRDOWNLOAD", "~$c.docx", ".hidden", "svmconfig.toml", "model.trn", "Thumbs.db"] {
            assert!(!is_document_name(name.as_ref()), "{name}");
        }
        assert!(is_document_name("counterpart".as_ref()));
    }
}

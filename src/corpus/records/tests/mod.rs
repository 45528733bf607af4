//! Helpers for the tests of corpora and vocabularies.

mod forms;
mod properties;

use super::{Labels, Layout, Record};
use anyhow::Result;
use std::io::Write;
use std::path::Path;

pub fn with_file<T>(name: &str, bytes: impl AsRef<[u8]>, read: impl FnOnce(&Path) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    read(&path)
}

fn read_with(name: &str, bytes: impl AsRef<[u8]>, layout: &Layout, labels: Labels) -> Result<Vec<Record>> {
    with_file(name, bytes, |path| super::open(path, layout, labels)?.collect())
}

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Vec<Record>> {
    read_with(name, bytes, &Layout::default(), Labels::Required)
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// A few bytes changed, inserted, or cut off the end.
pub fn mutated(original: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..random.usize(1..5) {
        let at = random.usize(..=bytes.len());
        match random.u8(..8) {
            0 => bytes.truncate(at),
            1..4 if at < bytes.len() => bytes[at] = random.u8(..),
            _ => {
                let marks =
                    ["\"", "\t", ",", ";", "\n", "\r", "<", ">", "[", "]", "'", "{", "é", "_", "9", "&", "http"];
                bytes.splice(at..at, random.choice(marks).unwrap().bytes());
            }
        }
    }
    bytes
}

/// A workbook with a sheet for each text, in which `/` ends a row and `,` a cell.
pub fn workbook(sheets: &[&str]) -> Vec<u8> {
    const OFFICE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link =
        |id: usize, kind: &str, to: &str| format!(r#"<Relationship Id="r{id}" Type="{OFFICE}/{kind}" Target="{to}"/>"#);
    let (mut files, mut list, mut links) = (Vec::new(), String::new(), String::new());
    for (at, sheet) in sheets.iter().enumerate() {
        let mut rows = String::new();
        for (number, row) in (1..).zip(sheet.split('/')) {
            rows += &format!(r#"<row r="{number}">"#);
            for (column, cell) in ('A'..).zip(row.split(',')) {
                rows += &match cell.parse::<f64>() {
                    Ok(_) => format!(r#"<c r="{column}{number}"><v>{cell}</v></c>"#),
                    Err(_) => format!(r#"<c r="{column}{number}" t="inlineStr"><is><t>{cell}</t></is></c>"#),
                };
            }
            rows += "</row>";
        }
        files
            .push((format!("xl/worksheets/{at}.xml"), format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")));
        list += &format!(r#"<sheet name="Sheet{at}" sheetId="{}" r:id="r{at}"/>"#, at + 1);
        links += &link(at, "worksheet", &format!("worksheets/{at}.xml"));
    }
    let root = link(0, "officeDocument", "xl/workbook.xml");
    files.push(("_rels/.rels".into(), format!("<Relationships>{root}</Relationships>")));
    files.push((
        "xl/workbook.xml".into(),
        format!(r#"<workbook xmlns:r="{OFFICE}"><sheets>{list}</sheets></workbook>"#),
    ));
    files.push(("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{links}</Relationships>")));
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Stored))
            .unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

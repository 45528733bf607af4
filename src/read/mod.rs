//! Turns a file into text, and survives the files that are broken.
//!
//! Plain text and ordinary markup are read in this process, in linear time. Every other parser runs in a worker
//! process, so that a crash, an endless loop or a runaway allocation costs one file.

mod decode;
mod format;
mod html;
mod mail;
mod ocr;
mod office;
mod parse;
mod pdf;
mod settings;
mod source;
mod unread;
mod worker;

use std::borrow::Cow;
use std::path::Path;

pub(crate) use decode::{decode, encoding_of};
pub use settings::ReadSettings;
pub(crate) use source::{Source, fetch_together};
pub use unread::Unread;
pub use worker::serve_if_worker;

use format::Format;
use parse::{Extent, Job};

/// What a file says.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    /// What sorting learns from. The title or subject leads.
    pub text: String,
    /// It came through a worker or OCR, so it is worth caching even in an inbox.
    pub costly: bool,
}

/// Reads documents, from any number of threads. Workers start when first needed and end with the reader.
pub struct Reader {
    settings: ReadSettings,
    ocr_language: Option<String>,
    workers: worker::Pool,
}

impl Reader {
    /// `ocr_language` is an ISO 639-3 code such as `ces`; scans are read as English without one.
    pub fn new(settings: &ReadSettings, ocr_language: Option<&str>) -> Reader {
        Reader { settings: settings.clone(), ocr_language: ocr_language.map(Into::into), workers: Default::default() }
    }

    /// A reader like this one that refuses scans as [`Unread::NeedsOcr`], if this one was given no language for them.
    pub(crate) fn postponing_scans(&self) -> Option<Reader> {
        self.ocr_language.is_none().then(|| Reader::new(&ReadSettings { ocr_pages: 0, ..self.settings.clone() }, None))
    }

    /// A reader like this one that reads scans in this language.
    pub(crate) fn in_language(&self, ocr_language: Option<&str>) -> Reader {
        Reader::new(&self.settings, ocr_language)
    }

    /// In bytes.
    pub(crate) fn largest_file(&self) -> u64 {
        settings::megabytes(self.settings.max_file_mb)
    }

    /// Loads and hashes a file. What is no document, or too large, is refused from its first bytes.
    pub(crate) fn open(&self, path: &Path) -> Result<Source, Unread> {
        Source::open(path, &self.settings)
    }

    pub(crate) fn extract(&self, source: &Source) -> Result<Document, Unread> {
        self.convert(source.format, Cow::Borrowed(&source.bytes), Extent::Content)
    }

    /// The text that sorting and suggesting go by.
    pub fn read(&self, path: &Path) -> Result<Document, Unread> {
        let (format, bytes) = source::load(path, &self.settings)?;
        self.convert(format, bytes.into(), Extent::Content)
    }

    /// Reads an upload or standard input. `name` serves only for its extension, and may be empty.
    pub fn read_bytes(&self, name: &str, bytes: Vec<u8>) -> Result<Document, Unread> {
        let format = source::admit(Path::new(name), &bytes, bytes.len() as u64, &self.settings, || false)?;
        self.convert(format, bytes.into(), Extent::Content)
    }

    /// All the text that a person would see, a web page's navigation and footer included.
    pub fn visible_text(&self, path: &Path) -> Result<String, Unread> {
        let (format, bytes) = source::load(path, &self.settings)?;
        Ok(self.convert(format, bytes.into(), Extent::Visible)?.text)
    }

    fn convert(&self, format: Format, bytes: Cow<[u8]>, extent: Extent) -> Result<Document, Unread> {
        let cheap = |text| Ok(Document { text, costly: false });
        match format {
            Format::Text => return cheap(decode::into_string(bytes)),
            Format::Xml => return cheap(html::xml_text(&decode::decode_markup(&bytes))),
            Format::Html => {
                if let Some(text) = html::streamed(&decode::decode_markup(&bytes), extent, self.settings.max_nesting) {
                    return cheap(text);
                }
            }
            _ => {}
        }
        let job = Job {
            settings: self.settings.clone(),
            ocr_language: self.ocr_language.clone(),
            extent,
            threads: rayon::current_num_threads(),
        };
        Ok(Document { text: self.workers.parse(&job, format, bytes)?, costly: true })
    }
}

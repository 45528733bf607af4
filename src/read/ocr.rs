//! Reads images of text with Tesseract, when it is installed.

use super::Unread;
use super::parse::Job;
use super::settings::megabytes;
use super::unread::printable;
use crate::system;
use std::io::{self, Seek, Write};
use std::process::{Command, Stdio};

/// The text of an image file: of its first pages, if it is a TIFF.
pub(super) fn image_text(image: &[u8], job: &Job) -> Result<String, Unread> {
    let pages = if infer::image::is_tiff(image) { job.settings.ocr_pages } else { 1 };
    let tesseract = Tesseract::find(job)?;
    let mut text = String::new();
    for page in 0..pages {
        let Some(more) = tesseract.recognise(image, page)? else { break };
        text += &more;
    }
    if has_words(&text) { Ok(text) } else { Err(Unread::NoText) }
}

/// Specks and texture come out as stray letters, which are no words.
pub(super) fn has_words(text: &str) -> bool {
    text.split(|c: char| !c.is_alphabetic()).any(|word| word.len() > 3)
}

/// A Tesseract that is known to be installed, with the data for the job's language.
pub(super) struct Tesseract {
    language: String,
    memory: u64,
}

impl Tesseract {
    pub fn find(job: &Job) -> Result<Tesseract, Unread> {
        // Tesseract names its data by ISO 639-3 codes, except for these.
        let language = match job.ocr_language.as_deref().unwrap_or("eng") {
            "cmn" | "zho" => "chi_sim",
            "nob" | "nno" => "nor",
            "pes" => "fas",
            code => code,
        };
        let listing = || Command::new("tesseract").arg("--list-langs").stdin(Stdio::null()).output();
        if job.settings.ocr_pages == 0
            || !listing()
                .is_ok_and(|listing| String::from_utf8_lossy(&listing.stdout).lines().any(|line| line == language))
        {
            return Err(Unread::NeedsOcr { language: printable(language) });
        }
        Ok(Tesseract { language: language.into(), memory: megabytes(job.settings.max_memory_mb) })
    }

    /// The text on one page of an image, or `None` past its last page.
    ///
    /// `image` must carry an image signature: Tesseract takes anything else for a list of files to open.
    pub fn recognise(&self, image: &[u8], page: usize) -> Result<Option<String>, Unread> {
        let mut command = Command::new("tesseract");
        // Mode 1 turns a sideways or upside-down page first.
        command.args(["stdin", "stdout", "--psm", "1", "-l", &self.language, "-c"]);
        command.arg(format!("tessedit_page_number={page}"));
        // Files are already read in parallel.
        command.env("OMP_THREAD_LIMIT", "1");
        system::limit_memory(&mut command, self.memory);
        let output = command.stdin(nameless_file(image)?).output()?;
        let messages = String::from_utf8_lossy(&output.stderr);
        if page > 0 && !messages.contains("Page ") {
            return Ok(None);
        }
        if !output.status.success() {
            return Err(Unread::OcrFailed(printable(messages.lines().next().unwrap_or("it was stopped"))));
        }
        Ok(Some(String::from_utf8_lossy(&output.stdout).replace('\u{c}', "")))
    }
}

/// Unlike a pipe, a file cannot fill up while Tesseract waits to write.
fn nameless_file(bytes: &[u8]) -> io::Result<std::fs::File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(bytes)?;
    file.rewind()?;
    Ok(file)
}

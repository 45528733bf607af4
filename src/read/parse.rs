//! Hands bytes to the parser for their format. This is the code that a worker runs.

use super::decode::{decode_markup, into_string};
use super::format::Format;
use super::{ReadSettings, Unread, html, mail, ocr, office, pdf};
use serde::{Deserialize, Serialize};

/// How much of a web page is wanted.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Extent {
    Visible,
    /// Without navigation, footers and what is folded away.
    Content,
}

/// Everything that a parser needs besides the bytes.
#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    pub settings: ReadSettings,
    pub ocr_language: Option<String>,
    pub extent: Extent,
    /// How many threads may share the pages of a long PDF.
    pub threads: usize,
}

/// `depth` counts the mails that these bytes are attached inside.
pub(super) fn parse(job: &Job, format: Format, bytes: Vec<u8>, depth: usize) -> Result<String, Unread> {
    match format {
        Format::Text => Ok(into_string(bytes.into())),
        Format::Html => Ok(html::text(&decode_markup(&bytes), job)),
        Format::Xml => Ok(html::xml_text(&decode_markup(&bytes))),
        Format::Pdf => pdf::text(bytes, job),
        Format::Office { named } => office::text(bytes, named, &job.settings),
        Format::Mail => mail::text(&bytes, job, depth),
        Format::Image => ocr::image_text(&bytes, job),
    }
}

/// Puts the title from a file's properties before its text, unless a program made it up or the text starts with it.
pub(super) fn lead_with_title(title: &str, text: String) -> String {
    let title = title.trim_matches(|c: char| c.is_whitespace() || c.is_control());
    let lower = title.to_lowercase();
    let is_file_name = lower.rsplit_once('.').is_some_and(|(_, extension)| {
        (2..=4).contains(&extension.len()) && extension.bytes().all(|byte| byte.is_ascii_lowercase())
    });
    let placeholders = ["untitled", "microsoft word", "microsoft powerpoint", "powerpoint presentation", "slide 1"];
    let is_label = !title.contains(' ') && title.contains(|c: char| c == '_' || c.is_ascii_digit());
    let is_made_up = is_file_name || is_label || placeholders.iter().any(|start| lower.starts_with(start));
    if is_made_up || title.chars().count() < 2 || text.trim().is_empty() || text.trim_start().starts_with(title) {
        return text;
    }
    format!("{title}\n{text}")
}

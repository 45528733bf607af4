//! Tells what a file is from its first bytes and, where they do not say, its extension.

use super::Unread;
use encoding_rs::Encoding;
use infer::MatcherType;
use memchr::memmem;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// How much of a file decides its format.
pub(super) const HEAD: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Format {
    /// Plain text, Markdown and source code, all given as they are.
    Text,
    Html,
    Xml,
    Pdf,
    /// RTF, or an OLE or zip container. `named` says that its extension promises a document.
    Office {
        named: bool,
    },
    Mail,
    /// An image that Tesseract can open.
    Image,
}

const OFFICE_EXTENSIONS: &[&str] = &[
    "doc", "docx", "docm", "dotx", "odt", "ott", "ods", "odp", "rtf", "ppt", "pptx", "pptm", "pps", "ppsx", "xls",
    "xlsx", "xlsm", "xlsb", "epub",
];
const TEXT_EXTENSIONS: &[&str] = &["txt", "text", "md", "csv", "tsv", "html", "htm", "xml", "eml"];

pub(super) fn detect(name: &Path, bytes: &[u8]) -> Result<Format, Unread> {
    let head = &bytes[..bytes.len().min(HEAD)];
    let extension = name.extension().and_then(|e| e.to_str()).unwrap_or("").to_ascii_lowercase();
    let extension = extension.as_str();
    let named = OFFICE_EXTENSIONS.contains(&extension);
    let start = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(head).trim_ascii_start();
    if head.is_empty() {
        Ok(Format::Text)
    } else if start.starts_with(b"%PDF-") {
        Ok(Format::Pdf)
    } else if start.starts_with(b"{\\rtf") || head.starts_with(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1") {
        Ok(Format::Office { named })
    } else if head.starts_with(b"PK\x03\x04") {
        let archive = || Unread::NotADocument("an archive".into());
        (named || starts_like_a_package(head)).then_some(Format::Office { named }).ok_or_else(archive)
    } else if extension == "pdf" && memmem::find(head, b"%PDF-").is_some() {
        Ok(Format::Pdf)
    } else if let Some((encoding, _)) = Encoding::for_bom(head) {
        textual(extension, encoding.decode(head).0.as_bytes())
    } else if is_binary(head) && !(TEXT_EXTENSIONS.contains(&extension) && is_plausible_text(head)) {
        binary(extension, head)
    } else {
        textual(extension, head)
    }
}

/// Whether a zip's first entry is one that only office documents and e-books have.
fn starts_like_a_package(head: &[u8]) -> bool {
    let entries = ["mimetype", "[Content_Types].xml", "_rels/", "docProps/", "word/", "xl/", "ppt/"];
    head.get(30..).is_some_and(|first| entries.iter().any(|entry| first.starts_with(entry.as_bytes())))
}

/// One random byte in ten is a control character; text has at most a stray few.
fn is_binary(head: &[u8]) -> bool {
    let is_control = |byte: u8| byte < 32 && !(8..=13).contains(&byte) && byte != 0x1b;
    let controls: u16 = head.iter().map(|&byte| u16::from(is_control(byte))).sum();
    controls > 2 && (usize::from(controls) * 32 > head.len() || head.contains(&0) && signature(head).is_some())
}

/// Old mail and terminal logs can be rich in control characters, but binary data is seldom UTF-8 without a NUL.
fn is_plausible_text(head: &[u8]) -> bool {
    !head.contains(&0) && !str::from_utf8(head).is_err_and(|error| error.error_len().is_some())
}

fn signature(head: &[u8]) -> Option<infer::Type> {
    infer::get(head).filter(|kind| kind.matcher_type() != MatcherType::Text)
}

fn binary(extension: &str, head: &[u8]) -> Result<Format, Unread> {
    let what = match signature(head).map(|kind| (kind.matcher_type(), kind.extension())) {
        Some((_, "jpg" | "png" | "tif" | "bmp" | "gif" | "webp" | "jp2")) => return Ok(Format::Image),
        Some((MatcherType::Image, kind)) => format!("an image ({kind})"),
        Some((MatcherType::Video, _)) => "a video".into(),
        Some((MatcherType::Audio, _)) => "a sound recording".into(),
        Some((_, kind)) => format!("a file of type {kind}"),
        None if TEXT_EXTENSIONS.contains(&extension) => {
            return Err(Unread::broken("binary data, or UTF-16 without a byte-order mark, in place of text"));
        }
        None if extension == "pdf" || OFFICE_EXTENSIONS.contains(&extension) => return Err(misnamed(extension)),
        None => "binary data".into(),
    };
    Err(Unread::NotADocument(what))
}

fn textual(extension: &str, head: &[u8]) -> Result<Format, Unread> {
    let start = head.trim_ascii_start();
    Ok(match extension {
        _ if starts_like_html(start) => Format::Html,
        "html" | "htm" | "xhtml" | "shtml" => Format::Html,
        "eml" | "mht" | "mhtml" => Format::Mail,
        "xml" | "svg" => Format::Xml,
        "txt" => Format::Text,
        _ if start.starts_with(b"<?xml") => Format::Xml,
        _ if start.starts_with(b"%!PS") => return Err(Unread::NotADocument("a PostScript program".into())),
        // Programs export web pages, web archives and plain text under the old Office extensions.
        "doc" | "xls" if start.starts_with(b"<") => Format::Html,
        "doc" | "xls" | "" if has_mime_header(head) => Format::Mail,
        "doc" | "xls" | "rtf" => Format::Text,
        _ if extension == "pdf" || OFFICE_EXTENSIONS.contains(&extension) => return Err(misnamed(extension)),
        _ => Format::Text,
    })
}

fn misnamed(extension: &str) -> Unread {
    Unread::broken(format_args!("it does not start like a .{extension} file"))
}

fn starts_like_html(mut start: &[u8]) -> bool {
    while let Some((_, closer)) =
        [("<!--", "-->"), ("<?xml", "?>")].iter().find(|(o, _)| start.starts_with(o.as_bytes()))
    {
        let Some(end) = memmem::find(start, closer.as_bytes()) else { return false };
        start = start[end + closer.len()..].trim_ascii_start();
    }
    ["<!doctype html", "<html", "<head", "<body"].iter().any(|tag| {
        starts_with_any_case(start, tag) && start.get(tag.len()).is_some_and(|&b| b == b'>' || b.is_ascii_whitespace())
    })
}

fn has_mime_header(head: &[u8]) -> bool {
    let lines = head.split(|&byte| byte == b'\n');
    lines.take_while(|line| !line.trim_ascii().is_empty()).any(|line| starts_with_any_case(line, "mime-version:"))
}

fn starts_with_any_case(bytes: &[u8], prefix: &str) -> bool {
    bytes.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}

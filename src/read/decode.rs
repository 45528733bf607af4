//! Bytes to text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use regex::bytes::Regex;
use std::borrow::Cow;
use std::sync::LazyLock;

/// How much is examined to learn the encoding, from the first byte that is not ASCII.
const SAMPLE: usize = 64 << 10;

/// The encoding of a text that starts with these bytes: that of its byte-order mark, or the one that `chardetng`
/// detects.
pub fn encoding_of(head: &[u8]) -> &'static Encoding {
    let detected = || {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&head[..head.len().min(Encoding::ascii_valid_up_to(head) + SAMPLE)], false);
        detector.guess(None, Utf8Detection::Allow)
    };
    Encoding::for_bom(head).map_or_else(detected, |(marked, _)| marked)
}

pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    // For valid UTF-8 the detector would only say so, slowly.
    let valid = encoding_rs::UTF_8.decode_without_bom_handling_and_without_replacement(strip_mark(bytes));
    valid.unwrap_or_else(|| encoding_of(bytes).decode(bytes).0)
}

/// As [`decode`], without copying bytes that are owned and already UTF-8.
pub(super) fn into_string(bytes: Cow<[u8]>) -> String {
    match bytes {
        Cow::Owned(bytes) if strip_mark(&bytes).len() == bytes.len() => {
            String::from_utf8(bytes).unwrap_or_else(|error| decode(error.as_bytes()).into_owned())
        }
        bytes => decode(&bytes).into_owned(),
    }
}

/// Decodes HTML or XML in its declared charset. Valid UTF-8 wins, as editors re-save a page and leave the declaration.
pub(super) fn decode_markup(bytes: &[u8]) -> Cow<'_, str> {
    // ISO-2022-JP is valid UTF-8 too, but full of escape characters.
    let is_utf8 = Encoding::utf8_valid_up_to(bytes) == bytes.len() && memchr::memchr(0x1b, bytes).is_none();
    match (!is_utf8).then(|| declared_charset(bytes)).flatten() {
        Some(encoding) => encoding.decode(bytes).0,
        None => decode(bytes),
    }
}

fn declared_charset(bytes: &[u8]) -> Option<&'static Encoding> {
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i-u)<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?\s*([\w:.-]+)"#)
            .expect("a valid pattern")
    });
    let label = DECLARATION.captures(&bytes[..bytes.len().min(SAMPLE)])?;
    // A declaration that could be read as ASCII is not UTF-16, whatever it says.
    Encoding::for_label_no_replacement(&label[1]).filter(|&e| e != encoding_rs::UTF_16LE && e != encoding_rs::UTF_16BE)
}

fn strip_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

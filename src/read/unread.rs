//! Why a file gave no text, and what the user can do about it.

use serde::{Deserialize, Serialize};
use std::fmt::{self, Display};

/// Why a file gave no text. It displays as the reason and the remedy, to follow the file's name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Unread {
    /// An image, where OCR of images is off.
    Photo,
    /// An archive, a video, a pipe… Holds what it is, with its article.
    NotADocument(String),
    /// A scan in which OCR found no words.
    NoText,
    /// A scan that needs Tesseract with this language data.
    NeedsOcr {
        /// As Tesseract names it.
        language: String,
    },
    /// Tesseract is installed, but did not finish.
    OcrFailed(String),
    /// It needs a password to open.
    Password,
    /// Damaged or cut short, with the parser's message.
    Broken(String),
    /// Past the size or memory limit that this setting holds.
    TooLarge {
        /// Its key under `[read]`.
        setting: String,
        /// Its value.
        limit_mb: u64,
    },
    /// Parsing took too long.
    TimedOut {
        /// The time allowed.
        seconds: u64,
    },
    /// It crashed its parser.
    Crashed,
    /// The system refused to read it, with its message.
    Io(String),
}

impl Unread {
    /// The short reason for JSON output.
    pub fn code(&self) -> &'static str {
        match self {
            Unread::Photo => "photo",
            Unread::NotADocument(_) => "not-a-document",
            Unread::NoText => "no-text",
            Unread::NeedsOcr { .. } | Unread::OcrFailed(_) => "scan",
            Unread::Password => "password",
            Unread::Broken(_) | Unread::Crashed => "broken",
            Unread::TooLarge { .. } => "too-large",
            Unread::TimedOut { .. } => "timeout",
            Unread::Io(_) => "unreadable",
        }
    }

    /// Whether a document went unread, as opposed to the file being no document at all.
    pub fn is_error(&self) -> bool {
        !matches!(self, Unread::Photo | Unread::NotADocument(_) | Unread::NoText)
    }

    /// Whether the same bytes and settings would give this answer again, so that it may be cached.
    pub fn is_lasting(&self) -> bool {
        use Unread::*;
        matches!(self, NotADocument(_) | NoText | Password | Broken(_) | TooLarge { .. })
    }

    pub(super) fn broken(cause: impl Display) -> Unread {
        Unread::Broken(printable(cause))
    }

    pub(super) fn too_large(setting: &str, limit_mb: u64) -> Unread {
        Unread::TooLarge { setting: setting.into(), limit_mb }
    }
}

/// A parser's message may quote the file, so it is kept to one short line without control characters.
pub(super) fn printable(message: impl Display) -> String {
    message.to_string().trim().chars().take(200).map(|c| if c.is_control() { ' ' } else { c }).collect()
}

impl Display for Unread {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Unread::Photo => write!(f, "an image; if it is a scan, use --ocr-images or list its folder in ocr_folders"),
            Unread::NotADocument(what) => write!(f, "{what}, not a document that docsort reads"),
            Unread::NoText => write!(f, "a scan or picture in which OCR found no words"),
            Unread::NeedsOcr { language } => write!(
                f,
                "a scan; to read it, install Tesseract and its \"{language}\" language data \
                 (apt install tesseract-ocr tesseract-ocr-{}, or brew install tesseract-lang)",
                language.replace('_', "-")
            ),
            Unread::OcrFailed(cause) => write!(f, "a scan on which Tesseract failed ({cause}); scan it again"),
            Unread::Password => write!(f, "protected by a password; save a copy without one"),
            Unread::Broken(cause) => write!(f, "damaged ({cause}); download or save it again"),
            Unread::TooLarge { setting, limit_mb } => {
                write!(f, "too large: over the limit of {limit_mb} MB; to read it, raise {setting} under [read]")
            }
            Unread::TimedOut { seconds } => {
                write!(f, "not read within {seconds} s; if it is not damaged, raise max_seconds under [read]")
            }
            Unread::Crashed => write!(f, "probably damaged, as it stopped the parser; download or save it again"),
            Unread::Io(cause) => write!(f, "cannot be read: {cause}"),
        }
    }
}

impl std::error::Error for Unread {}

impl From<std::io::Error> for Unread {
    fn from(error: std::io::Error) -> Unread {
        Unread::Io(error.to_string())
    }
}

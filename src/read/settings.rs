//! The limits on reading one file, and when to use OCR.

use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// The `[read]` table of the settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReadSettings {
    /// A larger file is refused.
    pub max_file_mb: u64,
    /// A zipped document (docx, odt, epub…) that unpacks to more is refused.
    pub max_unpacked_mb: u64,
    /// A web page that nests deeper is read without building its tree, so its hidden text is kept.
    pub max_nesting: usize,
    /// The time allowed for parsing one file, OCR included.
    pub max_seconds: u64,
    /// The memory allowed for parsing one file.
    pub max_memory_mb: u64,
    /// Read every image file with Tesseract.
    pub ocr_images: bool,
    /// Read the image files in and below these folders with Tesseract. Each is a name or the end of a path.
    pub ocr_folders: Vec<String>,
    /// How many pages of a scan are read.
    pub ocr_pages: usize,
}

impl Default for ReadSettings {
    fn default() -> Self {
        ReadSettings {
            max_file_mb: 256,
            max_unpacked_mb: 1024,
            max_nesting: 512,
            max_seconds: 120,
            max_memory_mb: 1024,
            ocr_images: false,
            ocr_folders: Vec::new(),
            ocr_pages: 5,
        }
    }
}

impl ReadSettings {
    /// Whether `file` lies in or below one of `ocr_folders`, in any letter case.
    pub(super) fn in_ocr_folder(&self, file: &Path) -> bool {
        let Ok(file) = std::path::absolute(file) else { return false };
        let file = PathBuf::from(file.to_string_lossy().to_lowercase());
        self.ocr_folders.iter().map(|folder| folder.to_lowercase()).any(|folder| {
            let folder = folder.trim_start_matches("./");
            !folder.is_empty() && file.ancestors().skip(1).any(|parent| parent.ends_with(folder))
        })
    }
}

pub(super) fn megabytes(count: u64) -> u64 {
    count.saturating_mul(1 << 20)
}

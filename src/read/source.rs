//! Loads a file's bytes, once, unless its first bytes or its size rule it out.

use super::format::{self, Format};
use super::settings::megabytes;
use super::{ReadSettings, Unread};
use crate::store::{ContentHash, content_hash};
use crate::system;
use rayon::prelude::*;
use std::io::Read;
use std::path::{Path, PathBuf};

/// A file up to this size costs one `read` call.
const FIRST_READ: u64 = 32 << 10;

/// A document's bytes, so that its hash and its text are sure to come from the same version.
pub struct Source {
    pub hash: ContentHash,
    pub(super) format: Format,
    pub(super) bytes: Vec<u8>,
}

impl Source {
    pub(super) fn open(path: &Path, settings: &ReadSettings) -> Result<Source, Unread> {
        let (format, bytes) = load(path, settings)?;
        Ok(Source { hash: content_hash(&bytes), format, bytes })
    }
}

/// A disk serves many requests together far sooner than one after another. A few of the files show whether that is needed.
pub fn fetch_together(paths: &[PathBuf]) {
    const SAMPLE_STEP: usize = 128;
    if paths.iter().skip(SAMPLE_STEP / 8).step_by(SAMPLE_STEP).any(|path| system::is_only_on_disk(path)) {
        paths.par_iter().for_each(|path| system::read_ahead(path, FIRST_READ));
    }
}

pub(super) fn load(path: &Path, settings: &ReadSettings) -> Result<(Format, Vec<u8>), Unread> {
    let mut file = system::open_without_waiting(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(Unread::NotADocument(if metadata.is_dir() { "a folder" } else { "a pipe or device" }.into()));
    }
    let size = metadata.len();
    let mut bytes = vec![0; size.min(FIRST_READ) as usize];
    file.read_exact(&mut bytes)?;
    let format = admit(path, &bytes, size, settings, || settings.in_ocr_folder(path))?;
    if size > FIRST_READ {
        let rest = size - FIRST_READ;
        bytes.try_reserve_exact(rest as usize).map_err(std::io::Error::from)?;
        file.take(rest).read_to_end(&mut bytes)?;
    }
    Ok((format, bytes))
}

/// The format of a file of `size` bytes that begins with `head`, if it is to be read.
pub(super) fn admit(
    name: &Path,
    head: &[u8],
    size: u64,
    settings: &ReadSettings,
    in_ocr_folder: impl FnOnce() -> bool,
) -> Result<Format, Unread> {
    match format::detect(name, head) {
        Ok(Format::Image) if !settings.ocr_images && !in_ocr_folder() => Err(Unread::Photo),
        // A film is no error, however long.
        Err(unread) if !unread.is_error() => Err(unread),
        _ if size > megabytes(settings.max_file_mb) => Err(Unread::too_large("max_file_mb", settings.max_file_mb)),
        format => format,
    }
}

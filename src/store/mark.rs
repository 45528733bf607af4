//! The first line of every stored file: `docsort <kind> <version>`.
//!
//! `.cls` is also a LaTeX class and `.trn` a database backup, so only this mark makes a file ours.

use anyhow::{Result, bail};
use std::{fs::File, io::Read, path::Path};

const MARK: &str = "docsort ";
const VERSION: u32 = 1;
const LONGEST_LINE: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    FolderModel,
    KeywordModel,
    Classes,
    Predictions,
    Journal,
    Placed,
    Inboxes,
    Manifest,
    Cache,
}

impl Kind {
    const ALL: [Kind; 9] = [
        Kind::FolderModel,
        Kind::KeywordModel,
        Kind::Classes,
        Kind::Predictions,
        Kind::Journal,
        Kind::Placed,
        Kind::Inboxes,
        Kind::Manifest,
        Kind::Cache,
    ];

    fn name(self) -> &'static str {
        match self {
            Kind::FolderModel => "folder-model",
            Kind::KeywordModel => "keyword-model",
            Kind::Classes => "classes",
            Kind::Predictions => "predictions",
            Kind::Journal => "journal",
            Kind::Placed => "placed",
            Kind::Inboxes => "inboxes",
            Kind::Manifest => "manifest",
            Kind::Cache => "cache",
        }
    }

    /// The line that a file of this kind starts with, newline included.
    pub fn mark(self) -> String {
        format!("{MARK}{} {VERSION}\n", self.name())
    }

    /// Returns what follows the mark, or says why this is not a file that we can open.
    pub fn after_mark(self, bytes: &[u8]) -> Result<&[u8]> {
        let Some((kind, version, length)) = parse(bytes) else {
            bail!("it is not a docsort {} file", self.name());
        };
        if kind != self {
            bail!("it is a {} file, not a {} file", kind.name(), self.name());
        }
        if version != VERSION {
            bail!("it has format version {version} and this docsort reads {VERSION}; upgrade docsort");
        }
        Ok(&bytes[length..])
    }

    /// The kind of the regular file at `path`, if docsort wrote it.
    pub fn of_file(path: &Path) -> Option<Kind> {
        if !path.symlink_metadata().ok()?.is_file() {
            return None;
        }
        let mut head = Vec::new();
        File::open(path).ok()?.take(LONGEST_LINE as u64).read_to_end(&mut head).ok()?;
        parse(&head).map(|(kind, ..)| kind)
    }
}

fn parse(bytes: &[u8]) -> Option<(Kind, u32, usize)> {
    let end = bytes.iter().take(LONGEST_LINE).position(|&byte| byte == b'\n')?;
    let (name, version) = str::from_utf8(&bytes[..end]).ok()?.strip_prefix(MARK)?.split_once(' ')?;
    let kind = Kind::ALL.into_iter().find(|kind| kind.name() == name)?;
    Some((kind, version.parse().ok()?, end + 1))
}

pub(super) fn is_marked(bytes: &[u8]) -> bool {
    parse(bytes).is_some()
}

/// Whether docsort wrote this file, in any format version.
pub fn is_ours(path: &Path) -> bool {
    Kind::of_file(path).is_some()
}

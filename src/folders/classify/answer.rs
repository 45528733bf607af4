//! What became of one loose file, or would.

use crate::folders::model::{Doubt, Guess};
use crate::folders::moving::{Move, Obstacle};
use crate::read::Unread;
use crate::store::Stamp;
use serde::Serialize;
use std::borrow::Cow;
use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

const GUESSES_SHOWN: usize = 3;

#[derive(Clone, Debug)]
pub struct Answer {
    pub name: OsString,
    pub confidence: f32,
    /// The likeliest final folders, best first, where the file stays or is parked.
    pub guesses: Vec<Guess>,
    pub fate: Fate,
}

#[derive(Clone, Debug)]
pub enum Fate {
    /// With a doubt, it is parked short of a final folder.
    Moves {
        planned: Move,
        stamp: Stamp,
        doubt: Option<Doubt>,
    },
    Stays(Reason),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    Doubt(Doubt),
    Unread(Unread),
    Obstacle(Obstacle),
    PutBack,
}

impl Reason {
    /// The `reason` in JSON output.
    pub fn code(&self) -> &'static str {
        match self {
            Reason::Doubt(doubt) => doubt.code(),
            Reason::Unread(unread) => unread.code(),
            Reason::Obstacle(obstacle) => obstacle.code(),
            Reason::PutBack => "put-back",
        }
    }

    /// Whether a document could not be read or moved. An unsure file or a photo is no error.
    pub fn is_error(&self) -> bool {
        match self {
            Reason::Unread(unread) => unread.is_error(),
            Reason::Obstacle(obstacle) => obstacle.is_failure(),
            Reason::Doubt(_) | Reason::PutBack => false,
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Reason::Doubt(doubt) => doubt.fmt(out),
            Reason::Unread(unread) => unread.fmt(out),
            Reason::Obstacle(obstacle) => obstacle.fmt(out),
            Reason::PutBack => out.pad("put back by undo, so left alone until it changes"),
        }
    }
}

/// An answer as `--json` prints it and `predict.cls` keeps it.
#[derive(Serialize)]
pub struct Line<'a> {
    file: String,
    folder: Option<Cow<'a, str>>,
    confidence: f32,
    reason: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    parked: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    renamed: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    companions: Vec<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    guesses: Vec<Guess>,
}

impl Answer {
    pub(super) fn stays(name: OsString, reason: Reason) -> Answer {
        Answer { name, confidence: 0.0, guesses: Vec::new(), fate: Fate::Stays(reason) }
    }

    pub fn planned(&self) -> Option<&Move> {
        match &self.fate {
            Fate::Moves { planned, .. } => Some(planned),
            Fate::Stays(_) => None,
        }
    }

    pub fn reason(&self) -> Option<&Reason> {
        match &self.fate {
            Fate::Moves { .. } => None,
            Fate::Stays(reason) => Some(reason),
        }
    }

    /// The first few guesses, relative to the folder `start` of the tree.
    pub fn best_guesses(&self, start: &Path) -> Vec<Guess> {
        let shown = |guess: &Guess| Guess { folder: below(start, &guess.folder).to_owned(), ..*guess };
        self.guesses.iter().take(GUESSES_SHOWN).map(shown).collect()
    }

    /// `inbox` as the user spelt it. Folders are given relative to the folder `start` of the tree.
    pub fn line(&self, inbox: &Path, start: &Path) -> Line<'_> {
        let (planned, parked) = (self.planned(), matches!(self.fate, Fate::Moves { doubt: Some(_), .. }));
        let file: PathBuf = inbox.strip_prefix(".").unwrap_or(inbox).join(&self.name);
        let new_name = planned.map(|planned| &planned.document.new).filter(|new| **new != self.name);
        let companions = planned.iter().flat_map(|planned| &planned.companions);
        Line {
            file: file.to_string_lossy().into_owned(),
            folder: planned.map(|planned| below(start, &planned.to.folder).to_string_lossy()),
            confidence: (self.confidence * 1e4).round() / 1e4,
            reason: self.reason().map(Reason::code),
            detail: self.reason().map(Reason::to_string),
            parked,
            renamed: new_name.map(|name| name.to_string_lossy()),
            companions: companions.map(|companion| companion.old.to_string_lossy()).collect(),
            guesses: self.best_guesses(start),
        }
    }
}

/// `folder` as seen from `start`, which is `.` to itself.
pub fn below<'a>(start: &Path, folder: &'a Path) -> &'a Path {
    Some(folder.strip_prefix(start).unwrap_or(folder)).filter(|rest| rest.file_name().is_some()).unwrap_or(".".as_ref())
}

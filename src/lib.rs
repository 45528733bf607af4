//! Learns from documents that people have already filed or tagged, and does two jobs: [`Tree`] sorts new files into a
//! tree of class folders, and [`Keywords`] suggests keywords for a new text.
//!
//! # Sorting
//!
//! ```
//! use docsort::{Settings, Tree};
//! # let scratch = tempfile::tempdir()?;
//! # let copied = std::process::Command::new("cp").args(["-R", "testsets/sample/."]).arg(scratch.path()).status()?;
//! # assert!(copied.success());
//! # let (documents, inbox) = (scratch.path().join("tree"), scratch.path().join("inbox"));
//!
//! let tree = Tree::train(&documents, &Settings::default())?;
//! for (file, answer) in tree.sort(&inbox)? {
//!     println!("{}: {:?} ({:.2})", file.display(), answer.folder, answer.confidence);
//! }
//! assert!(documents.join("Money/Bank/scan-002.pdf").exists());
//!
//! docsort::undo(&inbox)?;
//! assert!(inbox.join("scan-002.pdf").exists());
//! # Ok::<(), docsort::Error>(())
//! ```
//!
//! # Suggesting
//!
//! ```
//! use docsort::{Keywords, Limit, Settings};
//!
//! let mut settings = Settings::default();
//! settings.set("keywords.vocab", "testsets/sample/keywords/vocab.tsv")?;
//! let keywords = Keywords::train("testsets/sample/keywords/train.jsonl".as_ref(), &settings)?;
//!
//! let answers = keywords.suggest(&["Nitrate in samples of drinking water"], Limit::default())?;
//! assert_eq!(answers[0][0].name, "water quality");
//! # Ok::<(), docsort::Error>(())
//! ```
//!
//! Work runs on `rayon`'s current thread pool. Call [`read::serve_if_worker`] first in `main`, so that a parser that
//! crashes or hangs costs one file and not your program.

#![warn(missing_docs)]

mod cli;
mod corpus;
mod eval;
mod folders;
#[cfg(test)]
mod fuzz;
mod keywords;
mod library;
mod libsvm;
mod measure;
mod progress;
mod rank;
pub mod read;
mod serve;
mod settings;
mod store;
mod system;
mod text;
mod vector;

pub use anyhow::{Error, Result};
#[doc(hidden)]
pub use cli::main as command_line;
pub use keywords::{Limit, Suggestion};
pub use library::{Answer, Keywords, Tree, undo};
pub use settings::Settings;

//! Sorting: learn a tree of class folders, then move new files down it.

mod check;
pub mod classify;
mod explain;
pub mod housekeeping;
pub mod model;
pub mod moving;
mod review;
mod review_actions;
mod review_preview;
mod sorter;
mod status;
mod study;
mod train;
pub mod watch;

pub use check::{CheckReport, Suspect, check};
pub use explain::{Explanation, LevelReasons, Similar};
pub use model::{Decision, Doubt, Estimate, Guess, Policy};
pub use review::{Folder, Overview, Review, Row};
pub use review_actions::Tally;
pub use review_preview::{Choice, Preview};
pub use sorter::{Judged, Sorter};
pub use status::{Changes, Status, is_stale, status};
pub use study::{Study, list_tree};
pub use train::{Confusion, TrainReport, train};

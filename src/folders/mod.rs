//! Sorting: learn a tree of class folders, then move new files down it.

mod check;
pub mod classify;
mod explain;
pub mod housekeeping;
pub mod model;
pub mod moving;
mod review;
mod sorter;
mod status;
mod study;
mod train;
pub mod watch;

pub use check::{Suspect, check};
pub use explain::Explanation;
pub use model::{Decision, Estimate, Guess, Policy};
pub use review::Review;
pub use sorter::{Judged, Sorter};
pub use status::{Changes, is_stale, status};
pub use study::{Study, list_tree};
pub use train::{TrainReport, retrain, train};

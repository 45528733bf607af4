//! Splits that keep copies together, and the metrics that judge answers.

mod classes;
mod copies;
mod interval;
mod ranking;
mod roc;
mod split;

pub use classes::{Confusion, Rates};
pub use copies::near_copy_groups;
pub use interval::{Score, differ_clearly, mean};
pub use ranking::Hits;
pub use roc::Roc;
pub use split::{Fold, folds, held_out_folds};

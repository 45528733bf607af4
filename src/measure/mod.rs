//! Splits that keep copies together, and the metrics that judge answers.

mod copies;
mod split;

pub use copies::near_copy_groups;
pub use split::{Fold, folds, held_out_folds};

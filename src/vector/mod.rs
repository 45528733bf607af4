//! Terms to sparse vectors: the dictionary, counts, and the weightings.

mod count;
mod dictionary;
mod space;
mod sparse;

pub use count::{Counts, Fields, keys_by_position};
pub use dictionary::{Dictionary, Field};
pub use space::{Space, Weighting};
pub use sparse::{Entry, Sparse, keep_best, normalise, value_at};

#[cfg(test)]
mod tests;

//! Labelled documents from a tree or a file; vocabularies; the cache of extracted text.

pub mod cache;
pub mod files;
pub mod names;
mod prepared;
pub mod records;
pub mod tagged;
pub mod tree;
pub mod vocabulary;

pub use prepared::{Learning, Prepared};

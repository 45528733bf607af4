//! Labelled documents from a tree or a file.

pub mod names;

pub mod records;
pub mod vocabulary;

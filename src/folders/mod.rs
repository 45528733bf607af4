//! Sorting files into a tree of class folders.

pub mod moving;

//! Labelled documents from a tree or a file.

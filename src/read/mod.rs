//! File to title and text.

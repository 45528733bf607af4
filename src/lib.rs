//! docsort

pub mod corpus;
pub mod folders;
pub mod progress;
pub mod read;
pub mod store;
pub mod system;

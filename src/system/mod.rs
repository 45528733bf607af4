//! Everything that depends on the operating system. docsort runs on Unix.

mod permissions;

pub use permissions::{create_private_folder, inode, share_like, sync_folder};

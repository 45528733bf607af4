//! Everything that depends on the operating system. docsort runs on Unix.

mod permissions;
mod process;

pub use permissions::{create_private_folder, inode, share_like, sync_folder};
pub use process::{Stopped, Worker, limit_memory, open_without_waiting, serve_if_worker};

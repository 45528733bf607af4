//! Everything that depends on the operating system. docsort runs on Unix.

mod files;
mod permissions;
mod process;
mod reading;

pub use files::{
    copy_link, create_private_file, is_same_entry, is_same_file, last_touched, longest_name, name_from_bytes,
    open_for_appending, open_regular_file, rename_new,
};
pub use permissions::{create_private_folder, inode, share_like, sync_folder};
pub use process::{Stopped, Worker, limit_memory, serve_if_worker};
pub use reading::{is_only_on_disk, open_without_waiting, read_ahead};

//! What docsort keeps on disk: marked, versioned, checksummed files, written atomically.

mod array;
mod atomic;
mod container;
mod mark;
mod stamp;
mod strings;

pub use array::Array;
pub use atomic::{Access, Staged, check_writable, commit_all, create_dir, stage, stage_in, stage_over};
pub use container::{Loading, Reader, Stored, Writer, load, stage_container};
pub use mark::{Kind, is_ours};
pub use stamp::Stamp;
pub use strings::Strings;

/// Identifies a file by its bytes.
pub type ContentHash = u128;

pub fn content_hash(bytes: &[u8]) -> ContentHash {
    xxhash_rust::xxh3::xxh3_128(bytes)
}

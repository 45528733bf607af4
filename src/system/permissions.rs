//! Owners, modes and durability of docsort's own files.

use std::fs::{self, DirBuilder, File, Permissions};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, chown};
use std::{io, path::Path};

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Gives `path` the group and mode of `folder`; a file does not get the execute bits.
pub fn share_like(path: &Path, folder: &Path) -> io::Result<()> {
    let folder = folder.metadata()?;
    let bits = if path.is_dir() { 0o2777 } else { 0o666 };
    // An account outside the folder's group must not open the file to its own group instead.
    let allowed = if chown(path, None, Some(folder.gid())).is_ok() { bits } else { bits & !0o070 };
    fs::set_permissions(path, Permissions::from_mode(folder.mode() & allowed))
}

/// Makes the renames in a folder durable, where the file system can.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    match File::open(folder)?.sync_all() {
        Err(error) if matches!(error.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported) => Ok(()),
        outcome => outcome,
    }
}

pub fn inode(metadata: &fs::Metadata) -> u64 {
    metadata.ino()
}

//! System calls for moving users' files, and file names as bytes.

use super::reading::open_to_read;
use rustix::fs::{Mode, OFlags};
use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::{ffi::OsStringExt, fs::MetadataExt};
use std::path::Path;
use std::time::{Duration, SystemTime};

const USUAL_LONGEST_NAME: usize = 255;

pub fn name_from_bytes(bytes: Vec<u8>) -> OsString {
    OsString::from_vec(bytes)
}

/// The most bytes that a new name in this folder may have.
pub fn longest_name(folder: &Path) -> usize {
    let stated = rustix::fs::statvfs(folder).map_or(0, |found| found.f_namemax as usize);
    if stated == 0 { USUAL_LONGEST_NAME } else { stated.min(USUAL_LONGEST_NAME) }
}

/// Renames a file or folder, and fails with `AlreadyExists` rather than replace anything.
pub fn rename_new(from: &Path, to: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "android", target_vendor = "apple"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        use rustix::io::Errno;
        match renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
            Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => {}
            outcome => return Ok(outcome?),
        }
    }
    claim_then_rename(from, to)
}

/// For file systems that cannot refuse to replace, such as NFS: the name is claimed first, by a call that can.
fn claim_then_rename(from: &Path, to: &Path) -> io::Result<()> {
    if from.symlink_metadata()?.is_dir() {
        fs::create_dir(to)?;
        return fs::rename(from, to).inspect_err(|_| drop(fs::remove_dir(to)));
    }
    match fs::hard_link(from, to) {
        Ok(()) => fs::remove_file(from).inspect_err(|error| {
            if error.kind() != ErrorKind::NotFound {
                drop(fs::remove_file(to));
            }
        }),
        Err(error) if matches!(error.kind(), ErrorKind::AlreadyExists | ErrorKind::CrossesDevices) => Err(error),
        Err(_) => {
            File::create_new(to)?;
            fs::rename(from, to).inspect_err(|_| drop(fs::remove_file(to)))
        }
    }
}

pub fn copy_link(from: &Path, to: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(fs::read_link(from)?, to)
}

/// Creates a new file that only its owner can read.
pub fn create_private_file(path: &Path) -> io::Result<File> {
    open(path, OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL)
}

/// Opens one of docsort's records, which is private when this creates it.
pub fn open_for_appending(path: &Path) -> io::Result<File> {
    open(path, OFlags::RDWR | OFlags::CREATE | OFlags::APPEND)
}

pub fn open_regular_file(path: &Path) -> io::Result<File> {
    regular(open_to_read(path, OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC)?)
}

/// Never follows a link, and never waits on a pipe.
fn open(path: &Path, flags: OFlags) -> io::Result<File> {
    let flags = flags | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    regular(rustix::fs::open(path, flags, Mode::RUSR | Mode::WUSR)?.into())
}

fn regular(file: File) -> io::Result<File> {
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::Error::other("it is not a regular file")) }
}

pub fn is_same_file(one: &Metadata, other: &Metadata) -> bool {
    (one.dev(), one.ino()) == (other.dev(), other.ino())
}

/// Whether removing one of the two would remove both, as under a bind mount.
pub fn is_same_entry(one: &Metadata, other: &Metadata) -> bool {
    is_same_file(one, other) && (one.is_dir() || one.nlink() < 2)
}

/// When the file was last written, renamed or moved. `mv` and `cp -p` keep the modification time, but not this.
pub fn last_touched(file: &Metadata) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_way_of_renaming_replaces_anything() {
        for rename in [rename_new, claim_then_rename] {
            let root = tempfile::tempdir().unwrap();
            let at = |name: &str| root.path().join(name);
            fs::write(at("a"), "a").unwrap();
            fs::write(at("b"), "b").unwrap();
            fs::create_dir_all(at("full/inner")).unwrap();
            fs::create_dir(at("empty")).unwrap();
            for (from, to) in [("a", "b"), ("a", "empty"), ("full", "empty"), ("full", "b")] {
                assert_eq!(rename(&at(from), &at(to)).unwrap_err().kind(), ErrorKind::AlreadyExists);
            }
            rename(&at("a"), &at("c")).unwrap();
            rename(&at("full"), &at("moved")).unwrap();
            assert_eq!([fs::read(at("b")).unwrap(), fs::read(at("c")).unwrap()], [b"b", b"a"]);
            assert!(at("moved/inner").is_dir() && !at("a").exists() && !at("full").exists());
        }
    }
}

//! Opens documents for reading, at the least cost to the disk.

use rustix::fs::{Mode, OFlags};
use std::{fs::File, io, path::Path};

/// Opens a file for reading. Unlike `File::open` it returns at once when the file is a pipe that has no writer.
pub fn open_without_waiting(path: &Path) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    open_to_read(path, flags)
}

/// Marking thousands of files as accessed costs a disk write for each. Only a file's owner may leave that out.
pub(super) fn open_to_read(path: &Path, flags: OFlags) -> io::Result<File> {
    #[cfg(target_os = "linux")]
    if let Ok(file) = rustix::fs::open(path, flags | OFlags::NOATIME, Mode::empty()) {
        return Ok(file.into());
    }
    Ok(rustix::fs::open(path, flags, Mode::empty())?.into())
}

/// Whether reading the file would wait for the disk. False where the system cannot tell.
pub fn is_only_on_disk(_path: &Path) -> bool {
    #[cfg(target_os = "linux")]
    if let Ok(file) = open_without_waiting(_path) {
        use rustix::io::{Errno, ReadWriteFlags, preadv2};
        return preadv2(file, &mut [io::IoSliceMut::new(&mut [0])], 0, ReadWriteFlags::NOWAIT) == Err(Errno::AGAIN);
    }
    false
}

/// Asks the disk for a file's first bytes, without waiting for them.
pub fn read_ahead(_path: &Path, _bytes: u64) {
    #[cfg(target_os = "linux")]
    if let Ok(file) = open_without_waiting(_path) {
        let _ = rustix::fs::fadvise(file, 0, _bytes.try_into().ok(), rustix::fs::Advice::WillNeed);
    }
}

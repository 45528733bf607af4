//! The binary container: the mark, then sections, each a length, a checksum and its bytes.
//!
//! Everything is padded to eight bytes, so arrays are used where they lie and nothing is parsed.

use super::{Access, Array, Kind, Staged, stage};
use anyhow::{Context, Result, anyhow, ensure};
use bytemuck::Pod;
use memmap2::{Mmap, MmapMut};
use rayon::prelude::*;
use serde::{Serialize, de::DeserializeOwned};
use std::fs::File;
use std::io::{self, Read, Write};
use std::{ops::Range, path::Path, sync::Arc};
use xxhash_rust::xxh3::xxh3_64;

const _: () = assert!(cfg!(target_endian = "little"), "stored arrays are little-endian");
const ALIGN: usize = 8;

/// Something that is kept as a run of sections. `load` checks whatever its users rely on.
pub trait Stored: Sized {
    fn save(&self, out: &mut Writer) -> io::Result<()>;
    fn load(from: &mut Reader) -> Result<Self>;
}

const BLOCK: usize = 1 << 20;

/// A section's checksum is a hash of its blocks' hashes, so that every core can help to check it.
fn checksum(block_hashes: Vec<u64>) -> u64 {
    xxh3_64(bytemuck::cast_slice(&block_hashes))
}

pub struct Writer<'a>(&'a mut dyn Write);

impl Writer<'_> {
    pub fn array<T: Pod>(&mut self, items: &[T]) -> io::Result<()> {
        let bytes: &[u8] = bytemuck::cast_slice(items);
        // Not in parallel: the cache is written by a thread that the pool's only worker may be waiting for.
        let checksum = checksum(bytes.chunks(BLOCK).map(xxh3_64).collect());
        self.0.write_all(bytemuck::bytes_of(&[bytes.len() as u64, checksum]))?;
        self.padded(bytes)
    }

    /// Small structured data, as JSON.
    pub fn value(&mut self, value: &impl Serialize) -> io::Result<()> {
        self.array(&serde_json::to_vec(value)?)
    }

    fn padded(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes)?;
        self.0.write_all(&[0; ALIGN][..bytes.len().next_multiple_of(ALIGN) - bytes.len()])
    }
}

pub struct Reader {
    map: Arc<Mmap>,
    at: usize,
}

impl Reader {
    pub fn array<T: Pod>(&mut self) -> Result<Array<T>> {
        let head = self.take(2 * ALIGN)?;
        let [length, expected]: [u64; 2] = bytemuck::pod_read_unaligned(&self.map[head]);
        let body = self.take(usize::try_from(length)?)?;
        let found = checksum(self.map[body.clone()].par_chunks(BLOCK).map(xxh3_64).collect());
        ensure!(found == expected, "a checksum does not match");
        ensure!(body.len() % size_of::<T>() == 0, "a section has the wrong length");
        Ok(Array::Mapped(self.map.clone(), body))
    }

    pub fn value<T: DeserializeOwned>(&mut self) -> Result<T> {
        Ok(serde_json::from_slice(&self.array::<u8>()?)?)
    }

    pub fn is_at_end(&self) -> bool {
        self.at >= self.map.len()
    }

    fn take(&mut self, length: usize) -> Result<Range<usize>> {
        ensure!(length <= self.map.len().saturating_sub(self.at), "it is cut short");
        let start = self.at;
        self.at = (start + length).next_multiple_of(ALIGN);
        Ok(start..start + length)
    }
}

pub fn stage_container(
    path: &Path,
    kind: Kind,
    access: Access,
    save: impl FnOnce(&mut Writer) -> io::Result<()>,
) -> Result<Staged> {
    stage(path, access, |out| {
        let mut writer = Writer(out);
        writer.padded(kind.mark().as_bytes())?;
        save(&mut writer)
    })
}

/// How a stored file comes into memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loading {
    /// Quickest to start, for one command.
    Mapped,
    /// For a process that runs for days, while `cp` or a sync tool may rewrite the file in place.
    Copied,
}

pub fn load<T>(path: &Path, kind: Kind, loading: Loading, read: impl FnOnce(&mut Reader) -> Result<T>) -> Result<T> {
    let attempt = || {
        let map = Arc::new(map(path, loading)?);
        ensure!(
            super::mark::is_marked(&map),
            "docsort did not write it, or its start is lost; move it away and run `docsort train`"
        );
        let at = (map.len() - kind.after_mark(&map)?.len()).next_multiple_of(ALIGN);
        read(&mut Reader { map, at }).map_err(|cause| anyhow!("it is damaged ({cause:#}); run `docsort train` again"))
    };
    attempt().with_context(|| format!("cannot open {}", path.display()))
}

fn map(path: &Path, loading: Loading) -> Result<Mmap> {
    ensure!(path.metadata()?.is_file(), "it is not a file");
    let mut file = File::open(path)?;
    if loading == Loading::Mapped {
        // SAFETY: a system call. docsort replaces its files by renaming, so a mapped one never changes.
        return Ok(unsafe { Mmap::map(&file) }?);
    }
    let mut copy = MmapMut::map_anon(usize::try_from(file.metadata()?.len())?)?;
    file.read_exact(&mut copy)?;
    Ok(copy.make_read_only()?)
}

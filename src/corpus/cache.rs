//! What was extracted from a tree's documents, kept in the user's cache folder and never in the tree.
//!
//! `filed` is written anew by each training, so it holds only what the tree holds. `waiting/` has one file for each
//! inbox document that was slow to read; training takes from it and then empties it.

use super::files::ReadFile;
use crate::read::Unread;
use crate::store::{self, Access, Array, ContentHash, Kind, Loading, Reader, Stamp, Writer};
use anyhow::{Context, Result, anyhow, ensure};
use bytemuck::{Pod, Zeroable};
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::{fs, io, thread};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

const FILED: &str = "filed";
const WAITING: &str = "waiting";

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Slot {
    key: u64,
    hash: [u64; 2],
    start: u64,
    end: u64,
    /// 1 where the bytes are an [`Unread`] as JSON, and no text.
    failed: u64,
}

pub struct Cache {
    folder: Option<PathBuf>,
    /// Stands for all that shapes an extraction, so that other settings or another version find nothing.
    seed: u64,
    blocks: Vec<Array<u8>>,
    slots: FxHashMap<u64, (usize, Slot)>,
}

/// Named after the tree's inode where that is safe from reuse, so that it survives renaming the tree.
fn folder_for(tree: &Path) -> Option<PathBuf> {
    let stamp = Stamp::of(&tree.metadata().ok()?);
    let id = match stamp.created {
        0 => xxh3_64(tree.canonicalize().ok()?.as_os_str().as_encoded_bytes()),
        created => xxh3_64(bytemuck::bytes_of(&[stamp.inode, created])),
    };
    Some(dirs::cache_dir()?.join("docsort").join(format!("{id:016x}")))
}

/// Where this tree's cache is, if it has one.
pub fn location(tree: &Path) -> Option<PathBuf> {
    folder_for(tree).filter(|folder| folder.exists())
}

pub fn remove(tree: &Path) -> Result<()> {
    let Some(folder) = location(tree) else { return Ok(()) };
    fs::remove_dir_all(&folder).with_context(|| format!("cannot remove the cache {}", folder.display()))
}

impl Cache {
    pub fn none() -> Cache {
        Cache { folder: None, seed: 0, blocks: Vec::new(), slots: FxHashMap::default() }
    }

    /// The tree's cache, without its filed documents. `settings` are all that shape an extraction.
    pub fn for_inbox(tree: &Path, settings: &impl serde::Serialize) -> Cache {
        let shaping = serde_json::to_vec(&(env!("CARGO_PKG_VERSION"), settings)).unwrap_or_default();
        Cache { folder: folder_for(tree), seed: xxh3_64(&shaping), ..Cache::none() }
    }

    /// A cache that is missing or damaged is an empty one.
    pub fn for_tree(tree: &Path, settings: &impl serde::Serialize) -> Cache {
        let mut cache = Cache::for_inbox(tree, settings);
        if let Some(folder) = cache.folder.clone() {
            let _ = store::load(&folder.join(FILED), Kind::Cache, Loading::Mapped, |from| cache.load_blocks(from));
        }
        cache
    }

    fn load_blocks(&mut self, from: &mut Reader) -> Result<()> {
        while !from.is_at_end() {
            let (slots, bytes): (Array<Slot>, Array<u8>) = (from.array()?, from.array()?);
            ensure!(
                slots.iter().all(|slot| slot.start <= slot.end && slot.end <= bytes.len() as u64),
                "a text is out of range"
            );
            self.slots.extend(slots.iter().map(|slot| (slot.key, (self.blocks.len(), *slot))));
            self.blocks.push(bytes);
        }
        Ok(())
    }

    /// The extension is part of a key, because it can change how the same bytes are read.
    fn key(seed: u64, path: &Path, identity: u64) -> u64 {
        xxh3_64_with_seed(path.extension().unwrap_or_default().as_encoded_bytes(), seed ^ identity)
    }

    pub(super) fn filed(&self, path: &Path, stamp: &Stamp) -> Option<(ContentHash, Result<String, Unread>)> {
        let (block, slot) = self.slots.get(&Cache::key(self.seed, path, stamp.key()))?;
        let bytes = &self.blocks[*block][slot.start as usize..slot.end as usize];
        let text = if slot.failed == 0 {
            Ok(str::from_utf8(bytes).ok()?.to_owned())
        } else {
            Err(serde_json::from_slice(bytes).ok()?)
        };
        Some((bytemuck::cast(slot.hash), text))
    }

    /// A filed document's text, if the file is unchanged since training.
    pub fn text_of(&self, path: &Path) -> Option<String> {
        self.filed(path, &Stamp::of(&path.metadata().ok()?))?.1.ok()
    }

    fn waiting_path(&self, path: &Path, hash: ContentHash) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(WAITING).join(format!("{hash:032x}{:016x}", Cache::key(self.seed, path, 0))))
    }

    pub(super) fn has_filed(&self) -> bool {
        !self.slots.is_empty()
    }

    pub(super) fn has_waiting(&self) -> bool {
        self.folder.as_ref().is_some_and(|folder| folder.join(WAITING).exists())
    }

    pub(super) fn waiting(&self, path: &Path, hash: ContentHash) -> Option<Result<String, Unread>> {
        store::load(&self.waiting_path(path, hash)?, Kind::Cache, Loading::Mapped, |from| from.value()).ok()
    }

    /// Failing to keep it only costs time later.
    pub(super) fn keep_waiting(&self, path: &Path, hash: ContentHash, text: &Result<String, Unread>) -> Option<()> {
        let path = self.waiting_path(path, hash)?;
        store::create_dir(path.parent()?, Access::Owner).ok()?;
        store::stage_container(&path, Kind::Cache, Access::Owner, |out| out.value(text)).ok()?.commit().ok()
    }

    /// Starts to write a new `filed`, beside the reading and the training.
    pub fn rewrite(&self) -> Option<CacheWriter> {
        let (folder, seed) = (self.folder.clone()?, self.seed);
        let (sender, batches) = sync_channel::<Vec<ReadFile>>(1);
        let write = move || {
            store::create_dir(&folder, Access::Owner)?;
            // Whatever happens next, the texts of deleted documents are gone, and so is a run that was cut short.
            for old in fs::read_dir(&folder)?.flatten().map(|entry| entry.path()).filter(|path| path.is_file()) {
                fs::remove_file(&old).with_context(|| format!("cannot remove {}", old.display()))?;
            }
            let save = |out: &mut Writer| batches.into_iter().try_for_each(|batch| save_block(out, seed, &batch));
            let staged = store::stage_container(&folder.join(FILED), Kind::Cache, Access::Owner, save);
            let _ = fs::remove_dir_all(folder.join(WAITING));
            staged?.commit()
        };
        Some(CacheWriter { sender: Some(sender), thread: Some(thread::spawn(write)) })
    }
}

fn save_block(out: &mut Writer, seed: u64, files: &[ReadFile]) -> io::Result<()> {
    let (mut slots, mut bytes) =
        (Vec::new(), Vec::with_capacity(files.iter().flat_map(|file| &file.text).map(String::len).sum()));
    for file in files {
        let (Some(stamp), Some(hash), start) = (file.stamp, file.hash, bytes.len() as u64) else { continue };
        match &file.text {
            Ok(text) => bytes.extend_from_slice(text.as_bytes()),
            Err(unread) if unread.is_lasting() => serde_json::to_writer(&mut bytes, unread)?,
            Err(_) => continue,
        }
        let key = Cache::key(seed, &file.path, stamp.key());
        slots.push(Slot {
            key,
            hash: bytemuck::cast(hash),
            start,
            end: bytes.len() as u64,
            failed: file.text.is_err().into(),
        });
    }
    out.array(&slots)?;
    out.array(&bytes)
}

/// Dropping it waits for the file too, so that what was read is kept when training fails.
pub struct CacheWriter {
    sender: Option<SyncSender<Vec<ReadFile>>>,
    thread: Option<thread::JoinHandle<Result<()>>>,
}

impl CacheWriter {
    pub(super) fn add(&self, files: Vec<ReadFile>) {
        // A writer that has stopped says why in `finish`.
        let _ = self.sender.as_ref().map(|sender| sender.send(files));
    }

    pub(super) fn close(&mut self) {
        self.sender = None;
    }

    pub fn finish(&mut self) -> Result<()> {
        self.close();
        self.thread.take().map_or(Ok(()), |thread| thread.join().map_err(|_| anyhow!("the cache's writer failed"))?)
    }
}

impl Drop for CacheWriter {
    fn drop(&mut self) {
        let _ = self.finish();
    }
}

//! Hashes and comparisons of what files hold.

use crate::store::ContentHash;
use crate::system;
use std::fs;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use xxhash_rust::xxh3::Xxh3Default;

const BLOCK: usize = 1 << 16;

/// The same as `store::content_hash` of the whole file, in constant memory.
pub fn hash_file(path: &Path) -> io::Result<ContentHash> {
    let mut file = BufReader::with_capacity(BLOCK, system::open_regular_file(path)?);
    let mut hasher = Xxh3Default::new();
    loop {
        let block = file.fill_buf()?;
        if block.is_empty() {
            return Ok(hasher.digest128());
        }
        hasher.update(block);
        let length = block.len();
        file.consume(length);
    }
}

/// Whether `other` is a whole copy of the file, link or folder `one`, byte for byte.
pub(super) fn has_copy_in(one: &Path, other: &Path) -> io::Result<bool> {
    let kind = one.symlink_metadata()?.file_type();
    if kind != other.symlink_metadata()?.file_type() {
        return Ok(false);
    }
    if kind.is_symlink() {
        return Ok(fs::read_link(one)? == fs::read_link(other)?);
    }
    if kind.is_dir() {
        // `other` may hold more: some systems keep a file's attributes in a second file.
        for entry in fs::read_dir(one)? {
            let name = entry?.file_name();
            if !has_copy_in(&one.join(&name), &other.join(&name))? {
                return Ok(false);
            }
        }
        return Ok(true);
    }
    let files = [system::open_regular_file(one)?, system::open_regular_file(other)?];
    let mut blocks = [Vec::with_capacity(BLOCK), Vec::with_capacity(BLOCK)];
    loop {
        for (file, block) in files.iter().zip(&mut blocks) {
            block.clear();
            file.take(BLOCK as u64).read_to_end(block)?;
        }
        if blocks[0] != blocks[1] || blocks[0].is_empty() {
            return Ok(blocks[0] == blocks[1]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hashes_and_comparisons_see_every_block() {
        let folder = tempfile::tempdir().unwrap();
        let (one, other) = (folder.path().join("one"), folder.path().join("other"));
        for length in [0, 1, 240, 241, BLOCK, 3 * BLOCK + 7] {
            let mut bytes = vec![0; length];
            fastrand::Rng::with_seed(1).fill(&mut bytes);
            fs::write(&one, &bytes).unwrap();
            fs::write(&other, &bytes).unwrap();
            assert_eq!(hash_file(&one).unwrap(), crate::store::content_hash(&bytes));
            assert!(has_copy_in(&one, &other).unwrap());
            bytes.push(0);
            fs::write(&other, &bytes).unwrap();
            assert!(!has_copy_in(&one, &other).unwrap() && !has_copy_in(&other, &one).unwrap());
        }
    }
}

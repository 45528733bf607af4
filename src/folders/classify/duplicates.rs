//! Which of some documents the tree holds already. Sizes rule out most of it, so few files are read.

use crate::corpus::tree::Listing;
use crate::folders::moving::hash_file;
use crate::store::ContentHash;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::{Path, PathBuf};

/// For each of the `wanted` contents that a filed document has, that document, relative to the tree.
/// `is_wanted_itself` tells the files being sorted from the rest, where they lie in the tree.
pub fn find(
    tree: &Path,
    listing: &Listing,
    wanted: &[(u64, ContentHash)],
    is_wanted_itself: impl Fn(&Path) -> bool + Sync,
) -> FxHashMap<ContentHash, PathBuf> {
    let sizes: FxHashSet<u64> = wanted.iter().map(|&(size, _)| size).filter(|&size| size > 0).collect();
    let filed: Vec<_> = listing.documents().collect();
    let same_size = filed.into_par_iter().rev().filter_map(|(folder, name)| {
        let path = folder.path.join(name);
        let whole = tree.join(&path);
        let could_be = sizes.contains(&whole.symlink_metadata().ok()?.len()) && !is_wanted_itself(&path);
        Some((could_be.then(|| hash_file(&whole).ok())??, path))
    });
    same_size.collect::<Vec<_>>().into_iter().collect()
}

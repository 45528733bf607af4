//! Which loose files of an inbox may move. What the user filed never does.

use super::ClassFolder;
use crate::corpus::names::MODEL_FILE;
use crate::folders::moving::{self, Item, Placed, hash_file};
use crate::folders::status::Learnt;
use crate::store::Stamp;
use crate::system;
use anyhow::{Context, Result};
use rayon::prelude::*;
use std::path::Path;

pub struct Candidates {
    pub items: Vec<Item>,
    /// How many documents are left out because the inbox is a class, and they are filed in it.
    pub filed: usize,
}

impl Candidates {
    /// Every loose document; but in a class of a trained tree, only those that docsort parked or that came after
    /// training. `inbox` has its links resolved.
    pub fn of(inbox: &Path) -> Result<Candidates> {
        let items = moving::list(inbox)?;
        let Some(ClassFolder { tree, folder }) = ClassFolder::of(inbox) else {
            return Ok(Candidates { items, filed: 0 });
        };
        let model = tree.join(MODEL_FILE);
        let trained_at = model.metadata().and_then(|model| model.modified());
        let trained_at = trained_at.with_context(|| format!("cannot open {}", model.display()))?;
        let (placed, learnt) = (Placed::load(&tree)?, Learnt::load(&tree));
        let has_placed = placed.iter().any(|(_, placement)| placement.folder == folder);
        let may_move = |item: &Item| {
            let path = inbox.join(&item.name);
            let placement = has_placed.then(|| placed.get(hash_file(&path).ok()?)).flatten();
            if let Some(placement) = placement.filter(|placement| placement.folder == folder) {
                return placement.parked && !placement.by_user;
            }
            // The time alone would take a filed document for new once it is edited, renamed or restored from a backup.
            path.symlink_metadata().is_ok_and(|file| {
                system::last_touched(&file) >= trained_at && !learnt.has(&folder.join(&item.name), Stamp::of(&file))
            })
        };
        let all = items.len();
        let items: Vec<Item> = items.into_par_iter().filter(may_move).collect();
        Ok(Candidates { filed: all - items.len(), items })
    }
}

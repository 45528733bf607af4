//! Keeps the model of a watched tree current: loads it when someone else trains, and trains when people change the
//! tree.

use super::{News, Timing};
use crate::corpus::names::MODEL_FILE;
use crate::folders::{self, Changes, Sorter, status};
use crate::progress::Progress;
use crate::settings::Settings;
use crate::store::{Loading, Stamp};
use anyhow::{Context, Result};
use std::path::Path;
use std::time::Instant;

/// A large or slow tree is checked less often, so that checking takes at most one part in this many of the time.
const IDLE_FACTOR: u32 = 100;

pub struct Keeper<'a> {
    tree: &'a Path,
    settings: &'a Settings,
    pub sorter: Sorter,
    loaded: Option<Stamp>,
    /// None where it never trains.
    pub next_check: Option<Instant>,
    /// What the last check found, if the model was stale.
    pending: Option<Changes>,
    /// Training failed on these, so it waits for others.
    hopeless: Option<Changes>,
}

fn model_stamp(tree: &Path) -> Option<Stamp> {
    tree.join(MODEL_FILE).metadata().ok().map(|model| Stamp::of(&model))
}

impl<'a> Keeper<'a> {
    pub fn open(tree: &'a Path, settings: &'a Settings, retrain: bool) -> Result<Keeper<'a>> {
        let loaded = model_stamp(tree);
        let sorter = Sorter::open(tree, settings, Loading::Copied)?;
        Ok(Keeper {
            tree,
            settings,
            sorter,
            loaded,
            next_check: retrain.then(Instant::now),
            pending: None,
            hopeless: None,
        })
    }

    /// Says whether there was a new model. After a failure the old one stays in use.
    pub fn reload(&mut self) -> Result<bool> {
        let found = model_stamp(self.tree);
        if found == self.loaded {
            return Ok(false);
        }
        self.sorter =
            Sorter::open(self.tree, self.settings, Loading::Copied).context("keeping the model loaded earlier")?;
        self.loaded = found;
        Ok(true)
    }

    /// Trains once two checks in a row have found the same changes, so that it does not learn a move half done.
    pub fn train_if_due(&mut self, timing: Timing, tell: &mut dyn FnMut(News)) -> Result<()> {
        let start = Instant::now();
        if self.next_check.is_none_or(|due| start < due) {
            return Ok(());
        }
        let stale = match folders::status(self.tree, self.settings) {
            Ok(found) => found.changes.filter(|_| found.is_stale()),
            // Moving folders about can leave models that no longer load together.
            Err(_) => status::path_in(self.tree).exists().then(Changes::default),
        };
        let stale = stale.filter(|&changes| Some(changes) != self.hopeless);
        let pause = if stale.is_some() { timing.settle } else { timing.interval.max(start.elapsed() * IDLE_FACTOR) };
        self.next_check = Some(Instant::now() + pause);
        if std::mem::replace(&mut self.pending, stale) != stale || stale.is_none() {
            return Ok(());
        }
        self.pending = None;
        let trained = folders::retrain(self.tree, self.settings, &Progress::default());
        self.hopeless = stale.filter(|_| trained.is_err());
        self.next_check = Some(Instant::now() + timing.interval);
        tell(News::Trained(&trained.context("the tree has changed, but training failed")?));
        Ok(())
    }
}

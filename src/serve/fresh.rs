//! A model that is loaded again when its file changes.

use super::{Warn, locked};
use crate::store::Stamp;
use anyhow::Result;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// A tree's models are several files, so a load may fail only because the rest are still to come.
const RETRY_AFTER: Duration = Duration::from_secs(2);

type Load<T> = Box<dyn Fn() -> Result<T> + Send + Sync>;

pub struct Fresh<T> {
    file: PathBuf,
    load: Load<T>,
    warn: Warn,
    state: Mutex<State<T>>,
}

struct State<T> {
    model: Arc<T>,
    stamp: Option<Stamp>,
    /// The version of the file that last failed to load, and when.
    failed: Option<(Option<Stamp>, Instant)>,
}

impl<T> Fresh<T> {
    pub fn open(file: PathBuf, warn: Warn, load: impl Fn() -> Result<T> + Send + Sync + 'static) -> Result<Fresh<T>> {
        let state = State { stamp: stamp_of(&file), model: Arc::new(load()?), failed: None };
        Ok(Fresh { file, load: Box::new(load), warn, state: Mutex::new(state) })
    }

    /// The model as it is on disk now, or else the last one that loaded.
    pub fn get(&self) -> Arc<T> {
        let mut state = locked(&self.state);
        let stamp = stamp_of(&self.file);
        let failed_at = state.failed.filter(|(failed, _)| *failed == stamp).map(|(_, time)| time);
        if stamp != state.stamp && failed_at.is_none_or(|time| time.elapsed() > RETRY_AFTER) {
            match (self.load)() {
                Ok(model) => *state = State { model: Arc::new(model), stamp, failed: None },
                Err(error) => {
                    state.failed = Some((stamp, Instant::now()));
                    if failed_at.is_none() {
                        (self.warn)(format!("the earlier model still answers: {error:#}"));
                    }
                }
            }
        }
        state.model.clone()
    }

    /// When the model in use was written, as RFC 3339 has it.
    pub fn modified(&self) -> Option<String> {
        let nanoseconds = locked(&self.state).stamp?.modified;
        Some(format!("{:.3}", jiff::Timestamp::from_nanosecond(nanoseconds.into()).ok()?))
    }
}

fn stamp_of(file: &Path) -> Option<Stamp> {
    file.metadata().ok().map(|metadata| Stamp::of(&metadata))
}

//! Sorts files as they finish arriving.
//!
//! Events only wake the loop. What it does depends on a listing of the inbox, so a lost event costs time and no more.

mod arrivals;
mod keeper;

use super::classify::{Answer, Candidates, Reason, Sorting};
use super::moving::{Item, Mover, Obstacle, Source, State, Waiting};
use super::{Judged, TrainReport};
use crate::progress::Progress;
use crate::store::{ContentHash, Stamp};
use anyhow::{Context, Result};
use arrivals::Arrivals;
use keeper::Keeper;
use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use rustc_hash::FxHashSet;
use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

/// Bounds the memory of a batch, and the wait for a stop.
const LARGEST_BATCH: usize = 1000;
/// A stream of events costs one listing in this long, and files that settle within it share a batch.
const LONGEST_REST: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// How long a file must be unchanged to count as finished.
    pub settle: Duration,
    /// How often to look without an event: writes from another machine raise none.
    pub interval: Duration,
}

pub enum News<'a> {
    Started,
    /// Each file once, and again only if its outcome changes.
    Sorted(&'a [Answer]),
    Trained(&'a TrainReport),
    /// Watching goes on. The same trouble is told once.
    Trouble(&'a anyhow::Error),
}

#[derive(Default)]
struct Signals {
    stirred: bool,
    stopped: bool,
}

/// Wakes or stops a watch from another thread.
#[derive(Clone, Default)]
pub struct Bell(Arc<(Mutex<Signals>, Condvar)>);

impl Bell {
    /// The batch under way is finished first. Says whether this is the first call.
    pub fn stop(&self) -> bool {
        self.ring(|signals| !std::mem::replace(&mut signals.stopped, true))
    }

    fn ring<T>(&self, change: impl FnOnce(&mut Signals) -> T) -> T {
        let answer = change(&mut self.0.0.lock().unwrap_or_else(PoisonError::into_inner));
        self.0.1.notify_all();
        answer
    }

    /// Sleeps until `deadline` or a stop, or with `lightly` an event. False after a stop.
    fn sleep(&self, deadline: Instant, lightly: bool) -> bool {
        let signals = self.0.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_quiet = |signals: &mut Signals| !(signals.stopped || (lightly && signals.stirred));
        let woken = self.0.1.wait_timeout_while(signals, deadline.saturating_duration_since(Instant::now()), is_quiet);
        let mut signals = woken.unwrap_or_else(PoisonError::into_inner).0;
        signals.stirred &= !lightly;
        !signals.stopped
    }
}

fn listen(inbox: &Path, bell: Bell) -> notify::Result<RecommendedWatcher> {
    // Without this mask, listing the inbox would itself be an event.
    let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
    let mut watcher = RecommendedWatcher::new(move |_| bell.ring(|signals| signals.stirred = true), config)?;
    watcher.watch(inbox, RecursiveMode::NonRecursive).map(|()| watcher)
}

/// Runs until `bell` is stopped. Only a failure to start is an error.
pub fn watch(sorting: Sorting, timing: Timing, retrain: bool, bell: &Bell, tell: &mut dyn FnMut(News)) -> Result<()> {
    let roots = &sorting.site.roots;
    let keeper = Keeper::open(&roots.tree, sorting.settings, retrain)?;
    let mut watch = Watch {
        sorting,
        keeper,
        arrivals: Arrivals::new(timing.settle),
        put_back: FxHashSet::default(),
        revision: None,
    };
    drop(watch.lock()?);
    sorting.remember_inbox()?;
    let listener = listen(&roots.inbox, bell.clone());
    let listener = listener.with_context(|| format!("new files are noticed only every {:?}", timing.interval));
    if let Err(error) = &listener {
        tell(News::Trouble(error));
    }
    tell(News::Started);

    let (mut told, mut next_look) = ([None, None, None], Instant::now() + timing.interval);
    loop {
        if Instant::now() >= next_look {
            watch.arrivals.retry();
            next_look = Instant::now() + timing.interval;
        }
        let trained = watch.keeper.train_if_due(timing, tell);
        let reloaded = watch.keeper.reload().map(|is_new| {
            if is_new {
                watch.arrivals.reconsider()
            }
        });
        let sorted = watch.sort_settled(bell, tell);
        // After a failure the files still wait, but not for a turn each second.
        let due = watch.arrivals.next_due().filter(|_| sorted.is_ok());
        for (outcome, told) in [trained, reloaded, sorted].iter().zip(&mut told) {
            let earlier = std::mem::replace(told, outcome.as_ref().err().map(|error| format!("{error:#}")));
            outcome.as_ref().err().filter(|_| earlier != *told).inspect(|error| tell(News::Trouble(error)));
        }
        let rest = (timing.settle / 2).clamp(Duration::from_millis(20), LONGEST_REST);
        let deadline = due.into_iter().chain(watch.keeper.next_check).fold(next_look, Instant::min);
        if !(bell.sleep(Instant::now() + rest, false) && bell.sleep(deadline, true)) {
            return Ok(());
        }
    }
}

struct Watch<'a> {
    sorting: Sorting<'a>,
    keeper: Keeper<'a>,
    arrivals: Arrivals,
    /// The files that `undo` returned, as of the journal's `revision`.
    put_back: FxHashSet<(OsString, ContentHash)>,
    revision: Option<u64>,
}

impl Watch<'_> {
    /// The lock is held for one batch at a time, so `undo` and `classify` can run in between.
    fn lock(&mut self) -> Result<Mover> {
        let mover = Mover::open(&self.sorting.site.roots.inbox, self.sorting.settings.access(), Waiting::Wait(&|| ()))?;
        if self.revision != Some(mover.revision()?) {
            self.put_back.clear();
            for (done, state) in mover.history()?.batches.into_iter().flat_map(|batch| batch.moves) {
                let file = (done.document.old, done.hash);
                match (done.source, state) {
                    (Source::Inbox, State::PutBack) => self.put_back.insert(file),
                    (Source::Inbox, State::Moved) => self.put_back.remove(&file),
                    _ => false,
                };
            }
            self.revision = Some(mover.revision()?);
        }
        Ok(mover)
    }

    fn sort_settled(&mut self, bell: &Bell, tell: &mut dyn FnMut(News)) -> Result<()> {
        let inbox = &self.sorting.site.roots.inbox;
        let stamped = |item: Item| {
            let stamp = |name| inbox.join(name).symlink_metadata().ok().map(|file| Stamp::of(&file));
            let stamps: Option<Vec<Stamp>> = std::iter::once(&item.name).chain(&item.companions).map(stamp).collect();
            Some((item, stamps?))
        };
        let present = Candidates::of(inbox)?.items.into_iter().filter_map(stamped).collect();
        for batch in self.arrivals.update(present, Instant::now()).chunks(LARGEST_BATCH) {
            let mut answers = self.sort(batch.to_vec())?;
            answers.retain(|answer| self.arrivals.conclude(&answer.name, answer.reason()));
            tell(News::Sorted(&answers));
            if !bell.sleep(Instant::now(), false) {
                break;
            }
        }
        Ok(())
    }

    fn sort(&mut self, items: Vec<Item>) -> Result<Vec<Answer>> {
        let mut mover = self.lock()?;
        let veto = |item: &Item, file: &Judged| {
            if file.stamp != self.arrivals.stamp(&item.name) {
                return Some(Reason::Obstacle(Obstacle::Changed));
            }
            self.put_back.contains(&(item.name.clone(), file.hash?)).then_some(Reason::PutBack)
        };
        let mut answers = self.sorting.plan(&self.keeper.sorter, items, veto, &Progress::default())?;
        self.sorting.carry_out(&mut mover, &mut answers)?;
        self.revision = Some(mover.revision()?);
        Ok(answers)
    }
}

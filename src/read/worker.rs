//! The pool of worker processes that parse untrusted formats, and the worker's own side of it.

use super::Unread;
use super::format::Format;
use super::parse::{Job, parse};
use super::settings::megabytes;
use crate::system::{self, Stopped, Worker};
use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Only a program that has called [`serve_if_worker`] may be started again as a worker.
static CAN_START_WORKERS: AtomicBool = AtomicBool::new(false);

/// Call this first in `main`. In a worker process it serves and never returns.
///
/// A program that never calls it parses in its own process: a panic is still caught, but time and memory are unbounded.
pub fn serve_if_worker() {
    system::serve_if_worker(|header, bytes| {
        let outcome = match serde_json::from_slice(&header) {
            Ok((job, format)) => parse_guarded(&job, format, bytes),
            Err(error) => Err(mismatch(error)),
        };
        serde_json::to_vec(&outcome).unwrap_or_default()
    });
    CAN_START_WORKERS.store(true, Ordering::Relaxed);
}

/// The idle workers. There are never more workers than threads that have read at the same time.
#[derive(Default)]
pub(super) struct Pool(Mutex<Vec<Worker>>);

impl Pool {
    pub fn parse(&self, job: &Job, format: Format, bytes: Cow<[u8]>) -> Result<String, Unread> {
        if !CAN_START_WORKERS.load(Ordering::Relaxed) {
            return parse_guarded(job, format, bytes.into_owned());
        }
        let (seconds, memory_mb) = (job.settings.max_seconds, job.settings.max_memory_mb);
        let header = serde_json::to_vec(&(job, format)).map_err(mismatch)?;
        let mut worker = self.take()?;
        let reply = worker.ask(&header, &bytes, Duration::from_secs(seconds), megabytes(memory_mb));
        let reply = reply.map_err(|stopped| match stopped {
            Stopped::Time => Unread::TimedOut { seconds },
            Stopped::Memory => Unread::too_large("max_memory_mb", memory_mb),
            Stopped::Died => Unread::Crashed,
        })?;
        // Memory that one file left behind must not count against the next.
        if worker.resident_bytes() < megabytes(memory_mb) / 4 {
            self.idle().push(worker);
        }
        serde_json::from_slice(&reply).map_err(mismatch)?
    }

    fn take(&self) -> Result<Worker, Unread> {
        let alive = std::iter::from_fn(|| self.idle().pop()).find(Worker::is_alive);
        alive.map_or_else(Worker::start, Ok).map_err(|error| Unread::Io(format!("no worker could start: {error}")))
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn parse_guarded(job: &Job, format: Format, bytes: Vec<u8>) -> Result<String, Unread> {
    catch_unwind(AssertUnwindSafe(|| parse(job, format, bytes, 0))).unwrap_or(Err(Unread::Crashed))
}

fn mismatch(error: serde_json::Error) -> Unread {
    Unread::Io(format!("the worker process is of another version ({error}); restart docsort"))
}

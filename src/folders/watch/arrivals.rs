//! Which files of the inbox have finished arriving and wait their turn. Remembers only those that are still there.

use crate::folders::classify::Reason;
use crate::folders::moving::{Item, Obstacle};
use crate::read::Unread;
use crate::store::Stamp;
use rustc_hash::FxHashMap;
use std::ffi::{OsStr, OsString};
use std::time::{Duration, Instant};

struct Seen {
    /// The document's, then its companions'.
    stamps: Vec<Stamp>,
    busy: bool,
    since: Instant,
    waits: bool,
    /// Why it stayed when it last had its turn.
    stayed: Option<Reason>,
}

pub struct Arrivals {
    settle: Duration,
    seen: FxHashMap<OsString, Seen>,
}

impl Arrivals {
    pub fn new(settle: Duration) -> Arrivals {
        Arrivals { settle, seen: FxHashMap::default() }
    }

    /// Takes in what the inbox holds now, and returns what has been still for long enough and not had its turn.
    pub fn update(&mut self, present: Vec<(Item, Vec<Stamp>)>, now: Instant) -> Vec<Item> {
        let mut earlier = std::mem::take(&mut self.seen);
        let mut ready = Vec::new();
        for (item, stamps) in present {
            let busy = item.busy.is_some();
            let same = earlier.remove(&item.name).filter(|seen| seen.stamps == stamps && seen.busy == busy);
            let seen = same.unwrap_or(Seen { stamps, busy, since: now, waits: !busy, stayed: None });
            let is_ready = seen.waits && now >= seen.since + self.settle;
            self.seen.insert(item.name.clone(), seen);
            ready.extend(is_ready.then_some(item));
        }
        ready
    }

    /// When the next file will have settled, if it does not change.
    pub fn next_due(&self) -> Option<Instant> {
        self.seen.values().filter(|seen| seen.waits).map(|seen| seen.since + self.settle).min()
    }

    /// The stamp with which a document settled.
    pub fn stamp(&self, name: &OsStr) -> Option<Stamp> {
        self.seen.get(name)?.stamps.first().copied()
    }

    /// Ends a file's turn, and says whether the outcome is news.
    pub fn conclude(&mut self, name: &OsStr, stayed: Option<&Reason>) -> bool {
        match (stayed, self.seen.get_mut(name)) {
            (Some(Reason::Obstacle(Obstacle::Changed | Obstacle::Busy(_) | Obstacle::Missing)), _) => {
                self.seen.remove(name);
                false
            }
            (Some(reason), Some(seen)) => {
                seen.waits = false;
                seen.stayed.replace(reason.clone()).is_none_or(|earlier| earlier.code() != reason.code())
            }
            _ => self.seen.remove(name).is_some(),
        }
    }

    /// Gives another turn to the files that a new model may place.
    pub fn reconsider(&mut self) {
        self.wake(|reason| matches!(reason, Reason::Doubt(_) | Reason::Obstacle(_)));
    }

    /// Gives another turn to the files whose trouble may have passed, such as a full disk.
    pub fn retry(&mut self) {
        self.wake(|reason| match reason {
            Reason::Obstacle(obstacle) => matches!(obstacle, Obstacle::Failed(_) | Obstacle::NameTaken(_)),
            reason => matches!(reason, Reason::Unread(Unread::Io(_))),
        });
    }

    fn wake(&mut self, should: impl Fn(&Reason) -> bool) {
        self.seen.values_mut().for_each(|seen| seen.waits |= seen.stayed.as_ref().is_some_and(&should));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_written_in_bursts_has_one_turn_after_the_last() {
        let (start, mut arrivals) = (Instant::now(), Arrivals::new(Duration::from_secs(10)));
        let mut turns = Vec::new();
        for second in 0..60 {
            let stamp = Stamp { size: (second / 8).min(2), modified: 0, created: 0, inode: 1 };
            let item = Item { name: "scan.pdf".into(), companions: Vec::new(), busy: None };
            for item in arrivals.update(vec![(item, vec![stamp])], start + Duration::from_secs(second)) {
                assert!(arrivals.conclude(&item.name, Some(&Reason::PutBack)));
                turns.push(second);
            }
        }
        assert_eq!(turns, [26]);
        assert_eq!(arrivals.next_due(), None);
        arrivals.update(Vec::new(), start);
        assert!(arrivals.seen.is_empty());
    }
}

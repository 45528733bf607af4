//! An inverted index: the items with the highest dot product with a query, within a budget of work.

use crate::store::{Reader, Stored, Writer};
use crate::vector::{Entry, Sparse, keep_best};
use anyhow::{Result, ensure};
use std::{cell::RefCell, io};

/// With millions of documents, the weakest weights are left out to keep the index near a gigabyte.
const MOST_POSTINGS: usize = 150_000_000;

/// Features by items. A long list holds only its strongest items.
pub struct Index(Sparse);

impl Index {
    /// Indexes these rows; an item's number is its place in `items`. A feature keeps its `head` strongest.
    pub fn new(vectors: &Sparse, items: &[u32], head: usize) -> Index {
        let floor = weakest_kept(vectors, items);
        let mut postings = vectors.transpose_kept(items, |entry| entry.value >= floor);
        postings.keep_best_in_rows(head);
        Index(postings)
    }

    pub fn items(&self) -> usize {
        self.0.columns()
    }

    pub fn postings(&self, feature: usize) -> &[Entry] {
        self.0.row(feature)
    }

    /// Reads at most about `budget` postings, taking first the query's terms that give most for their cost.
    /// Exact where the budget and the head suffice.
    pub fn search(&self, query: &[Entry], top: usize, budget: usize) -> Vec<Entry> {
        let lists: Vec<&[Entry]> = query.iter().map(|term| self.0.row(term.index())).collect();
        let mut order: Vec<Entry> = (0..query.len())
            .map(|term| Entry::new(term, query[term].value * query[term].value / (lists[term].len() + 1) as f32))
            .collect();
        if lists.iter().map(|list| list.len()).sum::<usize>() > budget {
            keep_best(&mut order, usize::MAX);
        }
        let (mut taken, mut read) = (Vec::with_capacity(order.len()), 0);
        for term in order.iter().map(Entry::index) {
            if read > budget {
                break;
            }
            read += lists[term].len();
            taken.push((lists[term], query[term].value));
        }
        with_scores(self.items(), |scores| {
            add_rows(scores, &taken);
            let mut best = Best::new(top);
            if scores.len() > 8 * read {
                for posting in taken.iter().flat_map(|(list, _)| *list) {
                    best.offer(posting.index(), std::mem::take(&mut scores[posting.index()]));
                }
            } else {
                best.offer_all(scores);
                scores.fill(0.0);
            }
            best.finish()
        })
    }

    pub fn save(&self, out: &mut Writer) -> io::Result<()> {
        self.0.save(out)
    }

    pub fn load(from: &mut Reader, features: usize) -> Result<Index> {
        let postings = Sparse::load(from)?;
        ensure!(postings.rows() == features, "an index has the wrong shape");
        Ok(Index(postings))
    }
}

/// The weight that leaves about [`MOST_POSTINGS`], judged from a sample of the items.
fn weakest_kept(vectors: &Sparse, items: &[u32]) -> f32 {
    let all = vectors.entries_in(items);
    if all <= MOST_POSTINGS {
        return f32::MIN;
    }
    let mut sample: Vec<f32> =
        items.iter().step_by(100).flat_map(|&item| vectors.row(item as usize)).map(|entry| entry.value).collect();
    sample.sort_unstable_by(f32::total_cmp);
    sample.get(sample.len() * (all - MOST_POSTINGS) / all).copied().unwrap_or(f32::MIN)
}

/// Lends this thread's zeroed scores, which `work` must leave zeroed. It must not wait on other threads.
pub fn with_scores<T>(length: usize, work: impl FnOnce(&mut [f32]) -> T) -> T {
    thread_local!(static SCORES: RefCell<Vec<f32>> = const { RefCell::new(Vec::new()) });
    SCORES.with_borrow_mut(|scores| {
        if scores.len() < length {
            scores.resize(length, 0.0);
        }
        work(&mut scores[..length])
    })
}

/// The dot product of two rows that need not be sorted.
pub fn dot(short: &[Entry], long: &[Entry], columns: usize) -> f32 {
    with_scores(columns, |values| {
        short.iter().for_each(|entry| values[entry.index()] = entry.value);
        let product = |entry: &Entry| entry.value * values[entry.index()];
        // Four sums, so that an addition need not wait for the one before.
        let (fours, rest) = long.as_chunks::<4>();
        let sums =
            fours.iter().fold([0.0; 4], |sums: [f32; 4], four| std::array::from_fn(|at| sums[at] + product(&four[at])));
        let sum = sums.into_iter().chain(rest.iter().map(product)).sum();
        short.iter().for_each(|entry| values[entry.index()] = 0.0);
        sum
    })
}

/// Adds weighted rows to the sums of their columns.
pub fn add_rows(sums: &mut [f32], rows: &[(&[Entry], f32)]) {
    // The rows lie far apart in a large model. Touching the start of each first lets their cache misses overlap.
    const ENTRIES_IN_LINE: usize = 8;
    let starts = rows.iter().flat_map(|(row, _)| [row.first(), row.get(ENTRIES_IN_LINE).or(row.last())]);
    std::hint::black_box(starts.flatten().fold(0, |bits, entry| bits ^ entry.id));
    for &(row, weight) in rows {
        row.iter().for_each(|entry| sums[entry.index()] += weight * entry.value);
    }
}

/// Sums weighted rows, and returns the columns whose sum is not zero. Values must not be negative.
pub fn sum_rows<'a>(columns: usize, rows: impl Iterator<Item = (&'a [Entry], f32)>) -> Vec<Entry> {
    with_scores(columns, |sums| {
        let mut touched = Vec::new();
        for (row, weight) in rows {
            let mut length = touched.len();
            touched.resize(length + row.len(), Entry::default());
            for entry in row {
                touched[length] = *entry;
                length += usize::from(sums[entry.index()] == 0.0);
                sums[entry.index()] += weight * entry.value;
            }
            touched.truncate(length);
        }
        touched.iter_mut().for_each(|entry| entry.value = std::mem::take(&mut sums[entry.index()]));
        touched.retain(|entry| entry.value != 0.0);
        touched
    })
}

/// The best few of many positive scores.
struct Best {
    top: usize,
    floor: f32,
    kept: Vec<Entry>,
}

impl Best {
    fn new(top: usize) -> Best {
        Best { top: top.max(1), floor: 0.0, kept: Vec::new() }
    }

    #[inline]
    fn offer(&mut self, item: usize, score: f32) {
        if score > self.floor {
            self.kept.push(Entry::new(item, score));
            if self.kept.len() / 4 >= self.top {
                keep_best(&mut self.kept, self.top);
                self.floor = self.kept[self.top - 1].value;
            }
        }
    }

    /// The `top`-th best of the blocks' maxima is a floor for the scores, so few blocks are looked into.
    fn offer_all(&mut self, scores: &[f32]) {
        const BLOCK: usize = 32;
        // Positive floats are ordered as their bits are, and integer maxima vectorise.
        let maximum = |block: &[f32]| block.iter().fold(0, |most, score| most.max(score.to_bits() as i32));
        let maxima: Vec<i32> = scores.chunks(BLOCK).map(maximum).collect();
        let least = if maxima.len() > self.top {
            *maxima.clone().select_nth_unstable_by(self.top, |a, b| b.cmp(a)).1
        } else {
            0
        };
        self.floor = f32::from_bits((least - 1).max(0) as u32);
        for (number, block) in scores.chunks(BLOCK).enumerate().filter(|&(number, _)| maxima[number] >= least) {
            block.iter().enumerate().for_each(|(at, &score)| self.offer(number * BLOCK + at, score));
        }
    }

    fn finish(mut self) -> Vec<Entry> {
        keep_best(&mut self.kept, self.top);
        self.kept
    }
}

//! A sparse matrix in compressed rows: documents by features, features by labels, and so on.

mod columns;

use crate::store::{Array, Reader, Stored, Writer};
use anyhow::{Result, ensure};
use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use std::{cmp::Ordering, io};

/// A numbered thing and its weight or score.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    pub id: u32,
    pub value: f32,
}

impl Entry {
    pub fn new(id: usize, value: f32) -> Entry {
        Entry { id: id as u32, value }
    }

    #[inline]
    pub fn index(&self) -> usize {
        self.id as usize
    }
}

/// Highest value first; ties by number, so that no order is left to chance.
pub fn best_first(a: &Entry, b: &Entry) -> Ordering {
    b.value.total_cmp(&a.value).then(a.id.cmp(&b.id))
}

/// Leaves the best `count` entries, best first.
pub fn keep_best(entries: &mut Vec<Entry>, count: usize) {
    // The same order as `best_first`, in one integer comparison.
    let key = |entry: &Entry| {
        let bits = entry.value.to_bits();
        let falling = if bits >> 31 == 0 { bits ^ 0x7fff_ffff } else { bits };
        u64::from(falling) << 32 | u64::from(entry.id)
    };
    if entries.len() > count {
        entries.select_nth_unstable_by_key(count, key);
        entries.truncate(count);
    }
    entries.sort_unstable_by_key(key);
}

/// Scales to unit length.
pub fn normalise(entries: &mut [Entry]) {
    let length = entries.iter().map(|entry| entry.value * entry.value).sum::<f32>().sqrt();
    if length > 0.0 {
        entries.iter_mut().for_each(|entry| entry.value /= length);
    }
}

/// The value with this id among entries sorted by id, or 0.
#[inline]
pub fn value_at(entries: &[Entry], id: u32) -> f32 {
    entries.binary_search_by_key(&id, |entry| entry.id).map_or(0.0, |at| entries[at].value)
}

/// Rows need not be sorted by column.
#[derive(Clone, Debug)]
pub struct Sparse {
    starts: Array<u64>,
    entries: Array<Entry>,
    columns: usize,
}

impl Sparse {
    pub fn new(columns: usize) -> Sparse {
        Sparse { starts: vec![0].into(), entries: Array::default(), columns }
    }

    pub fn from_rows<R: IntoIterator<Item = Entry>>(columns: usize, rows: impl IntoIterator<Item = R>) -> Sparse {
        let mut matrix = Sparse::new(columns);
        rows.into_iter().for_each(|row| matrix.push(row));
        matrix
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = Entry>) {
        self.entries.to_mut().extend(row);
        let end = self.entries.len() as u64;
        self.starts.to_mut().push(end);
    }

    /// Builds rows in parallel; `fill` gets an empty row and some scratch space. `expected` entries are
    /// reserved, and rows are gathered in waves, so a large matrix is never in memory twice.
    pub fn build<S: Default>(
        (rows, columns): (usize, usize),
        expected: usize,
        fill: impl Fn(&mut S, usize, &mut Vec<Entry>) + Sync,
    ) -> Sparse {
        const CHUNK: usize = 32;
        let wave = CHUNK * 32 * rayon::current_num_threads();
        let mut matrix = Sparse::new(columns);
        matrix.reserve(expected);
        for first in (0..rows).step_by(wave) {
            let chunk = |(scratch, row): &mut (S, Vec<Entry>), start: usize| {
                let mut part = Sparse::new(columns);
                part.reserve(expected / rows * CHUNK.min(rows));
                for number in start..rows.min(start + CHUNK) {
                    row.clear();
                    fill(scratch, number, row);
                    part.push(row.iter().copied());
                }
                part
            };
            let starts = (first..rows.min(first + wave)).into_par_iter().step_by(CHUNK);
            let parts: Vec<Sparse> = starts.map_init(Default::default, chunk).collect();
            parts.iter().for_each(|part| matrix.append(part));
        }
        matrix
    }

    pub fn reserve(&mut self, entries: usize) {
        self.entries.to_mut().reserve_exact(entries);
    }

    pub fn append(&mut self, other: &Sparse) {
        let offset = self.entries.len() as u64;
        self.starts.to_mut().extend(other.starts[1..].iter().map(|start| start + offset));
        self.entries.to_mut().extend_from_slice(&other.entries);
    }

    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[Entry] {
        let starts = &*self.starts;
        &self.entries[starts[row] as usize..starts[row + 1] as usize]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Entry]> + Clone {
        (0..self.rows()).map(|row| self.row(row))
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn all_rows(&self) -> Vec<u32> {
        (0..self.rows() as u32).collect()
    }

    pub fn entries_in(&self, rows: &[u32]) -> usize {
        rows.iter().map(|&row| self.row(row as usize).len()).sum()
    }

    pub fn select(&self, rows: &[u32]) -> Sparse {
        Sparse::from_rows(self.columns, rows.iter().map(|&row| self.row(row as usize).iter().copied()))
    }

    /// These rows with only the columns that they use, and those columns' old numbers, rising.
    pub fn compact(&self, rows: &[u32]) -> (Sparse, Vec<u32>) {
        let mut new_ids = vec![0u32; self.columns];
        for entry in rows.iter().flat_map(|&row| self.row(row as usize)) {
            new_ids[entry.index()] = 1;
        }
        let used: Vec<u32> = (0..self.columns as u32).filter(|&column| new_ids[column as usize] != 0).collect();
        for (new, &old) in used.iter().enumerate() {
            new_ids[old as usize] = new as u32;
        }
        let mut compact = Sparse::new(used.len());
        compact.reserve(self.entries_in(rows));
        for &row in rows {
            compact.push(self.row(row as usize).iter().map(|entry| Entry { id: new_ids[entry.index()], ..*entry }));
        }
        (compact, used)
    }

    /// Cuts each longer row to its `count` highest entries, in place. They stay in order of column.
    pub fn keep_best_in_rows(&mut self, count: usize) {
        if self.iter().all(|row| row.len() <= count) {
            return;
        }
        let (starts, entries) = (self.starts.to_mut(), self.entries.to_mut());
        let (mut start, mut kept) = (0, 0);
        for end in &mut starts[1..] {
            let row = &mut entries[start..*end as usize];
            let length = row.len().min(count);
            if row.len() > count {
                row.select_nth_unstable_by(count, best_first);
                row[..count].sort_unstable_by_key(|entry| entry.id);
            }
            entries.copy_within(start..start + length, kept);
            (start, kept) = (*end as usize, kept + length);
            *end = kept as u64;
        }
        entries.truncate(kept);
        entries.shrink_to_fit();
    }

    /// The same entries, with each row divided at the places in it that `cuts` gives.
    pub fn divided<C: IntoIterator<Item = usize>>(self, mut cuts: impl FnMut(&[Entry]) -> C) -> Sparse {
        let mut starts = vec![0];
        for (row, bounds) in self.iter().zip(self.starts.windows(2)) {
            starts.extend(cuts(row).into_iter().map(|cut| bounds[0] + cut as u64).chain([bounds[1]]));
        }
        Sparse { starts: starts.into(), ..self }
    }

    /// The value at a column, in a row that is sorted by column.
    #[inline]
    pub fn get(&self, row: usize, column: u32) -> f32 {
        value_at(self.row(row), column)
    }

    /// Loads a matrix whose shape the caller knows.
    pub fn load_shaped(from: &mut Reader, rows: usize, columns: usize) -> Result<Sparse> {
        let matrix = Sparse::load(from)?;
        ensure!((matrix.rows(), matrix.columns) == (rows, columns), "a matrix has the wrong shape");
        Ok(matrix)
    }
}

impl Stored for Sparse {
    fn save(&self, out: &mut Writer) -> io::Result<()> {
        out.value(&self.columns)?;
        out.array(&self.starts)?;
        out.array(&self.entries)
    }

    fn load(from: &mut Reader) -> Result<Sparse> {
        let (columns, starts, entries): (usize, Array<u64>, Array<Entry>) =
            (from.value()?, from.array()?, from.array()?);
        ensure!(starts.is_sorted() && starts.last() == Some(&(entries.len() as u64)), "a matrix's rows overlap");
        let highest_of = |entries: &[Entry]| entries.iter().fold(0, |highest, entry| highest.max(entry.id));
        let highest = entries.par_chunks(1 << 17).map(highest_of).max().unwrap_or(0);
        ensure!(entries.is_empty() || (highest as usize) < columns, "a matrix entry is out of range");
        Ok(Sparse { starts, entries, columns })
    }
}

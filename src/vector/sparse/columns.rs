//! Work that goes by column: counting and transposing. It waits for memory, so threads share a large matrix.

use super::{Entry, Sparse};
use rayon::prelude::*;

const ENTRIES_IN_PART: usize = 1 << 19;
/// Every part of a transposition reads all the rows.
const MOST_PARTS: usize = 4;

impl Sparse {
    fn parts_for(&self, rows: &[u32]) -> usize {
        (self.entries_in(rows) / ENTRIES_IN_PART).clamp(1, rayon::current_num_threads().min(MOST_PARTS))
    }

    /// In how many of these rows each column occurs.
    pub fn column_counts(&self, rows: &[u32]) -> Vec<u32> {
        self.count_kept(rows, |_| true)
    }

    fn count_kept(&self, rows: &[u32], keep: impl Fn(&Entry) -> bool + Sync) -> Vec<u32> {
        let count = |rows: &[u32]| {
            let mut counts = vec![0; self.columns];
            for &row in rows {
                self.row(row as usize).iter().for_each(|entry| counts[entry.index()] += u32::from(keep(entry)));
            }
            counts
        };
        let add = |mut sums: Vec<u32>, counts: Vec<u32>| {
            sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
            sums
        };
        let parts = rows.par_chunks(rows.len().div_ceil(self.parts_for(rows)).max(1));
        parts.map(count).reduce_with(add).unwrap_or_else(|| count(&[]))
    }

    /// Each row of the result is sorted by column.
    pub fn transpose(&self) -> Sparse {
        self.transpose_rows(&self.all_rows())
    }

    /// The transpose of `self.select(rows)`, without the copy.
    pub fn transpose_rows(&self, rows: &[u32]) -> Sparse {
        self.transpose_kept(rows, |_| true)
    }

    /// The same with only the entries that `keep` accepts.
    pub fn transpose_kept(&self, rows: &[u32], keep: impl Fn(&Entry) -> bool + Sync) -> Sparse {
        let mut starts = vec![0u64; self.columns + 1];
        for (column, count) in self.count_kept(rows, &keep).into_iter().enumerate() {
            starts[column + 1] = starts[column] + u64::from(count);
        }
        let (total, parts) = (starts[self.columns] as usize, self.parts_for(rows));
        let mut entries = bytemuck::zeroed_vec::<Entry>(total);
        // Each part takes a range of columns, with about as many entries as the others.
        let (mut ranges, mut rest, mut first) = (Vec::new(), &mut entries[..], 0);
        for part in 1..=parts {
            let end = starts.partition_point(|&start| (start as usize) < total * part / parts);
            let own;
            (own, rest) = rest.split_at_mut((starts[end] - starts[first]) as usize);
            ranges.push((first..end, own));
            first = end;
        }
        ranges.into_par_iter().for_each(|(columns, own)| {
            let mut next: Vec<u64> = columns.clone().map(|column| starts[column] - starts[columns.start]).collect();
            let mut taken = Vec::new();
            for (position, row) in rows.iter().map(|&row| self.row(row as usize)).enumerate() {
                taken.resize(taken.len().max(row.len()), Entry::default());
                // No branch: which part an entry falls in cannot be predicted.
                let mut length = 0;
                for entry in row {
                    taken[length] = *entry;
                    length += usize::from((entry.index().wrapping_sub(columns.start) < next.len()) & keep(entry));
                }
                for entry in &taken[..length] {
                    let next = &mut next[entry.index() - columns.start];
                    own[*next as usize] = Entry::new(position, entry.value);
                    *next += 1;
                }
            }
        });
        Sparse { starts: starts.into(), entries: entries.into(), columns: rows.len() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_matrix_that_threads_share_is_transposed_as_by_one() {
        let mut random = fastrand::Rng::with_seed(1);
        let row = |_| (0..2000).map(|id| Entry::new(id, random.f32())).filter(|entry| entry.value > 0.4).collect();
        let matrix = Sparse::from_rows(2100, (0..1400).map::<Vec<Entry>, _>(row));
        let transposed = |threads: usize| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| {
                assert_eq!(matrix.parts_for(&matrix.all_rows()), threads);
                matrix.transpose_kept(&matrix.all_rows(), |entry| entry.value > 0.5)
            })
        };
        assert!(transposed(3).iter().eq(transposed(1).iter()));
    }
}

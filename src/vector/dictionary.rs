//! Numbers the features. A feature is known by a 64-bit key: its field, then a hash of its text.

use super::Entry;
use crate::store::{Array, Reader, Stored, Writer};
use anyhow::{Result, ensure};
use rayon::prelude::*;
use std::{hint::select_unpredictable, io, ops::Range};

/// A part of the vector that is scaled to unit length by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Stems,
    /// The first words again: titles and subjects.
    Lead,
    /// Character 4-grams, which join inflections and compounds.
    Grams,
    /// Neighbouring stems near the start.
    Pairs,
    /// The words of the file's name.
    Name,
}

const HASH_BITS: u32 = 61;
/// In place of the number of a feature that a dictionary lacks.
pub(super) const ABSENT: u32 = u32::MAX;

impl Field {
    pub const ALL: [Field; 5] = [Field::Stems, Field::Lead, Field::Grams, Field::Pairs, Field::Name];

    #[inline]
    pub fn key(self, hash: u64) -> u64 {
        (self as u64) << HASH_BITS | hash >> (u64::BITS - HASH_BITS)
    }

    #[inline]
    pub fn of(key: u64) -> Field {
        Field::ALL[((key >> HASH_BITS) as usize).min(Field::ALL.len() - 1)]
    }

    /// Words are never dropped, since rare ones mark a small folder; their parts and pairs are.
    pub fn fewest_documents(self) -> u32 {
        match self {
            Field::Grams => 2,
            Field::Pairs => 3,
            Field::Stems | Field::Lead | Field::Name => 1,
        }
    }
}

/// A feature's number is its place among the sorted keys, so each field is one range of numbers.
#[derive(Clone, Debug)]
pub struct Dictionary {
    keys: Array<u64>,
    /// Where the keys with each value of the leading bits begin. Hashes are even, so these are few.
    buckets: Array<u32>,
    /// Where each field begins, and the end.
    field_starts: [usize; Field::ALL.len() + 1],
}

impl Dictionary {
    pub fn new(mut keys: Vec<u64>) -> Dictionary {
        if !keys.is_sorted() {
            keys.par_sort_unstable();
        }
        keys.dedup();
        keys.shrink_to_fit();
        let count = keys.len().next_power_of_two().max(2);
        let mut buckets = vec![0u32; count + 1];
        keys.iter().for_each(|&key| buckets[bucket_of(key, count) + 1] += 1);
        (0..count).for_each(|bucket| buckets[bucket + 1] += buckets[bucket]);
        Dictionary::of(keys.into(), buckets.into())
    }

    fn of(keys: Array<u64>, buckets: Array<u32>) -> Dictionary {
        let field_starts = std::array::from_fn(|field| keys.partition_point(|key| key >> HASH_BITS < field as u64));
        Dictionary { keys, buckets, field_starts }
    }

    pub fn keys(&self) -> &[u64] {
        &self.keys
    }

    #[inline]
    pub fn find(&self, key: u64) -> Option<u32> {
        let buckets = &*self.buckets;
        let bucket = bucket_of(key, buckets.len() - 1);
        let (start, end) = (buckets[bucket], buckets[bucket + 1]);
        let place = self.keys.get(start as usize..end as usize)?.binary_search(&key).ok()?;
        Some(start + place as u32)
    }

    /// What `entry` makes of each of these rising keys and its number, or [`ABSENT`].
    pub(super) fn find_all(&self, keys: &[u64], entry: impl Fn(u64, u32) -> Entry + Sync) -> Vec<Entry> {
        const CHUNK: usize = 1 << 14;
        let (own, mut found) = (&*self.keys, vec![Entry { id: ABSENT, value: 0.0 }; keys.len()]);
        found.par_chunks_mut(CHUNK).zip(keys.par_chunks(CHUNK)).for_each(|(found, keys)| {
            let (mut at, mut own_at) = (0, own.partition_point(|&key| key < keys[0]));
            while let (Some(&key), Some(&own_key)) = (keys.get(at), own.get(own_at)) {
                found[at].id = select_unpredictable(key == own_key, own_at as u32, ABSENT);
                (at, own_at) = (at + usize::from(key <= own_key), own_at + usize::from(own_key <= key));
            }
            found.iter_mut().zip(keys).for_each(|(found, &key)| *found = entry(key, found.id));
        });
        found
    }

    pub fn range(&self, field: Field) -> Range<usize> {
        self.field_starts[field as usize]..self.field_starts[field as usize + 1]
    }

    #[inline]
    pub fn field_of(&self, feature: usize) -> Field {
        Field::of(self.keys[feature])
    }
}

#[inline]
fn bucket_of(key: u64, buckets: usize) -> usize {
    (key >> (u64::BITS - buckets.trailing_zeros())) as usize
}

impl Stored for Dictionary {
    fn save(&self, out: &mut Writer) -> io::Result<()> {
        out.array(&self.keys)?;
        out.array(&self.buckets)
    }

    fn load(from: &mut Reader) -> Result<Dictionary> {
        let (keys, buckets): (Array<u64>, Array<u32>) = (from.array()?, from.array()?);
        ensure!(buckets.len() > 2 && (buckets.len() - 1).is_power_of_two(), "the dictionary's index is wrong");
        Ok(Dictionary::of(keys, buckets))
    }
}

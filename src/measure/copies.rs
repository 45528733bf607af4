//! Finds copies and near copies, so that no document is judged by a model that saw its twin.
//!
//! A group is named by a hash of its content, which makes splits independent of the order on disk.

use crate::vector::Counts;
use rayon::prelude::*;

/// Near copies share at least this much of their distinct stems (Jaccard).
const NEAR: f32 = 0.8;
const BANDS: usize = 8;
const HASHES_IN_BAND: usize = 4;
/// Within a band's bucket each document is compared with this many before it, which keeps the work linear.
const COMPARED: usize = 3;

/// Joins documents with the same fingerprint, or with nearly the same stems. Candidates come from MinHash.
pub fn near_copy_groups(counts: &Counts, fingerprints: &[u64]) -> Vec<u64> {
    let mut by_content: Vec<usize> = (0..fingerprints.len()).collect();
    by_content.par_sort_unstable_by_key(|&document| fingerprints[document]);
    by_content.dedup_by_key(|document| fingerprints[*document]);
    let bands: Vec<[u64; BANDS]> = by_content.par_iter().map(|&document| bands_of(counts, document)).collect();
    let candidates_in = |band: usize| {
        let mut buckets: Vec<(u64, usize)> = bands.iter().map(|bands| bands[band]).zip(0..).collect();
        buckets.sort_unstable();
        let pairs = (1..=COMPARED).flat_map(|gap| buckets.iter().zip(buckets.iter().skip(gap)));
        pairs.filter(|(a, b)| a.0 == b.0).map(|(a, b)| (a.1, b.1)).collect::<Vec<_>>()
    };
    let mut pairs: Vec<(usize, usize)> = (0..BANDS).into_par_iter().flat_map_iter(candidates_in).collect();
    pairs.par_sort_unstable();
    pairs.dedup();
    let pairs: Vec<_> =
        pairs.into_par_iter().filter(|&(a, b)| are_near(counts, by_content[a], by_content[b])).collect();

    let mut parents: Vec<usize> = (0..by_content.len()).collect();
    for (a, b) in pairs {
        let (a, b) = (root(&mut parents, a), root(&mut parents, b));
        parents[a.max(b)] = a.min(b);
    }
    let group_of = |fingerprint: &u64| {
        let place = by_content.partition_point(|&document| fingerprints[document] < *fingerprint);
        fingerprints[by_content[root(&mut parents, place)]]
    };
    fingerprints.iter().map(group_of).collect()
}

fn root(parents: &mut [usize], mut member: usize) -> usize {
    while parents[member] != member {
        parents[member] = parents[parents[member]];
        member = parents[member];
    }
    member
}

fn bands_of(counts: &Counts, document: usize) -> [u64; BANDS] {
    const MULTIPLIERS: [u32; BANDS * HASHES_IN_BAND] = {
        let mut odd = [0x9e37_79b1u32; BANDS * HASHES_IN_BAND];
        let mut at = 1;
        while at < odd.len() {
            odd[at] = odd[at - 1].wrapping_mul(0x2c92_77b5).rotate_left(13) | 1;
            at += 1;
        }
        odd
    };
    let mut least = [u32::MAX; BANDS * HASHES_IN_BAND];
    for stem in counts.stems(document) {
        let hash = counts.dictionary.keys()[stem.index()] as u32;
        for (least, multiplier) in least.iter_mut().zip(MULTIPLIERS) {
            *least = hash.wrapping_mul(multiplier).min(*least);
        }
    }
    std::array::from_fn(|band| {
        xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(&least[band * HASHES_IN_BAND..][..HASHES_IN_BAND]))
    })
}

fn are_near(counts: &Counts, a: usize, b: usize) -> bool {
    let (a, b) = (counts.stems(a), counts.stems(b));
    if (a.len().min(b.len()) as f32) < NEAR * a.len().max(b.len()) as f32 {
        return false;
    }
    let stems: rustc_hash::FxHashSet<u32> = a.iter().map(|stem| stem.id).collect();
    let shared = b.iter().filter(|stem| stems.contains(&stem.id)).count();
    shared as f32 >= NEAR * (a.len() + b.len() - shared) as f32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::{Patterns, Terms, Text, TextRules, TextSettings, Words};
    use crate::vector::Fields;

    #[test]
    fn versions_of_a_document_share_a_group_and_others_do_not() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut text = |words: usize| (0..words).map(|_| format!("w{} ", random.u32(..5000))).collect::<String>();
        let originals: Vec<String> = (0..50).map(|_| text(120)).collect();
        let bodies: Vec<String> =
            originals.iter().flat_map(|body| [body.clone(), format!("{} {body}", text(4))]).collect();
        let texts: Vec<Text> = bodies.iter().map(|body| body.as_str().into()).collect();
        let words = Words::of(&texts, &Patterns::default());
        let terms = Terms::of(&texts, &TextRules::new(&TextSettings::default(), &words).unwrap());
        let groups = near_copy_groups(&Counts::new(&terms, Fields::STEMS), &terms.fingerprints());
        assert!(groups.chunks(2).all(|pair| pair[0] == pair[1]));
        assert_eq!(groups.iter().collect::<std::collections::HashSet<_>>().len(), 50);
    }
}

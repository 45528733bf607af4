//! Seeded folds. A group of copies is never divided, and each class is spread evenly.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The documents that one model learns from, and those that it is judged on.
#[derive(Clone, Debug, Default)]
pub struct Fold {
    pub learn: Vec<u32>,
    pub judge: Vec<u32>,
}

/// Deals the groups out like cards, stratum by stratum, and returns each document's fold.
pub fn folds(groups: &[u64], strata: &[u32], count: usize, seed: u64) -> Vec<u32> {
    let mut deck: Vec<(u32, u64, u64)> = groups
        .iter()
        .zip(strata)
        .map(|(&group, &stratum)| (stratum, xxh3_64_with_seed(&group.to_le_bytes(), seed), group))
        .collect();
    deck.sort_unstable();
    let mut fold_of = FxHashMap::default();
    for (.., group) in deck {
        let next = (fold_of.len() % count) as u32;
        fold_of.entry(group).or_insert(next);
    }
    groups.iter().map(|group| fold_of[group]).collect()
}

impl Fold {
    /// Holds out fold `number` of what [`folds`] dealt.
    pub fn holding_out(number: u32, fold_of: &[u32]) -> Fold {
        let (judge, learn) = (0..fold_of.len() as u32).partition(|&document| fold_of[document as usize] == number);
        Fold { learn, judge }
    }
}

/// Enough folds to get about `wanted` held-out answers: all five of a small corpus, or a part of a large one.
/// Returns each document's fold, and how many of the folds to use.
pub fn held_out_folds(groups: &[u64], strata: &[u32], wanted: usize) -> (Vec<u32>, u32) {
    const FEWEST: usize = 5;
    let count = (groups.len() / wanted).max(FEWEST);
    let used = (wanted * count / groups.len().max(1)).clamp(1, FEWEST);
    (folds(groups, strata, count, 0), used as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_stay_whole_and_classes_are_spread() {
        for seed in 0..20 {
            let mut random = fastrand::Rng::with_seed(seed);
            let groups: Vec<u64> = (0..300).map(|_| random.u64(..100)).collect();
            let strata: Vec<u32> = groups.iter().map(|group| (group % 4) as u32).collect();
            let dealt = folds(&groups, &strata, 5, seed);
            for a in 0..300 {
                assert!((0..300).all(|b| groups[a] != groups[b] || dealt[a] == dealt[b]));
                assert!((0..5).all(|fold| (0..300).any(|b| strata[a] == strata[b] && dealt[b] == fold)));
            }
        }
    }
}

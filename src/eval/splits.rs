//! Which documents are learnt from and which are judged. Copies always stay on one side.

use crate::measure::{self, Fold};
use anyhow::{Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// One part in this many is held out.
const PARTS: usize = 5;
/// Below this many documents one part says too little, so each is held out in turn.
const ENOUGH_FOR_ONE_ROUND: usize = 500;
/// A class needs one distinct document to learn from, one to choose on and one to report on.
const FEWEST_IN_CLASS: usize = 3;
const TOO_FEW: &str = "there are too few documents to hold any out; add more. Near copies count as one, \
    a folder needs three, and files that docsort placed are not judged";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Split {
    /// Hold out a seeded fifth; with under 500 documents, each fifth in turn
    Random,
    /// Hold out the newest fifth: by time of change in a tree, the last documents of a corpus
    Newest,
    /// Learn from the part that `tune` trains on, and score the part that it reports on
    Tune,
    /// Hold out each of so many parts in turn
    #[value(skip)]
    Folds(usize),
}

/// What a split needs to know of one document.
#[derive(Clone, Copy, Debug)]
pub struct Card {
    /// Equal for near copies.
    pub group: u64,
    /// Its folder; 0 in a keyword corpus.
    pub class: u32,
    pub time: i128,
    /// A person filed or tagged it.
    pub is_evidence: bool,
}

pub struct Deck {
    cards: Vec<Card>,
    small_classes: FxHashSet<u32>,
    /// The groups that have a document in a small class. They are always learnt from.
    kept_in: FxHashSet<u64>,
}

/// 75, 12.5 and 12.5 in 100 of the documents.
pub struct ThreeParts {
    pub learn: Vec<u32>,
    pub choose: Vec<u32>,
    pub report: Vec<u32>,
}

impl Deck {
    pub fn new(cards: Vec<Card>) -> Deck {
        let mut groups: FxHashMap<u32, FxHashSet<u64>> = FxHashMap::default();
        cards.iter().for_each(|card| _ = groups.entry(card.class).or_default().insert(card.group));
        groups.retain(|_, groups| groups.len() < FEWEST_IN_CLASS);
        Deck {
            cards,
            small_classes: groups.keys().copied().collect(),
            kept_in: groups.into_values().flatten().collect(),
        }
    }

    pub fn is_too_small(&self, document: usize) -> bool {
        self.small_classes.contains(&self.cards[document].class)
    }

    pub fn folds(&self, split: Split, seed: u64) -> Result<Vec<Fold>> {
        let in_turn = |parts: usize, rounds: usize| {
            let dealt = self.deal(parts, seed);
            (0..rounds as u32).map(|round| self.hold_out(seed, |card| dealt.get(&card.group) == Some(&round))).collect()
        };
        let evidence = self.cards.iter().filter(|card| card.is_evidence).count();
        let mut folds: Vec<Fold> = match split {
            Split::Random => in_turn(PARTS, if evidence < ENOUGH_FOR_ONE_ROUND { PARTS } else { 1 }),
            Split::Folds(parts) => in_turn(parts.max(2), parts.max(2)),
            Split::Newest => vec![self.newest(seed)],
            Split::Tune => {
                self.three_parts(seed).map(|parts| vec![Fold { learn: parts.learn, judge: parts.report }])?
            }
        };
        folds.retain(|fold| !fold.judge.is_empty() && !fold.learn.is_empty());
        ensure!(!folds.is_empty(), TOO_FEW);
        Ok(folds)
    }

    pub fn three_parts(&self, seed: u64) -> Result<ThreeParts> {
        // Eighths that lie far apart in the deal, so that a small class seldom loses two documents.
        let (dealt, choose, report) = (self.deal(8, seed), 0, 4);
        let part = |eighths: &[u32]| {
            self.hold_out(seed, |card| dealt.get(&card.group).is_some_and(|eighth| eighths.contains(eighth)))
        };
        let parts = ThreeParts {
            learn: part(&[choose, report]).learn,
            choose: part(&[choose]).judge,
            report: part(&[report]).judge,
        };
        ensure!(!parts.choose.is_empty() && !parts.report.is_empty(), TOO_FEW);
        Ok(parts)
    }

    /// At most `count` of the documents, with every class in its proportion and none left out while there is room.
    /// A smaller sample lies within a larger one.
    pub fn sample(&self, documents: &[u32], count: usize, seed: u64) -> Vec<u32> {
        let class = |document: u32| self.cards[document as usize].class;
        let mut shuffled = self.shuffled(documents.to_vec(), seed);
        shuffled.sort_by_key(|&document| class(document));
        let mut by_depth: Vec<(f64, u32)> = Vec::new();
        for members in shuffled.chunk_by(|&a, &b| class(a) == class(b)) {
            by_depth.extend(members.iter().enumerate().map(|(at, &member)| (at as f64 / members.len() as f64, member)));
        }
        by_depth.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut sample: Vec<u32> = by_depth.into_iter().take(count).map(|(_, document)| document).collect();
        sample.sort_unstable();
        sample
    }

    pub fn classes(&self) -> usize {
        self.cards.iter().map(|card| card.class as usize + 1).max().unwrap_or(0)
    }

    fn may_be_judged(&self, card: &Card) -> bool {
        card.is_evidence && !self.kept_in.contains(&card.group)
    }

    /// The part of each group that may be held out.
    fn deal(&self, parts: usize, seed: u64) -> FxHashMap<u64, u32> {
        let (groups, classes): (Vec<u64>, Vec<u32>) =
            self.cards.iter().filter(|card| self.may_be_judged(card)).map(|card| (card.group, card.class)).unzip();
        groups.iter().copied().zip(measure::folds(&groups, &classes, parts, seed)).collect()
    }

    fn newest(&self, seed: u64) -> Fold {
        // A new copy of an old document is old.
        let mut first_seen: FxHashMap<u64, i128> = FxHashMap::default();
        for card in &self.cards {
            first_seen.entry(card.group).and_modify(|time| *time = card.time.min(*time)).or_insert(card.time);
        }
        let age = |card: &Card| (first_seen[&card.group], card.group);
        let mut ages: Vec<_> = self.cards.iter().filter(|card| self.may_be_judged(card)).map(age).collect();
        ages.sort_unstable();
        let first_new = ages.get(ages.len() - ages.len().div_ceil(PARTS));
        self.hold_out(seed, |card| {
            !self.kept_in.contains(&card.group) && first_new.is_some_and(|&new| age(card) >= new)
        })
    }

    /// The judged documents are shuffled, so that the first few are a fair sample.
    fn hold_out(&self, seed: u64, is_out: impl Fn(&Card) -> bool) -> Fold {
        let (mut judge, learn): (Vec<u32>, _) =
            (0..self.cards.len() as u32).partition(|&document| is_out(&self.cards[document as usize]));
        judge.retain(|&document| self.cards[document as usize].is_evidence);
        Fold { learn, judge: self.shuffled(judge, seed) }
    }

    fn shuffled(&self, mut documents: Vec<u32>, seed: u64) -> Vec<u32> {
        let group = |document: u32| self.cards[document as usize].group;
        documents.sort_by_cached_key(|&document| xxh3_64_with_seed(&group(document).to_le_bytes(), !seed));
        documents
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn deck(seed: u64) -> Deck {
        let mut random = fastrand::Rng::with_seed(seed);
        let card = |_| {
            let group = random.u64(..400);
            Card { group, class: (group % 4) as u32, time: random.i128(0..99), is_evidence: random.u8(..10) > 0 }
        };
        Deck::new((0..800).map(card).collect())
    }

    #[test]
    fn no_split_divides_a_group_or_judges_what_docsort_placed() {
        for seed in 0..10 {
            let deck = deck(seed);
            let groups = |part: &[u32]| part.iter().map(|&at| deck.cards[at as usize].group).collect::<FxHashSet<_>>();
            for split in [Split::Random, Split::Newest, Split::Tune, Split::Folds(3)] {
                for fold in deck.folds(split, seed).unwrap() {
                    assert!(groups(&fold.learn).is_disjoint(&groups(&fold.judge)));
                    assert!(fold.judge.iter().all(|&at| deck.cards[at as usize].is_evidence));
                }
            }
            let ThreeParts { learn, choose, report } = deck.three_parts(seed).unwrap();
            assert!(groups(&choose).is_disjoint(&groups(&learn)) && groups(&choose).is_disjoint(&groups(&report)));
            assert!((560..650).contains(&learn.len()), "{}", learn.len());
        }
    }

    #[test]
    fn samples_are_nested_and_hold_every_class() {
        let (deck, all) = (deck(0), (0..800).collect::<Vec<u32>>());
        let (small, large) = (deck.sample(&all, 4, 0), deck.sample(&all, 100, 0));
        assert!(small.iter().all(|document| large.contains(document)));
        assert_eq!(small.iter().map(|&at| deck.cards[at as usize].class).collect::<FxHashSet<_>>().len(), 4);
    }
}

//! Looks a concept up by any of its ids and names.

use caseless::Caseless;
use rustc_hash::FxHashMap;
use std::cmp::Ordering;
use std::sync::OnceLock;
use unicode_normalization::UnicodeNormalization;

/// What a key is to its concept, the strongest claim first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Id,
    Notation,
    Name,
    ForeignName,
    Alternative,
    ForeignAlternative,
}

#[derive(Clone, Copy, Debug)]
struct Claim {
    /// The lowest wins. A concept in use takes a name from a deprecated one, which it has usually replaced.
    rank: (Kind, bool),
    /// Nothing if two concepts have an equal claim.
    concept: Option<usize>,
}

type Claims = FxHashMap<Box<str>, Claim>;

#[derive(Debug)]
pub struct Index {
    exact: Claims,
    /// Built at the first label that has no exact match, which most corpora never bring.
    folded: OnceLock<Claims>,
}

impl Index {
    pub fn with_capacity(keys: usize) -> Index {
        Index { exact: Claims::with_capacity_and_hasher(keys, Default::default()), folded: OnceLock::new() }
    }

    pub fn add(&mut self, key: &str, kind: Kind, concept: usize, deprecated: bool) {
        stake(&mut self.exact, key.into(), Claim { rank: (kind, deprecated), concept: Some(concept) });
    }

    pub fn find(&self, label: &str) -> Option<usize> {
        self.exact.get(label).or_else(|| self.folded().get(fold(label).as_str()))?.concept
    }

    fn folded(&self) -> &Claims {
        self.folded.get_or_init(|| {
            let mut folded = Claims::with_capacity_and_hasher(self.exact.len(), Default::default());
            self.exact.iter().for_each(|(key, &claim)| stake(&mut folded, fold(key).into(), claim));
            folded.remove("");
            folded
        })
    }
}

fn stake(claims: &mut Claims, key: Box<str>, claim: Claim) {
    let held = claims.entry(key).or_insert(claim);
    match claim.rank.cmp(&held.rank) {
        Ordering::Less => *held = claim,
        Ordering::Equal if held.concept != claim.concept => held.concept = None,
        _ => {}
    }
}

/// A label without what typing and exporting change: letter case, Unicode form, spacing, the full stop that ends
/// a catalogue heading, and the `.0` that a spreadsheet puts after a whole number.
pub fn fold(label: &str) -> String {
    let lower: String =
        if label.is_ascii() { label.to_ascii_lowercase() } else { label.nfkd().default_case_fold().nfkc().collect() };
    let lower = lower.trim_end();
    let number = lower.strip_suffix(".0").filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()));
    number.unwrap_or(lower.trim_end_matches('.')).split_whitespace().collect::<Vec<_>>().join(" ")
}

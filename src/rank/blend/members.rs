//! The blend's members, and what they say about each candidate label.

use super::super::knn::Knn;
use super::super::profiles::{Profiles, by_label, centroid};
use super::super::svm::Svm;
use super::super::{Lesson, Query, RankSettings};
use super::names::NameIndex;
use crate::progress::Progress;
use crate::store::{Array, Reader, Writer};
use crate::vector::{Entry, Sparse, keep_best};
use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;
use std::io;

/// How many candidates each member names.
pub const SHORTLIST: usize = 40;
const CENTROID_TERMS: usize = 200;
const CENTROID_WEIGHTS_READ: usize = 30_000;

pub const SIGNALS: usize = 24;
pub type Signals = [f32; SIGNALS];

pub struct Members {
    pub svm: Svm,
    pub knn: Knn,
    pub centroids: Profiles,
    /// For each label, how many documents name it, and how many of those have it.
    name_record: Array<[u32; 2]>,
}

/// What one member says of a label. Where it says nothing, it is as if the label came just after its list.
#[derive(Clone, Copy)]
struct Opinion {
    score: f32,
    rank: usize,
}

impl Members {
    /// `name_vectors` is labels by features: a name counts as one more document in its label's centroid.
    pub fn fit<'a>(
        lesson: Lesson,
        (names, name_vectors): (&NameIndex, &Sparse),
        query: impl Fn(u32) -> Query<'a> + Sync,
        settings: &RankSettings,
        progress: &Progress,
    ) -> Members {
        let centroids = || {
            let profile = |label: usize, vectors: &[&[Entry]]| {
                centroid(
                    lesson.vectors.columns(),
                    &[vectors, &[name_vectors.row(label)]].concat(),
                    crate::knob("CT", CENTROID_TERMS as f32) as usize,
                )
            };
            Profiles::new(&by_label(lesson, profile), Vec::new())
        };
        let others = || (Knn::fit(lesson, settings), centroids(), names.track_record(lesson, &query));
        let (svm, (knn, centroids, name_record)) = rayon::join(|| Svm::fit(lesson, settings, progress), others);
        Members { svm, knn, centroids, name_record }
    }

    /// The labels that any member shortlists or the text names, each with the signals that the reranker weighs.
    pub fn candidates(&self, query: Query, names: &NameIndex, shortlist: usize) -> Vec<(u32, Signals)> {
        let neighbours = self.knn.neighbours(query.vector);
        let centroids = self.centroids.best_within(
            query.vector,
            shortlist,
            crate::knob("CREAD", CENTROID_WEIGHTS_READ as f32) as usize,
        );
        let mut lists = [self.svm.scores(query.vector), self.knn.scores_from(&neighbours), centroids];
        lists.iter_mut().for_each(|list| keep_best(list, shortlist));
        let mentions = names.mentions(query.counts, query.counts.rows.row(query.document));
        let mut named: Vec<Entry> = names
            .named(&mentions)
            .into_iter()
            .map(|id| Entry { id, value: self.name_precision(id as usize) })
            .collect();
        keep_best(&mut named, shortlist / 2);

        let silent = |list: &Vec<Entry>, floor: f32| Opinion {
            score: list.get(shortlist - 1).map_or(floor, |last| last.value),
            rank: 2 * shortlist,
        };
        let silence = [silent(&lists[0], -1.0), silent(&lists[1], 0.0), silent(&lists[2], 0.0)];
        let mut places = FxHashMap::with_capacity_and_hasher(4 * shortlist.min(1000), Default::default());
        let mut opinions: Vec<(u32, [Opinion; 3], f32)> = Vec::new();
        for (member, list) in lists.iter().chain([&named]).enumerate() {
            for (rank, label) in list.iter().enumerate() {
                let place = *places.entry(label.id).or_insert_with(|| {
                    opinions.push((label.id, silence, 0.0));
                    opinions.len() - 1
                });
                if let Some(opinion) = opinions[place].1.get_mut(member) {
                    *opinion = Opinion { score: label.value, rank };
                }
            }
        }
        for near in neighbours.iter().rev() {
            for place in self.knn.labels_of(near.index()).iter().filter_map(|label| places.get(&label.id)) {
                opinions[*place].2 = near.value;
            }
        }

        let best = |list: &[Entry], otherwise: f32| list.first().map_or(otherwise, |first| first.value);
        let (best_margin, best_cosine, nearest) = (best(&lists[0], -1.0), best(&lists[2], 1.0), best(&neighbours, 1.0));
        let length = (query.counts.stems(query.document).len() as f32).ln_1p();
        let signals = |(label, [svm, knn, centroid], similarity): (u32, [Opinion; 3], f32)| {
            let name = names.matched(label as usize, &mentions);
            let frequency = self.knn.frequency(label as usize) as f32;
            let whole = f32::from(name.is_whole());
            let place = |opinion: Opinion| ((opinion.rank + 1) as f32).ln();
            let [_, named_and_given] = self.name_record[label as usize];
            let signals = [
                svm.score,
                place(svm),
                knn.score,
                (knn.score + 0.002).ln(),
                place(knn),
                similarity,
                similarity / nearest,
                centroid.score,
                centroid.score / best_cosine,
                place(centroid),
                (1.0 + frequency).ln(),
                f32::from(frequency == 0.0),
                name.anywhere,
                name.in_lead,
                name.pairs,
                name.rarity / 10.0,
                whole,
                (1.0 + name.uses).ln(),
                whole * self.name_precision(label as usize).ln(),
                (1.0 - whole) * (named_and_given as f32 + 0.5) / (frequency + 1.0),
                length,
                best_margin,
                best_cosine,
                nearest,
            ];
            (label, signals)
        };
        opinions.into_iter().map(signals).collect()
    }

    /// How often the label was given where its name occurred.
    fn name_precision(&self, label: usize) -> f32 {
        let [named, given] = self.name_record[label];
        (given as f32 + 0.3) / (named as f32 + 2.0)
    }

    pub fn save(&self, out: &mut Writer) -> io::Result<()> {
        self.svm.save(out)?;
        self.knn.save(out)?;
        self.centroids.save(out)?;
        out.array(&self.name_record)
    }

    pub fn load(from: &mut Reader, features: usize) -> Result<Members> {
        let members = Members {
            svm: Svm::load(from, features)?,
            knn: Knn::load(from, features)?,
            centroids: Profiles::load(from, features)?,
            name_record: from.array()?,
        };
        let counts = [members.svm.labels(), members.knn.labels(), members.centroids.labels()];
        ensure!(counts == [members.name_record.len(); 3], "the blend's members differ");
        Ok(members)
    }
}

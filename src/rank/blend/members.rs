//! The blend's members, and what they say about each candidate label.

use super::super::index::with_scores;
use super::super::knn::Knn;
use super::super::profiles::{Profiles, by_label, centroid};
use super::super::svm::Svm;
use super::super::{Lesson, Query, RankSettings};
use super::names::NameIndex;
use super::signals::{Opinion, Signals, TextSignals};
use crate::store::{Array, Reader, Writer};
use crate::vector::{Entry, Sparse, keep_best};
use anyhow::{Result, ensure};
use std::io;

/// How many candidates each member names.
pub const SHORTLIST: usize = 40;
const CENTROID_TERMS: usize = 300;
const CENTROID_WEIGHTS_READ: usize = 50_000;

pub struct Members {
    pub svm: Svm,
    pub knn: Knn,
    pub centroids: Profiles,
    /// For each label, how many documents name it, and how many of those have it.
    name_record: Array<[u32; 2]>,
}

impl Members {
    /// `name_vectors` is labels by features: a name counts as one more document in its label's centroid.
    pub fn fit<'a>(
        lesson: Lesson,
        svm: Svm,
        (names, name_vectors): (&NameIndex, &Sparse),
        query: impl Fn(u32) -> Query<'a> + Sync,
        settings: &RankSettings,
    ) -> Members {
        let centroids = || {
            let profile = |label: usize, vectors: &[&[Entry]]| {
                centroid(lesson.vectors.columns(), &[vectors, &[name_vectors.row(label)]].concat(), CENTROID_TERMS)
            };
            Profiles::new(&by_label(lesson, profile), Vec::new())
        };
        let others = || (centroids(), names.track_record(lesson, &query));
        let (knn, (centroids, name_record)) = rayon::join(|| Knn::fit(lesson, settings), others);
        Members { svm, knn, centroids, name_record }
    }

    /// The labels that any member shortlists or the text names, each with the signals that the reranker weighs.
    pub fn candidates(&self, query: Query, names: &NameIndex, shortlist: usize) -> Vec<(u32, Signals)> {
        let neighbours = self.knn.neighbours(query.vector);
        let centroids = self.centroids.best_within(query.vector, shortlist, CENTROID_WEIGHTS_READ);
        let mut lists = [self.svm.scores(query.vector), self.knn.scores_from(&neighbours), centroids];
        lists.iter_mut().for_each(|list| keep_best(list, shortlist));
        let mentions = names.mentions(query.counts, query.counts.rows.row(query.document));
        let mut named: Vec<Entry> = names
            .named(&mentions)
            .into_iter()
            .map(|id| Entry { id, value: self.name_precision(id as usize) })
            .collect();
        keep_best(&mut named, shortlist / 2);

        let best = |list: &[Entry], otherwise: f32| list.first().map_or(otherwise, |first| first.value);
        let text = TextSignals {
            log_length: (query.counts.stems(query.document).len() as f32).ln_1p(),
            best_margin: best(&lists[0], -1.0),
            best_cosine: best(&lists[2], 1.0),
            nearest: best(&neighbours, 1.0),
        };
        // A label that a member does not list is taken to come somewhat after its list.
        let silent = |list: &[Entry], floor: f32| Opinion {
            score: list.get(shortlist - 1).map_or(floor, |last| last.value),
            log_rank: (2.0 * shortlist as f32).ln(),
        };
        let unlisted = Signals {
            svm: silent(&lists[0], -1.0),
            knn: silent(&lists[1], 0.0),
            centroid: silent(&lists[2], 0.0),
            text,
            ..Signals::default()
        };
        let mut candidates: Vec<(u32, Signals)> = Vec::with_capacity(lists.iter().map(Vec::len).sum());
        // Holds each candidate's place, from 1.
        with_scores(self.name_record.len(), |places| {
            for (member, list) in lists.iter().chain([&named]).enumerate() {
                for (rank, label) in list.iter().enumerate() {
                    if places[label.index()] == 0.0 {
                        candidates.push((label.id, unlisted));
                        places[label.index()] = candidates.len() as f32;
                    }
                    let Signals { svm, knn, centroid, .. } = &mut candidates[places[label.index()] as usize - 1].1;
                    if let Some(opinion) = [svm, knn, centroid].into_iter().nth(member) {
                        *opinion = Opinion { score: label.value, log_rank: (rank as f32 + 1.0).ln() };
                    }
                }
            }
            let place = |label: &Entry| (places[label.index()] as usize).checked_sub(1);
            for near in neighbours.iter().rev() {
                self.knn
                    .labels_of(near.index())
                    .iter()
                    .filter_map(place)
                    .for_each(|place| candidates[place].1.similarity = near.value);
            }
            candidates.iter().for_each(|(label, _)| places[*label as usize] = 0.0);
        });
        for (label, signals) in &mut candidates {
            let label = *label as usize;
            signals.frequency = self.knn.frequency(label) as f32;
            signals.name = names.matched(label, &mentions);
            signals.name_precision = self.name_precision(label);
            signals.name_recall = (self.name_record[label][1] as f32 + 0.5) / (signals.frequency + 1.0);
        }
        candidates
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

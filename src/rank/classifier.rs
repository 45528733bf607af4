//! A ranker for documents with one class each, which says how sure it is.
//!
//! A class may be learnt in parts, such as its subfolders: `sport` is easier to know as tennis or football than as one
//! thing. The ranker's labels are the parts, and a class scores as its best part does.

use super::calibrate::{Calibration, Opinion, Verdict};
use super::index::dot;
use super::profiles::{by_label, centroid};
use super::{Examples, RankSettings, Ranker, Ranking, Reasons};
use crate::measure::Fold;
use crate::progress::Progress;
use crate::store::{Reader, Stored, Writer};
use crate::text::Terms;
use crate::vector::{Counts, Sparse};
use anyhow::{Result, ensure};
use rayon::prelude::*;
use std::io;

const CENTROID_TERMS: usize = 1000;
/// With fewer held-out answers, the training documents' own scores are used.
const FEWEST_ANSWERS: usize = 4;
const OWN_SCORES: usize = 500;

pub struct Classifier {
    judge: Judge,
    calibration: Calibration,
}

struct Judge {
    ranker: Ranker,
    /// Parts by features.
    centroids: Sparse,
    /// Each part's class, rising from 0 without gaps.
    classes: Vec<u32>,
}

impl Judge {
    fn fit(examples: Examples, classes: &[u32], settings: &RankSettings) -> Result<Judge> {
        let (ranker, centroids) = Ranker::fit_and(examples, settings, &Progress::default(), |lesson| {
            by_label(lesson, |_, vectors| centroid(lesson.vectors.columns(), vectors, CENTROID_TERMS))
        })?;
        Ok(Judge { ranker, centroids, classes: classes.to_vec() })
    }

    fn class_count(&self) -> usize {
        self.classes.last().map_or(0, |&last| last as usize + 1)
    }

    fn opinions(&self, counts: &Counts, documents: &[u32]) -> Vec<Opinion> {
        let scorer = &self.ranker.scorer;
        self.ranker.rank_and(counts, documents, self.classes.len(), |ranking, vector| {
            let unranked = scorer.as_evidence(ranking.labels.last().map_or(0.0, |last| last.value.min(0.0)));
            let mut parts = vec![unranked; self.classes.len()];
            ranking.labels.iter().for_each(|part| parts[part.index()] = scorer.as_evidence(part.value));
            let mut rest = &parts[..];
            let scores: Vec<f32> = self
                .classes
                .chunk_by(|a, b| a == b)
                .filter_map(|class| rest.split_off(..class.len()))
                .map(|parts| parts.iter().copied().fold(f32::MIN, f32::max))
                .collect();
            let best = (0..scores.len()).rev().max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(0);
            let part = self.best_part(&ranking, best);
            let nearness = dot(vector, self.centroids.row(part as usize), self.centroids.columns());
            Opinion {
                support: self.support(&parts, best),
                scores,
                best,
                nearness,
                baseless: ranking.baseless,
                echoes: ranking.echoes,
            }
        })
    }

    /// A document that is surely sport, but half tennis and half football, scores poorly as either. So the class's
    /// second part adds whatever it has over the best part outside the class.
    fn support(&self, parts: &[f32], class: usize) -> f32 {
        let (mut first, mut second, mut outside) = (f32::MIN, f32::MIN, f32::MIN);
        for (&score, &of) in parts.iter().zip(&self.classes) {
            if of as usize == class {
                (first, second) = (first.max(score), second.max(first.min(score)));
            } else {
                outside = outside.max(score);
            }
        }
        if second > outside { first + second - outside } else { first }
    }

    fn best_part(&self, ranking: &Ranking, class: usize) -> u32 {
        let best = ranking.labels.iter().find(|part| self.classes[part.index()] as usize == class);
        best.map_or_else(|| self.classes.partition_point(|&known| (known as usize) < class) as u32, |part| part.id)
    }
}

impl Classifier {
    /// Learns from all the examples, and calibrates on `folds`. Also returns the verdicts on their held-out documents.
    /// The examples are labelled with parts, and `classes` gives each part's class. One with no label is in no class.
    pub fn fit(
        examples: Examples,
        classes: &[u32],
        folds: &[Fold],
        settings: &RankSettings,
    ) -> Result<(Classifier, Vec<(u32, Verdict)>)> {
        let class_of = |document: u32| classes[examples.labels.row(document as usize)[0].index()] as usize;
        let has_class = |document: &u32| !examples.labels.row(*document as usize).is_empty();
        let class_sizes = |documents: &[u32]| {
            let mut sizes = vec![0; classes.last().map_or(0, |&last| last as usize + 1)];
            documents
                .iter()
                .filter(|document| has_class(document))
                .for_each(|&document| sizes[class_of(document)] += 1);
            sizes
        };
        let hold_out = |fold: &Fold| -> Result<Vec<(u32, Opinion, bool)>> {
            let sizes = class_sizes(&fold.learn);
            if fold.judge.is_empty() || sizes.iter().filter(|&&size| size > 0).count() < 2 {
                return Ok(Vec::new());
            }
            let opinions = Judge::fit(Examples { documents: &fold.learn, ..examples }, classes, settings)?
                .opinions(examples.counts, &fold.judge);
            Ok(fold
                .judge
                .iter()
                .zip(opinions)
                .map(|(&document, opinion)| (document, opinion, sizes[class_of(document)] > 0))
                .collect())
        };
        let (judge, held_out) = rayon::join(
            || Judge::fit(examples, classes, settings),
            || folds.par_iter().map(hold_out).collect::<Result<Vec<_>>>(),
        );
        let (judge, mut held_out): (Judge, Vec<_>) = (judge?, held_out?.into_iter().flatten().collect());

        // Where a whole class is near copies of one template, it is held out whole, and the fold never sees it.
        // Its answers there say nothing about the finished model.
        let sizes = class_sizes(examples.documents);
        held_out.retain(|(document, _, class_was_seen)| *class_was_seen || sizes[class_of(*document)] == 1);
        let fair = held_out.iter().filter(|(_, opinion, class_was_seen)| *class_was_seen && !opinion.baseless);
        let answers: Vec<(usize, &Opinion)> =
            fair.map(|(document, opinion, _)| (class_of(*document), opinion)).collect();
        let calibration = if answers.len() >= FEWEST_ANSWERS {
            Calibration::fit(&answers, sizes.len())
        } else {
            let step = examples.documents.len().div_ceil(OWN_SCORES);
            let sample: Vec<u32> = examples.documents.iter().copied().filter(has_class).step_by(step).collect();
            let opinions = judge.opinions(examples.counts, &sample);
            Calibration::from_own_scores(
                &sample.into_iter().map(class_of).zip(&opinions).collect::<Vec<_>>(),
                sizes.len(),
            )
        };
        let verdicts =
            held_out.into_iter().map(|(document, opinion, _)| (document, calibration.verdict(opinion))).collect();
        Ok((Classifier { judge, calibration }, verdicts))
    }

    pub fn ranker(&self) -> &Ranker {
        &self.judge.ranker
    }

    pub fn classes(&self) -> usize {
        self.judge.class_count()
    }

    /// The words behind the score of a class's best part.
    pub fn reasons(&self, terms: &Terms, counts: &Counts, document: u32, class: usize) -> Reasons {
        let Judge { ranker, classes, .. } = &self.judge;
        let part = self.judge.best_part(&ranker.rank(counts, &[document], classes.len())[0], class);
        ranker.reasons(terms, counts, document, part)
    }

    pub fn verdicts(&self, counts: &Counts, documents: &[u32]) -> Vec<Verdict> {
        self.judge
            .opinions(counts, documents)
            .into_par_iter()
            .with_min_len(256)
            .map(|opinion| self.calibration.verdict(opinion))
            .collect()
    }
}

impl Stored for Classifier {
    fn save(&self, out: &mut Writer) -> io::Result<()> {
        out.value(&(&self.calibration, &self.judge.classes))?;
        self.judge.ranker.save(out)?;
        self.judge.centroids.save(out)
    }

    fn load(from: &mut Reader) -> Result<Classifier> {
        let ((calibration, classes), ranker): ((Calibration, Vec<u32>), _) = (from.value()?, Ranker::load(from)?);
        let are_numbered =
            classes.first() == Some(&0) && classes.is_sorted_by(|a, b| matches!(b.checked_sub(*a), Some(0 | 1)));
        ensure!(are_numbered && classes.len() == ranker.labels(), "the parts do not match");
        let judge =
            Judge { centroids: Sparse::load_shaped(from, ranker.labels(), ranker.space.features())?, ranker, classes };
        ensure!(calibration.classes() == judge.class_count(), "the classes do not match");
        Ok(Classifier { judge, calibration })
    }
}

//! A ranker for documents with one class each, which says how sure it is.

use super::calibrate::{Calibration, Opinion, Verdict};
use super::profiles::{by_label, centroid};
use super::{Examples, RankSettings, Ranker};
use crate::measure::Fold;
use crate::progress::Progress;
use crate::store::{Reader, Stored, Writer};
use crate::vector::{Counts, Entry, Sparse};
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
    /// Features by classes.
    centroids: Sparse,
}

impl Judge {
    fn fit(examples: Examples, settings: &RankSettings) -> Result<Judge> {
        let (ranker, centroids) = Ranker::fit_and(examples, settings, &Progress::default(), |lesson| {
            by_label(lesson, |_, vectors| centroid(lesson.vectors.columns(), vectors, CENTROID_TERMS)).transpose()
        })?;
        Ok(Judge { ranker, centroids })
    }

    fn opinions(&self, counts: &Counts, documents: &[u32]) -> Vec<Opinion> {
        let (classes, scorer) = (self.ranker.labels(), &self.ranker.scorer);
        self.ranker.rank_and(counts, documents, classes, |ranking, vector| {
            let unranked = scorer.as_evidence(ranking.labels.last().map_or(0.0, |last| last.value.min(0.0)));
            let mut scores = vec![unranked; classes];
            ranking.labels.iter().for_each(|label| scores[label.index()] = scorer.as_evidence(label.value));
            let best = ranking.labels.first().map_or(0, Entry::index);
            let nearness = vector.iter().map(|term| term.value * self.centroids.get(term.index(), best as u32)).sum();
            Opinion { scores, best, nearness, baseless: ranking.baseless }
        })
    }
}

impl Classifier {
    /// Learns from all the examples, and calibrates on `folds`. Also returns the verdicts on their held-out documents.
    pub fn fit(
        examples: Examples,
        folds: &[Fold],
        settings: &RankSettings,
    ) -> Result<(Classifier, Vec<(u32, Verdict)>)> {
        let class_of = |document: u32| examples.labels.row(document as usize)[0].index();
        let hold_out = |fold: &Fold| -> Result<Vec<(u32, Opinion, bool)>> {
            let sizes = examples.labels.column_counts(&fold.learn);
            if fold.judge.is_empty() || sizes.iter().filter(|&&size| size > 0).count() < 2 {
                return Ok(Vec::new());
            }
            let opinions = Judge::fit(Examples { documents: &fold.learn, ..examples }, settings)?
                .opinions(examples.counts, &fold.judge);
            Ok(fold
                .judge
                .iter()
                .zip(opinions)
                .map(|(&document, opinion)| (document, opinion, sizes[class_of(document)] > 0))
                .collect())
        };
        let (judge, held_out) = rayon::join(
            || Judge::fit(examples, settings),
            || folds.par_iter().map(hold_out).collect::<Result<Vec<_>>>(),
        );
        let (judge, mut held_out): (Judge, Vec<_>) = (judge?, held_out?.into_iter().flatten().collect());

        // Where a whole class is near copies of one template, it is held out whole, and the fold never sees it.
        // Its answers there say nothing about the finished model.
        let sizes = examples.labels.column_counts(examples.documents);
        held_out.retain(|(document, _, class_was_seen)| *class_was_seen || sizes[class_of(*document)] == 1);
        let fair = held_out.iter().filter(|(_, opinion, class_was_seen)| *class_was_seen && !opinion.baseless);
        let answers: Vec<(usize, &Opinion)> =
            fair.map(|(document, opinion, _)| (class_of(*document), opinion)).collect();
        let calibration = if answers.len() >= FEWEST_ANSWERS {
            Calibration::fit(&answers, sizes.len())
        } else {
            let sample: Vec<u32> =
                examples.documents.iter().copied().step_by(examples.documents.len().div_ceil(OWN_SCORES)).collect();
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
        out.value(&self.calibration)?;
        self.judge.ranker.save(out)?;
        self.judge.centroids.save(out)
    }

    fn load(from: &mut Reader) -> Result<Classifier> {
        let (calibration, ranker): (Calibration, _) = (from.value()?, Ranker::load(from)?);
        ensure!(calibration.classes() > 0 && ranker.labels() == calibration.classes(), "the classes do not match");
        let centroids = Sparse::load_shaped(from, ranker.space.features(), ranker.labels())?;
        Ok(Classifier { judge: Judge { ranker, centroids }, calibration })
    }
}

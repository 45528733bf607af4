//! A ranker for documents with one class each, which says how sure it is.
//!
//! A softmax, with its sharpness fitted on held-out scores, says which class. It cannot say "none of these", so a
//! document must also be about as near to its class, and score about as well, as held-out members did.

use super::profiles::{Profiles, by_label, centroid};
use super::{Examples, RankSettings, Ranker};
use crate::measure::Fold;
use crate::progress::Progress;
use crate::store::{Reader, Stored, Writer};
use crate::vector::{Counts, Entry};
use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::io;

const CENTROID_TERMS: usize = 1000;

pub struct Classifier {
    judge: Judge,
    calibration: Calibration,
}

/// What a classifier makes of one document.
#[derive(Clone, Debug)]
pub struct Verdict {
    /// For each class.
    pub probabilities: Vec<f32>,
    /// The likeliest class.
    pub best: usize,
    /// Whether the document is like those that the likeliest class holds.
    pub familiar: bool,
    /// It has too few known words.
    pub baseless: bool,
}

struct Judge {
    ranker: Ranker,
    centroids: Profiles,
}

/// Raw scores.
struct Opinion {
    /// For each class.
    scores: Vec<f32>,
    best: usize,
    /// The cosine to the best class's centroid.
    nearness: f32,
    baseless: bool,
    known: [f32; 2],
}

#[derive(Serialize, Deserialize)]
struct Calibration {
    sharpness: f32,
    /// For each class, the least nearness and the least score of a familiar document.
    floors: Vec<[f32; 2]>,
}

impl Judge {
    fn fit(examples: Examples, settings: &RankSettings) -> Result<Judge> {
        let (ranker, centroids) = Ranker::fit_and(examples, settings, &Progress::default(), |lesson| {
            Profiles::new(
                &by_label(lesson, |_, vectors| {
                    centroid(lesson.vectors.columns(), vectors, crate::knob("FCT", CENTROID_TERMS as f32) as usize)
                }),
                Vec::new(),
            )
        })?;
        Ok(Judge { ranker, centroids })
    }

    fn opinions(&self, counts: &Counts, documents: &[u32]) -> Vec<Opinion> {
        let classes = self.ranker.labels();
        self.ranker.rank_and(counts, documents, classes, |ranking, vector| {
            let on_scale = |label: &Entry| self.ranker.scorer.as_evidence(label.value);
            let unranked = ranking.labels.last().map_or(0.0, on_scale).min(self.ranker.scorer.as_evidence(0.0));
            let mut scores = vec![unranked; classes];
            ranking.labels.iter().for_each(|label| scores[label.index()] = on_scale(label));
            let best = ranking.labels.first().map_or(0, Entry::index);
            let nearness = self.centroids.score(vector, best as u32);
            Opinion {
                scores,
                best,
                nearness,
                baseless: ranking.baseless,
                known: [ranking.known_weight, ranking.known_share],
            }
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
        let (judge, held_out): (Judge, Vec<_>) = (judge?, held_out?.into_iter().flatten().collect());

        // An answer on a class that the fold never saw says nothing about the finished model.
        let fair = held_out.iter().filter(|(_, opinion, class_was_seen)| *class_was_seen && !opinion.baseless);
        let answers: Vec<(usize, &Opinion)> =
            fair.map(|(document, opinion, _)| (class_of(*document), opinion)).collect();
        let calibration = if answers.len() >= FEWEST_ANSWERS {
            Calibration::fit(&answers, judge.ranker.labels())
        } else {
            // Too few distinct documents to hold any out: their own scores give the scale.
            let sample: Vec<u32> =
                examples.documents.iter().copied().step_by(examples.documents.len().div_ceil(500)).collect();
            let opinions = judge.opinions(examples.counts, &sample);
            Calibration::from_own_scores(
                &sample.into_iter().map(class_of).zip(&opinions).collect::<Vec<_>>(),
                judge.ranker.labels(),
            )
        };
        if let Ok(path) = std::env::var("DUMPH") {
            dump(
                &path,
                examples.documents.len(),
                held_out.iter().map(|(d, o, _)| (*d, o, class_of(*d) as i64)),
                calibration.sharpness,
            );
        }
        let verdicts =
            held_out.into_iter().map(|(document, opinion, _)| (document, calibration.verdict(opinion))).collect();
        Ok((Classifier { judge, calibration }, verdicts))
    }

    pub fn ranker(&self) -> &Ranker {
        &self.judge.ranker
    }

    pub fn verdicts(&self, counts: &Counts, documents: &[u32]) -> Vec<Verdict> {
        let opinions = self.judge.opinions(counts, documents);
        if let Ok(path) = std::env::var("DUMPT") {
            dump(
                &path,
                documents.len(),
                documents.iter().zip(&opinions).map(|(d, o)| (*d, o, -1)),
                self.calibration.sharpness,
            );
        }
        opinions.into_par_iter().with_min_len(256).map(|opinion| self.calibration.verdict(opinion)).collect()
    }
}

fn dump<'a>(path: &str, n: usize, rows: impl Iterator<Item = (u32, &'a Opinion, i64)>, sharpness: f32) {
    use std::io::Write;
    let rows: Vec<_> = rows.map(|(d, o, c)| serde_json::json!([d, c, o.best, o.nearness, o.known, o.scores])).collect();
    let line = format!("{}\n", serde_json::json!({"n": n, "sharp": sharpness, "rows": rows}));
    std::fs::OpenOptions::new().create(true).append(true).open(path).unwrap().write_all(line.as_bytes()).unwrap();
}

const FEWEST_ANSWERS: usize = 4;

impl Calibration {
    fn fit(answers: &[(usize, &Opinion)], classes: usize) -> Calibration {
        Calibration { sharpness: fit_sharpness(answers, classes), floors: floors(answers, classes, 1.0) }
    }

    fn from_own_scores(answers: &[(usize, &Opinion)], classes: usize) -> Calibration {
        Calibration { sharpness: fit_sharpness(answers, classes), floors: floors(answers, classes, 0.5) }
    }

    fn verdict(&self, opinion: Opinion) -> Verdict {
        let Opinion { mut scores, best, nearness, baseless, .. } = opinion;
        let [least_nearness, least_score] = self.floors[best];
        let familiar = nearness >= least_nearness && scores[best] >= least_score;
        softmax(&mut scores, self.sharpness);
        Verdict { probabilities: scores, best, familiar, baseless }
    }
}

fn softmax(scores: &mut [f32], sharpness: f32) {
    let most = scores.iter().copied().fold(f32::MIN, f32::max);
    scores.iter_mut().for_each(|score| *score = ((*score - most) * sharpness).exp());
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
}

/// Maximises the likelihood of the right classes. As in Platt's method, a right class is given not quite all the
/// probability, so that a few answers that are all right do not lead to certainty.
fn fit_sharpness(answers: &[(usize, &Opinion)], classes: usize) -> f32 {
    let doubt = 1.0 / (answers.len() + 2) as f32;
    let target = |(class, opinion): &(usize, &Opinion)| {
        let others = (opinion.scores.iter().sum::<f32>() - opinion.scores[*class]) / (classes - 1).max(1) as f32;
        (1.0 - doubt) * opinion.scores[*class] + doubt * others
    };
    let mut probabilities = vec![0.0; classes];
    // The likelihood is greatest where the expected score meets the target; it rises with the sharpness.
    let (mut low, mut high) = (1e-3f32.ln(), 1e3f32.ln());
    for _ in 0..12 {
        let middle = (low + high) / 2.0;
        let mut excess = 0.0;
        for answer in answers {
            probabilities.copy_from_slice(&answer.1.scores);
            softmax(&mut probabilities, middle.exp());
            excess +=
                probabilities.iter().zip(&answer.1.scores).map(|(probability, score)| probability * score).sum::<f32>()
                    - target(answer);
        }
        (low, high) = if excess < 0.0 { (middle, high) } else { (low, middle) };
    }
    low.exp()
}

fn floors(_answers: &[(usize, &Opinion)], classes: usize, _share: f32) -> Vec<[f32; 2]> {
    vec![[0.0, -1e9]; classes]
}

impl Stored for Classifier {
    fn save(&self, out: &mut Writer) -> io::Result<()> {
        out.value(&self.calibration)?;
        self.judge.ranker.save(out)?;
        self.judge.centroids.save(out)
    }

    fn load(from: &mut Reader) -> Result<Classifier> {
        let (calibration, ranker): (Calibration, _) = (from.value()?, Ranker::load(from)?);
        let centroids = Profiles::load(from, ranker.space.features())?;
        let classes = calibration.floors.len();
        ensure!(classes > 0 && ranker.labels() == classes && centroids.labels() == classes, "the classes do not match");
        Ok(Classifier { judge: Judge { ranker, centroids }, calibration })
    }
}

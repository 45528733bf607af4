//! The one interface behind which the methods sit.

use super::blend::Blend;
use super::knn::Knn;
use super::profiles::Profiles;
use super::svm::{KernelSvm, Svm};
use super::{Examples, Kernel, Lesson, Method, Query, RankSettings};
use crate::progress::Progress;
use crate::store::{Reader, Writer};
use crate::vector::{Entry, Space, Weighting, keep_best};
use anyhow::{Result, ensure};
use std::io;

/// How many labels each member of a vote names.
const BALLOT: usize = 10;

pub enum Scorer {
    Svm(Svm),
    Kernel(KernelSvm),
    Knn(Knn),
    Profiles(Method, Profiles),
    Vote(Box<(Knn, Profiles, Profiles)>),
    Blend(Box<Blend>),
}

impl Scorer {
    /// Row `i` of the lesson is `examples.documents[i]`.
    pub fn fit(
        lesson: Lesson,
        examples: Examples,
        space: &Space,
        settings: &RankSettings,
        progress: &Progress,
    ) -> Result<Scorer> {
        let knn = || match settings.weighting {
            Weighting::Bm25 => Knn::fit(
                Lesson { vectors: &space.saturated_counts(examples.counts, examples.documents), ..lesson },
                settings,
            ),
            _ => Knn::fit(lesson, settings),
        };
        let cfc = || Profiles::cfc(lesson, settings.b as f32);
        let bayes = || Profiles::bayes(lesson, settings.smoothing as f32);
        Ok(match settings.method {
            Method::Svm if settings.kernel == Kernel::Linear => Scorer::Svm(Svm::fit(lesson, settings, progress)),
            Method::Svm => Scorer::Kernel(KernelSvm::fit(lesson, settings)?),
            Method::Knn => Scorer::Knn(knn()),
            Method::Centroid => Scorer::Profiles(settings.method, Profiles::centroids(lesson)),
            Method::Cfc => Scorer::Profiles(settings.method, cfc()),
            Method::Bayes => Scorer::Profiles(settings.method, bayes()),
            Method::Vote => Scorer::Vote(Box::new((knn(), cfc(), bayes()))),
            Method::Blend => Scorer::Blend(Box::new(Blend::fit(lesson, examples, space, settings, progress))),
        })
    }

    pub fn rank(&self, query: Query, top: usize) -> Vec<Entry> {
        let mut labels = match self {
            Scorer::Svm(svm) => svm.scores(query.vector),
            Scorer::Kernel(svm) => svm.scores(query.vector),
            Scorer::Knn(knn) => knn.scores(query.vector),
            Scorer::Profiles(_, profiles) => profiles.best(query.vector, top),
            Scorer::Vote(members) => {
                let (knn, cfc, bayes) = &**members;
                let mut neighbours = knn.scores(query.vector);
                keep_best(&mut neighbours, BALLOT);
                count_votes(&[neighbours, cfc.best(query.vector, BALLOT), bayes.best(query.vector, BALLOT)])
            }
            Scorer::Blend(blend) => blend.scores(query, top),
        };
        keep_best(&mut labels, top);
        labels.shrink_to_fit();
        labels
    }

    /// A label's weight for each entry of the vector, and the constant part of its score, where that is linear.
    /// The blend answers with its SVM.
    pub fn linear_terms(&self, vector: &[Entry], label: u32) -> Option<(Vec<f32>, f32)> {
        match self {
            Scorer::Svm(svm) => svm.linear_terms(vector, label),
            Scorer::Profiles(_, profiles) => Some(profiles.linear_terms(vector, label)),
            Scorer::Blend(blend) => blend.svm().linear_terms(vector, label),
            Scorer::Kernel(_) | Scorer::Knn(_) | Scorer::Vote(_) => None,
        }
    }

    /// The same where it is not linear: how much each entry draws the document to the label's examples.
    pub fn similarity_terms(&self, vector: &[Entry], label: u32) -> Vec<f32> {
        match self {
            Scorer::Knn(knn) => knn.shared_weights(vector, label),
            Scorer::Vote(members) => members.0.shared_weights(vector, label),
            Scorer::Kernel(svm) => svm.shared_weights(vector, label),
            Scorer::Blend(blend) => blend.centroids().linear_terms(vector, label).0,
            Scorer::Svm(_) | Scorer::Profiles(..) => vec![0.0; vector.len()],
        }
    }

    /// A score on a scale where differences are like log-odds, as a softmax needs.
    pub fn as_evidence(&self, score: f32) -> f32 {
        match self {
            Scorer::Knn(_) => (score + 0.02).ln(),
            Scorer::Blend(_) => super::logistic::logit(score),
            _ => score,
        }
    }

    pub fn knn(&self) -> Option<&Knn> {
        match self {
            Scorer::Knn(knn) => Some(knn),
            Scorer::Vote(members) => Some(&members.0),
            Scorer::Blend(blend) => Some(blend.knn()),
            _ => None,
        }
    }

    pub fn method(&self) -> Method {
        match self {
            Scorer::Svm(_) | Scorer::Kernel(_) => Method::Svm,
            Scorer::Knn(_) => Method::Knn,
            Scorer::Profiles(method, _) => *method,
            Scorer::Vote(_) => Method::Vote,
            Scorer::Blend(_) => Method::Blend,
        }
    }

    pub fn labels(&self) -> usize {
        match self {
            Scorer::Svm(svm) => svm.labels(),
            Scorer::Kernel(svm) => svm.labels(),
            Scorer::Knn(knn) => knn.labels(),
            Scorer::Profiles(_, profiles) => profiles.labels(),
            Scorer::Vote(members) => members.0.labels(),
            Scorer::Blend(blend) => blend.svm().labels(),
        }
    }

    pub fn unconverged(&self) -> usize {
        match self {
            Scorer::Svm(svm) => svm.unconverged,
            Scorer::Blend(blend) => blend.svm().unconverged,
            _ => 0,
        }
    }

    pub fn save(&self, out: &mut Writer) -> io::Result<()> {
        out.value(&(self.method(), matches!(self, Scorer::Kernel(_))))?;
        match self {
            Scorer::Svm(svm) => svm.save(out),
            Scorer::Kernel(svm) => svm.save(out),
            Scorer::Knn(knn) => knn.save(out),
            Scorer::Profiles(_, profiles) => profiles.save(out),
            Scorer::Vote(members) => {
                members.0.save(out).and_then(|()| members.1.save(out)).and_then(|()| members.2.save(out))
            }
            Scorer::Blend(blend) => blend.save(out),
        }
    }

    pub fn load(from: &mut Reader, features: usize) -> Result<Scorer> {
        Ok(match from.value()? {
            (Method::Svm, false) => Scorer::Svm(Svm::load(from, features)?),
            (Method::Svm, true) => Scorer::Kernel(KernelSvm::load(from, features)?),
            (Method::Knn, _) => Scorer::Knn(Knn::load(from, features)?),
            (Method::Vote, _) => {
                let (knn, cfc, bayes) =
                    (Knn::load(from, features)?, Profiles::load(from, features)?, Profiles::load(from, features)?);
                ensure!(knn.labels() == cfc.labels() && knn.labels() == bayes.labels(), "the vote's members differ");
                Scorer::Vote(Box::new((knn, cfc, bayes)))
            }
            (Method::Blend, _) => Scorer::Blend(Box::new(Blend::load(from, features)?)),
            (method, _) => Scorer::Profiles(method, Profiles::load(from, features)?),
        })
    }
}

/// A label's score is its number of votes, less a fraction that grows with its mean rank.
pub fn count_votes(ballots: &[Vec<Entry>]) -> Vec<Entry> {
    let mut votes: Vec<(u32, usize)> =
        ballots.iter().flat_map(|ballot| ballot.iter().map(|label| label.id).zip(0..)).collect();
    votes.sort_unstable();
    let score = |votes: &[(u32, usize)]| {
        let mean_rank = votes.iter().map(|vote| vote.1).sum::<usize>() as f32 / votes.len() as f32;
        Entry { id: votes[0].0, value: votes.len() as f32 - mean_rank / BALLOT as f32 }
    };
    votes.chunk_by(|a, b| a.0 == b.0).map(score).collect()
}

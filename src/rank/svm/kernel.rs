//! Non-linear SVMs through `linfa-svm`, which takes dense input and builds an n × n kernel for each label.

use super::super::{Kernel, Lesson, RankSettings};
use crate::store::{Array, Reader, Stored, Writer};
use crate::vector::{Entry, Sparse, keep_best, normalise};
use anyhow::{Result, anyhow, ensure};
use linfa::prelude::{Dataset, Fit};
use ndarray::{Array1, Array2};
use rayon::prelude::*;
use std::io;

/// Only this many terms are kept: those with the most weight in the corpus.
const TERMS: usize = 1000;
const MOST_DOCUMENTS: usize = 2000;
/// The limit on labels × documents², which is what the time grows with.
const MOST_WORK: usize = 40_000_000;

pub struct KernelSvm {
    kernel: Kernel,
    gamma: f32,
    degree: i32,
    /// Features by documents, each document at unit length over the kept terms.
    documents: Sparse,
    /// Labels by documents: `yα`.
    coefficients: Sparse,
    biases: Array<f32>,
}

impl KernelSvm {
    pub fn check_size(documents: usize, labels: usize) -> Result<()> {
        ensure!(
            documents <= MOST_DOCUMENTS && labels * documents * documents <= MOST_WORK,
            "{documents} documents with {labels} labels are too many for a non-linear kernel (the limits are {MOST_DOCUMENTS} \
             documents, and {MOST_WORK} for labels × documents²); use `--kernel linear`"
        );
        Ok(())
    }

    pub fn fit(lesson: Lesson, settings: &RankSettings) -> Result<KernelSvm> {
        let features = lesson.vectors.columns();
        let rows = || lesson.documents.iter().map(|&document| lesson.vectors.row(document as usize));
        let mut kept = super::super::index::sum_rows(features, rows().map(|row| (row, 1.0)));
        keep_best(&mut kept, TERMS);
        let mut columns = vec![None; features];
        kept.iter().enumerate().for_each(|(column, term)| columns[term.index()] = Some(column));
        let reduced = Sparse::from_rows(features, rows().map(|row| unit_part(row, |term| columns[term].is_some())));
        // The last column gives a document with none of the terms unit length too.
        let mut dense = Array2::<f64>::zeros((reduced.rows(), kept.len() + 1));
        for (document, row) in reduced.iter().enumerate() {
            dense[(document, kept.len())] = f64::from(row.is_empty());
            row.iter().for_each(|term| dense[(document, columns[term.index()].unwrap_or(0))] = term.value.into());
        }
        let members = lesson.labels.transpose_rows(lesson.documents);
        let solve = |(label, [negative, positive]): (usize, [f32; 2])| -> Result<(Vec<Entry>, f32)> {
            let positives = members.row(label);
            if positives.is_empty() || positives.len() == dense.nrows() {
                return Ok((Vec::new(), if positives.is_empty() { -1.0 } else { 1.0 }));
            }
            let mut targets = Array1::from_elem(dense.nrows(), false);
            positives.iter().for_each(|member| targets[member.index()] = true);
            let params =
                linfa_svm::Svm::<f64, bool>::params().eps(1e-3).pos_neg_weights(positive.into(), negative.into());
            let params = match settings.kernel {
                Kernel::Poly => params.polynomial_kernel(1.0, settings.degree.into()),
                _ => params.gaussian_kernel(1.0 / settings.gamma),
            };
            let svm = params
                .fit(&Dataset::new(dense.clone(), targets))
                .map_err(|error| anyhow!("the kernel SVM failed: {error}"))?;
            let support = svm.alpha.iter().enumerate().filter(|(_, alpha)| **alpha != 0.0);
            Ok((support.map(|(document, &alpha)| Entry::new(document, alpha as f32)).collect(), -svm.rho as f32))
        };
        let solved: Vec<_> = super::costs(&members, lesson.job, settings)
            .into_par_iter()
            .enumerate()
            .map(solve)
            .collect::<Result<_>>()?;
        Ok(KernelSvm {
            kernel: settings.kernel,
            gamma: settings.gamma as f32,
            degree: settings.degree as i32,
            documents: reduced.transpose(),
            biases: solved.iter().map(|label| label.1).collect(),
            coefficients: Sparse::from_rows(reduced.rows(), solved.into_iter().map(|label| label.0)),
        })
    }

    pub fn labels(&self) -> usize {
        self.biases.len()
    }

    pub fn scores(&self, vector: &[Entry]) -> Vec<Entry> {
        let mut kernel = vec![0.0f32; self.documents.columns()];
        for term in unit_part(vector, |term| !self.documents.row(term).is_empty()) {
            self.documents.row(term.index()).iter().for_each(|known| kernel[known.index()] += known.value * term.value);
        }
        for cosine in &mut kernel {
            *cosine = match self.kernel {
                Kernel::Poly => (1.0 + *cosine).powi(self.degree),
                _ => (-self.gamma * (2.0 - 2.0 * *cosine)).exp(),
            };
        }
        let margin = |(support, bias): (&[Entry], &f32)| {
            bias + support.iter().map(|known| known.value * kernel[known.index()]).sum::<f32>()
        };
        self.coefficients
            .iter()
            .zip(&*self.biases)
            .map(margin)
            .enumerate()
            .map(|(label, margin)| Entry::new(label, margin))
            .collect()
    }

    /// Each term's weight in the label's support vectors, for and against.
    pub fn shared_weights(&self, vector: &[Entry], label: u32) -> Vec<f32> {
        let weight = |known: &Entry| known.value * self.coefficients.get(label as usize, known.id);
        vector.iter().map(|term| self.documents.row(term.index()).iter().map(weight).sum()).collect()
    }

    pub fn save(&self, out: &mut Writer) -> io::Result<()> {
        out.value(&(self.kernel, self.gamma, self.degree))?;
        out.array(&self.biases)?;
        self.documents.save(out)?;
        self.coefficients.save(out)
    }

    pub fn load(from: &mut Reader, features: usize) -> Result<KernelSvm> {
        let ((kernel, gamma, degree), biases): (_, Array<f32>) = (from.value()?, from.array()?);
        let documents = Sparse::load(from)?;
        ensure!(
            documents.rows() == features && documents.columns() <= MOST_DOCUMENTS,
            "the support vectors have the wrong shape"
        );
        let coefficients = Sparse::load_shaped(from, biases.len(), documents.columns())?;
        Ok(KernelSvm { kernel, gamma, degree, documents, coefficients, biases })
    }
}

fn unit_part(vector: &[Entry], is_kept: impl Fn(usize) -> bool) -> Vec<Entry> {
    let mut part: Vec<Entry> = vector.iter().copied().filter(|term| is_kept(term.index())).collect();
    normalise(&mut part);
    part
}

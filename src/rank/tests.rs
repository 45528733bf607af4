//! Each method on an example small enough to work out on paper.

use super::blend::Blend;
use super::index::Index;
use super::knn::Knn;
use super::profiles::Profiles;
use super::scorer::count_votes;
use super::svm::{KernelSvm, Svm};
use super::*;
use crate::vector::{Fields, Weighting, keep_best};
use std::f32::consts::{FRAC_1_SQRT_2, LN_2};

fn vector(values: &[f32]) -> Vec<Entry> {
    values.iter().enumerate().filter(|(_, value)| **value != 0.0).map(|(id, &value)| Entry::new(id, value)).collect()
}

struct Toy {
    vectors: Sparse,
    labels: Sparse,
    documents: Vec<u32>,
}

impl Toy {
    fn new(examples: &[(&[f32], usize)]) -> Toy {
        let vectors = Sparse::from_rows(examples[0].0.len(), examples.iter().map(|example| vector(example.0)));
        let count = examples.iter().map(|example| example.1 + 1).max().unwrap();
        let labels = Sparse::from_rows(count, examples.iter().map(|example| [Entry::new(example.1, 1.0)]));
        Toy { documents: vectors.all_rows(), vectors, labels }
    }

    /// Label 0 has (1, 0, 0) and (0.6, 0.8, 0); label 1 has (0, 0.6, 0.8).
    fn three() -> Toy {
        Toy::new(&[(&[1.0, 0.0, 0.0], 0), (&[0.6, 0.8, 0.0], 0), (&[0.0, 0.6, 0.8], 1)])
    }

    fn lesson(&self) -> Lesson<'_> {
        Lesson { job: Job::Keywords, vectors: &self.vectors, labels: &self.labels, documents: &self.documents }
    }
}

fn settings() -> RankSettings {
    RankSettings::for_job(Job::Keywords)
}

#[track_caller]
fn assert_scores(mut scores: Vec<Entry>, expected: &[f32], within: f32) {
    scores.sort_by_key(|score| score.id);
    assert_eq!(scores.len(), expected.len(), "{scores:?}");
    assert!(
        scores.iter().zip(expected).all(|(score, expected)| (score.value - expected).abs() < within),
        "{scores:?} {expected:?}"
    );
}

#[test]
fn knn_ranks_by_count_rarity_and_similarity() {
    // The query's similarities are 0.6, 1 and 0.48.
    let scores = |votes, k| {
        Knn::fit(Toy::three().lesson(), &RankSettings { votes, k, ..settings() }).scores(&vector(&[0.6, 0.8]))
    };
    assert_scores(scores(Votes::Count, 3), &[2.0 / 3.0, 1.0 / 3.0], 1e-3);
    assert_scores(scores(Votes::Count, 2), &[1.0], 1e-3);
    assert_scores(scores(Votes::Rarity, 3), &[2.0 / 3.0 * 2.5f32.ln(), 4f32.ln() / 3.0], 1e-3);
    assert_scores(scores(Votes::Similarity, 3), &[1.216 / 1.326_592, 0.110_592 / 1.326_592], 1e-5);
}

#[test]
fn centroid_is_the_cosine_to_the_mean() {
    // Label 0's mean points along (2, 1, 0) / √5.
    assert_scores(
        Profiles::centroids(Toy::three().lesson()).best(&vector(&[0.0, 1.0]), 2),
        &[1.0 / 5f32.sqrt(), 0.6],
        1e-6,
    );
}

#[test]
fn cfc_ignores_a_term_that_every_label_has() {
    let toy = Toy::new(&[(&[1.0, 0.0, 0.0], 0), (&[0.0, 1.0, 0.0], 0), (&[0.0, 0.6, 0.8], 1)]);
    // Half of label 0's documents have the first term, and all of label 1's the third.
    let expected = [0.5 * 2f32.sqrt() * LN_2, 0.25 * 2.0 * LN_2];
    assert_scores(Profiles::cfc(toy.lesson(), 2.0).best(&vector(&[0.5, 0.9, 0.25]), 2), &expected, 1e-6);
}

#[test]
fn bayes_is_the_log_of_prior_times_smoothed_likelihoods() {
    // The sums are (1.6, 0.8, 0) and (0, 0.6, 0.8); with one added to each term, they total 5.4 and 4.4.
    let ln = f32::ln;
    let expected =
        [ln(2.0 / 3.0) + ln(2.6 / 5.4) + 2.0 * ln(1.0 / 5.4), ln(1.0 / 3.0) + ln(1.0 / 4.4) + 2.0 * ln(1.8 / 4.4)];
    assert_scores(Profiles::bayes(Toy::three().lesson(), 1.0).best(&vector(&[1.0, 0.0, 2.0]), 2), &expected, 1e-5);
}

#[test]
fn a_vote_counts_ballots_and_then_mean_rank() {
    let ballot = |labels: &[usize]| labels.iter().map(|&label| Entry::new(label, 0.0)).collect();
    let mut votes = count_votes(&[ballot(&[4, 1, 2]), ballot(&[2, 1]), ballot(&[3, 4, 1])]);
    keep_best(&mut votes, 4);
    assert_eq!(votes.iter().map(|vote| vote.id).collect::<Vec<_>>(), [1, 4, 2, 3]);
}

#[test]
fn svm_margins_on_two_points() {
    // By symmetry w = (m, −m) with no bias, and m² + 2(1 − m)² is least at m = 2/3.
    let toy = Toy::new(&[(&[1.0, 0.0], 0), (&[0.0, 1.0], 1)]);
    let svm = Svm::fit(toy.lesson(), &settings(), &Progress::default());
    assert_scores(svm.scores(&vector(&[1.0])), &[2.0 / 3.0, -2.0 / 3.0], 0.03);
}

#[test]
fn kernels_learn_what_no_line_can() {
    let h = FRAC_1_SQRT_2;
    let toy = Toy::new(&[(&[1.0, 0.0], 0), (&[h, h], 1), (&[0.0, 1.0], 0), (&[0.28, 0.96], 0), (&[0.8, 0.6], 1)]);
    for kernel in [Kernel::Rbf, Kernel::Poly] {
        let svm = KernelSvm::fit(toy.lesson(), &RankSettings { kernel, c: 1000.0, ..settings() }).unwrap();
        // With so high a price, the nearest points lie on the margin.
        assert_scores(svm.scores(&vector(&[1.0, 0.0])), &[1.0, -1.0], 0.02);
        assert!(svm.scores(&vector(&[0.75, 0.66]))[1].value > 0.5);
    }
}

#[test]
fn with_nothing_to_hold_out_the_blend_is_its_prior() {
    let toy = Toy::new(&[(&[1.0, 0.0], 0), (&[0.0, 1.0], 1)]);
    let counts = Counts {
        fields: Fields::STEMS,
        dictionary: crate::vector::Dictionary::new(vec![1, 2]),
        rows: toy.vectors.clone(),
    };
    let examples = Examples {
        job: Job::Keywords,
        counts: &counts,
        labels: &toy.labels,
        groups: &[7, 7],
        documents: &toy.documents,
        names: None,
    };
    let space = Space::fit(&counts, &toy.documents, None, Weighting::Binary);
    let blend = Blend::fit(toy.lesson(), examples, &space, &settings(), &Progress::default());
    // Label 0 has margin 2/3, the whole vote and cosine 1; label 1 has margin −2/3 and nothing else.
    let expected = [logistic::sigmoid(4.0 / 3.0 + 1.5 + 2.0 - 2.0), logistic::sigmoid(-4.0 / 3.0 - 2.0)];
    assert_scores(
        blend.scores(Query { vector: toy.vectors.row(0), counts: &counts, document: 0 }, 10),
        &expected,
        0.01,
    );
}

/// Unit vectors whose terms follow Zipf's law, roughly.
fn random_vectors(random: &mut fastrand::Rng, count: usize, features: usize) -> Sparse {
    let row = |_| {
        let mut ids: Vec<usize> = (0..30).map(|_| (features as f32).powf(random.f32()) as usize - 1).collect();
        ids.sort_unstable();
        ids.dedup();
        let mut row: Vec<Entry> =
            ids.into_iter().map(|id| Entry::new(id, (2.0 + id as f32).ln() * (0.5 + random.f32()))).collect();
        crate::vector::normalise(&mut row);
        row
    };
    Sparse::from_rows(features, (0..count).map(row).collect::<Vec<_>>())
}

#[test]
fn the_index_agrees_with_brute_force_and_loses_little_on_a_budget() {
    let mut random = fastrand::Rng::with_seed(3);
    let (documents, queries) = (random_vectors(&mut random, 3000, 4000), random_vectors(&mut random, 30, 4000));
    let (whole, cut) = (
        Index::new(&documents, &documents.all_rows(), usize::MAX),
        Index::new(&documents, &documents.all_rows(), 1000),
    );
    let mut kept = 0;
    for query in queries.iter().chain([&[Entry::new(900, 1.0)][..]]) {
        let cosine =
            |document: &[Entry]| query.iter().map(|term| term.value * crate::vector::value_at(document, term.id)).sum();
        let mut exact = vector(&documents.iter().map(cosine).collect::<Vec<f32>>());
        keep_best(&mut exact, 10);
        assert_eq!(whole.search(query, 10, usize::MAX), exact);
        kept += cut.search(query, 10, 4000).iter().filter(|found| exact.iter().any(|near| near.id == found.id)).count();
    }
    assert!(kept > 250, "{kept} of 300");
}

#[test]
fn a_label_tree_finds_each_of_hundreds_of_labels_and_explains_its_score() {
    let labels = 600;
    let example = |number: usize| {
        [Entry::new(0, 0.3), Entry::new(1 + number % labels / 20, 0.5), Entry::new(40 + number % labels, 0.8)]
    };
    let vectors = Sparse::from_rows(40 + labels, (0..3 * labels).map(example));
    let given = Sparse::from_rows(labels, (0..3 * labels).map(|number| [Entry::new(number % labels, 1.0)]));
    let toy = Toy { documents: vectors.all_rows(), vectors, labels: given };
    let svm = Svm::fit(toy.lesson(), &settings(), &Progress::default());
    for label in 0..labels {
        let mut scores = svm.scores(&example(label));
        assert!(scores.len() < labels);
        keep_best(&mut scores, 1);
        assert_eq!(scores[0].index(), label);
        let (weights, constant) = svm.linear_terms(&example(label), label as u32).unwrap();
        let sum: f32 = weights.iter().zip(example(label)).map(|(weight, term)| weight * term.value).sum();
        assert!((sum + constant - scores[0].value).abs() < 1e-5);
    }
}

#[test]
fn logistic_regression_recovers_the_log_odds() {
    // One in four is right where the input is 0, and three in four where it is 1.
    let judged: Vec<([f32; 2], bool)> =
        (0..8000).map(|n| ([(n % 2) as f32, 1.0], (n / 2 % 4 == 0) != (n % 2 == 1))).collect();
    let [slope, constant] = logistic::fit(&judged, [0.0; 2], [1e-3; 2]);
    assert!((slope - 9f32.ln()).abs() < 0.02 && (constant + 3f32.ln()).abs() < 0.02, "{slope} {constant}");
}

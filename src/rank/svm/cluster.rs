//! Groups labels whose documents are alike: spherical k-means with a cap on each cluster's size.

use super::super::Lesson;
use super::super::index::Index;
use super::super::profiles::{by_label, centroid};
use crate::vector::{Entry, Sparse, normalise};
use rayon::prelude::*;

const LABEL_TERMS: usize = 64;
const CENTRE_TERMS: usize = 1024;
const ROUNDS: usize = 6;
/// How many of the nearest centres a label may fall back on when they fill up.
const CHOICES: usize = 8;

/// Divides `labels` into at most `count` clusters.
pub fn cluster(lesson: Lesson, labels: &[u32], count: usize) -> Vec<Vec<u32>> {
    if count <= 1 {
        return vec![labels.to_vec()];
    }
    let features = lesson.vectors.columns();
    let profiles = by_label(lesson, |_, vectors| {
        let mut profile = centroid(features, vectors, LABEL_TERMS);
        normalise(&mut profile);
        profile
    });
    let capacity = 2 * labels.len().div_ceil(count);
    let mut seeds = labels.to_vec();
    fastrand::Rng::with_seed(1).shuffle(&mut seeds);
    let mut clusters: Vec<Vec<u32>> = seeds[..count].iter().map(|&label| vec![label]).collect();
    for _ in 0..ROUNDS {
        let centres = Sparse::build((count, features), 0, |(), cluster, row| {
            let members: Vec<&[Entry]> = clusters[cluster].iter().map(|&label| profiles.row(label as usize)).collect();
            *row = centroid(features, &members, CENTRE_TERMS);
        });
        let centres = Index::new(&centres, &centres.all_rows(), usize::MAX);
        let choose = |&label: &u32| (label, centres.search(profiles.row(label as usize), CHOICES, usize::MAX));
        clusters = assign(labels.par_iter().map(choose).collect(), count, capacity);
    }
    clusters.retain(|cluster| !cluster.is_empty());
    clusters
}

/// Labels that fit their first choice best choose first.
fn assign(mut choices: Vec<(u32, Vec<Entry>)>, count: usize, capacity: usize) -> Vec<Vec<u32>> {
    let fit = |choices: &[Entry]| choices.first().map_or(0.0, |nearest| nearest.value);
    choices.sort_by(|a, b| fit(&b.1).total_cmp(&fit(&a.1)));
    let mut clusters = vec![Vec::new(); count];
    for (label, nearest) in choices {
        let with_room = nearest.iter().map(Entry::index).find(|&cluster| clusters[cluster].len() < capacity);
        let cluster = with_room.or_else(|| (0..count).min_by_key(|&cluster| clusters[cluster].len())).unwrap_or(0);
        clusters[cluster].push(label);
    }
    clusters
}

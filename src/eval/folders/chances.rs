//! Every final folder's probability for each document. A decision keeps only the best few, and ROC curves need all.

use crate::folders::model::FolderModel;
use crate::vector::Counts;
use std::path::PathBuf;

/// A level is not asked about a document that reaches it with less than this, which keeps the work from growing
/// with the number of levels. Its classes then share the probability evenly.
const NEGLIGIBLE: f32 = 1e-4;

/// Each final folder, with its probability for each of the documents.
pub type Chances = Vec<(PathBuf, Vec<f32>)>;

pub fn chances(model: &FolderModel, counts: &Counts, documents: &[u32]) -> Chances {
    let mut reaching = vec![Vec::new(); model.levels.len()];
    reaching[0] = vec![1.0; documents.len()];
    let mut chances = Vec::new();
    for (number, level) in model.levels.iter().enumerate() {
        let so_far = std::mem::take(&mut reaching[number]);
        let even: Vec<f32> = so_far.iter().map(|so_far| so_far / level.classes.len() as f32).collect();
        let mut by_class = vec![even; level.classes.len()];
        if let Some(classifier) = &level.classifier {
            let places: Vec<usize> = (0..so_far.len()).filter(|&place| so_far[place] >= NEGLIGIBLE).collect();
            let asked: Vec<u32> = places.iter().map(|&place| documents[place]).collect();
            for (place, verdict) in places.into_iter().zip(classifier.verdicts(counts, &asked)) {
                for (class, probability) in by_class.iter_mut().zip(verdict.probabilities) {
                    class[place] = so_far[place] * probability;
                }
            }
        }
        for (class, probabilities) in level.classes.iter().zip(by_class) {
            match class.level {
                Some(inside) => reaching[inside] = probabilities,
                None => chances.push((class.folder.clone(), probabilities)),
            }
        }
    }
    chances
}

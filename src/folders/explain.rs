//! Why a document goes where it goes: its words at each level, and the filed documents most like it.

use super::model::{Decision, Policy, lossy};
use super::sorter::Sorter;
use super::study::list_tree;
use crate::corpus::cache::Cache;
use crate::corpus::files::BATCH;
use crate::rank::{Reasons, similar_documents};
use crate::settings::Settings;
use crate::text::{Terms, Text, WordCollector};
use crate::vector::{Counts, Fields};
use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;
use std::path::PathBuf;

pub struct Explanation {
    pub decision: Decision,
    /// One for each choice on the way to the best guess.
    pub levels: Vec<LevelReasons>,
}

#[derive(Serialize)]
pub struct LevelReasons {
    #[serde(serialize_with = "lossy")]
    pub folder: PathBuf,
    /// Of the path down to `folder`.
    pub confidence: f32,
    #[serde(flatten)]
    pub reasons: Reasons,
}

#[derive(Serialize)]
pub struct Similar {
    /// Relative to the tree.
    #[serde(serialize_with = "lossy")]
    pub file: PathBuf,
    pub similarity: f32,
}

impl Sorter {
    pub fn explain(&self, text: Text, policy: &Policy) -> Result<Explanation> {
        let model = self.model();
        let (terms, counts) = model.count(&[text]);
        let decision = model.decide(&counts, &[0], policy)?.swap_remove(0);
        let levels = decision.path.iter().filter_map(|step| {
            let level = &model.levels[step.level];
            let reasons = level.classifier.as_ref()?.reasons(&terms, &counts, 0, step.class);
            Some(LevelReasons {
                folder: level.classes[step.class].folder.clone(),
                confidence: step.confidence,
                reasons,
            })
        });
        Ok(Explanation { levels: levels.collect(), decision })
    }

    /// The filed documents most like this text, among those that the cache holds.
    pub fn similar(&self, text: Text, settings: &Settings, top: usize) -> Result<Vec<Similar>> {
        let (cache, rules) = (Cache::for_tree(self.tree(), &settings.reading()), &self.model().common.rules);
        let paths: Vec<PathBuf> =
            list_tree(self.tree(), settings)?.documents().map(|(folder, name)| folder.path.join(name)).collect();
        let (mut words, mut files) = (WordCollector::new(&rules.patterns), Vec::new());
        for paths in paths.chunks(BATCH) {
            let cached: Vec<(&PathBuf, String)> =
                paths.par_iter().filter_map(|path| Some((path, cache.text_of(&self.tree().join(path))?))).collect();
            words.add(&cached.iter().map(|(_, body)| body.as_str().into()).collect::<Vec<_>>());
            files.extend(cached.into_iter().map(|(path, _)| path));
        }
        words.add(&[text]);
        let counts = Counts::new(&Terms::new(words.finish(), rules), Fields::STEMS);
        Ok(similar_documents(&counts, top)
            .iter()
            .map(|near| Similar { file: files[near.index()].clone(), similarity: near.value })
            .collect())
    }
}

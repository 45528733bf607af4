//! A tree's or a corpus's vectors in LIBSVM's sparse format. Labels and features are numbered from 1.

use crate::corpus::Prepared;
use crate::corpus::tagged::LeftOut;
use crate::corpus::tree::{Filed, Unlearnt};
use crate::folders::Study;
use crate::folders::model::FolderModel;
use crate::keywords::{KeywordModel, read_corpus};
use crate::progress::Progress;
use crate::rank::Job;
use crate::settings::Settings;
use crate::store::Loading;
use crate::text::{Terms, Words};
use crate::vector::{Counts, Entry, Space, Sparse};
use anyhow::{Context, Result, ensure};
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

pub struct Dataset {
    vectors: Sparse,
    /// Documents by labels. A label that the model lacks is left out, and a document with none gets 0.
    labels: Sparse,
}

fn label(id: usize) -> Entry {
    Entry::new(id, 1.0)
}

impl Dataset {
    fn fitted(words: Words, labels: Sparse, settings: &Settings, job: Job) -> Result<Dataset> {
        let (learning, all) = (settings.learning(job), labels.all_rows());
        let counts = Prepared::new(words, learning, job)?.counts;
        let space = Space::fit(&counts, &all, (job == Job::Folders).then_some(&labels), learning.rank.weighting);
        Ok(Dataset { vectors: space.vectors(&counts, &all), labels })
    }

    pub fn of_tree(
        tree: &Path,
        model: Option<&Path>,
        settings: &Settings,
        progress: &Progress,
    ) -> Result<(Dataset, Vec<Unlearnt>)> {
        let model = model.map(|model| FolderModel::load(model, Loading::Mapped)).transpose()?;
        let mut settings = settings.clone();
        model
            .iter()
            .for_each(|model| settings.folders.learning.text.patterns = model.common.rules.patterns.clone().into());
        let corpus = Study::read(tree, &settings, progress)?.corpus;
        ensure!(!corpus.documents.is_empty(), "{} has no documents in class folders", tree.display());
        let labelled = |classes: &[&Path]| {
            let class_of = |filed: &Filed| classes.iter().position(|class| filed.class.starts_with(class)).map(label);
            Sparse::from_rows(classes.len(), corpus.documents.iter().map(class_of))
        };
        let Some(model) = model else {
            let tops: BTreeSet<&Path> =
                corpus.documents.iter().filter_map(|filed| filed.class.iter().next().map(Path::new)).collect();
            let labels = labelled(&Vec::from_iter(tops));
            return Ok((Dataset::fitted(corpus.words, labels, &settings, Job::Folders)?, corpus.unlearnt));
        };
        let root = &model.levels[0];
        let space = root
            .classifier
            .as_ref()
            .context("the model's tree has one top folder; name that folder as the model")?
            .ranker()
            .space();
        let labels = labelled(&root.classes.iter().map(|class| &*class.folder).collect::<Vec<_>>());
        let counts = Counts::new(&Terms::new(corpus.words, &model.common.rules), model.common.fields);
        Ok((Dataset { vectors: space.vectors(&counts, &labels.all_rows()), labels }, corpus.unlearnt))
    }

    pub fn of_corpus(
        corpus: &Path,
        model: Option<&Path>,
        settings: &Settings,
        progress: &Progress,
    ) -> Result<(Dataset, LeftOut)> {
        let Some(model) = model else {
            let corpus = read_corpus(corpus, settings, progress)?;
            return Ok((Dataset::fitted(corpus.words, corpus.labels, settings, Job::Keywords)?, corpus.left_out));
        };
        let model = KeywordModel::load(model, Loading::Mapped)?;
        let space = model.ranker()?.space();
        let corpus = read_corpus(corpus, &model.applied_to(settings), progress)?;
        let numbers = model.labels().numbers_of(&corpus.concepts);
        let renumbered =
            corpus.labels.iter().map(|given| given.iter().filter_map(|given| numbers[given.index()]).map(label));
        let labels = Sparse::from_rows(model.labels().count(), renumbered);
        let (_, counts) = model.count(Terms::new(corpus.words, model.rules()))?;
        Ok((Dataset { vectors: space.vectors(&counts, &labels.all_rows()), labels }, corpus.left_out))
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        for (labels, vector) in self.labels.iter().zip(self.vectors.iter()) {
            let labels: Vec<String> = labels.iter().map(|label| (label.id + 1).to_string()).collect();
            write!(out, "{}", if labels.is_empty() { "0".to_owned() } else { labels.join(",") })?;
            let mut vector = vector.to_vec();
            vector.sort_unstable_by_key(|entry| entry.id);
            vector.iter().try_for_each(|entry| write!(out, " {}:{}", entry.id + 1, entry.value))?;
            writeln!(out)?;
        }
        Ok(())
    }
}

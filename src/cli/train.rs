//! `docsort train`: its flags, and which job they ask for.

mod keywords;
mod tree;

use super::opensearch::OpenSearchFlags;
use super::options::{Global, LearnFlags};
use super::output::{Outcome, shown};
use crate::keywords::opensearch::{self, Location};
use crate::progress::Progress;
use crate::rank::{Job, Method};
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};

/// Learn a tree of class folders, or a keyword model from tagged documents
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  docsort train ~/Documents\n  docsort train corpus.jsonl --vocab subjects.tsv --model legal.trn"
)]
pub struct Args {
    /// A tree of class folders, or a keyword corpus [default: the current folder]
    #[arg(value_name = "TREE|CORPUS")]
    subject: Option<PathBuf>,
    /// The keyword model to write
    #[arg(long)]
    model: Option<PathBuf>,
    /// List the classes and what is skipped, and write nothing
    #[arg(long, conflicts_with = "opensearch")]
    dry_run: bool,
    #[command(flatten)]
    learn: LearnFlags,
    #[command(flatten)]
    search: OpenSearchFlags,
    /// How many shards the loaded index has [default: the cluster's choice]
    #[arg(long, value_name = "N", requires_all = ["opensearch", "subject"], help_heading = "OpenSearch")]
    shards: Option<u32>,
}

pub fn run(args: Args, global: &Global) -> Result<Outcome> {
    if let Some(location) = args.search.location()? {
        return train_in_opensearch(args, &location, global);
    }
    let subject = args.subject.as_deref().unwrap_or(Path::new("."));
    let (job, settings) = args.learn.resolve(subject, global)?;
    if job == Job::Keywords {
        let learn = || crate::keywords::train(subject, &settings, &Progress::on_terminal());
        return keywords::run(learn, args.model.as_deref(), &settings, args.dry_run, global.json);
    }
    ensure!(
        args.model.is_none(),
        "a tree keeps its models in its folders; drop --model, or add --keywords if {} is a keyword corpus",
        shown(subject)
    );
    if args.subject.is_none() {
        let here = subject.canonicalize()?;
        let is_home = dirs::home_dir().and_then(|home| home.canonicalize().ok()).is_some_and(|home| home == here);
        ensure!(
            !is_home && here.parent().is_some(),
            "{0} is too wide to be a tree by accident; if you mean it, run `docsort train {0}`",
            shown(&here)
        );
    }
    tree::run(subject, &settings, args.dry_run, global.json)
}

fn train_in_opensearch(mut args: Args, location: &Location, global: &Global) -> Result<Outcome> {
    args.learn.method.method.get_or_insert(Method::Knn);
    let model = args.model.as_deref();
    let Some(corpus) = &args.subject else {
        let settings = args.learn.settings(model.unwrap_or(Path::new(".")), Job::Keywords, global)?;
        let attach = || opensearch::attach(location, args.search.fields(), &settings);
        return keywords::run(attach, model, &settings, false, global.json);
    };
    let (job, settings) = args.learn.resolve(corpus, global)?;
    ensure!(job == Job::Keywords, "OpenSearch serves keyword models; add --keywords if {} is a corpus", shown(corpus));
    ensure!(
        !args.search.names_fields(),
        "--text-field and --label-field are for an index that you already have; drop them, or the corpus"
    );
    let load = || opensearch::load(corpus, location, args.shards, &settings, &Progress::on_terminal());
    keywords::run(load, model, &settings, false, global.json)
}

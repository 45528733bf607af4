//! `docsort eval`.

pub mod show;

use super::omitted::warn_of_omitted;
use super::opensearch::OpenSearchFlags;
use super::options::{Global, LearnFlags};
use super::output::{Outcome, shown, warn};
use crate::eval::page::Page;
use crate::eval::{self, Compare, Material, Split};
use crate::progress::Progress;
use crate::rank::Job;
use crate::store::Loading;
use anyhow::{Result, ensure};
use show::ReportFlag;
use std::path::PathBuf;

/// Score a model on labelled documents; with no model, hold some documents out and train on the rest
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  docsort eval ~/Documents --report report.html\n  docsort eval test.jsonl --model legal.trn"
)]
pub struct Args {
    /// A tree of class folders, or a keyword corpus
    #[arg(value_name = "TREE|CORPUS", default_value = ".")]
    subject: PathBuf,
    /// The trained tree or the keyword model to score
    #[arg(long, value_name = "TREE|MODEL", conflicts_with_all = ["split", "folds", "seed", "learning_curve"])]
    model: Option<PathBuf>,
    /// Which documents are held out
    #[arg(long, default_value = "random")]
    split: Split,
    /// Hold out each of this many parts in turn
    #[arg(long, value_name = "N", conflicts_with = "split", value_parser = clap::value_parser!(u16).range(2..=100))]
    folds: Option<u16>,
    /// Also show the score against the number of examples
    #[arg(long)]
    learning_curve: bool,
    /// Draw a learning curve for each value of these settings
    #[arg(long, value_name = "SETTING", value_delimiter = ',', requires = "learning_curve")]
    compare: Vec<Compare>,
    #[command(flatten)]
    scoring: ScoringFlags,
    #[command(flatten)]
    report: ReportFlag,
    #[command(flatten)]
    learn: LearnFlags,
    #[command(flatten)]
    search: OpenSearchFlags,
}

/// The flags that `eval` and `tune` share.
#[derive(clap::Args)]
pub struct ScoringFlags {
    /// Another number gives another split
    #[arg(long, default_value_t = 0, value_name = "N")]
    pub seed: u64,
    /// How many keywords a document gets
    #[arg(long, default_value_t = 10, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    pub top: u16,
}

pub fn run(args: Args, global: &Global) -> Result<Outcome> {
    let (subject, progress) = (&args.subject, Progress::on_terminal());
    let (top, seed) = (args.scoring.top.into(), args.scoring.seed);
    let (job, settings) = args.learn.resolve(subject, global)?;
    args.report.check()?;
    let score_keywords = |model| {
        let model = args.search.open_model(model, Loading::Mapped, &settings)?;
        eval::keywords::score_model(subject, &model, &settings, top, &progress)
    };
    let (evaluation, some_failed) = if args.search.is_given() {
        ensure!(job == Job::Keywords, "OpenSearch serves keywords only, and {} is a tree", shown(subject));
        ensure!(
            args.folds.is_none() && !args.learning_curve,
            "an index is scored as it is; drop --folds and --learning-curve"
        );
        let (evaluation, omitted) = score_keywords(args.model.as_deref())?;
        progress.clear();
        (evaluation, warn_of_omitted(subject, &omitted))
    } else if let Some(model) = &args.model {
        if let Some(flag) = toml::Table::try_from(&args.learn.method)?.keys().next() {
            anyhow::bail!("a model keeps the settings that it was trained with; drop --{flag} or --model");
        }
        ensure!(
            !model.exists() || model.is_dir() == (job == Job::Folders),
            "a tree is scored with a trained tree, and a keyword corpus with a keyword model; \
             add --keywords if the documents' folder is a keyword corpus"
        );
        let (evaluation, omitted) = match job {
            Job::Folders => eval::folders::score_model(subject, model, &settings, &progress)?,
            Job::Keywords => score_keywords(Some(model))?,
        };
        progress.clear();
        if subject.canonicalize()? == model.canonicalize()? {
            warn("the model learnt from these documents, so it scores too well; drop --model for a fair figure");
        }
        (evaluation, warn_of_omitted(subject, &omitted))
    } else {
        let (material, omitted) = Material::read(subject, job, &settings, top, &progress)?;
        progress.clear();
        let some_failed = warn_of_omitted(subject, &omitted);
        let split = args.folds.map_or(args.split, |folds| Split::Folds(folds.into()));
        let mut evaluation = eval::evaluate(&material, &settings, split, seed, &progress)?;
        if args.learning_curve {
            evaluation.curves = eval::learning_curves(&material, &settings, (split, seed), &args.compare, &progress)?;
        }
        progress.clear();
        (evaluation, some_failed)
    };
    let page = Page::of(&evaluation);
    args.report.write(&page, subject, &settings)?;
    show::print(&page, global.json.then(|| evaluation.to_json()), show::BRIEF)?;
    Ok(Outcome::partly_if(some_failed))
}

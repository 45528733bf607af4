//! `docsort tune`.

use super::eval::ScoringFlags;
use super::eval::show::{self, ReportFlag};
use super::omitted::warn_of_omitted;
use super::options::{Global, LearnFlags};
use super::output::{Outcome, note, shown};
use crate::eval::Material;
use crate::eval::page::Page;
use crate::eval::tune::{self, Plan};
use crate::progress::Progress;
use crate::settings::{Settings, file_near};
use anyhow::{Context, Result};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Compare the methods and search their settings; a setting that is given as a flag is not searched
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  docsort tune ~/Documents --save\n  docsort tune corpus.jsonl --method knn --time-limit 2m"
)]
pub struct Args {
    /// A tree of class folders, or a keyword corpus
    #[arg(value_name = "TREE|CORPUS", default_value = ".")]
    subject: PathBuf,
    /// Write the winning settings to svmconfig.toml, or to the file of --config
    #[arg(long)]
    save: bool,
    /// Start no trial after this long, such as 90 (seconds), 5m or 1h
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time_limit: Option<Duration>,
    /// Run every trial on all the documents, instead of a sample of a large collection
    #[arg(long)]
    thorough: bool,
    #[command(flatten)]
    scoring: ScoringFlags,
    #[command(flatten)]
    report: ReportFlag,
    #[command(flatten)]
    learn: LearnFlags,
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().or_else(|| text.parse().ok().map(|time: jiff::SignedDuration| time.as_secs_f64()));
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("it must be a time such as 90, 5m or 1h")
}

pub fn run(args: Args, global: &Global) -> Result<Outcome> {
    let deadline = args.time_limit.and_then(|limit| Instant::now().checked_add(limit));
    let (subject, progress) = (&args.subject, Progress::on_terminal());
    let (job, settings) = args.learn.resolve(subject, global)?;
    let file = global.config.clone().unwrap_or_else(|| file_near(subject));
    args.report.check()?;
    if args.save {
        tune::check_saveable(&file)?;
    }
    let without_flags = if file.exists() { Settings::read(&file)? } else { Settings::default() };
    let flags = [tune::changes(&without_flags, &settings, job)?, toml::Table::try_from(&args.learn.method)?];
    let fixed = flags.into_iter().flatten().map(|(key, _)| key).collect();

    let (material, omitted) = Material::read(subject, job, &settings, args.scoring.top.into(), &progress)?;
    progress.clear();
    let some_failed = warn_of_omitted(subject, &omitted);
    let on_interrupt = || {
        if INTERRUPTED.swap(true, Relaxed) {
            std::process::exit(2);
        }
    };
    ctrlc::set_handler(on_interrupt).context("cannot listen for Ctrl-C")?;
    note("Searching. Ctrl-C ends with the best so far; a second one quits at once.");
    let plan = Plan { fixed, seed: args.scoring.seed, thorough: args.thorough, deadline, interrupted: &INTERRUPTED };
    let tuning = tune::tune(&material, &settings, &plan, &progress)?;
    progress.clear();

    // The files come first, since a closed pipe ends the printing; and a search is printed even if they fail.
    let mut whole = Page::of_tuning(&tuning);
    whole.sections.extend(Page::of(&tuning.evaluation).sections);
    let saved = args.save.then(|| tune::save(&file, &tuning.settings, job)).transpose();
    let reported = args.report.write(&whole, subject, &settings);
    let printed = show::print(&Page::of_tuning(&tuning), global.json.then(|| tuning.to_json()), show::BRIEF);
    if saved?.is_some() {
        note(format_args!("Saved the winner in {}; the next `docsort train` uses it.", shown(&file)));
    }
    reported.and(printed).map(|()| Outcome::partly_if(some_failed))
}

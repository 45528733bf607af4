//! `docsort watch`.

use super::answers::Printer;
use super::classify::SortFlags;
use super::omitted::warn_of_unlearnt;
use super::options::Global;
use super::output::{Outcome, counted, note, shown, stdout, warn};
use crate::folders::watch::{Bell, News, Timing, watch};
use anyhow::{Context, Result};
use std::{io::Write, time::Duration};

/// Sort files as they finish arriving, and train again when the tree changes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  docsort watch ~/Scans --into ~/Documents")]
pub struct Args {
    #[command(flatten)]
    sort: SortFlags,
    /// A file is finished once it has not changed for this long
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    settle: Duration,
    /// Also look this often, for files written from another machine and for changes to the tree
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    interval: Duration,
    /// Never train; a model that `docsort train` writes is still taken up
    #[arg(long)]
    no_train: bool,
}

fn seconds(text: &str) -> Result<Duration, String> {
    let value = text.parse().ok().filter(|value| (0.01..=86_400.0).contains(value));
    value.map(Duration::from_secs_f64).ok_or_else(|| "it must be a number of seconds from 0.01 to 86400".to_owned())
}

pub fn run(args: Args, global: &Global) -> Result<Outcome> {
    let (site, settings) = args.sort.resolve(global)?;
    let (bell, inbox) = (Bell::default(), &args.sort.inbox);
    let stopper = bell.clone();
    // A second signal does not wait for the batch. The journal makes that safe.
    let stop = move || {
        if !stopper.stop() {
            std::process::exit(1)
        }
    };
    ctrlc::set_handler(stop).context("cannot listen for signals")?;

    let printer = Printer { inbox, start: &site.start, json: global.json };
    let (mut moved, mut written) = (0, Ok(()));
    let mut tell = |news: News| match news {
        News::Started => note(format_args!("Watching {}. Ctrl-C stops.", shown(inbox))),
        News::Sorted(answers) => {
            moved += answers.iter().filter(|answer| answer.planned().is_some()).count();
            let mut out = stdout();
            if let Err(error) = printer.files(&mut out, answers).and_then(|()| out.flush()) {
                written = Err(error);
                bell.stop();
            }
        }
        News::Trained(report) => {
            warn_of_unlearnt(args.sort.whole_tree(&site), &report.unlearnt);
            report.warnings.iter().for_each(warn);
            note(format_args!("The tree has changed: trained again on {}.", counted(report.documents, "document")));
        }
        News::Trouble(error) => warn(format_args!("{error:#}")),
    };
    let timing = Timing { settle: args.settle, interval: args.interval };
    watch(args.sort.sorting(&site, &settings), timing, !args.no_train, &bell, &mut tell)?;
    note(format_args!("Stopped after moving {}.", counted(moved, "file")));
    written?;
    Ok(Outcome::Done)
}

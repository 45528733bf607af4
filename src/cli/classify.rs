//! `docsort classify`.

use super::answers::Printer;
use super::options::{Global, probability};
use super::output::{Outcome, WAIT, counted, note, quoted, shown, stdout, warn};
use crate::folders::classify::{Answer, Candidates, Reason, Site, Sorting};
use crate::folders::moving::Mover;
use crate::folders::{self, Sorter};
use crate::progress::Progress;
use crate::settings::Settings;
use crate::store::Loading;
use anyhow::{Result, ensure};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

/// The flags that `classify` and `watch` share.
#[derive(clap::Args)]
pub struct SortFlags {
    /// The folder whose loose files are sorted
    #[arg(default_value = ".")]
    pub inbox: PathBuf,
    /// The trained tree that they go to [default: INBOX itself]
    #[arg(long, value_name = "TREE")]
    pub into: Option<PathBuf>,
    /// Give every readable file its likeliest final folder, however unsure, and move duplicates too
    #[arg(long, conflicts_with = "min_confidence")]
    all: bool,
    /// Go down while the probability is at least this, from 0 to 1 [default: chosen by training]
    #[arg(long, value_name = "P", value_parser = probability)]
    min_confidence: Option<f32>,
}

impl SortFlags {
    pub fn resolve(&self, global: &Global) -> Result<(Site, Settings)> {
        let site = Site::find(&self.inbox, self.into.as_deref())?;
        let settings = global.settings(self.whole_tree(&site))?;
        Ok((site, settings))
    }

    /// As the user spelt it, unless they named only a part.
    pub fn whole_tree<'a>(&'a self, site: &'a Site) -> &'a Path {
        if site.start.as_os_str().is_empty() { self.into.as_ref().unwrap_or(&self.inbox) } else { &site.roots.tree }
    }

    pub fn sorting<'a>(&self, site: &'a Site, settings: &'a Settings) -> Sorting<'a> {
        Sorting { site, settings, all: self.all, min_confidence: self.min_confidence }
    }
}

/// Move the loose files of a folder down a trained tree
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  docsort classify ~/Downloads --into ~/Documents --dry-run\n  \
    docsort classify ~/Downloads --into ~/Documents\n  docsort classify ~/Documents")]
pub struct Args {
    #[command(flatten)]
    sort: SortFlags,
    /// Show where each file would go, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask, even on the first run in this inbox
    #[arg(long, short)]
    yes: bool,
}

pub fn run(args: Args, global: &Global) -> Result<Outcome> {
    let (site, settings) = args.sort.resolve(global)?;
    let (inbox, tree, sorting) = (&args.sort.inbox, args.sort.whole_tree(&site), args.sort.sorting(&site, &settings));
    let sorter = Sorter::open(tree, &settings, Loading::Mapped)?;
    let mut mover = (!args.dry_run).then(|| Mover::open(inbox, settings.access(), WAIT)).transpose()?;
    let plan = || {
        let Candidates { items, filed } = Candidates::of(&site.roots.inbox)?;
        anyhow::Ok((sorting.plan(&sorter, items, |_, _| None, &Progress::on_terminal())?, filed))
    };
    let (planned, is_stale) = rayon::join(plan, || folders::is_stale(&sorter, &settings));
    let (mut answers, filed) = planned?;
    let printer = Printer { inbox, start: &site.start, json: global.json };
    let moving = |answers: &[Answer]| answers.iter().filter_map(Answer::planned).count();

    let mut is_shown = false;
    if let Some(mover) = &mut mover {
        let (planned, on_terminal) = (moving(&answers), io::stdin().is_terminal() && io::stderr().is_terminal());
        if planned > 0 && on_terminal && !args.yes && mover.is_first_run()? {
            Printer { json: false, ..printer }.files(&mut io::stderr(), &answers)?;
            ensure!(agrees(&format!("Move {}?", counted(planned, "file")))?, "nothing was moved");
            is_shown = !global.json && io::stdout().is_terminal();
        }
        sorting.carry_out(mover, &mut answers)?;
        is_shown &= moving(&answers) == planned;
        if !answers.is_empty() {
            sorting.save_predictions(&answers).unwrap_or_else(|error| warn(format_args!("{error:#}")));
        }
    }
    // A pager that holds up the output must not hold up other runs.
    drop(mover);

    let mut out = stdout();
    if !is_shown {
        printer.files(&mut out, &answers)?;
    }
    if !global.json {
        printer.summary(&mut out, &answers, args.dry_run)?;
    }
    out.flush()?;
    if filed > 0 {
        note(format_args!(
            "{} is a class of a trained tree, so the {} filed in it stayed. To make it an inbox, rename it Inbox or \
             list it in skip_folders, and train again.",
            shown(inbox),
            counted(filed, "document")
        ));
    }
    if is_stale {
        note(format_args!("The model is stale: the tree has changed since. Run `docsort train {}`.", quoted(tree)));
    }
    Ok(Outcome::partly_if(answers.iter().filter_map(Answer::reason).any(Reason::is_error)))
}

fn agrees(question: &str) -> io::Result<bool> {
    write!(io::stderr(), "{question} [y/N] ")?;
    let mut reply = String::new();
    io::stdin().read_line(&mut reply)?;
    Ok(["y", "yes"].contains(&&*reply.trim().to_lowercase()))
}

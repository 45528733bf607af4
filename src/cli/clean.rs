//! `docsort clean`.

use super::options::Global;
use super::output::{Outcome, WAIT, counted, json_line, shown, stdout, warn};
use crate::folders::housekeeping::Leftovers;
use anyhow::Result;
use serde_json::json;
use std::{io::Write, path::PathBuf};

/// Remove the models and predictions that docsort wrote in a tree, and its cache
#[derive(clap::Args)]
#[command(visible_alias = "cleandtc", after_help = "Example:\n  docsort clean ~/Documents --dry-run")]
pub struct Args {
    /// A tree, or an inbox
    #[arg(default_value = ".")]
    tree: PathBuf,
    /// List what would be removed
    #[arg(long)]
    dry_run: bool,
    /// Also remove the history of moves, after which they cannot be undone
    #[arg(long)]
    history: bool,
}

pub fn run(args: Args, global: &Global) -> Result<Outcome> {
    let found = Leftovers::find(&args.tree, args.history)?;
    let paths: Vec<&PathBuf> = found.files.iter().chain(&found.history).chain(&found.cache).collect();
    let answers = if args.dry_run { paths.iter().map(|_| Ok(())).collect() } else { found.remove(WAIT) };
    let failures = || found.unreadable.iter().chain(answers.iter().filter_map(|answer| answer.as_ref().err()));
    failures().for_each(|error| warn(format_args!("{error:#}")));

    let gone: Vec<_> =
        paths.into_iter().zip(&answers).filter(|(_, answer)| answer.is_ok()).map(|(path, _)| path).collect();
    let mut out = stdout();
    for path in &gone {
        if global.json {
            json_line(&mut out, &json!({"file": path.to_string_lossy(), "removed": !args.dry_run}))?;
        } else {
            writeln!(out, "{}", shown(path))?;
        }
    }
    if !global.json {
        let with_cache = found.cache.is_some() && found.cache.as_ref() == gone.last().copied();
        writeln!(
            out,
            "{} {}{}.",
            if args.dry_run { "Would remove" } else { "Removed" },
            counted(gone.len() - usize::from(with_cache), "file"),
            if with_cache { " and the cache" } else { "" }
        )?;
    }
    out.flush()?;
    Ok(Outcome::partly_if(failures().next().is_some()))
}

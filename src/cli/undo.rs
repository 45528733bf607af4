//! `docsort undo`.

use super::log::origin;
use super::options::Global;
use super::output::{Outcome, WAIT, counted, escaped, json_line, local_time, quoted, shown, stdout, warn};
use crate::folders::moving::{History, Mover, Obstacle, Selection, Undone, preview_undo};
use anyhow::{Result, bail};
use serde_json::json;
use std::{io::Write, path::PathBuf};

/// Put back the last batch of moves, or one file; again for the batch before
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  docsort undo ~/Downloads\n  docsort undo ~/Downloads --file bill.pdf")]
pub struct Args {
    /// The folder that the files came from
    #[arg(default_value = ".")]
    inbox: PathBuf,
    /// Only this file, from whichever batch moved it last: its old name, or where it is now
    #[arg(long, value_name = "NAME")]
    file: Option<PathBuf>,
    /// Where the tree is now, if it has been moved without the inbox
    #[arg(long, value_name = "TREE")]
    into: Option<PathBuf>,
    /// Show what would go back, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: Args, global: &Global) -> Result<Outcome> {
    let (selection, tree) = (args.file.as_deref().map_or(Selection::LastBatch, Selection::File), args.into.as_deref());
    let undone = if args.dry_run {
        preview_undo(&History::read(&args.inbox, tree)?, selection)?
    } else {
        Mover::reopen(&args.inbox, tree, WAIT)?.map(|mut mover| mover.undo(selection)).transpose()?.flatten()
    };
    let (Some(Undone { files, time, .. }), inbox) = (undone, quoted(&args.inbox)) else {
        match &args.file {
            Some(file) => {
                bail!("there is no move of {} to undo; `docsort log {}` lists them", shown(file), quoted(&args.inbox))
            }
            None => {
                bail!("there is nothing to undo in {}; name the folder that the files came from", shown(&args.inbox))
            }
        }
    };

    let mut out = stdout();
    for (done, verdict) in &files {
        let (place, obstacle) = (done.destination(), verdict.as_ref().err());
        if global.json {
            obstacle.inspect(|obstacle| warn(format_args!("{}: {obstacle}", shown(&place))));
            let line = json!({
                "file": origin(done, &args.inbox).to_string_lossy(),
                "from": place.to_string_lossy(),
                "reason": obstacle.map(Obstacle::code),
            });
            json_line(&mut out, &line)?;
        } else if let Some(obstacle) = obstacle {
            writeln!(out, "{} is left: {}", shown(&place), escaped(obstacle))?;
        } else {
            writeln!(out, "{} -> {}", shown(&place), shown(&origin(done, &args.inbox)))?;
        }
    }
    let left = files.iter().filter(|(_, verdict)| verdict.is_err()).count();
    if !global.json {
        let verb = if args.dry_run { "Would put" } else { "Put" };
        writeln!(out, "\n{verb} back {}, sorted {}.", counted(files.len() - left, "file"), local_time(time)?)?;
        if left > 0 && !args.dry_run {
            writeln!(out, "Left {}. To try one again: docsort undo {inbox} --file NAME", counted(left, "file"))?;
        }
    }
    out.flush()?;
    Ok(Outcome::partly_if(left > 0))
}

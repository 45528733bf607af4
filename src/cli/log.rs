//! `docsort log`.

use super::options::Global;
use super::output::{Outcome, counted, json_line, local_time, shown, stdout};
use crate::folders::moving::{History, Move, Source, State};
use anyhow::Result;
use jiff::Timestamp;
use serde_json::json;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Say what went where, and when
#[derive(clap::Args)]
#[command(after_help = "Example:\n  docsort log ~/Downloads | grep -i invoice")]
pub struct Args {
    /// The folder that the files came from
    #[arg(default_value = ".")]
    inbox: PathBuf,
    /// Only the latest batches
    #[arg(long, value_name = "N")]
    last: Option<usize>,
}

pub fn run(args: Args, global: &Global) -> Result<Outcome> {
    let mut batches = History::read(&args.inbox, None)?.batches;
    batches.iter_mut().for_each(|batch| batch.moves.retain(|(_, state)| *state != State::Failed));
    batches.retain(|batch| !batch.moves.is_empty());
    let mut out = stdout();
    if batches.is_empty() && !global.json {
        writeln!(out, "docsort has moved nothing from {}.", shown(&args.inbox))?;
    }
    for (number, batch) in (1..).zip(&batches).skip(args.last.map_or(0, |last| batches.len().saturating_sub(last))) {
        let time = Timestamp::try_from(batch.time)?.to_string();
        if !global.json {
            let files = counted(batch.moves.len(), "file");
            writeln!(out, "{}  batch {number}: {files} into {}", local_time(batch.time)?, shown(batch.tree()))?;
        }
        for (done, state) in &batch.moves {
            if global.json {
                let line = json!({
                    "batch": number,
                    "time": time,
                    "file": origin(done, &args.inbox).to_string_lossy(),
                    "tree": batch.tree().to_string_lossy(),
                    "folder": done.to.folder.to_string_lossy(),
                    "name": done.document.new.to_string_lossy(),
                    "parked": done.to.parked,
                    "undone": *state == State::PutBack,
                });
                json_line(&mut out, &line)?;
                continue;
            }
            let remark = match state {
                State::PutBack => " (put back)",
                State::Left => " (could not be put back)",
                _ if done.to.parked => " (parked)",
                _ => "",
            };
            writeln!(out, "  {} -> {}{remark}", shown(&origin(done, Path::new(""))), shown(&done.destination()))?;
        }
    }
    out.flush()?;
    Ok(Outcome::Done)
}

/// Where a document came from: in the inbox as the user spelt it, or relative to the tree.
pub fn origin(done: &Move, inbox: &Path) -> PathBuf {
    match &done.source {
        Source::Inbox => inbox.strip_prefix(".").unwrap_or(inbox).join(&done.document.old),
        Source::Tree(folder) => folder.join(&done.document.old),
    }
}

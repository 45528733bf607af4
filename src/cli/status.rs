//! `docsort status`.

use super::options::Global;
use super::output::{Outcome, counted, json_line, local_time, quoted, stdout};
use super::quality::{classes_json, describe_quality};
use crate::folders::{self, Changes};
use anyhow::Result;
use jiff::Timestamp;
use serde_json::json;
use std::{io::Write, path::PathBuf};

/// Say when a tree was trained, on what, how good it is, and what has changed since
#[derive(clap::Args)]
#[command(after_help = "Example:\n  docsort status ~/Documents")]
pub struct Args {
    /// A trained tree
    #[arg(default_value = ".")]
    tree: PathBuf,
}

pub fn run(args: Args, global: &Global) -> Result<Outcome> {
    let status = folders::status(&args.tree, &global.settings(&args.tree)?)?;
    let mut out = stdout();
    if global.json {
        let line = json!({
            "trained_at": Timestamp::try_from(status.trained_at)?.to_string(),
            "documents": status.documents,
            "language": status.language,
            "method": status.method,
            "stale": status.is_stale(),
            "changes": status.changes,
            "estimate": status.estimate,
            "classes": classes_json(&status.classes),
        });
        json_line(&mut out, &line)?;
    } else {
        writeln!(
            out,
            "Trained {} on {} in {} ({}, {}).",
            local_time(status.trained_at)?,
            counted(status.documents, "document"),
            counted(status.classes.len(), "folder"),
            status.language.name(),
            status.method,
        )?;
        describe_quality(&mut out, &status.classes, status.estimate)?;
        match status.changes {
            None => writeln!(out, "The models were not trained in this folder, so changes cannot be listed.")?,
            Some(Changes { added, removed, changed, moved, placed }) if status.is_stale() => writeln!(
                out,
                "The model is stale: {added} added, {removed} removed, {changed} changed, {moved} moved, {placed} placed by docsort. \
                 Run `docsort train {}`.",
                quoted(&args.tree)
            )?,
            Some(Changes { placed: 0, .. }) => writeln!(out, "The model is up to date.")?,
            Some(Changes { placed, .. }) => {
                writeln!(out, "The model is up to date; docsort has placed {} since.", counted(placed, "file"))?
            }
        }
    }
    out.flush()?;
    Ok(Outcome::Done)
}

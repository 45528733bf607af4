//! `docsort check`.

use super::omitted::warn_of_unlearnt;
use super::options::Global;
use super::output::{Outcome, counted, json_line, note, shown, stdout, table};
use crate::folders::{self, Suspect};
use crate::progress::Progress;
use anyhow::Result;
use serde_json::json;
use std::{io::Write, path::PathBuf};

/// List the filed documents that look misfiled, worst first. Moves nothing
#[derive(clap::Args)]
#[command(after_help = "Example:\n  docsort check ~/Documents --top 20")]
pub struct Args {
    /// A tree of class folders
    #[arg(default_value = ".")]
    tree: PathBuf,
    /// List at most this many
    #[arg(long, value_name = "N")]
    top: Option<usize>,
}

pub fn run(args: Args, global: &Global) -> Result<Outcome> {
    let report = folders::check(&args.tree, &global.settings(&args.tree)?, &Progress::on_terminal())?;
    let some_failed = warn_of_unlearnt(&args.tree, &report.unlearnt);
    let suspects = report.suspects.iter().take(args.top.unwrap_or(usize::MAX));
    let mut out = stdout();
    if global.json {
        for Suspect { file, likely, confidence, own_confidence } in suspects {
            let line = json!({
                "file": args.tree.join(file).to_string_lossy(),
                "filed_in": file.parent().unwrap_or(file).to_string_lossy(),
                "folder": likely.to_string_lossy(),
                "confidence": confidence,
                "own_confidence": own_confidence,
            });
            json_line(&mut out, &line)?;
        }
    } else if !report.suspects.is_empty() {
        let row =
            |suspect: &Suspect| [shown(&suspect.file), shown(&suspect.likely), format!("{:.2}", suspect.confidence)];
        writeln!(out, "{}", table(&["file", "looks like", "confidence"], suspects.map(row)))?;
    }
    out.flush()?;
    note(format_args!(
        "{} of {} may be misfiled. Nothing was moved.",
        report.suspects.len(),
        counted(report.documents, "document")
    ));
    Ok(Outcome::partly_if(some_failed))
}

//! `docsort train` for a keyword corpus.

use crate::cli::omitted::warn_of_left_out;
use crate::cli::output::{Outcome, counted, json_line, stdout, warn};
use crate::keywords::{KeywordModel, KeywordReport};
use crate::rank::UNCONVERGED;
use crate::settings::Settings;
use crate::store;
use anyhow::{Context, Result};
use serde_json::json;
use std::{io::Write, path::Path};

/// Checks that the model can be written before it calls `learn`, which may take long.
pub fn run(
    learn: impl FnOnce() -> Result<(KeywordModel, KeywordReport)>,
    model_path: Option<&Path>,
    settings: &Settings,
    dry_run: bool,
    json: bool,
) -> Result<Outcome> {
    let destination = if dry_run {
        None
    } else {
        Some(model_path.context("name the keyword model to write, as in `--model keywords.trn`")?)
    };
    destination.into_iter().try_for_each(store::check_writable)?;
    let (model, report) = learn()?;
    destination.into_iter().try_for_each(|path| model.save(path, settings.access()))?;
    let some_failed = warn_of_left_out(&report.left_out);
    if model.ranker().is_ok_and(|ranker| ranker.unconverged() > 0) {
        warn(UNCONVERGED);
    }
    let (mut out, documents, skipped) = (stdout(), model.documents(), report.left_out.documents());
    if json {
        let line = json!({
            "documents": documents,
            "read": documents,
            "cached": 0,
            "skipped": skipped,
            "labels": report.labels_used,
            "language": model.language(),
            "method": model.method(),
        });
        json_line(&mut out, &line)?;
    } else {
        let (verb, labels) = (if dry_run { "Would learn" } else { "Learnt" }, counted(report.labels_used, "keyword"));
        writeln!(
            out,
            "{verb} {labels} from {} in {} ({skipped} skipped).",
            counted(documents, "document"),
            model.language().name()
        )?;
    }
    out.flush()?;
    Ok(Outcome::partly_if(some_failed))
}

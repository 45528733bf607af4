//! `docsort train` for a tree of class folders.

use crate::cli::omitted::{warn_of_unlearnt, warn_of_unlisted};
use crate::cli::output::{Outcome, counted, escaped, json_line, shown, some_of, stdout, table, warn};
use crate::cli::quality::{LISTED, classes_json, describe_quality, list};
use crate::folders::model::{Class, Closed};
use crate::folders::{self, TrainReport};
use crate::progress::Progress;
use crate::settings::Settings;
use anyhow::Result;
use serde_json::json;
use std::io::{self, Write};
use std::path::Path;

pub fn run(tree: &Path, settings: &Settings, dry_run: bool, json: bool) -> Result<Outcome> {
    let report = folders::train(tree, settings, dry_run, &Progress::on_terminal())?;
    let some_failed = warn_of_unlisted(tree, &report.unreadable_folders) | warn_of_unlearnt(tree, &report.unlearnt);
    report.warnings.iter().for_each(warn);
    let mut out = stdout();
    if json {
        let skipped_folders: Vec<_> = report
            .skipped_folders
            .iter()
            .map(|(folder, why)| json!({"folder": folder.to_string_lossy(), "reason": why}))
            .collect();
        let line = json!({
            "documents": report.documents,
            "read": report.documents - report.cached,
            "cached": report.cached,
            "skipped": report.unlearnt.len(),
            "language": report.language,
            "estimate": report.estimate,
            "classes": classes_json(&report.classes),
            "skipped_folders": skipped_folders,
        });
        json_line(&mut out, &line)?;
    } else {
        describe(&mut out, &report, dry_run)?;
    }
    out.flush()?;
    Ok(Outcome::partly_if(some_failed))
}

fn describe(out: &mut impl Write, report: &TrainReport, dry_run: bool) -> io::Result<()> {
    let skipped_folders = report.skipped_folders.iter().map(|(folder, why)| format!("{} ({why})", shown(folder)));
    if dry_run {
        let remark = |class: &Class| match class.closed {
            Some(Closed::CatchAll) => "a catch-all: not moved into",
            Some(Closed::TooFewDocuments) => "too few documents: not moved into",
            None => "",
        };
        let rows = report
            .classes
            .iter()
            .map(|class| [shown(&class.folder), class.documents.to_string(), remark(class).to_owned()]);
        writeln!(out, "{}", table(&["class", "documents", ""], rows))?;
        for file in &report.unlearnt {
            writeln!(
                out,
                "Skipped {}: {}",
                shown(&file.path),
                file.why.as_ref().map_or("it has no text".to_owned(), escaped)
            )?;
        }
    }
    writeln!(
        out,
        "{} {} from {} in {} ({} read, {} cached, {} skipped).",
        if dry_run { "Would learn" } else { "Learnt" },
        counted(report.classes.len(), "folder"),
        counted(report.documents, "document"),
        report.language.name(),
        report.documents - report.cached,
        report.cached,
        report.unlearnt.len(),
    )?;
    let most = if dry_run { usize::MAX } else { LISTED };
    list(out, "Skipped folders", some_of(skipped_folders, most))?;
    let confused = report.confusions.iter().map(|pair| {
        format!("{} and {} ({:.0}%)", shown(&pair.folders[0]), shown(&pair.folders[1]), 100.0 * pair.share)
    });
    list(out, "Confused with each other", some_of(confused, LISTED))?;
    describe_quality(out, &report.classes, report.estimate)
}

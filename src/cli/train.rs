//! `docsort train`, for a tree and for a keyword corpus.

use super::options::{Global, LearnFlags, OpenSearchFlags};
use super::output::{Outcome, counted, escaped, json_line, note, shown, some_of, stdout, table, warn};
use crate::corpus::tagged::LeftOut;
use crate::corpus::tree::Unlearnt;
use crate::folders::model::{Class, Closed};
use crate::folders::{self, Estimate, TrainReport};
use crate::keywords::opensearch::{self, Location};
use crate::keywords::{KeywordModel, KeywordReport};
use crate::progress::Progress;
use crate::rank::{Job, Method, UNCONVERGED};
use crate::settings::Settings;
use crate::{keywords, store};
use anyhow::{Context, Result, ensure};
use serde_json::json;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Below this many documents, a folder is named as one that would gain from more.
const FEW_DOCUMENTS: usize = 8;
const LISTED: usize = 8;

/// Learn a tree of class folders, or a keyword model from tagged documents
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  docsort train ~/Documents\n  docsort train corpus.jsonl --vocab subjects.tsv --model legal.trn"
)]
pub struct Args {
    /// A tree of class folders, or a keyword corpus [default: the current folder]
    #[arg(value_name = "TREE|CORPUS")]
    subject: Option<PathBuf>,
    /// The keyword model to write
    #[arg(long)]
    model: Option<PathBuf>,
    /// List the classes and what is skipped, and write nothing
    #[arg(long, conflicts_with = "opensearch")]
    dry_run: bool,
    #[command(flatten)]
    learn: LearnFlags,
    #[command(flatten)]
    search: OpenSearchFlags,
    /// How many shards the loaded index has [default: the cluster's choice]
    #[arg(long, value_name = "N", requires_all = ["opensearch", "subject"], help_heading = "OpenSearch")]
    shards: Option<u32>,
}

pub fn run(args: Args, global: &Global) -> Result<Outcome> {
    if let Some(location) = args.search.location()? {
        return train_in_opensearch(args, &location, global);
    }
    let subject = args.subject.as_deref().unwrap_or(Path::new("."));
    let (job, settings) = args.learn.resolve(subject, global)?;
    if job == Job::Keywords {
        return train_keywords(subject, args.model.as_deref(), &settings, args.dry_run, global.json);
    }
    ensure!(
        args.model.is_none(),
        "a tree keeps its models in its folders; drop --model, or add --keywords if {} is a keyword corpus",
        shown(subject)
    );
    if args.subject.is_none() {
        let here = subject.canonicalize()?;
        let is_home = dirs::home_dir().and_then(|home| home.canonicalize().ok()).is_some_and(|home| home == here);
        ensure!(
            !is_home && here.parent().is_some(),
            "{0} is too wide to be a tree by accident; if you mean it, run `docsort train {0}`",
            shown(&here)
        );
    }
    train_tree(subject, &settings, args.dry_run, global.json)
}

fn train_in_opensearch(mut args: Args, location: &Location, global: &Global) -> Result<Outcome> {
    args.learn.method.method.get_or_insert(Method::Knn);
    let model = args.model.as_deref();
    let Some(corpus) = &args.subject else {
        let settings = args.learn.settings(model.unwrap_or(Path::new(".")), Job::Keywords, global)?;
        let attach = || opensearch::attach(location, args.search.fields(), &settings);
        return write_keywords(attach, model, &settings, false, global.json);
    };
    let (job, settings) = args.learn.resolve(corpus, global)?;
    ensure!(job == Job::Keywords, "OpenSearch serves keyword models; add --keywords if {} is a corpus", shown(corpus));
    ensure!(
        !args.search.names_fields(),
        "--text-field and --label-field are for an index that you already have; drop them, or the corpus"
    );
    let load = || opensearch::load(corpus, location, args.shards, &settings, &Progress::on_terminal());
    write_keywords(load, model, &settings, false, global.json)
}

pub fn train_tree(tree: &Path, settings: &Settings, dry_run: bool, json: bool) -> Result<Outcome> {
    let report = folders::train(tree, settings, dry_run, &Progress::on_terminal())?;
    let some_failed = warn_of_unlearnt(tree, &report.unlearnt) | !report.unreadable_folders.is_empty();
    report
        .unreadable_folders
        .iter()
        .for_each(|(folder, cause)| warn(format_args!("cannot list {}: {cause}", shown(&tree.join(folder)))));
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

pub fn classes_json(classes: &[Class]) -> Vec<serde_json::Value> {
    classes.iter().map(|class| json!({"folder": class.folder.to_string_lossy(), "documents": class.documents, "open": class.closed.is_none()})).collect()
}

/// Names the documents that could not be read, and says whether there were any.
pub fn warn_of_unlearnt(tree: &Path, unlearnt: &[Unlearnt]) -> bool {
    let failed = unlearnt.iter().filter_map(|file| Some((&file.path, file.why.as_ref().filter(|why| why.is_error())?)));
    failed.map(|(path, why)| warn(format_args!("{}: {why}", shown(&tree.join(path))))).count() > 0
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

fn list(out: &mut impl Write, heading: &str, items: String) -> io::Result<()> {
    if items.is_empty() { Ok(()) } else { writeln!(out, "{heading}: {items}.") }
}

/// The folders that need more examples, and the estimate.
pub fn describe_quality(out: &mut impl Write, classes: &[Class], estimate: Option<Estimate>) -> io::Result<()> {
    let named = |wanted: &dyn Fn(&Class) -> bool| {
        some_of(
            classes
                .iter()
                .filter(|class| wanted(class))
                .map(|class| format!("{} ({})", shown(&class.folder), class.documents)),
            LISTED,
        )
    };
    list(
        out,
        "Too small to judge or move into; these need more examples",
        named(&|class| class.closed == Some(Closed::TooFewDocuments)),
    )?;
    list(out, "More examples would help", named(&|class| class.closed.is_none() && class.documents < FEW_DOCUMENTS))?;
    let Some(Estimate { judged, moved, moved_right }) = estimate else {
        return writeln!(out, "There are too few documents to estimate how often docsort will be right.");
    };
    let basis = counted(judged, "held-out document");
    match (10 * moved + judged / 2) / judged.max(1) {
        0 => {
            writeln!(out, "Hardly any new files will move: docsort cannot tell these folders apart yet (from {basis}).")
        }
        // One more wrong and one more right keeps a small sample from promising perfection.
        tenths => writeln!(
            out,
            "About {tenths} in 10 new files will move, and {} in 100 of those correctly (from {basis}).",
            100 * (moved_right + 1) / (moved + 2)
        ),
    }
}

pub fn train_keywords(
    corpus: &Path,
    model_path: Option<&Path>,
    settings: &Settings,
    dry_run: bool,
    json: bool,
) -> Result<Outcome> {
    write_keywords(|| keywords::train(corpus, settings, &Progress::on_terminal()), model_path, settings, dry_run, json)
}

fn write_keywords(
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
    if model.is_built_in() && model.ranker().unconverged() > 0 {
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

/// Says what a keyword corpus lost, and whether some of its files could not be read.
pub fn warn_of_left_out(left_out: &LeftOut) -> bool {
    for (omission, lacking) in [(&left_out.without_text, "text"), (&left_out.without_label, "a usable label")] {
        if omission.count > 0 {
            warn(format_args!(
                "left out {} without {lacking}; the first is {}",
                counted(omission.count, "document"),
                omission.first
            ));
        }
    }
    if left_out.unmatched_uses > 0 {
        let uses = counted(left_out.unmatched_uses, "use");
        warn(format_args!(
            "left out {uses} of labels that are not in the vocabulary; the commonest: {}",
            left_out.commonest_unmatched()
        ));
    }
    if left_out.deprecated_uses > 0 {
        note(format_args!(
            "Left out {} of labels that may no longer be assigned.",
            counted(left_out.deprecated_uses, "use")
        ));
    }
    warn_of_unread(&left_out.unread)
}

/// Names files that gave no text, and says whether any of them is an error.
pub fn warn_of_unread(unread: &[(PathBuf, crate::read::Unread)]) -> bool {
    unread.iter().for_each(|(path, why)| warn(format_args!("{}: {why}", shown(path))));
    unread.iter().any(|(_, why)| why.is_error())
}

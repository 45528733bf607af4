//! `docsort suggest`.

use super::omitted::warn_of_unread;
use super::opensearch::OpenSearchFlags;
use super::options::{Global, LayoutFlags};
use super::output::{Outcome, counted, escaped, json_line, stdout, table};
use super::stages::read_standard_input;
use crate::corpus::records::{Labels, Record};
use crate::corpus::tagged::source::{self, Batch, Batches, for_each_batch};
use crate::keywords::{CsvExport, Limit, Suggestion};
use crate::progress::Progress;
use crate::rank::Job;
use crate::read::Reader;
use crate::store::Loading;
use anyhow::{Context, Result, ensure};
use serde::Serialize;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

/// Rank keywords for files, folders, a corpus or standard input
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  docsort suggest new.pdf --model legal.trn\n  docsort suggest --corpus catalogue.csv --model legal.trn --csv > keywords.csv"
)]
pub struct Args {
    /// Documents, or folders of them [default: standard input]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Suggest for every document of this corpus
    #[arg(long, conflicts_with = "paths")]
    corpus: Option<PathBuf>,
    /// The keyword model
    #[arg(long, required_unless_present = "opensearch")]
    model: Option<PathBuf>,
    /// How many keywords a document gets
    #[arg(long, default_value_t = 10, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    top: u32,
    /// Leave out keywords that score less; with the default method a score is a probability
    #[arg(long, value_name = "SCORE", allow_negative_numbers = true)]
    threshold: Option<f32>,
    /// Print CSV, one row a document
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    layout: LayoutFlags,
    #[command(flatten)]
    search: OpenSearchFlags,
}

#[derive(Serialize)]
struct Line<'a> {
    id: &'a str,
    suggestions: &'a [Suggestion<'a>],
}

pub fn run(args: Args, global: &Global) -> Result<Outcome> {
    let subject = args.corpus.as_deref().or(args.model.as_deref()).unwrap_or(Path::new("."));
    let settings = global.settings_with(subject, Job::Keywords, args.layout.table()?)?;
    let model = args.search.open_model(args.model.as_deref(), Loading::Mapped, &settings)?;
    let reader = settings.reader(Job::Keywords, Some(model.language()))?;
    let batches = match &args.corpus {
        Some(corpus) => source::open(corpus, &settings.keywords.layout, Labels::Ignored, reader)?,
        None => batches_of(args.paths, reader)?,
    };
    let limit = Limit { top: args.top as usize, threshold: args.threshold };
    let progress = if io::stdout().is_terminal() { Progress::default() } else { Progress::on_terminal() };
    progress.start("suggesting", 0);
    let (mut out, mut csv) = (stdout(), args.csv.then(|| CsvExport::new(stdout())).transpose()?);
    let (mut some_failed, mut answered) = (false, 0);
    for_each_batch(batches, |batch| {
        some_failed |= warn_of_unread(&batch.unread);
        let texts: Vec<&str> = batch.records.iter().map(|record| &*record.text).collect();
        let cut_short = || format!("the output is incomplete: it stops after {}", counted(answered, "document"));
        let suggested = model.suggest(&texts, limit).with_context(cut_short)?;
        for (Record { id, .. }, suggestions) in batch.records.iter().zip(&suggested) {
            match &mut csv {
                Some(csv) => csv.row(id, suggestions)?,
                None if global.json => json_line(&mut out, &Line { id, suggestions })?,
                None => describe(&mut out, id, suggestions)?,
            }
        }
        answered += texts.len();
        progress.advance(texts.len());
        Ok(())
    })?;
    csv.map_or_else(|| out.flush(), CsvExport::finish)?;
    ensure!(answered > 0, "there is no readable document to suggest keywords for");
    Ok(Outcome::partly_if(some_failed))
}

fn batches_of(paths: Vec<PathBuf>, reader: Reader) -> Result<Batches> {
    if paths.is_empty() || paths == [PathBuf::from("-")] {
        let record = Record { id: "-".to_owned(), text: read_standard_input(&reader)?, labels: Vec::new(), line: 0 };
        return Ok(Box::new(std::iter::once(Ok(Batch { records: vec![record], unread: Vec::new() }))));
    }
    let mut files = Vec::new();
    for path in paths {
        files.extend(if path.is_dir() { source::documents_in(&path)? } else { vec![path] });
    }
    Ok(source::of_files(files, Labels::Ignored, reader))
}

pub fn describe(out: &mut impl Write, id: &str, suggestions: &[Suggestion]) -> io::Result<()> {
    writeln!(out, "{}", console::style(escaped(id)).bold())?;
    if suggestions.is_empty() {
        return writeln!(out, " no keywords: too few known words, or none scores enough");
    }
    let row = |suggestion: &Suggestion| {
        let id = if suggestion.label == suggestion.name { "" } else { suggestion.label };
        [format!("{:.2}", suggestion.score), suggestion.name.to_owned(), id.to_owned()]
    };
    writeln!(out, "{}", table(&[], suggestions.iter().map(row)))
}

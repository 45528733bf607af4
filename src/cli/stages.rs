//! `file2text`, `tokenize` and `vectorize`: one stage each, for pipes.

use super::omitted::{warn_of_left_out, warn_of_unlearnt};
use super::options::{Global, LearnFlags, TextFlags};
use super::output::{Outcome, json_line, shown, stdout};
use crate::libsvm::Dataset;
use crate::progress::Progress;
use crate::rank::Job;
use crate::read::Reader;
use crate::text::{Terms, TextRules, Words};
use anyhow::{Context, Result, anyhow, ensure};
use serde_json::json;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

/// Print a document's text
#[derive(clap::Args)]
#[command(after_help = "Example:\n  docsort file2text letter.pdf | less")]
pub struct File2text {
    /// A document in any format that docsort reads
    file: PathBuf,
}

/// Print the terms that a document gives, one a line
#[derive(clap::Args)]
#[command(after_help = "Example:\n  docsort tokenize letter.pdf | sort | uniq -c | sort -rn")]
pub struct Tokenize {
    /// A document [default: standard input]
    file: Option<PathBuf>,
    #[command(flatten)]
    text: TextFlags,
}

/// Print a tree's or a corpus's vectors in LIBSVM's sparse format
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  docsort vectorize filed > train.svm\n  docsort vectorize later --model filed > test.svm"
)]
pub struct Vectorize {
    /// A tree, whose classes are its top folders, or a keyword corpus
    #[arg(value_name = "TREE|CORPUS", default_value = ".")]
    subject: PathBuf,
    /// Number the features and classes as this trained tree or keyword model does
    #[arg(long, value_name = "TREE|MODEL")]
    model: Option<PathBuf>,
    #[command(flatten)]
    learn: LearnFlags,
}

pub fn file2text(args: File2text, global: &Global) -> Result<Outcome> {
    let reader = global.settings(Path::new("."))?.reader(Job::Folders, None)?;
    let text = reader.visible_text(&args.file).map_err(|why| anyhow!("{}: {why}", shown(&args.file)))?;
    let mut out = stdout();
    if global.json {
        json_line(&mut out, &json!({"file": args.file.to_string_lossy(), "text": text}))?;
    } else {
        // A document must not be able to drive the terminal, at the end of a pipe either.
        let is_unsafe = |letter: char| letter.is_control() && !matches!(letter, '\n' | '\t');
        writeln!(out, "{}", text.trim_end().replace("\r\n", "\n").replace(is_unsafe, "\n"))?;
    }
    out.flush()?;
    Ok(Outcome::Done)
}

pub fn read_standard_input(reader: &Reader) -> Result<String> {
    ensure!(!io::stdin().is_terminal(), "name a file, or send a document to standard input");
    let mut bytes = Vec::new();
    io::stdin()
        .take(reader.largest_file().saturating_add(1))
        .read_to_end(&mut bytes)
        .context("cannot read standard input")?;
    Ok(reader.read_bytes("", bytes).map_err(|why| anyhow!("standard input: {why}"))?.text)
}

pub fn read_file(reader: &Reader, file: &Path) -> Result<String> {
    if file == Path::new("-") {
        return read_standard_input(reader);
    }
    Ok(reader.read(file).map_err(|why| anyhow!("{}: {why}", shown(file)))?.text)
}

pub fn tokenize(args: Tokenize, global: &Global) -> Result<Outcome> {
    let settings = global.settings_with(Path::new("."), Job::Folders, args.text.table()?)?;
    let text = read_file(&settings.reader(Job::Folders, None)?, args.file.as_deref().unwrap_or(Path::new("-")))?;
    let words = Words::of(&[text.as_str().into()], &settings.folders.learning.text.compiled_patterns()?);
    let rules = TextRules::new(&settings.folders.learning.text, &words)?;
    let Terms { terms, documents } = Terms::new(words, &rules);
    let stems: Vec<&str> = documents[0].body().iter().map(|&term| terms[term as usize].stem.as_str()).collect();
    let mut out = stdout();
    if global.json {
        json_line(&mut out, &json!({"language": rules.language, "terms": stems}))?;
    } else {
        stems.iter().try_for_each(|stem| writeln!(out, "{stem}"))?;
    }
    out.flush()?;
    Ok(Outcome::Done)
}

pub fn vectorize(args: Vectorize, global: &Global) -> Result<Outcome> {
    let (job, settings) = args.learn.resolve(&args.subject, global)?;
    let (model, progress) = (args.model.as_deref(), Progress::on_terminal());
    let (dataset, some_failed) = match job {
        Job::Folders => Dataset::of_tree(&args.subject, model, &settings, &progress)
            .map(|(set, unlearnt)| (set, warn_of_unlearnt(&args.subject, &unlearnt))),
        Job::Keywords => Dataset::of_corpus(&args.subject, model, &settings, &progress)
            .map(|(set, left_out)| (set, warn_of_left_out(&left_out))),
    }?;
    progress.clear();
    let mut out = stdout();
    dataset.write(&mut out)?;
    out.flush()?;
    Ok(Outcome::partly_if(some_failed))
}

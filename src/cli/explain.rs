//! `docsort explain`, for a tree and for a keyword model.

use super::opensearch::OpenSearchFlags;
use super::options::Global;
use super::output::{Outcome, escaped, json_line, shown, stdout, table};
use super::stages::read_file;
use crate::corpus::files::name_of;
use crate::corpus::names::MODEL_FILE;
use crate::folders::{Explanation, Policy, Sorter};
use crate::keywords::{Limit, Suggestion};
use crate::rank::{Job, Reason, Reasons};
use crate::store::{Kind, Loading};
use crate::text::Text;
use anyhow::{Result, anyhow, ensure};
use serde_json::json;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const WORDS_FOR: usize = 8;
const WORDS_AGAINST: usize = 4;
/// Less would print as 0.00.
const SMALLEST_SHOWN: f32 = 0.005;
const SIMILAR: usize = 5;
const RUNNERS_UP: usize = 3;

/// Show the words and the similar documents behind an answer, and the runners-up
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  docsort explain scan.pdf --model ~/Documents\n  docsort explain paper.pdf --model legal.trn"
)]
pub struct Args {
    /// A document
    file: PathBuf,
    /// A trained tree or a keyword model [default: the tree that the file is in, or the current folder]
    #[arg(long, visible_alias = "into", value_name = "TREE|MODEL")]
    model: Option<PathBuf>,
    /// How many keywords to explain
    #[arg(long, default_value_t = 10, value_name = "N")]
    top: usize,
    #[command(flatten)]
    search: OpenSearchFlags,
}

pub fn run(args: Args, global: &Global) -> Result<Outcome> {
    let around =
        || args.file.ancestors().skip(1).filter(|folder| folder.join(MODEL_FILE).is_file()).last().map(Path::to_owned);
    let model = args.model.clone().or_else(around).unwrap_or_default();
    let tree = if Kind::of_file(&model) == Some(Kind::FolderModel) { model.parent().unwrap_or(&model) } else { &model };
    let tree = if tree.as_os_str().is_empty() { Path::new(".") } else { tree };
    let mut out = stdout();
    if args.model.is_none() && args.search.location()?.is_some() {
        explain_keywords(&mut out, &args, None, global)
    } else if tree.is_dir() {
        ensure!(args.search.location()?.is_none(), "OpenSearch serves keyword models, and {} is a tree", shown(tree));
        explain_folder(&mut out, &args.file, tree, global)
    } else {
        explain_keywords(&mut out, &args, Some(&model), global)
    }?;
    out.flush()?;
    Ok(Outcome::Done)
}

fn explain_folder(out: &mut impl Write, file: &Path, tree: &Path, global: &Global) -> Result<()> {
    let settings = global.settings(tree)?;
    let sorter = Sorter::open(tree, &settings, Loading::Mapped)?;
    let body = sorter.read(file).map_err(|why| anyhow!("{} stays where it is: {why}", shown(file)))?;
    let text = Text { name: name_of(file), body: &body };
    let Explanation { decision, levels } = sorter.explain(text, &Policy::default())?;
    let similar = sorter.similar(text, &settings, SIMILAR)?;
    if global.json {
        let line = json!({
            "file": file.to_string_lossy(),
            "folder": decision.folder.as_deref().map(Path::to_string_lossy),
            "confidence": decision.confidence,
            "reason": decision.doubt.map(|doubt| doubt.code()),
            "guesses": decision.guesses,
            "levels": levels,
            "similar": similar,
        });
        return Ok(json_line(out, &line)?);
    }
    match (&decision.folder, decision.doubt) {
        (Some(folder), None) => {
            writeln!(out, "{} goes to {} ({:.2}).", shown(file), shown(folder), decision.confidence)
        }
        (Some(folder), Some(doubt)) => writeln!(
            out,
            "{} is parked in {} ({:.2}); below that, {doubt}.",
            shown(file),
            shown(folder),
            decision.confidence
        ),
        (None, doubt) => {
            writeln!(out, "{} stays: {}.", shown(file), doubt.map(|doubt| doubt.to_string()).unwrap_or_default())
        }
    }?;
    for level in &levels {
        writeln!(
            out,
            "\n{} ({:.2}; a move needs {:.2})",
            console::style(shown(&level.folder)).bold(),
            level.confidence,
            sorter.model().common.cut
        )?;
        describe_reasons(out, &level.reasons)?;
    }
    let runners_up = decision.guesses.iter().skip(1).take(RUNNERS_UP).map(|guess| (guess.confidence, &guess.folder));
    list_paths(out, "Runners-up", runners_up.collect())?;
    Ok(list_paths(out, "Most similar documents", similar.iter().map(|near| (near.similarity, &near.file)).collect())?)
}

fn list_paths(out: &mut impl Write, heading: &str, paths: Vec<(f32, &PathBuf)>) -> io::Result<()> {
    if paths.is_empty() {
        return Ok(());
    }
    writeln!(
        out,
        "\n{heading}\n{}",
        table(&[], paths.into_iter().map(|(score, path)| [format!("{score:.2}"), shown(path)]))
    )
}

fn explain_keywords(out: &mut impl Write, args: &Args, model: Option<&Path>, global: &Global) -> Result<()> {
    let settings = global.settings(model.unwrap_or(Path::new(".")))?;
    let model = args.search.open_model(model, Loading::Mapped, &settings)?;
    let text = read_file(&settings.reader(Job::Keywords, Some(model.language()))?, &args.file)?;
    let mut explained = model.explain(&text, Limit { top: args.top.saturating_add(RUNNERS_UP), threshold: None })?;
    let runners_up: Vec<_> =
        explained.split_off(args.top.min(explained.len())).into_iter().map(|(suggestion, _)| suggestion).collect();
    let similar = model.similar(&text, SIMILAR)?;
    if global.json {
        let entry = |(suggestion, reasons): &(Suggestion, Reasons)| {
            json!({
                "label": suggestion.label,
                "name": suggestion.name,
                "score": suggestion.score,
                "reasons": reasons,
            })
        };
        let suggestions: Vec<_> = explained.iter().map(entry).collect();
        let similar: Vec<_> =
            similar.iter().map(|(id, similarity)| json!({"id": id, "similarity": similarity})).collect();
        let line = json!({
            "id": args.file.to_string_lossy(),
            "suggestions": suggestions,
            "runners_up": runners_up,
            "similar": similar,
        });
        return Ok(json_line(out, &line)?);
    }
    if explained.is_empty() {
        writeln!(out, "{} gets no keywords: it has too few known words.", shown(&args.file))?;
    }
    for (suggestion, reasons) in &explained {
        writeln!(out, "{} ({:.2})", console::style(escaped(suggestion.name)).bold(), suggestion.score)?;
        describe_reasons(out, reasons)?;
    }
    let runners_up = runners_up.iter().map(|suggestion| (suggestion.name.to_owned(), suggestion.score)).collect();
    for (heading, rows) in [("Runners-up", runners_up), ("Most similar documents", similar)] {
        if !rows.is_empty() {
            writeln!(
                out,
                "\n{heading}\n{}",
                table(&[], rows.into_iter().map(|(name, score)| [format!("{score:.2}"), name]))
            )?;
        }
    }
    Ok(())
}

fn describe_reasons(out: &mut impl Write, reasons: &Reasons) -> io::Result<()> {
    let in_favour: Vec<&Reason> =
        reasons.words.iter().take_while(|reason| reason.contribution >= SMALLEST_SHOWN).take(WORDS_FOR).collect();
    let against: Vec<&Reason> = reasons
        .words
        .iter()
        .rev()
        .take_while(|reason| reason.contribution <= -SMALLEST_SHOWN)
        .take(WORDS_AGAINST)
        .collect();
    for (heading, words) in
        [("for:    ", &in_favour), ("against:", &against)].into_iter().filter(|(_, words)| !words.is_empty())
    {
        let words: Vec<String> =
            words.iter().map(|reason| format!("{} {:+.2}", escaped(&reason.word), reason.contribution)).collect();
        writeln!(out, "  {heading} {}", words.join(", "))?;
    }
    let Some(score) = reasons.score else { return Ok(()) };
    let listed: f32 = in_favour.iter().chain(&against).map(|reason| reason.contribution).sum();
    writeln!(
        out,
        "  score {score:+.2}: these words {listed:+.2}, the others {:+.2}, bias {:+.2}",
        score - listed - reasons.bias,
        reasons.bias
    )
}

//! `docsort demo`: the built-in sample, run through the same commands that a user would type.

use super::Cli;
use super::options::Global;
use super::output::{Outcome, quoted, shown};
use anyhow::{Context, Result, ensure};
use clap::Parser;
use include_dir::{Dir, include_dir};
use std::io::{self, Write};
use std::path::PathBuf;

static SAMPLE: Dir = include_dir!("$CARGO_MANIFEST_DIR/testsets/sample");

/// Unpack a small model-written sample, train on it, sort its inbox and suggest keywords
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  docsort demo\n  docsort demo ~/docsort-demo")]
pub struct Args {
    /// A new or empty folder to unpack into [default: a new temporary folder, which is kept]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

pub fn run(args: Args, global: &Global) -> Result<Outcome> {
    let folder = match args.folder {
        Some(folder) => std::path::absolute(folder)?,
        None => {
            tempfile::Builder::new().prefix("docsort-demo-").tempdir().context("cannot make a temporary folder")?.keep()
        }
    };
    let unpack = || {
        std::fs::create_dir_all(&folder)?;
        ensure!(folder.read_dir()?.next().is_none(), "it is not empty; name a new folder");
        SAMPLE.extract(&folder)?;
        Ok(std::env::set_current_dir(&folder)?)
    };
    unpack().with_context(|| format!("cannot unpack the sample into {}", shown(&folder)))?;

    let say =
        |text: &str| if global.json { writeln!(io::stderr(), "{text}") } else { writeln!(io::stdout(), "{text}") };
    say(&format!("A model-written sample is in {}: filed documents in tree, new ones in inbox.", shown(&folder)))?;
    let steps = [
        "train tree",
        "classify inbox --into tree --yes",
        "train keywords/train.jsonl --vocab keywords/vocab.tsv --model keywords/sample.trn",
        "suggest keywords/new.txt --model keywords/sample.trn",
    ];
    let mut some_failed = false;
    for step in steps {
        say(&format!("\n{}", console::style(format!("$ docsort {step}")).bold()))?;
        let command = Cli::try_parse_from(["docsort"].into_iter().chain(step.split(' ')))?.command;
        some_failed |= super::dispatch(command, global)? == Outcome::Partly;
    }
    say(&format!(
        "\nTo go on: cd {}, then try `docsort undo inbox` or `docsort serve tree --inbox inbox`.",
        quoted(&folder)
    ))?;
    Ok(Outcome::partly_if(some_failed))
}

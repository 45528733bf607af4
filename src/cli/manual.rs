//! Shell completions and the man page, from the same definitions as `--help`.

use super::Cli;
use super::output::{Outcome, stdout};
use anyhow::{Context, Result};
use clap::CommandFactory;
use std::{io::Write, path::PathBuf};

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Example:\n  docsort completions bash > ~/.local/share/bash-completion/completions/docsort")]
pub struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

/// Print the man page, or write one for every command into a folder
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  docsort man | man -l -\n  docsort man ~/.local/share/man/man1")]
pub struct Man {
    /// Where to write the pages
    folder: Option<PathBuf>,
}

pub fn completions(args: Completions) -> Result<Outcome> {
    // Into memory first: the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "docsort", &mut script);
    print(&script)
}

pub fn man(args: Man) -> Result<Outcome> {
    if let Some(folder) = args.folder {
        let written = std::fs::create_dir_all(&folder).and_then(|()| clap_mangen::generate_to(Cli::command(), &folder));
        return written.map(|()| Outcome::Done).with_context(|| format!("cannot write into {}", folder.display()));
    }
    let mut page = Vec::new();
    clap_mangen::Man::new(Cli::command()).render(&mut page)?;
    print(&page)
}

fn print(bytes: &[u8]) -> Result<Outcome> {
    let mut out = stdout();
    out.write_all(bytes)?;
    out.flush()?;
    Ok(Outcome::Done)
}

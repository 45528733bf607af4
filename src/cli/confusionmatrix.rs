//! `docsort confusionmatrix`.

use super::eval::show::{self, ReportFlag};
use super::options::Global;
use super::output::{Outcome, counted, note, some_of, warn};
use crate::eval::folders::score_by_names;
use crate::eval::page::Page;
use anyhow::Result;
use std::path::PathBuf;

/// After classify, score where the files now sit; each file's name must begin with its true class
#[derive(clap::Args)]
#[command(
    after_help = "Example, with files such as sport_01.txt in test:\n  docsort cptrn test --from training\n  docsort classify test --all\n  docsort confusionmatrix test"
)]
pub struct Args {
    /// The tree that the files were sorted into
    #[arg(default_value = ".")]
    tree: PathBuf,
    #[command(flatten)]
    report: ReportFlag,
}

pub fn run(args: Args, global: &Global) -> Result<Outcome> {
    let settings = global.settings(&args.tree)?;
    let (evaluation, unnamed) = score_by_names(&args.tree, &settings)?;
    if unnamed.examples > 0 {
        note(format_args!("Left out {} that docsort did not place.", counted(unnamed.examples, "file")));
    }
    if !unnamed.files.is_empty() {
        let files = counted(unnamed.files.len(), "file");
        warn(format_args!("left out {files} named after no class, or after several: {}", some_of(unnamed.files, 5)));
    }
    let page = Page::of(&evaluation);
    args.report.write(&page, &args.tree, &settings)?;
    show::print(&page, global.json.then(|| evaluation.to_json()), usize::MAX)?;
    Ok(Outcome::Done)
}

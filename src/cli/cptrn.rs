//! `docsort cptrn`.

use super::options::Global;
use super::output::{Outcome, counted, json_line, quoted, shown, stdout};
use crate::folders::housekeeping::copy_skeleton;
use anyhow::Result;
use std::{io::Write, path::PathBuf};

/// Copy a tree's folders and models, without its documents
#[derive(clap::Args)]
#[command(after_help = "Example:\n  docsort cptrn ~/Archive --from ~/Documents")]
pub struct Args {
    /// The new tree; it is created if need be
    #[arg(value_name = "DEST")]
    destination: PathBuf,
    /// A trained tree
    #[arg(long, value_name = "TREE", default_value = ".")]
    from: PathBuf,
}

pub fn run(args: Args, global: &Global) -> Result<Outcome> {
    let copied = copy_skeleton(&args.from, &args.destination, &global.settings(&args.from)?)?;
    let mut out = stdout();
    if global.json {
        json_line(&mut out, &copied)?;
    } else {
        let (folders, models) = (counted(copied.folders, "folder"), counted(copied.models, "model"));
        writeln!(out, "Copied {folders} and {models} to {}.", shown(&args.destination))?;
        writeln!(out, "To sort the files that you put there: docsort classify {}", quoted(&args.destination))?;
    }
    out.flush()?;
    Ok(Outcome::Done)
}

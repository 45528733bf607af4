//! The command line: arguments in, text and JSON out. One file a command.

mod answers;
mod check;
mod classify;
mod clean;
mod confusionmatrix;
mod cptrn;
mod demo;
mod eval;
mod explain;
mod log;
mod manual;
mod omitted;
mod opensearch;
mod options;
mod output;
mod quality;
mod serve;
mod stages;
mod status;
mod suggest;
mod train;
mod tune;
mod undo;
mod watch;

use anyhow::Result;
use clap::{Parser, Subcommand};
use options::Global;
use output::Outcome;
use std::process::ExitCode;

/// Files documents into the folders you already keep, and suggests keywords for them
#[derive(Parser)]
#[command(name = "docsort", version, max_term_width = 110, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

const AFTER_HELP: &str = "\
Example:
  docsort train ~/Documents
  docsort classify ~/Downloads --into ~/Documents

Exit status: 0 done, 1 done but some files could not be read or moved, 2 nothing done.";

#[derive(Subcommand)]
enum Command {
    Train(train::Args),
    Classify(classify::Args),
    Undo(undo::Args),
    Log(log::Args),
    Watch(watch::Args),
    Clean(clean::Args),
    Cptrn(cptrn::Args),
    Suggest(suggest::Args),
    Explain(explain::Args),
    Status(status::Args),
    Check(check::Args),
    Eval(eval::Args),
    Confusionmatrix(confusionmatrix::Args),
    Tune(tune::Args),
    Serve(serve::Args),
    File2text(stages::File2text),
    Tokenize(stages::Tokenize),
    Vectorize(stages::Vectorize),
    Demo(demo::Args),
    Completions(manual::Completions),
    Man(manual::Man),
}

fn dispatch(command: Command, global: &Global) -> Result<Outcome> {
    match command {
        Command::Train(args) => train::run(args, global),
        Command::Classify(args) => classify::run(args, global),
        Command::Undo(args) => undo::run(args, global),
        Command::Log(args) => log::run(args, global),
        Command::Watch(args) => watch::run(args, global),
        Command::Clean(args) => clean::run(args, global),
        Command::Cptrn(args) => cptrn::run(args, global),
        Command::Suggest(args) => suggest::run(args, global),
        Command::Explain(args) => explain::run(args, global),
        Command::Status(args) => status::run(args, global),
        Command::Check(args) => check::run(args, global),
        Command::Eval(args) => eval::run(args, global),
        Command::Confusionmatrix(args) => confusionmatrix::run(args, global),
        Command::Tune(args) => tune::run(args, global),
        Command::Serve(args) => serve::run(args, global),
        Command::File2text(args) => stages::file2text(args, global),
        Command::Tokenize(args) => stages::tokenize(args, global),
        Command::Vectorize(args) => stages::vectorize(args, global),
        Command::Demo(args) => demo::run(args, global),
        Command::Completions(args) => manual::completions(args),
        Command::Man(args) => manual::man(args),
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    // `-idf` is one flag, which clap would take for three.
    let mut options_ended = false;
    let arguments = std::env::args_os().map(|argument| {
        options_ended |= argument == "--";
        if argument == "-idf" && !options_ended { "--idf".into() } else { argument }
    });
    let Cli { command, global } = Cli::parse_from(arguments);
    output::exit_code(global.start_threads().and_then(|()| dispatch(command, &global)))
}

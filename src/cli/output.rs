//! Results go to standard output, notes to standard error, and users' text to either only escaped.

use crate::folders::moving::Waiting;
use anyhow::Result;
use jiff::{Timestamp, tz::TimeZone};
use serde::Serialize;
use std::fmt::{Display, Write as _};
use std::io::{self, BufWriter, Stdout, Write};
use std::{path::Path, process::ExitCode, time::SystemTime};

pub const WAIT: Waiting = Waiting::Wait(&|| note("Waiting for another docsort to finish in this folder."));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done,
    /// Done, but some files could not be read or moved.
    Partly,
}

impl Outcome {
    pub fn partly_if(some_failed: bool) -> Outcome {
        if some_failed { Outcome::Partly } else { Outcome::Done }
    }
}

pub fn exit_code(outcome: Result<Outcome>) -> ExitCode {
    let is_closed_pipe = |error: &anyhow::Error| {
        error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    };
    match outcome {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::Partly) => ExitCode::from(1),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            let lines: Vec<String> = format!("{error:#}").lines().map(escaped).collect();
            let _ =
                writeln!(io::stderr(), "{} {}", console::style("error:").for_stderr().red().bold(), lines.join("\n  "));
            ExitCode::from(2)
        }
    }
}

/// Buffered standard output. Call `flush` at the end, so that a failure to write is noticed.
pub fn stdout() -> BufWriter<Stdout> {
    BufWriter::with_capacity(1 << 16, io::stdout())
}

pub fn json_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b"\n")
}

/// One line on standard error.
pub fn note(message: impl Display) {
    let _ = writeln!(io::stderr(), "{}", escaped(message));
}

pub fn warn(message: impl Display) {
    let _ = writeln!(io::stderr(), "{} {}", console::style("warning:").for_stderr().yellow().bold(), escaped(message));
}

/// Control characters, and those that turn text around, as escapes.
pub fn escaped(text: impl Display) -> String {
    let mut safe = String::new();
    for letter in text.to_string().chars() {
        if letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            safe.extend(letter.escape_default());
        } else {
            safe.push(letter);
        }
    }
    safe
}

/// A path for people: escaped, with `\xNN` for bytes that are not UTF-8, and `.` for an empty one.
pub fn shown(path: &Path) -> String {
    let mut text = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        text.push_str(&escaped(chunk.valid()));
        chunk.invalid().iter().for_each(|byte| _ = write!(text, "\\x{byte:02x}"));
    }
    if text.is_empty() { ".".to_owned() } else { text }
}

/// A path in a command that the user may paste into a shell.
pub fn quoted(path: &Path) -> String {
    let text = shown(path);
    let is_plain = text.chars().all(|letter| letter.is_alphanumeric() || "/._-+,@".contains(letter));
    if is_plain { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

pub fn local_time(time: SystemTime) -> Result<String> {
    Ok(Timestamp::try_from(time)?.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string())
}

/// `1 file`, `1,200 files`, `2 classes`.
pub fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", indicatif::HumanCount(count as u64))
}

/// The first few, and how many more there are.
pub fn some_of(items: impl IntoIterator<Item = String>, most: usize) -> String {
    let items: Vec<String> = items.into_iter().collect();
    let listed = items[..items.len().min(most)].join(", ");
    if items.len() > most { format!("{listed} and {} more", items.len() - most) } else { listed }
}

/// Aligned columns with no rules. Cells are escaped.
pub fn table<R: IntoIterator<Item = String>>(header: &[&str], rows: impl IntoIterator<Item = R>) -> String {
    let mut table = comfy_table::Table::new();
    if !header.is_empty() {
        table.set_header(header);
    }
    for row in rows {
        table.add_row(row.into_iter().map(escaped).collect::<Vec<_>>());
    }
    table.load_style(comfy_table::presets::NOTHING).trim_fmt()
}

//! How `classify` and `watch` say what moved where, and what stayed and why.

use super::output::{counted, escaped, json_line, quoted, shown, some_of, warn};
use crate::folders::classify::{Answer, Fate, Reason, below};
use rayon::prelude::*;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

const FOLDERS_LISTED: usize = 8;

#[derive(Clone, Copy)]
pub struct Printer<'a> {
    /// As the user spelt it.
    pub inbox: &'a Path,
    pub start: &'a Path,
    pub json: bool,
}

impl Printer<'_> {
    /// One line a file. For people, those that stay come last, where they are seen.
    pub fn files(&self, out: &mut impl Write, answers: &[Answer]) -> io::Result<()> {
        if !self.json {
            let (moving, staying): (Vec<_>, Vec<_>) = answers.iter().partition(|answer| answer.planned().is_some());
            let lines: Vec<String> =
                moving.into_par_iter().chain(staying).map(|answer| self.describe(answer)).collect();
            return lines.iter().try_for_each(|line| writeln!(out, "{line}"));
        }
        for answer in answers {
            if let Some(reason) = answer.reason().filter(|reason| reason.is_error()) {
                warn(format_args!("{}: {reason}", shown(&self.inbox.join(&answer.name))));
            }
            json_line(out, &answer.line(self.inbox, self.start))?;
        }
        Ok(())
    }

    fn describe(&self, answer: &Answer) -> String {
        let name = shown(answer.name.as_ref());
        let guesses = answer.best_guesses(self.start).into_iter();
        let guesses: Vec<_> =
            guesses.map(|guess| format!("{} {}", shown(&guess.folder), percent(guess.confidence))).collect();
        let guesses =
            if guesses.is_empty() { String::new() } else { format!("; best guesses: {}", guesses.join(", ")) };
        let (planned, doubt) = match &answer.fate {
            Fate::Stays(reason) => return format!("{name} stays: {}{guesses}", escaped(reason)),
            Fate::Moves { planned, doubt, .. } => (planned, doubt),
        };
        let new_name =
            if planned.document.new == answer.name { String::new() } else { shown(planned.document.new.as_ref()) };
        let folder = shown(below(self.start, &planned.to.folder));
        let mut line = format!("{name} -> {folder}/{new_name} ({})", percent(answer.confidence));
        for companion in &planned.companions {
            line += &format!(", with {}", shown(companion.old.as_ref()));
        }
        if let Some(doubt) = doubt {
            line += &format!(", parked there: {doubt}{guesses}");
        }
        line
    }

    pub fn summary(&self, out: &mut impl Write, answers: &[Answer], dry_run: bool) -> io::Result<()> {
        if answers.is_empty() {
            return writeln!(out, "There is nothing to sort in {}.", shown(self.inbox));
        }
        let moves: Vec<_> = answers.iter().filter_map(Answer::planned).collect();
        let folders = tally(moves.iter().map(|planned| shown(below(self.start, &planned.to.folder))));
        let verb = if dry_run { "Would move" } else { "Moved" };
        match moves.len() {
            0 => writeln!(out, "\n{verb} no files.")?,
            count => writeln!(out, "\n{verb} {}: {}.", counted(count, "file"), some_of(folders, FOLDERS_LISTED))?,
        }
        let parked = moves.iter().filter(|planned| planned.to.parked).count();
        if parked > 0 {
            writeln!(out, "Parked short of a final folder: {parked}. `docsort classify` in that folder tries again.")?;
        }
        if moves.len() < answers.len() {
            let reasons =
                tally(answers.iter().filter_map(Answer::reason).map(Reason::code).map(|code| code.replace('-', " ")));
            let verb = if dry_run { "Would leave" } else { "Left" };
            writeln!(out, "{verb} {}: {}.", counted(answers.len() - moves.len(), "file"), reasons.join(", "))?;
        }
        if !dry_run && !moves.is_empty() {
            writeln!(out, "To put them back: docsort undo {}", quoted(self.inbox))?;
        }
        Ok(())
    }
}

/// Rounded down, so that only a certainty shows as 100%.
fn percent(probability: f32) -> String {
    format!("{}%", (100.0 * probability).floor())
}

/// `name (count)`, commonest first.
fn tally(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut counts = BTreeMap::<String, usize>::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts.into_iter().map(|(name, count)| format!("{name} ({count})")).collect()
}

//! Prints the results of `eval`, `confusionmatrix` and `tune`, and writes their report.

use crate::cli::output::{escaped, json_line, note, shown, stdout, table};
use crate::eval::page::{Body, Matrix, Page, Table, check_report_path, write_report};
use crate::settings::Settings;
use anyhow::Result;
use console::style;
use std::io::Write;
use std::path::{Path, PathBuf};

/// The rows of a table, and the folders of a matrix, that fit a glance.
pub const BRIEF: usize = 12;
/// A row with more text than this has its cells cut, all but the first, which says what the row is about.
const WIDEST_ROW: usize = 120;
const CUT_CELL: usize = 48;

#[derive(clap::Args)]
pub struct ReportFlag {
    /// Also write a page with charts, every table and the worst mistakes
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

impl ReportFlag {
    pub fn check(&self) -> Result<()> {
        self.report.as_deref().map_or(Ok(()), check_report_path)
    }

    pub fn write(&self, page: &Page, subject: &Path, settings: &Settings) -> Result<()> {
        let Some(path) = &self.report else { return Ok(()) };
        let whole = std::path::absolute(subject)?;
        write_report(path, page, &shown(whole.file_name().map_or(subject, Path::new)), settings.access())?;
        note(format_args!("Wrote {}.", shown(path)));
        Ok(())
    }
}

/// Prints the JSON if there is any, or else the page with at most `most` rows of each table.
pub fn print(page: &Page, json: Option<serde_json::Value>, most: usize) -> Result<()> {
    let mut out = stdout();
    if let Some(json) = json {
        json_line(&mut out, &json)?;
        return Ok(out.flush()?);
    }
    writeln!(out, "{}", style(escaped(&page.answer)).bold())?;
    page.notes.iter().try_for_each(|note| writeln!(out, "{}", escaped(note)))?;
    for section in &page.sections {
        let text = match &section.body {
            Body::Table(body) => first_rows(body, most),
            Body::Matrix(matrix) if matrix.folders.len() <= most => numbered(matrix),
            Body::Matrix(_) => " Too large to print; --report and --json have it.".to_owned(),
            Body::Chart(_) | Body::Rocs(_) => continue,
        };
        writeln!(out, "\n{}", style(section.title).bold())?;
        if !section.note.is_empty() {
            writeln!(out, "{}", style(&section.note).dim())?;
        }
        writeln!(out, "{text}")?;
    }
    Ok(out.flush()?)
}

fn first_rows(Table { header, rows }: &Table, most: usize) -> String {
    let fitted = |row: &Vec<String>| {
        let is_wide = row.iter().map(|cell| cell.chars().count()).sum::<usize>() > WIDEST_ROW;
        let cell = |(at, cell): (usize, &String)| match is_wide && at > 0 {
            true => console::truncate_str(&escaped(cell), CUT_CELL, "…").into_owned(),
            false => cell.clone(),
        };
        row.iter().enumerate().map(cell).collect::<Vec<_>>()
    };
    let text = table(&header.iter().map(String::as_str).collect::<Vec<_>>(), rows.iter().take(most).map(fitted));
    if rows.len() > most { format!("{text}\n and {} more in --report and --json", rows.len() - most) } else { text }
}

/// Columns go by the rows' numbers, as names would make them too wide.
fn numbered(matrix: &Matrix) -> String {
    let numbers = (1..=matrix.folders.len()).map(|number| number.to_string());
    let header = [String::new()].into_iter().chain(numbers).chain(matrix.has_unsorted().then(|| "none".to_owned()));
    let cell = |&count: &usize| if count == 0 { ".".to_owned() } else { count.to_string() };
    let rows = matrix.folders.iter().zip(&matrix.rows).zip(1..).map(|((folder, (_, counts)), number)| {
        [format!("{number:>2} {folder}")].into_iter().chain(counts.iter().map(cell)).collect()
    });
    first_rows(&Table { header: header.collect(), rows: rows.collect() }, usize::MAX)
}

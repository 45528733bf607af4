//! The report: a page as one HTML file, with no script and nothing to fetch.

use super::chart::roc_svg;
use super::{Body, Matrix, Page, Section, Table, figure};
use crate::measure::Roc;
use crate::store::{self, Access};
use anyhow::{Result, ensure};
use minijinja::{Environment, Value, context};
use std::io::Read;
use std::path::Path;

const TEMPLATE: &str = include_str!("report.html");
/// How every report begins. No other file is overwritten.
const OPENING: &str = "<!doctype html><!-- docsort report -->";

/// Fails as [`write_report`] would, for use before long work.
pub fn check_report_path(path: &Path) -> Result<()> {
    let is_replaceable = || -> std::io::Result<bool> {
        let mut opening = Vec::new();
        std::fs::File::open(path)?.take(OPENING.len() as u64).read_to_end(&mut opening)?;
        Ok(opening.is_empty() || opening == OPENING.as_bytes())
    };
    ensure!(
        path.symlink_metadata().ok().is_none_or(|found| found.is_file() && is_replaceable().unwrap_or(false)),
        "{} is not a docsort report, so it is left alone; choose another name",
        path.display()
    );
    store::stage_over(path, Access::Owner, |_| Ok(())).map(drop)
}

/// A report names private files and folders, so it gets the same `access` as a model.
pub fn write_report(path: &Path, page: &Page, subject: &str, access: Access) -> Result<()> {
    check_report_path(path)?;
    let mut sections: Vec<&Section> = page.sections.iter().collect();
    sections.sort_by_key(|section| match section.body {
        _ if section.title == super::tuning::METHODS => 0,
        Body::Matrix(_) => 1,
        Body::Chart(_) => 2,
        Body::Rocs(_) => 3,
        Body::Table(_) => 4,
    });
    let sections: Vec<Value> = sections.into_iter().map(section).collect::<Result<_>>()?;
    let values = context! { subject, answer => page.answer.as_str(), notes => page.notes.clone(), sections };
    // The name's ending turns escaping on.
    let html = Environment::new().render_named_str("report.html", TEMPLATE, values)?;
    store::stage_over(path, access, |out| write!(out, "{OPENING}\n{html}\n"))?.commit()
}

fn section(section: &Section) -> Result<Value> {
    let roc = |(folder, roc): &(String, Roc)| {
        Ok(
            context! { folder => folder.as_str(), area => figure(roc.area), svg => Value::from_safe_string(roc_svg(roc)?) },
        )
    };
    let (kind, body) = match &section.body {
        Body::Table(body) => ("table", table(body)),
        Body::Matrix(body) => ("matrix", matrix(body)),
        Body::Rocs(rocs) => ("rocs", rocs.iter().map(roc).collect::<Result<Vec<_>>>()?.into()),
        Body::Chart(chart) => {
            let legend: Vec<Value> = chart.legend().map(|(name, colour)| context! { name, colour }).collect();
            ("chart", context! { svg => Value::from_safe_string(chart.svg()?), legend })
        }
    };
    Ok(context! { title => section.title, note => section.note.as_str(), kind, body })
}

fn table(Table { header, rows }: &Table) -> Value {
    let is_figure = |cell: &str| !cell.contains(char::is_alphabetic);
    let numeric: Vec<bool> = (0..header.len()).map(|at| at > 0 && rows.iter().all(|row| is_figure(&row[at]))).collect();
    context! { header => header.clone(), rows => rows.clone(), numeric }
}

fn matrix(matrix: &Matrix) -> Value {
    let row = |(folder, (documents, counts)): (&String, &(usize, Vec<usize>))| {
        // The root lifts small shares, so that a single mistake can be seen.
        let cell = |&count: &usize| {
            context! { count, shade => (10.0 + 90.0 * (count as f64 / (*documents).max(1) as f64).sqrt()) as u32 }
        };
        context! { folder => folder.as_str(), documents => *documents, cells => counts.iter().map(cell).collect::<Vec<_>>() }
    };
    let columns = matrix.folders.iter().cloned().chain(matrix.has_unsorted().then(|| "(none)".to_owned()));
    let rows: Vec<Value> = matrix.folders.iter().zip(&matrix.rows).map(row).collect();
    context! { columns => columns.collect::<Vec<_>>(), rows }
}

//! Results laid out for people, once: the terminal prints a page's text and tables, and the report all of it.

mod chart;
mod folders;
mod html;
mod keywords;
mod tuning;

pub use chart::Chart;
pub use html::{check_report_path, write_report};

use super::{Basis, Curve, Evaluation, Figures, Split};
use crate::measure::{Roc, Score};
use indicatif::HumanCount;

#[derive(Default)]
pub struct Page {
    /// The answer in a sentence.
    pub answer: String,
    pub notes: Vec<String>,
    pub sections: Vec<Section>,
}

pub struct Section {
    pub title: &'static str,
    /// How to read it.
    pub note: String,
    pub body: Body,
}

pub enum Body {
    Table(Table),
    Matrix(Matrix),
    Chart(Chart),
    /// With each one's folder.
    Rocs(Vec<(String, Roc)>),
}

pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

/// Rows are true folders and columns are answers. One more column, where it is needed, is for no answer.
pub struct Matrix {
    pub folders: Vec<String>,
    /// Each row's number of documents, and its cells.
    pub rows: Vec<(usize, Vec<usize>)>,
}

impl Matrix {
    pub fn has_unsorted(&self) -> bool {
        self.rows.iter().any(|(_, cells)| cells.len() > self.folders.len())
    }
}

impl Page {
    pub fn of(evaluation: &Evaluation) -> Page {
        let mut page = match &evaluation.figures {
            Figures::Folders(figures) => folders::page(figures, evaluation.basis),
            Figures::Keywords(figures) => keywords::page(figures),
        };
        page.notes.extend(basis(evaluation.basis));
        page.notes.extend(too_small(evaluation));
        if let Some((metric, _)) = evaluation.headlines().first() {
            page.add_curves(&evaluation.curves, metric);
        }
        page
    }

    fn add(&mut self, title: &'static str, note: impl Into<String>, body: Body) {
        self.sections.push(Section { title, note: note.into(), body });
    }

    /// A table with no rows is left out.
    fn add_table<R: Into<Vec<String>>>(
        &mut self,
        (title, note): (&'static str, &str),
        header: &[&str],
        rows: impl IntoIterator<Item = R>,
    ) {
        let rows: Vec<Vec<String>> = rows.into_iter().map(Into::into).collect();
        if !rows.is_empty() {
            self.add(
                title,
                note,
                Body::Table(Table { header: header.iter().map(|&name| name.into()).collect(), rows }),
            );
        }
    }

    fn add_curves(&mut self, curves: &[Curve], metric: &str) {
        let Some(first) = curves.first() else { return };
        if let ([_], [.., half, all]) = (curves, &first.points[..]) {
            self.notes.push(format!(
                "Doubling the examples from {} to {} took {metric} from {} to {}.",
                count(half.examples),
                count(all.examples),
                percent(half.score.value),
                percent(all.score.value)
            ));
        }
        let line = |curve: &Curve| {
            (curve.name.clone(), curve.points.iter().map(|point| (point.examples as f64, point.score.value)).collect())
        };
        let chart = Chart::shares("examples", metric, curves.iter().map(line).collect()).doubling();
        let (title, note) = ("Learning curve", "While it still climbs at its right end, more examples will help.");
        self.add(title, note, Body::Chart(chart));
        let names = curves.iter().map(|curve| if curve.name.is_empty() { metric } else { &curve.name });
        let cell = |score: Score| if curves.len() == 1 { with_interval(score) } else { figure(score.value) };
        let row = |at: usize| {
            let scores = curves.iter().map(|curve| cell(curve.points[at].score));
            [count(first.points[at].examples)].into_iter().chain(scores).collect::<Vec<_>>()
        };
        let header: Vec<&str> = ["examples"].into_iter().chain(names).collect();
        self.add_table((title, ""), &header, (0..first.points.len()).map(row));
    }
}

fn basis(basis: Basis) -> Option<String> {
    let Basis::HeldOut { split, rounds, learnt } = basis else { return None };
    let learnt = count(learnt);
    Some(match split {
        Split::Newest => format!("The newest documents were judged by a model of the {learnt} older ones."),
        _ if rounds > 1 => format!("In {rounds} rounds, each document was judged by a model of about {learnt} others."),
        _ => format!("The documents were held out, and judged by a model of {learnt} others."),
    })
}

fn too_small(evaluation: &Evaluation) -> Option<String> {
    let folders = evaluation.too_small.join(", ");
    (!folders.is_empty()).then(|| format!("Too small to judge, with under three distinct documents: {folders}."))
}

fn count(number: usize) -> String {
    HumanCount(number as u64).to_string()
}

fn documents(number: usize) -> String {
    format!("{} document{}", count(number), if number == 1 { "" } else { "s" })
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn figure(value: f64) -> String {
    format!("{value:.3}")
}

fn with_interval(score: Score) -> String {
    format!("{:.3} ({:.3}–{:.3})", score.value, score.low, score.high)
}

fn likely(score: Score) -> String {
    format!("95% interval {} to {}", percent(score.low), percent(score.high))
}

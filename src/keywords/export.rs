//! Suggestions as CSV, one row a document, to be joined back to a catalogue.

use super::Suggestion;
use std::borrow::Cow;
use std::io::{self, Write};

pub struct CsvExport<W: Write>(csv::Writer<W>);

impl<W: Write> CsvExport<W> {
    pub fn new(out: W) -> io::Result<Self> {
        let mut export = CsvExport(csv::Writer::from_writer(out));
        export.write(["id", "labels", "names", "scores"])?;
        Ok(export)
    }

    pub fn row(&mut self, id: &str, suggestions: &[Suggestion]) -> io::Result<()> {
        let joined = |part: &dyn Fn(&Suggestion) -> String| suggestions.iter().map(part).collect::<Vec<_>>().join("; ");
        let scores = joined(&|suggestion| format!("{:.3}", suggestion.score));
        self.write([
            id,
            &joined(&|suggestion| suggestion.label.into()),
            &joined(&|suggestion| suggestion.name.into()),
            &scores,
        ])
    }

    fn write(&mut self, cells: [&str; 4]) -> io::Result<()> {
        self.0.write_record(cells.map(inert).iter().map(|cell| cell.as_bytes())).map_err(|error| {
            match error.into_kind() {
                csv::ErrorKind::Io(error) => error,
                other => io::Error::other(format!("{other:?}")),
            }
        })
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// A spreadsheet would run a cell that starts like a formula, and one that splits at semicolons sees more cells.
fn inert(cell: &str) -> Cow<'_, str> {
    let is_formula = |part: &str| {
        part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']) && part.trim().parse::<f64>().is_err()
    };
    if !cell.contains(char::is_control) && !cell.split(';').any(is_formula) {
        return cell.into();
    }
    let guarded = |part: &str| {
        if is_formula(part) {
            format!("{}'{}", &part[..part.len() - part.trim_start().len()], part.trim_start())
        } else {
            part.to_owned()
        }
    };
    cell.replace(char::is_control, " ").split(';').map(guarded).collect::<Vec<_>>().join(";").into()
}

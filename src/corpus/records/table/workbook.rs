//! The table in an xlsx workbook, read row by row.

use super::super::{Header, trimmed};
use super::{MOST_COLUMNS, RolesNamed, Row, Rows, Table, find_header, take_sample};
use anyhow::{Context, Result, anyhow, bail, ensure};
use calamine::{Data, DataRef, Reader, SheetType, SheetVisible, Xlsx};
use std::fs::File;
use std::io::{BufReader, Seek};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex};

/// The most that a workbook may unpack to. Its strings are held in memory, unlike its rows.
const LARGEST: u64 = 1 << 30;
const NO_WORKBOOK: &str = "it is not an xlsx workbook, or is damaged; save it as xlsx or CSV";

type Workbook = Arc<Mutex<Xlsx<BufReader<File>>>>;

/// Reads the one visible sheet that has a header, or else the one that has the most rows at its start.
pub fn open(mut file: File, header: Header, roles: RolesNamed) -> Result<Table> {
    file.rewind().context("a workbook cannot be read from a pipe")?;
    ensure!(unpacked_size(&file)? <= LARGEST, "it unpacks to over {} GiB; save the sheet as CSV", LARGEST >> 30);
    file.rewind()?;
    let workbook = std::panic::catch_unwind(|| Xlsx::new(BufReader::new(file)))
        .map_err(|_| anyhow!("the workbook is damaged"))?
        .context(NO_WORKBOOK)?;
    let sheets = workbook.sheets_metadata().iter();
    let sheets = sheets.filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
    let names: Vec<String> = sheets.map(|sheet| sheet.name.clone()).collect();
    let workbook = Arc::new(Mutex::new(workbook));

    let mut ranked = Vec::new();
    for name in names {
        let sample = take_sample(&mut rows_of(&workbook, &name))?;
        let found = find_header(&sample, header, roles);
        let merit = (found.map_or(0, |(_, named)| named.min(2)), sample.len());
        ranked.push((merit, name, found.map(|(row, _)| (row.line, row.cells.clone()))));
    }
    ranked.sort_by_key(|(merit, ..)| std::cmp::Reverse(*merit));
    if let [(best, first, _), (next, second, _), ..] = ranked.as_slice()
        && next.1 > 1
        && (next.0 == 2 || next == best)
    {
        bail!("the sheets {first:?} and {second:?} both hold a table; save the one to read as a file of its own");
    }
    let (_, name, found) = ranked.into_iter().next().context("the workbook has no visible sheet")?;
    let header_line = found.as_ref().map_or(0, |(line, _)| *line);
    let rows = rows_of(&workbook, &name).filter(move |row| !row.as_ref().is_ok_and(|row| row.line <= header_line));
    Table::new(found.map(|(_, names)| names), Box::new(rows), false)
}

fn unpacked_size(file: &File) -> Result<u64> {
    let mut zip = zip::ZipArchive::new(BufReader::new(file)).context(NO_WORKBOOK)?;
    Ok((0..zip.len()).filter_map(|at| Some(zip.by_index_raw(at).ok()?.size())).fold(0, u64::saturating_add))
}

/// The filled rows of a sheet. The cell reader borrows its workbook, so a thread holds both until the rows are dropped.
fn rows_of(workbook: &Workbook, sheet: &str) -> Rows {
    let (sender, receiver) = sync_channel(64);
    let (workbook, sheet) = (Arc::clone(workbook), sheet.to_owned());
    let mut thread = Some(std::thread::spawn(move || {
        send_rows(&workbook, &sheet, &sender).with_context(|| format!("cannot read the sheet {sheet:?}"))
    }));
    Box::new(std::iter::from_fn(move || match receiver.recv() {
        Ok(row) => Some(Ok(row)),
        Err(_) => thread.take()?.join().unwrap_or_else(|_| Err(anyhow!("the workbook is damaged"))).err().map(Err),
    }))
}

fn send_rows(workbook: &Workbook, sheet: &str, sender: &SyncSender<Row>) -> Result<()> {
    let mut workbook = workbook.lock().map_err(|_| anyhow!("the workbook is damaged"))?;
    let mut cells = workbook.worksheet_cells_reader(sheet)?;
    let mut row: Option<Row> = None;
    while let Some(cell) = cells.next_cell()? {
        let (line, column) = (u64::from(cell.get_position().0) + 1, cell.get_position().1 as usize);
        let text = trimmed(text_of(cell.get_value()));
        if text.is_empty() {
            continue;
        }
        ensure!(column < MOST_COLUMNS, "row {line} has more than {MOST_COLUMNS} cells");
        if let Some(finished) = row.take_if(|row| row.line != line) {
            sender.send(finished)?;
        }
        let row = row.get_or_insert_with(|| Row { line, cells: Vec::new() });
        row.cells.resize(row.cells.len().max(column + 1), String::new());
        row.cells[column] = text;
    }
    Ok(row.map_or(Ok(()), |last| sender.send(last))?)
}

fn text_of(value: &DataRef) -> String {
    match value {
        // `#N/A` is what a failed lookup leaves, not a label.
        DataRef::Error(_) => String::new(),
        value => Data::from(value.clone()).to_string(),
    }
}

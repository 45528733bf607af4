//! Puts files back where they came from, if they are still as docsort left them.

use super::history::Record;
use super::mover::missing_folders;
use super::route::Direction;
use super::transfer::{self, exists};
use super::{History, Move, Mover, Obstacle, Roots, State, hash_file};
use anyhow::Result;
use rayon::prelude::*;
use std::io::ErrorKind;
use std::path::Path;
use std::time::SystemTime;

#[derive(Clone, Copy, Debug)]
pub enum Selection<'a> {
    /// The latest batch that has not been undone.
    LastBatch,
    /// The latest move of one file, by its old name, its new name, or a path that ends in either.
    File(&'a Path),
}

#[derive(Debug)]
pub struct Undone {
    pub roots: Roots,
    /// When the batch was sorted.
    pub time: SystemTime,
    pub files: Vec<(Move, Result<(), Obstacle>)>,
    batch: usize,
    /// Where each of `files` is in its batch.
    positions: Vec<usize>,
}

/// What undoing would do. `None` if there is nothing to undo.
pub fn preview_undo(history: &History, selection: Selection) -> Result<Option<Undone>> {
    let Some((batch, positions)) = select(history, selection) else { return Ok(None) };
    let (roots, moves) = (history.roots(batch)?, &history.batches[batch].moves);
    let gone = missing_folders(&roots.tree, positions.iter().map(|&at| &moves[at].0));
    let examine = |&at: &usize| {
        let done = &moves[at].0;
        let verdict = match done.folders().find(|folder| gone.contains(folder)) {
            Some(folder) if folder == done.to.folder => Err(Obstacle::Missing),
            Some(folder) => Err(Obstacle::Failed(format!("the folder {} is gone", folder.display()))),
            None => can_go_back(&roots, done),
        };
        (done.clone(), verdict)
    };
    let files = positions.par_iter().map(examine).collect();
    Ok(Some(Undone { roots, time: history.batches[batch].time, files, batch, positions }))
}

fn select(history: &History, selection: Selection) -> Option<(usize, Vec<usize>)> {
    let latest_first = || history.batches.iter().enumerate().rev();
    let Selection::File(wanted) = selection else {
        return latest_first().find_map(|(number, batch)| {
            let moved: Vec<_> = (0..batch.moves.len()).filter(|&at| batch.moves[at].1 == State::Moved).collect();
            (!moved.is_empty()).then_some((number, moved))
        });
    };
    let latest = |matches: &dyn Fn(&Move) -> bool| {
        latest_first().find_map(|(number, batch)| {
            let is_out = |state: &State| matches!(state, State::Moved | State::Left);
            Some((number, vec![batch.moves.iter().position(|(done, state)| is_out(state) && matches(done))?]))
        })
    };
    // `Bank/a.pdf` is the file that lies there now, even if a later `a.pdf` became `Bank/a (2).pdf`.
    let name = wanted.file_name()?;
    latest(&|done| done.names().any(|file| file.new == name && wanted.ends_with(done.to.folder.join(name))))
        .or_else(|| latest(&|done| done.names().any(|file| file.old == name || file.new == name)))
}

fn can_go_back(roots: &Roots, done: &Move) -> Result<(), Obstacle> {
    let legs = done.legs(roots, Direction::Back);
    match hash_file(&legs[0].from) {
        Ok(hash) if hash == done.hash => {}
        Err(error) if error.kind() == ErrorKind::NotFound => return Err(Obstacle::Missing),
        Err(error) if error.kind() == ErrorKind::PermissionDenied => return Err(Obstacle::Failed(error.to_string())),
        _ => return Err(Obstacle::Replaced),
    }
    match legs.iter().zip(done.names()).find(|(leg, _)| exists(&leg.to) && exists(&leg.from)) {
        Some((_, name)) => Err(Obstacle::NameTaken(name.old.clone())),
        None => Ok(()),
    }
}

impl Mover {
    /// Files that cannot go back are reported and left. The next `LastBatch` passes over them; `File` tries again.
    pub fn undo(&mut self, selection: Selection) -> Result<Option<Undone>> {
        let Some(mut undone) = preview_undo(&self.history()?, selection)? else { return Ok(None) };
        let Undone { roots, files, positions, batch, .. } = &mut undone;
        let those = |files: &[(Move, Result<(), Obstacle>)], fine: bool| -> Vec<usize> {
            positions.iter().zip(files).filter(|(_, file)| file.1.is_ok() == fine).map(|(at, _)| *at).collect()
        };
        let back = those(files, true);
        let left = match selection {
            Selection::LastBatch => those(files, false),
            Selection::File(_) if back.is_empty() => return Ok(Some(undone)),
            Selection::File(_) => Vec::new(),
        };
        self.journal.append([Record::Undo { batch: *batch, back: back.clone(), left }])?;
        files.par_iter_mut().filter(|(_, verdict)| verdict.is_ok()).for_each(|(done, verdict)| {
            *verdict = transfer::move_together(&done.legs(roots, Direction::Back));
        });
        let failed = those(files, false).into_iter().filter(|at| back.binary_search(at).is_ok()).collect();
        let returned = files.iter().filter(|(_, verdict)| verdict.is_ok()).map(|(done, _)| done);
        self.close(roots, Direction::Back, returned, failed)?;
        Ok(Some(undone))
    }
}

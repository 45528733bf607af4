//! The only code that renames, copies or removes a document. Whenever it stops, one whole copy exists.

use super::Obstacle;
use super::contents::{has_copy_in, hash_file};
use super::route::Leg;
use crate::store::{ContentHash, Stamp, content_hash};
use crate::system;
use std::fs::{self, File, FileTimes};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// Moves a document, then its companions; or none of them.
///
/// The document is the first to leave and the last to return, so where it is says whether the move took place.
pub fn move_together(legs: &[Leg]) -> Result<(), Obstacle> {
    let mut done: Vec<&Leg> = Vec::new();
    for leg in legs {
        match move_one(&leg.from, &leg.to) {
            Ok(()) => done.push(leg),
            Err(_) if !done.is_empty() && !exists(&leg.from) => {}
            Err(obstacle) => {
                let returned = done.iter().rev().all(|leg| move_one(&leg.to, &leg.from).is_ok());
                return if returned { Err(obstacle) } else { Ok(()) };
            }
        }
    }
    Ok(())
}

/// Whether the document of a move that may have been cut short got there.
pub fn has_arrived(document: &Leg, hash: ContentHash) -> bool {
    exists(&document.to) && (!exists(&document.from) || hash_file(&document.to).is_ok_and(|found| found == hash))
}

/// Completes a move that was cut short if its document had arrived, and clears away any partial copy.
pub fn finish(legs: &[Leg], arrived: bool) {
    for Leg { from, to } in legs {
        discard(&scratch(from, to));
        discard(&scratch(to, from));
        discard(&scratch(from, from));
        let Some(source) = from.symlink_metadata().ok().filter(|_| arrived && from != to) else { continue };
        // What cannot be finished stays where it is, whole.
        match to.symlink_metadata() {
            Ok(target) if !system::is_same_entry(&source, &target) && has_copy_in(from, to).unwrap_or(false) => {
                drop(remove_original(from));
            }
            Ok(_) => {}
            Err(_) => drop(move_one(from, to)),
        }
    }
}

pub fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn move_one(from: &Path, to: &Path) -> Result<(), Obstacle> {
    let outcome = match system::rename_new(from, to) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => move_across(from, to),
        renamed => renamed.map(|()| true),
    };
    match outcome {
        Ok(true) => Ok(()),
        Ok(false) => Err(Obstacle::Changed),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            Err(Obstacle::NameTaken(to.file_name().unwrap_or_default().to_owned()))
        }
        Err(_) if !exists(from) => Err(Obstacle::Missing),
        Err(error) => Err(Obstacle::Failed(error.to_string())),
    }
}

/// Copy, sync, compare, rename, and only then remove the original. False if it changed meanwhile.
fn move_across(from: &Path, to: &Path) -> io::Result<bool> {
    let before = Stamp::of(&from.symlink_metadata()?);
    let partial = scratch(from, to);
    discard(&partial);
    let placed = copy(from, &partial).and_then(|()| match has_copy_in(from, &partial)? {
        true => system::rename_new(&partial, to).map(|()| true),
        false => Ok(false),
    });
    if !matches!(placed, Ok(true)) {
        discard(&partial);
        return placed;
    }
    let removed = system::sync_folder(to.parent().unwrap_or(to)).and_then(|()| {
        if Stamp::of(&from.symlink_metadata()?) == before { remove_original(from).map(|()| true) } else { Ok(false) }
    });
    match removed {
        Ok(true) => Ok(true),
        _ if !exists(from) => Ok(true),
        kept => {
            discard(to);
            kept
        }
    }
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let original = from.symlink_metadata()?;
    if original.is_symlink() {
        return system::copy_link(from, to);
    }
    let made = if original.is_dir() {
        system::create_private_folder(to)?;
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(&name))?;
        }
        File::open(to)?
    } else {
        let mut file = system::create_private_file(to)?;
        io::copy(&mut system::open_regular_file(from)?, &mut file)?;
        file
    };
    // FAT and some network shares keep neither, which is no reason to refuse the move.
    drop(made.set_times(FileTimes::new().set_accessed(original.accessed()?).set_modified(original.modified()?)));
    drop(made.set_permissions(original.permissions()));
    if original.is_dir() { system::sync_folder(to) } else { made.sync_all() }
}

/// A folder is renamed out of sight first, so that half of one is never left under its own name.
fn remove_original(path: &Path) -> io::Result<()> {
    if !path.symlink_metadata()?.is_dir() {
        return fs::remove_file(path);
    }
    let aside = scratch(path, path);
    system::rename_new(path, &aside).map(|()| discard(&aside))
}

/// A hidden name next to `beside`, the same on every run, so that the next one can clear up.
fn scratch(original: &Path, beside: &Path) -> PathBuf {
    beside.with_file_name(format!(".docsort-{:032x}.tmp", content_hash(original.as_os_str().as_encoded_bytes())))
}

/// Removes a copy that this module made, if there is one.
fn discard(copy: &Path) {
    drop(fs::remove_file(copy).or_else(|_| fs::remove_dir_all(copy)));
}

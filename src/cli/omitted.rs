//! Warnings about the files and records that a command had to leave out.

use super::output::{counted, note, shown, warn};
use crate::corpus::tagged::LeftOut;
use crate::corpus::tree::Unlearnt;
use crate::eval::Omitted;
use crate::read::Unread;
use std::path::{Path, PathBuf};

/// Says what was left out, and whether something could not be read.
pub fn warn_of_omitted(subject: &Path, omitted: &Omitted) -> bool {
    warn_of_unlisted(subject, &omitted.folders)
        | warn_of_unlearnt(subject, &omitted.files)
        | warn_of_left_out(&omitted.records)
}

/// Names the folders that could not be listed, and says whether there were any.
pub fn warn_of_unlisted(tree: &Path, folders: &[(PathBuf, String)]) -> bool {
    folders.iter().for_each(|(folder, cause)| warn(format_args!("cannot list {}: {cause}", shown(&tree.join(folder)))));
    !folders.is_empty()
}

/// Names the documents that could not be read, and says whether there were any.
pub fn warn_of_unlearnt(tree: &Path, unlearnt: &[Unlearnt]) -> bool {
    let failed = unlearnt.iter().filter_map(|file| Some((&file.path, file.why.as_ref().filter(|why| why.is_error())?)));
    failed.map(|(path, why)| warn(format_args!("{}: {why}", shown(&tree.join(path))))).count() > 0
}

/// Says what a keyword corpus lost, and whether some of its files could not be read.
pub fn warn_of_left_out(left_out: &LeftOut) -> bool {
    for (omission, lacking) in [(&left_out.without_text, "text"), (&left_out.without_label, "a usable label")] {
        if omission.count > 0 {
            warn(format_args!(
                "left out {} without {lacking}; the first is {}",
                counted(omission.count, "document"),
                omission.first
            ));
        }
    }
    if left_out.unmatched_uses > 0 {
        let uses = counted(left_out.unmatched_uses, "use");
        warn(format_args!(
            "left out {uses} of labels that are not in the vocabulary; the commonest: {}",
            left_out.commonest_unmatched()
        ));
    }
    if left_out.deprecated_uses > 0 {
        note(format_args!(
            "Left out {} of labels that may no longer be assigned.",
            counted(left_out.deprecated_uses, "use")
        ));
    }
    warn_of_unread(&left_out.unread)
}

/// Names files that gave no text, and says whether any of them is an error.
pub fn warn_of_unread(unread: &[(PathBuf, Unread)]) -> bool {
    unread.iter().for_each(|(path, why)| warn(format_args!("{}: {why}", shown(path))));
    unread.iter().any(|(_, why)| why.is_error())
}

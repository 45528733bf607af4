//! Stored files that are damaged, too new, mismatched, or from the first release.

use crate::support::{Sandbox, files_in, text};
use std::{fs, path::Path};

const CLASSIFY: [&str; 4] = ["classify", "inbox", "--into", "tree"];

#[test]
fn a_damaged_or_newer_model_is_refused_by_name_and_nothing_moves() {
    let sandbox = Sandbox::trained();
    sandbox.write("inbox/a.txt", text("bank", 1));
    let whole = fs::read(sandbox.path("tree/Sport/model.trn")).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    let newer = [b"docsort folder-model 9", &whole[22..]].concat();
    for (bytes, remedy) in [
        (&flipped[..], "docsort train"),
        (&whole[..whole.len() - 9], "docsort train"),
        (&newer, "upgrade"),
        (b"", "docsort train"),
    ] {
        sandbox.write("tree/Sport/model.trn", bytes);
        sandbox.run(&CLASSIFY).exits(2).says("tree/Sport/model.trn").says(remedy);
        assert!(sandbox.path("inbox/a.txt").exists());
    }
}

#[test]
fn models_from_two_trainings_are_not_mixed() {
    let sandbox = Sandbox::trained();
    let old = fs::read(sandbox.path("tree/Sport/model.trn")).unwrap();
    sandbox.fill("tree/Sport/Golf", "car", 4);
    sandbox.run(&["train", "tree"]).ok();
    sandbox.write("tree/Sport/model.trn", old);
    sandbox.run(&CLASSIFY).exits(2).says("another training").says("docsort train tree");
}

#[test]
fn a_damaged_cache_is_read_around() {
    let sandbox = Sandbox::trained();
    let before = fs::read(sandbox.path("tree/model.trn")).unwrap();
    for (path, mut bytes) in files_in(&sandbox.cache()) {
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        fs::write(sandbox.cache().join(path), bytes).unwrap();
    }
    assert_eq!(sandbox.run(&["train", "tree", "--json"]).ok().json()["read"], 48);
    assert!(before == fs::read(sandbox.path("tree/model.trn")).unwrap());
}

/// The files in `testsets/format-1` must open in every later release.
#[test]
fn models_and_a_journal_of_format_1_open() {
    let sandbox = Sandbox::new();
    let stored = files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("testsets/format-1"));
    stored.iter().for_each(|(path, bytes)| sandbox.write(path, bytes));
    sandbox.run(&["log", "tree"]).ok().says("statement.txt");
    sandbox.run(&["undo", "tree"]).ok();
    assert!(sandbox.path("tree/statement.txt").exists() && !sandbox.path("tree/Money/Bank/statement.txt").exists());
    assert_eq!(sandbox.run(&["classify", "tree", "--json"]).ok().json()["folder"], "Money/Bank");
    let body = "Fertiliser from farms washes into the river, and samples show nitrate in the drinking water.";
    sandbox.run_with_input(&["suggest", "--model", "keywords.trn", "--top", "2"], body).ok().says("water quality");
}

//! `classify` where the inbox is the tree, a folder in it, or one of its classes.

use crate::moving::{answer, classify, names};
use crate::support::{Sandbox, text};
use std::fs;

#[test]
fn a_trees_own_loose_files_are_sorted_in_place() {
    let sandbox = Sandbox::trained();
    sandbox.write("tree/a.txt", text("football", 1));
    let before = sandbox.documents("");
    let in_tree = |arguments| {
        crate::support::Run::from(sandbox.command(arguments).current_dir(sandbox.path("tree")).output().unwrap())
    };
    let line = in_tree(&["classify", "--json"]).ok().json();
    assert_eq!([&line["file"], &line["folder"]], ["a.txt", "Sport/Football"]);
    assert!(sandbox.path("tree/Sport/Football/a.txt").is_file());
    in_tree(&["undo"]).ok();
    assert_eq!(sandbox.documents(""), before);
}

#[test]
fn an_inbox_inside_the_tree_never_becomes_a_class() {
    let sandbox = Sandbox::trained();
    sandbox.fill("tree/Scans", "recipe", 5);
    sandbox.write("tree/Scans/a.txt", text("bank", 1));
    sandbox.run(&["classify", "tree/Scans", "--into", "tree"]).ok().says("Moved 1 file");
    assert!(!sandbox.run(&["train", "tree", "--json"]).ok().json()["classes"].to_string().contains("Scans"));
}

#[test]
fn what_the_user_filed_in_a_class_never_moves() {
    let sandbox = Sandbox::trained();
    for (seed, name) in (1..).zip(["kept", "edited", "renamed"]) {
        sandbox.write(format!("tree/Sport/{name}.txt"), text("tennis", seed));
    }
    sandbox.write("tree/Bank/2023/old.txt", text("shop", 1));
    sandbox.run(&["train", "tree"]).ok();
    sandbox.write("tree/Sport/edited.txt", text("tennis", 4));
    fs::rename(sandbox.path("tree/Sport/renamed.txt"), sandbox.path("tree/Sport/other.txt")).unwrap();
    sandbox.write("tree/Sport/new.txt", text("football", 1));

    let run = sandbox.run(&["classify", "tree/Sport", "--all", "--json"]).ok().says("3 documents filed in it");
    assert_eq!(run.json()["folder"], "Football");
    let after = sandbox.documents("");
    for inbox in ["tree/Sport", "tree/Bank", "tree/Bank/2023"] {
        sandbox.run(&["classify", inbox, "--into", "tree", "--all"]).ok().says("is a class");
    }
    assert_eq!(sandbox.documents(""), after);
    assert!(sandbox.run(&["train", "tree", "--json"]).json()["classes"].to_string().contains("Bank"));
}

#[test]
fn a_parked_file_is_finished_by_a_later_run() {
    let sandbox = Sandbox::trained();
    sandbox
        .write("inbox/a.txt", "The sport match: a player in the tournament. Every player likes sport, and each match.");
    let line = answer(&classify(&sandbox, &["--json", "--min-confidence", "0.9"]).ok(), "a.txt");
    assert_eq!((&line["folder"], &line["parked"]), (&"Sport".into(), &true.into()), "{line}");
    sandbox.run(&["log", "inbox"]).says("a.txt -> Sport/a.txt (parked)");
    sandbox.run(&["train", "tree"]).ok();

    let unsure = sandbox.run(&["classify", "tree/Sport", "--json", "--min-confidence", "1"]).ok();
    assert_eq!(unsure.json()["reason"], "unsure");
    sandbox.run(&["classify", "tree/Sport", "--all"]).ok().says("Moved 1 file");
    assert!(!sandbox.path("tree/Sport/a.txt").exists());
    for inbox in ["tree/Sport", "inbox"] {
        sandbox.run(&["undo", inbox]).ok();
    }
    assert_eq!(names(&sandbox, "inbox"), ["a.txt"]);
}

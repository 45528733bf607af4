//! `undo` and `log`.

use crate::moving::{answer, classify, names};
use crate::support::{Sandbox, text};
use std::fs;

fn sorted(batches: &[&[&str]]) -> Sandbox {
    let (sandbox, mut seeds) = (Sandbox::trained(), 1..);
    for batch in batches {
        for (name, seed) in batch.iter().zip(&mut seeds) {
            sandbox.write(format!("inbox/{name}"), text("bank", seed));
        }
        classify(&sandbox, &["--all"]).ok();
    }
    sandbox
}

#[test]
fn each_undo_takes_back_one_batch() {
    let sandbox = sorted(&[&["a.txt", "b.txt"], &["c.txt"]]);
    let before = sandbox.snapshot("");
    sandbox.run(&["undo", "inbox", "--dry-run"]).ok().says("Bank/c.txt -> inbox/c.txt").says("Would put back 1 file");
    assert_eq!(sandbox.snapshot(""), before);
    sandbox.run(&["undo", "inbox"]).ok();
    assert_eq!(names(&sandbox, "inbox"), ["c.txt"]);
    let log = sandbox.run(&["log", "inbox", "--json"]).ok().lines();
    let states: Vec<_> = log.iter().map(|line| (line["batch"].as_u64().unwrap(), line["undone"] == true)).collect();
    assert_eq!(states, [(1, false), (1, false), (2, true)]);
    assert!(
        !sandbox.run(&["log", "inbox", "--last", "1"]).says("c.txt -> Bank/c.txt (put back)").out.contains("a.txt")
    );
    sandbox.run(&["undo", "inbox"]).ok();
    assert_eq!(names(&sandbox, "inbox"), ["a.txt", "b.txt", "c.txt"]);
    sandbox.run(&["undo", "inbox"]).exits(2).says("nothing to undo");
}

#[test]
fn a_folder_with_no_history_is_not_written_to() {
    let sandbox = Sandbox::new();
    sandbox.run(&["undo"]).exits(2).says("nothing to undo");
    sandbox.run(&["log"]).ok().says("moved nothing");
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 0);
}

#[test]
fn one_file_goes_back_by_either_name() {
    let sandbox = sorted(&[&["scan.txt", "b.txt"], &["scan.txt"], &["scan.txt"]]);
    for (name, seed) in [("tree/Bank/scan.txt", 1), ("scan (2).txt", 3), ("scan.txt", 4)] {
        sandbox.run(&["undo", "inbox", "--file", name]).ok();
        assert_eq!(sandbox.read("inbox/scan.txt"), text("bank", seed));
        fs::remove_file(sandbox.path("inbox/scan.txt")).unwrap();
    }
    sandbox.run(&["undo", "inbox", "--file", "scan.txt"]).exits(2).says("no move of scan.txt");
    assert_eq!(sandbox.run(&["undo", "inbox", "--json"]).ok().json()["file"], "inbox/b.txt");
}

#[test]
fn files_that_the_user_has_touched_are_reported_and_left() {
    let sandbox = sorted(&[&["earlier.txt"], &["fine.txt", "moved.txt", "replaced.txt", "taken.txt"]]);
    fs::rename(sandbox.path("tree/Bank/moved.txt"), sandbox.path("tree/Shop/moved.txt")).unwrap();
    sandbox.write("tree/Bank/replaced.txt", "another");
    sandbox.write("inbox/taken.txt", "a newcomer");
    let run = sandbox.run(&["undo", "inbox", "--json"]).exits(1);
    for (name, reason) in [("moved.txt", "missing"), ("replaced.txt", "replaced"), ("taken.txt", "name-taken")] {
        assert_eq!(answer(&run, name)["reason"], reason);
    }
    assert_eq!(names(&sandbox, "inbox"), ["fine.txt", "taken.txt"]);
    assert_eq!([sandbox.read("inbox/taken.txt"), sandbox.read("tree/Bank/replaced.txt")], ["a newcomer", "another"]);

    sandbox.run(&["undo", "inbox"]).ok().says("earlier.txt");
    fs::remove_file(sandbox.path("inbox/taken.txt")).unwrap();
    sandbox.run(&["undo", "inbox", "--file", "taken.txt"]).ok();
    assert_eq!(sandbox.read("inbox/taken.txt"), text("bank", 5));
}

#[test]
fn undo_follows_an_inbox_and_a_tree_that_have_been_moved() {
    let sandbox = sorted(&[&["a.txt"], &["b.txt"], &["c.txt"]]);
    let rename = |from, to| fs::rename(sandbox.path(from), sandbox.path(to)).unwrap();
    fs::create_dir(sandbox.path("disk")).unwrap();
    rename("inbox", "disk/inbox");
    sandbox.run(&["undo", "disk/inbox"]).ok();
    rename("tree", "disk/tree");
    sandbox.run(&["undo", "disk/inbox"]).ok();
    rename("disk/tree", "archive");
    sandbox.run(&["undo", "disk/inbox"]).exits(2).says("--into");
    sandbox.run(&["undo", "disk/inbox", "--into", "archive"]).ok();
    assert_eq!(names(&sandbox, "disk/inbox"), ["a.txt", "b.txt", "c.txt"]);
}

#[test]
fn a_journal_cut_at_any_point_is_still_usable() {
    let sandbox = sorted(&[&["a.txt"]]);
    let path = "inbox/.docsort/journal";
    let first = sandbox.read(path).len();
    sandbox.run(&["undo", "inbox"]).ok();
    let whole = sandbox.read(path);
    for length in (first..whole.len()).step_by(3) {
        classify(&sandbox, &[]).ok();
        sandbox.write(path, &whole[..length]);
        sandbox.run(&["undo", "inbox"]).ok();
        assert_eq!(names(&sandbox, "inbox"), ["a.txt"]);
    }
}

#[test]
fn a_damaged_journal_is_refused_by_name() {
    let sandbox = sorted(&[&["a.txt"]]);
    let path = "inbox/.docsort/journal";
    sandbox.write(path, sandbox.read(path).replace("moves", "m0ves"));
    sandbox.run(&["undo", "inbox"]).exits(2).says(path).says("line 2 is damaged").says("clean --history");
    sandbox.run(&["clean", "inbox", "--history"]).ok();
    sandbox.run(&["log", "inbox"]).ok();
    assert!(sandbox.path("tree/Bank/a.txt").is_file());
}

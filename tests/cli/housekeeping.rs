//! `clean` and `cptrn`.

use crate::moving::{classify, names};
use crate::support::{Sandbox, files_in, text};
use std::os::unix::fs::symlink;

#[test]
fn clean_removes_only_what_docsort_wrote() {
    let sandbox = Sandbox::trained();
    for own in ["tree/Bank/thesis.cls", "tree/backup.trn", "tree/Shop/model.trn", "tree/Shop/predict.cls"] {
        sandbox.write(own, "the user's own");
    }
    sandbox.run(&["cptrn", "other", "--from", "tree"]).ok();
    symlink(sandbox.path("other"), sandbox.path("tree/link")).unwrap();
    let (everything, documents) = (sandbox.snapshot(""), sandbox.documents("tree"));
    sandbox.run(&["clean", "tree", "--dry-run"]).ok().says("tree/Sport/model.trn").says("Would remove 5 files and");
    assert_eq!(sandbox.snapshot(""), everything);
    assert!(!files_in(&sandbox.cache()).is_empty());

    sandbox.run(&["cleandtc", "tree"]).ok();
    assert_eq!(sandbox.snapshot("tree"), documents);
    assert!(files_in(&sandbox.cache()).is_empty() && !sandbox.path("tree/.docsort").exists());
    assert!(sandbox.path("other/model.trn").is_file());
    sandbox.run(&["clean", "nowhere"]).exits(2).says("nowhere");
}

#[test]
fn train_does_not_overwrite_a_users_model_trn() {
    let sandbox = Sandbox::trained();
    sandbox.write("tree/Sport/model.trn", "a database backup");
    sandbox.run(&["train", "tree"]).exits(2).says("tree/Sport/model.trn");
    assert_eq!(sandbox.read("tree/Sport/model.trn"), "a database backup");
}

#[test]
fn the_history_goes_only_when_asked() {
    let sandbox = Sandbox::trained();
    for seed in [1, 2] {
        sandbox.write(format!("inbox/{seed}a.txt"), text("bank", seed));
        classify(&sandbox, &[]).ok();
    }
    sandbox.run(&["clean"]).ok().says("predict.cls");
    sandbox.run(&["undo", "inbox"]).ok();
    sandbox.run(&["clean", "--history"]).ok();
    assert_eq!(sandbox.snapshot(""), sandbox.documents(""));
    sandbox.run(&["undo", "inbox"]).exits(2);
}

#[test]
fn a_skeleton_has_no_documents_and_sorts_like_its_tree() {
    let sandbox = Sandbox::trained();
    sandbox.write("tree/Bank/project/.git/HEAD", "ref");
    sandbox.run(&["cptrn", "new/copy", "--from", "tree"]).ok().says("5 folders and 2 models");
    assert!(sandbox.documents("new").is_empty() && !sandbox.path("new/copy/Bank/project").exists());
    sandbox.write("new/copy/a.txt", text("tennis", 1));
    assert_eq!(sandbox.run(&["classify", "new/copy"]).ok().err, "");
    assert_eq!(names(&sandbox, "new/copy"), ["Sport/Tennis/a.txt"]);
}

#[test]
fn cptrn_refuses_what_would_do_harm() {
    let sandbox = Sandbox::trained();
    sandbox.write("copy/Sport/model.trn", "a database backup");
    let before = sandbox.snapshot("");
    sandbox.run(&["cptrn", "copy", "--from", "tree"]).exits(2).says("not written by docsort");
    sandbox.run(&["cptrn", "tree/Bank/copy", "--from", "tree"]).exits(2).says("inside the tree");
    sandbox.run(&["cptrn", "other", "--from", "inbox"]).exits(2).says("has no model");
    assert_eq!(sandbox.snapshot(""), before);
}

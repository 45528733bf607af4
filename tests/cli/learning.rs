//! Which folders and files a tree teaches, and what training writes.

use crate::support::{Sandbox, files_in, text};
use serde_json::Value;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

impl Sandbox {
    /// Where `classify` would put one new text.
    pub fn answer(&self, body: &str) -> Value {
        self.write("probe/new.txt", body);
        self.run(&["classify", "probe", "--into", "tree", "--dry-run", "--json"]).ok().json()
    }

    fn classes(&self) -> Vec<String> {
        let report = self.run(&["train", "tree", "--json"]).ok().json();
        report["classes"].as_array().unwrap().iter().map(|class| class["folder"].as_str().unwrap().to_owned()).collect()
    }

    fn models(&self, tree: &str) -> Vec<(PathBuf, Vec<u8>)> {
        self.snapshot(tree).into_iter().filter(|(path, _)| path.extension().is_some_and(|kind| kind == "trn")).collect()
    }
}

#[test]
fn folders_of_0_1_2_and_40_files_are_trained_and_the_small_ones_named() {
    let sandbox = Sandbox::new();
    for (folder, topic, count) in [("One", "car", 1), ("Two", "shop", 2), ("Forty", "bank", 40)] {
        sandbox.fill(&format!("tree/{folder}"), topic, count);
    }
    fs::create_dir(sandbox.path("tree/None")).unwrap();
    sandbox.run(&["train", "tree"]).ok().says("Too small to judge").says("One (1), Two (2)");
    assert_eq!(sandbox.answer(&text("shop", 1))["folder"], Value::Null);
    assert_eq!(sandbox.answer(&text("bank", 1))["folder"], "Forty");
}

#[test]
fn files_pass_through_a_folder_with_one_class() {
    let sandbox = Sandbox::new();
    sandbox.fill("tree/All/Money/Bank", "bank", 8);
    sandbox.fill("tree/All/Shop", "shop", 8);
    sandbox.run(&["train", "tree"]).ok();
    assert_eq!(sandbox.answer(&text("bank", 1))["folder"], "All/Money/Bank");
    assert_eq!(sandbox.answer(&text("recipe", 1))["folder"], Value::Null);
}

#[test]
fn periods_teach_their_parent() {
    let sandbox = Sandbox::new();
    ["Tax/2021", "Tax/2022/Q1"].iter().for_each(|folder| sandbox.fill(&format!("tree/{folder}"), "tax", 4));
    sandbox.fill("tree/Bank", "bank", 8);
    assert_eq!(sandbox.classes(), ["Bank", "Tax"]);
    assert_eq!(sandbox.answer(&format!("Form for 2025. {}", text("tax", 1)))["folder"], "Tax");
}

#[test]
fn checkouts_inboxes_and_the_like_are_no_classes_and_are_not_written_into() {
    let sandbox = Sandbox::trained();
    let skipped = ["code/src", "code/docs", "Inbox/a", "Inbox/b", "node_modules/x", ".hidden", "Mail.app/a", "Scans"];
    sandbox.write("tree/code/.git/HEAD", "ref");
    skipped.iter().for_each(|folder| sandbox.fill(&format!("tree/{folder}"), "recipe", 4));
    sandbox.run(&["classify", "tree/Scans", "--into", "tree"]).ok();
    let before = (sandbox.snapshot("tree/code"), sandbox.snapshot("tree/Inbox"));
    assert_eq!(sandbox.classes(), ["Bank", "Shop", "Sport/Football", "Sport/Tennis"]);
    assert_eq!(before, (sandbox.snapshot("tree/code"), sandbox.snapshot("tree/Inbox")));
}

#[test]
fn a_dry_run_lists_the_classes_and_writes_nothing() {
    let sandbox = Sandbox::new();
    [("Bank", "bank"), ("Misc", "car"), ("Inbox", "shop")]
        .iter()
        .for_each(|(folder, topic)| sandbox.fill(&format!("tree/{folder}"), topic, 4));
    let before = sandbox.snapshot("");
    sandbox.run(&["train", "tree", "--dry-run"]).ok().says("a catch-all").says("Inbox (listed in skip_folders)");
    assert!(before == sandbox.snapshot("") && !sandbox.cache().exists());
}

#[test]
fn a_known_class_that_cannot_be_read_stops_training() {
    let sandbox = Sandbox::trained();
    let before = sandbox.models("tree");
    fs::set_permissions(sandbox.path("tree/Sport/Tennis"), Permissions::from_mode(0o000)).unwrap();
    let run = sandbox.run_unprivileged(&["train", "tree"]);
    fs::set_permissions(sandbox.path("tree/Sport/Tennis"), Permissions::from_mode(0o755)).unwrap();
    run.exits(2).says("tree/Sport/Tennis").says("Permission denied");
    assert!(before == sandbox.models("tree"));
}

#[test]
fn a_read_only_folder_leaves_the_old_models_working() {
    let sandbox = Sandbox::trained();
    sandbox.fill("tree/Car", "car", 5);
    let before = sandbox.snapshot("tree");
    fs::set_permissions(sandbox.path("tree/Sport"), Permissions::from_mode(0o555)).unwrap();
    let run = sandbox.run_unprivileged(&["train", "tree"]);
    fs::set_permissions(sandbox.path("tree/Sport"), Permissions::from_mode(0o755)).unwrap();
    run.exits(2).says("tree/Sport/model.trn").says("Permission denied");
    assert!(before == sandbox.snapshot("tree"));
    assert_eq!(sandbox.answer(&text("tennis", 1))["folder"], "Sport/Tennis");
}

#[test]
fn a_write_that_fails_part_way_leaves_the_old_models_working() {
    let sandbox = Sandbox::trained();
    sandbox.fill("tree/Car", "car", 5);
    let before = sandbox.snapshot("tree");
    // A limit on file size fails a write just as a full disk does.
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", "trap '' XFSZ; ulimit -f 8; exec \"$0\" train tree", crate::support::BINARY]);
    let output = shell.current_dir(sandbox.path("")).env("XDG_CACHE_HOME", sandbox.cache()).output().unwrap();
    crate::support::Run::from(output).exits(2).says("model.trn").says("too large");
    assert!(before == sandbox.snapshot("tree"));
}

#[test]
fn the_same_name_under_two_parents_is_two_classes_and_spelling_on_disk_is_kept() {
    let sandbox = Sandbox::new();
    let folders = [("Car/Insurance", "car"), ("Ertra\u{308}ge", "bank"), ("Home/Insurance", "health")];
    folders.iter().for_each(|(folder, topic)| sandbox.fill(&format!("tree/{folder}"), topic, 8));
    assert_eq!(sandbox.classes(), folders.map(|(folder, _)| folder));
    folders.iter().for_each(|(folder, topic)| assert_eq!(sandbox.answer(&text(topic, 1))["folder"], *folder));
}

#[test]
fn an_inner_folders_own_files_are_a_class_there() {
    let sandbox = Sandbox::trained();
    sandbox.fill("tree/Sport", "health", 8);
    sandbox.run(&["train", "tree"]).ok();
    let answer = sandbox.answer(&text("health", 1));
    assert!(answer["folder"] == "Sport" && answer["parked"].is_null(), "{answer}");
}

#[test]
fn a_correction_by_hand_is_learnt_without_reading_again() {
    let sandbox = Sandbox::trained();
    sandbox.write("tree/Bank/odd.txt", text("car", 5));
    assert_eq!(sandbox.run(&["train", "tree", "--json"]).ok().json()["read"], 1);
    fs::rename(sandbox.path("tree/Bank/odd.txt"), sandbox.path("tree/Shop/renamed.txt")).unwrap();
    fs::rename(sandbox.path("tree/Sport"), sandbox.path("tree/Games")).unwrap();
    let report = sandbox.run(&["train", "tree", "--json"]).ok().json();
    assert_eq!((&report["read"], &report["cached"]), (&0.into(), &49.into()));
    assert_eq!(sandbox.answer(&format!("{} Second copy.", text("car", 5)))["folder"], "Shop");
}

#[test]
fn models_are_the_same_from_the_cache_in_any_order_and_with_any_threads() {
    let sandbox = Sandbox::trained();
    sandbox.write("tree/Shop/3.txt", text("shop", 77));
    assert_eq!(sandbox.run(&["train", "tree", "--json", "--threads", "4"]).ok().json()["read"], 1);
    sandbox
        .documents("tree")
        .iter()
        .rev()
        .for_each(|(path, bytes)| sandbox.write(PathBuf::from("copy").join(path), bytes));
    assert_eq!(sandbox.run(&["train", "copy", "--json", "--threads", "1"]).ok().json()["cached"], 0);
    assert!(sandbox.models("tree") == sandbox.models("copy"));
}

#[test]
fn one_thread_caches_a_tree_of_many_batches() {
    let sandbox = Sandbox::new();
    for (number, topic) in ["bank", "shop"].into_iter().cycle().take(3100).enumerate() {
        sandbox.write(format!("tree/{topic}/{number}.txt"), text(topic, number as u64) + &" ".repeat(1000));
    }
    for cached in [0, 3100] {
        assert_eq!(sandbox.run(&["train", "tree", "--json", "--threads", "1"]).ok().json()["cached"], cached);
    }
}

#[test]
fn files_that_docsort_placed_are_examples_but_not_evidence() {
    let sandbox = Sandbox::trained();
    sandbox.fill("inbox", "bank", 20);
    sandbox.run(&["classify", "inbox", "--into", "tree", "--all"]).ok();
    let status = sandbox.run(&["status", "tree", "--json"]).ok().json();
    assert!(status["stale"] == false && status["changes"]["placed"] == 20, "{status}");
    let report = sandbox.run(&["train", "tree", "--json"]).ok().json();
    assert_eq!((&report["documents"], &report["estimate"]["judged"]), (&68.into(), &48.into()));
}

#[test]
fn versions_of_a_document_do_not_flatter_the_estimate() {
    let sandbox = Sandbox::new();
    let mut random = fastrand::Rng::with_seed(2);
    for number in 0..40 {
        let body: String = (0..80).map(|_| format!("w{} ", random.u32(..600))).collect();
        for version in ["v1", "v2", "final"] {
            sandbox
                .write(format!("tree/{}/{number}-{version}.txt", ["A", "B"][number % 2]), format!("{body} {version}"));
        }
    }
    assert!(sandbox.run(&["train", "tree", "--json"]).ok().json()["estimate"]["moved"].as_u64().unwrap() < 15);
}

#[test]
fn a_deleted_documents_text_leaves_the_cache_and_all_is_private() {
    let sandbox = Sandbox::trained();
    let is_cached =
        || files_in(&sandbox.cache()).values().any(|bytes| bytes.windows(10).any(|part| part == b"zanzibarzz"));
    sandbox.write("tree/Bank/secret.txt", "A loan for zanzibarzz.");
    sandbox.run(&["train", "tree"]).ok();
    assert!(is_cached());
    let cached = files_in(&sandbox.cache()).into_keys().map(|path| sandbox.cache().join(path));
    for path in
        cached.chain(["tree/model.trn", "tree/Sport/classes.trn", "tree/.docsort"].map(|path| sandbox.path(path)))
    {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
    fs::remove_file(sandbox.path("tree/Bank/secret.txt")).unwrap();
    sandbox.run(&["train", "tree"]).ok();
    assert!(!is_cached());
}

#[test]
fn shared_models_take_their_folders_mode() {
    let sandbox = Sandbox::trained();
    sandbox.write("tree/svmconfig.toml", "shared = true");
    fs::set_permissions(sandbox.path("tree"), Permissions::from_mode(0o770)).unwrap();
    sandbox.run(&["train", "tree"]).ok();
    assert_eq!(sandbox.path("tree/model.trn").metadata().unwrap().permissions().mode() & 0o777, 0o660);
}

#[test]
fn status_counts_what_changed_and_classify_mentions_it() {
    let sandbox = Sandbox::trained();
    sandbox.run(&["status", "tree"]).ok().says("48 documents in 4 folders").says("up to date");
    sandbox.write("tree/Bank/new.txt", text("bank", 1));
    sandbox.write("tree/Bank/0.txt", "Edited.");
    fs::remove_file(sandbox.path("tree/Shop/0.txt")).unwrap();
    fs::rename(sandbox.path("tree/Shop/1.txt"), sandbox.path("tree/Bank/moved.txt")).unwrap();
    sandbox.run(&["status", "tree"]).ok().says("1 added, 1 removed, 1 changed, 1 moved");
    sandbox.run(&["classify", "inbox", "--into", "tree"]).ok().says("stale");
}

#[test]
fn check_lists_the_misfiled_first_and_changes_nothing() {
    let sandbox = Sandbox::trained();
    sandbox.write("tree/Bank/astray.txt", text("shop", 1));
    sandbox.write("tree/Sport/Tennis/astray.txt", text("football", 1));
    let before = sandbox.snapshot("tree");
    let mut found: Vec<String> = sandbox
        .run(&["check", "tree", "--json"])
        .ok()
        .lines()
        .iter()
        .map(|line| format!("{} {}", line["file"], line["folder"]))
        .collect();
    found.sort();
    assert_eq!(found, [r#""tree/Bank/astray.txt" "Shop""#, r#""tree/Sport/Tennis/astray.txt" "Sport/Football""#]);
    assert!(before == sandbox.snapshot("tree"));
}

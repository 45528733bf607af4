//! `classify`: what moves, what stays, and that nothing is lost.

use crate::support::{BINARY, Run, Sandbox, text};
use serde_json::{Value, json};
use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::{ffi::OsStrExt, fs::PermissionsExt, fs::symlink};
use std::path::Path;
use std::process::{Command, Stdio};

pub const CLASSIFY: [&str; 4] = ["classify", "inbox", "--into", "tree"];

pub fn classify(sandbox: &Sandbox, flags: &[&str]) -> Run {
    sandbox.run(&[&CLASSIFY, flags].concat())
}

/// The JSON line for the file of this name.
#[track_caller]
pub fn answer(run: &Run, name: &str) -> Value {
    let is_it = |line: &Value| Path::new(line["file"].as_str().unwrap()).ends_with(name);
    run.lines().into_iter().find(is_it).unwrap_or_else(|| panic!("no {name} in {}", run.out))
}

/// The documents below a folder.
pub fn names(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    sandbox.documents(folder).into_keys().map(|path| path.to_string_lossy().into_owned()).collect()
}

#[test]
fn sure_files_move_and_the_summary_says_how_to_undo() {
    let sandbox = Sandbox::trained();
    for (name, topic) in [("a", "bank"), ("b", "tennis"), ("c", "recipe")] {
        sandbox.write(format!("inbox/{name}.txt"), text(topic, 1));
    }
    sandbox.write("inbox/folder/d.txt", text("bank", 2));
    let run = classify(&sandbox, &[]).ok().says("b.txt -> Sport/Tennis/").says("c.txt stays");
    run.says("Moved 2 files: Bank (1), Sport/Tennis (1).").says("Left 1 file").says("docsort undo inbox");
    assert_eq!(sandbox.read("tree/Bank/a.txt"), text("bank", 1));
    assert_eq!(names(&sandbox, "inbox"), ["c.txt", "folder/d.txt"]);
    assert!(sandbox.read("inbox/predict.cls").contains(r#"{"file":"a.txt","folder":"Bank","#));
    for private in ["inbox/predict.cls", "inbox/.docsort/journal", "tree/.docsort/placed"] {
        assert_eq!(sandbox.path(private).metadata().unwrap().permissions().mode() & 0o077, 0, "{private}");
    }

    classify(&sandbox, &["-idf"]).ok().says("Moved no files");
    assert_eq!(sandbox.run(&["log", "inbox"]).out.matches("batch").count(), 1);
}

#[test]
fn a_taken_name_is_numbered_the_same_in_a_dry_run() {
    let sandbox = Sandbox::trained();
    sandbox.write("inbox/0.txt", text("bank", 1));
    let (before, theirs) = (sandbox.snapshot(""), sandbox.read("tree/Bank/0.txt"));
    let planned = classify(&sandbox, &["--dry-run", "--json"]).ok().json();
    assert_eq!(sandbox.snapshot(""), before);
    assert_eq!(classify(&sandbox, &["--json"]).ok().json(), planned);
    let fields = ["file", "folder", "reason", "renamed"].map(|field| planned[field].clone());
    assert_eq!(fields, [json!("inbox/0.txt"), json!("Bank"), json!(null), json!("0 (2).txt")]);
    assert_eq!([sandbox.read("tree/Bank/0.txt"), sandbox.read("tree/Bank/0 (2).txt")], [theirs, text("bank", 1)]);
}

#[test]
fn duplicates_stay_unless_all() {
    let sandbox = Sandbox::trained();
    sandbox.write("inbox/again.txt", sandbox.read("tree/Shop/3.txt"));
    sandbox.write("inbox/statement (1).txt", text("bank", 1));
    sandbox.write("inbox/statement.txt", text("bank", 1));
    let run = classify(&sandbox, &["--json"]).ok().says("duplicate of Shop/3.txt");
    assert_eq!(answer(&run, "statement (1).txt")["reason"], "duplicate");
    assert_eq!(names(&sandbox, "inbox"), ["again.txt", "statement (1).txt"]);
    classify(&sandbox, &[]).ok().says("duplicate of Bank/statement.txt");
    classify(&sandbox, &["--all"]).ok().says("Moved 2 files");
    assert_eq!(sandbox.read("tree/Shop/again.txt"), sandbox.read("tree/Shop/3.txt"));
}

#[test]
fn work_files_are_no_documents_and_hold_back_their_own() {
    let sandbox = Sandbox::trained();
    let work = ["a.txt.part", "b.crdownload", "~$c.txt", ".hidden.txt", ".~lock.d.txt#"];
    for (seed, name) in (0..).zip(work.iter().chain(&["a.txt", "c.txt", "d.txt"])) {
        sandbox.write(format!("inbox/{name}"), text("bank", seed));
    }
    sandbox.write("inbox/svmconfig.toml", format!("# {}", text("bank", 9)));
    let before = sandbox.documents("");
    let reasons: Vec<_> = classify(&sandbox, &["--all", "--json"]).ok().lines();
    assert_eq!(reasons.iter().map(|line| &line["reason"]).collect::<Vec<_>>(), ["busy"; 3]);
    assert_eq!(sandbox.documents(""), before);
    fs::remove_file(sandbox.path("inbox/a.txt.part")).unwrap();
    classify(&sandbox, &[]).ok().says("a.txt -> Bank/");
}

#[test]
fn a_longest_name_is_shortened_and_undo_restores_it() {
    let sandbox = Sandbox::trained();
    let name = format!("ab{}.txt", "語".repeat(83));
    assert_eq!(name.len(), 255);
    sandbox.write(format!("tree/Bank/{name}"), text("bank", 1));
    sandbox.write(format!("inbox/{name}"), text("bank", 2));
    let before = sandbox.documents("");
    classify(&sandbox, &[]).ok();
    assert_eq!(sandbox.read(format!("tree/Bank/ab{} (2).txt", "語".repeat(81))), text("bank", 2));
    sandbox.run(&["undo", "inbox"]).ok();
    assert_eq!(sandbox.documents(""), before);
}

#[test]
fn a_class_folder_that_is_gone_is_not_created_again() {
    let spoilers: [fn(&Sandbox, &Path); 3] = [
        |_, _| (),
        |_, folder| fs::write(folder, "a file").unwrap(),
        |sandbox, folder| symlink(sandbox.path("elsewhere"), folder).unwrap(),
    ];
    for spoil in spoilers {
        for (folder, topic) in [("tree/Bank", "bank"), ("tree/Sport", "tennis")] {
            let sandbox = Sandbox::trained();
            fs::rename(sandbox.path(folder), sandbox.path("elsewhere")).unwrap();
            spoil(&sandbox, &sandbox.path(folder));
            sandbox.write("inbox/a.txt", text(topic, 1));
            sandbox.write("inbox/b.txt", text("shop", 1));
            let run = classify(&sandbox, &["--json"]).exits(1).says("is gone; run `docsort train`");
            assert_eq!(answer(&run, "a.txt")["reason"], "folder-gone");
            assert_eq!(names(&sandbox, "inbox"), ["a.txt"]);
            assert!(!sandbox.path(folder).symlink_metadata().is_ok_and(|found| found.is_dir()));
        }
    }
}

#[test]
fn companions_move_with_their_document_and_come_back() {
    let sandbox = Sandbox::trained();
    sandbox.write("inbox/page.html", format!("<html><body><p>{}</p></body></html>", text("shop", 1)));
    sandbox.write("inbox/page_files/notes.txt", text("car", 1));
    sandbox.write("inbox/0.txt", text("bank", 1));
    sandbox.write("inbox/0.xml", format!("<invoice>{}</invoice>", text("shop", 2)));
    let before = sandbox.documents("");
    classify(&sandbox, &[]).ok().says("with page_files").says("Moved 2 files");
    for moved in ["Shop/page.html", "Shop/page_files/notes.txt", "Bank/0 (2).txt", "Bank/0 (2).xml"] {
        assert!(sandbox.path("tree").join(moved).is_file(), "{moved}");
    }
    assert_eq!(sandbox.run(&["status", "tree", "--json"]).json()["stale"], false);
    assert!(!sandbox.run(&["train", "tree", "--json"]).json()["classes"].to_string().contains("page_files"));
    sandbox.run(&["undo", "inbox"]).ok();
    assert_eq!(sandbox.documents(""), before);
}

#[test]
fn links_and_pipes_are_left_and_odd_names_move_unchanged() {
    let sandbox = Sandbox::trained();
    sandbox.write("outside/secret.txt", text("bank", 1));
    symlink(sandbox.path("outside/secret.txt"), sandbox.path("inbox/link.txt")).unwrap();
    symlink("loop.txt", sandbox.path("inbox/loop.txt")).unwrap();
    symlink("..", sandbox.path("tree/Bank/up")).unwrap();
    assert!(Command::new("mkfifo").arg(sandbox.path("inbox/pipe.txt")).status().unwrap().success());
    let mut odd = vec![OsStr::new("red\x1b[31m\nline.txt"), OsStr::new("-rf 'x'.txt")];
    if cfg!(target_os = "linux") {
        odd.push(OsStr::from_bytes(b"caf\xe9.txt"));
    }
    (2..).zip(&odd).for_each(|(seed, name)| sandbox.write(Path::new("inbox").join(name), text("bank", seed)));
    let before = sandbox.documents("");

    let sorted = classify(&sandbox, &[]).ok();
    assert!(odd.iter().all(|name| sandbox.path("tree/Bank").join(name).is_file()));
    assert!(sandbox.path("inbox/link.txt").is_symlink() && sandbox.path("inbox/pipe.txt").exists());
    for run in [sorted, sandbox.run(&["log", "inbox"]).ok(), sandbox.run(&["undo", "inbox"]).ok()] {
        assert!(!run.out.contains(['\x1b', '\u{fffd}']), "{}", run.out);
        run.says(r"red\u{1b}[31m\nline.txt");
    }
    assert_eq!(sandbox.documents(""), before);
}

#[test]
fn bad_input_is_named_and_loses_nothing() {
    let sandbox = Sandbox::trained();
    sandbox.write("inbox/a.txt", text("bank", 1));
    sandbox.write("inbox/b.txt", text("shop", 1));
    sandbox.write("inbox/broken.pdf", "%PDF-1.7\nnot really");
    let before = sandbox.snapshot("");
    sandbox.run(&["classify", "inbox"]).exits(2).says("inbox has no model").says("--into");
    sandbox.run(&["classify", "nowhere", "--into", "tree"]).exits(2).says("nowhere");
    sandbox.run(&["classify", "inbox/a.txt", "--into", "tree"]).exits(2).says("inbox/a.txt is not a folder");
    classify(&sandbox, &["--min-confidence", "80"]).exits(2).says("from 0 to 1");
    assert_eq!(sandbox.snapshot(""), before);

    let set_mode = |folder, mode| fs::set_permissions(sandbox.path(folder), Permissions::from_mode(mode)).unwrap();
    set_mode("inbox", 0o555);
    sandbox.run_unprivileged(&CLASSIFY).exits(2).says("inbox/.docsort").says("Permission denied");
    set_mode("inbox", 0o755);
    set_mode("tree/Bank", 0o555);
    sandbox.run_unprivileged(&CLASSIFY).exits(1).says("a.txt stays: it could not be moved").says("broken.pdf stays");
    set_mode("tree/Bank", 0o755);
    assert_eq!(names(&sandbox, "inbox"), ["a.txt", "broken.pdf"]);
    assert_eq!(sandbox.run(&["log", "inbox", "--json"]).json()["file"], "inbox/b.txt");
}

#[test]
fn a_users_own_predict_cls_is_not_overwritten() {
    let sandbox = Sandbox::trained();
    sandbox.write("inbox/predict.cls", r"\ProvidesClass{predict}");
    sandbox.write("inbox/a.txt", text("bank", 1));
    classify(&sandbox, &[]).ok().says("Moved 1 file").says("not written by docsort");
    assert_eq!(sandbox.read("inbox/predict.cls"), r"\ProvidesClass{predict}");
}

#[test]
fn runs_that_start_together_move_each_file_once() {
    let sandbox = Sandbox::trained();
    sandbox.fill("inbox", "bank", 200);
    let before = sandbox.documents("");
    let start =
        |_| sandbox.command(&CLASSIFY).arg("--all").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    assert!([0; 4].map(start).iter_mut().all(|run| run.wait().unwrap().success()));
    assert_eq!(sandbox.run(&["log", "inbox", "--json"]).lines().len(), 200);
    sandbox.run(&["undo", "inbox"]).ok();
    assert_eq!(sandbox.documents(""), before);
}

#[test]
fn a_stale_model_is_mentioned_but_not_after_docsorts_own_moves() {
    let sandbox = Sandbox::trained();
    sandbox.write("inbox/a.txt", text("bank", 1));
    classify(&sandbox, &[]).ok();
    assert_eq!(classify(&sandbox, &[]).ok().says("nothing to sort").err, "");
    sandbox.write("tree/Shop/new.txt", text("shop", 1));
    classify(&sandbox, &[]).ok().says("stale").says("docsort train tree");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs script, from util-linux"]
fn the_first_run_on_a_terminal_asks() {
    let sandbox = Sandbox::trained();
    let on_terminal = |flags: &str, typed: &str| {
        let mut script = Command::new("script");
        script.args(["-qec", &format!("\"$DOCSORT\" {} {flags}", CLASSIFY.join(" ")), "/dev/null"]);
        script.env("DOCSORT", BINARY).env("XDG_CACHE_HOME", sandbox.cache()).current_dir(sandbox.path(""));
        let mut child = script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(typed.as_bytes()).unwrap();
        Run::from(child.wait_with_output().unwrap())
    };
    sandbox.write("inbox/a.txt", text("bank", 1));
    on_terminal("", "\n").exits(2).says("a.txt -> Bank/").says("Move 1 file?");
    assert_eq!(names(&sandbox, "inbox"), ["a.txt"]);
    on_terminal("", "Y\n").ok().says("Move 1 file?").says("Moved 1 file");
    sandbox.write("inbox/b.txt", text("bank", 2));
    assert!(!on_terminal("", "").ok().says("Moved 1 file").out.contains('?'));

    fs::remove_dir_all(sandbox.path("inbox/.docsort")).unwrap();
    sandbox.write("inbox/c.txt", text("bank", 3));
    assert!(!on_terminal("--yes", "").ok().says("Moved 1 file").out.contains('?'));
}

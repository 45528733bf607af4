//! `watch`. The tests wait for what should happen, never for a set time.

use crate::moving::names;
use crate::support::{Sandbox, text};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use std::fs::{self, File};
use std::io::Write;
use std::process::Child;
use std::time::{Duration, Instant};

const QUICK: [&str; 4] = ["--settle", "0.05", "--interval", "0.2"];

struct Watching<'a> {
    sandbox: &'a Sandbox,
    child: Child,
}

impl Watching<'_> {
    fn start<'a>(sandbox: &'a Sandbox, tree: &str, flags: &[&str]) -> Watching<'a> {
        let mut command = sandbox.command(&["watch", "inbox", "--into", tree, "--json"]);
        let [out, err] = ["out", "err"].map(|name| File::create(sandbox.path(name)).unwrap());
        let watching = Watching { sandbox, child: command.args(flags).stdout(out).stderr(err).spawn().unwrap() };
        watching.until("err", "Watching inbox");
        watching
    }

    #[track_caller]
    fn until(&self, stream: &str, words: &str) {
        let start = Instant::now();
        while !self.sandbox.read(stream).contains(words) {
            let [out, err] = ["out", "err"].map(|name| self.sandbox.read(name));
            assert!(start.elapsed() < Duration::from_secs(60), "no {words:?} in\n{out}\n{err}");
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    /// Once this is sorted, everything that came before it has had its turn.
    #[track_caller]
    fn pass_one_through(&self, seed: u64) {
        self.sandbox.write(format!("inbox/marker{seed}.txt"), text("shop", seed));
        self.until("out", &format!("marker{seed}.txt"));
    }

    /// Each answer but the markers', as `name folder` or `name reason`.
    fn stop(mut self) -> Vec<String> {
        kill_process(Pid::from_child(&self.child), Signal::TERM).unwrap();
        assert!(self.child.wait().unwrap().success());
        let describe = |line: &str| {
            let line: Value = serde_json::from_str(line).unwrap();
            let outcome = line["folder"].as_str().or(line["reason"].as_str()).unwrap();
            format!("{} {outcome}", line["file"].as_str().unwrap().trim_start_matches("inbox/"))
        };
        self.sandbox.read("out").lines().map(describe).filter(|line| !line.starts_with("marker")).collect()
    }
}

impl Drop for Watching<'_> {
    fn drop(&mut self) {
        drop((self.child.kill(), self.child.wait()));
    }
}

#[test]
fn each_file_is_handled_once_and_bad_ones_are_outlived() {
    let sandbox = Sandbox::trained();
    sandbox.write("inbox/a.txt", text("bank", 1));
    sandbox.write("inbox/broken.pdf", "%PDF-1.7\nnot really");
    sandbox.write("inbox/late.txt", text("tennis", 1));
    sandbox.write("inbox/late.txt.part", "");
    let watching = Watching::start(&sandbox, "tree", &QUICK);
    (1..4).for_each(|seed| watching.pass_one_through(seed));
    assert!(sandbox.path("inbox/late.txt").exists());
    fs::remove_file(sandbox.path("inbox/late.txt.part")).unwrap();
    watching.until("out", "late.txt");
    assert_eq!(watching.stop(), ["a.txt Bank", "broken.pdf broken", "late.txt Sport/Tennis"]);
    assert!(!sandbox.read("err").contains("trained again"));
}

#[test]
fn a_file_written_in_bursts_is_taken_whole() {
    let sandbox = Sandbox::trained();
    let watching = Watching::start(&sandbox, "tree", &["--settle", "2"]);
    let mut scan = File::create(sandbox.path("inbox/scan.txt")).unwrap();
    for seed in 1..4 {
        scan.write_all(text("bank", seed).as_bytes()).unwrap();
        std::thread::sleep(Duration::from_millis(100));
        assert!(sandbox.path("inbox/scan.txt").exists());
    }
    watching.until("out", "scan.txt");
    assert_eq!(watching.stop(), ["scan.txt Bank"]);
    // Undo compares the file with what was read.
    sandbox.run(&["undo", "inbox"]).ok();
}

#[test]
fn a_write_that_raises_no_event_is_found_by_looking() {
    let sandbox = Sandbox::trained();
    sandbox.write("far/scan.txt", "");
    fs::hard_link(sandbox.path("far/scan.txt"), sandbox.path("inbox/scan.txt")).unwrap();
    let watching = Watching::start(&sandbox, "tree", &[&QUICK[..], &["--no-train"]].concat());
    watching.until("out", "scan.txt");
    // The event goes to the folder through which the file is written.
    sandbox.write("far/scan.txt", text("bank", 1));
    watching.until("out", "Bank");
    assert_eq!(watching.stop(), ["scan.txt too-few-words", "scan.txt Bank"]);
}

#[test]
fn undone_files_are_left_alone_until_they_change() {
    let sandbox = Sandbox::trained();
    sandbox.write("inbox/a.txt", text("bank", 1));
    let watching = Watching::start(&sandbox, "tree", &QUICK);
    watching.until("out", "a.txt");
    sandbox.run(&["undo", "inbox"]).ok();
    watching.pass_one_through(1);
    assert_eq!(watching.stop(), ["a.txt Bank", "a.txt put-back"]);

    let watching = Watching::start(&sandbox, "tree", &QUICK);
    watching.pass_one_through(2);
    assert_eq!(names(&sandbox, "inbox"), ["a.txt"]);
    sandbox.write("inbox/a.txt", text("bank", 2));
    watching.until("out", "Bank");
}

#[test]
fn a_new_folder_is_learnt_and_waiting_files_go_to_it() {
    let sandbox = Sandbox::trained();
    sandbox.run(&["train", "tree", "--method", "centroid"]).ok();
    sandbox.write("inbox/a.txt", text("car", 1));
    let watching = Watching::start(&sandbox, "tree", &QUICK);
    watching.until("out", "a.txt");
    sandbox.fill("Car", "car", 12);
    fs::rename(sandbox.path("Car"), sandbox.path("tree/Car")).unwrap();
    watching.until("out", r#""folder":"Car""#);
    watching.until("err", "trained again on 60 documents");
    sandbox.run(&["status", "tree"]).ok().says("centroid");
}

#[test]
fn a_copied_model_is_never_trained_over() {
    let sandbox = Sandbox::trained();
    sandbox.run(&["cptrn", "copy", "--from", "tree"]).ok();
    sandbox.fill("copy/Bank", "bank", 4);
    sandbox.fill("copy/Shop", "shop", 4);
    let watching = Watching::start(&sandbox, "copy", &QUICK);
    (1..5).for_each(|seed| watching.pass_one_through(seed));
    assert_eq!(fs::read(sandbox.path("copy/model.trn")).unwrap(), fs::read(sandbox.path("tree/model.trn")).unwrap());
}

#[test]
fn files_wait_while_the_tree_is_away() {
    let sandbox = Sandbox::trained();
    let watching = Watching::start(&sandbox, "tree", &QUICK);
    fs::rename(sandbox.path("tree"), sandbox.path("away")).unwrap();
    sandbox.write("inbox/a.txt", text("bank", 1));
    watching.until("err", "cannot open the folder");
    assert!(!sandbox.path("tree").exists());
    fs::rename(sandbox.path("away"), sandbox.path("tree")).unwrap();
    watching.until("out", "Bank");
}

#[test]
fn it_does_not_start_without_a_model() {
    Sandbox::trained().run(&["watch", "inbox"]).exits(2).says("has no model");
}

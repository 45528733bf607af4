//! `classify` and `undo`, killed at many points: every document is found whole, and undo reverses what was done.

use crate::moving::CLASSIFY;
use crate::moving_across::move_inbox_away;
use crate::support::{Sandbox, text};
use std::collections::BTreeSet;
use std::fs;
use std::process::Stdio;

const ROUNDS: u64 = 12;

fn entries(sandbox: &Sandbox, folder: &str) -> usize {
    fs::read_dir(sandbox.path(folder)).unwrap().count()
}

/// Kills the command once the inbox has grown or shrunk by `steps`. Says whether it was still running.
fn kill_after(sandbox: &Sandbox, arguments: &[&str], steps: usize) -> bool {
    let start = entries(sandbox, "inbox");
    let mut child = sandbox.command(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while child.try_wait().unwrap().is_none() && entries(sandbox, "inbox").abs_diff(start) < steps {}
    child.kill().unwrap();
    child.wait().unwrap().code().is_none()
}

fn survives_kills(sandbox: &Sandbox, files: u64) {
    for seed in 0..files {
        let topic = ["bank", "shop", "tennis"][seed as usize % 3];
        if seed % 4 == 0 {
            sandbox.write(format!("inbox/{seed}.html"), format!("<html><p>{}", text(topic, seed)));
            sandbox.write(format!("inbox/{seed}_files/style.css"), format!("/* {seed} */"));
        } else {
            sandbox.write(format!("inbox/{seed}.txt"), text(topic, seed));
        }
    }
    let state = || [sandbox.documents("inbox/"), sandbox.documents("tree")];
    let contents = || state().into_iter().flat_map(|files| files.into_values()).collect::<BTreeSet<_>>();
    let (before, whole) = (state(), contents());
    let classify = [&CLASSIFY[..], &["--all", "--threads", "1"]].concat();
    let (mut random, mut kills) = (fastrand::Rng::with_seed(files), 0);
    for round in 0..ROUNDS {
        kills += u32::from(kill_after(sandbox, &classify, random.usize(..files as usize)));
        assert!(contents().is_superset(&whole), "round {round}");
        if round % 2 == 0 {
            sandbox.run(&classify).ok();
            let [inbox, tree] = state();
            assert_eq!((inbox.len(), tree.len()), (0, whole.len()), "round {round}");
        }
        kills +=
            u32::from(kill_after(sandbox, &["undo", "inbox", "--threads", "1"], random.usize(..files as usize / 2)));
        assert!(contents().is_superset(&whole), "round {round}");
        while sandbox.run(&["undo", "inbox"]).code == 0 {}
        let after = state();
        let strays: Vec<_> = after
            .iter()
            .zip(&before)
            .flat_map(|(now, then)| now.keys().filter(|path| !then.contains_key(*path)))
            .collect();
        assert!(after == before, "round {round}: {strays:?}");
        assert_eq!(sandbox.run(&["status", "tree", "--json"]).json()["stale"], false);
    }
    assert!(kills > 0);
}

#[test]
fn on_one_file_system() {
    survives_kills(&Sandbox::trained(), 300);
}

#[test]
fn across_two_file_systems() {
    let sandbox = Sandbox::trained();
    let Some(_far) = move_inbox_away(&sandbox) else { return };
    survives_kills(&sandbox, 24);
}

//! The small commands, settings, and what every command has in common.

use crate::support::{Sandbox, text};
use std::process::{Command, Stdio};

#[test]
fn the_demo_files_eight_documents_and_leaves_two() {
    let sandbox = Sandbox::new();
    sandbox.run(&["demo", "here"]).ok().says("water quality").says("tourism");
    let left: Vec<_> = sandbox.documents("here/inbox").into_keys().map(|name| name.display().to_string()).collect();
    assert_eq!(left, ["note-009.md", "note-010.txt"]);
    for filed in [
        "Home/Utilities/scan-001.pdf",
        "Money/Bank/scan-002.pdf",
        "Health/Dentist/scan-003.pdf",
        "Money/Tax/message-004.eml",
    ] {
        assert!(sandbox.path("here/tree").join(filed).exists(), "{filed}");
    }
    sandbox.run(&["demo", "here"]).exits(2).says("not empty");
}

#[test]
fn tokenize_prints_terms_from_a_file_or_a_pipe() {
    let sandbox = Sandbox::new();
    let body = "The bills for the computers were paid on 2024-05-01.";
    sandbox.write("a.html", format!("<html><script>hidden()</script><p>{body}</p></html>"));
    assert_eq!(sandbox.run(&["tokenize", "a.html"]).ok().out, "bill\ncomput\npaid\n2024\n<date>\n<year>\n05\n01\n");
    let plain =
        sandbox.run_with_input(&["tokenize", "--no-stemming", "--no-stop-words", "--language", "en"], body).ok();
    assert!(plain.out.starts_with("the\nbills\nfor\n"));
}

#[test]
fn vectorize_writes_rising_features_and_keeps_a_models_numbers() {
    let sandbox = Sandbox::trained();
    let own = sandbox.run(&["vectorize", "tree"]).ok().out;
    assert_eq!(
        own.lines().map(|line| &line[..2]).collect::<Vec<_>>(),
        [&["1 "; 12][..], &["2 "; 12], &["3 "; 24]].concat()
    );
    for line in own.lines() {
        let features: Vec<u32> =
            line.split(' ').skip(1).map(|pair| pair.split_once(':').unwrap().0.parse().unwrap()).collect();
        assert!(features[0] > 0 && features.is_sorted_by(|a, b| a < b));
    }
    sandbox.write("later/Shop/0.txt", sandbox.read("tree/Shop/0.txt"));
    let by_model = sandbox.run(&["vectorize", "tree", "--model", "tree"]).ok().out;
    assert_eq!(
        sandbox.run(&["vectorize", "later", "--model", "tree"]).ok().out.trim_end(),
        by_model.lines().nth(12).unwrap()
    );
}

#[test]
#[ignore = "needs liblinear-train"]
fn liblinear_accepts_what_vectorize_writes() {
    let sandbox = Sandbox::trained();
    sandbox.write("tree.svm", sandbox.run(&["vectorize", "tree"]).ok().out);
    let output =
        Command::new("liblinear-train").args(["-q", "-v", "3"]).arg(sandbox.path("tree.svm")).output().unwrap();
    crate::support::Run::from(output).ok().says("Accuracy = 100%");
}

#[test]
fn bad_input_is_named_with_its_remedy() {
    let sandbox = Sandbox::new();
    sandbox.write("tree/loose.txt", text("bank", 1));
    sandbox.run(&["train", "missing"]).exits(2).says("missing");
    sandbox.run(&["train", "tree"]).exits(2).says("at least two folders");
    sandbox.run(&["classify", "tree"]).exits(2).says("docsort train tree");
    sandbox.run(&["suggest", "tree", "--model", "none.trn"]).exits(2).says("docsort train CORPUS");
    sandbox.run(&["train", "tree", "--language", "elvish"]).exits(2).says("elvish");
    sandbox.write("tree/svmconfig.toml", "[folders]\nsteming = false\n");
    sandbox.run(&["train", "tree"]).exits(2).says("tree/svmconfig.toml").says("steming");
    let in_home = sandbox.command(&["train"]).env("HOME", sandbox.path("")).output().unwrap();
    crate::support::Run::from(in_home).exits(2).says("if you mean it");
}

#[test]
fn flags_override_the_file_which_overrides_the_defaults() {
    let sandbox = Sandbox::trained();
    let method = |flags: &[&str]| {
        sandbox.run(&[&["train", "tree"], flags].concat()).ok();
        sandbox.run(&["status", "tree", "--json"]).ok().json()["method"].clone()
    };
    sandbox.write(
        "tree/svmconfig.toml",
        "\u{feff}[Folders]\r\nMethod = \"KNN\"\r\nk = 5\r\n[keywords]\r\nmethod = \"cfc\"\r\n",
    );
    sandbox.write("other.toml", "folders.method = 'bayes'");
    assert_eq!(
        [method(&[]), method(&["--config", "other.toml"]), method(&["--method", "centroid"])],
        ["knn", "bayes", "centroid"]
    );
}

#[test]
fn every_command_has_an_example_a_completion_and_a_page() {
    let sandbox = Sandbox::new();
    let (help, completions) = (sandbox.run(&["--help"]).ok().out, sandbox.run(&["completions", "bash"]).ok().out);
    sandbox.run(&["man", "pages"]).ok();
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<&str> =
        listed.filter_map(|line| line[2..].split(' ').next()).filter(|name| !["", "help"].contains(name)).collect();
    assert!(commands.len() > 20);
    for command in commands {
        sandbox.run(&[command, "--help"]).ok().says("Example").says(&format!("  docsort {command}"));
        assert!(completions.contains(command) && sandbox.path(format!("pages/docsort-{command}.1")).exists());
    }
}

#[test]
fn a_closed_pipe_is_a_clean_exit_and_a_pipe_gets_no_colour() {
    let sandbox = Sandbox::trained();
    sandbox.write("inbox/a.txt", format!("\x1b[2J{}", text("bank", 1)));
    let explain = ["explain", "inbox/a.txt", "--model", "tree"];
    for arguments in [
        &["vectorize", "tree"][..],
        &["file2text", "inbox/a.txt"],
        &["man"],
        &["classify", "inbox", "--into", "tree", "--dry-run"],
        &explain,
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox.command(arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{arguments:?}: {output:?}");
        assert!(!sandbox.run(arguments).ok().out.contains('\x1b'));
    }
}

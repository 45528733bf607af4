//! `tune`.

use crate::evaluating::{number, record, tagged, write_noise};
use crate::support::{Run, Sandbox, TOPICS, text};
use serde_json::Value;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

/// With far more neighbours than a class has documents, and one vote each, the largest class always wins.
const POOR: &str = "# Mine.\n[folders]\nmethod = \"knn\" # for now\nk = 1000\nvotes = \"count\"\nmin_documents = 2\n";

fn with_tree() -> Sandbox {
    let sandbox = Sandbox::new();
    for (folder, topic, count) in
        [("Bank", "bank", 64), ("Shop", "shop", 48), ("Home/Car", "car", 24), ("Home/Tax", "tax", 24)]
    {
        sandbox.fill(&format!("tree/{folder}"), topic, count);
    }
    sandbox
}

fn methods(tuning: &Value) -> &Vec<Value> {
    tuning["methods"].as_array().unwrap()
}

#[test]
fn every_method_is_searched_and_a_tie_keeps_the_default() {
    let sandbox = with_tree();
    let before = sandbox.snapshot("");
    let tuning = sandbox.run(&["tune", "tree", "--json"]).ok().json();
    assert_eq!(["train", "choose", "report"].map(|part| &tuning["parts"][part]), [120, 20, 20]);
    let trials = |name: &str| number(&methods(&tuning).iter().find(|row| row["method"] == name).unwrap()["trials"]);
    // The starting settings, four more weightings and no stemming; then ten for each parameter.
    assert_eq!([trials("centroid"), trials("svm")], [6.0, 26.0]);
    assert_eq!((methods(&tuning).len(), tuning["winner"]["method"].as_str()), (7, Some("svm")));
    assert_eq!(tuning["within_noise"], true);
    assert_eq!(sandbox.snapshot(""), before);
}

#[test]
fn saved_settings_keep_the_other_lines_and_give_the_reported_score() {
    let sandbox = with_tree();
    sandbox.write("tree/svmconfig.toml", POOR);
    let tuning = sandbox.run(&["tune", "tree", "--save", "--json", "--report", "tune.html"]).ok().json();
    assert_eq!(tuning["within_noise"], false);
    assert!(number(&tuning["default"]["value"]) < 0.7 && number(&tuning["accuracy"]) > 0.9);
    let method = &tuning["winner"]["method"];
    assert_eq!(sandbox.read("tree/svmconfig.toml"), POOR.replace("\"knn\"", &method.to_string()));
    let again = sandbox.run(&["eval", "tree", "--split", "tune", "--json"]).ok().json();
    assert_eq!([&again["accuracy"], &again["classes"]], [&tuning["accuracy"], &tuning["classes"]]);
    assert!(sandbox.read("tune.html").contains("clearly better"));
}

#[test]
fn flags_are_not_searched_but_are_saved() {
    let sandbox = Sandbox::new();
    sandbox.write("data/corpus.jsonl", tagged(0..160));
    sandbox.write("data/synonyms.txt", "loan, credit\n");
    let flags = ["--method", "knn", "--weighting", "bm25", "--no-stemming", "--synonyms", "data/synonyms.txt"];
    let scoring = ["data/corpus.jsonl", "--top", "2", "--seed", "4", "--json"];
    let tuning = sandbox.run(&[&["tune", "--save"], &scoring[..], &flags].concat()).ok().json();
    assert_eq!(methods(&tuning).len(), 1);
    let saved = sandbox.read("data/svmconfig.toml");
    for line in
        ["[keywords]", "method = \"knn\"", "weighting = \"bm25\"", "stemming = false", "synonyms = \"synonyms.txt\""]
    {
        assert!(saved.lines().any(|saved| saved == line), "{saved}");
    }
    let again = sandbox.run(&[&["eval", "--split", "tune"], &scoring[..]].concat()).ok().json();
    assert_eq!([&again["recall@2"], &again["ndcg@2"]], [&tuning["recall@2"], &tuning["ndcg@2"]]);
}

#[test]
fn a_harmful_synonym_list_is_turned_off() {
    let sandbox = Sandbox::new();
    let document = |seed: u64| {
        let topic = TOPICS[seed as usize % 2].0;
        record(&seed.to_string(), &text(topic, seed), &[topic])
    };
    sandbox.write("corpus.jsonl", (0..200).map(document).collect::<String>());
    let pairs = TOPICS[0].1.split(' ').zip(TOPICS[1].1.split(' '));
    sandbox.write("synonyms.txt", pairs.map(|(bank, shop)| format!("{bank}, {shop}\n")).collect::<String>());
    let flags = ["--method", "centroid", "--top", "1", "--synonyms", "synonyms.txt"];
    sandbox
        .run(&[&["tune", "corpus.jsonl"], &flags[..]].concat())
        .ok()
        .says("use_synonyms = false")
        .says("clearly better");
}

#[test]
fn random_labels_score_chance_and_hopeless_trials_are_dropped() {
    let sandbox = Sandbox::new();
    write_noise(&sandbox);
    let tuning = sandbox.run(&["tune", "noise", "--method", "svm", "--json"]).ok().json();
    assert!(number(&tuning["accuracy"]) < 0.5, "{}", tuning["accuracy"]);

    let document = |seed: u64| record(&seed.to_string(), &text("bank", seed), &[&format!("only{seed}")]);
    sandbox.write("unique.jsonl", (0..300).map(document).collect::<String>());
    let tuning = sandbox.run(&["tune", "unique.jsonl", "--method", "cfc", "--json"]).ok().json();
    assert_eq!((&tuning["winner"]["dropped"], number(&tuning["recall@10"])), (&tuning["winner"]["trials"], 0.0));
}

#[test]
fn a_time_limit_ends_with_the_best_so_far() {
    let sandbox = with_tree();
    let tuning = sandbox.run(&["tune", "tree", "--time-limit", "0s", "--json"]).ok().json();
    assert_eq!((methods(&tuning).len(), &tuning["stopped_early"]), (1, &Value::Bool(true)));
    assert_eq!(tuning["accuracy"], 1.0);
    sandbox.run(&["tune", "tree", "--time-limit", "soon"]).exits(2).says("such as 90, 5m or 1h");
}

#[test]
fn ctrl_c_ends_with_the_best_so_far() {
    let sandbox = Sandbox::new();
    sandbox.write("corpus.jsonl", tagged(0..3000));
    let mut command = sandbox.command(&["tune", "corpus.jsonl", "--thorough", "--save"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(notes.any(|line| line.unwrap().contains("Ctrl-C")));
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    Run::from(child.wait_with_output().unwrap()).ok().says("stopped early").says("The best method is");
    assert!(sandbox.read("svmconfig.toml").contains("method = "));
}

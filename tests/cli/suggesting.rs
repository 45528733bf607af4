//! Keyword models: training them, and what `suggest` prints.

use crate::support::{Run, Sandbox, TOPICS, text};
use serde_json::json;

/// Each document mixes two topics, and has both as labels.
fn corpus(documents: u64) -> Vec<String> {
    let line = |number: u64| {
        let topics = [number % 7, (number % 7 + 1 + number / 7 % 6) % 7].map(|topic| TOPICS[topic as usize].0);
        format!(
            "{}\n",
            json!({"id": number, "text": topics.map(|topic| text(topic, number)).join(" "), "labels": topics})
        )
    };
    (0..documents).map(line).collect()
}

fn trained(documents: u64, flags: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("corpus.jsonl", corpus(documents).concat());
    sandbox.run(&[&["train", "corpus.jsonl", "--model", "m.trn"], flags].concat()).ok();
    sandbox
}

fn labels(run: Run) -> Vec<String> {
    let answer = run.ok().json();
    answer["suggestions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|suggestion| suggestion["label"].as_str().unwrap().to_owned())
        .collect()
}

fn suggest(sandbox: &Sandbox, body: &str, flags: &[&str]) -> Vec<String> {
    labels(sandbox.run_with_input(&[&["suggest", "--model", "m.trn", "--json"], flags].concat(), body))
}

fn best_two(sandbox: &Sandbox) -> Vec<String> {
    let mut best = suggest(sandbox, &format!("{} {}", text("car", 900), text("tax", 900)), &["--top", "2"]);
    best.sort();
    best
}

#[test]
fn every_method_finds_the_two_topics() {
    for method in ["svm", "knn", "centroid", "bayes", "vote", "blend"] {
        assert_eq!(best_two(&trained(84, &["--method", method])), ["car", "tax"], "{method}");
    }
    for flags in [
        &["--kernel", "rbf"][..],
        &["--kernel", "poly"],
        &["--method", "knn", "--weighting", "bm25", "--votes", "rarity", "-k", "9"],
    ] {
        assert_eq!(best_two(&trained(84, flags)), ["car", "tax"], "{flags:?}");
    }
}

#[test]
fn the_blend_is_sensible_with_few_documents_and_can_be_thresholded_with_many() {
    assert_eq!(best_two(&trained(7, &[])), ["car", "tax"]);
    let sandbox = trained(200, &[]);
    assert_eq!(
        suggest(&sandbox, &format!("{} {}", text("car", 900), text("tax", 900)), &["--threshold", "0.5"]).len(),
        2
    );
}

#[test]
fn a_kernel_refuses_a_large_problem() {
    let sandbox = Sandbox::new();
    sandbox.write("corpus.jsonl", corpus(2001).concat());
    sandbox.run(&["train", "corpus.jsonl", "--model", "m.trn", "--kernel", "rbf"]).exits(2).says("--kernel linear");
}

#[test]
fn the_model_does_not_depend_on_order_or_threads() {
    let sandbox = trained(120, &["--threads", "1"]);
    sandbox.write("turned.jsonl", corpus(120).into_iter().rev().collect::<String>());
    sandbox.run(&["train", "turned.jsonl", "--model", "n.trn", "--threads", "4"]).ok();
    assert!(std::fs::read(sandbox.path("m.trn")).unwrap() == std::fs::read(sandbox.path("n.trn")).unwrap());
}

#[test]
fn an_unused_entry_is_suggested_by_name_and_a_deprecated_one_never() {
    let sandbox = Sandbox::new();
    sandbox.write("corpus.jsonl", corpus(84).concat());
    let entries: String =
        ["bank", "shop", "tennis", "football", "health", "tax"].map(|id| format!("{id},Subject {id}\n")).concat();
    sandbox.write("vocab.csv", format!("uri,label_en\n{entries}car,\nbees,Beekeeping\nunseen,Astronomy\n"));
    sandbox
        .run(&["train", "corpus.jsonl", "--vocab", "vocab.csv", "--model", "m.trn"])
        .ok()
        .says("no longer be assigned");
    let suggested = suggest(&sandbox, &format!("Beekeeping. {}", text("car", 900)), &[]);
    assert!(
        suggested.contains(&"bees".into())
            && !suggested.contains(&"car".into())
            && !suggested.contains(&"unseen".into())
    );
}

#[test]
fn the_wrong_vocabulary_and_a_bad_line_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("corpus.jsonl", corpus(14).concat());
    sandbox.write("vocab.tsv", "bank\tBanking\n");
    sandbox
        .run(&["train", "corpus.jsonl", "--vocab", "vocab.tsv", "--model", "m.trn"])
        .exits(2)
        .says("not in vocab.tsv")
        .says("car (4)");
    sandbox.write("corpus.jsonl", corpus(14).concat() + "{broken\n");
    sandbox.run(&["train", "corpus.jsonl", "--model", "m.trn"]).exits(2).says("corpus.jsonl").says("15");
    sandbox.run(&["train", "corpus.jsonl", "--model", "vocab.tsv"]).exits(2).says("not written by docsort");
    assert!(!sandbox.path("m.trn").exists());
}

#[test]
fn a_folder_corpus_counts_what_it_leaves_out() {
    let sandbox = Sandbox::new();
    for number in 0..8 {
        let topic = ["bank", "shop"][number as usize % 2];
        sandbox.write(format!("docs/{number}.txt"), text(topic, number));
        sandbox.write(format!("docs/{number}.key"), format!("\u{feff}\r\n{topic}\r\n\r\n"));
    }
    sandbox.write("docs/lonely.txt", text("car", 1));
    sandbox.write("docs/blank.txt", " ");
    let report = sandbox
        .run(&["train", "docs", "--keywords", "--model", "m.trn", "--json"])
        .ok()
        .says("docs/lonely.txt")
        .says("docs/blank.txt")
        .json();
    assert_eq!([&report["documents"], &report["labels"], &report["skipped"]], [8, 2, 2]);
    let answers = sandbox.run(&["suggest", "docs", "--model", "m.trn", "--json"]).ok().lines();
    assert!(answers.len() == 10 && answers[1]["id"] == "docs/1.txt" && answers[1]["suggestions"][0]["label"] == "shop");
}

#[test]
fn a_text_with_too_few_known_words_gets_no_keywords() {
    let sandbox = trained(28, &[]);
    for body in ["", "the", "please", "xqzv wkjh pqrtm"] {
        assert_eq!(suggest(&sandbox, body, &[]), [""; 0], "{body:?}");
    }
}

#[test]
fn a_book_is_judged_by_an_extract_like_the_training_texts() {
    let sandbox = trained(84, &[]);
    let rest: String = (0..300).map(|seed| text("tennis", seed)).collect();
    let mut best = suggest(
        &sandbox,
        &format!("{} {} {} {rest}", text("car", 900), text("tax", 900), text("car", 901)),
        &["--top", "2"],
    );
    best.sort();
    assert_eq!(best, ["car", "tax"]);
}

#[test]
fn csv_has_one_row_a_document_and_no_formula() {
    let sandbox = trained(28, &[]);
    sandbox.write("new.csv", format!("id;title;abstract\n=1+1;Brakes;{}\n-7;;\n", text("car", 900)));
    let run = sandbox.run(&["suggest", "--corpus", "new.csv", "--model", "m.trn", "--csv", "--top", "1"]).ok();
    let rows: Vec<&str> = run.out.lines().collect();
    assert!(
        rows.len() == 3
            && rows[0] == "id,labels,names,scores"
            && rows[1].starts_with("'=1+1,car,car,")
            && rows[2] == "-7,,,",
        "{rows:?}"
    );
}

#[test]
fn an_explained_linear_score_is_the_suggested_score() {
    for method in ["svm", "centroid", "bayes"] {
        let sandbox = trained(42, &["--method", method]);
        sandbox.write("new.txt", text("car", 900));
        let first = &sandbox.run(&["explain", "new.txt", "--model", "m.trn", "--json"]).ok().json()["suggestions"][0];
        let number = |value: &serde_json::Value| value.as_f64().unwrap();
        let words: f64 =
            first["reasons"]["words"].as_array().unwrap().iter().map(|word| number(&word["contribution"])).sum();
        assert!((words + number(&first["reasons"]["bias"]) - number(&first["score"])).abs() < 1e-3, "{method}");
    }
}

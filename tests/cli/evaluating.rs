//! `eval`, `confusionmatrix` and the report.

use crate::support::{Sandbox, TOPICS, text};
use serde_json::{Value, json};
use std::time::{Duration, SystemTime};

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

pub fn record(id: &str, text: &str, labels: &[&str]) -> String {
    format!("{}\n", json!({"id": id, "text": text, "labels": labels}))
}

/// Documents on two topics each, tagged with both.
pub fn tagged(seeds: std::ops::Range<u64>) -> String {
    let document = |seed: u64| {
        let topics = [TOPICS[seed as usize % 8].0, TOPICS[(seed as usize + 1 + seed as usize / 8 % 7) % 8].0];
        record(&format!("d{seed}"), &topics.map(|topic| text(topic, seed)).concat(), &topics)
    };
    seeds.map(document).collect()
}

/// 200 texts of random words under four random labels, each three times: twice as it is, and once with a word added.
/// They are in `noise/` and `noise.jsonl`. Only a leak can score above one in four.
pub fn write_noise(sandbox: &Sandbox) {
    let (mut random, mut corpus) = (fastrand::Rng::with_seed(5), String::new());
    for original in 0..200 {
        let body: String = (0..40).map(|_| format!("w{} ", random.u32(..3000))).collect();
        let label = ["north", "south", "east", "west"][original % 4];
        for (version, ending) in ["", "", "final"].into_iter().enumerate() {
            let (name, body) = (format!("{}", random.u64(..)), format!("{body}{ending}"));
            sandbox.write(format!("noise/{label}/{name}.txt"), &body);
            corpus += &record(&format!("{original}-{version}"), &body, &[label]);
        }
    }
    sandbox.write("noise.jsonl", corpus);
}

fn class<'a>(figures: &'a Value, folder: &str) -> &'a Value {
    figures["classes"].as_array().unwrap().iter().find(|class| class["folder"] == folder).unwrap()
}

/// Of seven documents, one is in the wrong sport, and one in a folder that the model lacks.
fn with_test_tree() -> Sandbox {
    let sandbox = Sandbox::trained();
    sandbox.fill("test/Bank", "bank", 3);
    sandbox.fill("test/Sport/Tennis", "tennis", 2);
    sandbox.write("test/Sport/Tennis/odd.txt", text("football", 1));
    sandbox.write("test/Loans/new.txt", text("bank", 1));
    sandbox
}

#[test]
fn a_tree_is_scored_without_writing_anything() {
    let sandbox = Sandbox::new();
    ["bank", "shop", "car"].iter().for_each(|topic| sandbox.fill(&format!("tree/{topic}"), topic, 10));
    let before = sandbox.snapshot("");
    let figures = sandbox.run(&["eval", "tree", "--json"]).ok().json();
    assert_eq!([&figures["documents"], &figures["rounds"], &figures["learnt"]], [30, 5, 24]);
    assert_eq!([&figures["accuracy"], &class(&figures, "car")["roc_area"]], [1.0, 1.0]);
    assert!((0.8..0.9).contains(&number(&figures["intervals"]["accuracy"][0])));
    assert_eq!(sandbox.run(&["eval", "tree", "--json", "--threads", "1"]).ok().json(), figures);
    assert_eq!(sandbox.run(&["eval", "tree", "--json", "--folds", "3"]).ok().json()["learnt"], 20);
    sandbox.run(&["eval", "tree"]).ok().says("the right folder for 100.0% of 30 documents");
    assert_eq!(sandbox.snapshot(""), before);
    assert!(!sandbox.cache().exists());
}

#[test]
fn a_trained_tree_is_scored_by_level_and_class_and_an_unknown_folder_is_a_miss() {
    let figures = with_test_tree().run(&["eval", "test", "--model", "tree", "--json"]).ok().json();
    assert_eq!(figures["accuracy"], 5.0 / 7.0);
    assert_eq!([&figures["levels"][0]["accuracy"], &figures["levels"][1]["accuracy"]], [6.0 / 7.0, 2.0 / 3.0]);
    assert_eq!([&class(&figures, "Bank")["precision"], &class(&figures, "Bank")["recall"]], [0.75, 1.0]);
    assert_eq!([&class(&figures, "Loans")["f1"], &class(&figures, "Loans")["roc_area"]], [0.0, 0.5]);
    // Two of its three documents outscore every other.
    assert!(number(&class(&figures, "Sport/Tennis")["roc_area"]) >= 2.0 / 3.0);
    let cell = json!({"folder": "Sport/Tennis", "answer": "Sport/Football", "documents": 1});
    assert!(figures["confusion"].as_array().unwrap().contains(&cell));
    assert_eq!(figures["mistakes"].as_array().unwrap().len(), 2);
}

#[test]
fn the_moves_are_those_that_classify_makes() {
    let sandbox = with_test_tree();
    sandbox.write("test/Shop/mixed.txt", text("shop", 1) + &text("bank", 2));
    for (number, bytes) in sandbox.documents("test").values().enumerate() {
        sandbox.write(format!("inbox/{number}.txt"), bytes);
    }
    let figures = sandbox.run(&["eval", "test", "--model", "tree", "--json"]).ok().json();
    for (row, flags) in [(0, &[][..]), (1, &["--min-confidence", "0"]), (8, &["--min-confidence", "0.99"])] {
        let plan = sandbox.run(&[&["classify", "inbox", "--into", "tree", "--dry-run", "--json"], flags].concat()).ok();
        assert_eq!(
            figures["moves"][row]["moved"],
            plan.lines().iter().filter(|line| !line["folder"].is_null()).count()
        );
    }
}

#[test]
fn files_that_docsort_placed_are_not_judged() {
    let sandbox = Sandbox::trained();
    (0..5).for_each(|seed| sandbox.write(format!("inbox/new{seed}.txt"), text("bank", seed)));
    sandbox.run(&["classify", "inbox", "--into", "tree", "--all"]).ok();
    assert_eq!(sandbox.documents("tree").len(), 53);
    assert_eq!(sandbox.run(&["eval", "tree", "--json"]).ok().json()["documents"], 48);
    assert_eq!(
        sandbox.run(&["eval", "tree", "--model", "tree", "--json"]).ok().says("too well").json()["documents"],
        48
    );
}

#[test]
fn a_keyword_model_is_scored_and_a_label_that_it_lacks_is_a_miss() {
    let sandbox = Sandbox::new();
    sandbox.write("train.jsonl", tagged(0..120));
    sandbox.run(&["train", "train.jsonl", "--model", "m.trn"]).ok();
    let test = [
        record("a", &text("bank", 900), &["Bank", "bank"]),
        record("b", &text("car", 900), &["car", "zeppelin"]),
        record("c", &text("tax", 900), &[]),
    ];
    sandbox.write("test.jsonl", test.concat());
    let run = sandbox.run(&["eval", "test.jsonl", "--model", "m.trn", "--top", "2", "--json"]).ok();
    let figures = run.says("left out 1 document").json();
    assert_eq!([&figures["recall@2"], &figures["precision@2"], &figures["p@1"]], [0.75, 0.5, 1.0]);
    assert!((number(&figures["ndcg@2"]) - 0.8066).abs() < 1e-4);
    assert_eq!(figures["missed"], json!([{"label": "zeppelin", "documents": 1, "missed": 1}]));
}

#[test]
fn a_label_that_only_held_out_documents_have_is_never_found_by_its_name() {
    let sandbox = Sandbox::new();
    let new =
        (0..20).map(|seed| record(&format!("z{seed}"), &format!("Zeppelin. {}", text("car", seed)), &["zeppelin"]));
    sandbox.write("corpus.jsonl", tagged(100..180) + &new.collect::<String>());
    let figures = sandbox.run(&["eval", "corpus.jsonl", "--split", "newest", "--json"]).ok().json();
    assert_eq!([&figures["documents"], &figures["recall@10"]], [20.0, 0.0]);
}

#[test]
fn common_and_rare_keywords_are_scored_apart() {
    let sandbox = Sandbox::new();
    let document = |seed: u64| record(&seed.to_string(), &text("bank", seed), &["bank", &format!("only{seed}")]);
    sandbox.write("corpus.jsonl", (0..40).map(document).collect::<String>());
    let figures = sandbox.run(&["eval", "corpus.jsonl", "--json"]).ok().json();
    assert_eq!([&figures["bands"]["common"]["recall@10"], &figures["bands"]["rare"]["recall@10"]], [1.0, 0.0]);
    assert_eq!([&figures["spread"]["labels"], &figures["spread"]["used_once"]], [41, 40]);
}

#[test]
fn random_labels_score_chance_even_with_copies() {
    let sandbox = Sandbox::new();
    write_noise(&sandbox);
    for method in ["svm", "knn", "blend"] {
        let figure = |subject: &str, name: &str| {
            number(&sandbox.run(&["eval", subject, "--method", method, "--folds", "4", "--json"]).ok().json()[name])
        };
        for found in [figure("noise", "accuracy"), figure("noise.jsonl", "p@1")] {
            assert!((0.1..0.37).contains(&found), "{method}: {found}");
        }
    }
}

#[test]
fn the_newest_files_can_be_held_out() {
    let sandbox = Sandbox::new();
    for (topic, count, day) in [("bank", 8, 1), ("car", 4, 3), ("shop", 8, 2)] {
        sandbox.fill(&format!("tree/{topic}"), topic, count);
        for file in 0..count {
            let file = std::fs::File::open(sandbox.path(format!("tree/{topic}/{file}.txt"))).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(day * 86_400)).unwrap();
        }
    }
    let figures = sandbox.run(&["eval", "tree", "--split", "newest", "--json"]).ok().json();
    assert_eq!([&figures["documents"], &class(&figures, "car")["documents"], &figures["accuracy"]], [4.0, 4.0, 0.0]);
}

#[test]
fn tiny_folders_are_named_and_nothing_to_score_is_an_error() {
    let sandbox = Sandbox::trained();
    std::fs::create_dir_all(sandbox.path("small/none")).unwrap();
    sandbox.run(&["eval", "small"]).exits(2).says("no readable documents");
    sandbox.run(&["eval", "small", "--model", "tree"]).exits(2).says("no document to score");
    sandbox.write("empty.jsonl", "");
    sandbox.run(&["eval", "empty.jsonl"]).exits(2).says("empty.jsonl");
    sandbox.fill("small/one", "car", 1);
    sandbox.fill("small/two", "tax", 2);
    sandbox.run(&["eval", "small"]).exits(2).says("too few documents");
    sandbox.fill("small/forty", "bank", 40);
    for command in [&["eval", "small", "--learning-curve"][..], &["tune", "small"]] {
        sandbox.run(command).ok().says("Too small to judge, with under three distinct documents: one, two.");
    }
}

#[test]
fn learning_curves_compare_settings_and_end_at_the_score() {
    let sandbox = Sandbox::new();
    sandbox.write("corpus.jsonl", tagged(0..80));
    let flags = ["--method", "knn", "--top", "2", "--learning-curve", "--compare", "weighting,stemming", "--json"];
    let figures = sandbox.run(&[&["eval", "corpus.jsonl"], &flags[..]].concat()).ok().json();
    let curves = figures["learning_curves"].as_array().unwrap();
    assert_eq!((curves.len(), &curves[3]["name"]), (10, &json!("binary, no stemming")));
    let points = curves[0]["points"].as_array().unwrap();
    assert_eq!(points.iter().map(|point| number(&point["examples"])).collect::<Vec<_>>(), [8.0, 16.0, 32.0, 64.0]);
    assert!(number(&points[0]["value"]) < number(&points[3]["value"]));
    assert_eq!(points[3]["value"], figures["recall@2"]);
}

#[test]
fn the_report_stands_alone_keeps_names_as_text_and_replaces_only_a_report() {
    let sandbox = Sandbox::new();
    sandbox.fill("tree/<b>&\"bank", "bank", 10);
    sandbox.fill("tree/shop", "shop", 10);
    sandbox.write("tree/shop/<i>odd.txt", text("bank", 1));
    for _ in 0..2 {
        sandbox.run(&["eval", "tree", "--learning-curve", "--report", "report.html"]).ok();
    }
    let page = scraper::Html::parse_document(&sandbox.read("report.html"));
    let texts = |selector: &str| -> Vec<String> {
        page.select(&scraper::Selector::parse(selector).unwrap()).map(|found| found.text().collect()).collect()
    };
    let accuracy = number(&sandbox.run(&["eval", "tree", "--json"]).ok().json()["accuracy"]);
    assert!(accuracy < 1.0 && texts("h1")[0].contains(&format!("{:.1}% of 21 documents", 100.0 * accuracy)));
    assert_eq!(texts("h2")[..4], ["Confusion matrix", "Moves at each confidence", "Learning curve", "ROC curves"]);
    assert_eq!(texts(".heat tbody th"), ["<b>&\"bank", "shop"]);
    assert!(texts("td").iter().any(|cell| cell.trim() == "shop/<i>odd.txt"));
    assert!(texts("script, link, [src], [href]").is_empty());

    sandbox.write("mine.html", "<!doctype html>my page");
    sandbox.run(&["eval", "tree", "--report", "mine.html"]).exits(2).says("left alone");
    assert_eq!(sandbox.read("mine.html"), "<!doctype html>my page");
}

#[test]
fn confusionmatrix_takes_the_true_class_from_each_name() {
    let sandbox = Sandbox::new();
    let right =
        ["Car/car_1.txt", "Car/CAR2.txt", "Car/Insurance/car-insurance.3.txt", "Home/Repairs/2023/repairs 4.pdf"];
    let wrong = ["Home/Insurance/car_insurance_5.txt", "home_6.txt"];
    let unnamed = ["Car/cardigan.txt", "Home/Insurance/insurance_7.txt"];
    [&right[..], &wrong, &unnamed].concat().iter().for_each(|file| sandbox.write(format!("tree/{file}"), file));
    let figures = sandbox.run(&["confusionmatrix", "tree", "--json"]).ok().says("left out 2 files").json();
    assert_eq!([&figures["documents"], &figures["accuracy"]], [6.0, 4.0 / 6.0]);
    assert_eq!(figures["confused"], json!([{"folders": ["Car/Insurance", "Home/Insurance"], "documents": [1, 0]}]));
    sandbox.run(&["confusionmatrix", "tree/Home/Repairs"]).exits(2).says("begins with one of its folders");
}

#[test]
fn confusionmatrix_scores_what_classify_did_and_not_the_examples() {
    let sandbox = Sandbox::trained();
    sandbox.write("tree/Bank/bank_example.txt", text("bank", 9));
    for (name, topic) in [("bank_1", "bank"), ("tennis_2", "tennis"), ("sport_3", "football"), ("shop_4", "bank")] {
        sandbox.write(format!("tree/{name}.txt"), text(topic, name.as_bytes()[0].into()));
    }
    sandbox.run(&["classify", "tree", "--all"]).ok();
    sandbox.run(&["confusionmatrix", "tree"]).ok().says("75.0% of 4 documents").says("Confusion matrix");
}

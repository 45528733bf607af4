//! Reviewing keywords: suggestions with reasons, and choices that the next training learns.

use crate::serving_support::{Server, train_keywords};
use crate::support::{Sandbox, text};
use serde_json::{Value, json};

const ARGUMENTS: [&str; 6] = ["--model", "topics.trn", "--corpus", "corpus.jsonl", "--inbox", "new"];

fn with_inbox() -> Sandbox {
    let sandbox = Sandbox::new();
    train_keywords(&sandbox, 6);
    sandbox.write("new/a.txt", text("bank", 900));
    sandbox.write("new/b/c.txt", text("tax", 900));
    sandbox
}

fn save_file(server: &Server, at: usize, labels: &[&str]) {
    let id = server.look("keywords/topics/files").json()[at]["id"].take();
    let opened = server.look(&format!("keywords/topics/files/{}", id.as_str().unwrap())).json();
    server.act("keywords/topics/save", json!({"file": id, "text": opened["text"], "labels": labels})).json();
}

#[test]
fn a_text_and_an_upload_get_the_same_suggestions_with_reasons() {
    let sandbox = with_inbox();
    let server = Server::start(&sandbox, &["--model", "topics.trn"]);
    let pasted = server.act("keywords/topics/text", json!(text("tax", 900))).json();
    assert_eq!(pasted["suggestions"][0]["name"], "About tax");
    assert!(text("tax", 900).contains(pasted["suggestions"][0]["words"][0].as_str().unwrap()));
    let upload = |name: &str, body: &[u8]| {
        server.send("POST", &format!("/{}/review/keywords/topics/upload?name={name}", server.token), &[], body)
    };
    let page = format!("<html><body><p>{}</p></body></html>", text("tax", 900));
    assert_eq!(upload("a.html", page.as_bytes()).json()["suggestions"], pasted["suggestions"]);
    upload("a.pdf", b"%PDF-1.4 and no more").refused(422, "damaged");
    server.act("keywords/topics/save", json!({"text": "a", "labels": ["urn:tax"]})).refused(409, "--corpus");

    let found = |typed: &str| server.look(&format!("keywords/topics/labels?typed={typed}")).json();
    assert_eq!(found("TEN"), json!([{"id": "urn:tennis", "name": "About tennis"}]));
    assert_eq!(
        found("ba").as_array().unwrap().iter().map(|label| &label["id"]).collect::<Vec<_>>(),
        ["urn:bank", "urn:football"]
    );
}

#[test]
fn work_on_an_inbox_is_resumed_exported_and_learnt() {
    let sandbox = with_inbox();
    save_file(&Server::start(&sandbox, &ARGUMENTS), 0, &["urn:bank", "urn:shop"]);
    let server = Server::start(&sandbox, &ARGUMENTS);
    let files = server.look("keywords/topics/files").json();
    assert_eq!([&files[0]["done"], &files[1]["done"]], [true, false]);
    let opened = server.look(&format!("keywords/topics/files/{}", files[0]["id"].as_str().unwrap())).json();
    assert_eq!(opened["saved"][1], json!({"id": "urn:shop", "name": "About shop"}));

    save_file(&server, 1, &["urn:tax"]);
    let pasted = json!({"name": "=1+1", "text": text("shop", 900), "labels": ["urn:shop"]});
    server.act("keywords/topics/save", pasted).json();
    let csv = server.look("keywords/topics/keywords.csv").body;
    let suggested = sandbox.run(&["suggest", "new", "--model", "topics.trn", "--csv"]).ok().out;
    let first_cells =
        |csv: &str| csv.lines().take(3).map(|row| row.split(',').next().unwrap().to_owned()).collect::<Vec<_>>();
    assert_eq!((csv.lines().next(), first_cells(&csv)), (suggested.lines().next(), first_cells(&suggested)));
    assert!(
        csv.contains("new/a.txt,urn:bank; urn:shop,About bank; About shop,1.000; 1.000\n") && csv.contains("\n'=1+1,")
    );
    let report = sandbox.run(&["train", "corpus.jsonl", "--vocab", "vocab.tsv", "--model", "topics.trn", "--json"]);
    assert_eq!(report.ok().json()["documents"], 6 * 12 + 3);
}

#[test]
fn saving_again_replaces_that_line_and_no_other() {
    let sandbox = with_inbox();
    let own = format!("\u{feff}{}", sandbox.read("corpus.jsonl").trim_end().replace('\n', "\r\n"));
    sandbox.write("corpus.jsonl", &own);
    let server = Server::start(&sandbox, &ARGUMENTS);
    save_file(&server, 0, &["urn:shop"]);
    save_file(&server, 1, &["urn:tax"]);
    save_file(&server, 0, &["urn:bank", "urn:health"]);
    save_file(&server, 1, &["urn:tennis"]);
    for (labels, why) in [(json!([]), "at least one"), (json!(["urn:other"]), "vocabulary")] {
        server.act("keywords/topics/save", json!({"text": "loan", "labels": labels})).refused(409, why);
    }
    let corpus = sandbox.read("corpus.jsonl");
    let added = corpus.strip_prefix(&format!("{own}\n")).unwrap().lines();
    let labels: Value = added.map(|line| serde_json::from_str::<Value>(line).unwrap()["labels"].take()).collect();
    assert_eq!(labels, json!([["urn:bank", "urn:health"], ["urn:tennis"]]));
}

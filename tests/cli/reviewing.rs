//! Reviewing an inbox: what is listed, moving, undoing and training, as the page asks for them.

use crate::serving_support::{Server, python};
use crate::support::{Sandbox, files_in, text};
use serde_json::{Value, json};
use std::path::Path;

fn serve(sandbox: &Sandbox) -> Server {
    Server::start(sandbox, &["tree", "--inbox", "inbox"])
}

/// Once every file has been read.
fn overview(server: &Server) -> Value {
    std::iter::repeat_with(|| server.look("inbox").json()).find(|overview| overview["unread"] == 0).unwrap()
}

#[track_caller]
fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|entry| entry["name"] == name).unwrap_or_else(|| panic!("no {name} in {list}"))
}

fn move_path(overview: &Value, file: &str, folder: &str) -> String {
    let id = |list: &str, name| named(&overview[list], name)["id"].as_str().unwrap();
    format!("inbox/files/{}/move/{}", id("files", file), id("folders", folder))
}

fn choose(server: &Server, file: &str, folder: &str) -> Value {
    server.act(&move_path(&overview(server), file, folder), json!(null)).json()
}

fn accept_all(server: &Server) -> Value {
    let ids = overview(server)["files"].as_array().unwrap().iter().map(|file| file["id"].clone()).collect();
    server.act("inbox/accept-sure", ids).json()
}

fn fill_inbox(sandbox: &Sandbox) {
    sandbox.write("inbox/0.txt", text("bank", 1));
    sandbox.write("inbox/match.txt", text("tennis", 1));
    sandbox.write("inbox/match (1).txt", text("tennis", 1));
    sandbox.write("inbox/filed.txt", sandbox.read("tree/Shop/3.txt"));
    sandbox.write("inbox/cake.txt", text("recipe", 1));
    sandbox.write("inbox/photo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\0\0\0\0");
    sandbox.write("inbox/noise.txt", "zzyzx qwfp");
}

#[test]
fn each_file_is_shown_with_its_folders_and_nothing_is_changed() {
    let sandbox = Sandbox::trained();
    fill_inbox(&sandbox);
    let (before, server) = (sandbox.snapshot(""), serve(&sandbox));
    let files = &overview(&server)["files"];
    let sure = named(files, "match.txt");
    assert!(sure["sure"] == true && sure["best"]["name"] == "Sport/Tennis");
    for (name, note) in
        [("filed.txt", "duplicate of Shop/3.txt"), ("match (1).txt", "duplicate"), ("photo.png", "image")]
    {
        let file = named(files, name);
        assert!(file["sure"] == false && file["note"].as_str().unwrap().contains(note), "{file}");
    }
    assert!(named(files, "noise.txt")["best"].is_null());
    let preview = server.look(&format!("inbox/files/{}", sure["id"].as_str().unwrap())).json();
    assert_eq!(preview["text"], text("tennis", 1));
    assert_eq!(preview["choices"][0]["folder"], sure["best"]);
    assert!(crate::support::TOPICS[2].1.contains(preview["choices"][0]["words"][0].as_str().unwrap()), "{preview}");
    assert_eq!(sandbox.snapshot(""), before);
}

#[test]
fn accepting_the_sure_files_does_what_classify_does_in_the_same_journal() {
    let sandbox = Sandbox::trained();
    fill_inbox(&sandbox);
    let (before, server) = (sandbox.documents(""), serve(&sandbox));
    assert_eq!(accept_all(&server)["done"], 2);
    let after = sandbox.documents("");
    assert_eq!(server.act("inbox/undo", json!(null)).json()["done"], 2);
    assert_eq!(sandbox.documents(""), before);

    accept_all(&server);
    sandbox.run(&["undo", "inbox"]).ok();
    assert_eq!(sandbox.documents(""), before);
    sandbox.run(&["classify", "inbox", "--into", "tree"]).ok();
    assert_eq!(sandbox.documents(""), after);
}

#[test]
fn a_chosen_folder_takes_any_file_with_its_companions() {
    let sandbox = Sandbox::trained();
    fill_inbox(&sandbox);
    sandbox.write("inbox/0.xml", "<total>4</total>");
    std::fs::create_dir(sandbox.path("tree/Pictures")).unwrap();
    let (before, server) = (sandbox.documents(""), serve(&sandbox));
    assert_eq!(choose(&server, "photo.png", "Pictures")["done"], 1);
    assert_eq!(choose(&server, "0.txt", "Shop")["done"], 1);
    assert_eq!(sandbox.read("tree/Shop/0 (2).txt"), text("bank", 1));
    assert!(sandbox.path("tree/Shop/0 (2).xml").exists() && sandbox.path("tree/Pictures/photo.png").exists());
    sandbox.run(&["log", "inbox"]).ok().says("photo.png");
    (0..2).for_each(|_| assert_eq!(server.act("inbox/undo", json!(null)).json()["done"], 1));
    assert_eq!(sandbox.documents(""), before);
}

#[test]
fn a_file_that_changed_since_it_was_shown_stays() {
    let sandbox = Sandbox::trained();
    sandbox.write("inbox/a.txt", text("bank", 1));
    let server = serve(&sandbox);
    let shown = overview(&server);
    sandbox.write("inbox/a.txt", text("recipe", 1));
    server.act(&move_path(&shown, "a.txt", "Bank"), json!(null)).refused(409, "changed");
    assert_eq!(server.act("inbox/accept-sure", json!([shown["files"][0]["id"]])).json()["done"], 0);
    assert!(sandbox.path("inbox/a.txt").exists());
}

#[test]
fn undo_takes_back_only_what_the_review_did() {
    let sandbox = Sandbox::trained();
    sandbox.write("inbox/a.txt", text("bank", 1));
    sandbox.run(&["classify", "inbox", "--into", "tree"]).ok();
    let server = serve(&sandbox);
    server.act("inbox/undo", json!(null)).refused(409, "nothing to undo");
    sandbox.write("inbox/a.txt", text("shop", 1));
    choose(&server, "a.txt", "Shop");
    sandbox.run(&["undo", "inbox"]).ok();
    std::fs::remove_file(sandbox.path("inbox/a.txt")).unwrap();
    server.act("inbox/undo", json!(null)).refused(409, "docsort log");
    assert!(sandbox.path("tree/Bank/a.txt").exists());
}

#[test]
fn a_parked_file_can_be_moved_on_or_kept() {
    let sandbox = Sandbox::trained();
    sandbox.write("inbox/game.txt", crate::support::either_sport());
    sandbox.run(&["classify", "inbox", "--into", "tree"]).ok();
    sandbox.write("tree/Sport/mine.txt", text("tennis", 1));
    let server = serve(&sandbox);
    let waiting = || overview(&server)["files"].as_array().unwrap().clone();
    for folder in ["Sport/Football", "Sport"] {
        assert!(waiting().len() == 1 && waiting()[0]["parked_in"] == "Sport");
        assert_eq!(choose(&server, "game.txt", folder)["done"], 1);
        assert!(waiting().is_empty() && sandbox.path(format!("tree/{folder}/game.txt")).exists());
        server.act("inbox/undo", json!(null)).json();
    }
    assert_eq!(waiting().len(), 1);
}

#[test]
fn retraining_learns_new_folders_but_never_the_inbox() {
    let sandbox = Sandbox::trained();
    sandbox.fill("tree/Scans", "recipe", 4);
    let server = Server::start(&sandbox, &["tree", "--inbox", "tree/Scans"]);
    assert_eq!(overview(&server)["files"][0]["sure"], false);
    sandbox.fill("tree/Food", "recipe", 12);
    assert_eq!(overview(&server)["stale"], true);
    assert_eq!(server.act("inbox/train", json!(null)).json()["folders"], 5);
    let after = overview(&server);
    assert!(after["stale"] == false && after["files"][0]["best"]["name"] == "Food", "{after}");
}

#[test]
#[ignore = "needs Chromium and Playwright"]
fn the_page_works_in_chromium_by_keyboard_alone() {
    let sandbox = Sandbox::new();
    for (path, bytes) in files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("testsets/sample")) {
        sandbox.write(path, bytes);
    }
    sandbox.run(&["train", "tree"]).ok();
    sandbox.run(&["train", "keywords/train.jsonl", "--vocab", "keywords/vocab.tsv", "--model", "topics.trn"]).ok();
    let server =
        Server::start(&sandbox, &["tree", "--inbox", "inbox", "--model", "topics.trn", "--corpus", "saved.jsonl"]);
    python(&sandbox, "with_chromium.py", &[&server.page]).ok();
}

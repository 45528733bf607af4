//! The REST API: Annif's routes, the ranking of folders, and models that change on disk.

use crate::serving_support::{FORM, JSON, Server, encoded, python, train_keywords};
use crate::support::{Sandbox, text};
use serde_json::{Value, json};

fn serve_keywords(more: &[&str]) -> (Sandbox, Server) {
    let sandbox = Sandbox::new();
    train_keywords(&sandbox, 6);
    let server = Server::start(&sandbox, &[&["--model", "topics.trn"], more].concat());
    (sandbox, server)
}

/// What `docsort suggest` answers, in Annif's form.
fn from_command_line(sandbox: &Sandbox, text: &str, flags: &[&str]) -> Value {
    let line =
        sandbox.run_with_input(&[&["suggest", "--json", "--model", "topics.trn"], flags].concat(), text).ok().json();
    let subject = |found: &Value| {
        json!({
            "uri": found["label"],
            "label": found["name"],
            "notation": null,
            "score": found["score"],
        })
    };
    line["suggestions"].as_array().unwrap().iter().map(subject).collect()
}

#[test]
fn projects_are_described_as_annif_does() {
    let (_sandbox, server) = serve_keywords(&[]);
    assert_eq!(server.get("/v1/").json()["version"], env!("CARGO_PKG_VERSION"));
    let project = server.get("/v1/projects/topics").json();
    assert_eq!(server.get("/v1/projects").json(), json!({"projects": [project]}));
    assert_eq!(
        [&project["project_id"], &project["language"], &project["backend"]["backend_id"]],
        ["topics", "en", "blend"]
    );
    assert!(project["is_trained"] == true && project["vocab"]["size"] == 6);
    project["modification_time"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
}

#[test]
fn suggestions_equal_the_command_lines_even_on_one_thread() {
    let (sandbox, server) = serve_keywords(&["--threads", "1"]);
    let [bank, tax] = ["bank", "tax"].map(|topic| text(topic, 900) + " 1+1 & 50% = é");
    let expected = from_command_line(&sandbox, &bank, &[]);
    assert_eq!(expected[0]["uri"], "urn:bank");
    let form = format!("text={}", encoded(&bank));
    assert_eq!(server.suggest(&form).json(), json!({"results": expected}));
    assert_eq!(server.suggest(&format!("{form}&threshold=0&limit=&language=en")).json()["results"], expected);
    let above_half = from_command_line(&sandbox, &bank, &["--threshold", "0.5"]);
    assert_eq!(server.suggest(&format!("{form}&threshold=0.5")).json()["results"], above_half);
    for nothing in [&format!("{form}&limit=0"), "text=", "text=zzyzx"] {
        assert_eq!(server.suggest(nothing).json(), json!({"results": []}));
    }

    let batch = json!({"documents": [{"text": bank, "document_id": "a", "metadata": {}}, {"text": tax}]});
    let reply = server.send("POST", "/v1/projects/topics/suggest-batch?limit=2", &[JSON], batch.to_string());
    let [bank, tax] = [bank, tax].map(|text| from_command_line(&sandbox, &text, &["--top", "2"]));
    assert_eq!(reply.json(), json!([{"results": bank, "document_id": "a"}, {"results": tax, "document_id": null}]));
}

#[test]
fn a_wrong_request_is_told_what_is_wrong() {
    let (_sandbox, server) = serve_keywords(&[]);
    server.suggest("limit=3").refused(400, "'text'");
    server.suggest("text=a&limit=-1").refused(400, "'limit'");
    server.suggest("text=a&threshold=NaN").refused(400, "'threshold'");
    server.suggest("text=a&language=fi").refused(400, "'en'");
    server.get("/v1/projects/other").refused(404, "'other' not found");
    server.get("/v1/projects/topics/suggest").refused(405, "POST");
    server.send("POST", "/v1/projects/topics/suggest", &[JSON], "{}").refused(415, "x-www-form-urlencoded");
    server.send("POST", "/v1/projects/topics/learn", &[JSON], "[]").refused(403, "docsort train");
    let batch = |body: Value| server.send("POST", "/v1/projects/topics/suggest-batch", &[JSON], body.to_string());
    batch(json!({"documents": [{"title": "a"}]})).refused(400, "text");
    batch(json!({"documents": vec![json!({"text": "a"}); 1001]})).refused(400, "1000");
    assert_eq!(batch(json!({"documents": []})).json(), json!([]));
}

#[test]
fn a_retrained_model_is_picked_up_and_a_broken_one_is_not() {
    let (sandbox, server) = serve_keywords(&[]);
    let best = || server.suggest(&format!("text={}", encoded(&text("recipe", 900)))).json()["results"][0]["uri"].take();
    assert_ne!(best(), "urn:recipe");
    train_keywords(&sandbox, 8);
    assert_eq!(best(), "urn:recipe");
    let whole = std::fs::read(sandbox.path("topics.trn")).unwrap();
    sandbox.write("topics.trn", &whole[..whole.len() / 2]);
    assert_eq!(best(), "urn:recipe");
}

#[test]
fn folders_are_ranked_as_classify_would() {
    let sandbox = Sandbox::trained();
    let server = Server::start(&sandbox, &["tree"]);
    let bearer = format!("Authorization: Bearer {}", server.token);
    let rank = |topic: &str| {
        let form = format!("text={}&name=new.txt&limit=2", encoded(&text(topic, 5)));
        server.send("POST", "/v1/folders/suggest", &[FORM, &bearer], form).json()
    };
    sandbox.write("inbox/new.txt", text("tennis", 5));
    let (ranked, line) =
        (rank("tennis"), sandbox.run(&["classify", "inbox", "--into", "tree", "--dry-run", "--json"]).json());
    assert_eq!([&ranked["folder"], &ranked["results"][0]["folder"], &line["folder"]], ["Sport/Tennis"; 3]);
    assert!((ranked["confidence"].as_f64().unwrap() - line["confidence"].as_f64().unwrap()).abs() < 1e-3);
    assert!(rank("recipe")["folder"].is_null() && rank("recipe")["reason"].is_string());

    sandbox.fill("tree/Food", "recipe", 12);
    sandbox.run(&["train", "tree"]).ok();
    assert_eq!(rank("recipe")["folder"], "Food");
}

#[test]
fn every_described_route_answers_with_its_required_fields() {
    let sandbox = Sandbox::trained();
    train_keywords(&sandbox, 6);
    let server = Server::start(&sandbox, &["tree", "--model", "topics.trn"]);
    let description = server.get("/v1/openapi.json").json();
    for (path, operations) in description["paths"].as_object().unwrap() {
        let path = format!("/{}/v1{}", server.token, path.replace("{project_id}", "topics"));
        let (method, operation) = operations.as_object().unwrap().iter().next().unwrap();
        let (kind, body) = match operation["requestBody"]["content"].get("application/json") {
            Some(_) => (JSON, r#"{"documents": [{"text": "loan"}]}"#),
            None => (FORM, "text=loan"),
        };
        let reply = server.send(&method.to_uppercase(), &path, &[kind], body).json();
        let schema = &operation["responses"]["200"]["content"]["application/json"]["schema"];
        let schema = schema["$ref"].as_str().map_or(schema, |at| description.pointer(&at[1..]).unwrap());
        let (schema, reply) = if reply.is_array() { (&schema["items"], &reply[0]) } else { (schema, &reply) };
        for field in schema["required"].as_array().into_iter().flatten() {
            assert!(reply.get(field.as_str().unwrap()).is_some(), "{path} lacks {field}");
        }
    }
}

#[test]
fn a_server_that_cannot_start_says_why() {
    let (sandbox, server) = serve_keywords(&[]);
    let refused = |more: &[&str], text: &str| {
        sandbox.run(&[&["serve", "--model", "topics.trn"], more].concat()).exits(2).says(text);
    };
    refused(&["--port", server.host.rsplit(':').next().unwrap()], "--port");
    refused(&["--model", "./topics.trn"], "rename one");
    refused(&["--inbox", "nowhere"], "nowhere");
    refused(&["--corpus", "vocab.tsv"], "JSON Lines");
    sandbox.write("array.json", "[\n{}\n]");
    refused(&["--corpus", "array.json"], "JSON Lines");
    sandbox.write("latin.jsonl", b"{}\n{\"text\": \"caf\xe9\"}\n");
    refused(&["--corpus", "latin.jsonl"], "UTF-8");
    sandbox.run(&["serve"]).exits(2).says("docsort train");
    let weak = sandbox.command(&["serve", "--model", "topics.trn"]).env("DOCSORT_TOKEN", "secret").output().unwrap();
    crate::support::Run::from(weak).exits(2).says("at least 16");
}

#[test]
#[ignore = "needs annif-client"]
fn annif_client_gets_the_command_lines_suggestions() {
    let (sandbox, server) = serve_keywords(&[]);
    let texts = ["bank", "tennis"].map(|topic| text(topic, 900) + " Žluťoučký kůň & 100%");
    let expected = texts.each_ref().map(|text| from_command_line(&sandbox, text, &["--top", "3"]));
    for api in [server.api.clone(), format!("{}v1/", server.page)] {
        let got = python(&sandbox, "with_annif_client.py", &[&api, &texts[0], &texts[1]]).ok().json();
        assert_eq!(got, json!({"projects": ["topics"], "single": expected, "batch": expected}));
    }
}

#[test]
#[ignore = "needs OpenSearch"]
fn a_model_in_opensearch_is_served_and_its_failure_is_a_503() {
    let cluster = std::env::var("DOCSORT_TEST_OPENSEARCH").expect("the address that `.ci/opensearch start` prints");
    let (sandbox, flags) =
        (Sandbox::new(), ["--model", "topics.trn", "--opensearch", &cluster, "--index", "test-serving"]);
    train_keywords(&sandbox, 6);
    sandbox.run(&[&["train", "corpus.jsonl", "--shards", "2"][..], &flags].concat()).ok();
    let (server, tax) = (Server::start(&sandbox, &flags), text("tax", 900));
    let form = format!("text={}", encoded(&tax));
    assert_eq!(server.suggest(&form).json()["results"], from_command_line(&sandbox, &tax, &[]));
    assert_eq!(server.act("keywords/topics/text", json!(tax)).json()["suggestions"][0]["id"], "urn:tax");

    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    agent.delete(format!("{cluster}/test-serving*")).call().unwrap();
    server.suggest(&form).refused(503, "test-serving");
}

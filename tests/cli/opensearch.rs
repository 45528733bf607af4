//! kNN through OpenSearch. The ignored tests need a server to spoil, in `DOCSORT_TEST_OPENSEARCH`: see .ci/opensearch.

use crate::support::{Run, Sandbox, TOPICS, text};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

fn server() -> String {
    std::env::var("DOCSORT_TEST_OPENSEARCH").expect("the address that `.ci/opensearch start` prints")
}

fn request(method: &str, path: &str, body: &str) -> (u16, String) {
    let agent: ureq::Agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
    let request = ureq::http::Request::builder().method(method).uri(format!("{}/{path}", server()));
    let mut response = agent.run(request.header("content-type", "application/json").body(body).unwrap()).unwrap();
    (response.status().as_u16(), response.body_mut().read_to_string().unwrap())
}

fn call(method: &str, path: &str, body: Value) -> Value {
    let (status, answer) = request(method, path, &if body.is_null() { String::new() } else { body.to_string() });
    assert!(status < 300, "{answer}");
    serde_json::from_str(&answer).unwrap()
}

/// Twelve documents on each topic, labelled with `prefix` and the topic.
fn corpus(prefix: &str) -> String {
    let line = |topic: &str, seed| {
        json!({
            "id": format!("{topic}-{seed}"),
            "text": text(topic, seed),
            "labels": [format!("{prefix}{topic}")],
        })
    };
    TOPICS.iter().flat_map(|(topic, _)| (0..12).map(move |seed| format!("{}\n", line(topic, seed)))).collect()
}

/// A sandbox with a corpus and a new text on tax, and an index name that nothing has yet.
struct Case {
    sandbox: Sandbox,
    index: &'static str,
}

impl Case {
    fn new(index: &'static str) -> Case {
        call("DELETE", &format!("{index}*"), Value::Null);
        let sandbox = Sandbox::new();
        sandbox.write("corpus.jsonl", corpus(""));
        sandbox.write("new.txt", text("tax", 99));
        Case { sandbox, index }
    }

    fn run(&self, command: &str, address: &str) -> Run {
        run(&self.sandbox, &format!("{command} --opensearch {address} --index {}", self.index), &[])
    }

    fn load(&self, address: &str) -> Run {
        self.run("train corpus.jsonl --model m.trn --method knn --shards 3 --json", address)
    }

    fn best(&self) -> Value {
        run(&self.sandbox, "suggest new.txt --model m.trn --json", &[]).ok().json()["suggestions"][0].clone()
    }

    fn indexes(&self) -> Vec<String> {
        call("GET", &format!("{}*", self.index), Value::Null).as_object().unwrap().keys().cloned().collect()
    }
}

fn run(sandbox: &Sandbox, command: &str, variables: &[(&str, &str)]) -> Run {
    let mut command = sandbox.command(&command.split(' ').collect::<Vec<_>>());
    for name in ["URL", "USER", "PASSWORD", "TOKEN", "CA"] {
        command.env_remove(format!("DOCSORT_OPENSEARCH_{name}"));
    }
    command.envs(variables.iter().map(|(name, value)| (format!("DOCSORT_OPENSEARCH_{name}"), value)));
    command.output().unwrap().into()
}

/// Stands before the real server. `fault` gets each request's head and the server's status and answer, and gives what
/// the client receives; with none, the connection is cut half-way through the answer.
fn relay(mut fault: impl FnMut(&str, u16, Value) -> Option<(u16, Value)> + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let mut pass_on = move |mut stream: TcpStream| {
        let mut reader = BufReader::new(&stream);
        let head: Vec<String> = (&mut reader).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).unwrap_or(0);
        let body = std::io::read_to_string(reader.take(length)).unwrap();
        let words: Vec<&str> = head[0].split(' ').collect();
        let (status, answer) = request(words[0], &words[1][1..], &body);
        let changed = fault(&head.join("\n"), status, serde_json::from_str(&answer).unwrap());
        let (status, answer, missing) =
            changed.map_or((200, "{".into(), 9), |(status, json)| (status, json.to_string(), 0));
        let length = answer.len() + missing;
        write!(stream, "HTTP/1.1 {status} -\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{answer}").unwrap();
    };
    std::thread::spawn(move || listener.incoming().for_each(|stream| pass_on(stream.unwrap())));
    address
}

#[test]
fn flags_that_cannot_work_are_refused_before_any_connection() {
    let (sandbox, listener) = (Sandbox::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let host = listener.local_addr().unwrap();
    sandbox.write("c.jsonl", corpus(""));
    let train = |flags: &str| run(&sandbox, &format!("train c.jsonl --model m.trn {flags}"), &[]);
    for (flags, cause) in [
        ("", "go together"),
        (" --index a/b", "cannot name an index"),
        (" --index a*", "one index"),
        (" --index a --method svm", "--method knn"),
        (" --index a --no-stemming", "terms itself"),
        (" --index a --text-field body", "already have"),
    ] {
        train(&format!("--opensearch http://{host}{flags}")).exits(2).says(cause);
    }
    let refusal = train(&format!("--opensearch http://me:secret@{host} --index a")).exits(2).says("credentials");
    assert!(!refusal.err.contains("secret"));
    train("--method knn").ok();
    run(&sandbox, &format!("suggest c.jsonl --model m.trn --opensearch http://{host}"), &[]).exits(2).says("without");
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());
}

#[test]
#[ignore = "needs OpenSearch"]
fn a_loaded_corpus_gives_suggestions_and_reasons() {
    let case = Case::new("test-loaded");
    let extra = "{\"text\": \"\", \"labels\": [\"tax\"]}\n{\"id\": \"tax-0\", \"text\": \"levy audit\", \"labels\": [\"Tax.\"]}\n";
    case.sandbox.write("corpus.jsonl", corpus("") + extra);
    let report = case.load(&server()).ok().says("corpus.jsonl:97").json();
    assert_eq!([&report["documents"], &report["labels"], &report["skipped"]], [97, 8, 1]);
    assert_eq!(call("GET", "test-loaded/_count", Value::Null)["_shards"]["total"], 3);
    assert_eq!(case.best()["label"], "tax");
    let without_model = case.run("suggest new.txt --json", &server()).ok().json();
    assert_eq!(without_model["suggestions"][0], case.best());

    let explained = run(&case.sandbox, "explain new.txt --model m.trn --json", &[]).ok().json();
    assert!(explained["similar"][0]["id"].as_str().unwrap().starts_with("tax-"));
    assert!(TOPICS[5].1.contains(&explained["suggestions"][0]["reasons"]["words"][0]["word"].as_str().unwrap()[..3]));
    run(&case.sandbox, "vectorize corpus.jsonl --model m.trn", &[]).exits(2).says("OpenSearch");
    for baseless in ["zzqx vvkj", "the of and", "income", "\"}\n{\"index\": \"*\"}"] {
        case.sandbox.write("new.txt", baseless);
        assert_eq!(case.best(), Value::Null, "{baseless}");
    }
}

#[test]
#[ignore = "needs OpenSearch"]
fn a_failed_load_leaves_the_old_index_serving_and_a_good_one_replaces_it() {
    let case = Case::new("test-replaced");
    case.load(&server()).ok();
    let (indexes, model) = (case.indexes(), case.sandbox.snapshot("")[std::path::Path::new("m.trn")].clone());
    case.sandbox.write("old.trn", &model);
    // The server takes the request, and refuses this one document.
    let immense = json!({"text": "income levy", "labels": ["x".repeat(40_000)]});
    case.sandbox.write("corpus.jsonl", format!("{}{immense}\n", corpus("new ")));
    case.load(&server()).exits(2).says("refused corpus.jsonl:97");
    case.sandbox.write("corpus.jsonl", corpus("new "));
    case.sandbox.write("vocab.tsv", "1\tsomething else\n");
    case.run("train corpus.jsonl --model m.trn --vocab vocab.tsv", &server()).exits(2).says("not in vocab.tsv");
    case.load(&relay(|head, status, answer| (!head.contains("_bulk")).then_some((status, answer))))
        .exits(2)
        .says("as it was");
    assert_eq!((case.indexes(), std::fs::read(case.sandbox.path("m.trn")).unwrap()), (indexes.clone(), model));
    assert_eq!(case.best()["label"], "tax");

    // A server that dies leaves a half-loaded index, which the next load clears away.
    call("PUT", "test-replaced-docsort-1", json!({"mappings": {"_meta": {"docsort": "test-replaced-docsort-1"}}}));
    case.load(&server()).ok();
    assert!(case.indexes().len() == 1 && case.indexes() != indexes);
    assert_eq!(case.best()["label"], "new tax");
    run(&case.sandbox, "suggest new.txt --model old.trn", &[]).exits(2).says("new to the model");
}

#[test]
#[ignore = "needs OpenSearch"]
fn an_index_of_the_users_is_read_and_never_written() {
    let case = Case::new("test-theirs");
    call("PUT", "test-theirs", json!({"settings": {"number_of_shards": 2}, "aliases": {"test-theirs-alias": {}}}));
    let document = |topic: &str, seed| json!({"body": text(topic, seed), "meta": {"tags": [topic.to_uppercase()]}});
    let bulk: String = TOPICS
        .iter()
        .flat_map(|(topic, _)| (0..12).map(move |seed| format!("{{\"index\":{{}}}}\n{}\n", document(topic, seed))))
        .collect();
    assert_eq!(request("POST", "test-theirs/_bulk?refresh=true", &bulk).0, 200);
    case.load(&server()).exits(2).says("did not create");
    let through_alias = format!("train corpus.jsonl --model m.trn --opensearch {} --index test-theirs-alias", server());
    run(&case.sandbox, &through_alias, &[]).exits(2).says("did not create");

    let reading = relay(|head, status, answer| {
        (head.starts_with("GET") || head.contains("/_search ") || head.contains("/_msearch "))
            .then_some((status, answer))
    });
    case.run("train --model m.trn", &reading).exits(2).says("--text-field (body");
    case.run("train --model m.trn --text-field body", &reading).exits(2).says("meta.tags");
    case.sandbox.write("vocab.tsv", TOPICS.map(|(topic, _)| format!("<urn:{topic}>\t{topic}\n")).concat());
    case.run("train --model m.trn --text-field body --label-field meta.tags --vocab vocab.tsv", &reading).ok();
    assert_eq!([&case.best()["label"], &case.best()["name"]], ["urn:tax", "tax"]);
    assert_eq!(case.indexes(), ["test-theirs"]);
    assert_eq!(call("GET", "test-theirs/_count", Value::Null)["count"], 96);
}

#[test]
#[ignore = "needs OpenSearch"]
fn a_partial_answer_is_an_error() {
    let case = Case::new("test-partial");
    case.load(&server()).ok();
    let suggest = |address: &str| case.run("suggest --corpus corpus.jsonl --model m.trn", address).exits(2);
    let mut searches = 0;
    let dying = relay(move |head, status, answer| {
        searches += usize::from(head.contains("_msearch"));
        (searches < 2).then_some((status, answer))
    });
    assert_eq!(suggest(&dying).says("incomplete").says("no complete answer").out, "");
    let slow = relay(|_, status, mut answer| {
        answer.pointer_mut("/responses/3/timed_out").into_iter().for_each(|flag| *flag = true.into());
        Some((status, answer))
    });
    suggest(&slow).says("ran out of time");

    // One more index behind the alias, whose shard no node may hold.
    let settings = json!({"index.routing.allocation.require._name": "nowhere"});
    let lost = json!({"settings": settings, "aliases": {"test-partial": {}}});
    call("PUT", "test-partial-lost?wait_for_active_shards=0", lost);
    let outcome = suggest(&server());
    call("DELETE", "test-partial-lost", Value::Null);
    outcome.says("3 of the index's 4 shards");
}

#[test]
#[ignore = "needs OpenSearch"]
fn what_a_busy_server_turns_away_is_sent_again() {
    let case = Case::new("test-busy");
    let busy = json!({"status": 429, "error": {"type": "rejected_execution_exception", "reason": "queue is full"}});
    let mut seen = [0, 0];
    let address = relay(move |head, status, mut answer| {
        let Some(kind) = ["_bulk", "_msearch"].iter().position(|path| head.contains(path)) else {
            return Some((status, answer));
        };
        seen[kind] += 1;
        match seen[kind] {
            1 => return Some((429, busy.clone())),
            2 => *answer.pointer_mut(["/items/5/index", "/responses/0"][kind]).unwrap() = busy.clone(),
            _ => {}
        }
        Some((status, answer))
    });
    assert_eq!(case.load(&address).ok().json()["documents"], 96);
    assert_eq!(case.best()["label"], "tax");
}

#[test]
#[ignore = "needs OpenSearch"]
fn credentials_go_only_to_an_address_that_the_user_named() {
    let (case, heads) = (Case::new("test-secret"), Arc::new(Mutex::new(String::new())));
    let record = heads.clone();
    let address = relay(move |head, status, answer| {
        record.lock().unwrap().push_str(head);
        Some(if head.contains("Basic bWU6c2VjcmV0") { (status, answer) } else { (401, json!({})) })
    });
    let login = [("USER", "me"), ("PASSWORD", "secret"), ("URL", &*address)];
    let train = format!("train corpus.jsonl --model m.trn --opensearch {address} --index test-secret");
    let refusal =
        run(&case.sandbox, &train, &[login[0], ("PASSWORD", "mistyped")]).exits(2).says("refused the credentials");
    assert!(!refusal.err.contains("mistyped"));
    run(&case.sandbox, &train, &login[..2]).ok();
    let model = String::from_utf8_lossy(&std::fs::read(case.sandbox.path("m.trn")).unwrap()).replace("test-secret", "");
    assert!(!model.contains("secret") && !model.contains("bWU6"));

    run(&case.sandbox, "suggest new.txt --model m.trn", &login).ok().says("tax");
    heads.lock().unwrap().clear();
    run(&case.sandbox, "suggest new.txt --model m.trn", &login[..2]).exits(2).says("wants credentials");
    assert!(!heads.lock().unwrap().contains("authorization"));
}

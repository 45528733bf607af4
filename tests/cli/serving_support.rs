//! A running `docsort serve`, and a client plain enough to send whatever a test writes.

use crate::support::{Sandbox, TOPICS, text};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

pub const FORM: &str = "Content-Type: application/x-www-form-urlencoded";
pub const JSON: &str = "Content-Type: application/json";

pub struct Server {
    child: Child,
    pub host: String,
    pub token: String,
    pub page: String,
    pub api: String,
}

pub struct Reply {
    pub status: u16,
    pub head: String,
    pub body: String,
}

/// Writes `corpus.jsonl`, in which each of the first `topics` has a label, and trains `topics.trn` on it.
pub fn train_keywords(sandbox: &Sandbox, topics: usize) {
    let names = || TOPICS.iter().take(topics).map(|(name, _)| *name);
    let line = |name, seed| format!("{}\n", json!({"text": text(name, seed), "labels": [format!("urn:{name}")]}));
    sandbox
        .write("corpus.jsonl", names().flat_map(|name| (0..12).map(move |seed| line(name, seed))).collect::<String>());
    sandbox.write("vocab.tsv", names().map(|name| format!("urn:{name}\tAbout {name}\n")).collect::<String>());
    sandbox.run(&["train", "corpus.jsonl", "--vocab", "vocab.tsv", "--model", "topics.trn"]).ok();
}

pub fn encoded(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

/// Runs one of the scripts in `tests/python` with the Python that `DOCSORT_TEST_PYTHON` names.
pub fn python(sandbox: &Sandbox, script: &str, arguments: &[&str]) -> crate::support::Run {
    let mut command = Command::new(std::env::var_os("DOCSORT_TEST_PYTHON").unwrap_or("python3".into()));
    command.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/python").join(script)).args(arguments);
    command.current_dir(sandbox.path("")).env("no_proxy", "127.0.0.1").output().unwrap().into()
}

impl Server {
    pub fn start(sandbox: &Sandbox, arguments: &[&str]) -> Server {
        let mut command = sandbox.command(&[&["serve", "--port", "0", "--json"], arguments].concat());
        let mut child =
            command.env_remove("DOCSORT_TOKEN").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        if line.is_empty() {
            panic!("{}", String::from_utf8_lossy(&child.wait_with_output().unwrap().stderr));
        }
        let printed: Value = serde_json::from_str(&line).unwrap();
        let [page, api, token] = ["page", "api", "token"].map(|key| printed[key].as_str().unwrap().to_owned());
        Server { child, host: page.split('/').nth(2).unwrap().to_owned(), token, page, api }
    }

    /// Sends a request's head, with a Host unless `headers` has one.
    pub fn begin(&self, method: &str, path: &str, headers: &[&str]) -> TcpStream {
        let host = format!("Host: {}", self.host);
        let host = (!headers.iter().any(|header| header.starts_with("Host:"))).then_some(&*host);
        let headers: String = headers.iter().copied().chain(host).map(|header| format!("{header}\r\n")).collect();
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.write_all(format!("{method} {path} HTTP/1.1\r\nConnection: close\r\n{headers}\r\n").as_bytes()).unwrap();
        stream
    }

    pub fn send(&self, method: &str, path: &str, headers: &[&str], body: impl AsRef<[u8]>) -> Reply {
        let length = format!("Content-Length: {}", body.as_ref().len());
        let mut stream = self.begin(method, path, &[headers, &[&length]].concat());
        stream.write_all(body.as_ref()).unwrap();
        Reply::read(stream)
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, &[], "")
    }

    /// As the page asks: below `/review/`, with the token.
    pub fn look(&self, path: &str) -> Reply {
        self.get(&format!("/{}/review/{path}", self.token))
    }

    pub fn act(&self, path: &str, body: Value) -> Reply {
        self.send("POST", &format!("/{}/review/{path}", self.token), &[JSON], body.to_string())
    }

    pub fn suggest(&self, form: &str) -> Reply {
        self.send("POST", "/v1/projects/topics/suggest", &[FORM], form)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Reply {
    pub fn read(mut stream: TcpStream) -> Reply {
        let mut all = String::new();
        stream.read_to_string(&mut all).unwrap();
        let (head, body) = all.split_once("\r\n\r\n").unwrap();
        Reply { status: head[9..12].parse().unwrap(), head: head.to_owned(), body: body.to_owned() }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }

    /// Asserts that this is a problem with this status, whose detail holds `text`.
    #[track_caller]
    pub fn refused(&self, status: u16, text: &str) {
        assert_eq!(self.status, status, "{}", self.body);
        assert!(self.head.contains("content-type: application/problem+json"), "{}", self.head);
        let problem: Value = serde_json::from_str(&self.body).unwrap();
        assert!(problem["status"] == status && problem["detail"].as_str().unwrap().contains(text), "{problem}");
    }
}

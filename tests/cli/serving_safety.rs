//! Who may ask the server, and how much.

use crate::serving_support::{FORM, Reply, Server, train_keywords};
use crate::support::{Sandbox, text};
use serde_json::json;
use std::io::Write;
use std::net::TcpStream;

fn serve_all(more: &[&str]) -> (Sandbox, Server) {
    let sandbox = Sandbox::trained();
    train_keywords(&sandbox, 4);
    sandbox.write("inbox/a.txt", text("bank", 1));
    let server = Server::start(&sandbox, &[&["tree", "--inbox", "inbox", "--model", "topics.trn"], more].concat());
    (sandbox, server)
}

#[test]
fn only_annifs_routes_are_open_without_the_token() {
    let (sandbox, server) = serve_all(&[]);
    assert!(server.host.starts_with("127.0.0.1:"));
    assert_ne!(server.token, Server::start(&sandbox, &["tree"]).token);
    let wrong = "0".repeat(32);
    for path in ["/", "/review/inbox", "/review/keywords/topics/files", "/v1/folders/suggest", "/v1//%66olders/suggest"]
    {
        for method in ["GET", "POST"] {
            server.send(method, path, &[], "").refused(401, "token");
            server.send(method, &format!("/{wrong}{path}"), &[], "").refused(401, "token");
            server
                .send(method, path, &[&format!("Authorization: Bearer {}", &server.token[..31])], "")
                .refused(401, "token");
        }
    }
    server.get("/v1/../review/inbox").refused(404, "route");
    let page = server.get(&format!("/{}/", server.token));
    assert!(page.status == 200 && page.head.contains("content-security-policy: default-src 'none'"));
    assert!(server.get(&format!("/{}", server.token)).head.contains(&format!("location: ./{}/", server.token)));
}

#[test]
fn other_hosts_and_origins_are_refused_even_with_the_token() {
    let (_sandbox, server) = serve_all(&["--allow-host", "archive.test"]);
    let inbox = format!("/{}/review/inbox", server.token);
    for path in ["/v1/projects", &inbox] {
        let ask = |header: &str| server.send("GET", path, &[header], "");
        ask("Host: other.test").refused(403, "--allow-host");
        ask("Host: 127.0.0.1.other.test").refused(403, "--allow-host");
        for origin in ["http://other.test", "null", "http://127.0.0.1:1"] {
            ask(&format!("Origin: {origin}")).refused(403, "origin");
        }
        ask(&format!("Origin: http://{}", server.host)).json();
        ask("Host: localhost:8080").json();
    }
    server.send("GET", &inbox, &["Host: archive.test", "Origin: https://archive.test"], "").json();
    server.send("GET", "/v1/projects", &["Host: archive.test"], "").refused(401, "token");
}

#[test]
fn no_request_reaches_a_path_of_its_own_choosing() {
    let (sandbox, server) = serve_all(&[]);
    sandbox.write("private/diary.txt", text("health", 1));
    std::os::unix::fs::symlink(sandbox.path("private/diary.txt"), sandbox.path("inbox/link.txt")).unwrap();
    std::os::unix::fs::symlink(sandbox.path("private"), sandbox.path("tree/Link")).unwrap();
    let before = sandbox.documents("");
    let (overview, documents) = (server.look("inbox").json(), server.look("keywords/topics/files").json());
    assert!(!format!("{overview}{documents}").to_lowercase().contains("link"));

    let (file, folder) = (overview["files"][0]["id"].as_str().unwrap(), overview["folders"][0]["id"].as_str().unwrap());
    for path in ["..%2Fprivate%2Fdiary.txt", "..%2Fprivate", "link.txt", "Link"] {
        server.look(&format!("inbox/files/{path}")).refused(409, "no longer");
        server.look(&format!("keywords/topics/files/{path}")).refused(409, "no longer");
        server.act(&format!("inbox/files/{path}/move/{folder}"), json!(null)).refused(409, "no longer");
        server.act(&format!("inbox/files/{file}/move/{path}"), json!(null)).refused(409, "not in the tree");
        server.get(&format!("/{}/{path}", server.token)).refused(404, "route");
    }
    assert_eq!(sandbox.documents(""), before);

    std::fs::rename(sandbox.path("inbox/link.txt"), sandbox.path("inbox/a.txt")).unwrap();
    server.look(&format!("inbox/files/{file}")).refused(409, "changed");
    server.look(&format!("keywords/topics/files/{}", documents[0]["id"].as_str().unwrap())).refused(409, "changed");
}

#[test]
fn oversized_and_slow_requests_are_refused_while_others_are_served() {
    const SUGGEST: &str = "/v1/projects/topics/suggest";
    let (_sandbox, server) = serve_all(&[]);
    let slow_body = server.begin("POST", SUGGEST, &[FORM, "Content-Length: 100"]);
    let mut slow_head = TcpStream::connect(&server.host).unwrap();
    slow_head.write_all(b"GET /v1/ HTTP/1.1\r\nHo").unwrap();

    Reply::read(server.begin("POST", SUGGEST, &[FORM, "Content-Length: 99000000000"])).refused(413, "16 MB");
    let mut chunked = server.begin("POST", SUGGEST, &[FORM, "Transfer-Encoding: chunked"]);
    let chunk = format!("100000\r\n{}\r\n", "a".repeat(1 << 20));
    (0..17).for_each(|_| chunked.write_all(chunk.as_bytes()).unwrap());
    Reply::read(chunked).refused(413, "16 MB");
    assert_eq!(server.send("GET", "/v1/", &[&format!("Padding: {}", "a".repeat(70_000))], "").status, 431);

    server.suggest("text=loan").json();
    Reply::read(slow_body).refused(408, "too long");
    Reply::read(slow_head).refused(408, "too long");
}

//! The review page, and the routes under `/review/` that only it calls.

use super::message::{Handled, Problem, Reply, Request};
use super::{App, Project, Tree, locked};
use crate::keywords::{Label, Limit};
use crate::rank::Job;
use crate::read::{Document, Reader, Unread};
use crate::text::opening;
use hyper::{Method, StatusCode};
use include_dir::{Dir, include_dir};
use serde::Deserialize;
use serde_json::{Value, json};

static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/serve/page");
const WORDS_SHOWN: usize = 5;
const LABELS_FOUND: usize = 20;

#[derive(Deserialize)]
struct Chosen {
    /// The id of a file in the inbox.
    file: Option<String>,
    #[serde(default)]
    name: String,
    text: String,
    labels: Vec<String>,
}

pub fn page(request: &Request, path: &[&str]) -> Handled {
    let name = match (path, request.head.uri.path().rsplit_once('/')) {
        // The page's links are relative to the token.
        ([], Some((_, token))) if !token.is_empty() => {
            let header = Some(("location", format!("./{token}/")));
            return Ok(Reply { status: StatusCode::TEMPORARY_REDIRECT, header, ..Reply::new("text/plain", "") });
        }
        ([], _) => "index.html",
        ([name], _) => name,
        _ => return Err(Problem::no_route()),
    };
    let file = PAGE.get_file(name).ok_or_else(Problem::no_route)?;
    let content_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/html; charset=utf-8",
    };
    request.must_be(Method::GET).map(|_| Reply::new(content_type, file.contents()))
}

pub fn answer(app: &App, request: Request, path: &[&str]) -> Handled {
    let name = |path: &std::path::Path| path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
    let project = |project: &Project| json!({"id": project.id, "corpus": project.corpus.as_deref().map(name)});
    let tree = |tree: &Tree| {
        json!({
            "name": name(&tree.site.roots.tree.join(&tree.site.start)),
            "inbox": name(&tree.site.roots.inbox),
        })
    };
    match path {
        [] => Reply::json(&json!({
            "tree": app.tree.as_ref().map(tree),
            "projects": app.projects.iter().map(project).collect::<Value>(),
        })),
        ["inbox", rest @ ..] => inbox(app.tree()?, &request, rest),
        ["keywords", id, rest @ ..] => keywords(app.project(id)?, request, rest),
        _ => Err(Problem::no_route()),
    }
}

/// The files are not as the request assumes, or cannot be changed so.
fn conflict(error: anyhow::Error) -> Problem {
    Problem::new(StatusCode::CONFLICT, error)
}

fn inbox(tree: &Tree, request: &Request, path: &[&str]) -> Handled {
    let review = || locked(&tree.review);
    match (&request.head.method, path) {
        (&Method::GET, []) => Reply::json(&review().overview(&tree.sorter.get())?),
        (&Method::GET, ["files", id]) => {
            let file = review().path_of(id).map_err(conflict)?;
            Reply::json(&tree.sorter.get().preview(&file, &tree.site.start)?)
        }
        (&Method::POST, ["files", id, "move", folder]) => Reply::json(&review().choose(id, folder).map_err(conflict)?),
        (&Method::POST, ["accept-sure"]) => {
            let ids: Vec<String> = request.json()?;
            Reply::json(&review().accept_sure(&ids).map_err(conflict)?)
        }
        (&Method::POST, ["undo"]) => Reply::json(&review().undo().map_err(conflict)?),
        (&Method::POST, ["train"]) => {
            let report = review().train().map_err(conflict)?;
            Reply::json(
                &json!({"documents": report.documents, "folders": report.classes.len(), "warnings": report.warnings}),
            )
        }
        _ => Err(Problem::no_route()),
    }
}

fn keywords(project: &Project, request: Request, path: &[&str]) -> Handled {
    let review = || locked(&project.review);
    match (&request.head.method, path) {
        (&Method::GET, ["files"]) => Reply::json(&review().list()?),
        (&Method::GET, ["files", id]) => {
            let file = review().path_of(id).map_err(conflict)?;
            suggest(project, Some(id), |reader| reader.read(&file))
        }
        (&Method::POST, ["text"]) => {
            let text = request.json()?;
            suggest(project, None, |_| Ok(Document { text, costly: false }))
        }
        (&Method::POST, ["upload"]) => {
            let query = request.query()?;
            suggest(project, None, |reader| reader.read_bytes(query.get("name").unwrap_or_default(), request.body))
        }
        (&Method::GET, ["labels"]) => {
            let model = project.model.get();
            let found = model.labels().search(request.query()?.required("typed")?, LABELS_FOUND);
            Reply::json(&found.iter().map(named).collect::<Value>())
        }
        (&Method::POST, ["save"]) => {
            let Chosen { file, name, text, labels } = request.json()?;
            let saved = review().save(&project.model.get(), file.as_deref(), &name, opening(&text), &labels);
            Reply::json(&saved.map_err(conflict)?)
        }
        (&Method::GET, ["keywords.csv"]) => {
            let csv = review().export(project.model.get().labels()).map_err(conflict)?;
            let header = Some(("content-disposition", "attachment".to_owned()));
            Ok(Reply { header, ..Reply::new("text/csv; charset=utf-8", csv) })
        }
        _ => Err(Problem::no_route()),
    }
}

fn named(label: &Label) -> Value {
    json!({"id": label.id, "name": label.name})
}

fn suggest(project: &Project, file: Option<&str>, read: impl FnOnce(&Reader) -> Result<Document, Unread>) -> Handled {
    let model = project.model.get();
    let document = read(&project.settings.reader(Job::Keywords, Some(model.language()))?)
        .map_err(|why| Problem::new(StatusCode::UNPROCESSABLE_ENTITY, why))?;
    let text = opening(&document.text);
    let explained = model.explain(text, Limit::default()).map_err(Problem::unavailable)?;
    let suggestions = explained.iter().map(|(suggestion, reasons)| {
        let words = reasons.words.iter().take(WORDS_SHOWN).filter(|reason| reason.contribution > 0.0);
        let words: Vec<&str> = words.map(|reason| &*reason.word).collect();
        json!({"id": suggestion.label, "name": suggestion.name, "score": suggestion.score, "words": words})
    });
    let saved = locked(&project.review).saved(file, text)?;
    let known = model.labels().by_id(&saved);
    Reply::json(&json!({
        "text": text,
        "suggestions": suggestions.collect::<Value>(),
        "saved": saved.iter().filter_map(|id| known.get(id.as_str())).map(named).collect::<Value>(),
    }))
}

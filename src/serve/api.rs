//! The routes under `/v1/`: Annif's REST API, and the ranking of folders.

use super::message::{Fields, Handled, JSON, Problem, Reply, Request};
use super::{App, Project};
use crate::corpus::files::name_of;
use crate::folders::classify::below;
use crate::folders::{Guess, Policy};
use crate::keywords::{KeywordModel, Limit, Suggestion};
use crate::text::{Text, opening};
use hyper::{Method, StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::path::Path;

const LARGEST_BATCH: usize = 1000;
/// In one reply.
const MOST_RESULTS: usize = 100_000;

#[derive(Deserialize)]
struct Batch {
    documents: Vec<Document>,
}

#[derive(Deserialize)]
struct Document {
    text: String,
    #[serde(default)]
    document_id: Option<String>,
}

#[derive(Serialize)]
struct Results<'a> {
    results: Vec<Subject<'a>>,
    /// Only in a batch, where it may be null.
    #[serde(skip_serializing_if = "Option::is_none")]
    document_id: Option<Option<&'a str>>,
}

#[derive(Serialize)]
struct Subject<'a> {
    uri: &'a str,
    label: &'a str,
    notation: Option<&'a str>,
    score: f32,
}

pub fn answer(app: &App, request: &Request, path: &[&str]) -> Handled {
    let shown = |value: Value| request.must_be(Method::GET).and_then(|_| Reply::json(&value));
    match path {
        [] => shown(json!({"title": "docsort REST API", "version": env!("CARGO_PKG_VERSION")})),
        ["openapi.json"] => request.must_be(Method::GET).map(|_| Reply::new(JSON, include_str!("openapi.json"))),
        ["vocabs"] => shown(json!({"vocabs": app.projects.iter().map(vocabulary).collect::<Value>()})),
        ["projects"] => shown(json!({"projects": app.projects.iter().map(describe).collect::<Value>()})),
        ["projects", id] => shown(describe(app.project(id)?)),
        ["projects", id, "suggest"] => suggest(&app.project(id)?.model.get(), &request.form()?),
        ["projects", id, "suggest-batch"] => {
            suggest_batch(&app.project(id)?.model.get(), &request.json()?, &request.query()?)
        }
        ["projects", id, "learn"] => {
            app.project(id)?;
            Err(Problem::new(StatusCode::FORBIDDEN, "add the documents to the corpus and run `docsort train` instead"))
        }
        ["folders", "suggest"] => rank_folders(app, &request.form()?),
        _ => Err(Problem::no_route()),
    }
}

fn language(model: &KeywordModel) -> &'static str {
    model.language().short_code().unwrap_or(model.language().code())
}

fn vocabulary(project: &Project) -> Value {
    let model = project.model.get();
    json!({"vocab_id": project.id, "languages": [language(&model)], "size": model.labels().count(), "loaded": true})
}

fn describe(project: &Project) -> Value {
    let model = project.model.get();
    json!({
        "project_id": project.id,
        "name": project.id,
        "language": language(&model),
        "backend": {"backend_id": model.method()},
        "vocab": vocabulary(project),
        "vocab_language": language(&model),
        "is_trained": true,
        "modification_time": project.model.modified(),
    })
}

fn top(fields: &Fields) -> Result<usize, Problem> {
    Ok(fields.number("limit", "a whole number from 0", |_| true)?.unwrap_or(Limit::default().top))
}

fn ranked<'a>(model: &'a KeywordModel, texts: &[&str], fields: &Fields) -> Result<Vec<Results<'a>>, Problem> {
    let known = language(model);
    if fields.get("language").is_some_and(|asked| !asked.is_empty() && !asked.eq_ignore_ascii_case(known)) {
        return Err(Problem::bad(format!("this project has labels only in the language '{known}'")));
    }
    let top = top(fields)?.min(model.labels().count());
    if top * texts.len() > MOST_RESULTS {
        return Err(Problem::bad(format!("a reply holds at most {MOST_RESULTS} results; lower 'limit'")));
    }
    // Clients send 0 to mean no threshold, and some methods score below that.
    let threshold = fields.number("threshold", "a number from 0 to 1", |least: &f32| (0.0..=1.0).contains(least))?;
    let limit = Limit { top: top.max(1), threshold: threshold.filter(|&least| least > 0.0) };
    let subject = |found: &Suggestion<'a>| Subject {
        uri: found.label,
        label: found.name,
        notation: found.notation,
        score: found.score,
    };
    let results = |found: &Vec<Suggestion<'a>>| Results {
        results: found.iter().take(top).map(subject).collect(),
        document_id: None,
    };
    Ok(model.suggest(texts, limit).map_err(Problem::unavailable)?.iter().map(results).collect())
}

fn suggest(model: &KeywordModel, form: &Fields) -> Handled {
    Reply::json(&ranked(model, &[opening(form.required("text")?)], form)?.pop())
}

fn suggest_batch(model: &KeywordModel, Batch { documents }: &Batch, query: &Fields) -> Handled {
    if documents.len() > LARGEST_BATCH {
        return Err(Problem::bad(format!("a batch holds at most {LARGEST_BATCH} documents")));
    }
    let texts: Vec<&str> = documents.iter().map(|document| opening(&document.text)).collect();
    let mut all = ranked(model, &texts, query)?;
    for (results, document) in all.iter_mut().zip(documents) {
        results.document_id = Some(document.document_id.as_deref());
    }
    Reply::json(&all)
}

fn rank_folders(app: &App, form: &Fields) -> Handled {
    let tree = app.tree()?;
    let name = name_of(form.get("name").unwrap_or_default().as_ref());
    let text = Text { name, body: opening(form.required("text")?) };
    let policy = Policy { start: tree.site.start.clone(), ..Policy::default() };
    let decision = tree.sorter.get().judge_texts(&[text], &policy)?.swap_remove(0);
    let shown = |folder: &Path| below(&policy.start, folder).to_string_lossy().into_owned();
    let result = |guess: &Guess| json!({"folder": shown(&guess.folder), "confidence": guess.confidence});
    Reply::json(&json!({
        "folder": decision.folder.as_deref().map(shown),
        "confidence": decision.confidence,
        "reason": decision.doubt.map(|doubt| doubt.code()),
        "results": decision.guesses.iter().take(top(form)?).map(result).collect::<Value>(),
    }))
}

//! The REST API and the review page: requests in, JSON and HTML out.

mod api;
mod connection;
mod fresh;
mod guard;
mod message;
mod review;

use crate::corpus::names::MODEL_FILE;
use crate::folders::classify::Site;
use crate::folders::{Review, Sorter};
use crate::keywords::{KeywordModel, KeywordReview};
use crate::settings::Settings;
use crate::store::Loading;
use anyhow::{Context, Result, ensure};
use fresh::Fresh;
use guard::Guard;
use message::{Handled, Problem, Request};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Told of what goes wrong without stopping the server.
pub type Warn = fn(String);

pub struct Options {
    pub address: SocketAddr,
    /// Names that requests may use for this server, besides `localhost` and addresses.
    pub hosts: Vec<String>,
    /// None for a random one.
    pub token: Option<String>,
    pub tree: Option<(Site, Settings)>,
    /// Documents to choose keywords for.
    pub inbox: Option<PathBuf>,
    pub models: Vec<ModelOptions>,
    pub warn: Warn,
}

pub struct ModelOptions {
    pub model: PathBuf,
    /// Where the review page saves the keywords that the user picks.
    pub corpus: Option<PathBuf>,
    pub settings: Settings,
}

pub struct Server {
    listener: TcpListener,
    app: App,
}

struct App {
    guard: Guard,
    tree: Option<Tree>,
    projects: Vec<Project>,
}

struct Tree {
    site: Site,
    sorter: Fresh<Sorter>,
    review: Mutex<Review>,
}

/// Annif's name for a keyword model.
struct Project {
    id: String,
    model: Fresh<KeywordModel>,
    corpus: Option<PathBuf>,
    settings: Settings,
    review: Mutex<KeywordReview>,
}

impl Server {
    /// Loads the models and takes the port.
    pub fn bind(Options { address, hosts, token, tree, inbox, models, warn }: Options) -> Result<Server> {
        let guard = Guard::new(address.ip(), hosts, token)?;
        let tree = tree.map(|(site, settings)| Tree::open(site, settings, warn)).transpose()?;
        let mut projects: Vec<Project> = Vec::new();
        for options in models {
            let project = Project::open(options, inbox.as_deref(), warn)?;
            let is_new = projects.iter().all(|other| other.id != project.id);
            ensure!(is_new, "two models would both be the project {}; rename one", project.id);
            projects.push(project);
        }
        let listener = TcpListener::bind(address)
            .with_context(|| format!("cannot listen on {address}; choose another port with --port"))?;
        Ok(Server { listener, app: App { guard, tree, projects } })
    }

    /// Where a browser on this machine finds it, with no `/` at the end.
    pub fn origin(&self) -> Result<String> {
        let mut address = self.listener.local_addr()?;
        match address.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
            _ => {}
        }
        Ok(format!("http://{address}"))
    }

    pub fn token(&self) -> &str {
        &self.app.guard.token
    }

    /// Serves until the process ends.
    pub fn run(self) -> Result<()> {
        // More than there are cores, since a model may wait for OpenSearch.
        let api_workers = 4 * rayon::current_num_threads();
        // The caller may be one of rayon's threads. Waiting on another pool, it still takes its share of the work.
        let listening = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
        listening.install(|| connection::serve(self.listener, self.app, api_workers)).context("cannot serve")
    }
}

impl App {
    fn answer(&self, request: Request, path: &[String]) -> Handled {
        match path.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
            ["v1", rest @ ..] => api::answer(self, &request, rest),
            ["review", rest @ ..] => review::answer(self, request, rest),
            path => review::page(&request, path),
        }
    }

    fn project(&self, id: &str) -> Result<&Project, Problem> {
        let found = self.projects.iter().find(|project| project.id == id);
        found.ok_or_else(|| Problem::not_found(format!("Project '{id}' not found")))
    }

    fn tree(&self) -> Result<&Tree, Problem> {
        self.tree.as_ref().ok_or_else(|| Problem::not_found("no tree is served; name one: `docsort serve TREE`"))
    }
}

impl Tree {
    fn open(site: Site, settings: Settings, warn: Warn) -> Result<Tree> {
        let (tree, review) = (site.roots.tree.clone(), Mutex::new(Review::new(site.clone(), settings.clone())));
        let sorter = Fresh::open(tree.join(MODEL_FILE), warn, move || Sorter::open(&tree, &settings, Loading::Copied))?;
        Ok(Tree { site, sorter, review })
    }
}

impl Project {
    fn open(options: ModelOptions, inbox: Option<&Path>, warn: Warn) -> Result<Project> {
        let ModelOptions { model: file, corpus, settings } = options;
        let id = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let model = Fresh::open(file.clone(), warn, move || KeywordModel::load(&file, Loading::Copied))?;
        let review = Mutex::new(KeywordReview::open(inbox, corpus.as_deref(), &settings)?);
        Ok(Project { id, model, corpus, settings, review })
    }
}

/// One request that panicked must not fail all that follow.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

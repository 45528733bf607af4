//! `docsort serve`.

use super::opensearch::OpenSearchFlags;
use super::options::Global;
use super::output::{Outcome, json_line, note, stdout, warn};
use crate::corpus::names::MODEL_FILE;
use crate::folders::classify::Site;
use crate::serve::{ModelOptions, Options, Server};
use crate::settings::Settings;
use crate::store::{Kind, Loading};
use anyhow::{Result, ensure};
use serde_json::json;
use std::io::Write;
use std::net::{AddrParseError, IpAddr, Ipv4Addr};
use std::path::{Path, PathBuf};

const AFTER_HELP: &str = "\
Examples:
  docsort serve ~/Documents --inbox ~/Downloads
  docsort serve --model legal.trn --corpus legal.jsonl

The token is new at each start, unless the environment variable DOCSORT_TOKEN holds one.";

/// Serve the review page and the REST API
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// A trained tree [default: the current folder, which need not be trained if there is a --model]
    tree: Option<PathBuf>,
    /// The folder whose files wait to be filed, or to be given keywords [default: the tree]
    #[arg(long)]
    inbox: Option<PathBuf>,
    /// A keyword model, served under its file's stem; may be repeated
    #[arg(long = "model", value_name = "MODEL")]
    models: Vec<PathBuf>,
    /// The JSON Lines corpus that reviewed keywords are added to; the first goes with the first --model, and so on
    #[arg(long = "corpus", value_name = "FILE", requires = "models")]
    corpora: Vec<PathBuf>,
    /// 0 takes any free port
    #[arg(long, default_value_t = 5000)]
    port: u16,
    /// The address to listen on. Beyond loopback, every request needs the token
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1", value_parser = address)]
    host: IpAddr,
    /// Also answer requests for this host name, if they carry the token; may be repeated
    #[arg(long = "allow-host", value_name = "NAME")]
    allowed_hosts: Vec<String>,
    #[command(flatten)]
    search: OpenSearchFlags,
}

fn address(text: &str) -> Result<IpAddr, AddrParseError> {
    if text == "localhost" { Ok(Ipv4Addr::LOCALHOST.into()) } else { text.parse() }
}

pub fn run(args: Args, global: &Global) -> Result<Outcome> {
    ensure!(args.corpora.len() <= args.models.len(), "give at most one --corpus for each --model");
    let is_clear = args.search.location()?.is_none() || args.models.len() == 1;
    ensure!(is_clear, "--opensearch and --index go with one --model, which `docsort train` makes for an index");
    let is_trained_here = Kind::of_file(Path::new(MODEL_FILE)) == Some(Kind::FolderModel);
    let here = (args.models.is_empty() || is_trained_here).then(|| PathBuf::from("."));
    let site = |tree: PathBuf| {
        let site = Site::find(args.inbox.as_ref().unwrap_or(&tree), Some(&tree))?;
        global.settings(&site.roots.tree).map(|settings| (site, settings))
    };
    let tree = args.tree.or(here).map(site).transpose()?;
    if let Some(inbox) = &args.inbox {
        ensure!(inbox.is_dir(), "the inbox {} is not a folder", inbox.display());
    }
    let mut corpora = args.corpora.into_iter();
    let model = |model: PathBuf| {
        let corpus = corpora.next();
        let settings = global.settings(corpus.as_ref().unwrap_or(&model))?;
        let search = args.search.clone();
        let load = move |file: &Path, settings: &Settings| search.open_model(Some(file), Loading::Copied, settings);
        Ok(ModelOptions { model, corpus, settings, load: Box::new(load) })
    };
    let server = Server::bind(Options {
        address: (args.host, args.port).into(),
        hosts: args.allowed_hosts,
        token: std::env::var_os("DOCSORT_TOKEN").map(|token| token.to_string_lossy().into_owned()),
        tree,
        inbox: args.inbox,
        models: args.models.into_iter().map(model).collect::<Result<_>>()?,
        warn,
    })?;

    let (origin, token) = (server.origin()?, server.token());
    let page = format!("{origin}/{token}/");
    let api = if args.host.is_loopback() { format!("{origin}/v1/") } else { format!("{page}v1/") };
    let mut out = stdout();
    if global.json {
        json_line(&mut out, &json!({"page": page, "api": api, "token": token}))?;
    } else {
        writeln!(out, "Review page: {page}\nREST API:    {api}")?;
    }
    out.flush()?;
    if !args.host.is_loopback() {
        warn(format!("listening on {} without encryption; put a TLS proxy in front of it", args.host));
    }
    note("Press Ctrl-C to stop.");
    server.run()?;
    Ok(Outcome::Done)
}

//! The flags that several commands share, and how they become settings.

use crate::rank::{Job, Kernel, Method, Votes};
use crate::settings::{Settings, table_of};
use crate::vector::Weighting;
use anyhow::{Context, Result, bail};
use clap::Args;
use serde::Serialize;
use std::path::{Path, PathBuf};
use toml::{Table, Value};

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Options of every command")]
pub struct Global {
    /// Print one JSON object a line
    #[arg(long, global = true)]
    pub json: bool,
    /// Take the settings from this file, instead of the svmconfig.toml in the tree or beside the corpus
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Use this many threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// The documents' language, such as german or deu [default: identified]
    #[arg(long, global = true, value_name = "NAME")]
    language: Option<String>,
    /// Read image files with Tesseract
    #[arg(long, global = true)]
    ocr_images: bool,
    /// Train with --weighting tfidf. A model remembers it, so other commands need not be told
    #[arg(long, global = true)]
    idf: bool,
}

/// Each flag is the setting of the same name.
#[derive(Args, Clone, Default, Serialize)]
#[command(next_help_heading = "Text")]
pub struct TextFlags {
    /// Keep words as they are
    #[arg(long)]
    #[serde(skip)]
    no_stemming: bool,
    /// Keep function words
    #[arg(long)]
    #[serde(skip)]
    no_stop_words: bool,
    /// Also drop the words in this file
    #[arg(long, value_name = "FILE")]
    stop_list: Option<String>,
    /// Treat the words on each line of this file as one
    #[arg(long, value_name = "FILE")]
    synonyms: Option<String>,
}

#[derive(Args, Clone, Default, Serialize)]
#[command(next_help_heading = "Method")]
pub struct MethodFlags {
    /// How labels are ranked
    #[arg(long)]
    pub method: Option<Method>,
    /// How terms are weighted
    #[arg(long)]
    weighting: Option<Weighting>,
    /// svm: the price of an error
    #[arg(long, short)]
    c: Option<f64>,
    /// svm: how many times more an error on a positive example costs
    #[arg(long)]
    cost: Option<f64>,
    /// svm: the kernel; rbf and poly are for small problems
    #[arg(long)]
    kernel: Option<Kernel>,
    /// rbf kernel: its narrowness
    #[arg(long)]
    gamma: Option<f64>,
    /// poly kernel: its degree
    #[arg(long)]
    degree: Option<u32>,
    /// knn: how many neighbours
    #[arg(long, short)]
    k: Option<u32>,
    /// knn: how their labels are ranked
    #[arg(long)]
    votes: Option<Votes>,
    /// cfc: the base of its weight, above 1 and at most e
    #[arg(long, short)]
    b: Option<f64>,
    /// bayes: what is added to every term's weight
    #[arg(long)]
    smoothing: Option<f64>,
}

#[derive(Args, Clone, Default, Serialize)]
#[command(next_help_heading = "Keyword corpora")]
pub struct LayoutFlags {
    /// A column that holds text, by name or number; may be repeated [default: recognised]
    #[arg(long = "text-column", value_name = "COLUMN")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    text_columns: Vec<String>,
    /// The column that holds the labels
    #[arg(long, value_name = "COLUMN")]
    label_column: Option<String>,
    /// The column that holds a document's id
    #[arg(long, value_name = "COLUMN")]
    id_column: Option<String>,
    /// What stands between the labels in a cell
    #[arg(long, value_name = "TEXT")]
    label_separator: Option<String>,
    /// What stands between the cells of a row
    #[arg(long, value_name = "CHARACTER")]
    separator: Option<String>,
    /// Whether there is a row of column names
    #[arg(long, value_parser = ["auto", "yes", "no"])]
    header: Option<String>,
}

/// The flags of every command that learns.
#[derive(Args, Clone, Default)]
pub struct LearnFlags {
    #[command(flatten)]
    pub method: MethodFlags,
    #[command(flatten)]
    text: TextFlags,
    #[command(flatten)]
    layout: LayoutFlags,
    /// The vocabulary: TSV, CSV, or SKOS in Turtle or RDF/XML
    #[arg(long, value_name = "FILE", help_heading = "Keyword corpora")]
    vocab: Option<String>,
    /// The folder is a keyword corpus: documents, each with NAME.key or NAME.tsv beside it
    #[arg(long, help_heading = "Keyword corpora")]
    keywords: bool,
}

impl Global {
    pub fn start_threads(&self) -> Result<()> {
        // The calling thread works too, so `--threads 1` starts none.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from));
        pool.use_current_thread().build_global().context("cannot start threads")
    }

    /// The settings for a tree, a corpus or a model, with the global flags applied.
    pub fn settings(&self, subject: &Path) -> Result<Settings> {
        self.settings_with(subject, Job::Folders, Table::new())
    }

    /// The same, with `flags` over the job's table.
    pub fn settings_with(&self, subject: &Path, job: Job, flags: Table) -> Result<Settings> {
        let mut settings = self.config.as_deref().map_or_else(|| Settings::near(subject), Settings::read)?;
        let mut changes: Vec<(String, Value)> = Vec::new();
        for table in [Job::Folders, Job::Keywords].map(table_of) {
            changes.extend(self.language.as_deref().map(|language| (format!("{table}.language"), language.into())));
            changes.extend(self.idf.then(|| (format!("{table}.weighting"), "tfidf".into())));
        }
        changes.extend(self.ocr_images.then(|| ("read.ocr_images".to_owned(), true.into())));
        changes.extend(flags.into_iter().map(|(key, value)| (format!("{}.{key}", table_of(job)), value)));
        settings.set_all(changes)?;
        Ok(settings)
    }
}

impl TextFlags {
    pub fn table(&self) -> Result<Table> {
        let mut table = Table::try_from(self)?;
        table.extend(self.no_stemming.then(|| ("stemming".to_owned(), false.into())));
        table.extend(self.no_stop_words.then(|| ("stop_words".to_owned(), false.into())));
        table.extend(self.synonyms.is_some().then(|| ("use_synonyms".to_owned(), true.into())));
        Ok(table)
    }
}

impl LayoutFlags {
    pub fn table(&self) -> Result<Table> {
        Ok(Table::try_from(self)?)
    }
}

impl LearnFlags {
    /// A folder is a tree and a file is a keyword corpus, unless `--keywords` says otherwise.
    pub fn resolve(&self, subject: &Path, global: &Global) -> Result<(Job, Settings)> {
        let metadata = subject.metadata().with_context(|| format!("cannot open {}", subject.display()))?;
        let job = if metadata.is_dir() && !self.keywords { Job::Folders } else { Job::Keywords };
        Ok((job, self.settings(subject, job, global)?))
    }

    pub fn settings(&self, subject: &Path, job: Job, global: &Global) -> Result<Settings> {
        let mut flags = self.layout.table()?;
        flags.extend(self.vocab.as_deref().map(|vocab| ("vocab".to_owned(), vocab.into())));
        if job == Job::Folders && !flags.is_empty() {
            bail!(
                "{} is taken for a tree of class folders; add --keywords if it is a keyword corpus",
                subject.display()
            );
        }
        flags.extend(self.text.table()?);
        flags.extend(Table::try_from(&self.method)?);
        if self.method.kernel.is_some_and(|kernel| kernel != Kernel::Linear) {
            flags.entry("method").or_insert("svm".into());
        }
        global.settings_with(subject, job, flags)
    }
}

/// Parses a flag's value from 0 to 1.
pub fn probability(text: &str) -> Result<f32, String> {
    text.parse()
        .ok()
        .filter(|value| (0.0..=1.0).contains(value))
        .ok_or_else(|| "it must be a number from 0 to 1".to_owned())
}

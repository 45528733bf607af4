//! The flags that put kNN's documents in an OpenSearch cluster, for every command that takes a keyword model.

use crate::keywords::KeywordModel;
use crate::keywords::opensearch::{self, Address, Fields, IndexName, Location};
use crate::rank::Method;
use crate::settings::Settings;
use crate::store::Loading;
use anyhow::{Context, Result, ensure};
use std::path::Path;

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "OpenSearch")]
pub struct OpenSearchFlags {
    /// The cluster that holds knn's documents. Credentials come from DOCSORT_OPENSEARCH_USER and
    /// DOCSORT_OPENSEARCH_PASSWORD
    // Parsed later, because clap repeats a bad value, and this one may hold a password.
    #[arg(long, value_name = "URL")]
    opensearch: Option<String>,
    /// Its index or alias
    #[arg(long, value_name = "NAME")]
    index: Option<String>,
    /// In an index that you already have, a field that holds text; may be repeated [default: text]
    #[arg(long, value_name = "FIELD", requires = "opensearch")]
    text_field: Vec<String>,
    /// In an index that you already have, the field that holds the labels [default: labels]
    #[arg(long, value_name = "FIELD", requires = "opensearch")]
    label_field: Option<String>,
}

impl OpenSearchFlags {
    fn parsed(&self) -> Result<(Option<Address>, Option<IndexName>)> {
        Ok((
            self.opensearch.clone().map(Address::try_from).transpose()?,
            self.index.clone().map(IndexName::try_from).transpose()?,
        ))
    }

    /// None if neither `--opensearch` nor `--index` is given.
    pub fn location(&self) -> Result<Option<Location>> {
        let (address, index) = self.parsed()?;
        ensure!(address.is_some() == index.is_some(), "--opensearch URL and --index NAME go together");
        Ok(address.zip(index).map(|(address, index)| Location { address, index }))
    }

    pub fn is_given(&self) -> bool {
        self.opensearch.is_some() || self.index.is_some()
    }

    pub fn names_fields(&self) -> bool {
        !self.text_field.is_empty() || self.label_field.is_some()
    }

    pub fn fields(&self) -> Fields {
        let Fields { text, label } = Fields::default();
        Fields {
            text: if self.text_field.is_empty() { text } else { self.text_field.clone() },
            label: self.label_field.clone().unwrap_or(label),
        }
    }

    /// The model in this file, at the address and index of the flags where they are given. With no file, a model of
    /// the index that the flags name.
    pub fn open_model(&self, file: Option<&Path>, loading: Loading, settings: &Settings) -> Result<KeywordModel> {
        let Some(file) = file else {
            let location = self.location()?.context("name a keyword model with --model")?;
            let mut settings = settings.clone();
            settings.keywords.learning.rank.method = Method::Knn;
            return Ok(opensearch::attach(&location, self.fields(), &settings)?.0);
        };
        ensure!(!self.names_fields(), "a model remembers its fields; drop --model, or --text-field and --label-field");
        let (address, index) = self.parsed()?;
        let mut model = KeywordModel::load(file, loading)?;
        model.connect(address, index).with_context(|| format!("cannot use {}", file.display()))?;
        Ok(model)
    }
}

//! kNN with its documents in an OpenSearch cluster: the only part of docsort that opens a connection.

mod address;
mod client;
mod load;
mod search;
mod survey;

pub use address::{Address, IndexName};
pub use load::load;
pub(super) use search::{Neighbour, Remote};
pub use survey::attach;

use crate::rank::Method;
use crate::settings::Settings;
use crate::text::TextSettings;
use crate::vector::Weighting;
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

/// Where the documents are.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Location {
    pub address: Address,
    pub index: IndexName,
}

/// The fields of an index that hold a document's text and its labels.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fields {
    pub text: Vec<String>,
    pub label: String,
}

impl Default for Fields {
    /// Those of an index that docsort loads.
    fn default() -> Fields {
        Fields { text: vec!["text".to_owned()], label: "labels".to_owned() }
    }
}

/// Refuses the settings that would otherwise do nothing.
fn check_settings(settings: &Settings) -> Result<()> {
    let learning = &settings.keywords.learning;
    ensure!(learning.rank.method == Method::Knn, "OpenSearch serves only `--method knn`");
    ensure!(
        matches!(learning.rank.weighting, Weighting::Auto | Weighting::Bm25),
        "OpenSearch weights terms by BM25; drop the setting `weighting`"
    );
    ensure!(
        learning.text == TextSettings { language: learning.text.language.clone(), ..TextSettings::default() },
        "OpenSearch finds a text's terms itself; drop the settings for stemming, stop words, synonyms and patterns"
    );
    Ok(())
}

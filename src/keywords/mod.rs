//! Suggesting: learn from tagged documents, then rank keywords for new ones.

mod export;
mod labels;
mod model;
pub mod opensearch;
mod review;
mod train;

pub use export::CsvExport;
pub use labels::{Label, Labels};
pub use model::{KeywordModel, Limit, Suggestion};
pub use review::KeywordReview;
pub use train::{KeywordReport, Training, read_corpus, train};

//! The visible text of a web page, and the text of XML.
//!
//! One [`page::Page`] collects the text. A streaming tokenizer feeds it, unless part of the page must be left out:
//! only a tree knows where an element ends, so `scraper` then builds one, at several times the cost.

mod page;
mod stream;
mod tree;

use super::parse::{Extent, Job};

pub(super) use stream::xml_text;

/// The text of a page that needs no tree, or nests too deep for one: building it is quadratic in the depth.
pub(super) fn streamed(html: &str, extent: Extent, max_nesting: usize) -> Option<String> {
    let streamed = stream::html_text(html, extent);
    (!streamed.has_omissions || streamed.depth > max_nesting).then_some(streamed.text)
}

pub(super) fn text(html: &str, job: &Job) -> String {
    streamed(html, job.extent, job.settings.max_nesting).unwrap_or_else(|| tree::text(html, job.extent))
}

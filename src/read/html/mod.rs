//! The visible text of a web page, and the text of XML.
//!
//! One [`page::Page`] collects the text. A streaming tokenizer feeds it, unless part of the page must be left out:
//! only a tree knows where an element ends, so `scraper` then builds one, at several times the cost.

mod page;
mod stream;
mod tree;

use super::parse::{Extent, Job};

pub(super) use stream::xml_text;

/// If less than one part in this many is left, a `<nav>` was never closed or a script was to reveal the content.
const LEAST_KEPT: usize = 20;

/// The text of a page that needs no tree.
pub(super) fn streamed(html: &str, extent: Extent, max_nesting: usize) -> Option<String> {
    let streamed = stream::html_text(html, extent);
    (!streamed.needs_tree(max_nesting)).then_some(streamed.text)
}

pub(super) fn text(html: &str, job: &Job) -> String {
    let streamed = stream::html_text(html, job.extent);
    if !streamed.needs_tree(job.settings.max_nesting) {
        return streamed.text;
    }
    let text = tree::text(html, job.extent);
    let lost_the_content = job.extent == Extent::Content && text.len() * LEAST_KEPT < streamed.text.len();
    if lost_the_content { tree::text(html, Extent::Visible) } else { text }
}

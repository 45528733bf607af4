//! Feeds a page from `scraper`'s tree, leaving out hidden elements and, for sorting, navigation and footers.

use super::page::{self, Page};
use crate::read::parse::Extent;
use scraper::node::Element;
use scraper::{Html, Node};

pub fn text(html: &str, extent: Extent) -> String {
    let document = Html::parse_document(html);
    let mut page = Page::default();
    // Each node is met twice: on the way in, and on the way out.
    let mut steps = vec![(document.tree.root(), true)];
    while let Some((node, opens)) = steps.pop() {
        match node.value() {
            Node::Text(text) => page.push(text.as_bytes()),
            Node::Element(element) => {
                page.tag(element.name().as_bytes(), opens);
                if !opens || is_omitted(element, extent) {
                    continue;
                }
                steps.push((node, false));
            }
            _ => {}
        }
        steps.extend(node.children().rev().map(|child| (child, true)));
    }
    page.finish()
}

fn is_omitted(element: &Element, extent: Extent) -> bool {
    let name = element.name().as_bytes();
    // A page that hides its whole body does so only until a script has run.
    let can_hide = !matches!(name, b"html" | b"body");
    let hides =
        |(attribute, value): (&str, &str)| page::omits_attribute(attribute.as_bytes(), value.as_bytes(), extent);
    page::is_unshown(name) || page::omits_element(name, extent) || can_hide && element.attrs().any(hides)
}

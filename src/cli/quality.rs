//! How `train` and `status` say what a tree's model knows, and how good it is.

use super::output::{counted, shown, some_of};
use crate::folders::Estimate;
use crate::folders::model::{Class, Closed};
use serde_json::{Value, json};
use std::io::{self, Write};

/// Below this many documents, a folder is named as one that would gain from more.
const FEW_DOCUMENTS: usize = 8;
pub const LISTED: usize = 8;

pub fn classes_json(classes: &[Class]) -> Vec<Value> {
    let entry = |class: &Class| {
        json!({
            "folder": class.folder.to_string_lossy(),
            "documents": class.documents,
            "open": class.closed.is_none(),
        })
    };
    classes.iter().map(entry).collect()
}

pub fn list(out: &mut impl Write, heading: &str, items: String) -> io::Result<()> {
    if items.is_empty() { Ok(()) } else { writeln!(out, "{heading}: {items}.") }
}

/// The folders that need more examples, and the estimate.
pub fn describe_quality(out: &mut impl Write, classes: &[Class], estimate: Option<Estimate>) -> io::Result<()> {
    let named = |wanted: &dyn Fn(&Class) -> bool| {
        some_of(
            classes
                .iter()
                .filter(|class| wanted(class))
                .map(|class| format!("{} ({})", shown(&class.folder), class.documents)),
            LISTED,
        )
    };
    list(
        out,
        "Too small to judge or move into; these need more examples",
        named(&|class| class.closed == Some(Closed::TooFewDocuments)),
    )?;
    list(out, "More examples would help", named(&|class| class.closed.is_none() && class.documents < FEW_DOCUMENTS))?;
    let Some(Estimate { judged, moved, moved_right }) = estimate else {
        return writeln!(out, "There are too few documents to estimate how often docsort will be right.");
    };
    let basis = counted(judged, "held-out document");
    match (10 * moved + judged / 2) / judged.max(1) {
        0 => {
            writeln!(out, "Hardly any new files will move: docsort cannot tell these folders apart yet (from {basis}).")
        }
        // One more wrong and one more right keeps a small sample from promising perfection.
        tenths => writeln!(
            out,
            "About {tenths} in 10 new files will move, and {} in 100 of those correctly (from {basis}).",
            100 * (moved_right + 1) / (moved + 2)
        ),
    }
}

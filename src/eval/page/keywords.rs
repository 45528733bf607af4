//! The page for a keyword corpus.

use super::{Body, Chart, Page, count, documents, figure, likely, percent, with_interval};
use crate::eval::keywords::{Band, Figures, Missed, Mistake};

/// In the order of the figures.
const MEANINGS: [&str; 5] = [
    "the share of a document's keywords that are suggested",
    "the share of the suggestions that are right",
    "how often the first suggestion is right",
    "how near the top the right ones stand",
    "recall and precision in one figure",
];

pub fn page(figures: &Figures) -> Page {
    let recall = figures.overall[0].1;
    let answer = format!(
        "docsort's top {} holds {} of a document's keywords, over {} ({}).",
        figures.top,
        percent(recall.value),
        documents(figures.documents),
        likely(recall)
    );
    let mut page = Page { answer, ..Page::default() };
    page.notes.push(format!(
        "Keywords in the corpus: {}, of which {} are used once and the commonest {} times. A document has {:.1} on average.",
        count(figures.uses.len()),
        count(figures.used_once()),
        count(figures.uses.first().map_or(0, |&most| most as usize)),
        figures.labels_per_document
    ));
    if figures.unknown_uses > 0 {
        page.notes
            .push(format!("Uses of keywords that the model lacks, each a miss: {}.", count(figures.unknown_uses)));
    }
    add_charts(&mut page, figures);
    add_tables(&mut page, figures);
    page
}

fn add_charts(page: &mut Page, figures: &Figures) {
    let by_rank = figures.recall_by_rank.iter().zip(1..).map(|(&recall, rank)| (f64::from(rank), recall)).collect();
    let chart = Chart::shares("suggestions", "recall", vec![(String::new(), by_rank)]);
    page.add("Recall by length of the list", "How many suggestions are worth reading.", Body::Chart(chart));

    let uses = |labels: usize| figures.uses.iter().take(labels).map(|&uses| f64::from(uses)).sum::<f64>();
    let labels = figures.uses.len();
    let steps = (0..usize::BITS).map(|power| 1 << power).take_while(|&step| step < labels).chain([labels]);
    let covered = steps.map(|step| (step as f64, uses(step) / uses(labels))).collect();
    let chart = Chart::shares("commonest keywords", "share of all uses", vec![(String::new(), covered)]).doubling();
    page.add("How the keywords are spread", "The share of all uses that the commonest take.", Body::Chart(chart));
}

fn add_tables(page: &mut Page, figures: &Figures) {
    let scores = figures.overall.iter().zip(MEANINGS);
    page.add_table(
        ("Scores", ""),
        &["", "score (95% interval)", "meaning"],
        scores.map(|((name, score), meaning)| [name.clone(), with_interval(*score), meaning.to_owned()]),
    );
    let band = |band: &Band| {
        let [fewest, most] = band.uses;
        let about = [band.name.to_owned(), count(band.labels), format!("{fewest}–{most}"), count(band.documents)];
        about.into_iter().chain(band.scores.iter().map(|(_, score)| figure(score.value))).collect::<Vec<_>>()
    };
    let metrics = figures.overall.iter().map(|(name, _)| name.as_str());
    page.add_table(
        (
            "Common, middling and rare keywords",
            "Each band has about a third of all uses. Only its own keywords count as right, in the documents that have one.",
        ),
        &["", "keywords", "uses each", "documents"].into_iter().chain(metrics).collect::<Vec<_>>(),
        figures.bands.iter().map(band),
    );
    let missed = |label: &Missed| [label.label.clone(), count(label.documents), count(label.missed)];
    page.add_table(("Most often missed", ""), &["keyword", "documents", "missed"], figures.missed.iter().map(missed));
    let mistake = |mistake: &Mistake| [mistake.id.clone(), mistake.missed.join("; "), mistake.suggested.join("; ")];
    page.add_table(
        (
            "Worst mistakes",
            "The documents with the lowest recall, surest first. At most five keywords of each kind are shown.",
        ),
        &["document", "missed", "suggested"],
        figures.mistakes.iter().map(mistake),
    );
}

//! The page for a tree.

use super::{Body, Chart, Matrix, Page, count, documents, figure, likely, percent, with_interval};
use crate::eval::Basis;
use crate::eval::folders::{Figures, Mistake, Moves};
use crate::measure::{Rates, Score};

/// With more folders, the matrix and the ROC curves show those with the most errors.
const MOST_DRAWN: usize = 150;

pub fn page(figures: &Figures, basis: Basis) -> Page {
    let (right, all) = (percent(figures.accuracy.value), documents(figures.documents));
    let answer = match basis {
        Basis::FileNames => format!("{right} of {all} are in the right folder ({}).", likely(figures.accuracy)),
        _ => format!("docsort picks the right folder for {right} of {all} ({}).", likely(figures.accuracy)),
    };
    let mut page = Page { answer, ..Page::default() };
    page.notes.extend(figures.moves.first().map(|moves| match moves.moved {
        0 => "It is too unsure to move any of them by default.".to_owned(),
        moved => format!(
            "By default it moves only files that it is sure of: {} of them, and {} of those correctly.",
            percent(share(moved, figures.documents)),
            percent(share(moves.right, moved))
        ),
    }));
    add_pictures(&mut page, figures);
    add_totals(&mut page, figures);
    add_details(&mut page, figures);
    page
}

fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

fn add_pictures(page: &mut Page, figures: &Figures) {
    let Figures { classes, confusion, .. } = figures;
    let mut drawn: Vec<usize> = (0..classes.len()).collect();
    drawn.sort_by_key(|&class| std::cmp::Reverse(confusion.errors(class)));
    drawn.truncate(MOST_DRAWN);
    drawn.sort_unstable();
    let only = if classes.len() > MOST_DRAWN {
        format!(" Only the {MOST_DRAWN} folders with the most errors are shown.")
    } else {
        String::new()
    };
    let unsorted = drawn.iter().any(|&class| confusion.count(class, None) > 0).then_some(None);
    let row = |&truth: &usize| {
        let answers = drawn.iter().copied().map(Some).chain(unsorted);
        (confusion.documents(truth), answers.map(|answer| confusion.count(truth, answer)).collect())
    };
    let folders = drawn.iter().map(|&class| classes[class].folder.clone()).collect();
    let note = format!("Each row holds one folder's documents, and the columns say where they were sorted.{only}");
    page.add("Confusion matrix", note, Body::Matrix(Matrix { folders, rows: drawn.iter().map(row).collect() }));

    if figures.moves.is_empty() {
        return;
    }
    let line = |name: &str, height: &dyn Fn(&Moves) -> Option<f64>| {
        let point = |moves: &Moves| Some((f64::from(moves.min_confidence?), height(moves)?));
        (name.to_owned(), figures.moves.iter().filter_map(point).collect())
    };
    let lines = vec![
        line("moves that are right", &|moves| (moves.moved > 0).then(|| share(moves.right, moves.moved))),
        line("files that move", &|moves| Some(share(moves.moved, figures.documents))),
    ];
    let note = "A higher --min-confidence moves fewer files, and more of those correctly.";
    page.add("Moves at each confidence", note, Body::Chart(Chart::shares("least confidence", "share", lines)));
    let roc = |&class: &usize| Some((classes[class].folder.clone(), classes[class].roc.clone()?));
    let note = format!(
        "The share of a folder's documents that are found (up), against the share of others that come with them \
         (across). An area of 1 is perfect, and 0.5 is chance.{only}"
    );
    page.add("ROC curves", note, Body::Rocs(drawn.iter().filter_map(roc).collect()));
}

fn add_totals(page: &mut Page, figures: &Figures) {
    let row = |name: String, documents: usize, score: Score| {
        [name, count(documents), with_interval(score), figure(1.0 - score.value)]
    };
    let levels = figures.levels.iter().zip(1..).filter(|_| figures.levels.len() > 1);
    let levels = levels.map(|(&(documents, score), level)| row(format!("level {level}"), documents, score));
    page.add_table(
        ("Accuracy", ""),
        &["", "documents", "accuracy (95% interval)", "error"],
        [row("final folder".to_owned(), figures.documents, figures.accuracy)].into_iter().chain(levels),
    );
    let mean =
        |name: &str, rates: Rates| [name.to_owned(), figure(rates.precision), figure(rates.recall), figure(rates.f1)];
    page.add_table(
        ("Means", ""),
        &["", "precision", "recall", "F1"],
        [
            mean("micro: over documents", figures.confusion.micro_mean()),
            mean("macro: over folders", figures.confusion.macro_mean()),
        ],
    );
    let moves = |moves: &Moves| {
        let of = |part: usize, whole: usize| match whole {
            0 => "–".to_owned(),
            _ => format!("{} ({})", count(part), percent(share(part, whole))),
        };
        let cut = moves.min_confidence.map_or("default".to_owned(), |cut| format!("{cut:.2}"));
        [cut, of(moves.moved, figures.documents), of(moves.right, moves.moved), of(moves.arrived, moves.moved)]
    };
    page.add_table(
        (
            "Moves at each confidence",
            "A move is right when it ends in the file's own folder, or stops in one above it.",
        ),
        &["least confidence", "moved", "right", "all the way"],
        figures.moves.iter().map(moves),
    );
}

fn add_details(page: &mut Page, figures: &Figures) {
    let Figures { classes, confusion, .. } = figures;
    let has_model = !figures.moves.is_empty();
    let mut order: Vec<usize> = (0..classes.len()).filter(|&class| confusion.documents(class) > 0).collect();
    order.sort_by(|&a, &b| classes[a].rates.f1.total_cmp(&classes[b].rates.f1));
    let class = |number: usize| {
        let (class, documents) = (&classes[number], count(confusion.documents(number)));
        let rates = [confusion.accuracy(number), class.rates.precision, class.rates.recall, class.rates.f1].map(figure);
        let area = has_model.then(|| class.roc.as_ref().map_or("–".to_owned(), |roc| figure(roc.area)));
        [class.folder.clone(), documents].into_iter().chain(rates).chain(area).collect::<Vec<_>>()
    };
    page.add_table(
        (
            "Folders, weakest first",
            "Precision is the share of what was sorted into a folder that belongs there. \
             Recall is the share of what belongs there that was sorted into it.",
        ),
        &["folder", "documents", "accuracy", "precision", "recall", "F1", "ROC area"][..6 + usize::from(has_model)],
        order.into_iter().map(class),
    );
    let pair = |([first, second], [there, back]): ([&str; 2], [usize; 2])| {
        [first.to_owned(), second.to_owned(), count(there), count(back)]
    };
    page.add_table(
        ("Most confused pairs", ""),
        &["A", "B", "A taken for B", "B taken for A"],
        figures.confused().into_iter().map(pair),
    );
    let mistake = |mistake: &Mistake| {
        let answer = mistake.answer.clone().unwrap_or_else(|| "(none)".to_owned());
        let last = match mistake.confidence {
            _ if !has_model => mistake.folder.clone(),
            confidence => format!("{:.2}", confidence.unwrap_or(0.0)),
        };
        [mistake.file.clone(), answer, last]
    };
    page.add_table(
        ("Worst mistakes", if has_model { "Where docsort is sure and wrong, the file may be misfiled." } else { "" }),
        &["file", "sorted into", if has_model { "confidence" } else { "belongs in" }],
        figures.mistakes.iter().map(mistake),
    );
}

//! The page for a search.

use super::{Page, count, documents, figure, likely, percent, with_interval};
use crate::eval::tune::{Contender, Tuning};

pub const METHODS: &str = "Methods";

impl Page {
    /// The verdict and the methods side by side.
    pub fn of_tuning(tuning: &Tuning) -> Page {
        let (metric, score) = tuning.evaluation.headlines().swap_remove(0);
        let winner = &tuning.contenders[0];
        let [learn, choose, report] = tuning.parts;
        let with = if winner.changes.is_empty() { String::new() } else { format!(" with {}", settings(winner)) };
        let answer = format!(
            "The best method is {}{with}: its {metric} is {} on {} that the search never saw ({}).",
            winner.method,
            percent(score.value),
            documents(report),
            likely(score)
        );
        let mut page = Page { answer, ..Page::default() };
        page.notes.push(match tuning.default {
            None => "Nothing beat the settings that you have now, so keep them.".to_owned(),
            Some(default) => {
                let verdict = match tuning.within_noise {
                    true => "The winner is within the noise of that, so you may as well keep them",
                    false if score.value > default.value => "The winner is clearly better",
                    false => "The winner is clearly worse there, so keep them",
                };
                format!(
                    "The settings that you have now score {} on those documents. {verdict}.",
                    percent(default.value)
                )
            }
        });
        page.notes
            .extend(tuning.stopped_early.then(|| "The search was stopped early; this is the best so far.".into()));
        page.notes.extend(super::too_small(&tuning.evaluation));
        let row = |contender: &Contender| {
            let dropped =
                if contender.dropped > 0 { format!(" ({} dropped)", contender.dropped) } else { String::new() };
            [
                contender.method.to_string(),
                with_interval(contender.score),
                figure(contender.untuned),
                format!("{:.2}", contender.seconds),
                format!("{}{dropped}", contender.trials),
                settings(contender),
            ]
        };
        let note = format!(
            "Trained on {} documents and scored on the {} that chose the winner, which flatters the tuned scores.",
            count(learn),
            count(choose)
        );
        page.add_table(
            (METHODS, &note),
            &["method", &format!("{metric} (95% interval)"), "untuned", "seconds", "trials", "best settings"],
            tuning.contenders.iter().map(row),
        );
        page
    }
}

fn settings(contender: &Contender) -> String {
    contender.changes.iter().map(|(key, value)| format!("{key} = {value}")).collect::<Vec<_>>().join(", ")
}

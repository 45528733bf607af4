//! Reports on long work. The library draws nothing unless its caller asks.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// A progress bar that library calls advance. The default one is invisible.
#[derive(Clone, Debug, Default)]
pub struct Progress(Option<ProgressBar>);

impl Progress {
    /// Draws on standard error, if that is a terminal.
    pub fn on_terminal() -> Progress {
        let target = ProgressDrawTarget::stderr();
        Progress(
            (!target.is_hidden())
                .then(|| ProgressBar::with_draw_target(None, target).with_finish(ProgressFinish::AndClear)),
        )
    }

    /// Begins a stage of `steps` steps; 0 when their number is unknown.
    pub(crate) fn start(&self, stage: &'static str, steps: usize) {
        let Some(bar) = &self.0 else { return };
        let template = if steps == 0 { "{msg} {human_pos} {elapsed}" } else { "{msg} [{bar:30}] {percent}% {elapsed}" };
        if let Ok(style) = ProgressStyle::with_template(template) {
            bar.set_style(style.progress_chars("=> "));
        }
        bar.reset();
        bar.set_length(steps as u64);
        bar.set_message(stage);
    }

    pub(crate) fn advance(&self, steps: usize) {
        if let Some(bar) = &self.0 {
            bar.inc(steps as u64);
        }
    }

    /// Wipes the bar, so that results can be printed.
    pub fn clear(&self) {
        if let Some(bar) = &self.0 {
            bar.finish_and_clear();
        }
    }
}

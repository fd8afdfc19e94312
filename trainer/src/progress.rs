//! Telling the user what is going on.

use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;

use crate::Error;

/// Where progress bars and notes go.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    visible: bool,
}

impl Progress {
    /// Nowhere.
    pub const fn hidden() -> Self {
        Self { visible: false }
    }

    /// To standard error. Bars are drawn only on a terminal.
    pub const fn on_stderr() -> Self {
        Self { visible: true }
    }

    /// Says something that the user should know, but that stops nothing.
    pub fn note(&self, note: impl std::fmt::Display) {
        if self.visible {
            let _nobody_is_listening = writeln!(io::stderr(), "note: {note}");
        }
    }

    /// Shows that a task of unknown length goes on, until the result is dropped.
    pub fn spinner(&self, task: &'static str) -> impl Sized + use<> {
        let bar = self.bar(task, 0).with_style(ProgressStyle::default_spinner());
        bar.enable_steady_tick(std::time::Duration::from_millis(120));
        bar
    }

    pub(crate) fn bar(&self, task: &'static str, steps: usize) -> ProgressBar {
        let bar = if self.visible { ProgressBar::new(steps as u64) } else { ProgressBar::hidden() };
        let style = ProgressStyle::with_template("{msg:18} {bar:32} {pos}/{len}")
            .expect("the template is valid");
        bar.with_style(style).with_message(task).with_finish(ProgressFinish::AndClear)
    }

    /// Works through `items` in parallel under a bar.
    pub(crate) fn map<T: Sync, U: Send>(
        &self,
        task: &'static str,
        items: &[T],
        work: impl Fn(&T) -> Result<U, Error> + Sync,
    ) -> Result<Vec<U>, Error> {
        let bar = self.bar(task, items.len());
        items.par_iter().map(&work).inspect(|_| bar.inc(1)).collect()
    }
}

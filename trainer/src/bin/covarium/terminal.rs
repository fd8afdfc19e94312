//! Progress bars and notes on standard error. Bars are drawn only on a terminal.

use std::io::{self, Write};
use std::sync::{PoisonError, RwLock};
use std::time::Duration;

use covarium::{Note, Progress};
use indicatif::{ProgressBar, ProgressStyle};

use crate::advice;

pub static TERMINAL: Terminal = Terminal { bar: RwLock::new(None) };

pub struct Terminal {
    bar: RwLock<Option<ProgressBar>>,
}

impl Terminal {
    fn replace_bar(&self, new: Option<ProgressBar>) {
        let mut bar = self.bar.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(old) = std::mem::replace(&mut *bar, new) {
            old.finish_and_clear();
        }
    }
}

impl Progress for Terminal {
    fn start(&self, task: &'static str, steps: Option<usize>) {
        let bar = match steps {
            Some(steps) => {
                let style = ProgressStyle::with_template("{msg:18} {bar:32} {pos}/{len}");
                ProgressBar::new(steps as u64).with_style(style.expect("the template is valid"))
            }
            None => {
                let spinner = ProgressBar::new_spinner();
                spinner.enable_steady_tick(Duration::from_millis(120));
                spinner
            }
        };
        self.replace_bar(Some(bar.with_message(task)));
    }

    fn advance(&self) {
        self.bar.read().unwrap_or_else(PoisonError::into_inner).iter().for_each(|bar| bar.inc(1));
    }

    fn finish(&self) {
        self.replace_bar(None);
    }

    fn note(&self, Note { text, remedy }: Note) {
        tell(&format!("note: {}", advice::with_remedy(text, remedy)));
    }
}

/// Prints a line on standard error. If that is closed, nobody is listening and the work goes on.
pub fn tell(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Prints something that the user should know, but that stops nothing.
pub fn note(text: impl Into<String>) {
    TERMINAL.note(text.into().into());
}

//! Telling the caller what is going on, and letting it cancel.

use rayon::prelude::*;

use crate::base::error::{Error, Remedy};

/// Follows a job. Tasks run one after another, but a task's steps come from any thread.
///
/// ```
/// use std::sync::atomic::{AtomicBool, Ordering};
///
/// struct StopButton(AtomicBool);
///
/// impl covarium::Progress for StopButton {
///     fn is_cancelled(&self) -> bool {
///         self.0.load(Ordering::Relaxed)
///     }
/// }
/// ```
#[allow(unused_variables, reason = "the names document the methods")]
pub trait Progress: Sync {
    /// A task begins, such as "Reading pictures". Its number of steps may be unknown.
    fn start(&self, task: &'static str, steps: Option<usize>) {}

    /// One of its steps is done.
    fn advance(&self) {}

    /// The task has ended.
    fn finish(&self) {}

    /// Receives something that the user should know, but that stops nothing.
    fn note(&self, note: Note) {}

    /// Asked at every step. Once it is true, the job ends with [`Error::Cancelled`].
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// Ignores all progress, and never cancels.
#[derive(Clone, Copy, Debug)]
pub struct Quiet;

impl Progress for Quiet {}

/// Passes on only cancellation, for a job that is a single step of another.
pub(crate) struct Muted<'p>(pub &'p dyn Progress);

impl Progress for Muted<'_> {
    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}

/// Something that the user should know.
#[derive(Clone, Debug)]
pub struct Note {
    /// What happened.
    pub text: String,
    /// The setting that would change it, if there is one.
    pub remedy: Option<Remedy>,
}

impl<T: Into<String>> From<T> for Note {
    fn from(text: T) -> Self {
        Self { text: text.into(), remedy: None }
    }
}

/// A task that is under way, until it is dropped.
pub struct Task<'p>(&'p dyn Progress);

impl<'p> Task<'p> {
    /// Starts a task, unless the job has been cancelled.
    pub fn start(
        progress: &'p dyn Progress,
        name: &'static str,
        steps: Option<usize>,
    ) -> Result<Self, Error> {
        progress.start(name, steps);
        let task = Self(progress);
        task.check_cancelled().map(|()| task)
    }

    /// Counts a step, and fails if the job has been cancelled.
    pub fn step(&self) -> Result<(), Error> {
        self.0.advance();
        self.check_cancelled()
    }

    fn check_cancelled(&self) -> Result<(), Error> {
        if self.0.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

impl Drop for Task<'_> {
    fn drop(&mut self) {
        self.0.finish();
    }
}

/// Works through `items` in parallel, as one task with a step for each.
pub(crate) fn map_parallel<I: IntoParallelIterator<Iter: IndexedParallelIterator>, T: Send>(
    progress: &dyn Progress,
    name: &'static str,
    items: I,
    work: impl Fn(I::Item) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Error> {
    let items = items.into_par_iter();
    let task = Task::start(progress, name, Some(items.len()))?;
    items.map(|item| work(item).and_then(|result| task.step().map(|()| result))).collect()
}

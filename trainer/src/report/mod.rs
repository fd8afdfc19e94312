//! One self-contained HTML page about a model: how it did, where it went wrong, and what to do next.

mod advice;
mod charts;
mod layout;
mod page;
mod pictures;
mod tally;

use std::path::Path;

use covarium_core::{Camera, Model};

use crate::cost::{Cost, usual_camera};
use crate::{Error, Evaluation, Folder, Progress, Trained, TrainingSet, output};
use pictures::Pictures;
use tally::Tally;

/// How every report starts, by which it is told from a user's own page.
const START: &str = r#"<!DOCTYPE html><html lang="en" data-generator="Covarium">"#;

/// The page that `--report` writes.
#[derive(Clone, Debug)]
pub struct Report(String);

/// All that a page shows.
struct Subject<'a> {
    model: &'a Model<'a>,
    /// `None` for an evaluation.
    trained: Option<&'a Trained>,
    folder: &'a Folder,
    camera: Camera,
    cost: Cost,
    tally: Tally<'a>,
}

impl Report {
    /// Of a model that was trained on `set`, as read from `folder`. Each picture is judged by the
    /// fold that had not seen it.
    pub fn of_training(
        trained: &Trained,
        folder: &Folder,
        set: &TrainingSet,
        camera: Option<Camera>,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let model = Model::load(&trained.bytes)?;
        let camera = camera.unwrap_or(usual_camera(&model.header().view));
        let subject = Subject {
            model: &model,
            trained: Some(trained),
            folder,
            camera,
            cost: Cost::new(&model, &camera)?,
            tally: Tally::new(&model, folder, &trained.attempts),
        };
        Self::new(&subject, &|picture| Ok(set.examples[picture].frame.to_vec()), progress)
    }

    /// Of a model that was [evaluated](crate::evaluate) on `folder`.
    pub fn of_evaluation(
        evaluation: &Evaluation,
        folder: &Folder,
        model: &Model,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let view = model.header().view;
        let camera = folder.raw.unwrap_or(usual_camera(&view));
        let subject = Subject {
            model,
            trained: None,
            folder,
            camera,
            cost: Cost::new(model, &camera)?,
            tally: Tally::new(model, folder, &evaluation.attempts),
        };
        Self::new(&subject, &|picture| folder.frame(&folder.pictures[picture].0, &view), progress)
    }

    fn new(
        subject: &Subject,
        frame: &pictures::FrameOf,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let _spinner = progress.spinner("Writing the report");
        let body = page::page(subject, &Pictures::new(subject, frame)?)?;
        Ok(Self(format!("{START}{}</html>\n", body.into_string())))
    }

    /// Finds out now, before any work, whether [`write`](Self::write) would be refused.
    pub fn check_destination(path: &Path) -> Result<(), Error> {
        output::check_replaces(path, "a report", |start| start.starts_with(START.as_bytes()))
    }

    /// Writes atomically. Of files that are there already, only another report is replaced.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        Self::check_destination(path).and_then(|()| output::write(path, self.0.as_bytes()))
    }
}

fn percent(share: f32) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn millions(cycles: u64) -> String {
    format!("{:.2} M", cycles as f64 / 1e6)
}

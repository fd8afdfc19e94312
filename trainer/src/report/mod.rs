//! One self-contained HTML page about a model: how it did, where it went wrong, and what to do
//! next.

mod advice;
mod charts;
mod copies;
mod layout;
mod map;
mod page;
mod pictures;
mod tally;

use std::path::Path;

use covarium_core::{Camera, Model};

use crate::cost::{Cost, usual_camera};
use crate::{Attempt, Error, Evaluation, Folder, Progress, Trained, TrainingSet, output};
use copies::Copies;
use map::Map;
use pictures::Pictures;
use tally::Tally;

/// How every report starts, by which it is told from a user's own page.
const START: &str = r#"<!DOCTYPE html><html lang="en" data-generator="Covarium">"#;
const KIND: output::FileKind =
    output::FileKind { name: "a report", recognises: |start| start.starts_with(START.as_bytes()) };

/// The page that `--report` writes.
#[derive(Clone, Debug)]
pub struct Report(String);

/// All that a page shows.
struct Subject<'a> {
    model: &'a Model<'a>,
    /// These two are `None` for an evaluation.
    trained: Option<&'a Trained>,
    copies: Option<Copies>,
    max_novelty: f32,
    folder: &'a Folder,
    camera: Camera,
    cost: Cost,
    tally: Tally<'a>,
    map: Map,
}

/// Gives a picture's frame.
type FrameOf<'a> = dyn Fn(usize) -> Result<Vec<u8>, Error> + Sync + 'a;

impl<'a> Subject<'a> {
    fn new(
        model: &'a Model<'a>,
        folder: &'a Folder,
        attempts: &[Attempt],
        camera: Option<Camera>,
        frame: &FrameOf,
    ) -> Result<Self, Error> {
        let camera = camera.unwrap_or(usual_camera(&model.header().view));
        let mut tally = Tally::new(model, folder, attempts);
        let map = Map::new(model, folder, &tally, frame)?;
        tally.retain_suspects(&map.strays);
        Ok(Self {
            model,
            trained: None,
            copies: None,
            max_novelty: 1.0,
            folder,
            camera,
            cost: Cost::new(model, &camera)?,
            tally,
            map,
        })
    }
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
        let (model, frame) = (Model::load(&trained.bytes)?, |picture: usize| {
            Ok(set.examples[picture].frame.to_vec())
        });
        let _spinner = progress.spinner("Writing the report");
        let subject = Subject::new(&model, folder, &trained.attempts, camera, &frame)?;
        Self::new(
            &Subject { trained: Some(trained), copies: Some(Copies::new(set)), ..subject },
            &frame,
        )
    }

    /// Of a model that was [evaluated](crate::evaluate) on `folder`. Costs are for `camera`.
    pub fn of_evaluation(
        evaluation: &Evaluation,
        folder: &Folder,
        model: &Model,
        camera: Option<Camera>,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let frame = |picture: usize| folder.pictures[picture].0.frame(&model.header().view);
        let _spinner = progress.spinner("Writing the report");
        let subject = Subject::new(model, folder, &evaluation.attempts, camera, &frame)?;
        Self::new(&Subject { max_novelty: evaluation.max_novelty, ..subject }, &frame)
    }

    fn new(subject: &Subject, frame: &FrameOf) -> Result<Self, Error> {
        let body = page::page(subject, &Pictures::new(subject, frame))?;
        Ok(Self(format!("{START}{}</html>\n", body.into_string())))
    }

    /// Finds out now, before any work, whether [`write`](Self::write) would be refused.
    pub fn check_destination(path: &Path) -> Result<(), Error> {
        KIND.check_destination(path)
    }

    /// Writes atomically. Of files that are there already, only another report is replaced.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        KIND.write(path, self.0.as_bytes())
    }
}

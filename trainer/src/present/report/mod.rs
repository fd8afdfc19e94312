//! One self-contained HTML page about a model: how it did, where it went wrong, and what to do
//! next.

mod advice;
mod charts;
mod duplicates;
mod layout;
mod map;
mod page;
mod pictures;
mod tally;
mod threshold;

use std::path::Path;

use covarium_core::{Camera, Model};

use crate::base::error::Error;
use crate::base::evaluation::Evaluation;
use crate::cost::{Cost, usual_camera};
use crate::data::folder::Folder;
use crate::data::training_set::TrainingSet;
use crate::io::output;
use crate::io::progress::{Progress, Task};
use crate::train::model::Trained;
use duplicates::Duplicates;
use map::Map;
use pictures::Pictures;
use tally::Tally;

/// Every report starts with this mark, which tells it from a user's own page.
const START: &str = r#"<!DOCTYPE html><html lang="en" data-generator="Covarium">"#;
const KIND: output::FileKind =
    output::FileKind { name: "a report", recognises: |start| start.starts_with(START.as_bytes()) };

/// What the user's program calls the controls that a report's advice mentions.
#[derive(Clone, Copy, Debug)]
pub struct Controls {
    /// The option that names the device's camera.
    pub camera: &'static str,
    /// The option that sets the size of the model's frame.
    pub size: &'static str,
    /// The option that limits the cycles.
    pub cycles: &'static str,
    /// The option that moves the novelty threshold.
    pub max_novelty: &'static str,
    /// The option that gives pictures that should be unknown.
    pub unknown: &'static str,
    /// The choice of the most accurate preset.
    pub accurate_preset: &'static str,
    /// The command that enrols a class.
    pub enrol: &'static str,
    /// The command that measures a model on other pictures.
    pub evaluate: &'static str,
    /// The command that exports a model as source.
    pub export: &'static str,
}

/// An HTML page about a model.
#[derive(Clone, Debug)]
pub struct Report(String);

/// All that a page shows.
struct Subject<'a> {
    model: &'a Model<'a>,
    /// The result of training, or `None` in a report of an evaluation.
    trained: Option<&'a Trained>,
    /// The training set's duplicates, or `None` in a report of an evaluation.
    duplicates: Option<Duplicates>,
    evaluation: Evaluation,
    max_novelty: f32,
    folder: &'a Folder,
    camera: Camera,
    cost: Cost,
    tally: Tally<'a>,
    map: Map,
    controls: Controls,
}

/// Gives the frame of the picture with this index in the folder.
type FrameOf<'a> = dyn Fn(usize) -> Result<Vec<u8>, Error> + Sync + 'a;

impl<'a> Subject<'a> {
    fn new(
        model: &'a Model<'a>,
        folder: &'a Folder,
        evaluation: &Evaluation,
        camera: Option<Camera>,
        controls: Controls,
        frame: &FrameOf,
    ) -> Result<Self, Error> {
        let camera = camera.unwrap_or(usual_camera(&model.header().view));
        let mut tally = Tally::new(model, folder, evaluation);
        let map = Map::new(model, folder, &tally, frame)?;
        tally.retain_suspects(&map.confirmed_suspects);
        Ok(Self {
            model,
            trained: None,
            duplicates: None,
            evaluation: evaluation.clone(),
            max_novelty: 1.0,
            folder,
            camera,
            cost: Cost::new(model, &camera)?,
            tally,
            map,
            controls,
        })
    }
}

impl Report {
    /// Reports on a model that was trained on `set`, as read from `folder`. Each picture is judged
    /// by the fold that had not seen it.
    pub fn of_training(
        trained: &Trained,
        folder: &Folder,
        set: &TrainingSet,
        camera: Option<Camera>,
        controls: Controls,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let model = Model::load(&trained.bytes)?;
        let unknown = set.unknown.iter().flat_map(|unknown| unknown.frames());
        let frames = Vec::from_iter(set.frames().chain(unknown));
        let frame = |picture: usize| Ok(frames[picture].0.to_vec());
        let _task = Task::start(progress, "Writing the report", None)?;
        // A held-out unknown picture has no guess to show, so it counts only in the figures.
        let subject =
            Subject::new(&model, folder, &trained.estimate.taught(), camera, controls, &frame)?;
        let duplicates = Some(Duplicates::new(set));
        Self::new(
            &Subject {
                evaluation: trained.estimate.clone(),
                trained: Some(trained),
                duplicates,
                ..subject
            },
            &frame,
        )
    }

    /// Reports on a model that was [evaluated](crate::evaluate) on `folder` with the threshold
    /// `max_novelty`. Costs are for `camera`.
    pub fn of_evaluation(
        evaluation: &Evaluation,
        max_novelty: f32,
        folder: &Folder,
        model: &Model,
        camera: Option<Camera>,
        controls: Controls,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let frame = |picture: usize| folder.pictures[picture].source.frame(&model.header().view);
        let _task = Task::start(progress, "Writing the report", None)?;
        let subject = Subject::new(model, folder, evaluation, camera, controls, &frame)?;
        Self::new(&Subject { max_novelty, ..subject }, &frame)
    }

    fn new(subject: &Subject, frame: &FrameOf) -> Result<Self, Error> {
        let body = page::page(subject, &Pictures::new(subject, frame))?;
        Ok(Self(format!("{START}{}</html>\n", body.into_string())))
    }

    /// Finds out now, before any work, whether [`write`](Self::write) would be refused.
    pub fn check_destination(path: &Path) -> Result<(), Error> {
        KIND.check_destination(path)
    }

    /// Writes the page atomically. An existing file is replaced only if it is another report.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        KIND.write(path, self.0.as_bytes())
    }
}

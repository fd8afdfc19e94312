//! Covariance discriminative learning (CDL): linear scores on a matrix's embedding.
//!
//! A fit has four steps: the [`embeddings`], the class [`scores`], the [`signatures`] from which
//! distances are measured, and the calibration of [`novelty`]. That last adds the [`rejectors`] of
//! foreign frames and a [`noise`] detector.

pub mod directions;
mod discriminant;
pub mod embeddings;
mod noise;
pub mod novelty;
pub mod rejectors;
mod scores;
pub mod signatures;

use covarium_core::classifier::{Cdl, Classifier, ClassifierKind, Coordinates, Remoteness, margin};
use covarium_core::model::Array;

use self::embeddings::Embeddings;
use self::novelty::Uncalibrated;
use self::scores::Scores;
use self::signatures::Signatures;
use super::calibration::{Calibrated, Scored};
use super::independence::drift_allowance;
use super::job::{Findings, Job, TrialScore};
use super::sizing::{Growth, Sizing};
use super::table::OwnedTable;
use crate::base::error::Error;
use crate::data::folds::Folds;
use crate::io::progress::Task;

const MAX_PROTOTYPES: usize = 9;

pub const SIZING: Sizing = Sizing {
    classifier: ClassifierKind::Cdl,
    stores_frames: false,
    growth: &[
        Growth::References(MAX_PROTOTYPES / 3),
        Growth::Directions,
        Growth::References(MAX_PROTOTYPES),
        Growth::Samples,
    ],
    max_dim_in_limited_flash: None,
    gains_from_samples: true,
};

/// The contents of a [`Cdl`] classifier.
#[derive(Clone, Debug)]
pub struct FittedCdl {
    centre: Vec<i16>,
    scores: OwnedTable,
    directions: OwnedTable,
    prototypes: OwnedTable,
    exclusions: OwnedTable,
    rejectors: u8,
    remoteness: Remoteness,
}

impl FittedCdl {
    pub fn classifier<'a>(&'a self, coordinates: Coordinates<'a>) -> Classifier<'a> {
        Classifier::Cdl(Cdl {
            coordinates,
            centre: Array::new(&self.centre),
            scores: self.scores.table(),
            directions: self.directions.table(),
            prototypes: self.prototypes.table(),
            exclusions: self.exclusions.table(),
            remoteness: self.remoteness,
            rejectors: self.rejectors,
        })
    }
}

pub fn try_out(job: &Job) -> Result<Option<TrialScore>, Error> {
    let held_out = scores::try_out(&Embeddings::new(job)?.rows, job.folds);
    Ok(held_out.map(|held_out| held_out.trial_score(job.folds)))
}

pub fn fit(job: &Job) -> Result<(FittedCdl, Findings), Error> {
    let folds = job.folds;
    let embeddings = Embeddings::new(job)?;
    let task = Task::start(job.progress, "Fitting", Some(2))?;
    let scores = Scores::fit(&embeddings.rows, job);
    task.step()?;

    let directions_of_fold = |fold: usize| match job.kept {
        Some(kept) => OwnedTable::of(kept.cdl.directions),
        None => directions::between_classes(
            &scores.fits[fold],
            &folds.training(fold),
            job.settings.directions,
        ),
    };
    let (signatures, mut sightings) =
        Signatures::cross_validate(job, &embeddings, directions_of_fold, 0.0)?;
    if let Some(held_out) = &scores.held_out {
        for (sighting, scored) in sightings.iter_mut().zip(&held_out.scored) {
            sighting.margin = held_out.inverse_temperature * margin(&scored.scores);
        }
    }
    task.step()?;

    let cells = scores.held_out.as_ref();
    let pooled = cells.filter(|_| folds.cells > 1).and_then(|cells| pool_cells(cells, folds));
    let frames = pooled.as_ref().or(cells);
    drop(task);
    let independent_frames = embeddings.independent_frames(job);
    let uncalibrated = Uncalibrated {
        scores: scores.table,
        sightings,
        subspace_scale: 0.0,
        untested_threshold: signatures.half_diameter(),
        signatures,
        drift_allowance: drift_allowance(independent_frames),
        independent_frames,
        max_length: Some(embeddings.max_known_length(folds)),
        embeddings,
        estimate: frames.map(|frames| frames.evaluation(folds)).unwrap_or_default(),
    };
    let (cdl, mut findings) = uncalibrated.calibrate(job)?;
    if let Some((frames, cells)) = frames.zip(cells) {
        findings.pooling.inverse_temperature =
            frames.inverse_temperature / cells.inverse_temperature;
        findings.details.penalty = Some(scores.penalty);
        if job.observer.view.has_grid() {
            findings.details.cell_accuracy = cells.evaluation(folds).accuracy();
        }
    }
    Ok((cdl, findings))
}

/// Whole frames, whose scores are the mean of their cells'.
fn pool_cells(cells: &Calibrated, folds: &Folds) -> Option<Calibrated> {
    let frame = |cells: &[Scored]| {
        let mean = |class: usize| {
            cells.iter().map(|cell| cell.scores[class]).sum::<f32>() / cells.len() as f32
        };
        Scored::new(cells[0].example, folds, (0..folds.class_count).map(mean).collect())
    };
    Calibrated::new(cells.scored.chunks(folds.cells).map(frame).collect())
}

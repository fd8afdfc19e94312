//! A model of one class, which only says whether a frame is known.
//!
//! It is stored as a CDL classifier whose one score is zero. With no other class to tell it from,
//! its directions are the opposite of CDL's: they span the subspace in which the class itself
//! varies, and distance along them counts for less than distance away from them.

use covarium_core::classifier::EMBEDDING_UNIT;
use faer::{Col, Mat};

use super::cdl::FittedCdl;
use super::cdl::directions::MIN_EXAMPLES_EACH;
use super::cdl::embeddings::Embeddings;
use super::cdl::novelty::Uncalibrated;
use super::cdl::signatures::Signatures;
use super::job::{Findings, Job};
use super::table::OwnedTable;
use crate::base::error::Error;
use crate::base::evaluation::Evaluation;
use crate::base::pca::principal_axes;
use crate::base::subsample::thinned;

/// Weight of a distance within the class's subspace, relative to one away from it.
const SUBSPACE_SCALE: f32 = 0.3;
/// This many examples are enough to place the subspace.
const SUBSPACE_EXAMPLES: usize = 400;

pub fn fit(job: &Job) -> Result<(FittedCdl, Findings), Error> {
    let embeddings = Embeddings::new(job)?;
    let directions_of_fold = |fold: usize| {
        subspace(embeddings.rows.of(fold), &job.folds.training(fold)[0], job.settings.directions)
    };
    let (signatures, sightings) =
        Signatures::cross_validate(job, &embeddings, directions_of_fold, SUBSPACE_SCALE)?;
    let width = embeddings.centres.of_final_fit().len();
    let uncalibrated = Uncalibrated {
        scores: OwnedTable::linear(Mat::zeros(1, width).as_ref(), &Col::zeros(1)),
        signatures,
        sightings,
        subspace_scale: SUBSPACE_SCALE,
        untested_threshold: embeddings.max_known_length(job.folds),
        // Noticing a change is all that this model does, so it makes no allowance for one.
        drift_allowance: 1.0,
        independent_frames: embeddings.independent_frames(job),
        // The distance already takes in every direction.
        max_length: None,
        embeddings,
        estimate: Evaluation::default(),
    };
    uncalibrated.calibrate(job)
}

/// At most `max` principal components of the members' embeddings, each [`SUBSPACE_SCALE`] long.
fn subspace(embeddings: &[Vec<i16>], members: &[usize], max: usize) -> OwnedTable {
    let rows = thinned(members, SUBSPACE_EXAMPLES);
    let points = Mat::from_fn(rows.len(), embeddings[0].len(), |row, column| {
        f32::from(embeddings[rows[row]][column]) / EMBEDDING_UNIT
    });
    let count = max.min(rows.len().div_ceil(MIN_EXAMPLES_EACH)).min(points.ncols().div_ceil(4));
    let axes = principal_axes(points.as_ref(), count).unwrap_or(Mat::zeros(points.ncols(), 1));
    let weights = axes.transpose().map(|&entry| f64::from(entry * SUBSPACE_SCALE / EMBEDDING_UNIT));
    OwnedTable::linear(weights.as_ref(), &Col::zeros(weights.nrows()))
}

//! Telling pure noise from the training frames.
//!
//! A sensor that has lost its clock or its light delivers noise, which can pass for the finest of
//! the textures. So the trainer makes some, and fits a function to find it. Unlike a rejector, this
//! exclusion is part of the signature, so that noise cannot pass for an enrolled class either.

use super::embeddings::Embeddings;
use crate::base::error::Error;
use crate::base::subsample::thinned;
use crate::data::outliers::Outlier;
use crate::heads::job::Job;
use crate::heads::pls::Pls;
use crate::heads::table::OwnedTable;

const NOISE_FRAMES: usize = 48;
/// This many training examples are enough to fit against.
const ORDINARY_EXAMPLES: usize = 1000;
/// The weights of the training examples and of the noise. The first must all stay near 0.
const CLASS_WEIGHTS: [f32; 2] = [0.9, 0.1];
const COMPONENTS: usize = 16;
const PENALTY: f64 = 1e-3;
/// On a scale from 0 for training frames to 1 for noise, noise starts here at the earliest.
const MIN_EDGE: f32 = 0.5;
/// It also starts this many times beyond the noisiest training frame, which may itself be noise.
const EDGE_STRETCH: f32 = 1.1;

/// A function of the embedding that is 0 where noise starts, and negative on every training example.
pub fn detector(job: &Job, embeddings: &Embeddings) -> Result<OwnedTable, Error> {
    let noise = embeddings.of_outliers(job, Outlier::Noise, NOISE_FRAMES)?;
    let ordinary = embeddings.rows.of_final_fit();
    let mut points = thinned(ordinary, ORDINARY_EXAMPLES);
    let counts = [points.len(), NOISE_FRAMES];
    points.extend_from_slice(noise.of_final_fit());
    let classes = Vec::from_iter((0..points.len()).map(|row| usize::from(row >= counts[0])));
    let weights =
        classes.iter().map(|&class| CLASS_WEIGHTS[class] / counts[class] as f32).collect();
    let pls = &Pls::fit(&points, &classes, 2, &[weights], COMPONENTS)[0];
    let (weights, offsets) = pls.regressions(&[PENALTY])[0].coefficients();
    let with_edge_at = |edge: f32| {
        OwnedTable::linear(weights.subrows(1, 1), &faer::col![offsets[1] - f64::from(edge)])
    };

    let noisiness = with_edge_at(0.0);
    let values = ordinary.iter().flat_map(|row| noisiness.table().evaluate(row).next());
    Ok(with_edge_at(MIN_EDGE.max(EDGE_STRETCH * values.fold(0.0, f32::max))))
}

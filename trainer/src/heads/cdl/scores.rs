//! Fitting CDL's class scores: PLS with a ridge, and a discriminant on its predictions.

use covarium_cluster::product;
use rayon::prelude::*;

use super::discriminant::Discriminant;
use super::embeddings::Rows;
use crate::data::folds::Folds;
use crate::heads::calibration::{Calibrated, Scored};
use crate::heads::job::Job;
use crate::heads::pls::Pls;
use crate::heads::table::OwnedTable;

/// The ridge penalties that are tried.
const PENALTIES: [f64; 9] = [1.0, 0.3, 0.1, 0.03, 0.01, 3e-3, 1e-3, 2e-4, 2e-5];
/// The penalty where nothing can be held out to choose one.
const USUAL_PENALTY: f64 = 0.01;
/// The inverse temperature in that case: scores differ by about 1 between classes.
const USUAL_INVERSE_TEMPERATURE: f32 = 2.0;

pub struct Scores {
    /// The classes' log-probabilities, as the model stores them.
    pub table: OwnedTable,
    /// One for each fold, and the last for all the examples.
    pub fits: Vec<Pls>,
    pub penalty: f64,
    /// Every held-out example under that penalty, fold after fold.
    pub held_out: Option<Calibrated>,
}

impl Scores {
    /// `embeddings` are centred.
    pub fn fit(embeddings: &Rows, job: &Job) -> Self {
        let folds = job.folds;
        // Augmented images need more components, and the paper's large matrices cannot afford them.
        let components = usual_components(folds) * if job.allows_augmentation { 2 } else { 1 };
        let fits = fit_folds(embeddings, folds, folds.count + 1, components);
        let (penalty, held_out) = best_penalty(&fits, folds).unzip();
        let penalty = penalty.unwrap_or(USUAL_PENALTY);
        let inverse_temperature: f64 =
            held_out.as_ref().map_or(USUAL_INVERSE_TEMPERATURE, |it| it.inverse_temperature).into();

        // The regression and the discriminant are both linear, so the device needs only one matrix.
        let regression = &fits[folds.count].regressions(&[penalty])[0];
        let discriminant =
            Discriminant::fit(regression.predictions().as_ref(), &folds.training(folds.count));
        let (weights, offsets) = regression.coefficients();
        let mixing = discriminant.weights.as_ref();
        let weights = product(mixing, weights.as_ref()) * inverse_temperature;
        let offsets =
            (product(mixing, offsets.as_mat()).col(0) + discriminant.offsets) * inverse_temperature;
        Self { table: OwnedTable::linear(weights.as_ref(), &offsets), fits, penalty, held_out }
    }
}

/// The held-out scores of a quicker fit, which leaves out the final one.
pub fn try_out(embeddings: &Rows, folds: &Folds) -> Option<Calibrated> {
    let fits = fit_folds(embeddings, folds, folds.count, usual_components(folds));
    best_penalty(&fits, folds).map(|(_, held_out)| held_out)
}

fn usual_components(folds: &Folds) -> usize {
    (6 * folds.class_count).clamp(60, 100).max(3 * folds.class_count / 2)
}

fn fit_folds(embeddings: &Rows, folds: &Folds, fits: usize, components: usize) -> Vec<Pls> {
    let weights = Vec::from_iter((0..fits).map(|fold| folds.weights(fold)));
    Pls::fit_folds(embeddings, &folds.classes, folds.class_count, &weights, components)
}

/// The penalty with the least held-out loss, and its held-out scores.
fn best_penalty(fits: &[Pls], folds: &Folds) -> Option<(f64, Calibrated)> {
    let regressions_of_fold: Vec<_> =
        fits[..folds.count].par_iter().map(|pls| pls.regressions(&PENALTIES)).collect();
    let try_penalty = |choice: usize| {
        let mut scored = Vec::new();
        for (fold, regressions) in regressions_of_fold.iter().enumerate() {
            let predictions = regressions[choice].predictions();
            let discriminant = Discriminant::fit(predictions.as_ref(), &folds.training(fold));
            let examples = folds.held_out(fold);
            let scores = discriminant.scores(predictions.as_ref(), &examples);
            scored.extend(
                examples.into_iter().zip(scores).map(|(it, scores)| Scored::new(it, folds, scores)),
            );
        }
        Some((PENALTIES[choice], Calibrated::new(scored)?))
    };
    let tried = (0..PENALTIES.len()).into_par_iter().filter_map(try_penalty);
    tried.min_by(|(_, a), (_, b)| a.loss.total_cmp(&b.loss))
}

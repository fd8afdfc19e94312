//! Fitting CDL's scores: penalised PLS, and a discriminant on its predictions.

use covarium_core::classifier::best_of;
use faer::{Col, Mat};
use rayon::prelude::*;

use super::calibration::{Scored, assess, attempt};
use super::cdl::centre;
use super::discriminant::Discriminant;
use super::folds::Folds;
use super::pls::Pls;
use super::table::OwnedTable;
use super::{HeldOut, product};
use crate::{Attempt, Recipe};

/// The ridges that are tried, and the one that is taken if none can be.
const PENALTIES: [f64; 9] = [1.0, 0.3, 0.1, 0.03, 0.01, 3e-3, 1e-3, 2e-4, 2e-5];
const USUAL_PENALTY: f64 = 0.01;
/// The inverse_temperature where no held-out frames can set it: scores differ by about 1 between classes.
const UNCALIBRATED: f32 = 2.0;

pub struct Head {
    pub scores: OwnedTable,
    /// One for each fold, and the last for all the frames. With one class there are none.
    pub fits: Vec<Pls>,
    pub outcome: Option<Outcome>,
}

impl Head {
    /// `embeddings` are centred.
    pub fn fit(embeddings: &[Vec<i16>], folds: &Folds, recipe: &Recipe) -> Self {
        if folds.class_count == 1 {
            let scores =
                OwnedTable::linear(Mat::zeros(1, embeddings[0].len()).as_ref(), &Col::zeros(1));
            return Self { scores, fits: Vec::new(), outcome: None };
        }
        // Varied copies need more components, and the paper's large matrices cannot afford them.
        let components = most_components(folds) * if recipe.can_copy() { 2 } else { 1 };
        let fits = fit_folds(embeddings, folds, folds.count + 1, components);
        let outcome = best_penalty(&fits, folds);
        let (penalty, inverse_temperature) =
            outcome.as_ref().map_or((USUAL_PENALTY, UNCALIBRATED), |best| {
                (best.penalty, best.held_out.inverse_temperature)
            });
        let regression = &fits[folds.count].regressions(&[penalty])[0];
        let Discriminant { weights: mixing, offsets: shifts } =
            Discriminant::fit(regression.predictions().as_ref(), &folds.training(folds.count));
        let ((weights, offsets), inverse_temperature) =
            (regression.coefficients(), f64::from(inverse_temperature));
        let weights = product(mixing.as_ref(), weights.as_ref()) * inverse_temperature;
        let offsets =
            (product(mixing.as_ref(), offsets.as_mat()).col(0) + shifts) * inverse_temperature;
        Self { scores: OwnedTable::linear(weights.as_ref(), &offsets), fits, outcome }
    }
}

/// How CDL would do on these embeddings.
pub fn try_out(mut embeddings: Vec<Vec<i16>>, folds: &Folds) -> Option<HeldOut> {
    centre(&mut embeddings, None);
    let fits = fit_folds(&embeddings, folds, folds.count, most_components(folds));
    best_penalty(&fits, folds).map(|best| best.held_out)
}

fn most_components(folds: &Folds) -> usize {
    (6 * folds.class_count).clamp(60, 100).max(3 * folds.class_count / 2)
}

fn fit_folds(embeddings: &[Vec<i16>], folds: &Folds, fits: usize, components: usize) -> Vec<Pls> {
    let weights: Vec<_> = (0..fits).map(|fold| folds.weights(fold)).collect();
    let components = components.min(embeddings[0].len());
    Pls::fit(embeddings, &folds.classes, folds.class_count, &weights, components)
}

/// How the folds' fits did with one penalty.
pub struct Outcome {
    pub penalty: f64,
    pub held_out: HeldOut,
    /// Every held-out example, fold after fold.
    pub scored: Vec<Scored>,
}

fn best_penalty(fits: &[Pls], folds: &Folds) -> Option<Outcome> {
    let regressions: Vec<_> =
        fits[..folds.count].par_iter().map(|pls| pls.regressions(&PENALTIES)).collect();
    let outcome = |choice: usize| {
        let mut scored = Vec::new();
        for (fold, regressions) in regressions.iter().enumerate() {
            let predictions = regressions[choice].predictions();
            let discriminant = Discriminant::fit(predictions.as_ref(), &folds.training(fold));
            let rows = Vec::from_iter(folds.held_out(fold));
            let scores = discriminant.scores(predictions.as_ref(), &rows);
            scored.extend(rows.iter().map(|&row| folds.classes[row]).zip(scores));
        }
        let held_out = summarise(&scored, folds.all_held_out(), folds)?;
        Some(Outcome { penalty: PENALTIES[choice], held_out, scored })
    };
    (0..PENALTIES.len())
        .into_par_iter()
        .filter_map(outcome)
        .min_by(|a, b| a.held_out.loss.total_cmp(&b.held_out.loss))
}

impl Outcome {
    /// The same for whole frames, whose scores are the mean of their cells', and the answer for
    /// each that is no copy.
    pub fn of_frames(&self, folds: &Folds) -> Option<(HeldOut, Vec<Attempt>)> {
        let mean = |cells: &[Scored]| {
            let of_class = |class: usize| {
                cells.iter().map(|(_, scores)| scores[class]).sum::<f32>() / cells.len() as f32
            };
            (cells[0].0, (0..folds.class_count).map(of_class).collect())
        };
        let rows = || folds.all_held_out().step_by(folds.cells);
        let scored: Vec<Scored> = self.scored.chunks(folds.cells).map(mean).collect();
        let held_out = summarise(&scored, rows(), folds)?;
        let originals = rows().zip(&scored).filter(|(row, _)| !folds.is_copy[*row]);
        let attempts = originals.map(|(row, (_, scores))| {
            attempt(row / folds.cells, best_of(scores), scores, held_out.inverse_temperature)
        });
        Some((held_out, attempts.collect()))
    }
}

/// The accuracy is that of the `rows` that are no copies.
fn summarise(
    scored: &[Scored],
    rows: impl Iterator<Item = usize>,
    folds: &Folds,
) -> Option<HeldOut> {
    let originals: Vec<_> =
        scored.iter().zip(rows).filter(|(_, row)| !folds.is_copy[*row]).collect();
    let right = originals.iter().filter(|((class, scores), _)| best_of(scores) == *class).count();
    Some(HeldOut {
        accuracy: right as f32 / originals.len() as f32,
        tested: originals.len(),
        ..assess(scored)?
    })
}

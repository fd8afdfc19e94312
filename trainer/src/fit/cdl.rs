//! Fitting CDL: PLS and a discriminant on the embeddings, and signatures for novelty.

use covarium_core::classifier::{
    Cdl, Classifier, Coordinates, Remoteness, best_of, lead, recentre,
};
use covarium_core::model::Array;
use rayon::prelude::*;

use super::calibration::{Scored, assess};
use super::discriminant::Discriminant;
use super::folds::Folds;
use super::pls::Pls;
use super::signature::{Sighting, Signatures, calibrate, most_length};
use super::table::OwnedTable;
use super::{Findings, HeldOut, product};
use crate::{Error, Recipe};

/// The ridges that are tried, and the one that is taken if none can be.
const PENALTIES: [f64; 9] = [1.0, 0.3, 0.1, 0.03, 0.01, 3e-3, 1e-3, 2e-4, 2e-5];
const USUAL_PENALTY: f64 = 0.01;
/// Allows for rounding where all training frames are alike.
const LEAST_THRESHOLD: f32 = 0.05;
/// The sharpness where no held-out frames can set it: scores differ by about 1 between classes.
const UNCALIBRATED: f32 = 2.0;

#[derive(Clone, Debug)]
pub struct FittedCdl {
    centre: Vec<i16>,
    scores: OwnedTable,
    directions: OwnedTable,
    prototypes: OwnedTable,
    remoteness: Remoteness,
    pub findings: Findings,
}

impl FittedCdl {
    pub fn fit(
        mut embeddings: Vec<Vec<i16>>,
        folds: &Folds,
        recipe: &Recipe,
    ) -> Result<Self, Error> {
        let centre = centre(&mut embeddings);
        let fits = fit_folds(&embeddings, folds, folds.count + 1, 2 * most_components(folds));
        let most_length = most_length(&embeddings, folds);
        drop(embeddings);
        let (pls, best) = (&fits[folds.count], best_penalty(&fits, folds));
        let penalty = best.as_ref().map_or(USUAL_PENALTY, |best| best.penalty);
        let regression = &pls.regressions(&[penalty])[0];
        let held_out = best.as_ref().map(|best| best.held_out);
        let sharpness = held_out.map_or(UNCALIBRATED, |held_out| held_out.sharpness);

        let discriminant =
            Discriminant::fit(regression.predictions().as_ref(), &folds.training(folds.count));
        let (weights, offsets) = regression.coefficients();
        let weights = product(discriminant.weights.as_ref(), weights.as_ref());
        let offsets =
            product(discriminant.weights.as_ref(), offsets.as_mat()).col(0) + &discriminant.offsets;
        let scores = OwnedTable::linear(
            (weights * f64::from(sharpness)).as_ref(),
            &(offsets * f64::from(sharpness)),
        );

        let signatures: Vec<_> = fits
            .par_iter()
            .enumerate()
            .map(|(fold, pls)| Signatures::fit(pls, folds, fold, recipe))
            .collect::<Result<_, _>>()?;
        let distances = (0..folds.count).flat_map(|fold| {
            folds.held_out(fold).zip(signatures[fold].distances(folds.held_out(fold)))
        });
        let sightings: Vec<_> = distances
            .zip(best.iter().flat_map(|best| &best.scored))
            .map(|((row, distance), (_, scores))| Sighting {
                distance,
                lead: sharpness * lead(scores),
                is_copy: folds.is_copy[row],
            })
            .collect();
        let (remoteness, max_distance) = calibrate(&sightings)
            .unwrap_or_else(|| (Remoteness::default(), signatures[folds.count].half_span()));
        let max_distance = max_distance.max(LEAST_THRESHOLD);
        let remoteness = Remoteness { length_weight: max_distance / most_length, ..remoteness };
        let (directions, prototypes) = signatures[folds.count].tables(pls);
        let findings =
            Findings { held_out, max_distance, penalty: Some(penalty), uncondensed_accuracy: None };
        Ok(Self { centre, scores, directions, prototypes, remoteness, findings })
    }

    pub fn classifier<'a>(&'a self, coordinates: Coordinates<'a>) -> Classifier<'a> {
        Classifier::Cdl(Cdl {
            coordinates,
            centre: Array::new(&self.centre),
            scores: self.scores.table(),
            directions: self.directions.table(),
            prototypes: self.prototypes.table(),
            remoteness: self.remoteness,
        })
    }
}

/// How CDL would do on these embeddings.
pub fn try_out(mut embeddings: Vec<Vec<i16>>, folds: &Folds) -> Option<HeldOut> {
    centre(&mut embeddings);
    let fits = fit_folds(&embeddings, folds, folds.count, most_components(folds));
    best_penalty(&fits, folds).map(|best| best.held_out)
}

/// Moves the embeddings' mean to the origin, and returns it.
fn centre(embeddings: &mut [Vec<i16>]) -> Vec<i16> {
    let mut sums = vec![0; embeddings[0].len()];
    for embedding in &*embeddings {
        sums.iter_mut().zip(embedding).for_each(|(sum, &entry)| *sum += i64::from(entry));
    }
    let centre: Vec<_> = sums.iter().map(|sum| (sum / embeddings.len() as i64) as i16).collect();
    embeddings.iter_mut().for_each(|embedding| recentre(embedding, centre.iter().copied()));
    centre
}

/// Those of a trial. The final fit can afford twice as many.
fn most_components(folds: &Folds) -> usize {
    (6 * folds.class_count).clamp(60, 100).max(3 * folds.class_count / 2)
}

fn fit_folds(embeddings: &[Vec<i16>], folds: &Folds, fits: usize, components: usize) -> Vec<Pls> {
    let weights: Vec<_> = (0..fits).map(|fold| folds.weights(fold)).collect();
    let components = components.min(embeddings[0].len());
    Pls::fit(embeddings, &folds.classes, folds.class_count, &weights, components)
}

/// How the folds' fits did with one penalty.
struct Outcome {
    penalty: f64,
    held_out: HeldOut,
    /// Every held-out example, fold after fold.
    scored: Vec<Scored>,
}

fn best_penalty(fits: &[Pls], folds: &Folds) -> Option<Outcome> {
    let regressions: Vec<_> =
        fits[..folds.count].par_iter().map(|pls| pls.regressions(&PENALTIES)).collect();
    let outcome = |choice: usize| {
        let (mut scored, mut originals) = (Vec::new(), Vec::new());
        for (fold, regressions) in regressions.iter().enumerate() {
            let predictions = regressions[choice].predictions();
            let discriminant = Discriminant::fit(predictions.as_ref(), &folds.training(fold));
            for row in folds.held_out(fold) {
                let scores = discriminant.scores(predictions.row(row));
                originals
                    .extend((!folds.is_copy[row]).then(|| best_of(&scores) == folds.classes[row]));
                scored.push((folds.classes[row], scores));
            }
        }
        let accuracy =
            originals.iter().filter(|&&right| right).count() as f32 / originals.len() as f32;
        let held_out = HeldOut { accuracy, tested: originals.len(), ..assess(&scored)? };
        Some(Outcome { penalty: PENALTIES[choice], held_out, scored })
    };
    (0..PENALTIES.len())
        .into_par_iter()
        .filter_map(outcome)
        .min_by(|a, b| a.held_out.loss.total_cmp(&b.held_out.loss))
}

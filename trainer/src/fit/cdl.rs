//! Fitting CDL: PLS and a discriminant on the embeddings, and signatures for novelty.

use covarium_core::classifier::{Cdl, Classifier, Coordinates, best_of, recentre};
use covarium_core::model::Array;
use rayon::prelude::*;

use super::calibration::{Scored, assess};
use super::discriminant::Discriminant;
use super::folds::Folds;
use super::pls::Pls;
use super::signature::{Remoteness, Signatures, calibrate};
use super::table::OwnedTable;
use super::{Findings, HeldOut, product};
use crate::{Error, Recipe};

/// Each count of PLS components that is tried is this many times the one before.
const COMPONENT_GROWTH: f32 = 1.35;
/// The sharpness where no held-out frames can set it: scores differ by about 1 between classes.
const UNCALIBRATED: f32 = 2.0;

#[derive(Clone, Debug)]
pub struct FittedCdl {
    centre: Vec<i16>,
    scores: OwnedTable,
    directions: OwnedTable,
    prototypes: OwnedTable,
    lead_weight: f32,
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
        drop(embeddings);
        let (pls, best) = (&fits[folds.count], best_components(&fits, folds));
        let components = best.as_ref().map_or(pls.components(), |best| best.components);
        let held_out = best.as_ref().map(|best| best.held_out);
        let sharpness = held_out.map_or(UNCALIBRATED, |held_out| held_out.sharpness);

        let discriminant =
            Discriminant::fit(pls.predictions(components).as_ref(), &folds.training(folds.count));
        let (weights, offsets) = pls.coefficients(components);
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
        let remoteness: Vec<_> = distances
            .zip(best.iter().flat_map(|best| &best.scored))
            .map(|((row, distance), (_, scores))| Remoteness {
                distance,
                scores,
                is_copy: folds.is_copy[row],
            })
            .collect();
        let (lead_weight, max_distance) = calibrate(&remoteness, sharpness)
            .unwrap_or_else(|| (0.0, signatures[folds.count].half_span()));
        let (directions, prototypes) = signatures[folds.count].tables(pls);
        let findings = Findings {
            held_out,
            max_distance,
            components: Some(components),
            uncondensed_accuracy: None,
        };
        Ok(Self { centre, scores, directions, prototypes, lead_weight, findings })
    }

    pub fn classifier<'a>(&'a self, coordinates: Coordinates<'a>) -> Classifier<'a> {
        Classifier::Cdl(Cdl {
            coordinates,
            centre: Array::new(&self.centre),
            scores: self.scores.table(),
            directions: self.directions.table(),
            prototypes: self.prototypes.table(),
            lead_weight: self.lead_weight,
        })
    }
}

/// How CDL would do on these embeddings.
pub fn try_out(mut embeddings: Vec<Vec<i16>>, folds: &Folds) -> Option<HeldOut> {
    centre(&mut embeddings);
    let fits = fit_folds(&embeddings, folds, folds.count, most_components(folds));
    best_components(&fits, folds).map(|best| best.held_out)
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

/// How the folds' fits did with some number of components.
struct Outcome {
    components: usize,
    held_out: HeldOut,
    /// Every held-out example, fold after fold.
    scored: Vec<Scored>,
}

fn best_components(fits: &[Pls], folds: &Folds) -> Option<Outcome> {
    let found = fits.iter().map(Pls::components).max().unwrap_or(0);
    let grown = |&count: &usize| {
        (count < found).then(|| ((count as f32 * COMPONENT_GROWTH) as usize + 1).min(found))
    };
    let counts: Vec<_> =
        std::iter::successors(Some(found.min(folds.class_count - 1)), grown).collect();
    let outcome = |components: usize| {
        let (mut scored, mut originals) = (Vec::new(), Vec::new());
        for (fold, pls) in fits[..folds.count].iter().enumerate() {
            let predictions = pls.predictions(components);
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
        Some(Outcome { components, held_out, scored })
    };
    counts
        .into_par_iter()
        .filter_map(outcome)
        .min_by(|a, b| a.held_out.loss.total_cmp(&b.held_out.loss))
}

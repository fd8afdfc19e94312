//! Fitting CDL: PLS and a discriminant on the embeddings, and prototypes for novelty.

use covarium_core::classifier::{Cdl, Classifier, Coordinates, EMBEDDING_UNIT, best_of, recentre};
use covarium_core::model::Array;
use rayon::prelude::*;

use super::calibration::{assess, threshold};
use super::discriminant::Discriminant;
use super::folds::Folds;
use super::pls::Pls;
use super::points::Points;
use super::table::OwnedTable;
use super::{Findings, HeldOut, product};
use crate::Error;

/// Novelty prototypes: each costs as much flash as a class's weights.
const PROTOTYPES_PER_CLASS: usize = 4;
/// Each count of PLS components that is tried is this many times the one before.
const COMPONENT_GROWTH: f32 = 1.35;
/// The sharpness where no held-out frames can set it: scores differ by about 1 between classes.
const UNCALIBRATED: f32 = 2.0;

#[derive(Clone, Debug)]
pub struct FittedCdl {
    centre: Vec<i16>,
    scores: OwnedTable,
    prototypes: OwnedTable,
    pub findings: Findings,
}

impl FittedCdl {
    /// The bytes of a classifier with one prototype a class, and of each further prototype a class.
    pub const fn bytes(len: usize, classes: usize) -> (usize, usize) {
        let per_prototype = classes * OwnedTable::row_bytes(len);
        (len * (size_of::<i16>() + size_of::<f32>()) + 2 * per_prototype, per_prototype)
    }

    pub fn fit(
        embeddings: Vec<Vec<i16>>,
        folds: &Folds,
        most_per_class: usize,
        seed: u64,
    ) -> Result<Self, Error> {
        let (centre, points) = centred(embeddings);
        let (fits, components, held_out) = fit_folds(&points, folds, folds.count + 1);

        let (pls, everything) = (&fits[folds.count], folds.training(folds.count));
        let discriminant = Discriminant::fit(pls.predictions(components).as_ref(), &everything);
        let (pls_weights, pls_offsets) = pls.coefficients(components);
        let weights = product(discriminant.weights.as_ref(), pls_weights.as_ref());
        let sharpness = f64::from(held_out.map_or(UNCALIBRATED, |held_out| held_out.sharpness));
        let mut scores = OwnedTable::default();
        for (class, row) in weights.row_iter().enumerate() {
            let offset =
                discriminant.weights.row(class) * &pls_offsets + discriminant.offsets[class];
            scores.push_linear(
                &row.iter().map(|weight| (weight * sharpness) as f32).collect::<Vec<_>>(),
                (offset * sharpness) as f32,
            );
        }

        // A prototype of under three frames is mostly their noise.
        let per_class = (folds.classes.len() / (3 * folds.class_count))
            .clamp(1, PROTOTYPES_PER_CLASS.min(most_per_class));
        let typical = points.cluster_classes(&everything, per_class, seed)?.centres;
        let mut prototypes = OwnedTable::default();
        typical
            .values
            .chunks_exact(typical.width)
            .for_each(|point| _ = prototypes.push_point(point));
        let max_distance = threshold(held_out_distances(&points, folds, per_class, seed)?)
            .unwrap_or_else(|| typical.distances_to(&typical).norm_max() / 2.0);
        let findings = Findings {
            held_out,
            max_distance,
            components: Some(components),
            uncondensed_accuracy: None,
        };
        Ok(Self { centre, scores, prototypes, findings })
    }

    pub fn classifier<'a>(&'a self, coordinates: Coordinates<'a>) -> Classifier<'a> {
        Classifier::Cdl(Cdl {
            coordinates,
            centre: Array::new(&self.centre),
            scores: self.scores.table(),
            prototypes: self.prototypes.table(),
        })
    }
}

/// How CDL would do on these embeddings.
pub fn try_out(embeddings: Vec<Vec<i16>>, folds: &Folds) -> Option<HeldOut> {
    fit_folds(&centred(embeddings).1, folds, folds.count).2
}

fn centred(embeddings: Vec<Vec<i16>>) -> (Vec<i16>, Points) {
    let mut sums = vec![0; embeddings[0].len()];
    for embedding in &embeddings {
        sums.iter_mut().zip(embedding).for_each(|(sum, &entry)| *sum += i64::from(entry));
    }
    let centre: Vec<_> = sums.iter().map(|sum| (sum / embeddings.len() as i64) as i16).collect();
    let mut points =
        Points { values: Vec::with_capacity(embeddings.len() * centre.len()), width: centre.len() };
    for mut embedding in embeddings {
        recentre(&mut embedding, centre.iter().copied());
        points.values.extend(embedding.iter().map(|&entry| f32::from(entry) / EMBEDDING_UNIT));
    }
    (centre, points)
}

/// Fits the first `fits` folds, and finds the number of components that does best on held-out
/// frames.
fn fit_folds(points: &Points, folds: &Folds, fits: usize) -> (Vec<Pls>, usize, Option<HeldOut>) {
    let (least, most) = (
        folds.class_count - 1,
        (6 * folds.class_count).clamp(60, 100).max(3 * folds.class_count / 2),
    );
    let weights: Vec<_> = (0..fits).map(|fold| folds.weights(fold)).collect();
    let fits = Pls::fit(
        points.matrix(),
        &folds.classes,
        folds.class_count,
        &weights,
        most.min(points.width),
    );

    let found = fits.iter().map(Pls::components).max().unwrap_or(0);
    let grown = |&count: &usize| {
        (count < found).then(|| ((count as f32 * COMPONENT_GROWTH) as usize + 1).min(found))
    };
    let counts: Vec<_> = std::iter::successors(Some(least.min(found)), grown).collect();
    let assessed: Vec<_> = counts
        .into_par_iter()
        .filter_map(|components| {
            let (mut scored, mut originals) = (Vec::new(), Vec::new());
            for (fold, pls) in fits[..folds.count].iter().enumerate() {
                let predictions = pls.predictions(components);
                let discriminant = Discriminant::fit(predictions.as_ref(), &folds.training(fold));
                for row in folds.held_out(fold) {
                    let scores = discriminant.scores(predictions.row(row));
                    originals.extend(
                        (!folds.is_distorted[row]).then(|| best_of(&scores) == folds.classes[row]),
                    );
                    scored.push((folds.classes[row], scores));
                }
            }
            let accuracy =
                originals.iter().filter(|&&right| right).count() as f32 / originals.len() as f32;
            assess(&scored).map(|held_out| {
                (components, HeldOut { accuracy, tested: originals.len(), ..held_out })
            })
        })
        .collect();
    let best = assessed.into_iter().min_by(|a, b| a.1.loss.total_cmp(&b.1.loss));
    (fits, best.map_or(found, |best| best.0), best.map(|best| best.1))
}

/// From each held-out point to the nearest prototype made without it.
fn held_out_distances(
    points: &Points,
    folds: &Folds,
    per_class: usize,
    seed: u64,
) -> Result<Vec<f32>, Error> {
    let mut nearest = Vec::new();
    for fold in 0..folds.count {
        let prototypes = points.cluster_classes(&folds.training(fold), per_class, seed)?.centres;
        nearest.extend(
            prototypes
                .distances_to(&points.select(folds.held_out(fold)))
                .col_iter()
                .filter_map(|distances| distances.min()),
        );
    }
    Ok(nearest)
}

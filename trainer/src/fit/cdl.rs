//! Fitting a CDL classifier to embeddings: its scores, its signatures and its thresholds.

use covarium_core::classifier::{Cdl, Classifier, Coordinates, Remoteness, margin, recentre};
use covarium_core::model::{Array, Pooling};
use rayon::prelude::*;

use super::directions::{self, SPAN_SCALE};
use super::folds::Folds;
use super::head::Head;
use super::novelty::{Sighting, Signatures, max_distance, most_length, weigh_lead};
use super::table::OwnedTable;
use super::{Findings, noise};
use crate::{Error, Recipe};

/// Allows for rounding where all training frames are alike.
const LEAST_THRESHOLD: f32 = 0.05;

#[derive(Clone, Debug)]
pub struct FittedCdl {
    centre: Vec<i16>,
    scores: OwnedTable,
    directions: OwnedTable,
    prototypes: OwnedTable,
    exclusions: OwnedTable,
    remoteness: Remoteness,
    pub findings: Findings,
}

/// An earlier classifier whose signatures must stay as they are, and its novelty threshold.
#[derive(Clone, Copy)]
pub struct Kept<'a> {
    pub cdl: &'a Cdl<'a>,
    pub max_distance: f32,
}

impl FittedCdl {
    /// `noise` has the embeddings of [`noise::frames`].
    pub fn fit(
        mut embeddings: Vec<Vec<i16>>,
        noise: Vec<Vec<i16>>,
        folds: &Folds,
        recipe: &Recipe,
        kept: Option<Kept>,
    ) -> Result<Self, Error> {
        let centre = centre(&mut embeddings, kept.map(|kept| kept.cdl.centre));
        let Head { scores, fits, outcome } = Head::fit(&embeddings, folds, recipe);
        let subspace_scale = if fits.is_empty() { SPAN_SCALE } else { 0.0 };
        let fit_signatures = |fold: usize| {
            let members = folds.training(fold);
            let directions = match (kept, fits.get(fold)) {
                (Some(kept), _) => OwnedTable::of(kept.cdl.directions),
                (None, Some(pls)) => directions::between_classes(pls, &members, recipe.directions),
                (None, None) => {
                    directions::within_class(&embeddings, &members[0], recipe.directions)
                }
            };
            let signatures = Signatures::fit(directions, &embeddings, folds, fold, recipe)?;
            let distances = signatures.distances(
                &embeddings,
                &Vec::from_iter(folds.held_out(fold)),
                subspace_scale,
            );
            Ok((signatures, distances))
        };
        let by_fold: Vec<_> =
            (0..=folds.count).into_par_iter().map(fit_signatures).collect::<Result<_, Error>>()?;
        let lead_of = |index: usize| {
            outcome.as_ref().map_or(0.0, |best| {
                best.held_out.inverse_temperature * margin(&best.scored[index].1)
            })
        };
        let sightings: Vec<_> = (by_fold
            .iter()
            .flat_map(|(_, distances)| distances)
            .zip(folds.all_held_out())
            .enumerate())
        .map(|(index, (&distance, row))| Sighting {
            distance,
            lead: lead_of(index),
            is_copy: folds.is_copy[row],
        })
        .collect();

        let (signatures, most_length) = (&by_fold[folds.count].0, most_length(&embeddings, folds));
        let remoteness =
            Remoteness { subspace_scale, ..weigh_lead(&sightings).unwrap_or_default() };
        // With nothing held out, known frames reach halfway to the next class, or as far as copies
        // do.
        let untested = if fits.is_empty() { most_length } else { signatures.half_span() };
        // Kept directions were fitted to some of the held-out frames, which then look nearer than
        // new frames will. So known frames reach at least as far as they did.
        let discount = |remoteness: &Remoteness| remoteness.of(1.0, f32::MAX, 0.0);
        let least = kept.map_or(0.0, |kept| {
            kept.max_distance / discount(&kept.cdl.remoteness) * discount(&remoteness)
        });
        let [of_cell, of_frame] = [1, folds.cells].map(|cells| {
            max_distance(&sightings, cells, &remoteness)
                .unwrap_or(untested)
                .max(least)
                .max(LEAST_THRESHOLD)
        });

        let cells = outcome.as_ref().map(|best| best.held_out);
        let (frames, attempts) = outcome.as_ref().and_then(|best| best.of_frames(folds)).unzip();
        let inverse_temperature = frames
            .zip(cells)
            .map_or(1.0, |(frames, cells)| frames.inverse_temperature / cells.inverse_temperature);
        let findings = Findings {
            held_out: frames,
            attempts: attempts.unwrap_or_default(),
            max_distance: of_cell,
            penalty: outcome.map(|best| best.penalty),
            uncondensed_accuracy: None,
            pooling: Pooling { inverse_temperature, remoteness: of_cell / of_frame },
            cell_accuracy: cells.filter(|_| recipe.view.has_grid()).map(|cells| cells.accuracy),
        };
        // A single class's distance already takes in every direction.
        let length_weight = if fits.is_empty() { 0.0 } else { of_cell / most_length };
        Ok(Self {
            exclusions: noise::detector(&embeddings, noise, &centre),
            centre,
            scores,
            directions: signatures.directions.clone(),
            prototypes: signatures.prototypes(),
            remoteness: Remoteness { length_weight, ..remoteness },
            findings,
        })
    }

    pub fn classifier<'a>(&'a self, coordinates: Coordinates<'a>) -> Classifier<'a> {
        Classifier::Cdl(Cdl {
            coordinates,
            centre: Array::new(&self.centre),
            scores: self.scores.table(),
            directions: self.directions.table(),
            prototypes: self.prototypes.table(),
            exclusions: self.exclusions.table(),
            remoteness: self.remoteness,
        })
    }
}

/// Moves the `given` centre, or else the embeddings' mean, to the origin, and returns it.
pub(super) fn centre(embeddings: &mut [Vec<i16>], given: Option<Array<i16>>) -> Vec<i16> {
    let mut sums = vec![0; embeddings[0].len()];
    for embedding in &*embeddings {
        sums.iter_mut().zip(embedding).for_each(|(sum, &entry)| *sum += i64::from(entry));
    }
    let mean = || sums.iter().map(|sum| (sum / embeddings.len() as i64) as i16).collect();
    let centre: Vec<_> = given.map_or_else(mean, |given| given.iter().collect());
    embeddings.iter_mut().for_each(|embedding| recentre(embedding, centre.iter().copied()));
    centre
}

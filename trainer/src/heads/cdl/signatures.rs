//! Signatures, which are embeddings along a few directions, and the prototypes of each class's.

use covarium_cluster::{Options, Points, kmeans};
use covarium_core::classifier::{EMBEDDING_UNIT, Remoteness, length};
use covarium_core::limits::MAX_DIRECTIONS;
use rayon::prelude::*;

use super::directions::MIN_EXAMPLES_EACH;
use super::embeddings::Embeddings;
use crate::base::error::Error;
use crate::base::subsample::thinned;
use crate::heads::job::Job;
use crate::heads::neighbours::{distances, half_diameter};
use crate::heads::table::OwnedTable;

/// This many examples of a class are enough to place its prototypes.
const PROTOTYPE_EXAMPLES: usize = 400;

/// What a held-out example showed.
#[derive(Clone, Copy)]
pub struct Sighting {
    /// Its index in the folds.
    pub example: usize,
    /// The distance to the nearest prototype.
    pub distance: f32,
    /// By how much the best score exceeded the second best.
    pub margin: f32,
}

impl Sighting {
    pub fn remoteness(&self, weights: &Remoteness) -> f32 {
        weights.of(self.distance, self.margin, 0.0)
    }
}

/// The directions and prototypes that one fold trains.
pub struct Signatures {
    pub directions: OwnedTable,
    prototypes: Points,
}

impl Signatures {
    /// Fits to all the examples, and also sights each held-out example from the prototypes of its
    /// fold, fold after fold. Their margins are left at zero.
    ///
    /// `subspace_scale` is that of the classifier's [`Remoteness`].
    pub fn cross_validate(
        job: &Job,
        embeddings: &Embeddings,
        directions_of_fold: impl Fn(usize) -> OwnedTable + Sync,
        subspace_scale: f32,
    ) -> Result<(Self, Vec<Sighting>), Error> {
        let fit_fold = |fold: usize| Self::fit(directions_of_fold(fold), embeddings, job, fold);
        let sight_fold =
            |fold: usize| Ok(fit_fold(fold)?.sight(embeddings, job, fold, subspace_scale));
        let (all, sightings): (_, Result<Vec<_>, Error>) = rayon::join(
            || fit_fold(job.folds.count),
            || (0..job.folds.count).into_par_iter().map(sight_fold).collect(),
        );
        Ok((all?, sightings?.concat()))
    }

    fn fit(
        directions: OwnedTable,
        embeddings: &Embeddings,
        job: &Job,
        fold: usize,
    ) -> Result<Self, Error> {
        let members = job.folds.training(fold);
        let examples: usize = members.iter().map(Vec::len).sum();
        let per_class = examples / (MIN_EXAMPLES_EACH * job.folds.class_count);
        let per_class = per_class.clamp(1, job.settings.references);
        // Distorted images are many and scattered. With equal weight, they would leave no
        // prototype close to an ordinary frame.
        let of_distorted = if job.has_distortions { per_class / 3 } else { 0 };
        let is_distorted =
            |example: &usize| job.has_distortions && job.folds.is_augmented[*example];

        let prototypes = Points::new(Vec::new(), directions.table().rows());
        let mut fitted = Self { directions, prototypes };
        for members in members {
            let (distorted, ordinary): (Vec<_>, _) = members.into_iter().partition(is_distorted);
            for (examples, count) in
                [(ordinary, per_class - of_distorted), (distorted, of_distorted)]
            {
                if count > 0 && !examples.is_empty() {
                    let sample = thinned(&examples, PROTOTYPE_EXAMPLES);
                    let points =
                        fitted.points(&fitted.signatures(embeddings.rows.of(fold), &sample));
                    let clusters = kmeans(&points, count, &Options::one_start(job.seed))?;
                    fitted.prototypes.values.extend(clusters.centres.values);
                }
            }
        }
        Ok(fitted)
    }

    fn sight(
        &self,
        embeddings: &Embeddings,
        job: &Job,
        fold: usize,
        subspace_scale: f32,
    ) -> Vec<Sighting> {
        let examples = job.folds.held_out(fold);
        let rows = embeddings.rows.of(fold);
        let signatures = self.signatures(rows, &examples);
        let distances = distances(&self.prototypes, &self.points(&signatures));
        let remoteness = Remoteness { subspace_scale, ..Remoteness::default() };
        let sighting = |(index, example): (usize, usize)| Sighting {
            distance: remoteness.with_subspace(
                distances.col(index).min().unwrap_or(0.0),
                length(&rows[example]),
                length(&signatures[index]),
            ),
            margin: 0.0,
            example,
        };
        examples.into_iter().enumerate().map(sighting).collect()
    }

    pub fn half_diameter(&self) -> f32 {
        half_diameter(&self.prototypes)
    }

    /// The prototypes as a model stores them.
    pub fn prototype_table(&self) -> OwnedTable {
        let mut table = OwnedTable::default();
        for prototype in self.prototypes.rows() {
            table.push_point(prototype);
        }
        table
    }

    /// The signatures of some examples, as the device takes them.
    fn signatures(&self, embeddings: &[Vec<i16>], examples: &[usize]) -> Vec<Vec<i16>> {
        let directions = self.directions.table();
        let signature = |&example: &usize| {
            directions.signature(&embeddings[example], &mut [0; MAX_DIRECTIONS]).to_vec()
        };
        examples.iter().map(signature).collect()
    }

    fn points(&self, signatures: &[Vec<i16>]) -> Points {
        let values = signatures.iter().flatten().map(|&steps| f32::from(steps) / EMBEDDING_UNIT);
        Points::new(values.collect(), self.prototypes.width)
    }
}

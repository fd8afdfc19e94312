//! A gallery: stored matrices, of which the nearest under AIRM gives the class.
//!
//! It holds every training frame, unless the budget is too small. Each class is then condensed to
//! the means of its [`clusters`], which [`refinement`] moves to tell the classes apart.

mod clusters;
mod entries;
mod refinement;

use std::collections::HashMap;

use covarium_cluster::Points;
use covarium_core::classifier::{Classifier, ClassifierKind, Effort};
use covarium_core::limits::MAX_REFERENCES;
use covarium_core::model::Pooling;
use covarium_core::spd::{self, Matrix};
use rayon::prelude::*;

use self::clusters::Clusters;
use self::entries::{Entries, Search};
use self::refinement::refine;
use super::calibration::{Calibrated, KNOWN_SHARE, Scored, boundary, quantile};
use super::independence::{drift_allowance, independent_frames};
use super::job::{Details, Findings, Job, TrialScore};
use super::neighbours::{distances, half_diameter};
use super::sizing::{Growth, Sizing};
use crate::base::error::Error;
use crate::data::outliers::Outlier;
use crate::describe::observations::Observations;
use crate::describe::observer::Described;
use crate::describe::whitener::{Whitener, scratch};
use crate::io::progress::Task;

/// Allows for the rounding of entries where all training frames are alike.
const MIN_THRESHOLD: f32 = 0.25;

/// The made-up scenes that are searched for. So strange a frame takes a long search.
const SCENES: usize = 48;

pub const SIZING: Sizing = Sizing {
    classifier: ClassifierKind::AirmNearest,
    stores_frames: true,
    growth: &[Growth::Samples, Growth::References(MAX_REFERENCES)],
    // Within a flash limit, more entries do better than larger ones.
    max_dim_in_limited_flash: Some(19),
    gains_from_samples: false,
};

/// The contents of a gallery.
#[derive(Clone, Debug)]
pub struct FittedGallery {
    entries: Entries,
    inverse_temperature: f32,
    effort: Effort,
}

impl FittedGallery {
    pub fn classifier(&self) -> Classifier<'_> {
        Classifier::AirmNearest(self.entries.gallery(self.inverse_temperature, self.effort))
    }
}

pub fn fit(job: &Job) -> Result<(FittedGallery, Findings), Error> {
    let folds = job.folds;
    let Described { values: matrices, min_contrast } = describe(job)?;
    let whitener = Whitener::fit(&matrices)?;
    let task = Task::start(job.progress, "Fitting", Some(folds.count))?;
    let mut entries = Entries::new(&whitener, &matrices, &folds.classes)?;
    let search_whole = |fold| entries.search_fold(&matrices, folds, fold, &folds.held_out(fold));
    let mut searches = Vec::from_iter((0..folds.count).flat_map(search_whole));

    let mut details = Details::default();
    if needs_condensing(job) {
        details.uncondensed_accuracy =
            calibrate(&searches).and_then(|whole| whole.evaluation(folds).accuracy());
        let points = whitener.points(&matrices)?;
        let condensed = |fold| condense(job, fold, &whitener, &matrices, &points);
        searches.clear();
        for fold in 0..folds.count {
            searches.extend(condensed(fold)?.search_fold(&matrices, folds, fold, &[]));
            task.step()?;
        }
        entries = condensed(folds.count)?;
    }

    drop(task);

    let independent_frames = independent_frames(&job.observer.set, |frame| &matrices[frame][..]);
    let ordinary_end = match quantile(searches.iter().map(|it| it.distance).collect(), KNOWN_SHARE)
    {
        Some(distance) => distance,
        None => half_diameter(&whitener.points(&matrices)?),
    };
    let (max_distance, of_unknown) = threshold(job, &entries, ordinary_end, independent_frames)?;

    let visits = || searches.iter().map(|search| search.visited);
    let effort = Effort {
        mean: (visits().sum::<usize>() as f32 / searches.len() as f32).max(1.0),
        most: visits().max().unwrap_or(1) as u16,
    };
    let held_out = calibrate(&searches);
    let guesses = held_out.as_ref().map(|it| it.evaluation(folds)).unwrap_or_default();
    let distances =
        HashMap::<_, _>::from_iter(searches.iter().map(|it| (it.scored.example, it.distance)));
    let of_unknown = of_unknown.into_iter().map(|distance| distance / max_distance);
    let findings = Findings {
        max_distance,
        min_contrast,
        pooling: Pooling::NONE,
        mean_distances: effort.mean,
        estimate: job.with_novelties(guesses, |frame| distances[&frame] / max_distance, of_unknown),
        independent_frames,
        details,
    };
    let inverse_temperature = held_out.map_or(1.0, |it| it.inverse_temperature);
    Ok((FittedGallery { entries, inverse_temperature, effort }, findings))
}

/// The novelty threshold, given the distance at which ordinary frames end. Also the distance of
/// each unknown picture.
fn threshold(
    job: &Job,
    entries: &Entries,
    ordinary_end: f32,
    independent_frames: f32,
) -> Result<(f32, Vec<f32>), Error> {
    let descriptor = job.describers.of_final_fit().descriptor;
    let distance =
        |it: &Observations, cell| Ok(entries.distance_to(it.describe(descriptor, cell)?));
    let unknown = job.unknown.map(|it| it.map_cells(1, distance, job.progress));
    let of_unknown = unknown.transpose()?.map(|it| it.values).unwrap_or_default();
    // A gallery has only its threshold to keep foreign frames out, so that is widened for drift no
    // farther than halfway to them.
    let mut max_distance = ordinary_end;
    if job.draws_outliers && !job.observer.set.has_one_class() {
        let of_scenes = job.map_outliers(Outlier::Scene, SCENES, distance)?;
        max_distance = boundary(ordinary_end, of_scenes)
            .min(ordinary_end * drift_allowance(independent_frames));
    }
    if !of_unknown.is_empty() {
        max_distance = max_distance.min(boundary(ordinary_end, of_unknown.clone()));
    }
    Ok((max_distance.max(MIN_THRESHOLD), of_unknown))
}

/// Judges by log-Euclidean distances, which stand in for AIRM's at a small part of the cost.
pub fn try_out(job: &Job) -> Result<Option<TrialScore>, Error> {
    let folds = job.folds;
    let matrices = describe(job)?.values;
    let points = Whitener::fit(&matrices)?.points(&matrices)?;
    let score_fold = |fold: usize| {
        let (references, classes) = if needs_condensing(job) {
            let clusters = Clusters::find(job, fold, &points)?;
            (refine(&points, &clusters), clusters.classes)
        } else {
            let members = folds.training(fold).concat();
            (
                Points::gather(&points, &members),
                members.iter().map(|&it| folds.classes[it]).collect(),
            )
        };
        let held_out = folds.held_out(fold);
        let distances = distances(&references, &Points::gather(&points, &held_out));
        let score = |(example, distances): (usize, faer::ColRef<f32>)| {
            let mut scores = vec![f32::MIN; folds.class_count];
            for (&class, distance) in classes.iter().zip(distances.iter()) {
                scores[class] = scores[class].max(-distance);
            }
            Scored::new(example, folds, scores)
        };
        Ok(Vec::from_iter(held_out.into_iter().zip(distances.col_iter()).map(score)))
    };
    let scored: Result<Vec<_>, Error> = (0..folds.count).into_par_iter().map(score_fold).collect();
    Ok(Calibrated::new(scored?.concat()).map(|held_out| held_out.trial_score(folds)))
}

fn describe(job: &Job) -> Result<Described<Vec<f32>>, Error> {
    let descriptor = job.describers.of_final_fit().descriptor;
    job.observer.describe_all(descriptor, 1, |matrix| matrix, job.progress)
}

fn needs_condensing(job: &Job) -> bool {
    job.folds.classes.len() > job.settings.references.saturating_mul(job.folds.class_count)
}

/// A few refined means of each class, from the examples that `fold` trains on.
fn condense(
    job: &Job,
    fold: usize,
    whitener: &Whitener,
    matrices: &[Vec<f32>],
    points: &Points,
) -> Result<Entries, Error> {
    let mut clusters = Clusters::find(job, fold, points)?;
    let means = clusters.members.par_iter().map(|members| riemannian_mean(matrices, members));
    clusters.centres = whitener.points(&means.collect::<Result<Vec<_>, _>>()?)?;
    let prototypes = whitener.matrices(&refine(points, &clusters))?;
    Entries::new(whitener, &prototypes, &clusters.classes)
}

fn riemannian_mean(matrices: &[Vec<f32>], members: &[usize]) -> Result<Vec<f32>, Error> {
    let mut mean = matrices[0].clone();
    let mut spare = [(); 4].map(|()| mean.clone());
    let mut scratch = scratch(mean.len());
    spd::mean(
        members.iter().map(|&member| &matrices[member][..]),
        &mut Matrix::new(&mut mean),
        &mut spare.each_mut().map(|values| Matrix::new(values)),
        &mut scratch,
    )?;
    Ok(mean)
}

fn calibrate(searches: &[Search]) -> Option<Calibrated> {
    Calibrated::new(searches.iter().map(|search| search.scored.clone()).collect())
}

//! Building an AIRM gallery, whole or condensed to a few prototypes a class.

use covarium_cluster::Points;
use covarium_core::classifier::{Classifier, Effort};
use covarium_core::model::Pooling;
use covarium_core::spd::{self, Matrix};
use rayon::prelude::*;

use super::calibration::{KNOWN_SHARE, assess, attempt, threshold};
use super::entries::{Answer, Entries};
use super::folds::Folds;
use super::points::{cluster_classes, distances};
use super::refinement::refine;
use super::whitener::Whitener;
use super::{Findings, HeldOut};
use crate::Error;

/// Allows for the rounding of entries where all training frames are alike.
const LEAST_THRESHOLD: f32 = 0.25;

#[derive(Clone, Debug)]
pub struct FittedGallery {
    entries: Entries,
    pub effort: Effort,
    pub findings: Findings,
}

impl FittedGallery {
    pub fn fit(
        matrices: &[Vec<f32>],
        folds: &Folds,
        most_per_class: usize,
        seed: u64,
    ) -> Result<Self, Error> {
        let whitener = Whitener::fit(matrices)?;
        let whole = Entries::new(&whitener, matrices, &folds.classes)?;
        let whole_answers: Vec<_> =
            (0..folds.count).flat_map(|fold| whole.answer(matrices, folds, fold, true)).collect();

        let (entries, answers, uncondensed_accuracy) = if needs_condensing(folds, most_per_class) {
            let points = whitener.points(matrices)?;
            let condense = |fold: usize| {
                let mut clusters =
                    cluster_classes(&points, &folds.training(fold), most_per_class, seed)?;
                let means: Result<Vec<_>, _> = clusters
                    .members
                    .par_iter()
                    .map(|members| riemannian_mean(matrices, members))
                    .collect();
                clusters.centres = whitener.points(&means?)?;
                let prototypes = whitener.matrices(&refine(&points, &clusters))?;
                Entries::new(&whitener, &prototypes, &clusters.classes)
            };
            let mut answers = Vec::new();
            for fold in 0..folds.count {
                answers.extend(condense(fold)?.answer(matrices, folds, fold, false));
            }
            (
                condense(folds.count)?,
                answers,
                summarise(&whole_answers).map(|held_out| held_out.accuracy),
            )
        } else {
            (whole, whole_answers, None)
        };

        let max_distance =
            match threshold(answers.iter().map(|answer| answer.distance).collect(), KNOWN_SHARE) {
                Some(distance) => distance,
                None => whitener
                    .points(matrices)
                    .map(|points| distances(&points, &points).norm_max() / 2.0)?,
            };
        let held_out = summarise(&answers);
        let inverse_temperature = held_out.map_or(1.0, |held_out| held_out.inverse_temperature);
        let attempt = |it: &Answer| attempt(it.row, it.guess, &it.scores, inverse_temperature);
        let findings = Findings {
            held_out,
            attempts: answers.iter().map(attempt).collect(),
            max_distance: max_distance.max(LEAST_THRESHOLD),
            penalty: None,
            pooling: Pooling::NONE,
            cell_accuracy: None,
            uncondensed_accuracy,
        };
        let visits = || answers.iter().map(|answer| answer.visited);
        let effort = Effort {
            mean: (visits().sum::<usize>() as f32 / answers.len() as f32).max(1.0),
            most: visits().max().unwrap_or(1) as u16,
        };
        Ok(Self { entries, effort, findings })
    }

    pub fn classifier(&self) -> Classifier<'_> {
        Classifier::AirmNearest(self.entries.gallery(
            self.findings.held_out.map_or(1.0, |held_out| held_out.inverse_temperature),
            self.effort,
        ))
    }
}

/// How a gallery would do on these matrices, judged by the log-Euclidean distances that stand in
/// for AIRM's at a small part of the cost.
pub fn try_out(
    matrices: &[Vec<f32>],
    folds: &Folds,
    most_per_class: usize,
    seed: u64,
) -> Result<Option<HeldOut>, Error> {
    let points = Whitener::fit(matrices)?.points(matrices)?;
    let score_fold = |fold: usize| {
        let members = folds.training(fold);
        let (references, classes) = if needs_condensing(folds, most_per_class) {
            cluster_classes(&points, &members, most_per_class, seed)
                .map(|clusters| (refine(&points, &clusters), clusters.classes))?
        } else {
            (
                Points::gather(&points, &members.concat()),
                members.concat().iter().map(|&row| folds.classes[row]).collect(),
            )
        };
        let distances =
            distances(&references, &Points::gather(&points, &Vec::from_iter(folds.held_out(fold))));
        let scored = folds.held_out(fold).zip(distances.col_iter()).map(|(row, distances)| {
            let mut scores = vec![f32::MIN; folds.class_count];
            classes
                .iter()
                .zip(distances.iter())
                .for_each(|(&class, distance)| scores[class] = scores[class].max(-distance));
            (folds.classes[row], scores)
        });
        Ok(scored.collect::<Vec<_>>())
    };
    let scored: Result<Vec<_>, Error> = (0..folds.count).into_par_iter().map(score_fold).collect();
    Ok(assess(&scored?.concat()))
}

fn needs_condensing(folds: &Folds, most_per_class: usize) -> bool {
    folds.classes.len() > most_per_class.saturating_mul(folds.class_count)
}

fn riemannian_mean(matrices: &[Vec<f32>], members: &[usize]) -> Result<Vec<f32>, Error> {
    let (mut mean, mut spare) = (matrices[0].clone(), [(); 4].map(|()| matrices[0].clone()));
    let mut scratch = vec![0.0; spd::scratch_len(mean.len().isqrt())];
    let members = members.iter().map(|&member| &matrices[member][..]);
    spd::mean(
        members,
        &mut Matrix::new(&mut mean),
        &mut spare.each_mut().map(|values| Matrix::new(values)),
        &mut scratch,
    )?;
    Ok(mean)
}

fn summarise(answers: &[Answer]) -> Option<HeldOut> {
    let by_scores = assess(
        &answers.iter().map(|answer| (answer.class, answer.scores.clone())).collect::<Vec<_>>(),
    )?;
    let right = answers.iter().filter(|answer| answer.guess == answer.class).count();
    Some(HeldOut { accuracy: right as f32 / answers.len() as f32, ..by_scores })
}

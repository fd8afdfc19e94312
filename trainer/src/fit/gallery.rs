//! Building an AIRM gallery, whole or condensed to a few prototypes a class.

use covarium_core::classifier::{Classifier, Gallery};
use covarium_core::model::Array;
use covarium_core::spd::{self, Matrix, Tolerance};
use rayon::prelude::*;

use super::HeldOut;
use super::calibration::{assess, threshold};
use super::folds::Folds;
use super::refinement::refine;
use super::table::{OwnedTable, round};
use super::whitener::{Whitener, logarithm_point};
use crate::Error;

/// Held-out queries that are enough for the accuracy and the threshold.
const MOST_QUERIES: usize = 2000;
/// Larger matrices get fewer, as a query's time grows faster than their size.
const QUERY_VALUES: usize = 4_000_000;
/// The stored logarithms are good to well within their rounding.
const TOLERANCE: Tolerance = Tolerance { ignored: 1e-4, last_sweep: 3e-3 };

#[derive(Clone, Debug)]
pub struct FittedGallery {
    entries: Entries,
    pub held_out: Option<HeldOut>,
    /// The held-out accuracy of the whole gallery, if this one is condensed.
    pub whole_accuracy: Option<f32>,
    pub max_distance: f32,
}

impl FittedGallery {
    /// The bytes of a classifier with one entry a class, and of each further entry a class.
    pub const fn bytes(len: usize, classes: usize) -> (usize, usize) {
        let per_entry = classes
            * (OwnedTable::row_bytes(len) + len * size_of::<i16>() + 2 * size_of::<f32>() + 1);
        (len * size_of::<f32>() + per_entry, per_entry)
    }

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

        let (entries, answers, whole_accuracy) = if needs_condensing(folds, most_per_class) {
            let points = whitener.points(matrices)?;
            let condense = |fold: usize| {
                let mut clusters =
                    points.cluster_classes(&folds.training(fold), most_per_class, seed)?;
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

        let max_distance = match threshold(answers.iter().map(|answer| answer.distance).collect()) {
            Some(distance) => distance,
            None => whitener
                .points(matrices)
                .map(|points| points.distances_to(&points).norm_max() / 2.0)?,
        };
        Ok(Self { entries, held_out: summarise(&answers), whole_accuracy, max_distance })
    }

    pub fn classifier(&self) -> Classifier<'_> {
        Classifier::AirmNearest(
            self.entries.gallery(self.held_out.map_or(1.0, |held_out| held_out.sharpness)),
        )
    }
}

/// How a gallery would do on these matrices, judged by the log-Euclidean distances that stand in for
/// AIRM's at a small part of the cost.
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
            points
                .cluster_classes(&members, most_per_class, seed)
                .map(|clusters| (refine(&points, &clusters), clusters.classes))?
        } else {
            (
                points.select(members.concat()),
                members.concat().iter().map(|&row| folds.classes[row]).collect(),
            )
        };
        let distances = references.distances_to(&points.select(folds.held_out(fold)));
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

/// The contents of a [`Gallery`].
#[derive(Clone, Debug, Default)]
struct Entries {
    whitener: Vec<f32>,
    factors: Vec<i16>,
    factor_units: Vec<f32>,
    logarithms: OwnedTable,
    rounding: Vec<f32>,
    classes: Vec<u8>,
}

/// What a gallery says of a held-out matrix.
struct Answer {
    class: usize,
    guess: usize,
    scores: Vec<f32>,
    distance: f32,
}

impl Entries {
    fn new(whitener: &Whitener, matrices: &[Vec<f32>], classes: &[usize]) -> Result<Self, Error> {
        let store = |matrix: &Vec<f32>| {
            let mut values = whitener.factor(matrix)?;
            let mut factor = Matrix::new(&mut values);
            spd::invert_upper(&mut factor);
            let (unit, stored) = round::<i16>(&factor.upper().collect::<Vec<_>>(), i16::MAX.into());
            // The bound must hold for the matrix as it is stored, so the logarithm is taken of that.
            factor.set_upper(stored.iter().map(|&value| f32::from(value) * unit));
            spd::invert_upper(&mut factor);
            Ok((unit, stored, logarithm_point(values, TOLERANCE)))
        };
        let whitener = whitener.upper();
        let mut entries = Self {
            whitener,
            classes: classes.iter().map(|&class| class as u8).collect(),
            ..Self::default()
        };
        for (unit, stored, point) in
            matrices.par_iter().map(store).collect::<Result<Vec<_>, Error>>()?
        {
            entries.factors.extend(stored);
            entries.factor_units.push(unit);
            entries.rounding.push(entries.logarithms.push_point(&point));
        }
        Ok(entries)
    }

    fn gallery(&self, sharpness: f32) -> Gallery<'_> {
        Gallery {
            whitener: Array::new(&self.whitener),
            factors: Array::new(&self.factors),
            factor_units: Array::new(&self.factor_units),
            logarithms: self.logarithms.table(),
            rounding: Array::new(&self.rounding),
            classes: Array::new(&self.classes),
            sharpness,
        }
    }

    /// Searches for a fold's matrices. `holds_them` says that the entries are `matrices` themselves,
    /// so that the fold's own must be left out.
    fn answer(
        &self,
        matrices: &[Vec<f32>],
        folds: &Folds,
        fold: usize,
        holds_them: bool,
    ) -> Vec<Answer> {
        let (gallery, held_out) = (self.gallery(1.0), folds.held_out(fold).collect::<Vec<_>>());
        let search = |&row: &usize| {
            let mut values = matrices[row].clone();
            let mut matrix = Matrix::new(&mut values);
            let mut memory = vec![0; Gallery::words(matrix.order(), gallery.entries())];
            let mut query = gallery.query(&mut matrix, &mut memory);
            if holds_them {
                held_out.iter().for_each(|&entry| query.exclude(entry));
            }
            let mut scores = vec![0.0; folds.class_count];
            query.score_classes(&mut scores);
            let nearest = query.nearest()?;
            Some(Answer {
                class: folds.classes[row],
                guess: self.classes[nearest.entry].into(),
                scores,
                distance: nearest.distance,
            })
        };
        held_out
            .par_iter()
            .step_by(matrices.len().div_ceil(MOST_QUERIES.min(QUERY_VALUES / matrices[0].len())))
            .filter_map(search)
            .collect()
    }
}

fn summarise(answers: &[Answer]) -> Option<HeldOut> {
    let by_scores = assess(
        &answers.iter().map(|answer| (answer.class, answer.scores.clone())).collect::<Vec<_>>(),
    )?;
    let right = answers.iter().filter(|answer| answer.guess == answer.class).count();
    Some(HeldOut { accuracy: right as f32 / answers.len() as f32, ..by_scores })
}

//! Rejectors: linear functions of the embedding that are high on what the model must not know.
//!
//! The distance to the prototypes looks only along the directions that tell the classes apart, and
//! a foreign frame often falls among them there. So a ridge regression is fitted to tell the
//! training frames from each kind of made-up outlier, and one more from the user's unknown pictures.

use faer::{Col, Mat};
use rayon::prelude::*;

use super::embeddings::{Embeddings, Rows};
use crate::base::error::Error;
use crate::base::subsample::thinned;
use crate::data::folds::Folds;
use crate::data::outliers::Outlier;
use crate::heads::calibration::{boundary, nearest_rank, worst};
use crate::heads::job::Job;
use crate::heads::pls::Pls;
use crate::heads::table::OwnedTable;

/// Each kind of outlier that has a rejector, and how many are drawn for each scene.
const OUTLIERS: [(Outlier, f32); 4] = [
    (Outlier::Scene, 1.0),
    (Outlier::CoveredLens, 0.15),
    (Outlier::Overexposed, 0.2),
    (Outlier::SwappedBytes, 0.2),
];
const MIN_SCENES: usize = 400;
const MAX_SCENES: usize = 1000;
/// This many frames, and as many augmented images, are enough to fit against.
const ORDINARY_EXAMPLES: usize = 1500;
/// Weight of the outliers in a fit, where the ordinary examples have the rest.
const OUTLIER_WEIGHT: f32 = 0.3;
const COMPONENTS: usize = 40;
const PENALTY: f64 = 3e-4;
/// The least share of ordinary frames that passes a rejector of made-up outliers.
const PASSING_SHARE: f32 = 0.98;
/// The user's own pictures are what the camera will really see, and are worth more ordinary frames.
const PASSING_SHARE_FOR_UNKNOWN: f32 = 0.95;
/// The least share of each class that passes, so that a small class is not lost.
const PASSING_SHARE_OF_CLASS: f32 = 0.75;
/// A class's frames may all be alike, and rounding the weights must not push them over the boundary.
const CLASS_STRETCH: f32 = 1.1;
/// The regression is 0 on ordinary frames and 1 on outliers. Below this, it shows only its errors.
const MIN_BOUNDARY: f32 = 0.1;
/// Short of its boundary a rejector says less than the distance does, so it is made to fall away
/// this many times faster.
const STEEPNESS: f32 = 3.0;

/// How many rejectors a model has.
pub fn count(draws_outliers: bool, has_unknown: bool) -> usize {
    usize::from(draws_outliers) * OUTLIERS.len() + usize::from(has_unknown)
}

/// Functions that are scaled to reach 1 where frames stop being known.
pub struct Rejectors {
    weights: Vec<Mat<f64>>,
    offsets: Vec<f64>,
    /// For each of the job's examples, the greatest value from the fits that had not seen it.
    pub held_out: Vec<f32>,
    /// For each of the user's unknown pictures, the value of its rejector from such a fit.
    pub of_unknown: Vec<f32>,
}

impl Rejectors {
    pub fn fit(job: &Job, embeddings: &Embeddings) -> Result<Self, Error> {
        let examples = job.folds.classes.len();
        let mut rejectors = Self {
            weights: Vec::new(),
            offsets: Vec::new(),
            held_out: vec![0.0; examples],
            of_unknown: Vec::new(),
        };
        let scenes = (examples / 2).clamp(MIN_SCENES, MAX_SCENES);
        let mut kinds = Vec::new();
        for (kind, share) in OUTLIERS.into_iter().filter(|_| job.draws_outliers) {
            let count = (share * scenes as f32) as usize;
            let folds = Folds::of_independent(count, job.folds.count);
            kinds.push((embeddings.of_outliers(job, kind, count)?, folds));
        }
        let fit = |(rows, folds): &(Rows, Folds)| Fits::new(job, embeddings, rows, folds);
        for fits in kinds.par_iter().map(fit).collect::<Vec<_>>() {
            rejectors.add(job.folds, fits, PASSING_SHARE);
        }
        if let Some(unknown) = job.unknown {
            let cells = job.folds.cells;
            let rows = embeddings.of_examples(job, unknown)?;
            let folds = Folds::new(&unknown.set, job.folds.count, job.seed).of_cells(cells);
            let fits = Fits::new(job, embeddings, &rows, &folds);
            let values = rejectors.add(job.folds, fits, PASSING_SHARE_FOR_UNKNOWN);
            rejectors.of_unknown = values.chunks(cells).map(worst).collect();
        }
        Ok(rejectors)
    }

    /// The rejectors as a model stores them: each reaches `max_distance` at its boundary.
    pub fn table(&self, max_distance: f32) -> OwnedTable {
        let scale = f64::from(max_distance);
        let len = self.weights.first().map_or(0, Mat::ncols);
        let weights =
            Mat::from_fn(self.weights.len(), len, |row, at| scale * self.weights[row][(0, at)]);
        let offsets = Col::from_fn(self.offsets.len(), |row| scale * self.offsets[row]);
        OwnedTable::linear(weights.as_ref(), &offsets)
    }

    /// Sets one rejector's boundary, and returns its held-out value for each outlier.
    fn add(&mut self, folds: &Folds, fits: Fits, passing_share: f32) -> Vec<f32> {
        let Fits { function, of_ordinary, of_outliers } = fits;
        let of_class = |members: &Vec<usize>| {
            let frames = members.iter().filter(|&&example| folds.is_frame(example));
            nearest_rank(
                frames.map(|&example| of_ordinary[example]).collect(),
                PASSING_SHARE_OF_CLASS,
            )
        };
        let of_classes = CLASS_STRETCH
            * folds.training(folds.count).iter().filter_map(of_class).fold(0.0, f32::max);
        let of_all = nearest_rank(folds.of_frames(&of_ordinary), passing_share).unwrap_or(0.0);
        let boundary = boundary(of_all, of_outliers.clone()).max(of_classes).max(MIN_BOUNDARY);

        // A grid's threshold for the whole frame is a quantile of these values, so they stay as
        // they are.
        let steepness = if folds.cells == 1 { STEEPNESS } else { 1.0 };
        let gain = steepness / boundary;
        let scaled = |value: f32| 1.0 + gain * (value - boundary);
        for (greatest, value) in self.held_out.iter_mut().zip(of_ordinary) {
            *greatest = greatest.max(scaled(value));
        }
        let Function { weights, offset } = &function;
        self.weights.push(weights * f64::from(gain));
        self.offsets.push(offset * f64::from(gain) + f64::from(scaled(0.0)));
        of_outliers.into_iter().map(scaled).collect()
    }
}

/// The regression that tells one kind of outlier from the job's examples.
struct Fits {
    function: Function,
    /// Each example's value, from the fit that had not seen it, if there is one.
    of_ordinary: Vec<f32>,
    /// The same for each outlier that is not augmented.
    of_outliers: Vec<f32>,
}

impl Fits {
    fn new(job: &Job, embeddings: &Embeddings, outliers: &Rows, outlier_folds: &Folds) -> Self {
        let mut functions = fit_folds(job.folds, &embeddings.rows, outlier_folds, outliers);
        let held_out = |rows: &Rows, folds: &Folds| -> Vec<f32> {
            let value = |(example, fold): (usize, &Option<usize>)| {
                let fold = fold.unwrap_or(folds.count);
                functions[fold].value(&rows.of(fold)[example])
            };
            folds.of_example.par_iter().enumerate().map(value).collect()
        };
        Self {
            of_ordinary: held_out(&embeddings.rows, job.folds),
            of_outliers: outlier_folds.of_frames(&held_out(outliers, outlier_folds)),
            function: functions.swap_remove(job.folds.count),
        }
    }
}

/// A linear function of an embedding.
struct Function {
    /// One row.
    weights: Mat<f64>,
    offset: f64,
}

impl Function {
    fn value(&self, embedding: &[i16]) -> f32 {
        let products = self.weights.row(0).iter().zip(embedding).map(|(w, &x)| w * f64::from(x));
        (self.offset + products.sum::<f64>()) as f32
    }
}

/// For each fold, and last for all the examples, the regression that is 0 on the ordinary
/// embeddings and 1 on the outliers.
fn fit_folds(
    folds: &Folds,
    ordinary: &Rows,
    outlier_folds: &Folds,
    outliers: &Rows,
) -> Vec<Function> {
    let (augmented, frames): (Vec<_>, Vec<_>) =
        (0..folds.classes.len()).partition(|&example| folds.is_augmented[example]);
    let sample = [frames, augmented].map(|examples| thinned(&examples, ORDINARY_EXAMPLES)).concat();
    let sample_folds = folds.select(&sample);
    let weights_of_fold = |fold: usize| {
        let of_ordinary =
            sample_folds.weights(fold).into_iter().map(|it| (1.0 - OUTLIER_WEIGHT) * it);
        let of_outliers = outlier_folds.weights(fold).into_iter().map(|it| OUTLIER_WEIGHT * it);
        of_ordinary.chain(of_outliers).collect()
    };
    let weights = Vec::from_iter((0..=folds.count).map(weights_of_fold));

    let points_of = |(ordinary, outliers): (&Vec<Vec<i16>>, &Vec<Vec<i16>>)| {
        Vec::from_iter(sample.iter().map(|&it| &ordinary[it]).chain(outliers).cloned())
    };
    let points = Vec::from_iter(ordinary.iter().zip(outliers.iter()).map(points_of)).into();
    let classes = [vec![0; sample.len()], vec![1; outlier_folds.classes.len()]].concat();
    let function = |pls: &Pls| {
        let (weights, offsets) = pls.regressions(&[PENALTY])[0].coefficients();
        Function { weights: weights.subrows(1, 1).to_owned(), offset: offsets[1] }
    };
    Pls::fit_folds(&points, &classes, 2, &weights, COMPONENTS).iter().map(function).collect()
}

//! Fitting a map to the spread of the training pictures' features.

use covarium_core::View;
use covarium_core::descriptor::Descriptor;
use covarium_core::map::{IDENTITY_UNIT, Map, MapKind, Nystrom, Projection, Scaling, fourier};
use covarium_core::model::Array;
use faer::Mat;
use rand::seq::index;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::nystrom;
use crate::observer::Observer;
use crate::{Error, Recipe, Scale, TrainingSet};

const POOL_FRAMES: usize = 128;
const POOL_SIZE: usize = 4096;
/// A feature that varies less than this, in its integer units, has only rounding to show.
const LEAST_DEVIATION: f32 = 2.0;

/// A sample of the training pictures' feature vectors, a row each.
#[derive(Clone, Debug)]
pub(crate) struct Pool(pub(super) Mat<f32>);

impl Pool {
    pub fn draw(observer: &Observer, seed: u64) -> Self {
        let (mut rng, count) = (ChaCha8Rng::seed_from_u64(seed), observer.set.count());
        let frames = index::sample(&mut rng, count, count.min(POOL_FRAMES)).into_vec();
        let observed: Vec<_> =
            frames.into_par_iter().map(|frame| observer.observe(frame)).collect();
        let rows: Vec<_> = observed
            .iter()
            .cycle()
            .take(POOL_SIZE)
            .map(|frame| frame.sample(rng.random_range(0..observer.view.samples.area())))
            .collect();
        Self(Mat::from_fn(POOL_SIZE, observer.view.feature_count(), |row, feature| {
            rows[row][feature].into()
        }))
    }

    fn means(&self) -> Vec<f32> {
        self.0.col_iter().map(|values| values.sum() / POOL_SIZE as f32).collect()
    }

    /// The length that counts as 1 along each feature.
    fn units(&self, recipe: &Recipe) -> Vec<f32> {
        let variance = |(values, mean): (faer::ColRef<f32>, f32)| {
            values.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / POOL_SIZE as f32
        };
        let mut variances: Vec<_> = self.0.col_iter().zip(self.means()).map(variance).collect();
        let View { features, colour, .. } = recipe.view;
        if recipe.scale == Scale::Natural {
            let comparable = &mut variances[features.comparable(colour)];
            let common = comparable.iter().sum::<f32>() / comparable.len() as f32;
            comparable.fill(common);
        }
        variances.iter().map(|variance| variance.sqrt().max(LEAST_DEVIATION)).collect()
    }

    /// Between rows from different frames. At least 1, as flat pictures give 0.
    fn median_distance(&self, units: &[f32]) -> f32 {
        let squared = |row: usize| {
            units
                .iter()
                .enumerate()
                .map(|(feature, unit)| {
                    ((self.0[(row, feature)] - self.0[(row - 1, feature)]) / unit).powi(2)
                })
                .sum()
        };
        let mut squares: Vec<f32> = (1..POOL_SIZE).map(squared).collect();
        squares.select_nth_unstable_by(POOL_SIZE / 2, f32::total_cmp).1.sqrt().max(1.0)
    }
}

/// The contents of a [`Descriptor`]. Parts that its kind of map lacks are empty.
#[derive(Clone, Debug)]
pub struct FittedDescriptor {
    kind: MapKind,
    pub(super) centres: Vec<i16>,
    pub(super) gains: Vec<i16>,
    pub(super) weights: Vec<i16>,
    pub(super) biases: Vec<i32>,
    pub(super) curve: Vec<i16>,
    pub(super) basis: Vec<f32>,
    keeps_mean: bool,
    regulariser: f32,
}

impl FittedDescriptor {
    /// Fits the recipe's map to a set's frames.
    pub fn fit(set: &TrainingSet, recipe: &Recipe) -> Result<Self, Error> {
        Self::from_pool(&Pool::draw(&Observer::new(set.clone(), recipe.view), recipe.seed), recipe)
    }

    pub(crate) fn from_pool(pool: &Pool, recipe: &Recipe) -> Result<Self, Error> {
        let units = pool.units(recipe);
        let sigma = recipe.bandwidth * pool.median_distance(&units);
        let bandwidths: Vec<_> = units.iter().map(|unit| unit * sigma).collect();
        let mut fitted = Self {
            kind: recipe.map,
            centres: Vec::new(),
            gains: Vec::new(),
            weights: Vec::new(),
            biases: Vec::new(),
            curve: Vec::new(),
            basis: Vec::new(),
            keeps_mean: recipe.keeps_mean,
            // A kernel map's D values have squares that sum to about 1.
            regulariser: recipe.regulariser
                / if recipe.map == MapKind::Identity { 1.0 } else { recipe.dim as f32 },
        };
        match recipe.map {
            MapKind::Identity => fitted.scale(pool, &units, IDENTITY_UNIT.into()),
            MapKind::Fourier => {
                (fitted.weights, fitted.biases) =
                    (vec![0; recipe.dim * units.len()], vec![0; recipe.dim]);
                fourier::draw(
                    &mut ChaCha8Rng::seed_from_u64(recipe.seed),
                    &bandwidths,
                    &mut fitted.weights,
                    &mut fitted.biases,
                );
            }
            MapKind::Nystrom => nystrom::fit(&mut fitted, pool, &bandwidths, recipe)?,
        }
        Ok(fitted)
    }

    /// Sets the scaling that centres the pool and makes each feature's unit `steps` long.
    pub(super) fn scale(&mut self, pool: &Pool, units: &[f32], steps: f32) {
        self.centres = pool.means().iter().map(|mean| mean.round() as i16).collect();
        self.gains = units
            .iter()
            .map(|unit| (f32::from(Scaling::UNIT_GAIN) * steps / unit).round().max(1.0) as i16)
            .collect();
    }

    /// The descriptor, borrowing these contents.
    pub fn descriptor(&self) -> Descriptor<'_> {
        let scaling =
            Scaling { centres: Array::new(&self.centres), gains: Array::new(&self.gains) };
        let projection =
            Projection { weights: Array::new(&self.weights), biases: Array::new(&self.biases) };
        let map = match self.kind {
            MapKind::Identity => Map::Identity(scaling),
            MapKind::Fourier => Map::Fourier(projection),
            MapKind::Nystrom => Map::Nystrom(Nystrom {
                scaling,
                projection,
                curve: Array::new(&self.curve),
                basis: Array::new(&self.basis),
            }),
        };
        Descriptor { map, keeps_mean: self.keeps_mean, regulariser: self.regulariser }
    }
}

//! A random sample of the training frames' feature vectors, which a map is fitted to.

use covarium_core::View;
use covarium_core::map::Scaling;
use covarium_core::model::Array;
use faer::Mat;
use rand::seq::index;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::observer::Observer;
use super::settings::Scale;

const FRAMES: usize = 128;
const VECTORS: usize = 4096;
/// A feature that varies less than this, in its integer units, has only rounding to show.
const MIN_DEVIATION: f32 = 2.0;

pub struct Pool {
    /// A row for each vector. Neighbouring rows come from different frames.
    pub vectors: Mat<f32>,
    view: View,
}

impl Pool {
    pub fn draw(observer: &Observer, seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let count = observer.set.count();
        let view = observer.view;
        let frames = index::sample(&mut rng, count, count.min(FRAMES)).into_vec();
        let frames: Vec<_> = frames.into_par_iter().map(|frame| observer.observe(frame)).collect();
        let in_turn = frames.iter().cycle().take(VECTORS);
        let rows =
            Vec::from_iter(in_turn.map(|it| it.sample(rng.random_range(0..view.samples.area()))));
        let vectors =
            Mat::from_fn(VECTORS, view.feature_count(), |row, feature| rows[row][feature].into());
        Self { vectors, view }
    }

    /// The length that counts as 1 along each feature.
    pub fn units(&self, scale: Scale) -> Vec<f32> {
        let variance = |(values, mean): (faer::ColRef<f32>, f32)| {
            values.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / VECTORS as f32
        };
        let mut variances = Vec::from_iter(self.vectors.col_iter().zip(self.means()).map(variance));
        if scale == Scale::Natural {
            let comparable = &mut variances[self.view.features.comparable(self.view.colour)];
            let common = comparable.iter().sum::<f32>() / comparable.len() as f32;
            comparable.fill(common);
        }
        variances.iter().map(|variance| variance.sqrt().max(MIN_DEVIATION)).collect()
    }

    /// The median distance between vectors of different frames. It is at least 1, as flat frames
    /// would give 0.
    pub fn median_distance(&self, units: &[f32]) -> f32 {
        let squared_distance_to_previous = |row: usize| {
            let gap = |feature| self.vectors[(row, feature)] - self.vectors[(row - 1, feature)];
            units.iter().enumerate().map(|(feature, unit)| (gap(feature) / unit).powi(2)).sum()
        };
        let mut squares: Vec<f32> = (1..VECTORS).map(squared_distance_to_previous).collect();
        squares.select_nth_unstable_by(VECTORS / 2, f32::total_cmp).1.sqrt().max(1.0)
    }

    /// The scaling that centres the pool, and makes each feature's unit `steps` integers long.
    pub fn scaling(&self, units: &[f32], steps: f32) -> FittedScaling {
        let gain =
            |unit: f32| (f32::from(Scaling::UNIT_GAIN) * steps / unit).round().max(1.0) as i16;
        FittedScaling {
            centres: self.means().iter().map(|mean| mean.round() as i16).collect(),
            gains: units.iter().copied().map(gain).collect(),
        }
    }

    pub fn means(&self) -> Vec<f32> {
        self.vectors.col_iter().map(|values| values.sum() / VECTORS as f32).collect()
    }
}

/// The contents of a [`Scaling`].
#[derive(Clone, Debug)]
pub struct FittedScaling {
    pub centres: Vec<i16>,
    pub gains: Vec<i16>,
}

impl FittedScaling {
    pub fn scaling(&self) -> Scaling<'_> {
        Scaling { centres: Array::new(&self.centres), gains: Array::new(&self.gains) }
    }
}

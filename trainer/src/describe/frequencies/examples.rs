//! The feature vectors that a map is fitted to.

use covarium_cluster::vectorised;
use faer::Mat;
use rand::SeedableRng;
use rand::distr::weighted::WeightedIndex;
use rand::seq::index;
use rand_chacha::ChaCha8Rng;

use super::waves::Unit;
use crate::base::error::Error;
use crate::base::subsample::spread;
use crate::data::folds::Folds;
use crate::data::outliers::Outlier;
use crate::describe::observations::Observations;
use crate::describe::observer::Observer;
use crate::describe::pool::Pool;
use crate::describe::settings::Scale;
use crate::io::progress::{Progress, map_parallel};

/// This many examples are enough to fit a map to, with this many samples of each.
const MAX_EXAMPLES: usize = 8000;
const MAX_KEPT_SAMPLES: usize = 768;
/// A step takes only this many of an example's samples for each dimension of the map, which is
/// quicker and works against overfitting.
const SAMPLES_PER_DIM: usize = 15;
const MAX_STEP_SAMPLES: usize = 512;
const SCENES: usize = 500;
/// Weight of the scenes, where all the classes together have 1.
const SCENE_WEIGHT: f32 = 0.15;

/// Some of a set's examples, and made-up scenes as one more class. Without those, the map would
/// learn to ignore all that makes a foreign frame look foreign.
pub struct Examples {
    /// The samples that a step takes of each example.
    pub(super) samples: usize,
    /// The number of frames in the whole set, not counting augmented images.
    pub(super) frames: usize,
    /// One for each feature.
    pub(super) units: Vec<Unit>,
    /// For each example, all the samples of one feature after those of another. The scenes are last.
    features: Vec<Vec<i16>>,
    /// The folds of the examples before the scenes.
    folds: Folds,
}

impl Examples {
    /// `folds` are those of the observer's examples or cells, and `dim` is that of the map.
    pub fn new(
        observer: &Observer,
        folds: &Folds,
        dim: usize,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let Observer { set, view, .. } = observer;
        let has_spare = folds.is_spare.contains(&true);
        let is_usable = |&example: &usize| !has_spare || folds.of_example[example].is_none();
        let usable = Vec::from_iter((0..folds.classes.len()).filter(is_usable));
        let chosen = spread(usable.len(), usable.len().min(MAX_EXAMPLES));
        let chosen = Vec::from_iter(chosen.map(|place| usable[place]));
        let kept = view.samples_per_cell().min(MAX_KEPT_SAMPLES);
        let features_of = |place: usize| {
            let observations = match chosen.get(place) {
                Some(example) => observer.observe(example / folds.cells).into_owned(),
                // The rejectors must be tested on other scenes than these.
                None => Observations::new(view, &Outlier::Scene.draw(view, set, !seed, place)),
            };
            let cell = chosen.get(place).unwrap_or(&place) % view.cells.area();
            let mut rng = ChaCha8Rng::seed_from_u64(seed);
            rng.set_stream(place as u64);
            let taken = index::sample(&mut rng, view.samples_per_cell(), kept).into_vec();
            Ok(observations.by_feature(cell, &taken))
        };
        let places = 0..chosen.len() + SCENES;
        let pool = Pool::draw(observer, seed);
        let spreads = pool.means().into_iter().zip(pool.units(Scale::Standard));
        Ok(Self {
            features: map_parallel(progress, "Measuring features", places, features_of)?,
            frames: set.examples.iter().filter(|example| !example.is_augmented()).count(),
            folds: folds.select(&chosen),
            units: spreads.map(|(mean, deviation)| Unit { mean, deviation }).collect(),
            samples: kept.min(MAX_STEP_SAMPLES).min((SAMPLES_PER_DIM * dim).next_multiple_of(32)),
        })
    }

    /// Whether some fold holds out any of the examples. If not, one fit serves every fold.
    pub fn has_held_out(&self) -> bool {
        self.folds.of_example.iter().any(Option::is_some)
    }

    pub fn class_count(&self) -> usize {
        self.folds.class_count + 1
    }

    pub fn class(&self, example: usize) -> usize {
        *self.folds.classes.get(example).unwrap_or(&self.folds.class_count)
    }

    /// Draws examples that `fold` trains on, with every class equally likely.
    pub fn distribution(&self, fold: usize) -> WeightedIndex<f32> {
        let mut weights = self.folds.weights(fold);
        let scenes = self.features.len() - weights.len();
        weights.resize(self.features.len(), SCENE_WEIGHT / scenes as f32);
        WeightedIndex::new(weights).expect("the scenes have positive weights")
    }

    /// Writes each feature of some of an example's samples to a column, in standard deviations from
    /// its mean. `choice` is a random number that decides which samples.
    pub fn standardise(&self, example: usize, choice: usize, columns: &mut Mat<f32>) {
        let kept = self.features[example].len() / self.units.len();
        let first = choice % (kept - self.samples + 1);
        for (feature, values) in self.features[example].chunks(kept).enumerate() {
            let values = &values[first..];
            let Unit { mean, deviation } = self.units[feature];
            let gain = 1.0 / deviation;
            let pairs = columns.col_as_slice_mut(feature).iter_mut().zip(values);
            vectorised(
                #[inline(always)]
                || pairs.for_each(|(entry, &value)| *entry = gain * (f32::from(value) - mean)),
            );
        }
    }
}

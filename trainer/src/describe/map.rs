//! Fitting a kernel map to the spread of the training frames' features.

use covarium_core::View;
use covarium_core::descriptor::Descriptor;
use covarium_core::map::{IDENTITY_UNIT, Map, MapKind, Projection, fourier};
use covarium_core::model::Array;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::nystrom::FittedNystrom;
use super::observer::Observer;
use super::pool::{FittedScaling, Pool};
use super::settings::DescriptorSettings;
use crate::base::error::Error;
use crate::data::training_set::TrainingSet;

/// The contents of a [`Descriptor`].
#[derive(Clone, Debug)]
pub struct FittedDescriptor {
    map: FittedMap,
    keeps_mean: bool,
    regulariser: f32,
}

#[derive(Clone, Debug)]
enum FittedMap {
    Identity(FittedScaling),
    Fourier { frequencies: Vec<i16>, phases: Vec<i32> },
    Nystrom(FittedNystrom),
}

impl FittedDescriptor {
    /// Fits a map to the features that `view` takes of a set's frames.
    pub fn fit(
        set: &TrainingSet,
        view: View,
        settings: &DescriptorSettings,
        seed: u64,
    ) -> Result<Self, Error> {
        Self::fit_to(&Observer::new(set.clone(), view), settings, seed)
    }

    pub(super) fn fit_to(
        observer: &Observer,
        settings: &DescriptorSettings,
        seed: u64,
    ) -> Result<Self, Error> {
        let pool = Pool::draw(observer, seed);
        let units = pool.units(settings.scale);
        let sigma = settings.bandwidth * pool.median_distance(&units);
        let bandwidths = Vec::from_iter(units.iter().map(|unit| unit * sigma));
        let map = match settings.map {
            MapKind::Identity => FittedMap::Identity(pool.scaling(&units, IDENTITY_UNIT.into())),
            MapKind::Fourier => {
                let mut frequencies = vec![0; settings.dim * units.len()];
                let mut phases = vec![0; settings.dim];
                let mut rng = ChaCha8Rng::seed_from_u64(seed);
                fourier::draw(&mut rng, &bandwidths, &mut frequencies, &mut phases);
                FittedMap::Fourier { frequencies, phases }
            }
            MapKind::Nystrom => {
                FittedMap::Nystrom(FittedNystrom::fit(&pool, &bandwidths, settings, seed)?)
            }
        };
        // A kernel map's D values have squares that sum to about 1.
        let typical_entry_inverse =
            if settings.map == MapKind::Identity { 1.0 } else { settings.dim as f32 };
        let regulariser = settings.regulariser / typical_entry_inverse;
        Ok(Self { map, keeps_mean: settings.keeps_mean, regulariser })
    }

    /// The descriptor, borrowing these contents.
    pub fn descriptor(&self) -> Descriptor<'_> {
        let map = match &self.map {
            FittedMap::Identity(scaling) => Map::Identity(scaling.scaling()),
            FittedMap::Fourier { frequencies, phases } => Map::Fourier(Projection {
                weights: Array::new(frequencies),
                biases: Array::new(phases),
            }),
            FittedMap::Nystrom(nystrom) => Map::Nystrom(nystrom.map()),
        };
        Descriptor { map, keeps_mean: self.keeps_mean, regulariser: self.regulariser }
    }
}

//! Fitting a kernel map to the spread of the training frames' features.

use covarium_core::View;
use covarium_core::descriptor::Descriptor;
use covarium_core::map::{IDENTITY_UNIT, Map, MapKind, Projection, fourier};
use covarium_core::model::Array;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::frequencies::{self, Examples, Waves};
use super::nystrom::FittedNystrom;
use super::observer::Observer;
use super::pool::{FittedScaling, Pool};
use super::settings::DescriptorSettings;
use crate::base::error::Error;
use crate::data::folds::{ByFold, Folds};
use crate::data::training_set::TrainingSet;
use crate::io::progress::{Progress, Task};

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
    Fourier(Waves),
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
                FittedMap::Fourier(Waves { frequencies, phases })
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

    /// For each fold, this descriptor with its frequencies fitted to the labels that the fold
    /// trains on. Only a Fourier map has any.
    pub(super) fn fit_frequencies(
        self,
        observer: &Observer,
        folds: &Folds,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<ByFold<Self>, Error> {
        let FittedMap::Fourier(start) = &self.map else { return Ok(ByFold::shared(self)) };
        let examples = Examples::new(observer, folds, start.phases.len(), seed, progress)?;
        let regulariser = self.regulariser * start.phases.len() as f32 / 2.0;
        let fits = if examples.has_held_out() { folds.count + 1 } else { 1 };
        let steps = fits * frequencies::steps(&examples);
        let task = Task::start(progress, "Fitting frequencies", Some(steps))?;
        let fit = |fold: usize| {
            let waves = frequencies::fit(start, &examples, fold, regulariser, seed, &task)?;
            Ok(Self { map: FittedMap::Fourier(waves), ..self })
        };
        (0..fits).into_par_iter().map(fit).collect::<Result<Vec<_>, _>>().map(ByFold::from)
    }

    /// The descriptor, borrowing these contents.
    pub fn descriptor(&self) -> Descriptor<'_> {
        let map = match &self.map {
            FittedMap::Identity(scaling) => Map::Identity(scaling.scaling()),
            FittedMap::Fourier(Waves { frequencies, phases }) => Map::Fourier(Projection {
                weights: Array::new(frequencies),
                biases: Array::new(phases),
            }),
            FittedMap::Nystrom(nystrom) => Map::Nystrom(nystrom.map()),
        };
        Descriptor { map, keeps_mean: self.keeps_mean, regulariser: self.regulariser }
    }
}

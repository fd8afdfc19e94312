//! The whole way from feature vectors to an embedding, fitted in one place.

use covarium_core::classifier::Coordinates;
use covarium_core::descriptor::Descriptor;
use covarium_core::model::Array;
use covarium_core::spd::{self, Matrix};
use rayon::prelude::*;

use super::map::FittedDescriptor;
use super::observer::Observer;
use super::settings::{DescriptorSettings, Embedding, Frequencies};
use super::whitener::{MEAN_MATRICES, Whitener};
use crate::base::error::Error;
use crate::base::subsample::thin;
use crate::data::folds::{ByFold, Folds};
use crate::io::progress::Progress;

/// Turns observations into matrices, and matrices into embeddings. It borrows from a
/// [`FittedDescriber`] or from a model.
#[derive(Clone, Copy)]
pub struct Describer<'a> {
    pub descriptor: Descriptor<'a>,
    pub coordinates: Coordinates<'a>,
}

impl Describer<'_> {
    pub fn embed(&self, matrix: Vec<f32>) -> Vec<i16> {
        embed(self.coordinates, matrix)
    }
}

/// The contents of a [`Describer`].
pub struct FittedDescriber {
    descriptor: FittedDescriptor,
    /// The upper triangle of the whitener that log-Cholesky coordinates need.
    whitener: Option<Vec<f32>>,
}

impl FittedDescriber {
    /// Fits the map to the observer's features, and then the whitener to the matrices.
    pub fn fit(
        observer: &Observer,
        settings: &DescriptorSettings,
        seed: u64,
    ) -> Result<Self, Error> {
        Self::with_whitener(FittedDescriptor::fit_to(observer, settings, seed)?, observer, settings)
    }

    /// Like [`fit`](Self::fit), but the frequencies are also fitted to the labels, if the settings
    /// say so. Each fold then has its own, which have not seen the examples that it holds out.
    pub fn fit_to_folds(
        observer: &Observer,
        folds: &Folds,
        settings: &DescriptorSettings,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<ByFold<Self>, Error> {
        let random = FittedDescriptor::fit_to(observer, settings, seed)?;
        let descriptors = match settings.frequencies {
            Frequencies::Random => ByFold::shared(random),
            Frequencies::Fitted => random.fit_frequencies(observer, folds, seed, progress)?,
        };
        let describer = |it: &FittedDescriptor| Self::with_whitener(it.clone(), observer, settings);
        descriptors.iter().map(describer).collect::<Result<Vec<_>, _>>().map(ByFold::from)
    }

    fn with_whitener(
        descriptor: FittedDescriptor,
        observer: &Observer,
        settings: &DescriptorSettings,
    ) -> Result<Self, Error> {
        if settings.embedding == Embedding::Log {
            return Ok(Self { descriptor, whitener: None });
        }
        let describe = |index: usize| {
            let cell = index % observer.view.cells.area();
            observer.observe(index).describe(descriptor.descriptor(), cell)
        };
        let examples = Vec::from_iter(thin(observer.set.count(), MEAN_MATRICES));
        let matrices: Vec<_> = examples.into_par_iter().map(describe).collect::<Result<_, _>>()?;
        Ok(Self { whitener: Some(Whitener::fit(&matrices)?.upper()), descriptor })
    }

    pub fn describer(&self) -> Describer<'_> {
        let coordinates = match &self.whitener {
            Some(whitener) => Coordinates::LogCholesky { whitener: Array::new(whitener) },
            None => Coordinates::Logarithm,
        };
        Describer { descriptor: self.descriptor.descriptor(), coordinates }
    }
}

/// The vector that CDL classifies, before it is recentred.
pub fn embed(coordinates: Coordinates, mut matrix: Vec<f32>) -> Vec<i16> {
    let mut matrix = Matrix::new(&mut matrix);
    let mut scratch = vec![0.0; Coordinates::scratch_len(matrix.order())];
    let mut embedding = vec![0; spd::triangle_len(matrix.order())];
    coordinates.embed(&mut matrix, &mut scratch, &mut embedding);
    embedding
}

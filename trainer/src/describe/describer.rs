//! The whole way from feature vectors to an embedding, fitted in one place.

use covarium_core::classifier::Coordinates;
use covarium_core::descriptor::Descriptor;
use covarium_core::model::Array;
use covarium_core::spd::{self, Matrix};
use rayon::prelude::*;

use super::map::FittedDescriptor;
use super::observer::{Described, Observer};
use super::settings::{DescriptorSettings, Embedding};
use super::whitener::{MEAN_MATRICES, Whitener};
use crate::base::error::Error;
use crate::base::subsample::thin;
use crate::io::progress::Progress;

/// Turns observations into matrices, and matrices into embeddings. It borrows from a
/// [`FittedDescriber`] or from a model.
#[derive(Clone, Copy)]
pub struct Describer<'a> {
    pub descriptor: Descriptor<'a>,
    pub coordinates: Coordinates<'a>,
}

impl Describer<'_> {
    /// The embeddings of `cells` cells of each of the observer's examples.
    pub fn embed_all(
        &self,
        observer: &Observer,
        cells: usize,
        progress: &dyn Progress,
    ) -> Result<Described<Vec<i16>>, Error> {
        observer.describe_all(self.descriptor, cells, |matrix| self.embed(matrix), progress)
    }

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
        let descriptor = FittedDescriptor::fit_to(observer, settings, seed)?;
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

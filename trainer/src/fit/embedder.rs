//! Fitting the coordinates in which CDL sees a matrix.

use covarium_core::classifier::{ClassifierKind, Coordinates};
use covarium_core::model::Array;
use rayon::prelude::*;

use super::FittedDescriptor;
use super::whitener::{SAMPLE, Whitener};
use crate::observer::Observer;
use crate::{Embedding, Error, Recipe, stages};

/// The contents of [`Coordinates`]: a whitener, or none for the logarithm.
#[derive(Clone, Debug)]
pub struct Embedder(Option<Vec<f32>>);

impl Embedder {
    pub fn fit(
        observer: &Observer,
        recipe: &Recipe,
        fitted: &FittedDescriptor,
    ) -> Result<Self, Error> {
        if recipe.embedding == Embedding::Log || recipe.classifier != ClassifierKind::Cdl {
            return Ok(Self(None));
        }
        let count = observer.set.count();
        let sample = (0..count).into_par_iter().step_by(count.div_ceil(SAMPLE));
        let matrices: Result<Vec<_>, _> = sample
            .map(|index| {
                observer
                    .observe(index)
                    .describe(fitted.descriptor(), index % observer.view.cells.area())
            })
            .collect();
        Ok(Self(Some(Whitener::fit(&matrices?)?.upper())))
    }

    pub fn coordinates(&self) -> Coordinates<'_> {
        self.0.as_ref().map_or(Coordinates::Logarithm, |whitener| Coordinates::LogCholesky {
            whitener: Array::new(whitener),
        })
    }

    pub fn embed(&self, matrix: Vec<f32>) -> Vec<i16> {
        stages::embed(self.coordinates(), matrix)
    }
}

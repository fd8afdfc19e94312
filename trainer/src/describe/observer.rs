//! A training set's frames, seen through one view.

use std::borrow::Cow;

use covarium_core::View;
use covarium_core::descriptor::Descriptor;
use rayon::prelude::*;

use super::observations::Observations;
use crate::base::error::Error;
use crate::data::training_set::TrainingSet;
use crate::io::progress::{Progress, map_parallel};

/// The most feature vectors that are kept in memory.
const MAX_CACHED_SAMPLES: usize = 8_000_000;

/// Extracts the features of a set's frames and augmented images.
pub struct Observer {
    pub set: TrainingSet,
    pub view: View,
    /// Empty, or the observations of every example.
    cache: Vec<Observations>,
}

/// What was made of every example's matrices.
pub struct Described<T> {
    /// One for each cell that was taken, example after example.
    pub values: Vec<T>,
    /// The least contrast among the frames, leaving out augmented images.
    pub min_contrast: u16,
}

impl Observer {
    /// Extracts features whenever they are needed, so that memory does not grow with the set.
    pub fn new(set: TrainingSet, view: View) -> Self {
        Self { set, view, cache: Vec::new() }
    }

    /// Extracts features once, unless there are too many, for a set that many settings are tried on.
    pub fn caching(set: TrainingSet, view: View) -> Self {
        let mut observer = Self::new(set, view);
        if observer.set.count() * view.samples.area() <= MAX_CACHED_SAMPLES {
            let examples = (0..observer.set.count()).into_par_iter();
            observer.cache = examples.map(|index| observer.observe(index).into_owned()).collect();
        }
        observer
    }

    pub fn observe(&self, index: usize) -> Cow<'_, Observations> {
        let extract = || Cow::Owned(Observations::new(&self.view, &self.set.pixels(index)));
        self.cache.get(index).map_or_else(extract, Cow::Borrowed)
    }

    /// How many cells to take of each example: all of them, unless that makes over `max` in all.
    pub fn cells_taken(&self, max: usize) -> usize {
        (max / self.set.count()).clamp(1, self.view.cells.area())
    }

    /// Describes `cells` cells of each example, and keeps what `convert` makes of each matrix.
    pub fn describe_all<T: Send>(
        &self,
        descriptor: Descriptor,
        cells: usize,
        convert: impl Fn(Vec<f32>) -> T + Sync,
        progress: &dyn Progress,
    ) -> Result<Described<T>, Error> {
        self.map_cells(cells, |it, cell| it.describe(descriptor, cell).map(&convert), progress)
    }

    /// What `convert` makes of `cells` cells of each example. Where that is not all of a grid, each
    /// example goes on from the cell where the last stopped.
    pub fn map_cells<T: Send>(
        &self,
        cells: usize,
        convert: impl Fn(&Observations, usize) -> Result<T, Error> + Sync,
        progress: &dyn Progress,
    ) -> Result<Described<T>, Error> {
        let describe = |index: usize| {
            let observations = self.observe(index);
            let taken = (index * cells..(index + 1) * cells).map(|it| it % self.view.cells.area());
            let values = taken.map(|cell| convert(&observations, cell));
            let is_augmented = self.set.examples[index].is_augmented();
            Ok(Described {
                values: values.collect::<Result<_, _>>()?,
                min_contrast: if is_augmented { u16::MAX } else { observations.contrast },
            })
        };
        let examples = map_parallel(progress, "Describing frames", 0..self.set.count(), describe)?;
        Ok(Described {
            min_contrast: examples.iter().map(|example| example.min_contrast).min().unwrap_or(0),
            values: examples.into_iter().flat_map(|example| example.values).collect(),
        })
    }
}

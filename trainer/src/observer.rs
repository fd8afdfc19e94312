//! A training set's frames, seen through one view.

use std::borrow::Cow;

use covarium_core::View;
use covarium_core::descriptor::Descriptor;
use rayon::prelude::*;

use crate::stages::Observations;
use crate::{Error, Progress, TrainingSet};

const MOST_KEPT_SAMPLES: usize = 8_000_000;

pub struct Observer {
    pub set: TrainingSet,
    pub view: View,
    /// Empty, or the observations of every frame.
    kept: Vec<Observations>,
}

impl Observer {
    /// Extracts features whenever they are needed, so that memory does not grow with the set.
    pub fn new(set: TrainingSet, view: View) -> Self {
        Self { set, view, kept: Vec::new() }
    }

    /// Extracts them once, unless there are too many, for a set that many settings are tried on.
    pub fn keeping(set: TrainingSet, view: View) -> Self {
        let fresh = Self::new(set, view);
        if fresh.set.count() * view.samples.area() > MOST_KEPT_SAMPLES {
            return fresh;
        }
        Self {
            kept: (0..fresh.set.count())
                .into_par_iter()
                .map(|index| fresh.observe(index).into_owned())
                .collect(),
            ..fresh
        }
    }

    pub fn observe(&self, index: usize) -> Cow<'_, Observations> {
        let extract = || {
            Cow::Owned(Observations::new(&self.view, &self.set.pixels(&self.set.examples[index])))
        };
        self.kept.get(index).map_or_else(extract, Cow::Borrowed)
    }

    /// The cells of each frame that are described: all of them, unless that would make over `most`.
    pub fn cells_taken(&self, most: usize) -> usize {
        (most / self.set.count()).clamp(1, self.view.cells.area())
    }

    /// What `keep` makes of the matrices of this many cells of each frame, and the least contrast
    /// among the frames that are no copies.
    pub fn describe_all<T: Send>(
        &self,
        descriptor: Descriptor,
        cells: usize,
        keep: impl Fn(Vec<f32>) -> T + Sync,
        progress: &Progress,
    ) -> Result<(Vec<T>, u16), Error> {
        let described =
            progress.map("Describing frames", &Vec::from_iter(0..self.set.count()), |&index| {
                let observations = self.observe(index);
                let contrast = if self.set.examples[index].is_copy() {
                    u16::MAX
                } else {
                    observations.contrast
                };
                let describe = |cell: usize| {
                    observations.describe(descriptor, cell % self.view.cells.area()).map(&keep)
                };
                Ok((
                    (index * cells..(index + 1) * cells)
                        .map(describe)
                        .collect::<Result<Vec<_>, _>>()?,
                    contrast,
                ))
            })?;
        let contrast = described.iter().map(|(_, contrast)| *contrast).min().unwrap_or(0);
        Ok((described.into_iter().flat_map(|(kept, _)| kept).collect(), contrast))
    }
}

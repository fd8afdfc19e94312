//! A whole frame's cycles, put together from those of its stages.

use std::ops::Range;

use covarium_core::features::{BLOCK, sample_position};
use covarium_core::pixels::Framer;
use covarium_core::{Camera, Size, Window};

use super::classifier;
use super::constants::{Constant, Constants};
use super::descriptor::{block_cycles, feature_cycles, history_cycles};
use super::dimensions::Dimensions;
use super::pixels::Framing;
use crate::base::error::Error;

/// A frame's work in cycles, grouped by when it falls due. Sizes are as the sensor sees them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Work {
    pub sensor_rows: usize,
    /// The part of the camera's frame that is used.
    pub window: Window,
    /// The size of the model's frame.
    pub frame: Size,
    pub samples: Size,
    pub cells: Size,
    /// The rows below a sample that its filters need.
    pub reach: usize,
    pub shrinks: bool,
    pub per_sensor_row: f64,
    pub per_window_row: f64,
    pub per_model_row: f64,
    /// For each of the model's rows that a filter reaches.
    pub per_reached_row: f64,
    pub per_sample_row: f64,
    pub per_block: f64,
    /// Without a grid, the frame is the only cell.
    pub per_cell: f64,
    pub per_distance: f64,
}

impl Work {
    pub fn new(
        dimensions: &Dimensions,
        camera: &Camera,
        constants: &Constants,
    ) -> Result<Self, Error> {
        let view = &dimensions.header.view;
        let framer = Framer::new(view, camera)?;
        let window = framer.used();
        let [frame, samples, cells] =
            [view.size, view.samples, view.cells].map(|size| camera.orientation().turn(size));
        let framing = Framing {
            format: camera.format(),
            colour: view.colour,
            shrinks: framer.shrinks(),
            bins: framer.bins(),
            window: Size::new(window.width, window.height),
            frame,
        };
        let rows = framing.cycles(constants);
        let per_sample_row_of_cell =
            feature_cycles(view, frame.width / cells.width, samples.width / cells.width, constants);
        let answer = classifier::cycles(dimensions, constants);
        Ok(Self {
            sensor_rows: camera.size().height.into(),
            window,
            frame,
            samples,
            cells,
            reach: view.features.reach(),
            shrinks: framing.shrinks,
            per_sensor_row: constants[Constant::SensorRow],
            per_window_row: rows.per_window_row,
            per_model_row: rows.per_model_row,
            per_reached_row: framing.brightness(constants)
                + history_cycles(view.features, frame, constants),
            per_sample_row: f64::from(cells.width) * per_sample_row_of_cell,
            per_block: block_cycles(&dimensions.header.descriptor, constants),
            per_cell: answer.per_cell,
            per_distance: answer.per_distance,
        })
    }

    /// The frame's row on which a row of samples lies.
    pub fn position_of(&self, sample_row: usize) -> usize {
        sample_position(sample_row, self.samples.height.into(), self.frame.height.into())
    }

    /// For each row of samples, the frame's rows that its filters are the first to reach.
    pub fn reached_rows(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.samples.height.into()).scan(0, |end, sample_row| {
            let position = self.position_of(sample_row);
            let start = position.saturating_sub(self.reach).max(*end);
            *end = (position + self.reach + 1).min(self.frame.height.into());
            Some(start..*end)
        })
    }

    /// The cycles of a frame that takes this many AIRM distances.
    pub fn total(&self, distances: f64) -> f64 {
        let blocks_in_cell = (self.samples.area() / self.cells.area()).div_ceil(BLOCK);
        self.sensor_rows as f64 * self.per_sensor_row
            + f64::from(self.window.height) * self.per_window_row
            + f64::from(self.frame.height) * self.per_model_row
            + self.reached_rows().map(|rows| rows.len()).sum::<usize>() as f64
                * self.per_reached_row
            + f64::from(self.samples.height) * self.per_sample_row
            + self.cells.area() as f64 * (blocks_in_cell as f64 * self.per_block + self.per_cell)
            + distances * self.per_distance
    }
}

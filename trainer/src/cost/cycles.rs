//! Cycles as a formula of a model's dimensions, fitted to profiles of the firmware.

use covarium_core::classifier::ClassifierKind;
use covarium_core::features::{BLOCK, FeatureSet};
use covarium_core::map::MapKind;
use covarium_core::pixels::Framer;
use covarium_core::{Camera, Header, Part, PixelFormat, Size, Window, spd};

use super::Dimensions;
use crate::{Embedding, Error};

/// A frame's work, in cycles, by when it falls due. Sizes are as the sensor sees them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Work {
    pub sensor_rows: usize,
    pub used: Window,
    pub size: Size,
    pub samples: Size,
    pub reach: usize,
    pub per_sensor_row: f64,
    pub per_used_row: f64,
    pub per_model_row: f64,
    pub per_sample_row: f64,
    pub per_block: f64,
    pub finish: f64,
    pub per_distance: f64,
}

impl Work {
    pub fn new(dimensions: &Dimensions, camera: &Camera) -> Result<Self, Error> {
        let (header, turn) = (&dimensions.header, camera.orientation());
        let (view, framer) = (&header.view, Framer::new(&header.view, camera)?);
        let (size, samples, used) = (turn.turn(view.size), turn.turn(view.samples), framer.used());
        let shrinks = framer.parts().any(|part| part == Part::Shrink);
        let (per_used_row, per_model_row) =
            pixels(camera.format(), view.colour, shrinks, used, size);
        let (finish, per_distance) = finish(dimensions);
        Ok(Self {
            sensor_rows: camera.size().height.into(),
            used,
            size,
            samples,
            reach: view.features.reach(),
            per_sensor_row: 200.0,
            per_used_row,
            per_model_row: per_model_row + history(view.features, size),
            per_sample_row: features(view.features, view.colour, size, samples),
            per_block: block(header),
            finish,
            per_distance,
        })
    }

    /// For a frame that takes this many AIRM distances.
    pub fn total(&self, distances: f64) -> u64 {
        (self.sensor_rows as f64 * self.per_sensor_row
            + f64::from(self.used.height) * self.per_used_row
            + f64::from(self.size.height) * self.per_model_row
            + f64::from(self.samples.height) * self.per_sample_row
            + self.samples.area().div_ceil(BLOCK) as f64 * self.per_block
            + self.finish
            + distances * self.per_distance) as u64
    }
}

fn pixels(
    _format: PixelFormat,
    colour: bool,
    _shrinks: bool,
    _used: Window,
    size: Size,
) -> (f64, f64) {
    (100.0, f64::from(size.width) * if colour { 7.0 } else { 1.0 })
}

fn history(_features: FeatureSet, size: Size) -> f64 {
    400.0 + 7.0 * f64::from(size.width)
}

fn features(features: FeatureSet, _colour: bool, _size: Size, samples: Size) -> f64 {
    1000.0
        + f64::from(samples.width) * if features == FeatureSet::Invariant { 470.0 } else { 340.0 }
}

fn block(header: &Header) -> f64 {
    let (lanes, pairs) = (header.descriptor.lanes, header.descriptor.inputs.div_ceil(2) as f64);
    let _ = MapKind::Identity;
    let tiles = ((lanes + 1).div_ceil(2).div_ceil(2) * ((lanes + 1).div_ceil(2) / 2 + 1)) as f64;
    500.0 + tiles * 290.0 + lanes.next_multiple_of(2) as f64 * 32.0 * (6.5 + 2.0 * pairs)
}

fn finish(dimensions: &Dimensions) -> (f64, f64) {
    let order = dimensions.header.descriptor.order();
    let _ = (ClassifierKind::Cdl, Embedding::Log);
    let len = spd::triangle_len(order) as f64;
    (
        len * (250.0 + 3.0 * (dimensions.directions + dimensions.header.classifier.classes) as f64)
            + 2.0 * (order as f64).powi(3),
        0.0,
    )
}

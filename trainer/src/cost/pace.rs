//! Whether a device keeps up with a sensor that does not wait.
//!
//! Most of the work falls on the rows that complete a block of samples, and on the last. Rows that
//! arrive meanwhile must queue.

use covarium_core::features::BLOCK;
use covarium_core::{Camera, Model, Size};

use super::{Dimensions, Work};
use crate::base::error::Error;

/// The cycle estimate's error, allowed for.
const MARGIN: f64 = 1.1;
/// A queue that keeps up repeats itself from the second frame on.
const FRAMES: usize = 3;

/// How fast the processor and the sensor run.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// The processor's cycles a second.
    pub clock: f64,
    /// The sensor's frames a second.
    pub frame_rate: f64,
    /// The share of a frame's period, after its last row, in which the sensor sends nothing.
    pub blanking: f64,
}

/// How a device copes with a [`Timing`].
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Pace {
    /// Whether every frame gets an answer.
    pub keeps_up: bool,
    /// The share of the processor's time that this takes.
    pub load: f64,
    /// The highest frame rate that it could keep up with.
    pub max_fps: f64,
    /// The row buffers that it needs, with the one that the sensor is filling. If it does not keep
    /// up, this is for taking a frame and then skipping those that start while it is busy.
    pub buffered_rows: usize,
    /// Their size.
    pub buffered_bytes: usize,
}

impl Pace {
    /// For a gallery, every frame is taken to be as dear as its [worst](super::Cost::worst_cycles).
    pub fn new(model: &Model, camera: &Camera, timing: Timing) -> Result<Self, Error> {
        let dimensions = Dimensions::of(model);
        let rows = by_row(&Work::new(&dimensions, camera)?, dimensions.effort.most.into());
        let (total, period) = (MARGIN * rows.iter().sum::<f64>(), timing.clock / timing.frame_rate);
        let (keeps_up, row_time) =
            (total <= period, period * (1.0 - timing.blanking) / rows.len() as f64);

        let count = rows.len() * if keeps_up { FRAMES } else { 1 };
        let start_of =
            |row: usize| (row / rows.len()) as f64 * period + (row % rows.len()) as f64 * row_time;
        let (mut done, mut started, mut buffered_rows) = (0.0f64, 0, 0);
        for row in 0..count {
            done = done.max(start_of(row) + row_time) + MARGIN * rows[row % rows.len()];
            while started < count && start_of(started) < done {
                started += 1;
            }
            buffered_rows = buffered_rows.max(started - row);
        }
        Ok(Self {
            keeps_up,
            load: total / period,
            max_fps: timing.clock / total,
            buffered_rows,
            buffered_bytes: buffered_rows * camera.row_bytes(),
        })
    }
}

/// The cycles that each sensor row sets off.
fn by_row(work: &Work, distances: f64) -> Vec<f64> {
    let [top, used, height, columns, sample_rows] = [
        work.used.top,
        work.used.height,
        work.size.height,
        work.samples.width,
        work.samples.height,
    ]
    .map(usize::from);
    let completing = |model_row: usize| top + ((model_row + 1) * used).div_ceil(height) - 1;
    let mut rows = vec![work.per_sensor_row; work.sensor_rows];
    rows[top..][..used].iter_mut().for_each(|cycles| *cycles += work.per_used_row);
    (0..height).for_each(|row| rows[completing(row)] += work.per_model_row);
    let (across, down) =
        (usize::from(work.cells.width), sample_rows / usize::from(work.cells.height));
    let blocks_after = |count: usize| {
        let samples = count * columns / across;
        if count == down { samples.div_ceil(BLOCK) } else { samples / BLOCK }
    };
    for index in 0..sample_rows {
        let due = ((2 * index + 1) * height / (2 * sample_rows) + work.reach).min(height - 1);
        let (blocks, ends_cells) =
            (blocks_after(index % down + 1) - blocks_after(index % down), index % down + 1 == down);
        rows[completing(due)] += work.per_sample_row + (across * blocks) as f64 * work.per_block;
        if ends_cells {
            let row = if work.cells == Size::ONE { work.sensor_rows - 1 } else { completing(due) };
            rows[row] += across as f64 * work.finish + distances * work.per_distance;
        }
    }
    rows
}

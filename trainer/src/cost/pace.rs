//! Whether a device keeps up with a sensor that does not wait.
//!
//! Most of the work falls on the rows that complete a block of samples, and on the last. Rows that
//! arrive meanwhile must queue.

use covarium_core::features::BLOCK;
use covarium_core::{Camera, Model, Size};

use super::constants::Constants;
use super::dimensions::Dimensions;
use super::processor::Core;
use super::work::Work;
use crate::base::error::Error;

/// Estimated cycles are multiplied by this, to allow for their error.
const SAFETY_FACTOR: f64 = 1.1;
/// The frames that are simulated. A queue that keeps up repeats itself from the second on.
const SIMULATED_FRAMES: usize = 3;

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
    /// The share of the processor's time that classifying takes.
    pub load: f64,
    /// The highest frame rate that the device could keep up with.
    pub max_fps: f64,
    /// The row buffers that the device needs, including the one that the sensor is filling. A
    /// device that does not keep up needs them to take one frame, and skips the frames that start
    /// while it is busy.
    pub buffered_rows: usize,
    /// The bytes of those buffers together.
    pub buffered_bytes: usize,
}

impl Pace {
    /// The pace of a Cortex-M4F. For a gallery, every frame is taken to be as slow as the
    /// [worst](super::Cost::worst_cycles).
    pub fn new(model: &Model, camera: &Camera, timing: Timing) -> Result<Self, Error> {
        Self::on(Core::M4, model, camera, timing)
    }

    /// The same for another core.
    pub fn on(core: Core, model: &Model, camera: &Camera, timing: Timing) -> Result<Self, Error> {
        let dimensions = Dimensions::of(model);
        let work = Work::new(&dimensions, camera, &Constants::of(core))?;
        let row_cycles = cycles_by_row(&work, dimensions.effort.most.into());
        let height = row_cycles.len();
        let frame_cycles = SAFETY_FACTOR * row_cycles.iter().sum::<f64>();
        let frame_period = timing.clock / timing.frame_rate;
        let row_period = frame_period * (1.0 - timing.blanking) / height as f64;
        let keeps_up = frame_cycles <= frame_period;

        // All times are in cycles. A row holds a buffer from its start until it has been processed.
        let rows = height * if keeps_up { SIMULATED_FRAMES } else { 1 };
        let start_of =
            |row: usize| (row / height) as f64 * frame_period + (row % height) as f64 * row_period;
        let mut busy_until = 0.0f64;
        let mut rows_started = 0;
        let mut buffered_rows = 0;
        for row in 0..rows {
            let arrival = start_of(row) + row_period;
            busy_until = busy_until.max(arrival) + SAFETY_FACTOR * row_cycles[row % height];
            while rows_started < rows && start_of(rows_started) < busy_until {
                rows_started += 1;
            }
            buffered_rows = buffered_rows.max(rows_started - row);
        }
        Ok(Self {
            keeps_up,
            load: frame_cycles / frame_period,
            max_fps: timing.clock / frame_cycles,
            buffered_rows,
            buffered_bytes: buffered_rows * camera.row_bytes(),
        })
    }
}

/// The cycles of work that the arrival of each sensor row sets off.
fn cycles_by_row(work: &Work, distances: f64) -> Vec<f64> {
    let window_top = usize::from(work.window.top);
    let window_height = usize::from(work.window.height);
    let frame_height = usize::from(work.frame.height);
    let sensor_row_completing = |model_row: usize| {
        window_top + ((model_row + 1) * window_height).div_ceil(frame_height) - 1
    };
    let mut cycles = vec![work.per_sensor_row; work.sensor_rows];
    for row_cycles in &mut cycles[window_top..][..window_height] {
        *row_cycles += work.per_window_row;
    }
    for model_row in 0..frame_height {
        cycles[sensor_row_completing(model_row)] += work.per_model_row;
    }
    for model_row in work.reached_rows().flatten() {
        cycles[sensor_row_completing(model_row)] += work.per_reached_row;
    }

    let sample_rows = usize::from(work.samples.height);
    let cells_across = usize::from(work.cells.width);
    let sample_rows_in_cell = sample_rows / usize::from(work.cells.height);
    // A cell's last block is processed even if it is not full.
    let blocks_after = |rows: usize| {
        let samples = rows * usize::from(work.samples.width) / cells_across;
        if rows == sample_rows_in_cell { samples.div_ceil(BLOCK) } else { samples / BLOCK }
    };
    for sample_row in 0..sample_rows {
        let last_needed = work.position_of(sample_row) + work.reach;
        let due = sensor_row_completing(last_needed.min(frame_height - 1));
        let row_in_cell = sample_row % sample_rows_in_cell;
        let blocks = cells_across * (blocks_after(row_in_cell + 1) - blocks_after(row_in_cell));
        cycles[due] += work.per_sample_row + blocks as f64 * work.per_block;
        if row_in_cell + 1 == sample_rows_in_cell {
            let answer_due = if work.cells == Size::ONE { work.sensor_rows - 1 } else { due };
            cycles[answer_due] +=
                cells_across as f64 * work.per_cell + distances * work.per_distance;
        }
    }
    cycles
}

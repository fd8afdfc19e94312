//! Classifies the camera's frames, one after another. Copy this file and `row_queue.rs`.
//!
//! An interrupt queues each row as the camera delivers it, and the main loop pushes the rows into
//! the pipeline. No whole frame is ever stored, and nothing is allocated.

#![no_std]
#![no_main]

mod paced_sensor;

use covarium_core::{Model, Pipeline, Smoother};
use firmware_example::camera::Sensor;
use firmware_example::console::{halt, label_text};
use firmware_example::startup::{entry, model_region};
use semihosting::{print, println};

/// The pipeline's working memory. `covarium inspect` says how much a model needs, and any model
/// that needs no more than this runs without a rebuild.
const WORKSPACE_BYTES: usize = if cfg!(board = "microbit") { 10 * 1024 } else { 48 * 1024 };
/// A frame whose novelty is above this is unknown. Lower it to accept fewer unfamiliar frames, or
/// raise it to reject fewer ordinary ones.
const MAX_NOVELTY: f32 = 1.0;

#[entry]
fn main() -> ! {
    let mut workspace = [0; WORKSPACE_BYTES];
    let sensor = Sensor::start().unwrap_or_else(halt);
    let camera = sensor.camera();
    // The model is checked once, and is then read in place from flash.
    let model = Model::load(model_region()).unwrap_or_else(halt);
    let mut pipeline = Pipeline::new(&model, &camera, &mut workspace).unwrap_or_else(halt);
    let mut rows = paced_sensor::start(sensor).unwrap_or_else(halt);
    // The smoother keeps a single odd frame from changing the label.
    let mut smoother = Smoother::new();

    loop {
        // A row's error can be ignored here, because `finish` reports it for the frame.
        let push = |row: &[u8]| _ = pipeline.push_row(row);
        if let Err(overrun) = rows.capture(camera.size().height, push, paced_sensor::wait) {
            // Some rows were lost, so discard those that were pushed.
            pipeline.restart();
            println!("frame dropped: {overrun}");
            continue;
        }
        let prediction = match pipeline.finish() {
            Ok(prediction) => prediction.with_max_novelty(MAX_NOVELTY),
            Err(error) => {
                println!("frame dropped: {error}");
                continue;
            }
        };
        let percent = (100.0 * prediction.best_guess().confidence) as u32;
        let steady_label = smoother.update(prediction.label());
        print!(
            "{} ({percent}%), steadily {}",
            label_text(prediction.label()),
            label_text(steady_label)
        );
        // A model with a grid also has a label for each cell.
        for cell in pipeline.cells() {
            print!(" [{}]", label_text(cell.with_max_novelty(MAX_NOVELTY).label()));
        }
        println!();
    }
}

//! Says what the camera sees, frame after frame. This is the file to copy, with `row_queue.rs`.

#![no_std]
#![no_main]

mod paced_sensor;

use covarium_core::{Model, Pipeline, Smoother};
use firmware_example::camera::Sensor;
use firmware_example::console::{halt, name};
use firmware_example::startup::{entry, model_region};
use semihosting::{print, println};

/// Any model that needs no more runs here without a rebuild. `covarium inspect` gives the need.
const WORKSPACE_BYTES: usize = if cfg!(board = "microbit") { 10 * 1024 } else { 48 * 1024 };
/// Lower this to let fewer strange frames pass, or raise it to reject fewer ordinary ones.
const MAX_NOVELTY: f32 = 1.0;

#[entry]
fn main() -> ! {
    let mut workspace = [0; WORKSPACE_BYTES];
    let sensor = Sensor::start().unwrap_or_else(halt);
    let camera = sensor.camera();
    let model = Model::load(model_region()).unwrap_or_else(halt);
    let mut pipeline = Pipeline::new(&model, &camera, &mut workspace).unwrap_or_else(halt);
    let (mut rows, mut smoother) =
        (paced_sensor::start(sensor).unwrap_or_else(halt), Smoother::new());

    loop {
        // A bad row fails its frame, and `finish` says why.
        let push = |row: &[u8]| _ = pipeline.push_row(row);
        if let Err(overrun) = rows.capture(camera.size().height, push, paced_sensor::wait) {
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
        let steady = smoother.update(prediction.label());
        print!("{} ({percent}%), steadily {}", name(prediction.label()), name(steady));
        // A model with a grid also says where.
        for cell in pipeline.cells() {
            print!(" [{}]", name(cell.with_max_novelty(MAX_NOVELTY).label()));
        }
        println!();
    }
}

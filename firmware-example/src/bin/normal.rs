//! Learns what is normal from the first frames that it sees, with no trained model, and then says
//! which frames are not.

#![no_std]
#![no_main]

use covarium_core::normal::{LEAST_FRAMES, NormalLearner};
use covarium_core::{Pipeline, Size};
use firmware_example::camera::Sensor;
use firmware_example::console::{halt, label_text};
use firmware_example::startup::entry;
use rand_pcg::Pcg32;
use semihosting::println;

/// The pipeline's working memory.
const WORKSPACE_BYTES: usize = 16 * 1024;
/// The model's frame is at most this wide and high. A larger camera's frames are shrunk.
const MAX_SIDE: u16 = 96;

#[entry]
fn main() -> ! {
    let mut workspace = [0; WORKSPACE_BYTES];
    let mut sensor = Sensor::start().unwrap_or_else(halt);
    let camera = sensor.camera();
    let size = Size::new(camera.size().width.min(MAX_SIDE), camera.size().height.min(MAX_SIDE));
    // The learner draws a random map. Any generator and any seed will do.
    let mut learner = NormalLearner::new(&mut Pcg32::new(1, 1), size, camera.format().has_colour())
        .unwrap_or_else(halt);
    while learner.frames() < LEAST_FRAMES {
        let learnt = learner.learn(&camera, &mut workspace, |pipeline| {
            sensor.capture(|row| _ = pipeline.push_row(row));
            Ok(())
        });
        if let Err(error) = learnt {
            println!("frame dropped: {error}");
        }
    }

    // The model has one class, so a frame is either normal or unknown.
    let model = learner.model().unwrap_or_else(halt);
    let mut pipeline = Pipeline::new(&model, &camera, &mut workspace).unwrap_or_else(halt);
    loop {
        sensor.capture(|row| _ = pipeline.push_row(row));
        println!("{}", label_text(pipeline.finish().unwrap_or_else(halt).label()));
    }
}

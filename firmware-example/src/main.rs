//! Says what the camera sees, frame after frame. This is the file to copy.

#![no_std]
#![no_main]

use core::fmt::Display;

use covarium_core::{Model, Pipeline};
use firmware_example::camera::{MAX_ROW, Sensor};
use firmware_example::startup::{entry, model_region};
use semihosting::{println, process};

/// Any model that needs no more runs here without a rebuild. `covarium inspect` gives the need.
const WORKSPACE_BYTES: usize = if cfg!(board = "microbit") { 10 * 1024 } else { 16 * 1024 };

#[entry]
fn main() -> ! {
    let mut workspace = [0; WORKSPACE_BYTES];
    let mut dma_buffer = [0; MAX_ROW];

    let mut sensor = Sensor::start().unwrap_or_else(halt);
    let model = Model::load(model_region()).unwrap_or_else(halt);
    let mut pipeline = Pipeline::new(&model, &sensor.camera(), &mut workspace).unwrap_or_else(halt);

    loop {
        for _ in 0..sensor.camera().size().height {
            let Some(row) = sensor.next_row(&mut dma_buffer) else { process::exit(0) };
            // A bad row fails its frame, and `finish` says why.
            let _ = pipeline.push_row(row);
        }
        match pipeline.finish() {
            Ok(prediction) => match prediction.label() {
                Some(label) => {
                    println!("{label} ({}%)", (100.0 * prediction.best_guess().confidence) as u32)
                }
                None => println!("unknown"),
            },
            Err(error) => println!("frame dropped: {error}"),
        }
    }
}

fn halt<T>(error: impl Display) -> T {
    println!("error: {error}");
    process::exit(1)
}

//! Learns a class from the first frames that it sees, and keeps it through a restart.

#![no_std]
#![no_main]

use covarium_core::enrol::{FlashStore, buffer_size};
use covarium_core::{Model, Pipeline};
use firmware_example::camera::Sensor;
use firmware_example::console::{halt, name};
use firmware_example::startup::{entry, model_region};
use firmware_example::storage::{self, Storage};
use semihosting::println;

const WORKSPACE_BYTES: usize = if cfg!(board = "microbit") { 10 * 1024 } else { 48 * 1024 };
const EXAMPLES: usize = 5;

#[entry]
fn main() -> ! {
    let (mut workspace, mut classes) =
        ([0; WORKSPACE_BYTES], [0; buffer_size(4, 4 * EXAMPLES, 16)]);
    let mut sensor = Sensor::start().unwrap_or_else(halt);
    let model = Model::load(model_region()).unwrap_or_else(halt);
    let mut pipeline = Pipeline::new(&model, &sensor.camera(), &mut workspace).unwrap_or_else(halt);
    let mut next_frame = || {
        sensor.capture(|row| _ = pipeline.push_row(row));
        pipeline.finish().unwrap_or_else(halt)
    };

    let flash = Storage::open().unwrap_or_else(halt);
    let mut store = FlashStore::new(flash, 0..storage::BYTES).unwrap_or_else(halt);
    let mut enrolment = store.load(&model, &mut classes).unwrap_or_else(halt);
    // A product would wait for a button here.
    if enrolment.enrolled().is_empty() {
        for _ in 0..EXAMPLES {
            enrolment.learn("new", &next_frame()).unwrap_or_else(halt);
        }
        store.save(&enrolment).unwrap_or_else(halt);
        println!("enrolled");
    }
    loop {
        println!("{}", name(enrolment.revise(next_frame()).label()));
    }
}

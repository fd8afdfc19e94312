//! Learns a class from the first frames that it sees, and keeps it through a restart.

#![no_std]
#![no_main]

use covarium_core::enrol::{FlashStore, buffer_size};
use covarium_core::{Model, Pipeline};
use firmware_example::camera::Sensor;
use firmware_example::console::{halt, label_text};
use firmware_example::startup::{entry, model_region};
use firmware_example::storage::{self, Storage};
use semihosting::println;

/// The pipeline's working memory. `covarium inspect` says how much a model needs.
const WORKSPACE_BYTES: usize = if cfg!(board = "microbit") { 10 * 1024 } else { 48 * 1024 };
/// The frames that a new class is learnt from.
const EXAMPLES: usize = 5;
const MAX_CLASSES: usize = 4;
const MAX_LABEL_BYTES: usize = 16;
/// The memory that holds the enrolled classes while the program runs.
const ENROLMENT_BYTES: usize = buffer_size(MAX_CLASSES, MAX_CLASSES * EXAMPLES, MAX_LABEL_BYTES);

#[entry]
fn main() -> ! {
    let mut workspace = [0; WORKSPACE_BYTES];
    let mut enrolment_buffer = [0; ENROLMENT_BYTES];
    let mut sensor = Sensor::start().unwrap_or_else(halt);
    let model = Model::load(model_region()).unwrap_or_else(halt);
    let mut pipeline = Pipeline::new(&model, &sensor.camera(), &mut workspace).unwrap_or_else(halt);
    let mut next_frame = || {
        sensor.capture(|row| _ = pipeline.push_row(row));
        pipeline.finish().unwrap_or_else(halt)
    };

    // Restore the classes that were enrolled before the last restart.
    let flash = Storage::open().unwrap_or_else(halt);
    let mut store = FlashStore::new(flash, 0..storage::BYTES).unwrap_or_else(halt);
    let mut enrolment = store.load(&model, &mut enrolment_buffer).unwrap_or_else(halt);
    // A product would wait for a button here.
    if enrolment.enrolled().is_empty() {
        for _ in 0..EXAMPLES {
            enrolment.learn("new", &next_frame()).unwrap_or_else(halt);
        }
        store.save(&enrolment).unwrap_or_else(halt);
        println!("enrolled");
    }
    loop {
        // `revise` lets the enrolled classes compete with the trained ones.
        println!("{}", label_text(enrolment.revise(next_frame()).label()));
    }
}

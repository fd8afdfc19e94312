//! The smallest useful firmware: it loads a model from flash, classifies one frame and
//! exits with the class's number. Its size and its symbols show what the library itself links in.

#![no_std]
#![no_main]

use core::hint::black_box;

use covarium_core::{Camera, Model, Pipeline, PixelFormat};
use firmware_example::startup::{entry, model_region};

#[entry]
fn main() -> ! {
    semihosting::process::exit(classify().map_or(255, |class| class as i32))
}

fn classify() -> Option<usize> {
    let mut workspace = [0; 10 * 1024];
    let dma_buffer = [0; 96];
    // `black_box` keeps the optimiser from specialising the library for this camera and these rows.
    let camera = black_box(Camera::new(PixelFormat::Grey8, 96, 96));
    // Borrowing each result where it is returned avoids copying it on the stack.
    let Ok(model) = &Model::load(model_region()) else { return None };
    let Ok(pipeline) = &mut Pipeline::new(model, &camera, &mut workspace) else { return None };
    for _ in 0..96 {
        pipeline.push_row(black_box(&dma_buffer)).ok()?;
    }
    pipeline.finish().ok()?.class()
}

//! The example's loop, with its time and stack measured, for `cargo xtask qemu`.
//!
//! It writes `results.bin`, in 32-bit words. Each frame gives its clock ticks, and then the
//! [words of its answer](answer) and of each cell's. The last word is the bytes of stack used.
//! The byte in `offset.bin` moves the model, the rows and the workspace off their alignment.

#![no_std]
#![no_main]

mod answer;
mod clock;
mod startup;

use core::hint::black_box;

use covarium_core::{Model, Pipeline, Prediction, workspace_size};
use firmware_example::camera::{MAX_ROW_BYTES, Sensor};
use firmware_example::startup::{entry, model_region};
use semihosting::fs::File;
use semihosting::io::{Read, Write};
use semihosting::process;

/// Room for the workspace of any model that the board can run.
const MEMORY_BYTES: usize = if cfg!(board = "microbit") { 11 * 1024 } else { 3 * 1024 * 1024 };

#[entry]
fn main() -> ! {
    process::exit(if measure().is_some() { 0 } else { 1 })
}

fn measure() -> Option<()> {
    // Not zeros, so that a stage that relies on a cleared workspace gives a wrong answer.
    let mut memory = [0xA5; MEMORY_BYTES];
    let mut dma_buffer = [0; MAX_ROW_BYTES + 8];
    let mut offset = [0];
    File::open(c"offset.bin").ok()?.read_exact(&mut offset).ok()?;
    let offset = usize::from(offset[0] % 8);
    let mut sensor = Sensor::start().ok()?;
    let mut results = File::create(c"results.bin").ok()?;
    clock::start();

    let (finished, stack_bytes) = startup::stack_used_by(|| {
        run(
            model_region().get(offset..)?,
            memory.get_mut(offset..)?,
            dma_buffer.get_mut(offset..)?,
            &mut sensor,
            &mut results,
        )
    });
    finished?;
    write(&mut results, stack_bytes as u32)
}

#[inline(never)]
fn run(
    flash: &[u8],
    memory: &mut [u8],
    dma_buffer: &mut [u8],
    sensor: &mut Sensor,
    results: &mut File,
) -> Option<()> {
    // Borrowing each result where it is returned avoids copying it on the stack.
    let Ok(model) = &Model::load(flash) else { return None };
    let camera = sensor.camera();
    let workspace = memory.get_mut(..workspace_size(model.header(), &camera).ok()?)?;
    let Ok(pipeline) = &mut Pipeline::new(model, &camera, workspace) else { return None };
    loop {
        let start = clock::ticks();
        for _ in 0..camera.size().height {
            let Some(row) = sensor.next_row(dma_buffer) else { return Some(()) };
            pipeline.push_row(row).ok()?;
        }
        let Ok(prediction) = &pipeline.finish() else { return None };
        // Cells are answered on demand, so ask for them before the clock is read.
        pipeline.cells().for_each(|cell| _ = black_box(&cell));
        write(results, clock::ticks().wrapping_sub(start))?;
        write_answer(results, prediction)?;
        pipeline.cells().try_for_each(|cell| write_answer(results, &cell))?;
    }
}

#[inline(never)]
fn write_answer(results: &mut File, prediction: &Prediction) -> Option<()> {
    answer::write_words(prediction, |word| write(results, word))
}

fn write(results: &mut File, word: u32) -> Option<()> {
    results.write_all(&word.to_le_bytes()).ok()
}

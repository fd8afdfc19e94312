//! The example's loop with instruments on it, for `cargo xtask qemu`.
//!
//! It writes `results.bin`, in 32-bit words. For each frame: clock ticks, and then for the frame
//! and each cell the novelty, and a class and a confidence for each guess. At the end: bytes of
//! stack. The byte in `offset.bin` moves the model, the rows and the workspace off their alignment.

#![no_std]
#![no_main]

mod clock;
mod startup;

use core::hint::black_box;

use covarium_core::{Model, Pipeline, Prediction, workspace_size};
use firmware_example::camera::{MAX_ROW, Sensor};
use firmware_example::startup::{entry, model_region};
use semihosting::fs::File;
use semihosting::io::{Read, Write};
use semihosting::process;

const MEMORY: usize = if cfg!(board = "microbit") { 11 * 1024 } else { 3 * 1024 * 1024 };

#[entry]
fn main() -> ! {
    process::exit(if measure().is_some() { 0 } else { 1 })
}

fn measure() -> Option<()> {
    let (mut memory, mut dma_buffer, mut offset) = ([0xA5; MEMORY], [0; MAX_ROW + 8], [0]);
    File::open(c"offset.bin").ok()?.read_exact(&mut offset).ok()?;
    let offset = usize::from(offset[0] % 8);
    let (mut sensor, mut results) = (Sensor::start().ok()?, File::create(c"results.bin").ok()?);
    clock::start();

    let (finished, stack) = startup::stack_used_by(|| {
        run(
            model_region().get(offset..)?,
            memory.get_mut(offset..)?,
            dma_buffer.get_mut(offset..)?,
            &mut sensor,
            &mut results,
        )
    });
    finished?;
    write(&mut results, stack as u32)
}

#[inline(never)]
fn run(
    flash: &[u8],
    memory: &mut [u8],
    dma_buffer: &mut [u8],
    sensor: &mut Sensor,
    results: &mut File,
) -> Option<()> {
    // Borrowed where they are returned, these take no second copy on the stack.
    let (Ok(model), camera) = (&Model::load(flash), sensor.camera()) else { return None };
    let workspace = memory.get_mut(..workspace_size(model.header(), &camera).ok()?)?;
    let Ok(pipeline) = &mut Pipeline::new(model, &camera, workspace) else { return None };
    loop {
        let start = clock::ticks();
        for _ in 0..camera.size().height {
            let Some(row) = sensor.next_row(dma_buffer) else { return Some(()) };
            pipeline.push_row(row).ok()?;
        }
        let Ok(prediction) = &pipeline.finish() else { return None };
        pipeline.cells().for_each(|cell| _ = black_box(&cell));
        write(results, clock::ticks().wrapping_sub(start))?;
        write_answer(results, prediction)?;
        pipeline.cells().try_for_each(|cell| write_answer(results, &cell))?;
    }
}

#[inline(never)]
fn write_answer(results: &mut File, answer: &Prediction) -> Option<()> {
    write(results, answer.novelty().to_bits())?;
    answer.guesses().try_for_each(|guess| {
        write(results, guess.class as u32).and(write(results, guess.confidence.to_bits()))
    })
}

fn write(results: &mut File, word: u32) -> Option<()> {
    results.write_all(&word.to_le_bytes()).ok()
}

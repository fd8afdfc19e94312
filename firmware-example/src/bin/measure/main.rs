//! The example's loop with instruments on it, for `cargo xtask qemu`.
//!
//! It writes `results.bin`, in 32-bit words. For each frame: clock ticks, a digest of any cells,
//! novelty, and a class and a confidence for each guess. At the end: bytes of stack. The byte in
//! `offset.bin` moves the model, the rows and the workspace off their alignment.

#![no_std]
#![no_main]

mod clock;
mod startup;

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
    results.write_all(&(stack as u32).to_le_bytes()).ok()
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
        let cells =
            pipeline.cells().fold(0, |digest: u32, cell| digest.rotate_left(1) ^ cell_word(&cell));
        let ticks = clock::ticks().wrapping_sub(start);

        let guesses =
            prediction.guesses().flat_map(|guess| [guess.class as u32, guess.confidence.to_bits()]);
        for word in [ticks, cells, prediction.novelty().to_bits()].into_iter().chain(guesses) {
            results.write_all(&word.to_le_bytes()).ok()?;
        }
    }
}

fn cell_word(cell: &Prediction) -> u32 {
    cell.novelty().to_bits()
        ^ cell.best_guess().confidence.to_bits()
        ^ cell.best_guess().class as u32
}

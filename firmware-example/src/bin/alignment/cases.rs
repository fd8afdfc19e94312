//! Reading the cases and running them.

use covarium_core::{Camera, Model, Pipeline, PixelFormat, Window};
use firmware_example::console::halt;
use firmware_example::startup::model_region;
use semihosting::fs::File;
use semihosting::io::Read;
use semihosting::println;

use crate::trap;

#[repr(align(4))]
struct WordAligned<T>(T);

/// Classifies each case of `cameras.bin`, and prints its line.
pub fn run() {
    let model = Model::load(model_region()).unwrap_or_else(halt);
    let mut file = File::open(c"cameras.bin").unwrap_or_else(halt);
    let mut workspace = WordAligned([0; 128 * 1024]);
    let mut dma_buffer = WordAligned([0; 64 * 1024]);
    let mut words = [[0; 2]; 10];
    while file.read_exact(words.as_flattened_mut()).is_ok() {
        let [format, width, height, stride, window @ .., chunk_len, offset] =
            words.map(u16::from_le_bytes);
        let window =
            Window { left: window[0], top: window[1], width: window[2], height: window[3] };
        let camera = Camera::new(PixelFormat::ALL[usize::from(format)], width, height)
            .with_stride(stride.into())
            .with_window(window);
        let mut pipeline = Pipeline::new(&model, &camera, &mut workspace.0).unwrap_or_else(halt);

        let is_by_row = chunk_len == 0;
        let push = if is_by_row { Pipeline::push_row } else { Pipeline::push_bytes };
        let chunk_len = usize::from(if is_by_row { stride } else { chunk_len });
        let frame_len = camera.stride() * usize::from(height);
        for start in (0..frame_len).step_by(chunk_len) {
            let chunk = &mut dma_buffer.0[offset.into()..][..chunk_len.min(frame_len - start)];
            file.read_exact(chunk).unwrap_or_else(halt);
            trap::during(|| push(&mut pipeline, chunk)).unwrap_or_else(halt);
        }
        let prediction = trap::during(|| {
            let prediction = pipeline.finish();
            pipeline.cells().for_each(|cell| _ = core::hint::black_box(&cell));
            prediction
        })
        .unwrap_or_else(halt);
        println!(
            "{} {} {}",
            trap::take_address(),
            prediction.novelty().to_bits(),
            prediction.best_guess().confidence.to_bits()
        );
    }
}

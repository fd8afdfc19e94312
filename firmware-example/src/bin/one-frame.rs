//! Loads a built-in model, classifies one built-in frame and exits: an image for profilers.

#![no_std]
#![no_main]

use core::hint::black_box;

use covarium_core::{Camera, Header, Model, Pipeline, PixelFormat, workspace_size};
use firmware_example::startup::entry;
use semihosting::{println, process};

// `cargo xtask firmware` writes these three files.
const MODEL: &[u8] = include_bytes!(concat!(env!("ONE_FRAME_INPUTS"), "/model"));
const FRAME: &[u8] = include_bytes!(concat!(env!("ONE_FRAME_INPUTS"), "/frame"));
const CAMERA: Camera = include!(concat!(env!("ONE_FRAME_INPUTS"), "/camera.rs"));

const WORKSPACE_BYTES: usize = match Header::parse(MODEL) {
    Ok(header) => match workspace_size(&header, &CAMERA) {
        Ok(size) => size,
        Err(_) => panic!("the camera does not suit the model"),
    },
    Err(_) => panic!("not a model"),
};

#[entry]
fn main() -> ! {
    process::exit(if classify().is_some() { 0 } else { 1 })
}

fn classify() -> Option<()> {
    let mut workspace = [0; WORKSPACE_BYTES];
    // `black_box` hides the inputs from the optimiser, so they cost what they would at run time.
    let model = Model::load(black_box(MODEL)).ok()?;
    let camera = black_box(CAMERA);
    let mut pipeline = Pipeline::new(&model, &camera, &mut workspace).ok()?;
    for row in black_box(FRAME).chunks(camera.row_bytes()) {
        pipeline.push_row(row).ok()?;
    }
    println!("{}", pipeline.finish().ok()?.label().unwrap_or("unknown"));
    Some(())
}

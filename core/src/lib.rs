//! Image classification for microcontroller cameras, with no heap and no frame buffer.
//!
//! ```no_run
//! use covarium_core::{Camera, Model, Pipeline, PixelFormat};
//!
//! # fn run(flash: &[u8], rows: &[[u8; 640]]) -> Result<(), Box<dyn core::error::Error>> {
//! const CAMERA: Camera = Camera::new(PixelFormat::Rgb565Be, 320, 240);
//!
//! let model = Model::load(flash)?;
//! let mut workspace = [0; 14 * 1024];
//! let mut pipeline = Pipeline::new(&model, &CAMERA, &mut workspace)?;
//! for row in rows {
//!     pipeline.push_row(row)?;
//! }
//! match pipeline.finish()?.label() {
//!     Some(label) => println!("{label}"),
//!     None => println!("nothing that the model was taught"),
//! }
//! # Ok(()) }
//! ```
//!
//! # The way of a frame
//!
//! | Module | Turns | Into |
//! |---|---|---|
//! | [`pixels`] | the camera's bytes | rows of the model's size |
//! | [`features`] | a few rows | a short vector per sampled pixel |
//! | [`map`] | each vector | a longer one, whose products approximate a kernel |
//! | [`descriptor`] | the stream of vectors | its moments, as one SPD matrix |
//! | [`spd`] | that matrix | its logarithm, or a distance |
//! | [`classifier`] | those | a label, a confidence and a novelty score |
//!
//! A device can go on to [`enrol`] new classes, learn what is [`normal`] by itself, and steady its
//! answers with a [`Smoother`].
//!
//! The stages work row by row in integers up to the moments, and once a frame in `f32` after them.
//! Every target gives the same bits: float sums have one order and nothing is fused.

#![no_std]

#[cfg(test)]
extern crate std;

#[cfg(target_endian = "big")]
compile_error!("models are read in place, which needs a little-endian target");

mod cells;
pub mod classifier;
mod const_math;
pub mod descriptor;
pub mod enrol;
pub mod features;
mod kernels;
pub mod limits;
pub mod map;
mod memory;
pub mod model;
mod moments;
pub mod normal;
mod part;
mod pipeline;
pub mod pixels;
mod slices;
mod smoother;
pub mod spd;
mod view;

pub use classifier::{Guess, Prediction};
pub use model::{Header, Model, ModelError};
pub use part::{Part, Parts};
pub use pipeline::{Pipeline, workspace_size};
pub use pixels::{Camera, FrameError, Orientation, PixelFormat, SetupError, Window};
pub use smoother::Smoother;
pub use view::{Size, View};

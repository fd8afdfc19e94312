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
//! # The modules
//!
//! Each module imports only from those above it in this table. A frame passes through the numbered
//! stages in order.
//!
//! | Module | Job |
//! |---|---|
//! | `base` | [Limits](limits), optional [`Part`]s, buffers, and indexing that cannot panic |
//! | `kernels` | The compute kernels: the innermost loops, and the only code for each architecture |
//! | `stored` | Arrays that are read in place from a model, the checks on them, and [`ModelError`] |
//! | [`pixels`] | Stage 1: from the camera's bytes to rows of the model's size |
//! | [`features`] | Stage 2: from a few rows to a short vector for each sampled pixel |
//! | [`map`] | Stage 3: from each vector to a longer one, whose products approximate a kernel |
//! | [`spd`] | The geometry of symmetric positive definite (SPD) matrices, for stages 4 and 5 |
//! | [`descriptor`] | Stage 4: from all of a frame's vectors to one SPD matrix |
//! | [`classifier`] | Stage 5: from that matrix to a score for each class, and a novelty |
//! | [`model`] | The stored [`Model`], which holds each stage's trained numbers |
//! | `pipeline` | The [`Pipeline`], which runs the stages in one workspace and gives a [`Prediction`] |
//! | `learn` | Learning on the device: [`enrol`] adds classes, and [`normal`] needs no trained model |
//!
//! A new feature set is a file in `features` and a variant of [`features::FeatureSet`]. A new
//! classifier is a file in `classifier` and a variant of `Classifier` and of its kind.
//!
//! The stages work row by row in integers up to the descriptor's sums, and once a frame in `f32`
//! after them. Every target gives the same bits: float sums have one order and nothing is fused.

#![no_std]

#[cfg(test)]
extern crate std;

#[cfg(target_endian = "big")]
compile_error!("models are read in place, which needs a little-endian target");

mod base;
pub mod classifier;
pub mod descriptor;
pub mod features;
mod kernels;
mod learn;
pub mod map;
pub mod model;
mod pipeline;
pub mod pixels;
pub mod spd;
mod stored;

pub use base::limits;
pub use base::part::{Part, Parts};
pub use base::size::Size;
pub use classifier::Guess;
pub use features::View;
pub use learn::{enrol, normal};
pub use model::{Header, Model};
pub use pipeline::{Pipeline, Prediction, Smoother, workspace_size};
pub use pixels::{Camera, FrameError, Orientation, PixelFormat, SetupError, Window};
pub use stored::ModelError;

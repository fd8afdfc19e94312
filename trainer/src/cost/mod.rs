//! What a model costs on a device, with the library built at `opt-level = "s"`.
//!
//! The formulas count the work that a model does. The table in `constants.rs` gives the measured
//! price of each kind of work: `cargo xtask refit` fits it, and tests under QEMU hold the firmware
//! to it. Every formula must stay linear in the constants, as the fit relies on that.

mod classifier;
mod constants;
mod descriptor;
mod dimensions;
mod estimate;
mod memory;
mod pace;
mod pixels;
mod processor;
mod table;
mod work;

pub use constants::Constant;
pub use dimensions::Dimensions;
pub use estimate::{Cost, usual_camera};
pub use pace::{Pace, Timing};
pub use processor::Core;
pub use table::Quantity;

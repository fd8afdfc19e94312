//! The C interface to `covarium-core`. `cbindgen` makes `include/covarium.h` of it, so the public
//! items' comments are written for C.
//!
//! Each function turns its pointers into references, in `pointer.rs` and `handle.rs`, and leaves
//! the rest to safe code.

#![cfg_attr(target_os = "none", no_std)]
#![allow(unsafe_code, reason = "C passes pointers")]
#![allow(clippy::missing_safety_doc, reason = "the header's first comment has the one contract")]
#![allow(non_camel_case_types, reason = "variants are C's constants")]

mod camera;
mod enrol;
mod flash;
mod frames;
mod handle;
mod outcome;
mod pointer;
mod setup;
mod status;

pub use camera::{Camera, Format, Tone, Turn, Window};
pub use enrol::*;
pub use flash::*;
pub use frames::*;
pub use handle::Classifier;
pub use outcome::{COVARIUM_MAX_GUESSES, COVARIUM_UNKNOWN, Guess, Outcome};
pub use setup::*;
pub use status::{Status, covarium_explain, covarium_status_message};

/// Only `covarium_explain` and `covarium_enrol_start` link this in, through their dependencies.
#[cfg(target_os = "none")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {
        core::hint::spin_loop();
    }
}

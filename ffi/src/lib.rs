//! The C interface to `covarium-core`. `cbindgen` makes `include/covarium.h` of it, so the public
//! items' comments are written for C.
//!
//! Each function turns its pointers into references, through `pointer` and `handle`, and leaves the
//! rest to safe code. A module imports only from those above it in this table.
//!
//! | Module | Job |
//! |---|---|
//! | `status` | Errors, as codes and as messages |
//! | `pointer` | From C's pointers to references |
//! | `camera` | The description of a camera |
//! | `outcome` | The answer for a frame |
//! | `handle` | The state inside a `covarium_t` |
//! | `setup` | The calls that load a model and give it a camera |
//! | `frames` | The calls that feed frames and read their answers |
//! | `enrol` | The calls that learn classes on the device |
//! | `flash` | The calls that keep those classes in flash |
//! | `explain` | The call that describes the latest error |

#![cfg_attr(target_os = "none", no_std)]
#![allow(unsafe_code, reason = "C passes pointers")]
#![allow(clippy::missing_safety_doc, reason = "the header's first comment has the one contract")]
#![allow(non_camel_case_types, reason = "variants are C's constants")]

mod camera;
mod enrol;
mod explain;
mod flash;
mod frames;
mod handle;
mod outcome;
mod pointer;
mod setup;
mod status;

pub use camera::{Camera, Format, Tone, Turn, Window};
pub use enrol::*;
pub use explain::covarium_explain;
pub use flash::*;
pub use frames::*;
pub use handle::Classifier;
pub use outcome::{COVARIUM_MAX_GUESSES, COVARIUM_UNKNOWN, Guess, Outcome};
pub use setup::*;
pub use status::{Status, covarium_status_message};

/// Only `covarium_explain` and `covarium_enrol_start` link this in, through their dependencies.
#[cfg(target_os = "none")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {
        core::hint::spin_loop();
    }
}

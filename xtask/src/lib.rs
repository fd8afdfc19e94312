//! The project's own tools. They are a library because the tests use the emulator too.
//!
//! # Layers
//!
//! Each module imports only from those above it in this table.
//!
//! | Module | Holds |
//! |---|---|
//! | `checkout` | The checkout's folders, and running programs in it |
//! | `cores` | The emulated processors and their boards |
//! | `setup` | Fetching the tools that are missing |
//! | `frames` | Pictures as a camera would deliver them |
//! | `firmware` | Building the firmware, and reading its sizes |
//! | `profile` | Estimating cycles from QEMU's trace |
//! | `emulator` | Running the firmware, and comparing it with the host |
//! | `dist` | `cargo xtask dist`: the C SDK |
//! | `packages` | `cargo xtask package`: the crates as users get them |
//! | `fuzz` | `cargo xtask fuzz` |
//! | `checks` | `cargo xtask test` |
//! | `demo` | `cargo xtask demo` |
//! | `bench` | `cargo xtask bench`: the figures in the documentation |
//! | `refit` | `cargo xtask refit`: the constants of the cost model |

pub mod bench;
mod checkout;
pub mod checks;
pub mod cores;
pub mod demo;
pub mod dist;
pub mod emulator;
pub mod firmware;
pub mod frames;
pub mod fuzz;
pub mod packages;
pub mod profile;
pub mod refit;
pub mod setup;

pub use checkout::{root, shell};

//! What every other module builds on. Nothing here knows of a stage.
//!
//! - `limits`: the largest model and camera.
//! - `part`: the parts of the library that Cargo features can leave out.
//! - `memory`: cutting the caller's workspace into buffers.
//! - `slices`: indexing that cannot panic.
//! - `size` and `const_math`: widths and heights, and functions for tables built at compile time.

pub(crate) mod const_math;
pub mod limits;
pub(crate) mod memory;
pub(crate) mod part;
pub(crate) mod size;
pub(crate) mod slices;

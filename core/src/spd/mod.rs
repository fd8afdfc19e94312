//! The geometry of symmetric positive definite (SPD) matrices, such as a descriptor. All of it
//! works in `f32`, in the caller's memory.
//!
//! Storing a matrix in `f32` already moves its smallest eigenvalue by about 1e-7 times the
//! condition number, and these functions add little to that. `docs/library.md` states the errors
//! that the tests hold them to.

mod cholesky;
mod functions;
mod jacobi;
mod matrix;
#[cfg(feature = "nalgebra")]
pub mod typed;

pub use cholesky::{cholesky, invert_upper};
pub use functions::{airm_distance, exp, geodesic, log, log_euclidean_distance, mean, sqrt};
pub use jacobi::{Spectrum, Tolerance, scratch_len};
pub use matrix::{Matrix, triangle_len};

/// A matrix is not finite and positive definite, as far as `f32` can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[error(
    "a matrix is not finite and positive definite; if it is singular, add a small multiple of the identity"
)]
pub struct NotPositiveDefinite;

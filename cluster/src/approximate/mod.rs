//! Smaller stand-ins for a kernel matrix or for points, for use without clustering.
//!
//! ```
//! use covarium_cluster::{Kernel, Points, approximate};
//!
//! let points = Points::new((0..100).map(|row| row as f32 / 100.0).collect(), 1);
//! let kernel = Kernel::Gaussian { sigma: 1.0 };
//! let exact = approximate::kernel_matrix(&points, kernel)?;
//! let features = approximate::nystrom(&points, kernel, 10, 0)?;
//! let approximation = features.times(features.matrix());
//! assert!((approximation.matrix() - exact.matrix()).norm_max() < 0.01);
//! # Ok::<(), covarium_cluster::Error>(())
//! ```
// A new approximation is a file here. One that a clustering method uses belongs in the `map` layer,
// with only its public function in `features`.

mod cur;
mod features;
mod projection;
mod size;
mod sparse;

pub use cur::{Cur, cur};
pub use features::{fourier, kernel_matrix, nystrom};
pub use projection::project;
pub use sparse::sparse;

//! Kernels, kernel approximations and clustering on plain matrices.
//!
//! ```
//! use covarium_cluster::{Clustering, Options, Points};
//!
//! let points = Points::new(vec![0.0, 0.1, 0.2, 0.0, 5.0, 5.1, 5.2, 5.0], 2);
//! let fit = covarium_cluster::fit(&points, 2, &Options::default())?;
//! assert_eq!(fit.labels, [0, 0, 1, 1]);
//!
//! let saved = fit.clustering.to_bytes();
//! let new = Points::new(vec![4.0, 4.0], 2);
//! assert_eq!(Clustering::from_bytes(&saved)?.assign(&new)?, [1]);
//! # Ok::<(), covarium_cluster::Error>(())
//! ```
//!
//! Points are [`Rows`]: of [`Points`], of a `faer` matrix, or of a source of your own. Results
//! depend on the seed and not on the number of threads. Most methods are k-means after a map of the
//! points.

pub mod approximate;
mod balance;
mod bandwidth;
mod clustering;
mod count;
mod diffusion;
mod eigen;
mod error;
mod exact;
mod fit;
mod found;
mod gram;
mod graph;
mod kernel;
mod kmeans;
mod landmarks;
mod learning;
mod map;
mod metrics;
mod nystrom;
mod options;
mod rows;
mod scaling;
mod shapes;
mod simd;
mod spectral;

pub use clustering::Clustering;
pub use count::{Suggestion, suggest_count};
pub use eigen::{product, symmetric_eigen};
pub use error::Error;
pub use fit::{Fit, fit};
use graph::Graph;
pub use kernel::Kernel;
pub use kmeans::{KMeans, kmeans};
pub use metrics::{accuracy, kernel_objective, normalised_mutual_information};
pub use nystrom::nystrom_basis;
pub use options::{KernelChoice, MAX_CLUSTERS, MAX_LEARNED_POINTS, MAX_SAMPLES, Method, Options};
pub use rows::{MAX_MAGNITUDE, Points, Rows, squared_distances};
pub use scaling::deviations;

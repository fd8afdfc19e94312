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
//! A point is a row of numbers. Points come from any source of [`Rows`]: [`Points`] in memory, a
//! `faer` matrix, or a type of your own. Results depend on the seed, and not on the number of
//! threads. Most methods map the points to features and then run k-means on those.
//!
//! # Layers
//!
//! The source is in layers, lowest first. Each imports only from those before it.
//!
//! 1. `base` has the limits, the error type and small functions of labels.
//! 2. `numeric` has arithmetic that knows no points: vector loops, eigensolvers and assignment.
//! 3. `points` reads, checks, scales and measures rows of numbers.
//! 4. `kernel` says how similar points are: kernels, their matrices and the neighbour graph.
//! 5. `options` has what the caller chooses, with the defaults and the checks.
//! 6. `map` turns points into features on which k-means does a kernel method's work.
//! 7. `kmeans` clusters points or features by Euclidean distance.
//! 8. `metrics` scores labels.
//! 9. `fitted` is the result of every method: labels, a rule for new points, and its saved form.
//! 10. `methods` has the clustering methods, and [`fit`], which chooses among them.
//! 11. [`approximate`] offers approximations of a matrix by themselves, without clustering.

pub mod approximate;
mod base;
mod fitted;
mod kernel;
mod kmeans;
mod map;
mod methods;
mod metrics;
mod numeric;
mod options;
mod points;

pub use base::error::Error;
pub use base::limits::{MAX_CLUSTERS, MAX_LEARNED_POINTS, MAX_MAGNITUDE, MAX_SAMPLES};
pub use fitted::clustering::Clustering;
pub use fitted::solution::Fit;
pub use kernel::function::{Kernel, KernelChoice};
pub use kmeans::lloyd::KMeans;
pub use kmeans::starts::kmeans;
pub use map::nystrom::nystrom_basis;
pub use methods::count::{Suggestion, suggest_count};
pub use methods::fit::fit;
pub use metrics::agreement::{accuracy, normalised_mutual_information};
pub use metrics::objective::kernel_objective;
pub use numeric::eigen::symmetric_eigen;
pub use numeric::product::product;
pub use options::method::Method;
pub use options::settings::Options;
pub use points::dense::Points;
pub use points::distance::squared_distances;
pub use points::rows::Rows;
pub use points::statistics::deviations;

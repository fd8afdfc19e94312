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
//! Each folder of the source imports only from those above it in this table.
//!
//! | Folder | Holds |
//! |---|---|
//! | `base` | The limits, the error type and small functions of labels |
//! | `numeric` | Arithmetic that knows no points: vector loops, eigensolvers and assignment |
//! | `points` | Reading, checking, scaling and measuring rows of numbers |
//! | `kernel` | How similar points are: kernels, their matrices and the neighbour graph |
//! | `options` | What the caller chooses, with the defaults and the checks |
//! | `map` | From points to features on which k-means does a kernel method's work |
//! | `kmeans` | Clustering points or features by Euclidean distance |
//! | `metrics` | Scores of labels |
//! | `fitted` | The result of every method: labels, a rule for new points, and its saved form |
//! | `methods` | The clustering methods, and [`fit`], which chooses among them |
//! | `approximate` | [Approximations](approximate) of a matrix by themselves, without clustering |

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
pub use methods::fit::{fit, fit_from_origin};
pub use metrics::agreement::{accuracy, normalised_mutual_information};
pub use metrics::objective::kernel_objective;
pub use numeric::eigen::symmetric_eigen;
pub use numeric::elementary::{cos_sin, exp_minus};
pub use numeric::product::{multiply, product};
pub use numeric::simd::vectorised;
pub use options::method::Method;
pub use options::settings::Options;
pub use points::dense::Points;
pub use points::distance::squared_distances;
pub use points::rows::Rows;
pub use points::statistics::deviations;

//! The clustering methods. `fit` checks the input and chooses one, and `count` suggests the number
//! of clusters.
//!
//! A new method is a variant of `Method` and an arm in `fit`. If it is k-means on features, it
//! needs only a map in the `map` layer and a function in `on_features`. Any other is a file here
//! that returns a `Solution`.

pub mod count;
mod diffusion;
pub mod fit;
mod kernel_kmeans;
mod kernel_learning;
mod on_features;
mod shapes;

//! Maps from points to features, on which plain k-means does a kernel method's work.
//!
//! `feature_map` has the forms that a map can take, which are applied and saved. The other files
//! fit a map. A new way to fit one is a file beside them. It needs a new variant of `Map` only if
//! it is not a kernel's values times a matrix.

pub mod feature_map;
pub mod fourier;
pub mod nystrom;
pub mod pca;
pub mod spectral;

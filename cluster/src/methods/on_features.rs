//! The methods that fit a map, and then run k-means on its features.

use crate::base::error::Error;
use crate::fitted::solution::Solution;
use crate::kernel::function::Kernel;
use crate::kernel::landmarks::Landmarks;
use crate::kmeans::starts::run_kmeans;
use crate::map::feature_map::Map;
use crate::map::fourier::fourier_map;
use crate::map::nystrom::nystrom_map;
use crate::map::pca::kernel_pca_map;
use crate::map::spectral::{affinity_landmarks, exact_spectral_map, nystrom_spectral_map};
use crate::options::settings::Options;
use crate::points::dense::Points;
use crate::points::rows::Rows;

/// k-means on the points themselves.
pub fn plain(points: &dyn Rows, k: usize, options: &Options) -> Solution {
    Solution::from_kmeans(run_kmeans(points, k, options), Map::Identity { width: points.width() })
}

pub fn fourier(points: &dyn Rows, k: usize, sigma: f64, options: &Options) -> Solution {
    let map = fourier_map(points, sigma, options.samples_for(k), &mut options.rng());
    cluster_features(map, points, k, options)
}

pub fn nystrom(
    points: &dyn Rows,
    k: usize,
    kernel: Kernel,
    options: &Options,
) -> Result<Solution, Error> {
    let subset = Points::sample(points, options.samples_for(k), &mut options.rng());
    let map = nystrom_map(Landmarks::new(kernel, subset)?)?;
    Ok(cluster_features(map, points, k, options))
}

pub fn kernel_pca(
    points: &dyn Rows,
    k: usize,
    kernel: Kernel,
    options: &Options,
) -> Result<Solution, Error> {
    let mut rng = options.rng();
    let landmarks =
        Landmarks::new(kernel, Points::sample(points, options.samples_for(k), &mut rng))?;
    let map = kernel_pca_map(landmarks, points, options.components.unwrap_or(k), &mut rng)?;
    Ok(cluster_features(map, points, k, options))
}

/// Exact spectral clustering. It also returns the bandwidth of its affinity.
pub fn spectral(
    points: &dyn Rows,
    k: usize,
    kernel: Kernel,
    options: &Options,
) -> Result<(Solution, f64), Error> {
    let mut rng = options.rng();
    // Every point is a landmark. The draw advances the generator, so a seed's result depends on it.
    let all_points = Points::sample(points, points.count(), &mut rng);
    let (landmarks, sigma) = affinity_landmarks(kernel, all_points, options.sigma, k)?;
    let (map, features) = exact_spectral_map(landmarks, k, &mut rng)?;
    Ok((Solution::from_kmeans(run_kmeans(&features, k, options), map), sigma))
}

/// Nyström spectral clustering. It also returns the bandwidth of its affinity.
pub fn nystrom_spectral(
    points: &dyn Rows,
    k: usize,
    kernel: Kernel,
    options: &Options,
) -> Result<(Solution, f64), Error> {
    let mut rng = options.rng();
    let subset = Points::sample(points, options.samples_for(k), &mut rng);
    let (landmarks, sigma) = affinity_landmarks(kernel, subset, options.sigma, k)?;
    let map = nystrom_spectral_map(landmarks, points, k, &mut rng)?;
    Ok((cluster_features(map, points, k, options), sigma))
}

fn cluster_features(map: Map, points: &dyn Rows, k: usize, options: &Options) -> Solution {
    Solution::from_kmeans(run_kmeans(&map.features_of(points), k, options), map)
}

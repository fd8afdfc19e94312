//! The kernel matrix, and features whose dot products approximate it.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::size::check_size;
use crate::base::error::Error;
use crate::kernel::function::Kernel;
use crate::kernel::gram::gram_matrix;
use crate::kernel::landmarks::Landmarks;
use crate::map::fourier::fourier_map;
use crate::map::nystrom::nystrom_map;
use crate::options::settings::Options;
use crate::points::check::check_points;
use crate::points::dense::Points;
use crate::points::rows::Rows;

/// The matrix of a kernel's values between all pairs of points. For the linear kernel, each
/// column's median is first subtracted from the points.
pub fn kernel_matrix(points: &dyn Rows, kernel: Kernel) -> Result<Points, Error> {
    check_points(points, kernel.is_for_histograms())?;
    Ok(gram_matrix(&Landmarks::new(kernel, Points::all_of(points))?))
}

/// Features `Z` for which `Z Z^T` is the Nyström approximation of the [`kernel_matrix`],
/// `K_B K_A^-1 K_B^T`. The landmarks are `samples` random points. `K_A` has the kernel's values
/// among the landmarks, and `K_B` those between the points and the landmarks.
pub fn nystrom(
    points: &dyn Rows,
    kernel: Kernel,
    samples: usize,
    seed: u64,
) -> Result<Points, Error> {
    check_points(points, kernel.is_for_histograms())?;
    check_size(samples, points.count())?;
    let subset = Points::sample(points, samples, &mut ChaCha8Rng::seed_from_u64(seed));
    let map = nystrom_map(Landmarks::new(kernel, subset)?)?;
    Ok(Points::all_of(&map.features_of(points)))
}

/// Features `Z` for which `Z Z^T` approximates a Gaussian kernel's matrix: the cosines and sines of
/// this many random frequencies. The error of each entry has a standard deviation of at most
/// `1 / sqrt(2 frequencies)`.
pub fn fourier(
    points: &dyn Rows,
    sigma: f64,
    frequencies: usize,
    seed: u64,
) -> Result<Points, Error> {
    check_points(points, false)?;
    Options { sigma: Some(sigma), samples: Some(frequencies), ..Options::default() }.check()?;
    let map = fourier_map(points, sigma, frequencies, &mut ChaCha8Rng::seed_from_u64(seed));
    Ok(Points::all_of(&map.features_of(points)))
}

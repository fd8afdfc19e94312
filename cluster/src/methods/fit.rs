//! From points to a clustering: checking the input, and choosing and running a method.

use super::shapes::find_shapes;
use super::{diffusion, kernel_kmeans, kernel_learning, on_features};
use crate::base::error::Error;
use crate::base::limits::MAX_CLUSTERS;
use crate::fitted::solution::Fit;
use crate::kernel::bandwidth::default_sigma;
use crate::kernel::function::{Kernel, KernelChoice};
use crate::options::method::Method;
use crate::options::settings::Options;
use crate::points::check::check_points;
use crate::points::rows::Rows;

/// A kernel with no method means exact kernel k-means for up to this many points.
const MAX_POINTS_FOR_EXACT_DEFAULT: usize = 5000;
const MAX_SPECTRAL_CLUSTERS: usize = 256;
/// Finding a Nyström basis takes the memory of this many `f32` kernel matrices of the landmarks.
const NYSTROM_MATRICES: usize = 7;

/// Splits the points into `k` clusters.
///
/// ```
/// use covarium_cluster::{KernelChoice, Method, Options, Points, fit};
///
/// let histograms = Points::new(vec![9.0, 1.0, 8.0, 2.0, 1.0, 9.0], 2);
/// let options = Options { kernel: Some(KernelChoice::ChiSquare), ..Options::default() };
/// let result = fit(&histograms, 2, &options)?;
/// assert_eq!(result.labels, [0, 0, 1]);
/// assert_eq!(result.method, Method::KernelKMeans);
/// # Ok::<(), covarium_cluster::Error>(())
/// ```
pub fn fit(points: &dyn Rows, k: usize, options: &Options) -> Result<Fit, Error> {
    fit_from_origin(points, &[], k, options)
}

/// [Fits](fit) points from which the caller has subtracted `origin`, so that large values keep
/// their differences in `f32`. The origin has a value for each column, or none at all. The
/// clustering holds it, and so assigns points at their true values.
///
/// Only the Gaussian kernel takes an origin other than zero, as the others change when it moves.
///
/// ```
/// use covarium_cluster::{Options, Points, fit_from_origin};
///
/// let seconds = Points::new(vec![0.0, 1.0, 2.0, 1000.0, 1001.0], 1);
/// let mut clustering = fit_from_origin(&seconds, &[1.7e9], 2, &Options::default())?.clustering;
/// assert_eq!(clustering.assign(&Points::new(vec![1.7e9 + 1024.0], 1))?, [1]);
///
/// // Near 1.7e9, `f32` values are 128 apart. To do better, subtract the origin yourself.
/// assert_eq!(clustering.take_origin(), [1.7e9]);
/// assert_eq!(clustering.assign(&Points::new(vec![490.0, 510.0], 1))?, [0, 1]);
/// # Ok::<(), covarium_cluster::Error>(())
/// ```
pub fn fit_from_origin(
    points: &dyn Rows,
    origin: &[f32],
    k: usize,
    options: &Options,
) -> Result<Fit, Error> {
    check_input(points, k, options)?;
    check_origin(origin, points.width(), options)?;
    let mut scaling = options.scaling_for(points);
    // The sum of a median and a large origin is no `f32`, so it could not be saved.
    scaling.clear_shifts_at(origin);
    let mut fit = scaling.with_scaled(points, |points| fit_scaled(points, k, options))?;
    scaling.add_origin(origin);
    fit.clustering.scaling = scaling;
    Ok(fit)
}

fn check_origin(origin: &[f32], width: usize, options: &Options) -> Result<(), Error> {
    if ![0, width].contains(&origin.len()) || !origin.iter().all(|value| value.is_finite()) {
        Err(Error::Option("the origin needs a finite value for each column"))
    } else if !options.allows_origin() && origin.iter().any(|&value| value != 0.0) {
        Err(Error::Option("only the Gaussian kernel takes an origin"))
    } else {
        Ok(())
    }
}

fn check_input(points: &dyn Rows, k: usize, options: &Options) -> Result<(), Error> {
    options.check()?;
    let count = points.count();
    if !(1..=MAX_CLUSTERS).contains(&k) {
        return Err(Error::ClusterCount(k));
    } else if (1..k).contains(&count) {
        return Err(Error::TooFewPoints { clusters: k, points: count });
    } else if options.method == Some(Method::Spectral) {
        options.require_memory(
            count.saturating_mul(count),
            "allow more memory, or use Nyström spectral clustering",
        )?;
    }
    check_points(points, options.is_for_histograms())
}

fn fit_scaled(points: &dyn Rows, k: usize, options: &Options) -> Result<Fit, Error> {
    if let Some(method) = requested_method(points.count(), options) {
        check_method_limits(method, points.count(), k, options)?;
        run_method(method, points, k, options)
    } else if let Some(solution) = find_shapes(points, k, options)? {
        Ok(solution.into_fit(Method::Spectral, None))
    } else {
        run_method(Method::KMeans, points, k, options)
    }
}

/// The method that the options name or imply, if any.
fn requested_method(count: usize, options: &Options) -> Option<Method> {
    let has_kernel = options.kernel.is_some() || options.sigma.is_some();
    match options.method {
        Some(method) => Some(method),
        None if options.weights.is_some() => Some(Method::KernelKMeans),
        None if options.samples.is_some() => Some(Method::Nystrom),
        None if has_kernel && count <= MAX_POINTS_FOR_EXACT_DEFAULT => Some(Method::KernelKMeans),
        None if has_kernel => Some(Method::Nystrom),
        None => None,
    }
}

/// Applies the limits that several methods share.
fn check_method_limits(
    method: Method,
    count: usize,
    k: usize,
    options: &Options,
) -> Result<(), Error> {
    if matches!(method, Method::Nystrom | Method::NystromSpectral | Method::KernelPca) {
        let landmarks = options.samples_for(k).min(count);
        options
            .require_working_memory(NYSTROM_MATRICES * landmarks.pow(2), "take fewer samples")?;
    }
    if matches!(method, Method::Spectral | Method::NystromSpectral | Method::Diffusion)
        && k > MAX_SPECTRAL_CLUSTERS
    {
        return Err(Error::Option("the spectral and diffusion methods make up to 256 clusters"));
    }
    Ok(())
}

fn run_method(
    method: Method,
    points: &dyn Rows,
    k: usize,
    options: &Options,
) -> Result<Fit, Error> {
    let (kernel, sigma) = if method.has_kernel() {
        kernel_and_sigma(points, options)
    } else {
        (Kernel::Linear, None)
    };
    // A spectral method reports the bandwidth of its affinity, and not that of the kernel.
    let (solution, sigma) = match method {
        Method::KMeans => (on_features::plain(points, k, options), None),
        Method::KernelKMeans => (kernel_kmeans::cluster(points, k, kernel, options)?, sigma),
        Method::Nystrom => (on_features::nystrom(points, k, kernel, options)?, sigma),
        Method::Fourier => (on_features::fourier(points, k, sigma.unwrap_or(1.0), options), sigma),
        Method::KernelPca => (on_features::kernel_pca(points, k, kernel, options)?, sigma),
        Method::Spectral => {
            let (solution, sigma) = on_features::spectral(points, k, kernel, options)?;
            (solution, Some(sigma))
        }
        Method::NystromSpectral => {
            let (solution, sigma) = on_features::nystrom_spectral(points, k, kernel, options)?;
            (solution, Some(sigma))
        }
        Method::KernelLearning => (kernel_learning::cluster(points, k, options)?, None),
        Method::Diffusion => (diffusion::cluster(points, k, options)?, None),
    };
    Ok(solution.into_fit(method, sigma))
}

/// The kernel to use, and its bandwidth if it has one.
fn kernel_and_sigma(points: &dyn Rows, options: &Options) -> (Kernel, Option<f64>) {
    let choice = options.kernel.unwrap_or(KernelChoice::Gaussian);
    let sigma = default_sigma(choice, points).map(|default| options.sigma.unwrap_or(default));
    (choice.with_sigma(sigma.unwrap_or(1.0)), sigma)
}

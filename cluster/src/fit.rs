//! From points to a clustering, by any method.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::bandwidth::settle;
use crate::found::Found;
use crate::landmarks::Landmarks;
use crate::map::Map;
use crate::shapes::separate_shapes;
use crate::{Clustering, Error, Kernel, KernelChoice, MAX_CLUSTERS, Method, Options, Points, Rows};
use crate::{diffusion, exact, kmeans, learning, rows, scaling, spectral};

/// Up to this many points, a kernel's options alone mean the exact method.
const FEW_POINTS: usize = 5000;
const MOST_SPECTRAL_CLUSTERS: usize = 256;

/// Points in clusters.
#[derive(Clone, Debug)]
pub struct Fit {
    /// The cluster of each point. Clusters are numbered from the largest down, and none is empty,
    /// so there are fewer than were asked for if there are too few distinct points.
    pub labels: Vec<u32>,
    /// The same for new points.
    pub clustering: Clustering,
    /// The method that was used. The default's, on a neighbour graph, counts as spectral.
    pub method: Method,
    /// The width of its kernel, if that has one.
    pub sigma: Option<f64>,
    /// What the method minimised. For all but kernel learning, that is the sum of the squared
    /// distances from the clusters' means, among its features.
    pub objective: f64,
    /// The rounds that its best start took.
    pub rounds: usize,
}

/// Splits the points into `k` clusters.
pub fn fit(points: &dyn Rows, k: usize, options: &Options) -> Result<Fit, Error> {
    options.check()?;
    let (count, choice) = (points.count(), options.kernel.unwrap_or(KernelChoice::Gaussian));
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
    rows::check(points, options.is_for_histograms())?;

    let scaling = if options.standardises { scaling::standard(points) } else { Vec::new() };
    let mut fit = scaling::with(&scaling, points, |points| of_checked(points, k, choice, options))?;
    fit.clustering.scaling = scaling;
    Ok(fit)
}

fn of_checked(
    points: &dyn Rows,
    k: usize,
    choice: KernelChoice,
    options: &Options,
) -> Result<Fit, Error> {
    let count = points.count();
    let method = match options.method {
        Some(method) => method,
        None if options.weights.is_some() => Method::KernelKMeans,
        None if options.samples.is_some() => Method::Nystrom,
        None if options.kernel.is_some() || options.sigma.is_some() => {
            if count <= FEW_POINTS {
                Method::KernelKMeans
            } else {
                Method::Nystrom
            }
        }
        None => match separate_shapes(points, k, options)? {
            Some(found) => return Ok(found.numbered(Method::Spectral, None)),
            None => Method::KMeans,
        },
    };
    let (mut rng, samples) = (ChaCha8Rng::seed_from_u64(options.seed), options.samples_for(k));
    if matches!(method, Method::Nystrom | Method::NystromSpectral | Method::KernelPca) {
        options.require_room(7 * samples.min(count).pow(2), "take fewer samples")?;
    }
    if matches!(method, Method::Spectral | Method::NystromSpectral | Method::Diffusion)
        && k > MOST_SPECTRAL_CLUSTERS
    {
        return Err(Error::Option("the spectral and diffusion methods make up to 256 clusters"));
    }
    let (kernel, mut sigma) = if !method.has_kernel() {
        (Kernel::Linear, None)
    } else {
        settle(choice, options.sigma, points)
    };
    let on = |map: Map| Found::new(kmeans::of_checked(&map.of(points), k, options), map);
    let found = match method {
        Method::KMeans => Found::new(
            kmeans::of_checked(points, k, options),
            Map::Identity { width: points.width() },
        ),
        Method::KernelKMeans => exact::cluster(points, k, kernel, options)?,
        Method::KernelLearning => learning::cluster(points, k, options)?,
        Method::Diffusion => diffusion::cluster(points, k, options)?,
        Method::Fourier => on(Map::fourier(points, sigma.unwrap_or(1.0), samples, &mut rng)),
        Method::Nystrom => {
            on(Map::nystrom(Landmarks::new(kernel, Points::sample(points, samples, &mut rng))?)?)
        }
        Method::KernelPca => {
            let landmarks = Landmarks::new(kernel, Points::sample(points, samples, &mut rng))?;
            on(spectral::principal(landmarks, points, options.components.unwrap_or(k), &mut rng)?)
        }
        Method::Spectral | Method::NystromSpectral => {
            let kept = if method == Method::Spectral { count } else { samples };
            let (landmarks, width) = spectral::affinity(
                kernel,
                Points::sample(points, kept, &mut rng),
                options.sigma,
                k,
            )?;
            sigma = Some(width);
            if method == Method::Spectral {
                let (map, features) = spectral::exact(landmarks, k, &mut rng)?;
                Found::new(kmeans::of_checked(&features, k, options), map)
            } else {
                on(spectral::approximate(landmarks, points, k, &mut rng)?)
            }
        }
    };
    Ok(found.numbered(method, sigma))
}

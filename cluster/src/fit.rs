//! From points to a clustering, by any method.

use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::kmeans::{self, Centres, KMeans};
use crate::landmarks::Landmarks;
use crate::map::Map;
use crate::shapes::Spectrum;
use crate::simd::{dot, squared_distance};
use crate::{Clustering, Error, Kernel, KernelChoice, MAX_CLUSTERS, Method, Options, Points, Rows};
use crate::{accuracy, diffusion, exact, learning, rows, scaling, spectral};

/// Up to this many points, a kernel's options alone mean the exact method.
const FEW_POINTS: usize = 5000;
/// By default, shapes are looked for among this many points, in graphs of so many neighbours.
const TRIED_POINTS: usize = 3000;
const TRIED_NEIGHBOURS: [usize; 2] = [10, 6];
const MOST_TRIED_CLUSTERS: usize = 20;
const MOST_SPECTRAL_CLUSTERS: usize = 256;

/// Points in clusters.
#[derive(Clone, Debug)]
pub struct Fit {
    /// The cluster of each point. Clusters are numbered from the largest down, and none is empty,
    /// so there are fewer than were asked for if there are too few distinct points.
    pub labels: Vec<u32>,
    /// The same for new points.
    pub clustering: Clustering,
    /// The method that was used.
    pub method: Method,
    /// The width of its kernel, if that has one.
    pub sigma: Option<f64>,
    /// What the method minimised. For all but kernel learning, that is the sum of the squared
    /// distances from the clusters' means, among its features.
    pub objective: f64,
    /// The rounds that its best start took.
    pub rounds: usize,
}

/// What a method finds.
pub(crate) struct Found {
    pub map: Map,
    pub centres: Centres,
    /// The label of each centre, unless that is its own number.
    pub groups: Option<Vec<u32>>,
    pub labels: Vec<u32>,
    pub objective: f64,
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

/// The kernel, and its width if it has one.
pub(crate) fn settle(
    choice: KernelChoice,
    sigma: Option<f64>,
    points: &dyn Rows,
) -> (Kernel, Option<f64>) {
    // Not the caller's seed, so that runs with different seeds have one objective.
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let sample = Points::sample(points, 1000, &mut rng);
    let row = |rng: &mut ChaCha8Rng| sample.row(rng.random_range(0..sample.count()));
    let own = match choice {
        KernelChoice::Gaussian => {
            Some(0.5 * usual(&mut rng, |rng| squared_distance(row(rng), row(rng))))
        }
        KernelChoice::Polynomial { .. } => Some(usual(&mut rng, |rng| {
            let row = row(rng);
            dot(row, row)
        })),
        _ => None,
    };
    let sigma = own.map(|own| sigma.unwrap_or(own));
    (choice.with_sigma(sigma.unwrap_or(1.0)), sigma)
}

/// The root of the mean of some random squares that are not 0, or else 1. The mean allows for
/// small, far groups, as the median would not; but an outlier must not set it.
fn usual<R: Rng>(rng: &mut R, mut square: impl FnMut(&mut R) -> f32) -> f64 {
    let mut squares =
        Vec::from_iter((0..4000).map(|_| f64::from(square(rng))).filter(|&square| square > 1e-30));
    squares.sort_by(f64::total_cmp);
    let Some(median) = squares.get(squares.len() / 2) else { return 1.0 };
    (squares.iter().map(|square| square.min(200.0 * median)).sum::<f64>() / squares.len() as f64)
        .sqrt()
}

/// The groups of a sample's neighbour graph, if they barely touch and k-means does not find them.
fn separate_shapes(points: &dyn Rows, k: usize, options: &Options) -> Result<Option<Found>, Error> {
    let mut rng = ChaCha8Rng::seed_from_u64(options.seed);
    let sample = Points::sample(points, TRIED_POINTS, &mut rng);
    for neighbours in TRIED_NEIGHBOURS.into_iter().filter(|neighbours| {
        (2..=MOST_TRIED_CLUSTERS).contains(&k) && 3 * neighbours * k <= sample.count()
    }) {
        if let Some(KMeans { labels, objective, rounds, .. }) =
            Spectrum::new(&sample, neighbours, k, &mut rng)?.separate(k, options)
        {
            if accuracy(&kmeans::of_checked(&sample, k, options).labels, &labels) > 0.98 {
                break;
            }
            return Found::by_neighbour(sample, labels, objective, rounds)
                .extended_to(points)
                .map(Some);
        }
    }
    Ok(None)
}

pub(crate) fn sizes(labels: &[u32], k: usize) -> Vec<usize> {
    let mut sizes = vec![0; k];
    labels.iter().for_each(|&label| sizes[label as usize] += 1);
    sizes
}

impl Found {
    pub fn new(KMeans { centres, labels, objective, rounds }: KMeans, map: Map) -> Self {
        let origin = rows::middle(&centres);
        Self {
            map,
            centres: Centres::new(centres, origin),
            groups: None,
            labels,
            objective,
            rounds,
        }
    }

    /// For a method that labels only the points that it is given: a new one goes with its nearest.
    pub fn by_neighbour(points: Points, labels: Vec<u32>, objective: f64, rounds: usize) -> Self {
        let (map, origin) = (Map::Identity { width: points.width }, rows::middle(&points));
        Self {
            map,
            centres: Centres::new(points, origin),
            groups: Some(labels.clone()),
            labels,
            objective,
            rounds,
        }
    }

    /// Labels all the points, where this was found on a sample of them.
    pub fn extended_to(mut self, points: &dyn Rows) -> Result<Self, Error> {
        if self.labels.len() < points.count() {
            let groups = self
                .groups
                .clone()
                .unwrap_or_else(|| Vec::from_iter(0..self.centres.offsets.len() as u32));
            self.labels =
                Clustering::new(self.map.clone(), self.centres.clone(), groups).assign(points)?;
        }
        Ok(self)
    }

    /// Numbers the clusters by size, and then by their first points.
    fn numbered(self, method: Method, sigma: Option<f64>) -> Fit {
        let Self { map, mut centres, groups, mut labels, objective, rounds } = self;
        let count = centres.offsets.len();
        let (sizes, mut firsts) = (sizes(&labels, count), vec![0; count]);
        labels.iter().enumerate().rev().for_each(|(row, &label)| firsts[label as usize] = row);
        let mut order = Vec::from_iter((0..count).filter(|&label| sizes[label] > 0));
        order.sort_by_key(|&label| (std::cmp::Reverse(sizes[label]), firsts[label]));
        let mut numbers = vec![None; count];
        (0..).zip(order).for_each(|(number, label)| numbers[label] = Some(number));

        labels.iter_mut().for_each(|label| *label = numbers[*label as usize].unwrap_or(0));
        let groups = groups.unwrap_or_else(|| Vec::from_iter(0..count as u32));
        let groups = groups.iter().zip(&mut centres.offsets).map(|(&label, offset)| {
            numbers[label as usize].unwrap_or_else(|| {
                *offset = f32::INFINITY;
                0
            })
        });
        let groups = groups.collect();
        Fit {
            labels,
            clustering: Clustering::new(map, centres, groups),
            method,
            sigma,
            objective,
            rounds,
        }
    }
}

//! Finding groups that barely touch. Those may have any shape, such as rings and moons.

use faer::Mat;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::found::{Found, sizes};
use crate::kmeans::{self, KMeans};
use crate::{Error, Graph, Options, Points, Rows, accuracy};

/// By default, shapes are looked for among this many points, in graphs of so many neighbours.
const TRIED_POINTS: usize = 3000;
const TRIED_NEIGHBOURS: [usize; 2] = [10, 6];
const MOST_TRIED_CLUSTERS: usize = 20;
/// No more than this share of a group's edges may lead out of it.
const MOST_LEAK: f64 = 0.02;
/// Nor may a group be under this share of the mean size, as a few outliers are.
const LEAST_SHARE: f64 = 0.1;
/// The next eigenvalue must be this many times the last that is used, and above rounding. Otherwise
/// there are more separate groups than clusters, and which of them are joined is left to chance.
const LEAST_GAP: f64 = 2.5;
const ROUNDING: f64 = 1e-5;

/// A neighbour graph and its smoothest eigenvectors.
pub struct Spectrum {
    graph: Graph,
    pub roughness: Vec<f64>,
    vectors: Mat<f32>,
}

impl Spectrum {
    /// For up to `most` groups, which must be fewer than the points.
    pub fn new(
        points: &dyn Rows,
        neighbours: usize,
        most: usize,
        rng: &mut impl Rng,
    ) -> Result<Self, Error> {
        let graph = Graph::new(points, neighbours)?;
        let (roughness, vectors) = graph.smoothest(most + 1, rng)?;
        Ok(Self { graph, roughness, vectors })
    }

    /// Spectral clustering, if that finds `k` groups that barely touch.
    pub fn separate(&self, k: usize, options: &Options) -> Option<KMeans> {
        if self.roughness[k] < (LEAST_GAP * self.roughness[k - 1]).max(ROUNDING) {
            return None;
        }
        let mut features = Points::all_of(&self.vectors.subcols(0, k));
        features.normalise();
        let groups = kmeans::of_checked(&features, k, options);
        let smallest = sizes(&groups.labels, k).into_iter().min()?;
        let is_even = smallest as f64 >= LEAST_SHARE * (features.count() / k) as f64;
        (is_even && self.graph.leak(&groups.labels, k) <= MOST_LEAK).then_some(groups)
    }
}

/// The groups of a sample's neighbour graph, if they barely touch and k-means does not find them.
pub fn separate_shapes(
    points: &dyn Rows,
    k: usize,
    options: &Options,
) -> Result<Option<Found>, Error> {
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

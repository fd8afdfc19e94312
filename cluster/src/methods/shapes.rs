//! Finding clusters that barely touch in the neighbour graph. They may have any shape, such as the
//! rings and half-moons that k-means cuts through.

use rand::Rng;

use crate::base::error::Error;
use crate::base::labels::cluster_sizes;
use crate::fitted::solution::Solution;
use crate::kernel::graph::{Graph, Spectrum};
use crate::kmeans::lloyd::KMeans;
use crate::kmeans::starts::run_kmeans;
use crate::metrics::agreement::accuracy;
use crate::options::settings::Options;
use crate::points::dense::Points;
use crate::points::rows::Rows;

/// The default method looks for shapes in a subset of this many points.
const SUBSET_SIZE: usize = 3000;
/// It tries graphs with these numbers of neighbours, in turn.
const NEIGHBOURS: [usize; 2] = [10, 6];
const MAX_SHAPES: usize = 20;
/// If k-means agrees with the shapes on more than this share of the points, k-means is used.
const MAX_KMEANS_AGREEMENT: f64 = 0.98;

/// No more than this share of a cluster's edges may leave it.
const MAX_CONDUCTANCE: f64 = 0.02;
/// A cluster must have this share of the mean size, so that a few outliers do not count as one.
const MIN_SIZE_SHARE: f64 = 0.1;
/// The next eigenvalue must be this many times the last that is used, and above rounding error.
/// Otherwise the graph has more components than clusters, and chance decides which are joined.
const MIN_EIGENVALUE_RATIO: f64 = 2.5;
const ROUNDING_ERROR: f64 = 1e-5;

/// A neighbour graph with its spectrum, which can be tested for each number of clusters.
pub struct ShapeSearch {
    graph: Graph,
    pub spectrum: Spectrum,
}

impl ShapeSearch {
    /// Prepares for up to `max_clusters` clusters, which must be fewer than the points.
    pub fn new(
        points: &dyn Rows,
        neighbours: usize,
        max_clusters: usize,
        rng: &mut impl Rng,
    ) -> Result<Self, Error> {
        let graph = Graph::new(points, neighbours)?;
        let spectrum = graph.spectrum(max_clusters + 1, rng)?;
        Ok(Self { graph, spectrum })
    }

    /// The result of spectral clustering, if that finds `k` clusters that barely touch.
    pub fn separate(&self, k: usize, options: &Options) -> Option<KMeans> {
        let values = &self.spectrum.values;
        if values[k] < (MIN_EIGENVALUE_RATIO * values[k - 1]).max(ROUNDING_ERROR) {
            return None;
        }
        let clusters = run_kmeans(&self.spectrum.embedding(k), k, options);
        let smallest = cluster_sizes(&clusters.labels, k).into_iter().min()?;
        let are_large_enough =
            smallest as f64 >= MIN_SIZE_SHARE * (clusters.labels.len() / k) as f64;
        (are_large_enough && self.graph.worst_conductance(&clusters.labels, k) <= MAX_CONDUCTANCE)
            .then_some(clusters)
    }
}

/// The `k` clusters of a subset's neighbour graph, if they barely touch and k-means misses them.
pub fn find_shapes(
    points: &dyn Rows,
    k: usize,
    options: &Options,
) -> Result<Option<Solution>, Error> {
    if !(2..=MAX_SHAPES).contains(&k) {
        return Ok(None);
    }
    let mut rng = options.rng();
    let subset = Points::sample(points, SUBSET_SIZE, &mut rng);
    for neighbours in
        NEIGHBOURS.into_iter().filter(|neighbours| 3 * neighbours * k <= subset.count())
    {
        let search = ShapeSearch::new(&subset, neighbours, k, &mut rng)?;
        let Some(KMeans { labels, objective, rounds, .. }) = search.separate(k, options) else {
            continue;
        };
        if kmeans_agreement(&subset, k, &labels, options) > MAX_KMEANS_AGREEMENT {
            break;
        }
        return Solution::by_nearest_neighbour(subset, labels, objective, rounds)
            .extended_to(points)
            .map(Some);
    }
    Ok(None)
}

/// The share of the points on which plain k-means agrees with these labels.
pub fn kmeans_agreement(points: &Points, k: usize, labels: &[u32], options: &Options) -> f64 {
    accuracy(&run_kmeans(points, k, options).labels, labels)
}

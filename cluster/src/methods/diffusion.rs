//! k-means on the diffusion map of the nearest-neighbour graph (Coifman and Lafon).
//!
//! It is spectral clustering with more eigenvectors than clusters, each weighted by how slowly it
//! decays in a random walk. That suits points of many dimensions, where no gap in the eigenvalues
//! sets the first `k` apart.

use faer::Mat;

use super::on_features;
use crate::base::error::Error;
use crate::fitted::solution::Solution;
use crate::kernel::graph::{Graph, Spectrum};
use crate::kmeans::lloyd::KMeans;
use crate::kmeans::starts::run_kmeans;
use crate::options::settings::Options;
use crate::points::dense::Points;
use crate::points::rows::Rows;

/// The graph has at most this many points. Any other point takes the label of its nearest among
/// them.
const MAX_POINTS: usize = 20_000;
/// These numbers of neighbours are tried in turn while the graph has too many connected components,
/// as it has when points come in bursts of near-duplicates.
const NEIGHBOURS: [usize; 3] = [10, 30, 90];
/// A graph has too many components if eigenvalue `2k` of its Laplacian is under this.
const MIN_EIGENVALUE: f64 = 1e-3;
/// The walk's length is chosen so that eigenvector `2k` has this share of eigenvector `k`'s weight.
const WEIGHT_AT_TWICE_K: f64 = 0.25;

pub fn cluster(points: &dyn Rows, k: usize, options: &Options) -> Result<Solution, Error> {
    let mut rng = options.rng();
    let subset = Points::sample(points, MAX_POINTS, &mut rng);
    let max_neighbours = subset.count() / k / 2;
    // A graph tells nothing if it has very few neighbours, or no more distinct points than
    // clusters.
    if max_neighbours >= 3 && has_more_distinct_points(&subset, k) {
        let is_worth_trying =
            |&neighbours: &usize| neighbours == NEIGHBOURS[0] || neighbours < 3 * max_neighbours;
        for neighbours in NEIGHBOURS.into_iter().filter(is_worth_trying) {
            let spectrum =
                Graph::new(&subset, neighbours.min(max_neighbours))?.spectrum(3 * k, &mut rng)?;
            if spectrum.values[2 * k] < MIN_EIGENVALUE {
                continue;
            }
            let KMeans { labels, objective, rounds, .. } =
                run_kmeans(&diffusion_map(&spectrum, k), k, options);
            return Solution::by_nearest_neighbour(subset, labels, objective, rounds)
                .extended_to(points);
        }
    }
    Ok(on_features::plain(points, k, options))
}

/// Whether more than `k` of the points are distinct, which is when a rough k-means fills `k + 1`
/// clusters.
fn has_more_distinct_points(points: &Points, k: usize) -> bool {
    let rough = Options { tolerance: Some(0.5), ..Options::one_start(0) };
    run_kmeans(points, k + 1, &rough).centres.count() > k
}

/// Each point's entries in the weighted eigenvectors, at unit length.
fn diffusion_map(Spectrum { values, vectors }: &Spectrum, k: usize) -> Points {
    let walk_value = |index: usize| (1.0 - values[index]).max(1e-9);
    // The logarithm of what one step keeps of an eigenvector, relative to eigenvector `k`.
    let log_decay = |index: usize| (walk_value(index) / walk_value(k - 1)).ln().min(0.0);
    let steps = WEIGHT_AT_TWICE_K.ln() / log_decay(2 * k).min(-1e-9);
    let weighted = Mat::from_fn(vectors.nrows(), vectors.ncols(), |row, index| {
        vectors[(row, index)] * (steps * log_decay(index)).exp() as f32
    });
    let mut features = Points::all_of(&weighted.as_ref());
    features.normalise();
    features
}

//! k-means on the diffusion map of the nearest-neighbour graph (Coifman and Lafon).
//!
//! It is spectral clustering with more eigenvectors than clusters, each weighted by how long it
//! outlasts a random walk. That suits many dimensions, where no gap sets the first `k` apart.

use faer::Mat;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::found::Found;
use crate::kmeans::{self, KMeans};
use crate::map::Map;
use crate::{Error, Graph, Options, Points, Rows};

/// The graph is of at most this many points, and any others go with their nearest among those.
const MOST_POINTS: usize = 20_000;

/// Each is tried in turn while the graph falls into many pieces, as it does where points come in
/// bursts of near copies.
const NEIGHBOURS: [usize; 3] = [10, 30, 90];
/// A graph is in too many pieces if eigenvalue `2k` of its Laplacian is under this.
const LEAST_ROUGHNESS: f64 = 1e-3;
/// The walk is so long that eigenvector `2k` keeps this share of the weight of eigenvector `k`.
const FADE: f64 = 0.25;

pub fn cluster(points: &dyn Rows, k: usize, options: &Options) -> Result<Found, Error> {
    let mut rng = ChaCha8Rng::seed_from_u64(options.seed);
    let sample = Points::sample(points, MOST_POINTS, &mut rng);
    let (count, most) = (sample.count(), sample.count() / k / 2);
    // With next to no neighbours, or no more distinct points than clusters, a graph tells nothing.
    let is_enough = most >= 3
        && kmeans::of_checked(
            &sample,
            k + 1,
            &Options { tolerance: Some(0.5), ..Options::one_start(0) },
        )
        .centres
        .count()
            > k;
    for neighbours in NEIGHBOURS
        .into_iter()
        .filter(|&neighbours| is_enough && (neighbours == NEIGHBOURS[0] || neighbours < 3 * most))
    {
        let (roughness, vectors) =
            Graph::new(&sample, neighbours.min(most))?.smoothest(3 * k, &mut rng)?;
        if roughness[2 * k] < LEAST_ROUGHNESS {
            continue;
        }
        let decay = |at: usize| {
            ((1.0 - roughness[at]).max(1e-9) / (1.0 - roughness[k - 1]).max(1e-9)).ln().min(0.0)
        };
        let steps = FADE.ln() / decay(2 * k).min(-1e-9);
        let weighted = Mat::from_fn(count, 3 * k, |row, at| {
            vectors[(row, at)] * (steps * decay(at)).exp() as f32
        });
        let mut features = Points::all_of(&weighted.as_ref());
        features.normalise();
        let KMeans { labels, objective, rounds, .. } = kmeans::of_checked(&features, k, options);
        return Found::by_neighbour(sample, labels, objective, rounds).extended_to(points);
    }
    Ok(Found::new(kmeans::of_checked(points, k, options), Map::Identity { width: points.width() }))
}

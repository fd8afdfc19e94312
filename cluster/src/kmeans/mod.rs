//! k-means: Lloyd's algorithm from a k-means++ start, with bounds that skip most distances.

mod bounds;
mod centres;
mod lloyd;
pub(crate) mod seeding;
mod swaps;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

pub(crate) use bounds::UNASSIGNED;
pub(crate) use centres::Centres;

use crate::{Error, Options, Points, Rows};

/// No run takes more rounds than this.
pub(crate) const MAX_ROUNDS: usize = 1000;
/// Of a very large set, or one that does not fit in memory, the rounds that move the centres far
/// are on a sample with this many points a cluster.
const SAMPLED_PER_CLUSTER: usize = 1000;
/// A large set gets one start, which is first improved by so many swaps on a sample of so many
/// values.
const SWAPS: usize = 8;
const SEARCHED_VALUES: usize = 1 << 18;

/// Groups of points.
#[derive(Clone, Debug)]
pub struct KMeans {
    /// A centre for each group. No group is empty.
    pub centres: Points,
    /// The group of each point: that of its nearest centre.
    pub labels: Vec<u32>,
    /// The sum of the points' squared distances from their groups' means.
    pub objective: f64,
    /// The rounds that the best start took.
    pub rounds: usize,
}

/// Splits the points into `k` groups, or fewer if there are not that many distinct points. Of the
/// options, the starts, the tolerance, the memory and the seed count.
pub fn kmeans(points: &dyn Rows, k: usize, options: &Options) -> Result<KMeans, Error> {
    crate::rows::check(points, false)?;
    options.check()?;
    if k == 0 {
        Err(Error::ClusterCount(k))
    } else {
        Ok(of_checked(points, k.min(points.count()), options))
    }
}

pub(crate) fn of_checked(points: &dyn Rows, k: usize, options: &Options) -> KMeans {
    let (count, width, mut rng) =
        (points.count(), points.width(), ChaCha8Rng::seed_from_u64(options.seed));
    let after = |taken: usize| Options {
        memory: options.memory.saturating_sub(size_of::<f32>() * taken),
        ..options.clone()
    };
    let sampled =
        (SAMPLED_PER_CLUSTER * k).max(50_000).min(options.memory / size_of::<f32>() / width).max(k);
    if points.stored().is_some() {
        let tolerance = options.tolerance.unwrap_or(1e-6);
        let searched = (SEARCHED_VALUES / width).clamp(4096, 32_768).max(40 * k);
        // Distances to few centres cost little beside the bounds.
        let starts = (0..options.starts_for(count * k.max(8) * width.max(16))).map(|_| {
            let mut start = seeding::centres(points, k, &mut rng);
            if count > 4 * searched {
                start = swaps::on_sample(points, searched, start, SWAPS, &mut rng, options);
            }
            if count > 10 * sampled {
                start = swaps::on_sample(points, sampled, start, 0, &mut rng, options);
            }
            lloyd::run(points, start, k, tolerance, options)
        });
        starts.min_by(|a, b| a.objective.total_cmp(&b.objective)).expect("there is a start")
    } else if options.fits(count * width) {
        of_checked(&Points::all_of(points), k, &after(count * width))
    } else {
        let start =
            of_checked(&Points::sample(points, sampled, &mut rng), k, &after(sampled * width));
        lloyd::run(points, start.centres, k, options.tolerance.unwrap_or(1e-4), options)
    }
}

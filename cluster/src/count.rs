//! Suggesting the number of clusters.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::fit::{settle, sizes};
use crate::landmarks::Landmarks;
use crate::{
    Error, Graph, KernelChoice, Options, Points, Rows, accuracy, gram, kmeans, rows, scaling,
};

const SAMPLE: usize = 2000;
const MOST_TRIED: usize = 30;
const NEIGHBOURS: usize = 10;
/// Pieces of the neighbour graph that k-means finds less well than this are not round, so that its
/// silhouettes would miss them.
const ROUND: f64 = 0.9;
/// A smaller share of the points is a few outliers.
const LEAST_PIECE: f64 = 0.03;

/// A number of clusters, and the evidence for it.
#[derive(Clone, Debug)]
pub struct Suggestion {
    /// The number.
    pub count: usize,
    /// Each number that was tried, and its mean silhouette: near 1 for clear clusters, and near 0
    /// where there are hardly any.
    pub silhouettes: Vec<(usize, f64)>,
}

/// Suggests from 2 to 30 clusters, by the silhouettes of k-means on a sample, or by the pieces of its
/// neighbour graph if those are not round. Points that are all alike are 1. Of the options, the seed and standardising count.
pub fn suggest_count(points: &dyn Rows, options: &Options) -> Result<Suggestion, Error> {
    rows::check(points, false)?;
    let (seed, scaling) =
        (options.seed, if options.standardises { scaling::standard(points) } else { Vec::new() });
    let sample = scaling::with(&scaling, points, |points| {
        Points::sample(points, SAMPLE, &mut ChaCha8Rng::seed_from_u64(seed))
    });
    let count = sample.count();
    // A Gaussian kernel's distances level off, so that one far group does not hide the gaps among the rest.
    let (kernel, _) = settle(KernelChoice::Gaussian, None, &sample);
    let mut distances = gram::matrix(&Landmarks::new(kernel, sample.clone())?);
    distances.values.iter_mut().for_each(|value| *value = (1.0 - *value).max(0.0).sqrt());

    let options = Options { starts: Some(3), seed, ..Options::default() };
    let tried = (2..=MOST_TRIED.min(count.div_ceil(2))).into_par_iter().filter_map(|k| {
        let found = kmeans::of_checked(&sample, k, &options);
        (found.centres.count() == k).then(|| (k, silhouette(&distances, &found.labels)))
    });
    let silhouettes: Vec<_> = tried.collect();
    let best = silhouettes.iter().rev().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(1, |&(k, _)| k);

    let pieces = Graph::new(&sample, NEIGHBOURS)?.pieces();
    let large = sizes(&pieces, count)
        .iter()
        .filter(|&&size| size as f64 >= LEAST_PIECE * count as f64)
        .count();
    let are_shapes = (2..best).contains(&large)
        && accuracy(&kmeans::of_checked(&sample, large, &options).labels, &pieces) < ROUND;
    Ok(Suggestion { count: if are_shapes { large } else { best }, silhouettes })
}

/// Rousseeuw's measure: by how much of its distance from the next cluster a point is nearer to its own.
fn silhouette(distances: &Points, labels: &[u32]) -> f64 {
    let k = labels.iter().max().map_or(0, |&last| last as usize + 1);
    let sizes = sizes(labels, k);
    let of_point = |(row, &own): (&[f32], &u32)| {
        let (own, mut sums) = (own as usize, vec![0.0; k]);
        row.iter()
            .zip(labels)
            .for_each(|(&distance, &label)| sums[label as usize] += f64::from(distance));
        let within = sums[own] / (sizes[own] as f64 - 1.0);
        let beside = (0..k)
            .filter(|&other| other != own)
            .map(|other| sums[other] / sizes[other] as f64)
            .fold(f64::INFINITY, f64::min);
        Some((beside - within) / beside.max(within))
            .filter(|value| value.is_finite())
            .unwrap_or(0.0)
    };
    distances.rows().zip(labels).map(of_point).sum::<f64>() / labels.len() as f64
}

//! Suggesting the number of clusters.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::bandwidth::settle;
use crate::found::sizes;
use crate::landmarks::Landmarks;
use crate::shapes::Spectrum;
use crate::{
    Error, Kernel, KernelChoice, Options, Points, Rows, accuracy, gram, kmeans, rows, scaling,
};

const SAMPLE: usize = 2000;
const MOST_TRIED: usize = 30;
const NEIGHBOURS: usize = 10;
/// Pieces of the neighbour graph that k-means finds less well than this are not round, so that its
/// silhouettes would miss them.
const ROUND: f64 = 0.9;

/// From this silhouette on, round clusters are clear. Under the second there are none.
const CLEAR_SILHOUETTE: f64 = 0.45;
const WEAK_SILHOUETTE: f64 = 0.15;
/// From this on, a [`gap`] is clear.
const CLEAR_GAP: f64 = 0.2;

/// A number of clusters.
#[derive(Clone, Debug)]
pub struct Suggestion {
    /// The number.
    pub count: usize,
    /// The next best, by the same measure.
    pub others: Vec<usize>,
    /// Whether the points clearly fall into groups. If not, the number means little.
    pub is_clear: bool,
}

/// Suggests from 2 to 30 clusters, from a sample. Round ones show in the silhouettes of k-means,
/// other shapes as pieces of the neighbour graph, and those in many dimensions as a gap in its
/// spectrum.
///
/// Points that are all alike are 1. Of the options, the seed and standardising count.
pub fn suggest_count(points: &dyn Rows, options: &Options) -> Result<Suggestion, Error> {
    rows::check(points, false)?;
    let (seed, scaling) =
        (options.seed, if options.standardises { scaling::standard(points) } else { Vec::new() });
    let sample = scaling::with(&scaling, points, |points| {
        Points::sample(points, SAMPLE, &mut ChaCha8Rng::seed_from_u64(seed))
    });
    let count = sample.count();
    // A Gaussian kernel's distances level off, so that one far group does not hide the gaps among
    // the rest.
    let (_, sigma) = settle(KernelChoice::Gaussian, None, &sample);
    let kernel = Kernel::Gaussian { sigma: 2.0 * sigma.unwrap_or(1.0) };
    let mut distances = gram::matrix(&Landmarks::new(kernel, sample.clone())?);
    distances.values.iter_mut().for_each(|value| *value = (1.0 - *value).max(0.0).sqrt());

    let options = Options { starts: Some(3), seed, ..Options::default() };
    let tried = (2..=MOST_TRIED.min(count.div_ceil(2))).into_par_iter().filter_map(|k| {
        let found = kmeans::of_checked(&sample, k, &options);
        (found.centres.count() == k).then(|| (k, silhouette(&distances, &found.labels)))
    });
    let silhouettes: Vec<_> = tried.collect();
    let Some(most) = silhouettes.last().map(|&(k, _)| k) else {
        return Ok(Suggestion { count: 1, others: Vec::new(), is_clear: false });
    };
    let (by_silhouette, best) = ranked(silhouettes, WEAK_SILHOUETTE);

    let spectrum = Spectrum::new(
        &sample,
        NEIGHBOURS.min(count / 4).max(1),
        most,
        &mut ChaCha8Rng::seed_from_u64(seed),
    )?;
    let gaps = (2..=most).map(|k| (k, gap(spectrum.roughness[k - 1], spectrum.roughness[k])));
    let (by_gap, widest) = ranked(gaps.collect(), CLEAR_GAP);

    let is_not_round = |&k: &usize| {
        let shapes = spectrum.separate(k, &options);
        shapes.is_some_and(|shapes| {
            accuracy(&kmeans::of_checked(&sample, k, &options).labels, &shapes.labels) < ROUND
        })
    };
    let may_be_shapes = widest < 2.0 * CLEAR_GAP && best >= WEAK_SILHOUETTE;
    Ok(if may_be_shapes && let Some(count) = (2..by_silhouette.count).find(is_not_round) {
        Suggestion { count, others: vec![by_silhouette.count], is_clear: true }
    } else if best >= CLEAR_SILHOUETTE || (by_silhouette.is_clear && !by_gap.is_clear) {
        // Points with no groups have about this silhouette too, in few dimensions.
        Suggestion { is_clear: best >= CLEAR_SILHOUETTE, ..by_silhouette }
    } else {
        by_gap
    })
}

/// From one or more counts and their scores: the suggestion, and its score.
fn ranked(mut scores: Vec<(usize, f64)>, clear: f64) -> (Suggestion, f64) {
    scores.sort_by(|a, b| b.1.total_cmp(&a.1));
    let ((count, best), others) = (scores[0], scores.iter().skip(1).take(3).map(|&(k, _)| k));
    (Suggestion { count, others: others.collect(), is_clear: best >= clear }, best)
}

/// Between two neighbouring eigenvalues: more than their difference, which favours many clusters,
/// and less than their ratio, which favours two.
fn gap(lower: f64, upper: f64) -> f64 {
    (upper - lower) / (upper + 0.01).powf(0.75)
}

/// Rousseeuw's measure: by how much of its distance from the next cluster a point is nearer to its
/// own.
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

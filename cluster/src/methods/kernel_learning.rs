//! Unsupervised non-parametric kernel learning (Liu and others): a kernel `K` and labels `U` that
//! together minimise
//!
//! ```text
//! trace(K L) + 1/2 trace(U (K + gamma / C K L + I / C)^-1 U^T)
//! ```
//!
//! where `L` is the Laplacian of the nearest-neighbour graph, `K` is positive semidefinite with
//! `trace(K) <= B`, and no two clusters' sizes differ by more than the balance.
//!
//! `K` is sought among the matrices that share the eigenvectors of `L`'s smallest eigenvalues. For
//! given labels, `K`'s eigenvalues then have a closed form, and no semidefinite program is needed.
//! For a given `K`, a balanced assignment minimises an upper bound that is tangent to the
//! objective. The two steps alternate.

use std::ops::RangeInclusive;

use faer::Mat;

use crate::base::error::Error;
use crate::base::limits::MAX_LEARNED_POINTS;
use crate::fitted::solution::Solution;
use crate::kernel::graph::{Graph, Spectrum};
use crate::kmeans::starts::run_kmeans;
use crate::numeric::assignment::assign_with_sizes;
use crate::numeric::product::product;
use crate::options::settings::Options;
use crate::points::dense::Points;
use crate::points::distance::squared_distances;
use crate::points::rows::Rows;

const NEIGHBOURS: usize = 10;
/// The objective's `C` and `gamma`.
const C: f64 = 1.0;
const GAMMA: f64 = 1.0;
/// The bound `B` on the trace, divided by the number of points.
const TRACE_PER_POINT: f64 = 1.0;
/// The number of eigenvectors that `K` may use, beyond two for each cluster.
const EXTRA_EIGENVECTORS: usize = 12;
const MAX_ROUNDS: usize = 100;
const MAX_LEARNED_CLUSTERS: usize = 100;

pub fn cluster(points: &dyn Rows, k: usize, options: &Options) -> Result<Solution, Error> {
    let count = points.count();
    if count > MAX_LEARNED_POINTS {
        return Err(Error::TooManyPoints { points: count, most: MAX_LEARNED_POINTS });
    } else if k > MAX_LEARNED_CLUSTERS {
        return Err(Error::Option("kernel learning makes up to 100 clusters"));
    }
    let sizes = allowed_sizes(count, k, options.balance)?;
    let graph = Graph::new(points, NEIGHBOURS.min((count / k / 2).max(1)))?;
    let spectrum = graph.spectrum(2 * k + EXTRA_EIGENVECTORS, &mut options.rng())?;

    let mut labels =
        assign_with_sizes(initial_scores(&spectrum, k, options).as_ref(), sizes.clone());
    let mut rounds = 0;
    loop {
        let (objective, scores) = learn_kernel(&spectrum, &labels, k);
        let next = assign_with_sizes(scores.as_ref(), sizes.clone());
        rounds += 1;
        if next == labels || rounds == MAX_ROUNDS {
            return Ok(Solution::by_nearest_neighbour(
                Points::all_of(points),
                labels,
                objective,
                rounds,
            ));
        }
        labels = next;
    }
}

/// The sizes that a cluster may have: a range as wide as the balance, about the mean size.
fn allowed_sizes(
    count: usize,
    k: usize,
    balance: Option<usize>,
) -> Result<RangeInclusive<usize>, Error> {
    let balance = balance.unwrap_or((count / k / 5).max(1)).min(count);
    if balance == 0 && !count.is_multiple_of(k) {
        return Err(Error::Option(
            "a balance of 0 needs the number of points to be a multiple of the number of clusters",
        ));
    }
    let smallest = (count / k).saturating_sub(balance / 2).max(1);
    Ok(smallest..=smallest + balance)
}

/// Each point's score for each cluster: its negated squared distance from the centre that spectral
/// clustering finds.
fn initial_scores(spectrum: &Spectrum, k: usize, options: &Options) -> Mat<f32> {
    let embedding = spectrum.embedding(k);
    let centres = run_kmeans(&embedding, k, options).centres;
    let distances = squared_distances(embedding.matrix(), centres.matrix());
    // A cluster with no centre gets the worst score that two unit vectors can have.
    Mat::from_fn(embedding.count(), k, |row, cluster| {
        if cluster < centres.count() { -distances[(row, cluster)] } else { -4.0 }
    })
}

/// Finds the best kernel for these labels. Returns the objective under that kernel, and each
/// point's score for each cluster in the next assignment.
fn learn_kernel(laplacian: &Spectrum, labels: &[u32], k: usize) -> (f64, Mat<f32>) {
    let count = labels.len();
    let indicators = Mat::from_fn(count, k, |row, cluster| {
        f32::from(labels[row] as usize == cluster) - 1.0 / k as f32
    });
    let mut coefficients = product(laplacian.vectors.transpose(), indicators.as_ref());
    let energies =
        Vec::from_iter(coefficients.row_iter().map(|row| f64::from(row.squared_norm_l2())));
    let kernel_values =
        best_kernel_eigenvalues(&energies, &laplacian.values, TRACE_PER_POINT * count as f64);

    // The objective's inverse matrix is `C` where `K` is 0. Along each eigenvector of `K`, it is
    // lower by this much.
    let reductions = Vec::from_iter(kernel_values.iter().zip(&laplacian.values).map(
        |(kernel_value, &laplacian_value)| {
            C - 1.0 / (kernel_value * kernel_factor(laplacian_value) + 1.0 / C)
        },
    ));
    let terms = (0..kernel_values.len()).map(|index| {
        kernel_values[index] * laplacian.values[index] - 0.5 * reductions[index] * energies[index]
    });
    let objective = 0.5 * C * f64::from(indicators.squared_norm_l2()) + terms.sum::<f64>();
    for (mut row, reduction) in coefficients.row_iter_mut().zip(reductions) {
        row *= faer::Scale(reduction as f32);
    }
    (objective, product(laplacian.vectors.as_ref(), coefficients.as_ref()))
}

/// What multiplies an eigenvalue of `K` in `K + gamma / C K L`, given the matching one of `L`.
fn kernel_factor(laplacian_value: f64) -> f64 {
    1.0 + GAMMA / C * laplacian_value
}

/// The eigenvalues of `K`, given the labels' energy, or squared norm, along each eigenvector. The
/// Lagrange multiplier of the bound on the trace is found by bisection.
fn best_kernel_eigenvalues(energies: &[f64], laplacian_values: &[f64], trace: f64) -> Vec<f64> {
    let values_for = |multiplier: f64| {
        energies.iter().zip(laplacian_values).map(move |(energy, &laplacian_value)| {
            let factor = kernel_factor(laplacian_value);
            ((energy * factor / (2.0 * (laplacian_value + multiplier))).sqrt() - 1.0 / C).max(0.0)
                / factor
        })
    };
    let mut low = 1e-12f64;
    let mut high = 1e12f64;
    for _ in 0..60 {
        let middle = (low * high).sqrt();
        if values_for(middle).sum::<f64>() > trace {
            low = middle;
        } else {
            high = middle;
        }
    }
    values_for(high).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_transfer_between_the_best_eigenvalues_lowers_the_objective() {
        let energies = [90.0, 40.0, 9.0, 0.01];
        let laplacian = [0.0, 0.02, 0.1, 0.5];
        let objective = |values: &[f64]| {
            let term = |index: usize| {
                let smoothness = values[index] * laplacian[index];
                smoothness
                    + 0.5 * energies[index] / (values[index] + GAMMA / C * smoothness + 1.0 / C)
            };
            (0..4).map(term).sum::<f64>()
        };
        let best = best_kernel_eigenvalues(&energies, &laplacian, 30.0);
        assert!((best.iter().sum::<f64>() - 30.0).abs() < 1e-6 && best[3] == 0.0);
        for (from, to) in (0..3).flat_map(|from| (1..4).map(move |step| (from, (from + step) % 4)))
        {
            let mut other = best.clone();
            other[from] -= 0.05;
            other[to] += 0.05;
            assert!(objective(&other) > objective(&best));
        }
    }
}

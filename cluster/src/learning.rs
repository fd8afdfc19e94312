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
//! `K` is sought among the matrices that share `L`'s smoothest eigenvectors. For given labels, its
//! eigenvalues then have a closed form, and no semidefinite program is needed. For a given `K`, a
//! balanced assignment lowers a bound that touches the objective. The two steps take turns.

use faer::Mat;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::eigen::product;
use crate::found::Found;
use crate::{
    Error, Graph, MAX_LEARNED_POINTS, Options, Points, Rows, balance, kmeans, squared_distances,
};

const NEIGHBOURS: usize = 10;
const C: f64 = 1.0;
const GAMMA: f64 = 1.0;
/// `B`, for each point.
const TRACE: f64 = 1.0;
/// The eigenvectors that `K` may use, beyond two for each cluster.
const SPARE_VECTORS: usize = 12;
const MOST_ROUNDS: usize = 100;
const MOST_CLUSTERS: usize = 100;

pub fn cluster(points: &dyn Rows, k: usize, options: &Options) -> Result<Found, Error> {
    let count = points.count();
    if count > MAX_LEARNED_POINTS {
        return Err(Error::TooManyPoints { points: count, most: MAX_LEARNED_POINTS });
    } else if k > MOST_CLUSTERS {
        return Err(Error::Option("kernel learning makes up to 100 clusters"));
    }
    let balance = options.balance.unwrap_or((count / k / 5).max(1)).min(count);
    if balance == 0 && !count.is_multiple_of(k) {
        return Err(Error::Option(
            "a balance of 0 needs a number of points that the clusters divide",
        ));
    }
    let least = (count / k).saturating_sub(balance / 2).max(1);
    let sizes = least..=least + balance;

    let graph = Graph::new(points, NEIGHBOURS.min((count / k / 2).max(1)))?;
    let (roughness, vectors) =
        graph.smoothest(2 * k + SPARE_VECTORS, &mut ChaCha8Rng::seed_from_u64(options.seed))?;
    let mut embedding = Points::all_of(&vectors.subcols(0, k));
    embedding.normalise();
    let start = kmeans::of_checked(&embedding, k, options).centres;
    let distances = squared_distances(embedding.matrix(), start.matrix());
    let nearness = Mat::from_fn(count, k, |row, cluster| {
        if cluster < start.count() { -distances[(row, cluster)] } else { -4.0 }
    });

    let (mut labels, mut rounds) = (balance::assign(nearness.as_ref(), sizes.clone()), 0);
    let objective = loop {
        let indicators = Mat::from_fn(count, k, |row, cluster| {
            f32::from(labels[row] as usize == cluster) - 1.0 / k as f32
        });
        let mut along = product(vectors.transpose(), indicators.as_ref());
        let energies = Vec::from_iter(along.row_iter().map(|row| f64::from(row.squared_norm_l2())));
        let spectrum = best_spectrum(&energies, &roughness, TRACE * count as f64);

        // Where K is 0 the inverse is C. Each of its eigenvectors saves this much of that.
        let savings = Vec::from_iter(
            spectrum
                .iter()
                .zip(&roughness)
                .map(|(value, &rough)| C - 1.0 / (value * slope(rough) + 1.0 / C)),
        );
        let terms = (0..spectrum.len())
            .map(|at| spectrum[at] * roughness[at] - 0.5 * savings[at] * energies[at]);
        let objective = 0.5 * C * f64::from(indicators.squared_norm_l2()) + terms.sum::<f64>();
        along
            .row_iter_mut()
            .zip(savings)
            .for_each(|(mut row, saving)| row *= faer::Scale(saving as f32));
        let next =
            balance::assign(product(vectors.as_ref(), along.as_ref()).as_ref(), sizes.clone());
        rounds += 1;
        if next == labels || rounds == MOST_ROUNDS {
            break objective;
        }
        labels = next;
    };

    Ok(Found::by_neighbour(Points::all_of(points), labels, objective, rounds))
}

fn slope(roughness: f64) -> f64 {
    1.0 + GAMMA / C * roughness
}

/// The eigenvalues of `K`, given the labels' energy along each eigenvector. The trace's Lagrange
/// multiplier is found by bisection.
fn best_spectrum(energies: &[f64], roughness: &[f64], trace: f64) -> Vec<f64> {
    let at = |multiplier: f64| {
        energies.iter().zip(roughness).map(move |(energy, &rough)| {
            ((energy * slope(rough) / (2.0 * (rough + multiplier))).sqrt() - 1.0 / C).max(0.0)
                / slope(rough)
        })
    };
    let (mut low, mut high) = (1e-12f64, 1e12f64);
    for _ in 0..60 {
        let middle = (low * high).sqrt();
        *if at(middle).sum::<f64>() > trace { &mut low } else { &mut high } = middle;
    }
    at(high).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_transfer_between_eigenvalues_improves_the_spectrum() {
        let (energies, roughness) = ([90.0, 40.0, 9.0, 0.01], [0.0, 0.02, 0.1, 0.5]);
        let cost = |values: &[f64]| {
            (0..4)
                .map(|at| {
                    values[at] * roughness[at]
                        + 0.5 * energies[at]
                            / (values[at] + GAMMA / C * values[at] * roughness[at] + 1.0 / C)
                })
                .sum::<f64>()
        };
        let best = best_spectrum(&energies, &roughness, 30.0);
        assert!((best.iter().sum::<f64>() - 30.0).abs() < 1e-6 && best[3] == 0.0);
        for (from, to) in (0..3).flat_map(|from| (1..4).map(move |step| (from, (from + step) % 4)))
        {
            let mut other = best.clone();
            (other[from], other[to]) = (other[from] - 0.05, other[to] + 0.05);
            assert!(cost(&other) > cost(&best));
        }
    }
}

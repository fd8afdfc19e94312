//! A kernel's width, from the points.

use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::simd::{dot, squared_distance};
use crate::{Kernel, KernelChoice, Points, Rows};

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

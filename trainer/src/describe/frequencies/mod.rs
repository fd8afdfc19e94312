//! Fitting a Fourier map's frequencies and phases to the labels, by gradient descent.
//!
//! A small random map wastes many of its few frequencies. So a batch of [`examples`] is taken to
//! its [`coordinates`] in floats, a linear [`head`] classifies them, and [`adam`] moves the map and
//! the head down the gradient of the loss. The head is then thrown away, and only the map's
//! [`waves`] are kept.

mod adam;
mod coordinates;
mod examples;
mod head;
mod waves;

use std::ops::RangeInclusive;

use covarium_core::spd::{self, Matrix};
use faer::{Mat, MatRef, Scale};
use rand::distr::Distribution;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use self::adam::Adam;
use self::coordinates::Coordinates;
pub use self::examples::Examples;
use self::head::Head;
pub use self::waves::Waves;
use crate::base::error::Error;
use crate::io::progress::Task;

/// A fit takes a step for every few frames, within these limits.
const STEPS: RangeInclusive<usize> = 600..=1800;
const FRAMES_PER_STEP: usize = 3;
const BATCH: usize = 32;
/// The peak learning rates.
const MAP_RATE: f32 = 0.02;
const HEAD_RATE: f32 = 0.03;
/// The least share that the latest batch has in the running mean of the matrices.
const MIN_BATCH_SHARE: f32 = 0.2;

/// The steps of each fit to these examples.
pub fn steps(examples: &Examples) -> usize {
    (examples.frames / FRAMES_PER_STEP).clamp(*STEPS.start(), *STEPS.end())
}

/// Moves a map so that it tells apart the classes of the examples that `fold` trains on. `task`
/// counts its [`steps`].
///
/// `regulariser` is in units of a squared cosine.
pub fn fit(
    start: &Waves,
    examples: &Examples,
    fold: usize,
    regulariser: f32,
    seed: u64,
    task: &Task,
) -> Result<Waves, Error> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let distribution = examples.distribution(fold);
    let order = start.phases.len() + 1;
    let mut map = Adam::new(start.standardised(&examples.units));
    let mut head = Head::new(spd::triangle_len(order), examples.class_count());
    let mut batch = vec![Coordinates::new(examples.samples, &map.values, regulariser); BATCH];
    let mut mean = Mat::identity(order, order);
    let steps = steps(examples);
    for step in 0..steps {
        let chosen = Vec::from_iter((0..BATCH).map(|_| distribution.sample(&mut rng)));
        let choice_of_samples = rng.next_u32() as usize;
        let whitener = whitener(&mean);
        batch.par_iter_mut().zip(&chosen).for_each(|(coordinates, &example)| {
            examples.standardise(example, choice_of_samples, &mut coordinates.features);
            coordinates.compute(map.values.as_ref(), whitener.as_ref());
        });

        let pace = adam::pace(step, steps);
        let points = Mat::from_fn(spd::triangle_len(order), BATCH, |at, it| batch[it].values[at]);
        let classes = Vec::from_iter(chosen.iter().map(|&example| examples.class(example)));
        let slopes = head.learn(points, &classes, HEAD_RATE * pace, &mut rng);
        let gradient = |(index, coordinates): (usize, &mut Coordinates)| {
            coordinates.map_gradient(whitener.as_ref(), slopes.col_as_slice(index))
        };
        let gradients: Vec<_> = batch.par_iter_mut().enumerate().map(gradient).collect();
        map.step(sum(&gradients).as_ref(), MAP_RATE * pace);

        let share = MIN_BATCH_SHARE.max(1.0 / (step + 1) as f32);
        let moments = sum(batch.iter().map(|coordinates| &coordinates.moments));
        mean = Scale(1.0 - share) * mean + Scale(share / BATCH as f32) * moments;
        task.step()?;
    }
    Ok(Waves::from_standardised(&map.values, &examples.units))
}

/// Adds in the given order, so that the result is the same on any number of threads.
fn sum<'a>(matrices: impl IntoIterator<Item = &'a Mat<f32>>) -> Mat<f32> {
    let mut matrices = matrices.into_iter();
    let mut sum = matrices.next().cloned().unwrap_or_else(Mat::new);
    matrices.for_each(|matrix| sum += matrix);
    sum
}

/// The lower triangular `W` that makes `W mean Wᵀ` the identity.
fn whitener(mean: &Mat<f32>) -> Mat<f32> {
    let mut values = Vec::from_iter(mean.col_iter().flat_map(|column| column.iter().copied()));
    let mut factor = Matrix::new(&mut values);
    // The factor is usable even if rounding has made the matrix singular.
    let _ = spd::cholesky(&mut factor);
    spd::invert_upper(&mut factor);
    MatRef::from_column_major_slice(&values, mean.nrows(), mean.ncols()).to_owned()
}

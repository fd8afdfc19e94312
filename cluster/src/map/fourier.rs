//! Random Fourier features, whose dot products approximate a Gaussian kernel.

use covarium_core::map::fourier::Sampler;
use rand::Rng;

use super::feature_map::Map;
use crate::points::dense::Points;
use crate::points::rows::Rows;
use crate::points::statistics::medians;

/// Frequencies are made orthogonal in groups of up to this many.
const ORTHOGONAL_GROUP: usize = 64;

/// Draws `count` frequencies for a Gaussian kernel of bandwidth `sigma`.
pub fn fourier_map(points: &dyn Rows, sigma: f64, count: usize, rng: &mut impl Rng) -> Map {
    let mut frequencies = gaussian_rows(count, points.width(), rng);
    let scale = (1.0 / (std::f64::consts::TAU * sigma)) as f32;
    frequencies.values.iter_mut().for_each(|value| *value *= scale);
    Map::Fourier { origin: medians(points), frequencies }
}

/// Rows of standard normal values, orthogonal to each other within each group.
pub fn gaussian_rows(count: usize, width: usize, rng: &mut impl Rng) -> Points {
    let mut scratch = vec![0.0; width * width.min(ORTHOGONAL_GROUP)];
    let mut sampler = Sampler::new(width, &mut scratch);
    let mut rows = Points::zeros(0, width);
    (0..count).for_each(|_| rows.values.extend(sampler.draw(rng)));
    rows
}

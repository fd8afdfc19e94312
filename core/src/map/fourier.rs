//! Random Fourier features (Rahimi and Recht): `z(x) = sqrt(2 / D) cos(w . x + b)`.
//!
//! With frequencies `w` drawn from a Gaussian of standard deviation `1 / sigma`, `z(x) . z(y)`
//! approaches `exp(-|x - y|^2 / (2 sigma^2))` as D grows. Phases are integers that wrap at
//! [`TURN`]. The cosine is a table of 11-bit values, within 1.3% of full scale.

use core::f32::consts::TAU;

use rand_core::Rng;

use super::Projection;
use crate::base::const_math::cos;
use crate::base::limits::MAX_INPUTS;
use crate::base::memory::assert_room;
use crate::kernels::PERIOD_LEN;
use crate::kernels::float::{add_scaled, dot, scale, sqrt};
use crate::stored::Array;

/// The phase of one whole turn.
pub const TURN: i32 = 1 << 16;
pub(super) const AMPLITUDE: i16 = 1023;

/// The cosine at the middle of each step.
pub(super) static COSINE: [i16; PERIOD_LEN] = {
    let mut table = [0; PERIOD_LEN];
    let mut step = 0;
    while step < PERIOD_LEN {
        let value = AMPLITUDE as f64
            * cos(core::f64::consts::TAU * (step as f64 + 0.5) / PERIOD_LEN as f64);
        table[step] = (value + 0.5f64.copysign(value)) as i16;
        step += 1;
    }
    table
};

/// Draws a map of `D` dimensions for observations of `N` values, with no allocation.
///
/// ```
/// # use covarium_core::map::{Map, fourier::Frequencies};
/// # use rand::SeedableRng;
/// # let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
/// let frequencies = Frequencies::<3, 16>::draw(&mut rng, &[400.0; 3]);
/// let map: Map = frequencies.map();
/// ```
#[derive(Clone, Debug)]
pub struct Frequencies<const N: usize, const D: usize> {
    weights: [[i16; N]; D],
    phases: [i32; D],
}

impl<const N: usize, const D: usize> Frequencies<N, D> {
    /// Draws the frequencies and phases. [`draw`] explains `bandwidths`.
    pub fn draw(rng: &mut impl Rng, bandwidths: &[f32; N]) -> Self {
        let mut drawn = Self { weights: [[0; N]; D], phases: [0; D] };
        draw(rng, bandwidths, drawn.weights.as_flattened_mut(), &mut drawn.phases);
        drawn
    }

    /// The map, borrowing these frequencies.
    pub fn map(&self) -> super::Map<'_> {
        super::Map::Fourier(Projection {
            weights: Array::new(self.weights.as_flattened()),
            biases: Array::new(&self.phases),
        })
    }
}

/// Draws the `phases`, and a row of `weights` for each of them. This takes 4 KB of stack.
///
/// `bandwidths` holds the kernel's sigma along each input, in that input's own units. Bandwidths
/// from 2 to 4,000 suit the 16-bit weights.
///
/// # Panics
///
/// If there are no inputs or more than [`MAX_INPUTS`], or if `weights` is too short.
pub fn draw(rng: &mut impl Rng, bandwidths: &[f32], weights: &mut [i16], phases: &mut [i32]) {
    assert_room("weights", weights, bandwidths.len() * phases.len());
    let inputs = bandwidths.len();
    let mut directions = [0.0; MAX_INPUTS * MAX_INPUTS];
    let mut sampler = Sampler::new(inputs, &mut directions[..inputs * inputs]);
    for (row, phase) in weights.chunks_exact_mut(inputs).zip(phases) {
        for ((weight, frequency), bandwidth) in
            row.iter_mut().zip(sampler.draw(rng)).zip(bandwidths)
        {
            *weight = libm::roundf(frequency / bandwidth * (TURN as f32 / TAU)) as i16;
        }
        *phase = (rng.next_u32() % TURN as u32) as i32;
    }
}

/// Draws the frequencies of a Gaussian kernel whose sigma is 1.
///
/// Each frequency is a Gaussian vector. They are made orthogonal in groups (Yu and others'
/// orthogonal random features), which approximates the same kernel with less variance.
#[doc(hidden)]
#[derive(Debug)]
pub struct Sampler<'a> {
    inputs: usize,
    directions: &'a mut [f32],
    drawn: usize,
}

impl<'a> Sampler<'a> {
    /// `scratch` holds one orthogonal group, and so sets the group's size: from one row of `inputs`
    /// values up to `inputs` such rows.
    pub fn new(inputs: usize, scratch: &'a mut [f32]) -> Self {
        Self { inputs, directions: scratch, drawn: 0 }
    }

    /// The next frequency, in radians for each unit of each input.
    ///
    /// # Panics
    ///
    /// If the scratch is shorter than a row, or there are no inputs.
    pub fn draw<'s, R: Rng>(&'s mut self, rng: &mut R) -> impl Iterator<Item = f32> + use<'s, R> {
        let group = (self.directions.len() / self.inputs).min(self.inputs);
        let (earlier, rest) = self.directions.split_at_mut(self.drawn % group * self.inputs);
        let direction = &mut rest[..self.inputs];
        self.drawn += 1;
        direction.fill_with(|| gaussian(rng));
        let length = sqrt(dot(direction, direction));
        for other in earlier.chunks_exact(self.inputs) {
            add_scaled(direction, -dot(direction, other), other);
        }
        scale(direction, 1.0 / sqrt(dot(direction, direction)).max(f32::EPSILON));
        direction.iter().map(move |component| length * component)
    }
}

/// A standard normal number, by the Box-Muller transform.
fn gaussian(rng: &mut impl Rng) -> f32 {
    let mut uniform = || ((rng.next_u32() >> 8) + 1) as f32 / (1 << 24) as f32;
    sqrt(-2.0 * libm::logf(uniform())) * libm::cosf(TAU * uniform())
}

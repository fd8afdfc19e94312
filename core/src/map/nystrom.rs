//! The Nyström map (Eq. 7 of Faraki, Harandi and Porikli): `z(x) = B k(x)`, where `k(x)` holds the
//! kernel's value at each of M landmarks.
//!
//! Any kernel that is a function of `x . landmark` and `|x|^2` will do, as that function is stored
//! as a table: Gaussian and polynomial kernels both are. The stream sums the moments of `k`, and
//! the basis `B` is applied to those once a frame, which is cheaper than applying it to every
//! sample.

use serde::{Deserialize, Serialize};

use super::{Projection, Scaling};
use crate::base::slices::certain;
use crate::kernels::{BLOCK, CURVE_LEN, CURVE_SHIFT, PairLane};
use crate::stored::{Array, ModelError, Piece, require, require_floats};

/// A Nyström map.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Nystrom<'a> {
    /// Makes `x` from an observation, clamped to [`INPUT_LIMIT`](Self::INPUT_LIMIT).
    #[serde(borrow)]
    pub scaling: Scaling<'a>,
    /// One row for each landmark. Its inputs are `x`, and then the quotient and the remainder of
    /// `|x|^2` divided by [`SQUARE_SPLIT`](Self::SQUARE_SPLIT).
    #[serde(borrow)]
    pub projection: Projection<'a>,
    /// The kernel's value for each [`CURVE_STEP`](Self::CURVE_STEP) of the projection, from zero
    /// up. A projection beyond the table gets its first or last value.
    #[serde(borrow)]
    pub curve: Array<'a, i16>,
    /// The basis `B`: D rows of M values, for kernel values in the curve's units.
    #[serde(borrow)]
    pub basis: Array<'a, f32>,
}

impl Nystrom<'_> {
    /// Largest magnitude of a scaled input, so that `|x|^2` is below 2^27.
    pub const INPUT_LIMIT: i16 = 2047;
    /// Splits `|x|^2` into two 16-bit inputs.
    pub const SQUARE_SPLIT: i32 = 1 << 12;
    /// Entries in the curve.
    pub const CURVE_LEN: usize = CURVE_LEN;
    /// Units of the projection in one entry of the curve.
    pub const CURVE_STEP: i32 = 1 << CURVE_SHIFT;
    /// Largest magnitude on the curve.
    pub const AMPLITUDE: i16 = 2047;

    pub(super) fn dim(&self) -> usize {
        self.basis.len().checked_div(self.projection.biases.len()).unwrap_or(0)
    }

    pub(super) fn check(&self) -> Result<(), ModelError> {
        self.scaling.check()?;
        self.projection.check(self.scaling.centres.len() + 2)?;
        let in_range = |value: i16| value.unsigned_abs() <= Self::AMPLITUDE as u16;
        require(self.curve.len() == CURVE_LEN && self.curve.iter().all(in_range), Piece::Map)?;
        require_floats(self.basis, self.dim() * self.projection.biases.len(), Piece::Map)
    }

    /// Scales a block and appends its squared lengths.
    #[inline(always)]
    pub(super) fn extend(&self, inputs: &[PairLane], extended: &mut [PairLane]) {
        let mut set = |input: usize, values: [i16; BLOCK]| {
            let pairs = certain(extended.get_mut(input / 2).map(|lane| &mut lane.0[..]));
            for (pair, value) in pairs.iter_mut().zip(values) {
                pair[input % 2] = value;
            }
        };
        let count = self.scaling.centres.len();
        let mut squares = [0; BLOCK];
        for input in 0..count {
            let scaled = self.scaling.apply(inputs, input, Self::INPUT_LIMIT);
            for (square, value) in squares.iter_mut().zip(scaled) {
                *square += i32::from(value).pow(2);
            }
            set(input, scaled);
        }
        set(count, squares.map(|square| (square / Self::SQUARE_SPLIT) as i16));
        set(count + 1, squares.map(|square| (square % Self::SQUARE_SPLIT) as i16));
    }
}

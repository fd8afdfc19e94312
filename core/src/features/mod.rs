//! Stage 2: a short vector of integers for each sampled pixel, from a few rows of history.
//!
//! Beyond its edges the frame repeats its edge pixels. Filters are symmetric and their sums exact,
//! so a turned or mirrored camera gives the upright frame's vectors in another order.

mod extractor;
mod gabor;
mod grid;
mod jet;
mod run;

pub use crate::kernels::{BLOCK, PairLane};
pub use extractor::Extractor;

use crate::Part;
use run::{History, Run};

/// What is measured at each sampled pixel. The numbers are those stored in a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum FeatureSet {
    /// Derivatives at three scales that do not change when the picture turns. For textures.
    Invariant = 0,
    /// Signed derivatives at two scales, and the pixel's place. For scenes that have a way up.
    Oriented = 1,
    /// The pixel, and the sizes of its first and second differences.
    Gradient = 2,
    /// `Gradient`, and Gabor wavelets at three scales.
    Gabor3 = 3,
    /// `Gradient`, and Gabor wavelets at five scales.
    Gabor5 = 4,
}

impl FeatureSet {
    /// Every set, in the order of their numbers.
    pub const ALL: [Self; 5] =
        [Self::Invariant, Self::Oriented, Self::Gradient, Self::Gabor3, Self::Gabor5];

    /// The name that the trainer uses.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Invariant => "invariant",
            Self::Oriented => "oriented",
            Self::Gradient => "gradient",
            Self::Gabor3 => "gabor3",
            Self::Gabor5 => "gabor5",
        }
    }

    /// Values in the vector of one pixel.
    pub const fn count(self, colour: bool) -> usize {
        let of_colour = if colour { jet::COLOUR_COUNT } else { 0 };
        match self {
            Self::Invariant => jet::INVARIANT_COUNT + of_colour,
            Self::Oriented => jet::ORIENTED_COUNT + of_colour,
            Self::Gradient | Self::Gabor3 | Self::Gabor5 => {
                gabor::count(self.wavelet_scales(), colour)
            }
        }
    }

    /// The optional part that it needs.
    pub const fn part(self) -> Option<Part> {
        match self {
            Self::Invariant => None,
            Self::Oriented => Some(Part::Oriented),
            Self::Gradient | Self::Gabor3 | Self::Gabor5 => Some(Part::Gabor),
        }
    }

    const fn wavelet_scales(self) -> usize {
        match self {
            Self::Gabor3 => 3,
            Self::Gabor5 => 5,
            _ => 0,
        }
    }

    /// How many pixels from a sample its features look.
    const fn reach(self) -> usize {
        match self {
            Self::Invariant => jet::INVARIANT_REACH,
            Self::Oriented => jet::ORIENTED_REACH,
            Self::Gradient | Self::Gabor3 | Self::Gabor5 => gabor::reach(self.wavelet_scales()),
        }
    }

    /// Makes the history's next row from the brightness of a row and its margins.
    fn remember(self, levels: &[u8], above: &[u16], row: &mut [u16]) {
        match self {
            Self::Invariant | Self::Oriented => jet::integrate(levels, above, row),
            Self::Gradient | Self::Gabor3 | Self::Gabor5 => gabor::remember(levels, row),
        }
    }

    fn describe(self, history: History, scratch: &mut [gabor::Scratch], run: &mut Run) {
        match self {
            Self::Invariant => jet::describe_invariant(history, run),
            Self::Oriented if !Part::Oriented.is_built() => {}
            Self::Oriented => jet::describe_oriented(history, run),
            _ if !Part::Gabor.is_built() => {}
            Self::Gradient | Self::Gabor3 | Self::Gabor5 => {
                gabor::describe(self.wavelet_scales(), history, scratch, run)
            }
        }
    }
}

/// Fractional bits of a [`magnitude`].
const MAGNITUDE_BITS: u32 = 5;

/// The length of `(x, y)` within about 5%, as 0.97 of the longer side and 0.41 of the shorter, with
/// no branch.
#[inline(always)]
fn magnitude(x: i32, y: i32) -> i32 {
    22 * (x.abs() + y.abs()) + 9 * (x.abs() - y.abs()).abs()
}

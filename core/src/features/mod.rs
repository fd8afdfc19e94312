//! Stage 2: measures a short vector of integers, the features, at each sampled pixel. Only the last
//! few rows of the frame are kept.
//!
//! `view` says what a model measures, and `lattice` at which pixels. `extractor` keeps the rows,
//! and hands each `run` of samples to a feature set: `jet` or `gabor`.
//!
//! Beyond its edges the frame repeats its edge pixels. Filters are symmetric and their sums exact,
//! so a turned or mirrored camera gives the upright frame's vectors in another order.

mod extractor;
mod gabor;
mod jet;
mod lattice;
mod run;
mod view;

#[doc(hidden)]
pub use crate::kernels::{BLOCK, PairLane};
#[doc(hidden)]
pub use extractor::{Block, Extractor};
pub use view::View;

use crate::base::memory::Buffer;
use crate::base::part::Part;
use crate::base::slices::Slice;
use crate::kernels;
use run::{History, Run};

const BUILDS_BOXES: bool = Part::any_is_built(&[Part::Invariant, Part::Fine, Part::Oriented]);
const JETS: Buffer<kernels::Jets> = Buffer::new(1);

/// What is measured at each sampled pixel. The numbers are those stored in a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum FeatureSet {
    /// Derivatives at three scales that do not change when the picture turns. For textures.
    Invariant = 0,
    /// The two finer scales of `Invariant`, which take less time and memory.
    Fine = 1,
    /// Signed derivatives at two scales, and the pixel's place. For scenes that have a way up.
    Oriented = 2,
    /// The pixel, and the sizes of its first and second differences.
    Gradient = 3,
    /// `Gradient`, and Gabor wavelets at three scales.
    Gabor3 = 4,
    /// `Gradient`, and Gabor wavelets at five scales.
    Gabor5 = 5,
}

impl FeatureSet {
    /// Every set, in the order of their numbers.
    pub const ALL: [Self; 6] =
        [Self::Invariant, Self::Fine, Self::Oriented, Self::Gradient, Self::Gabor3, Self::Gabor5];

    /// The name that the trainer uses.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Invariant => "invariant",
            Self::Fine => "fine",
            Self::Oriented => "oriented",
            Self::Gradient => "gradient",
            Self::Gabor3 => "gabor3",
            Self::Gabor5 => "gabor5",
        }
    }

    /// The number of features at one pixel.
    pub const fn count(self, colour: bool) -> usize {
        let for_colour = if colour { jet::COLOUR_COUNT } else { 0 };
        match self {
            Self::Invariant => jet::INVARIANT_COUNT + for_colour,
            Self::Fine => jet::FINE_COUNT + for_colour,
            Self::Oriented => jet::ORIENTED_COUNT + for_colour,
            Self::Gradient | Self::Gabor3 | Self::Gabor5 => {
                gabor::count(self.wavelet_scales(), colour)
            }
        }
    }

    /// The indices of the features that share one unit, and so can be compared by size. For a set
    /// of box filters, they are the derivatives.
    #[doc(hidden)]
    pub const fn comparable(self, colour: bool) -> core::ops::Range<usize> {
        let first = if colour { 2 + jet::COLOUR_COUNT } else { 2 };
        let count = self.count(colour);
        match self {
            Self::Invariant | Self::Fine => first..count,
            Self::Oriented => first..count - 2,
            Self::Gradient | Self::Gabor3 | Self::Gabor5 => 0..count,
        }
    }

    /// The optional part of the library that this set needs.
    pub const fn part(self) -> Part {
        match self {
            Self::Invariant => Part::Invariant,
            Self::Fine => Part::Fine,
            Self::Oriented => Part::Oriented,
            Self::Gradient | Self::Gabor3 | Self::Gabor5 => Part::Gabor,
        }
    }

    /// The number of wavelet scales. Each scale has four orientations.
    #[doc(hidden)]
    pub const fn wavelet_scales(self) -> usize {
        match self {
            Self::Gabor3 => 3,
            Self::Gabor5 => 5,
            _ => 0,
        }
    }

    /// How far a sample's filters reach, in pixels on each side of it.
    #[doc(hidden)]
    pub const fn reach(self) -> usize {
        match self {
            Self::Invariant => jet::reach(5),
            Self::Fine | Self::Oriented => jet::reach(3),
            Self::Gradient | Self::Gabor3 | Self::Gabor5 => gabor::reach(self.wavelet_scales()),
        }
    }

    /// Whether the set is computed with box filters, from a summed-area table.
    #[doc(hidden)]
    pub const fn has_boxes(self) -> bool {
        matches!(self, Self::Invariant | Self::Fine | Self::Oriented)
    }

    /// Makes the history's next row from the brightness of a row and its margins.
    fn remember(self, levels: &[u8], above: &[u16], row: &mut [u16]) {
        if BUILDS_BOXES && self.has_boxes() {
            kernels::integrate(levels.as_chunks().0, above.as_chunks().0, row.as_chunks_mut().0);
        } else if Part::Gabor.is_built() {
            gabor::remember(levels.part(1..), row);
        }
    }

    fn describe(self, history: History, mut scratch: &mut [u64], run: &mut Run) {
        if self.has_boxes() {
            let [jets] = JETS.take(&mut scratch) else { return };
            match self {
                Self::Oriented if Part::Oriented.is_built() => {
                    jet::describe_oriented(&history, jets, run)
                }
                _ if Part::Invariant.is_built() || Part::Fine.is_built() => {
                    let is_fine = !Part::Invariant.is_built() || self == Self::Fine;
                    jet::describe_invariant(is_fine, &history, jets, run)
                }
                _ => {}
            }
        } else if Part::Gabor.is_built() {
            gabor::describe(
                self.wavelet_scales(),
                history,
                self.wavelet_scratch().take(&mut scratch),
                run,
            );
        }
    }

    const fn wavelet_scratch(self) -> Buffer<gabor::Scratch> {
        Buffer::new((Part::Gabor.is_built() && self.wavelet_scales() > 0) as usize)
    }

    /// The memory that [`describe`](Self::describe) needs.
    const fn scratch_words(self) -> usize {
        if self.has_boxes() { JETS.words() } else { self.wavelet_scratch().words() }
    }
}

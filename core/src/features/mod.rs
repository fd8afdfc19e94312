//! Stage 2: measures a short vector of integers, the features, at each sampled pixel. Only the last
//! few rows of the frame are kept.
//!
//! `view` says what a model measures, and `lattice` at which pixels. `extractor` keeps the rows,
//! and the `waiting` samples' own pixels, and hands each `run` of samples to a feature set: `jet`
//! or `gabor`. `spots` adds two features of colour to a set of jets.
//!
//! Beyond its edges the frame repeats its edge pixels. Filters are symmetric and their sums exact,
//! so a turned or mirrored camera gives the upright frame's vectors in another order.

mod extractor;
mod gabor;
mod jet;
mod lattice;
mod run;
mod spots;
mod view;
mod waiting;

#[doc(hidden)]
pub use crate::kernels::{BLOCK, PairLane, tile_count};
#[doc(hidden)]
pub use extractor::{Block, Extractor};
#[doc(hidden)]
pub use lattice::sample_position;
pub use view::View;

use crate::base::memory::Buffer;
use crate::base::part::Part;
use crate::base::slices::Slice;
use crate::kernels;
use run::{History, Run};

const BUILDS_BOXES: bool = Part::any_is_built(&[Part::Invariant, Part::Fine, Part::Oriented]);
/// The sets of boxes need this only during a call, so a pipeline lends them memory for it.
pub(crate) const JETS: Buffer<kernels::Jets> = Buffer::new(1);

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
    /// `Invariant`, and how the pixel's colour differs from that around it.
    InvariantSpots = 6,
    /// `Fine`, and the same.
    FineSpots = 7,
    /// `Oriented`, and the same.
    OrientedSpots = 8,
}

impl FeatureSet {
    /// Every set, in the order of their numbers.
    pub const ALL: [Self; 9] = {
        use FeatureSet::*;
        [
            Invariant,
            Fine,
            Oriented,
            Gradient,
            Gabor3,
            Gabor5,
            InvariantSpots,
            FineSpots,
            OrientedSpots,
        ]
    };

    /// The name that the trainer uses.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Invariant => "invariant",
            Self::Fine => "fine",
            Self::Oriented => "oriented",
            Self::Gradient => "gradient",
            Self::Gabor3 => "gabor3",
            Self::Gabor5 => "gabor5",
            Self::InvariantSpots => "invariant-spots",
            Self::FineSpots => "fine-spots",
            Self::OrientedSpots => "oriented-spots",
        }
    }

    /// The same set without the features of coloured spots. In grey, the two are alike.
    pub const fn without_spots(self) -> Self {
        match self {
            Self::InvariantSpots => Self::Invariant,
            Self::FineSpots => Self::Fine,
            Self::OrientedSpots => Self::Oriented,
            _ => self,
        }
    }

    /// Whether the set finds coloured spots, if the model has colour. Such a set needs format 2.
    pub const fn has_spots(self) -> bool {
        matches!(self, Self::InvariantSpots | Self::FineSpots | Self::OrientedSpots)
    }

    /// The number of features at one pixel.
    pub const fn count(self, colour: bool) -> usize {
        match self.without_spots() {
            Self::Invariant => jet::INVARIANT_COUNT + self.colour_count(colour),
            Self::Fine => jet::FINE_COUNT + self.colour_count(colour),
            Self::Oriented => jet::ORIENTED_COUNT + self.colour_count(colour),
            _ => gabor::count(self.wavelet_scales(), colour),
        }
    }

    /// The number of features that colour adds to a set of boxes.
    const fn colour_count(self, colour: bool) -> usize {
        colour as usize * (jet::COLOUR_COUNT + self.has_spots() as usize * spots::COUNT)
    }

    /// The indices of the features that share one unit, and so can be compared by size. For a set
    /// of box filters, they are the derivatives.
    #[doc(hidden)]
    pub const fn comparable(self, colour: bool) -> core::ops::Range<usize> {
        let first = 2 + self.colour_count(colour);
        let count = self.count(colour);
        match self.without_spots() {
            Self::Invariant | Self::Fine => first..count,
            Self::Oriented => first..count - 2,
            _ => 0..count,
        }
    }

    /// The optional part of the library that this set needs.
    pub const fn part(self) -> Part {
        match self.without_spots() {
            Self::Invariant => Part::Invariant,
            Self::Fine => Part::Fine,
            Self::Oriented => Part::Oriented,
            _ => Part::Gabor,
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
        match self.without_spots() {
            Self::Invariant => jet::reach(5),
            Self::Fine | Self::Oriented => jet::reach(3),
            _ => gabor::reach(self.wavelet_scales()),
        }
    }

    /// Whether the set is computed with box filters, from a summed-area table.
    #[doc(hidden)]
    pub const fn has_boxes(self) -> bool {
        !matches!(self, Self::Gradient | Self::Gabor3 | Self::Gabor5)
    }

    /// Makes the history's next row from the brightness of a row and its margins.
    fn remember(self, levels: &[u8], above: &[u16], row: &mut [u16]) {
        if BUILDS_BOXES && (!Part::Gabor.is_built() || self.has_boxes()) {
            kernels::integrate(levels.as_chunks().0, above.as_chunks().0, row.as_chunks_mut().0);
        } else if Part::Gabor.is_built() {
            gabor::remember(levels.part(1..), row);
        }
    }

    fn describe(self, history: History, mut scratch: &mut [u64], run: &mut Run) {
        if !Part::Gabor.is_built() || self.has_boxes() {
            let [jets] = JETS.take(&mut scratch) else { return };
            match self.without_spots() {
                Self::Oriented if Part::Oriented.is_built() => {
                    jet::describe_oriented(&history, jets, run)
                }
                set if Part::Invariant.is_built() || Part::Fine.is_built() => {
                    let is_fine = !Part::Invariant.is_built() || set == Self::Fine;
                    jet::describe_invariant(is_fine, &history, jets, run)
                }
                _ => {}
            }
            if run.has_spots() {
                spots::describe(&jets.gain, run);
            }
        } else {
            let wavelets = self.wavelet_scratch().take(&mut scratch);
            gabor::describe(self.wavelet_scales(), history, wavelets, run);
        }
    }

    /// The memory that wavelets keep for a whole frame.
    const fn wavelet_scratch(self) -> Buffer<gabor::Scratch> {
        Buffer::new((Part::Gabor.is_built() && self.wavelet_scales() > 0) as usize)
    }
}

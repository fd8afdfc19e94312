//! Stage 4: sums the moments of the mapped observations, and makes of them one symmetric positive
//! definite matrix, the descriptor.
//!
//! This stage knows nothing of images. An [`Accumulator`] takes any stream of integer vectors.
//! Inside it, and inside a pipeline, `stream` maps each block of vectors and `moments` keeps the
//! sums.

mod accumulator;
mod moments;
mod stream;

use serde::{Deserialize, Serialize};

pub use accumulator::{Accumulator, ObservationError};
pub(crate) use stream::Stream;

use crate::base::limits::{MAX_DIM, MAX_INPUTS, MAX_LANDMARKS};
use crate::base::part::{Part, Parts};
use crate::kernels::{BLOCK, NARROW_INPUTS};
use crate::map::{Map, MapKind};
use crate::stored::{ModelError, Piece, require_positive};
use moments::blocks_per_spill;

/// How observations become a matrix.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Descriptor<'a> {
    /// Makes `z` from each observation.
    #[serde(borrow)]
    pub map: Map<'a>,
    /// If set, the matrix is the mean of `y y^T`, where `y` is `z` after a leading 1, and so holds
    /// the mean of `z` too. If not, it is the covariance of `z`, divided by the number of
    /// observations.
    pub keeps_mean: bool,
    /// The amount that is added to the diagonal. It is absolute and not a share of the variance, as
    /// a flat frame has none. A millionth of the trace is added too, which keeps the condition
    /// number within `f32`'s reach.
    pub regulariser: f32,
}

impl Descriptor<'_> {
    /// The descriptor's dimensions.
    pub fn shape(&self) -> DescriptorShape {
        let [inputs, lanes, dim] = self.map.sizes();
        DescriptorShape { map: self.map.kind(), inputs, lanes, dim, keeps_mean: self.keeps_mean }
    }

    /// Checks the descriptor's numbers. [`DescriptorShape::is_valid`] checks its dimensions.
    pub(crate) fn check(&self) -> Result<(), ModelError> {
        require_positive(self.regulariser, Piece::Regulariser)?;
        self.map.check()
    }
}

/// A descriptor's dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct DescriptorShape {
    /// The kind of map.
    pub map: MapKind,
    /// Values in an observation.
    pub inputs: usize,
    /// Values whose moments are summed: the landmarks of a Nyström map, and otherwise `dim`.
    pub lanes: usize,
    /// Values in `z`, called D.
    pub dim: usize,
    /// See [`Descriptor::keeps_mean`].
    pub keeps_mean: bool,
}

impl DescriptorShape {
    /// The matrix's number of rows.
    pub const fn order(&self) -> usize {
        self.dim + self.keeps_mean as usize
    }

    /// The optional parts of the library that the descriptor needs for this many observations.
    pub const fn parts(&self, observations: usize) -> Parts {
        let is_long =
            observations > const { BLOCK * blocks_per_spill(MapKind::Fourier.amplitude()) };
        let is_wide =
            matches!(self.map, MapKind::Fourier) && (is_long || self.inputs > NARROW_INPUTS);
        Parts::NONE
            .with(self.map.part())
            .with_if(!self.keeps_mean, Part::Plain)
            .with_if(is_wide, Part::Wide)
    }

    pub(crate) const fn is_valid(&self) -> bool {
        let lanes_fit = match self.map {
            MapKind::Identity => self.lanes == self.dim && self.dim == self.inputs,
            MapKind::Fourier => self.lanes == self.dim,
            MapKind::Nystrom => self.dim <= self.lanes && self.lanes <= MAX_LANDMARKS,
        };
        lanes_fit && matches!(self.inputs, 1..=MAX_INPUTS) && matches!(self.dim, 1..=MAX_DIM)
    }
}

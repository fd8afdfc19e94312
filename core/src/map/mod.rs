//! Stage 3: maps each observation, such as a pixel's features, to values whose products approximate
//! a kernel. A covariance of those values then captures relations that are not linear.

pub mod fourier;
mod nystrom;
mod projection;
mod scaling;

use serde::{Deserialize, Serialize};

#[doc(hidden)]
pub use nystrom::Nystrom;
#[doc(hidden)]
pub use projection::Projection;
pub use scaling::Scaling;

use crate::base::memory::Buffer;
use crate::base::part::Part;
use crate::base::slices::Slice;
use crate::kernels::{self, CURVE_LEN, Couple, Curve, Lane, MAX_VALUE, PairLane};
use crate::stored::{ModelError, if_built};

/// A map from an observation `x` to a vector `z`. Variants are only ever appended, as a model
/// stores their indices.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Map<'a> {
    /// The scaled observation itself, clamped to ±8,191, in units of [`IDENTITY_UNIT`].
    Identity(
        #[serde(borrow, deserialize_with = "if_built::<{ Part::Plain.is_built() }, _, _>")]
        Scaling<'a>,
    ),
    /// [Random Fourier features](fourier).
    Fourier(
        #[serde(borrow, deserialize_with = "if_built::<{ Part::Fourier.is_built() }, _, _>")]
        Projection<'a>,
    ),
    /// Kernel values at landmarks, in an orthonormal basis.
    Nystrom(
        #[serde(borrow, deserialize_with = "if_built::<{ Part::Nystrom.is_built() }, _, _>")]
        Nystrom<'a>,
    ),
}

/// The scaled value that [`Map::Identity`] takes as 1.
pub const IDENTITY_UNIT: i16 = 256;

/// The variants of [`Map`], without their contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[allow(missing_docs, reason = "see Map")]
pub enum MapKind {
    Identity = 0,
    Fourier = 1,
    Nystrom = 2,
}

impl MapKind {
    /// Every kind, in the order of their numbers.
    pub const ALL: [Self; 3] = [Self::Identity, Self::Fourier, Self::Nystrom];

    /// The name that the trainer uses.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Identity => "none",
            Self::Fourier => "rff",
            Self::Nystrom => "nystrom",
        }
    }

    /// The optional part of the library that this map needs.
    pub const fn part(self) -> Part {
        match self {
            Self::Identity => Part::Plain,
            Self::Fourier => Part::Fourier,
            Self::Nystrom => Part::Nystrom,
        }
    }

    /// The largest magnitude of a value that this map writes to a lane.
    pub(crate) const fn amplitude(self) -> i16 {
        match self {
            Self::Identity => MAX_VALUE,
            Self::Fourier => fourier::AMPLITUDE,
            Self::Nystrom => Nystrom::AMPLITUDE,
        }
    }
}

impl Map<'_> {
    /// Which variant this is.
    pub const fn kind(&self) -> MapKind {
        match self {
            Self::Identity(_) => MapKind::Identity,
            Self::Fourier(_) => MapKind::Fourier,
            Self::Nystrom(_) => MapKind::Nystrom,
        }
    }

    /// The numbers of inputs, of lanes whose moments are summed, and of dimensions of `z`.
    pub(crate) fn sizes(&self) -> [usize; 3] {
        match self {
            Self::Identity(scaling) => [scaling.centres.len(); 3],
            Self::Fourier(projection) => {
                [projection.inputs(), projection.biases.len(), projection.biases.len()]
            }
            Self::Nystrom(map) => {
                [map.scaling.centres.len(), map.projection.biases.len(), map.dim()]
            }
        }
    }

    pub(crate) fn check(&self) -> Result<(), ModelError> {
        match self {
            Self::Identity(_) if !Part::Plain.is_built() => Ok(()),
            Self::Identity(scaling) => scaling.check(),
            Self::Fourier(projection) => projection.check(projection.inputs()),
            Self::Nystrom(_) if !Part::Nystrom.is_built() => Ok(()),
            Self::Nystrom(map) => map.check(),
        }
    }

    /// The real value of an integer 1 in a lane.
    pub(crate) fn lane_unit(&self) -> f32 {
        match self {
            Self::Identity(_) => 1.0 / f32::from(IDENTITY_UNIT),
            Self::Fourier(projection) => {
                kernels::float::sqrt(2.0 / projection.biases.len() as f32)
                    / f32::from(fourier::AMPLITUDE)
            }
            Self::Nystrom(_) => 1.0,
        }
    }
}

/// The buffers with which a map turns blocks of observations into lanes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mapper {
    /// The projection's biases and weights, in the order that the compute kernel reads them.
    couples: Buffer<Couple>,
    /// A Nyström map's scaled inputs, and their squared lengths.
    extended: Buffer<PairLane>,
    /// An aligned copy of a Nyström map's curve.
    curve: Buffer<[i16; CURVE_LEN]>,
}

impl Mapper {
    pub const fn new(kind: MapKind, inputs: usize, lanes: usize) -> Self {
        let pairs = inputs.div_ceil(2);
        let lane_pairs = lanes.div_ceil(2);
        let none =
            Self { couples: Buffer::new(0), extended: Buffer::new(0), curve: Buffer::new(0) };
        match kind {
            MapKind::Fourier => Self { couples: Buffer::new(lane_pairs * (pairs + 1)), ..none },
            MapKind::Nystrom if Part::Nystrom.is_built() => Self {
                couples: Buffer::new(lane_pairs * (pairs + 2)),
                extended: Buffer::new(pairs + 1),
                curve: Buffer::new(1),
            },
            _ => none,
        }
    }

    pub const fn words(&self) -> usize {
        self.couples.words() + self.extended.words() + self.curve.words()
    }

    /// Maps a block. `is_first` says that `memory` does not hold the map's tables yet.
    pub fn apply(
        &self,
        map: &Map,
        mut memory: &mut [u64],
        is_first: bool,
        inputs: &[PairLane],
        lanes: &mut [Lane],
    ) {
        let couples = self.couples.take(&mut memory);
        match map {
            Map::Identity(_) if !Part::Plain.is_built() => {}
            Map::Identity(scaling) => kernels::vectorised(
                #[inline(always)]
                || {
                    for (feature, lane) in
                        lanes.part_mut(..scaling.centres.len()).iter_mut().enumerate()
                    {
                        lane.0 = scaling.apply(inputs, feature, MAX_VALUE);
                    }
                },
            ),
            Map::Fourier(_) if !Part::Fourier.is_built() => {}
            Map::Fourier(projection) => {
                if is_first {
                    projection.arrange(couples);
                }
                kernels::project(
                    inputs,
                    couples,
                    Curve::Periodic(&fourier::COSINE),
                    lanes.as_chunks_mut().0,
                );
            }
            Map::Nystrom(_) if !Part::Nystrom.is_built() => {}
            Map::Nystrom(map) => {
                let extended = self.extended.take(&mut memory);
                let [table] = self.curve.take(&mut memory) else { return };
                if is_first {
                    map.projection.arrange(couples);
                    bytemuck::bytes_of_mut(table).copy_in(map.curve.bytes());
                }
                kernels::vectorised(
                    #[inline(always)]
                    || map.extend(inputs, extended),
                );
                kernels::project(extended, couples, Curve::Clamped(table), lanes.as_chunks_mut().0);
            }
        }
    }
}

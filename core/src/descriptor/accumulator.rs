//! Descriptors of any stream of vectors.

use super::{Descriptor, DescriptorShape, Stream};
use crate::base::limits::MAX_OBSERVATIONS;
use crate::base::memory::{self, Buffer, larger};
use crate::kernels::{BLOCK, PairLane};
use crate::pixels::SetupError;
use crate::spd::Matrix;
use crate::stored::{ModelError, Piece, require, require_built};

/// An [`Accumulator`] was given something that it cannot take. Nothing has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ObservationError {
    #[error(transparent)]
    Descriptor(#[from] ModelError),
    #[error(transparent)]
    Workspace(#[from] SetupError),
    #[error("an observation has {actual} values where {expected} were expected")]
    Length { expected: usize, actual: usize },
    #[error("the accumulator has room for only {capacity} observations")]
    Full { capacity: usize },
    #[error("there are no observations yet")]
    Empty,
    #[error("the matrix has {actual} rows where {expected} were expected")]
    Order { expected: usize, actual: usize },
}

/// Turns observations, such as the axes of an accelerometer, into a descriptor, as they arrive.
///
/// `examples/vibration.rs` goes on to compare such descriptors.
///
/// ```
/// use covarium_core::descriptor::{Accumulator, Descriptor};
/// use covarium_core::map::fourier::Frequencies;
/// use covarium_core::spd::Matrix;
/// # use rand::SeedableRng;
/// # let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
///
/// let frequencies = Frequencies::<3, 7>::draw(&mut rng, &[400.0; 3]);
/// let descriptor = Descriptor { map: frequencies.map(), keeps_mean: true, regulariser: 1e-4 };
/// let mut workspace = [0; 2048];
/// let mut accumulator = Accumulator::new(descriptor, 100, &mut workspace)?;
/// for axes in [[12, -3, 980], [40, 7, 1003], [-25, 1, 991]] {
///     accumulator.push(&axes)?;
/// }
/// let mut matrix = [0.0; 8 * 8];
/// accumulator.finish(Matrix::new(&mut matrix))?;
/// # Ok::<(), covarium_core::descriptor::ObservationError>(())
/// ```
#[derive(Debug)]
pub struct Accumulator<'a> {
    descriptor: Descriptor<'a>,
    shape: DescriptorShape,
    stream: Stream,
    sums: &'a mut [u64],
    pending: &'a mut [PairLane],
    scratch: &'a mut [u64],
    capacity: usize,
    count: usize,
}

impl<'a> Accumulator<'a> {
    /// The bytes of workspace for up to `capacity` observations in each descriptor.
    pub const fn workspace_size(shape: &DescriptorShape, capacity: usize) -> usize {
        memory::bytes_for(Self::words(shape, capacity))
    }

    const fn words(shape: &DescriptorShape, capacity: usize) -> usize {
        let stream = Stream::new(shape, capacity);
        Self::pending(shape).words()
            + stream.sum_words()
            + larger(stream.streaming_words(), stream.finishing_words())
    }

    const fn pending(shape: &DescriptorShape) -> Buffer<PairLane> {
        Buffer::new(shape.inputs.div_ceil(2))
    }

    /// Checks the descriptor and the workspace. `capacity` may be up to [`MAX_OBSERVATIONS`].
    pub fn new(
        descriptor: Descriptor<'a>,
        capacity: usize,
        workspace: &'a mut [u8],
    ) -> Result<Self, ObservationError> {
        let shape = descriptor.shape();
        require(shape.is_valid(), Piece::MapSize)?;
        require_built(shape.parts(capacity))?;
        descriptor.check()?;
        if capacity > MAX_OBSERVATIONS {
            return Err(ObservationError::Full { capacity: MAX_OBSERVATIONS });
        }
        let stream = Stream::new(&shape, capacity);
        let words = Self::words(&shape, capacity);
        let mut memory = memory::align(workspace, words).map_err(SetupError::from)?;
        let pending = Self::pending(&shape).take(&mut memory);
        let (sums, scratch) = memory.split_at_mut(stream.sum_words());
        Ok(Self { descriptor, shape, stream, sums, pending, scratch, capacity, count: 0 })
    }

    /// Adds one observation.
    pub fn push(&mut self, observation: &[i16]) -> Result<(), ObservationError> {
        if observation.len() != self.shape.inputs {
            return Err(ObservationError::Length {
                expected: self.shape.inputs,
                actual: observation.len(),
            });
        }
        self.reserve(1)?;
        let place = (self.count - 1) % BLOCK;
        for (lane, pair) in self.pending.iter_mut().zip(observation.chunks(2)) {
            lane.0[place] = [pair[0], *pair.get(1).unwrap_or(&0)];
        }
        if place == BLOCK - 1 {
            self.add_pending(self.count / BLOCK - 1, BLOCK);
        }
        Ok(())
    }

    /// Adds the first `count` observations of a block that a feature extractor made.
    #[doc(hidden)]
    pub fn push_block(&mut self, block: &[PairLane], count: usize) -> Result<(), ObservationError> {
        if block.len() != self.pending.len() {
            return Err(ObservationError::Length {
                expected: self.shape.inputs,
                actual: 2 * block.len(),
            });
        }
        let index = self.count / BLOCK;
        let start = self.count % BLOCK;
        if count > BLOCK {
            return Err(ObservationError::Full { capacity: BLOCK });
        }
        self.reserve(count)?;
        if start == 0 && count == BLOCK {
            self.stream.add(&self.descriptor.map, self.sums, self.scratch, block, index, BLOCK);
            return Ok(());
        }
        for (sample, place) in (start..start + count).enumerate() {
            self.pending
                .iter_mut()
                .zip(block)
                .for_each(|(lane, given)| lane.0[place % BLOCK] = given.0[sample]);
            if place == BLOCK - 1 {
                self.add_pending(index, BLOCK);
            }
        }
        Ok(())
    }

    fn add_pending(&mut self, index: usize, count: usize) {
        self.stream.add(&self.descriptor.map, self.sums, self.scratch, self.pending, index, count);
    }

    fn reserve(&mut self, more: usize) -> Result<(), ObservationError> {
        if self.count + more > self.capacity {
            return Err(ObservationError::Full { capacity: self.capacity });
        }
        self.count += more;
        Ok(())
    }

    /// Writes the descriptor of the observations so far, and starts afresh.
    pub fn finish<'m>(&mut self, matrix: impl Into<Matrix<'m>>) -> Result<(), ObservationError> {
        let mut matrix = matrix.into();
        if matrix.order() != self.shape.order() {
            return Err(ObservationError::Order {
                expected: self.shape.order(),
                actual: matrix.order(),
            });
        }
        match core::mem::take(&mut self.count) {
            0 => return Err(ObservationError::Empty),
            count if count.is_multiple_of(BLOCK) => {}
            count => self.add_pending(count / BLOCK, count % BLOCK),
        }
        self.stream.finish(&self.descriptor, self.sums, self.scratch, &mut matrix);
        Ok(())
    }
}

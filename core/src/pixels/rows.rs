//! Finding rows in the camera's bytes, however they are cut up, and noticing when they do not add
//! up to a frame.

use core::ops::Range;

use super::{Camera, FrameError};
use crate::base::memory::Buffer;
use crate::base::part::Part;
use crate::base::slices::{Slice, divisor};

/// Whether any format that is built has pixels which are loaded as words or half-words.
const NEEDS_ALIGNMENT: bool = Part::any_is_built(&[Part::Rgb565, Part::Yuv, Part::Raw]);

/// Follows a frame's bytes, and picks the wanted ones out of each row.
#[derive(Clone, Debug)]
pub(super) struct Rows {
    row_bytes: usize,
    stride: usize,
    height: usize,
    /// The bytes of each row that are used.
    wanted: Range<usize>,
    /// Holds the wanted bytes when a chunk ends among them, or when they are not aligned.
    gathered: Buffer<u8>,
    /// The bits that are zero in the address of aligned bytes.
    alignment_mask: usize,
    /// The row being received, and how many of its bytes have come.
    row: usize,
    received: usize,
    /// Once a frame has gone wrong, it stays so until it is ended.
    error: Option<FrameError>,
}

impl Rows {
    /// The wanted bytes are passed on at an address that is a multiple of `alignment`.
    pub const fn new(camera: &Camera, wanted: Range<usize>, alignment: usize) -> Self {
        Self {
            row_bytes: camera.row_bytes(),
            stride: camera.stride,
            height: camera.size.height as usize,
            gathered: Buffer::new(wanted.end - wanted.start),
            alignment_mask: if NEEDS_ALIGNMENT { alignment - 1 } else { 0 },
            wanted,
            row: 0,
            received: 0,
            error: None,
        }
    }

    pub const fn words(&self) -> usize {
        self.gathered.words()
    }

    /// Takes one row, with or without its padding, and returns its number and wanted bytes.
    pub fn push_row<'a>(
        &mut self,
        mut memory: &'a mut [u64],
        bytes: &'a [u8],
    ) -> Result<(usize, &'a [u8]), FrameError> {
        if (1..self.row_bytes).contains(&self.received) {
            self.fail(FrameError::RowLength { expected: self.row_bytes, actual: self.received });
        } else if !(self.row_bytes..=self.stride).contains(&bytes.len()) {
            let expected = bytes.len().max(self.row_bytes).min(self.stride);
            self.fail(FrameError::RowLength { expected, actual: bytes.len() });
        }
        let row = self.rows_complete();
        if row >= self.height {
            self.fail(FrameError::RowCount { expected: self.height, actual: row + 1 });
        }
        self.error.map_or(Ok(()), Err)?;
        (self.row, self.received) = (row + 1, 0);
        let wanted = bytes.part(self.wanted.clone());
        if self.is_aligned(wanted) {
            return Ok((row, wanted));
        }
        let gathered = self.gathered.take(&mut memory);
        gathered.copy_in(wanted);
        Ok((row, gathered))
    }

    /// Takes the next bytes of the frame, padding included, and passes on each row's wanted bytes.
    pub fn push_bytes(
        &mut self,
        mut memory: &mut [u64],
        mut bytes: &[u8],
        mut sink: impl FnMut(usize, &[u8]),
    ) -> Result<(), FrameError> {
        let gathered = self.gathered.take(&mut memory);
        while !bytes.is_empty() && self.error.is_none() {
            if self.row == self.height {
                let actual = self.height + bytes.len().div_ceil(divisor(self.stride));
                self.fail(FrameError::RowCount { expected: self.height, actual });
                break;
            }
            let piece;
            (piece, bytes) = bytes.split_at(bytes.len().min(self.stride - self.received));
            let from = self.received;
            let to = from + piece.len();
            let start = from.max(self.wanted.start);
            let end = to.min(self.wanted.end);
            if start < end {
                let useful = piece.part(start - from..end - from);
                if useful.len() == gathered.len() && self.is_aligned(useful) {
                    sink(self.row, useful);
                } else {
                    gathered.part_mut(start - self.wanted.start..).copy_in(useful);
                    if end == self.wanted.end {
                        sink(self.row, gathered);
                    }
                }
            }
            (self.row, self.received) =
                if to == self.stride { (self.row + 1, 0) } else { (self.row, to) };
        }
        self.error.map_or(Ok(()), Err)
    }

    /// Checks the length of a whole frame, whose last row may lack its padding.
    pub fn check_frame(&self, actual: usize) -> Result<(), FrameError> {
        let padded = self.stride.saturating_mul(self.height);
        let expected = actual.max(padded - (self.stride - self.row_bytes)).min(padded);
        if actual == expected { Ok(()) } else { Err(FrameError::FrameLength { expected, actual }) }
    }

    /// Says whether the frame was whole, and starts the next.
    pub fn end(&mut self) -> Result<(), FrameError> {
        if self.rows_complete() != self.height {
            self.fail(FrameError::RowCount { expected: self.height, actual: self.rows_complete() });
        }
        (self.row, self.received) = (0, 0);
        self.error.take().map_or(Ok(()), Err)
    }

    /// An odd stride or chunk can leave a row unaligned even in an aligned buffer.
    fn is_aligned(&self, bytes: &[u8]) -> bool {
        !NEEDS_ALIGNMENT || bytes.as_ptr().addr() & self.alignment_mask == 0
    }

    fn rows_complete(&self) -> usize {
        self.row + usize::from(self.received >= self.row_bytes)
    }

    fn fail(&mut self, error: FrameError) {
        self.error.get_or_insert(error);
    }
}

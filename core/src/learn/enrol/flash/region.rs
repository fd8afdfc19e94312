//! Reading and writing the two halves, one unit at a time.
//!
//! A half is a unit for its marker, and then its body. Only whole units are written, so reading a
//! whole half never touches erased flash, which some chips cannot read.

use core::ops::Range;

use embedded_storage::nor_flash::NorFlash;

use super::marker::{Half, Marker, Survey};
use crate::base::slices::Slice;

const SMALL_UNIT: usize = 256;
/// For chips such as the LPC55, which write no less.
const LARGE_UNIT: usize = 512;

/// How often a read is tried before its error is believed.
const READ_ATTEMPTS: usize = 3;

/// Room for one unit. It is aligned because some drivers move whole words.
#[repr(align(8))]
pub struct Buffer<Bytes: ?Sized = [u8]>(Bytes);

/// Two halves of equal size in a flash.
#[derive(Debug)]
pub struct Region<F> {
    flash: F,
    start: u32,
    half_bytes: u32,
}

impl<F: NorFlash> Region<F> {
    /// The bytes in every read and write.
    const UNIT: usize = {
        let is_small = F::READ_SIZE <= SMALL_UNIT && F::WRITE_SIZE <= SMALL_UNIT;
        let unit = if is_small { SMALL_UNIT } else { LARGE_UNIT };
        assert!(
            unit.is_multiple_of(F::READ_SIZE) && unit.is_multiple_of(F::WRITE_SIZE),
            "FlashStore needs a driver whose READ_SIZE and WRITE_SIZE divide 512"
        );
        unit
    };

    /// `None` unless `range` lies in the flash, and each half is whole pages and two or more units.
    pub fn new(flash: F, range: Range<u32>) -> Option<Self> {
        let half_bytes = range.len() / 2;
        let is_whole = (range.start as usize).is_multiple_of(F::ERASE_SIZE)
            && half_bytes.is_multiple_of(F::ERASE_SIZE)
            && half_bytes.is_multiple_of(Self::UNIT);
        let fits = half_bytes > Self::UNIT && range.end as usize <= flash.capacity();
        (is_whole && fits).then_some(Self {
            flash,
            start: range.start,
            half_bytes: half_bytes as u32,
        })
    }

    /// Lends `work` a buffer on the stack. The choice is made when compiling, so only a driver that
    /// needs large units pays for one.
    pub fn with_buffer<T>(work: impl FnOnce(&mut Buffer) -> T) -> T {
        if Self::UNIT == SMALL_UNIT {
            work(&mut Buffer([0; SMALL_UNIT]))
        } else {
            work(&mut Buffer([0; LARGE_UNIT]))
        }
    }

    /// The most bytes that a body can have.
    pub fn capacity(&self) -> usize {
        self.half_bytes as usize - Self::UNIT
    }

    /// Reads both markers. A marker that does not read gives the error beside the survey.
    pub fn survey(&mut self, buffer: &mut Buffer) -> (Survey, Option<F::Error>) {
        Survey::new(self.layout(), |half| self.read(self.address(half), buffer).map(Marker::parse))
    }

    /// Reads the first unit of a body.
    pub fn read_body_start<'b>(
        &mut self,
        half: Half,
        buffer: &'b mut Buffer,
    ) -> Result<&'b [u8], F::Error> {
        self.read(self.body_address(half, 0), buffer)
    }

    /// Reads `len` bytes of a body, and gives `take` each piece with its offset in the body.
    pub fn read_body(
        &mut self,
        half: Half,
        len: usize,
        buffer: &mut Buffer,
        mut take: impl FnMut(usize, &[u8]),
    ) -> Result<(), F::Error> {
        for offset in (0..len).step_by(Self::UNIT) {
            let unit = self.read(self.body_address(half, offset), buffer)?;
            take(offset, unit.part(..Self::UNIT.min(len - offset)));
        }
        Ok(())
    }

    /// Gives each half in turn this body and a marker of its generation.
    pub fn rewrite(
        &mut self,
        writes: [(Half, u32); 2],
        body: &[u8],
        buffer: &mut Buffer,
    ) -> Result<(), F::Error> {
        for (half, generation) in writes {
            // A half that reads as erased may be torn, or written with ones, so it is always erased.
            let address = self.address(half);
            self.flash.erase(address, address + self.half_bytes)?;
            for (index, piece) in body.chunks(Self::UNIT).enumerate() {
                self.write(self.body_address(half, index * Self::UNIT), piece, buffer)?;
            }
            let marker = Marker { generation, layout: self.layout() };
            self.write(address, &marker.to_bytes(), buffer)?;
        }
        Ok(())
    }

    /// The size of a half, plus 1 for large units, whose body starts elsewhere.
    fn layout(&self) -> u32 {
        self.half_bytes + u32::from(Self::UNIT == LARGE_UNIT)
    }

    fn address(&self, half: Half) -> u32 {
        match half {
            Half::First => self.start,
            Half::Second => self.start + self.half_bytes,
        }
    }

    fn body_address(&self, half: Half, offset: usize) -> u32 {
        self.address(half) + (Self::UNIT + offset) as u32
    }

    fn read<'b>(&mut self, address: u32, buffer: &'b mut Buffer) -> Result<&'b [u8], F::Error> {
        let mut attempts = 1;
        while let Err(error) = self.flash.read(address, &mut buffer.0) {
            if attempts == READ_ATTEMPTS {
                return Err(error);
            }
            attempts += 1;
        }
        Ok(&buffer.0)
    }

    /// Writes `bytes`, padded to a unit.
    fn write(&mut self, address: u32, bytes: &[u8], buffer: &mut Buffer) -> Result<(), F::Error> {
        buffer.0.fill(0xFF);
        buffer.0.copy_in(bytes);
        self.flash.write(address, &buffer.0)
    }
}

//! Keeping enrolled classes in NOR flash through a power cut.
//!
//! The region has two halves. Saving rewrites the older one, and writes its generation last, with
//! that number's complement. Until both are whole, the other half is the newer.

use core::ops::Range;

use embedded_storage::nor_flash::NorFlash;

use super::{CHECKED_FROM, EnrolError, Enrolment, Stored};
use crate::Model;
use crate::model::CRC;
use crate::slices::Slice;

/// Flash is read and written this many bytes at a time. The generation has such a unit to itself.
const UNIT: usize = 256;

/// Enrolled classes could not be loaded or saved. Those that were stored are still there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum FlashError<E> {
    #[error(transparent)]
    Enrol(#[from] EnrolError),
    #[error("the region must lie in the flash, and be an even number of whole erase pages")]
    Region,
    #[error("the flash failed: {0:?}")]
    Flash(E),
}

/// A region of flash that is set aside for enrolled classes.
#[derive(Debug)]
pub struct FlashStore<F> {
    flash: F,
    start: u32,
    half: u32,
}

/// A half that was saved to the end.
#[derive(Clone, Copy)]
struct Saved {
    address: u32,
    generation: u32,
    stored: Stored,
}

/// Some drivers move whole words.
#[repr(align(8))]
struct Unit([u8; UNIT]);

impl<F: NorFlash> FlashStore<F> {
    /// `flash` may be a `&mut` to a driver. Each half of the region holds 256 bytes less than its
    /// size.
    pub fn new(flash: F, region: Range<u32>) -> Result<Self, FlashError<F::Error>> {
        const { assert!(UNIT.is_multiple_of(F::READ_SIZE) && UNIT.is_multiple_of(F::WRITE_SIZE)) };
        let (start, half, page) = (region.start, region.len() as u32 / 2, F::ERASE_SIZE as u32);
        let is_whole = start.is_multiple_of(page)
            && half.is_multiple_of(page)
            && (half as usize).is_multiple_of(UNIT);
        let fits = half as usize > UNIT && region.end as usize <= flash.capacity();
        if is_whole && fits { Ok(Self { flash, start, half }) } else { Err(FlashError::Region) }
    }

    /// Reads what was saved last into `buffer`, or starts with no classes if nothing ever was.
    pub fn load<'m, 'b>(
        &mut self,
        model: &'b Model<'m>,
        buffer: &'b mut [u8],
    ) -> Result<Enrolment<'m, 'b>, FlashError<F::Error>> {
        let Some(Saved { address, stored, .. }) = self.newest()? else {
            return Ok(Enrolment::new(model, buffer)?);
        };
        let too_short = EnrolError::Full { needed: stored.len, given: buffer.len() };
        for (piece, address) in
            buffer.get_mut(..stored.len).ok_or(too_short)?.chunks_mut(UNIT).zip(units(address))
        {
            piece.copy_in(self.read(address)?.0.part(..piece.len()));
        }
        Ok(Enrolment::open(model, buffer)?)
    }

    /// Replaces what is stored. A power cut leaves the old classes or the new.
    ///
    /// Classes that are damaged, or of another descriptor or a newer format, are refused, and not overwritten: only
    /// [`erase`](Self::erase) removes those.
    pub fn save(&mut self, enrolment: &Enrolment) -> Result<(), FlashError<F::Error>> {
        let (bytes, given) = (enrolment.as_bytes(), self.half as usize - UNIT);
        if bytes.len() > given {
            return Err(EnrolError::Full { needed: bytes.len(), given }.into());
        }
        let (mut address, mut generation) = (self.start, 0u32);
        if let Some(newest) = self.newest()? {
            newest.stored.check(enrolment.fingerprint, newest.stored.checksum)?;
            address += if newest.address == self.start { self.half } else { 0 };
            generation = newest.generation.saturating_add(1);
        }
        self.flash.erase(address, address + self.half).map_err(FlashError::Flash)?;
        for (piece, address) in bytes.chunks(UNIT).zip(units(address)) {
            self.write(address, piece)?;
        }
        self.write(address, bytemuck::must_cast_slice(&[generation, !generation]))
    }

    /// Removes all that is stored, whatever it is.
    pub fn erase(&mut self) -> Result<(), FlashError<F::Error>> {
        // The older half goes first, so that a power cut cannot bring it back.
        let is_first_newer =
            self.newest().ok().flatten().is_some_and(|saved| saved.address == self.start);
        let halves = if is_first_newer { [self.half, 0] } else { [0, self.half] };
        let mut erase =
            |from: u32| self.flash.erase(self.start + from, self.start + from + self.half);
        halves.into_iter().try_for_each(&mut erase).map_err(FlashError::Flash)
    }

    fn newest(&mut self) -> Result<Option<Saved>, FlashError<F::Error>> {
        // A half may have been damaged by a power cut while it was erased, but then the other is whole.
        match (self.saved(self.start), self.saved(self.start + self.half)) {
            (Ok(first), Ok(second)) => {
                Ok(first.into_iter().chain(second).max_by_key(|saved| saved.generation))
            }
            (Ok(Some(whole)), Err(FlashError::Enrol(_)))
            | (Err(FlashError::Enrol(_)), Ok(Some(whole))) => Ok(Some(whole)),
            (Err(error), _) | (_, Err(error)) => Err(error),
        }
    }

    /// `None` if the half was never saved to the end.
    fn saved(&mut self, address: u32) -> Result<Option<Saved>, FlashError<F::Error>> {
        let [generation, complement, ..]: [u32; UNIT / 4] =
            bytemuck::must_cast(self.read(address)?.0);
        if generation != !complement {
            return Ok(None);
        }
        let head = self.read(address + UNIT as u32)?;
        let stored = Stored::parse(&head.0)
            .ok()
            .filter(|stored| stored.len <= self.half as usize - UNIT)
            .ok_or(EnrolError::Damaged)?;
        let mut digest = CRC.digest();
        for (start, address) in (0..stored.len).step_by(UNIT).zip(units(address)) {
            let checked = if start == 0 { CHECKED_FROM } else { 0 }..UNIT.min(stored.len - start);
            digest.update(self.read(address)?.0.part(checked));
        }
        if digest.finalize() != stored.checksum {
            return Err(EnrolError::Damaged.into());
        }
        Ok(Some(Saved { address, generation, stored }))
    }

    fn read(&mut self, address: u32) -> Result<Unit, FlashError<F::Error>> {
        let mut unit = Unit([0; UNIT]);
        self.flash.read(address, &mut unit.0).map_err(FlashError::Flash)?;
        Ok(unit)
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), FlashError<F::Error>> {
        let mut unit = Unit([0xFF; UNIT]);
        unit.0.copy_in(bytes);
        let padded = unit.0.part(..bytes.len().next_multiple_of(F::WRITE_SIZE));
        self.flash.write(address, padded).map_err(FlashError::Flash)
    }
}

/// The addresses of the units that follow a half's generation.
fn units(half: u32) -> impl Iterator<Item = u32> {
    (1..).map(move |unit| half + unit * UNIT as u32)
}

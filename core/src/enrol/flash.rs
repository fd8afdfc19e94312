//! Keeping enrolled classes in NOR flash through a power cut.
//!
//! The region has two halves. Saving rewrites the older one, and writes its marker last: a
//! generation and the half's size, their complements and a magic word. Writing only clears bits and erasing only
//! sets them, so a marker that either has half done is not valid, and the other half counts.

use core::ops::Range;

use embedded_storage::nor_flash::NorFlash;

use super::{CHECKED_FROM, EnrolError, Enrolment, MAGIC, Stored, checked};
use crate::Model;
use crate::model::CRC;
use crate::slices::Slice;

/// Flash is read and written this many bytes at a time. The marker has such a unit to itself.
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
    #[error(
        "the classes were stored in a region of another size: restore that size, or erase them"
    )]
    Resized,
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

/// A half with a valid marker.
#[derive(Clone, Copy)]
struct Half {
    address: u32,
    generation: u32,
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
        let mut enrolment = Enrolment::new(model, buffer)?;
        self.restore(&mut enrolment)?;
        Ok(enrolment)
    }

    /// Replaces an enrolment's classes with what was saved last, or with none if nothing ever was.
    /// An error changes nothing, unless it shows only after the checksum has held: that leaves none.
    pub fn restore(&mut self, enrolment: &mut Enrolment) -> Result<(), FlashError<F::Error>> {
        let restored = self.read_into(enrolment);
        enrolment.knows_flash.set(restored.is_ok());
        restored
    }

    fn read_into(&mut self, enrolment: &mut Enrolment) -> Result<(), FlashError<F::Error>> {
        let newest = self.newest()?;
        let Some((address, stored)) = self.stored(newest, enrolment.fingerprint)? else {
            enrolment.clear();
            return Ok(());
        };
        let (fingerprint, bytes) = (enrolment.fingerprint, enrolment.resize(stored.len)?);
        let read = bytes.chunks_mut(UNIT).zip(units(address)).try_for_each(|(piece, address)| {
            self.read(address).map(|unit| piece.copy_in(unit.0.part(..piece.len())))
        });
        read.and_then(|()| Ok(checked(bytes, fingerprint).map(drop)?))
            .inspect_err(|_| enrolment.clear())
    }

    /// Replaces what is stored. A power cut leaves the old classes or the new.
    ///
    /// Stored classes that this enrolment was not loaded or restored from are refused, and not
    /// overwritten, as are those that are damaged or of another descriptor or a newer format:
    /// only [`erase`](Self::erase) removes those.
    pub fn save(&mut self, enrolment: &Enrolment) -> Result<(), FlashError<F::Error>> {
        let (bytes, given) = (enrolment.as_bytes(), self.half as usize - UNIT);
        if bytes.len() > given {
            return Err(EnrolError::Full { needed: bytes.len(), given }.into());
        }
        let newest = self.newest()?;
        if self.stored(newest, enrolment.fingerprint)?.is_some() && !enrolment.knows_flash.get() {
            return Err(EnrolError::NotRestored.into());
        }
        enrolment.knows_flash.set(true);
        self.replace(newest, bytes).map(drop)
    }

    /// Removes all that is stored, whatever it is. A power cut leaves all of it or none.
    pub fn erase(&mut self) -> Result<(), FlashError<F::Error>> {
        let newest = self.markers()?.0;
        let older = self.replace(newest, &[])?;
        self.flash.erase(older, older + self.half).map_err(FlashError::Flash)
    }

    /// Returns the address of the half that no longer counts.
    fn replace(&mut self, newest: Option<Half>, bytes: &[u8]) -> Result<u32, FlashError<F::Error>> {
        let (first, second) = (self.start, self.start + self.half);
        let is_in_first = newest.is_some_and(|half| half.address == first);
        let (address, other) = if is_in_first { (second, first) } else { (first, second) };
        let generation = newest.map_or(0, |half| half.generation.saturating_add(1));
        self.flash.erase(address, address + self.half).map_err(FlashError::Flash)?;
        for (piece, address) in bytes.chunks(UNIT).zip(units(address)) {
            self.write(address, piece)?;
        }
        self.write(
            address,
            bytemuck::must_cast_slice(&[generation, !generation, self.half, !self.half, MAGIC]),
        )?;
        Ok(other)
    }

    /// In a region that was resized, the half that is found may not be the newer.
    fn newest(&mut self) -> Result<Option<Half>, FlashError<F::Error>> {
        let (newest, is_resized) = self.markers()?;
        if is_resized { Err(FlashError::Resized) } else { Ok(newest) }
    }

    /// The newest half, and whether either was written with another size.
    fn markers(&mut self) -> Result<(Option<Half>, bool), FlashError<F::Error>> {
        let (mut newest, mut is_resized) = (None::<Half>, false);
        for address in [self.start, self.start + self.half] {
            let [generation, not_generation, size, not_size, magic, ..]: [u32; UNIT / 4] =
                bytemuck::must_cast(self.read(address)?.0);
            if (not_generation, not_size, magic) == (!generation, !size, MAGIC) {
                is_resized |= size != self.half;
                if newest.is_none_or(|half| half.generation < generation) {
                    newest = Some(Half { address, generation });
                }
            }
        }
        Ok((newest, is_resized))
    }

    /// The address and the head of the newest half, if it holds classes. They must be whole, and of
    /// this descriptor.
    fn stored(
        &mut self,
        newest: Option<Half>,
        fingerprint: u32,
    ) -> Result<Option<(u32, Stored)>, FlashError<F::Error>> {
        let Some(Half { address, .. }) = newest else { return Ok(None) };
        let stored = match Stored::parse(&self.read(address + UNIT as u32)?.0) {
            Err(EnrolError::Erased) => return Ok(None),
            Ok(stored) if stored.len <= self.half as usize - UNIT => stored,
            _ => return Err(EnrolError::Damaged.into()),
        };
        let mut digest = CRC.digest();
        for (start, address) in (0..stored.len).step_by(UNIT).zip(units(address)) {
            let checked = if start == 0 { CHECKED_FROM } else { 0 }..UNIT.min(stored.len - start);
            digest.update(self.read(address)?.0.part(checked));
        }
        stored.check(fingerprint, digest.finalize())?;
        Ok(Some((address, stored)))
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

/// The addresses of the units that follow a half's marker.
fn units(half: u32) -> impl Iterator<Item = u32> {
    (1..).map(move |unit| half + unit * UNIT as u32)
}

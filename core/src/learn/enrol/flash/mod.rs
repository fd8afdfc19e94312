//! Keeping enrolled classes in NOR flash through a power cut.
//!
//! The region has two halves, and a save rewrites both with the same classes: first the older half,
//! then the other. Each half's marker is written after its classes, so at any moment at least one
//! half is whole, and the whole half with the higher generation counts.
//!
//! Writing both halves is what makes a failed read safe. On flash with error correction (ECC), a
//! half that a power cut has torn fails to read, just as a good half does while the bus is down. The
//! store need not know which has happened, as the other half is never older than the last save that
//! finished. If no half is readable and whole, the store returns the driver's error and writes
//! nothing. So a driver has only to report honestly: [`FlashStore`] gives the contract in full.
//!
//! `marker` decides which halves may count, and `region` reads and writes the halves.

mod marker;
mod region;

use core::ops::Range;

use embedded_storage::nor_flash::NorFlash;

use super::head::{CHECKED_FROM, MAGIC, Stored, checked};
use super::{EnrolError, Enrolment};
use crate::base::slices::Slice;
use crate::model::{CRC, Model};
use marker::{Half, Survey};
use region::{Buffer, Region};

/// What `erase` stores in place of classes. It has to be written, because erased flash may read as
/// noise or not at all, and because a torn erase can leave a marker before a blank body. Every
/// reader of format 1 takes the leading zeros to mean no classes.
const NO_CLASSES: &[u8] = b"\0\0\0\0NONE";

/// Enrolled classes could not be restored, saved or erased.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum FlashError<E> {
    /// The classes do not fit, or the stored ones must not be used or replaced.
    #[error(transparent)]
    Enrol(#[from] EnrolError),
    /// The region does not suit the flash. See [`FlashStore::new`].
    #[error(
        "the region must lie in the flash, and each half must be whole erase pages and two or more units of 256 bytes (512 if the flash writes 512)"
    )]
    Region,
    /// The halves are not where they were when the classes were saved.
    #[error(
        "the classes were stored with another region size or write size: go back to that size, or erase them"
    )]
    Resized,
    /// The driver returned this error. It never means that the store is empty.
    #[error("the flash failed: {0:?}")]
    Flash(E),
}

/// A region of flash that is set aside for enrolled classes.
///
/// ```no_run
/// # use covarium_core::{Model, Prediction, enrol::{FlashError, FlashStore, buffer_size}};
/// # use embedded_storage::nor_flash::NorFlash;
/// # fn run<F: NorFlash>(flash: F, model: Model, example: Prediction) -> Result<(), FlashError<F::Error>> {
/// let mut buffer = [0; buffer_size(4, 20, 16)];
/// let mut store = FlashStore::new(flash, 0x7_0000..0x7_2000)?;
/// let mut enrolment = store.load(&model, &mut buffer)?;
/// enrolment.learn("cork", &example)?;
/// store.save(&enrolment)?;
/// # Ok(()) }
/// ```
///
/// # What the driver must do
///
/// - `write` and `erase` return `Ok` only when the work is done. A power cut may leave anything in
///   the words being written or the pages being erased, and changes nothing else.
/// - `read` gives what was written, or an error. Where nothing whole was written, because the flash
///   is erased or torn, it may give any bytes or an error.
/// - `read` always returns. If the chip raises a fault on such a read, as the STM32L4, H7 and U5
///   and the LPC55 do, the driver must catch or avoid the fault.
///
/// The store reads and writes one aligned unit at a time: 256 bytes, or 512 if the driver needs
/// that. It writes a unit once between erases, and tries a failed read three times in all.
///
/// # What reading cannot tell apart
///
/// - A store that has never held a finished save or erase, and has a half that does not read, looks
///   like a full store whose reads are failing. Both give [`FlashError::Flash`] until
///   [`erase`](Self::erase) is called. That is the state of a new LPC55, and of an ECC chip whose
///   first save was cut, so on these chips call `erase` once when the device is made.
/// - The format also allows a store whose saves wrote one half each. There, a torn half looks like a
///   newer half whose reads are failing, and both give that error. One finished save ends this state.
/// - A save or erase that was cut between its two halves leaves one new half and one old. While the
///   new half does not read, it looks torn, and the old half counts.
///
/// A driver that can tell erased or torn flash from other failures, by the chip's ECC flag or blank
/// check, avoids the first two cases if it reads such flash as zeros.
#[derive(Debug)]
pub struct FlashStore<F> {
    region: Region<F>,
}

/// The half that counts. Its marker is valid and its body is whole.
#[derive(Clone, Copy)]
struct Current {
    half: Half,
    /// The head of its classes, or `None` if `erase` wrote it.
    classes: Option<Stored>,
}

impl Current {
    /// The length of the classes, if there are any. They must be of this descriptor, and of a format
    /// that this version reads.
    fn usable_len(self, fingerprint: u32) -> Result<Option<usize>, EnrolError> {
        let Some(stored) = self.classes else { return Ok(None) };
        stored.check(fingerprint, stored.checksum)?;
        Ok(Some(stored.len))
    }
}

impl<F: NorFlash> FlashStore<F> {
    /// Sets `region` of `flash` aside, without reading it. `flash` may be a `&mut` to a driver.
    ///
    /// Each half of the region must be whole erase pages, and two or more whole units. A unit is 256
    /// bytes, or 512 if the driver reads or writes 512 at a time. The classes may take one unit less
    /// than a half.
    pub fn new(flash: F, region: Range<u32>) -> Result<Self, FlashError<F::Error>> {
        Region::new(flash, region).map(|region| Self { region }).ok_or(FlashError::Region)
    }

    /// Starts an enrolment in `buffer` with the classes that were saved last, or with none if
    /// nothing is stored.
    pub fn load<'m, 'b>(
        &mut self,
        model: &'b Model<'m>,
        buffer: &'b mut [u8],
    ) -> Result<Enrolment<'m, 'b>, FlashError<F::Error>> {
        let mut enrolment = Enrolment::new(model, buffer)?;
        self.restore(&mut enrolment)?;
        Ok(enrolment)
    }

    /// Replaces an enrolment's classes with those that were saved last, or with none if nothing is
    /// stored. The flash is only read.
    ///
    /// The stored classes are checked first and copied afterwards. An error in the check leaves the
    /// enrolment as it was, and an error in the copy leaves it empty.
    ///
    /// ```no_run
    /// # use covarium_core::enrol::{Enrolment, FlashError, FlashStore};
    /// # use embedded_storage::nor_flash::NorFlash;
    /// # fn run<F: NorFlash>(mut store: FlashStore<F>, mut enrolment: Enrolment) -> Result<(), FlashError<F::Error>> {
    /// enrolment.forget("cork")?;
    /// store.restore(&mut enrolment)?; // The change was not saved, so this undoes it.
    /// # Ok(()) }
    /// ```
    pub fn restore(&mut self, enrolment: &mut Enrolment) -> Result<(), FlashError<F::Error>> {
        let restored = Region::<F>::with_buffer(|buffer| self.read_into(enrolment, buffer));
        enrolment.knows_flash.set(restored.is_ok());
        restored
    }

    /// Replaces the stored classes with the enrolment's, which erases every page of the region once.
    /// A power cut or an error of the driver leaves the old classes or the new.
    ///
    /// Saving refuses to overwrite classes that this enrolment was not loaded or restored from, and
    /// classes that are unreadable, damaged, of another descriptor or of a newer format. Only
    /// [`erase`](Self::erase) removes those.
    pub fn save(&mut self, enrolment: &Enrolment) -> Result<(), FlashError<F::Error>> {
        let classes = enrolment.as_bytes();
        let capacity = self.region.capacity();
        if classes.len() > capacity {
            return Err(EnrolError::Full { needed: classes.len(), given: capacity }.into());
        }
        Region::<F>::with_buffer(|buffer| {
            let (survey, read_error) = self.region.survey(buffer);
            let current = self.find(&survey, read_error, buffer)?;
            if let Some(current) = current
                && current.usable_len(enrolment.fingerprint)?.is_some()
                && !enrolment.knows_flash.get()
            {
                return Err(EnrolError::NotRestored.into());
            }
            enrolment.knows_flash.set(true);
            let writes = survey.next_writes(current.map(|current| current.half));
            self.region.rewrite(writes, classes, buffer).map_err(FlashError::Flash)
        })
    }

    /// Removes all that is stored, whatever it is, and even if no read succeeds.
    ///
    /// A power cut leaves all of the classes or none. If the store could not be read, a cut may also
    /// leave an earlier save or a store that gives an error: erase it again.
    ///
    /// ```no_run
    /// # use covarium_core::enrol::{Enrolment, FlashError, FlashStore};
    /// # use embedded_storage::nor_flash::NorFlash;
    /// # fn factory_reset<F: NorFlash>(mut store: FlashStore<F>, mut enrolment: Enrolment) -> Result<(), FlashError<F::Error>> {
    /// store.erase()?;
    /// enrolment.clear(); // The classes in RAM are a separate copy.
    /// # Ok(()) }
    /// ```
    pub fn erase(&mut self) -> Result<(), FlashError<F::Error>> {
        Region::<F>::with_buffer(|buffer| {
            // Reading settles only which half to keep until last, so its errors stop nothing.
            let (survey, read_error) = self.region.survey(buffer);
            let current = self.find(&survey, read_error, buffer).unwrap_or(None);
            let writes = survey.next_writes(current.map(|current| current.half));
            self.region.rewrite(writes, NO_CLASSES, buffer).map_err(FlashError::Flash)
        })
    }

    fn read_into(
        &mut self,
        enrolment: &mut Enrolment,
        buffer: &mut Buffer,
    ) -> Result<(), FlashError<F::Error>> {
        let fingerprint = enrolment.fingerprint;
        let (survey, read_error) = self.region.survey(buffer);
        let current = self.find(&survey, read_error, buffer)?;
        let len = current.map_or(Ok(None), |current| current.usable_len(fingerprint))?;
        let Some((Current { half, .. }, len)) = current.zip(len) else {
            enrolment.clear();
            return Ok(());
        };
        let classes = enrolment.resize(len)?;
        self.region
            .read_body(half, len, buffer, |offset, piece| classes.part_mut(offset..).copy_in(piece))
            .map_err(FlashError::Flash)
            .and_then(|()| Ok(checked(classes, fingerprint).map(drop)?))
            .inspect_err(|_| enrolment.clear())
    }

    /// The half that counts, or `None` if both markers were read and neither is valid.
    fn find(
        &mut self,
        survey: &Survey,
        mut read_error: Option<F::Error>,
        buffer: &mut Buffer,
    ) -> Result<Option<Current>, FlashError<F::Error>> {
        if survey.is_resized {
            return Err(FlashError::Resized);
        }
        let mut is_damaged = false;
        for half in survey.candidates().into_iter().flatten() {
            match self.whole(half, survey, buffer) {
                Ok(Some(current)) => return Ok(Some(current)),
                Ok(None) => is_damaged = true,
                Err(error) => read_error = Some(error),
            }
        }
        // Good classes may lie in what did not read, so a read error comes before any verdict.
        match read_error {
            Some(error) => Err(FlashError::Flash(error)),
            None if is_damaged => Err(EnrolError::Damaged.into()),
            None => Ok(None),
        }
    }

    /// What a half with a valid marker holds, or `None` if its body is not whole.
    fn whole(
        &mut self,
        half: Half,
        survey: &Survey,
        buffer: &mut Buffer,
    ) -> Result<Option<Current>, F::Error> {
        let start = self.region.read_body_start(half, buffer)?;
        let stored = match Stored::parse(start) {
            Ok(stored) if stored.len <= self.region.capacity() => stored,
            Err(EnrolError::Erased)
                if start.starts_with(NO_CLASSES) || survey.allows_blank_body() =>
            {
                return Ok(Some(Current { half, classes: None }));
            }
            _ => return Ok(None),
        };
        let mut digest = CRC.digest();
        self.region.read_body(half, stored.len, buffer, |offset, piece| {
            digest.update(piece.part(CHECKED_FROM.saturating_sub(offset)..));
        })?;
        let is_whole = digest.finalize() == stored.checksum;
        Ok(is_whole.then_some(Current { half, classes: Some(stored) }))
    }
}

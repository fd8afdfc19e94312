//! Keeping enrolled classes in flash, through the C program's driver.

use core::ffi::c_void;

use covarium_core::enrol::{FlashError, FlashStore};
use embedded_storage::nor_flash::{
    ErrorType, NorFlash, NorFlashError, NorFlashErrorKind, ReadNorFlash,
};

use crate::handle::{Classifier, with_state};
use crate::pointer;
use crate::status::{Error, Status};

/// covarium_flash_save(), _restore() and _erase() read and write this many bytes at a time, at an
/// offset that is a multiple of it.
pub const COVARIUM_FLASH_UNIT: usize = 256;

/// The same for covarium_flash512_save(), _restore() and _erase().
pub const COVARIUM_FLASH512_UNIT: usize = 512;

const REGION: &str = "each half of the flash region must be whole pages, and two or more whole units of 256 bytes (512 for covarium_flash512_)";

/// A region of NOR flash that is set aside for enrolled classes. A save rewrites its two halves one
/// after the other, so a power cut leaves the old classes or the new. Each half must be whole pages
/// and two or more whole units, and the classes may take one unit less than a half.
///
/// Offsets count from the region's start. Each callback returns 0 if it went well, and must not
/// call this library. The callbacks must also keep to this:
///
/// - `write` and `erase` return 0 only when the work is done. A power cut may leave anything in the
///   unit being written or the page being erased, and changes nothing else. The library writes a
///   unit once between erases.
/// - `read` gives what was written, or an error. Where nothing whole was written, because the flash
///   is erased or torn, it may give any bytes or an error. A failed read is tried three times in all.
/// - `read` always returns. If the chip raises a fault on such a read, as the STM32L4, H7 and U5 and
///   the LPC55 do, the callback must catch or avoid the fault.
///
/// Three cases cannot be told apart by reading:
///
/// - A store that has never held a finished save or erase, and has a half that does not read, looks
///   like a full store whose reads are failing. Both give COVARIUM_ERROR_FLASH until they are erased.
///   That is the state of a new LPC55, and of a chip with error correction (ECC) whose first save was
///   cut, so on these chips erase the store once when the device is made.
/// - The format also allows a store whose saves wrote one half each. There, a torn half looks like a
///   newer half whose reads are failing, and both give that error. One finished save ends this state.
/// - A save or erase that was cut between its two halves leaves one new half and one old. While the
///   new half does not read, it looks torn, and the old half counts.
///
/// A `read` that can tell erased or torn flash from other failures, by the chip's ECC flag or blank
/// check, avoids the first two cases if it gives zeros for such flash and returns 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Flash {
    /// Passed to each callback.
    pub context: *mut c_void,
    /// The region's size: an even number of pages.
    pub region_bytes: u32,
    /// The bytes that the chip erases at a time.
    pub page_bytes: u32,
    /// Reads into `data`, which is aligned to 8 bytes.
    pub read: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            offset: u32,
            data: *mut c_void,
            bytes: u32,
        ) -> i32,
    >,
    /// Writes `data`, which is aligned to 8 bytes, to erased flash.
    pub write: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            offset: u32,
            data: *const c_void,
            bytes: u32,
        ) -> i32,
    >,
    /// Erases one page.
    pub erase: Option<unsafe extern "C" fn(context: *mut c_void, offset: u32, bytes: u32) -> i32>,
}

/// Stores the enrolled classes, which erases every page of the region once. A power cut or a failed
/// callback leaves the old classes or the new.
///
/// Stored classes that covarium_flash_restore() has not read, or cannot read, are an error and are
/// not overwritten: only covarium_flash_erase() removes those.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn covarium_flash_save(
    classifier: *mut Classifier,
    flash: *const Flash,
) -> Status {
    // SAFETY: C vouches for the pointers.
    unsafe { save::<COVARIUM_FLASH_UNIT>(classifier, flash) }
}

/// Replaces the enrolled classes with those that were stored last, or with none if nothing is
/// stored. The flash is only read. COVARIUM_ERROR_FLASH never means that the store is empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn covarium_flash_restore(
    classifier: *mut Classifier,
    flash: *const Flash,
) -> Status {
    // SAFETY: C vouches for the pointers.
    unsafe { restore::<COVARIUM_FLASH_UNIT>(classifier, flash) }
}

/// Removes all that is stored, whatever it is, and even if no read succeeds. The classes in the
/// enrolment's buffer stay.
///
/// A power cut leaves all of the stored classes or none. If the store could not be read, a cut may
/// also leave an earlier save or a store that gives an error: erase it again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn covarium_flash_erase(
    classifier: *mut Classifier,
    flash: *const Flash,
) -> Status {
    // SAFETY: C vouches for the pointers.
    unsafe { erase::<COVARIUM_FLASH_UNIT>(classifier, flash) }
}

/// covarium_flash_save() for a chip that writes 512 bytes at a time, such as the LPC55. A store that
/// was written with one size of unit gives COVARIUM_ERROR_ARGUMENT with the other, until it is erased.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn covarium_flash512_save(
    classifier: *mut Classifier,
    flash: *const Flash,
) -> Status {
    // SAFETY: C vouches for the pointers.
    unsafe { save::<COVARIUM_FLASH512_UNIT>(classifier, flash) }
}

/// covarium_flash_restore() for a chip that writes 512 bytes at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn covarium_flash512_restore(
    classifier: *mut Classifier,
    flash: *const Flash,
) -> Status {
    // SAFETY: C vouches for the pointers.
    unsafe { restore::<COVARIUM_FLASH512_UNIT>(classifier, flash) }
}

/// covarium_flash_erase() for a chip that writes 512 bytes at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn covarium_flash512_erase(
    classifier: *mut Classifier,
    flash: *const Flash,
) -> Status {
    // SAFETY: C vouches for the pointers.
    unsafe { erase::<COVARIUM_FLASH512_UNIT>(classifier, flash) }
}

unsafe fn save<const UNIT: usize>(classifier: *mut Classifier, flash: *const Flash) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { with_state(classifier, |state| Ok(store::<UNIT>(flash)?.save(state.enrolment()?)?)) }
}

unsafe fn restore<const UNIT: usize>(classifier: *mut Classifier, flash: *const Flash) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { with_state(classifier, |state| Ok(store::<UNIT>(flash)?.restore(state.renumber()?)?)) }
}

unsafe fn erase<const UNIT: usize>(classifier: *mut Classifier, flash: *const Flash) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { with_state(classifier, |_| Ok(store::<UNIT>(flash)?.erase()?)) }
}

/// The caller vouches for the pointer, and that the callbacks are as [`Flash`] describes them.
unsafe fn store<const UNIT: usize>(flash: *const Flash) -> Result<FlashStore<Driver<UNIT>>, Error> {
    // SAFETY: as above.
    let Flash { context, region_bytes, page_bytes, read, write, erase } =
        *unsafe { pointer::input(flash) }?;
    let (Some(read), Some(write), Some(erase)) = (read, write, erase) else {
        return Err(Error::Null);
    };
    if !region_bytes.is_multiple_of(2) || !(region_bytes / 2).is_multiple_of(page_bytes) {
        return Err(Error::Argument(REGION));
    }
    Ok(FlashStore::new(
        Driver { context, region_bytes, page_bytes, read, write, erase },
        0..region_bytes,
    )?)
}

/// A checked [`Flash`], which is read and written `UNIT` bytes at a time.
struct Driver<const UNIT: usize> {
    context: *mut c_void,
    region_bytes: u32,
    page_bytes: u32,
    read: unsafe extern "C" fn(*mut c_void, u32, *mut c_void, u32) -> i32,
    write: unsafe extern "C" fn(*mut c_void, u32, *const c_void, u32) -> i32,
    erase: unsafe extern "C" fn(*mut c_void, u32, u32) -> i32,
}

/// The return value of a callback that failed.
#[derive(Debug)]
struct Code(i32);

impl From<FlashError<Code>> for Error {
    fn from(error: FlashError<Code>) -> Self {
        match error {
            FlashError::Enrol(error) => Self::Enrol(error),
            FlashError::Flash(code) => Self::Flash(code.0),
            FlashError::Resized => Self::Argument(
                "the classes were stored in a flash region of another size, or in units of another size",
            ),
            _ => Self::Argument(REGION),
        }
    }
}

fn succeeded(code: i32) -> Result<(), Code> {
    if code == 0 { Ok(()) } else { Err(Code(code)) }
}

impl NorFlashError for Code {
    fn kind(&self) -> NorFlashErrorKind {
        NorFlashErrorKind::Other
    }
}

impl<const UNIT: usize> ErrorType for Driver<UNIT> {
    type Error = Code;
}

impl<const UNIT: usize> ReadNorFlash for Driver<UNIT> {
    const READ_SIZE: usize = UNIT;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Code> {
        // SAFETY: the callback writes no more than it is told to.
        succeeded(unsafe {
            (self.read)(self.context, offset, bytes.as_mut_ptr().cast(), bytes.len() as u32)
        })
    }

    fn capacity(&self) -> usize {
        self.region_bytes as usize
    }
}

impl<const UNIT: usize> NorFlash for Driver<UNIT> {
    const WRITE_SIZE: usize = UNIT;
    /// The store erases whole halves, and those have been checked against the real page.
    const ERASE_SIZE: usize = UNIT;

    fn erase(&mut self, mut from: u32, to: u32) -> Result<(), Code> {
        while from < to {
            // SAFETY: the page lies in the region.
            succeeded(unsafe { (self.erase)(self.context, from, self.page_bytes) })?;
            from += self.page_bytes;
        }
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Code> {
        // SAFETY: the callback reads no more than it is told to.
        succeeded(unsafe {
            (self.write)(self.context, offset, bytes.as_ptr().cast(), bytes.len() as u32)
        })
    }
}

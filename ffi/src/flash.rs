//! Keeping enrolled classes in flash, through C's driver.

use core::ffi::c_void;

use covarium_core::enrol::FlashStore;
use embedded_storage::nor_flash::{
    ErrorType, NorFlash, NorFlashError, NorFlashErrorKind, ReadNorFlash,
};

use crate::handle::with_state;
use crate::status::Error;
use crate::{Classifier, Status, pointer};

/// Every read and write of flash is of this many bytes, at an offset that is a multiple of it.
pub const COVARIUM_FLASH_UNIT: usize = 256;

pub(crate) const REGION: &str = "the flash region must be an even number of pages, and each half a multiple of 256 bytes, 512 or more";

/// A region of NOR flash that is set aside for enrolled classes. Its halves are written in turn, so
/// that a power cut leaves the old classes or the new. Each holds COVARIUM_FLASH_UNIT bytes less
/// than its size.
///
/// Offsets count from the region's start. Each callback returns 0 if it went well, and must not
/// call this library.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Flash {
    /// Passed to each callback.
    pub context: *mut c_void,
    /// The region's size: an even number of pages.
    pub region_bytes: u32,
    /// What the chip erases at a time.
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

/// Stores the enrolled classes. Stored ones that covarium_flash_restore() has not read, or cannot,
/// are an error and are not overwritten: only covarium_flash_erase() removes those.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn covarium_flash_save(
    classifier: *mut Classifier,
    flash: *const Flash,
) -> Status {
    // SAFETY: C vouches for the pointers.
    unsafe { with_state(classifier, |state| Ok(store(flash)?.save(state.enrolment()?)?)) }
}

/// Replaces the enrolled classes with those that were stored last, or with none if none ever were.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn covarium_flash_restore(
    classifier: *mut Classifier,
    flash: *const Flash,
) -> Status {
    // SAFETY: C vouches for the pointers.
    unsafe { with_state(classifier, |state| Ok(store(flash)?.restore(state.renumber()?)?)) }
}

/// Removes all that is stored, whatever it is. The classes in the enrolment's buffer stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn covarium_flash_erase(
    classifier: *mut Classifier,
    flash: *const Flash,
) -> Status {
    // SAFETY: C vouches for the pointers.
    unsafe { with_state(classifier, |_| Ok(store(flash)?.erase()?)) }
}

/// The caller vouches for the pointer, and that the callbacks are as [`Flash`] describes them.
unsafe fn store(flash: *const Flash) -> Result<FlashStore<Driver>, Error> {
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

/// A checked [`Flash`].
struct Driver {
    context: *mut c_void,
    region_bytes: u32,
    page_bytes: u32,
    read: unsafe extern "C" fn(*mut c_void, u32, *mut c_void, u32) -> i32,
    write: unsafe extern "C" fn(*mut c_void, u32, *const c_void, u32) -> i32,
    erase: unsafe extern "C" fn(*mut c_void, u32, u32) -> i32,
}

/// What a callback that failed returned.
#[derive(Debug)]
pub(crate) struct Code(pub i32);

fn succeeded(code: i32) -> Result<(), Code> {
    if code == 0 { Ok(()) } else { Err(Code(code)) }
}

impl NorFlashError for Code {
    fn kind(&self) -> NorFlashErrorKind {
        NorFlashErrorKind::Other
    }
}

impl ErrorType for Driver {
    type Error = Code;
}

impl ReadNorFlash for Driver {
    const READ_SIZE: usize = COVARIUM_FLASH_UNIT;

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

impl NorFlash for Driver {
    const WRITE_SIZE: usize = COVARIUM_FLASH_UNIT;
    /// The store erases whole halves, and those have been checked against the real page.
    const ERASE_SIZE: usize = COVARIUM_FLASH_UNIT;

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

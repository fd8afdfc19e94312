//! From C's pointers to references, with every check that can be made.
//!
//! The callers vouch for the rest: that a pointer which is not null leads to what its type and
//! length say, for as long as the reference is used, and that nothing else writes there meanwhile.

use core::ffi::{c_char, c_void};
use core::mem::MaybeUninit;
use core::slice;

use covarium_core::enrol::EnrolError;
use covarium_core::limits::MAX_LABEL_BYTES;

use crate::status::Error;

pub fn check<T>(pointer: *const T) -> Result<(), Error> {
    if pointer.is_null() {
        Err(Error::Null)
    } else if pointer.is_aligned() {
        Ok(())
    } else {
        Err(Error::Misaligned)
    }
}

fn check_buffer(start: *const c_void, len: usize) -> Result<(), Error> {
    check(start)?;
    let fits = isize::try_from(len).is_ok() && start.addr().checked_add(len).is_some();
    if fits {
        Ok(())
    } else {
        Err(Error::Argument("a buffer's length runs past the end of memory"))
    }
}

pub unsafe fn input<'a, T>(pointer: *const T) -> Result<&'a T, Error> {
    // SAFETY: see the module's comment.
    check(pointer).map(|()| unsafe { &*pointer })
}

pub unsafe fn output<'a, T>(pointer: *mut T) -> Result<&'a mut MaybeUninit<T>, Error> {
    // SAFETY: see the module's comment.
    check(pointer).map(|()| unsafe { &mut *pointer.cast() })
}

pub unsafe fn bytes<'a>(start: *const c_void, len: usize) -> Result<&'a [u8], Error> {
    // SAFETY: see the module's comment.
    check_buffer(start, len).map(|()| unsafe { slice::from_raw_parts(start.cast(), len) })
}

pub unsafe fn buffer<'a>(start: *mut c_void, len: usize) -> Result<&'a mut [u8], Error> {
    // SAFETY: see the module's comment.
    check_buffer(start, len).map(|()| unsafe { slice::from_raw_parts_mut(start.cast(), len) })
}

/// Copies a label from C. It cannot be borrowed, as a label from a result may lie in the very
/// buffer that the call changes.
pub unsafe fn label(text: *const c_char) -> Result<heapless::String<MAX_LABEL_BYTES>, Error> {
    check(text)?;
    let mut label = heapless::Vec::new();
    // SAFETY: the bytes up to the string's NUL can be read, and none after it is.
    while let byte @ 1.. = unsafe { text.cast::<u8>().add(label.len()).read() } {
        label.push(byte).map_err(|_| EnrolError::Label)?;
    }
    heapless::String::from_utf8(label).map_err(|_| Error::Argument("a label must be UTF-8"))
}

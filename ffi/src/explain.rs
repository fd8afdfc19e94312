//! Describing a classifier's latest error.

use core::ffi::c_char;
use core::fmt::{self, Write};

use crate::handle::{self, Classifier};
use crate::pointer;
use crate::status::{Status, covarium_status_message};

/// Writes the classifier's latest error into `text`, with its numbers and what to do about it, and
/// returns `text`. 128 bytes hold any message, and a smaller buffer cuts it short. If there is no
/// room in `text` or no error, the result is a constant string, so it can always be printed.
///
/// This links in some kilobytes of text and formatting, which covarium_status_message() does not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn covarium_explain(
    classifier: *mut Classifier,
    text: *mut c_char,
    text_bytes: usize,
) -> *const c_char {
    // SAFETY: C vouches for the pointers.
    let state = unsafe { handle::state(classifier) };
    // SAFETY: as above.
    let buffer = unsafe { pointer::buffer(text.cast(), text_bytes) };
    let Some(error) = state.map_or_else(Some, |state| state.error) else {
        return covarium_status_message(Status::COVARIUM_OK as u32);
    };
    let Ok(buffer @ [_, ..]) = buffer else {
        return covarium_status_message(error.status() as u32);
    };
    buffer.fill(0);
    let before_nul = buffer.split_last_mut().map_or(&mut [][..], |(_nul, rest)| rest);
    let _never_fails = write!(Truncating(before_nul.iter_mut()), "{error}");
    text
}

/// Writes text into a buffer, and drops what does not fit.
struct Truncating<'a>(core::slice::IterMut<'a, u8>);

impl Write for Truncating<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().zip(&mut self.0).for_each(|(byte, place)| *place = byte);
        Ok(())
    }
}

//! Learning classes on the device.

use core::ffi::{c_char, c_void};

use covarium_core::enrol::{self, Enrolment};

use crate::handle::{Classifier, with_state};
use crate::pointer;
use crate::status::{Error, Status};

/// The bytes of an enrolment's buffer with no classes.
pub const COVARIUM_ENROL_BYTES: usize = 20;
/// Each class adds this many bytes to the buffer, plus the length of its label.
pub const COVARIUM_ENROL_CLASS_BYTES: usize = 3;
/// Each enrolled frame adds this many bytes to the buffer.
pub const COVARIUM_ENROL_FRAME_BYTES: usize = 33;
const _: () = assert!(
    enrol::buffer_size(2, 5, 0)
        == COVARIUM_ENROL_BYTES + 2 * COVARIUM_ENROL_CLASS_BYTES + 5 * COVARIUM_ENROL_FRAME_BYTES
);

/// Gives the loaded model a buffer for classes that are taught on the device, and starts with no
/// such classes. From then on, results take the enrolled classes into account.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn covarium_enrol_start(
    classifier: *mut Classifier,
    buffer: *mut c_void,
    buffer_bytes: usize,
) -> Status {
    // SAFETY: C vouches for the pointers. The old enrolment, which may have the same buffer, goes
    // first.
    unsafe {
        with_state(classifier, |state| {
            let _had_one = state.renumber();
            state.enrolment = None;
            state.enrolment =
                Some(Enrolment::new(state.model()?, pointer::buffer(buffer, buffer_bytes)?)?);
            Ok(())
        })
    }
}

/// Keeps the frame that was classified last as an example of `label`: a new class, or one of the
/// model's. About five frames are enough, if they differ as much as the class does.
///
/// A frame can be enrolled once, and only under the model that classified it: covarium_load() drops
/// it. An error changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn covarium_enrol(
    classifier: *mut Classifier,
    label: *const c_char,
) -> Status {
    // SAFETY: C vouches for the pointers.
    unsafe {
        with_state(classifier, |state| {
            let label = pointer::label(label)?;
            let latest = state.latest.clone();
            state
                .enrolment()?
                .learn(&label, &latest.ok_or(Error::Order("for a new frame, covarium_finish"))?)?;
            state.latest = None;
            Ok(())
        })
    }
}

/// Drops every frame that was enrolled here under `label`. Classes that were enrolled later get
/// lower numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn covarium_forget(
    classifier: *mut Classifier,
    label: *const c_char,
) -> Status {
    // SAFETY: C vouches for the pointers.
    unsafe {
        with_state(classifier, |state| {
            let label = pointer::label(label)?;
            Ok(state.renumber()?.forget(&label)?)
        })
    }
}

/// Copies the enrolled classes, with a checksum, for you to store anywhere. `saved_bytes` gets
/// their length even if `destination` is too small, so a null `destination` of 0 bytes asks for the
/// length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn covarium_save(
    classifier: *mut Classifier,
    destination: *mut c_void,
    destination_bytes: usize,
    saved_bytes: *mut usize,
) -> Status {
    // SAFETY: C vouches for the pointers.
    unsafe {
        with_state(classifier, |state| {
            let saved = pointer::output(saved_bytes)?.write(0);
            let bytes = state.enrolment()?.as_bytes();
            *saved = bytes.len();
            let too_small = Error::TooSmall { needed: bytes.len(), given: destination_bytes };
            if destination_bytes == 0 {
                return Err(too_small);
            }
            check_apart(bytes, destination, destination_bytes)?;
            let destination = pointer::buffer(destination, destination_bytes)?;
            destination.get_mut(..bytes.len()).ok_or(too_small)?.copy_from_slice(bytes);
            Ok(())
        })
    }
}

/// Replaces the enrolled classes with stored ones. `source` must start with the bytes that
/// covarium_save() gave, under a model with the same descriptor. An error changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn covarium_restore(
    classifier: *mut Classifier,
    source: *const c_void,
    source_bytes: usize,
) -> Status {
    // SAFETY: C vouches for the pointers.
    unsafe {
        with_state(classifier, |state| {
            check_apart(state.enrolment()?.as_bytes(), source, source_bytes)?;
            Ok(state.renumber()?.restore(pointer::bytes(source, source_bytes)?)?)
        })
    }
}

/// Refuses a buffer that overlaps the enrolment's own, as saving into that or restoring from it is
/// an easy mistake.
fn check_apart(own: &[u8], start: *const c_void, len: usize) -> Result<(), Error> {
    let own = own.as_ptr_range();
    let start = start.addr();
    let overlaps = start < own.end.addr() && own.start.addr() < start.saturating_add(len);
    if overlaps {
        Err(Error::Argument("the buffer overlaps the enrolment's own: use another buffer"))
    } else {
        Ok(())
    }
}

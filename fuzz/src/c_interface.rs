//! The input is a series of C calls in any order, with null, misaligned and short arguments. Each
//! buffer has an allocation of its exact size, so that a sanitizer sees any step outside it.

#![allow(unsafe_code, reason = "this calls the C interface as C would")]

use std::ffi::{CStr, c_void};
use std::mem::MaybeUninit;
use std::ptr::{self, null_mut};

use arbitrary::{Result, Unstructured};
use covarium_ffi::*;

use crate::checksum::repair_length_and_checksum;
use crate::draw::usually_small;
use crate::frames::frame;
use crate::stored_files::STORED_MODELS;

const LABELS: [&CStr; 6] = [c"new", c"other", c"0", c"", c"\xff", c"木"];
const FLASH_BYTES: usize = 2048;
const MAX_CALLS: usize = 48;

// The numbers in `Caller::call` of the calls that load a model and start the usual camera.
const LOAD: u8 = 0;
const START: u8 = 1;

/// Says whether any frame was classified.
pub fn run(input: &[u8]) -> bool {
    let mut classifier = MaybeUninit::<Classifier>::zeroed();
    let mut lent = Lent::default();
    let mut caller = Caller {
        input: Unstructured::new(input),
        classifier: classifier.as_mut_ptr(),
        flash: lent.buffer(vec![0xFF; FLASH_BYTES]).0,
        saved: lent.buffer(Vec::new()),
        camera: Camera { format: 6, width: 44, height: 36, ..Camera::default() },
        lent,
        has_answered: false,
    };
    // Most calls do little until a model is loaded and a camera started, so those two come first.
    let calls = [LOAD, START].map(Some).into_iter().chain([None; MAX_CALLS]);
    for call in calls {
        // SAFETY: every pointer is null, misaligned, or leads to as many bytes as the call is told,
        // and lasts until the end.
        if caller.input.is_empty() || unsafe { caller.call(call) }.is_err() {
            break;
        }
    }
    caller.has_answered
}

/// Memory that the library may keep pointers into.
#[derive(Default)]
struct Lent(Vec<*mut [u8]>);

impl Lent {
    fn buffer(&mut self, bytes: Vec<u8>) -> (*mut c_void, usize) {
        let buffer = Box::into_raw(bytes.into_boxed_slice());
        self.0.push(buffer);
        (buffer.cast(), buffer.len())
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        // SAFETY: each buffer came from a box, and the classifier is not used again.
        self.0.drain(..).for_each(|buffer| drop(unsafe { Box::from_raw(buffer) }));
    }
}

/// A careless C program, whose every choice is drawn from the input.
struct Caller<'a> {
    input: Unstructured<'a>,
    classifier: *mut Classifier,
    camera: Camera,
    flash: *mut c_void,
    /// The buffer of the latest `covarium_save`, and its size.
    saved: (*mut c_void, usize),
    lent: Lent,
    has_answered: bool,
}

impl Caller<'_> {
    /// Usually the pointer itself, and sometimes a null or misaligned one.
    fn maybe_spoil<T>(&mut self, pointer: *mut T) -> Result<*mut T> {
        Ok(match self.input.int_in_range(0..=63)? {
            63 => null_mut(),
            62 if align_of::<T>() > 1 => pointer.wrapping_byte_add(1),
            _ => pointer,
        })
    }

    /// Lends the bytes, which are sometimes cut short.
    fn lend(&mut self, mut bytes: Vec<u8>) -> Result<(*mut c_void, usize)> {
        if self.input.int_in_range(0..=15)? == 15 {
            bytes.truncate(self.input.int_in_range(0..=bytes.len())?);
        }
        let (start, len) = self.lent.buffer(bytes);
        Ok((self.maybe_spoil(start)?, len))
    }

    fn draw_camera(&mut self) -> Result<Camera> {
        let input = &mut self.input;
        let window: [u8; 4] = if input.ratio(1, 4)? { input.arbitrary()? } else { [0; 4] };
        let [left, top, width, height] = window.map(u16::from);
        Ok(Camera {
            format: usually_small(input, 20)?.into(),
            width: usually_small(input, 90)?,
            height: usually_small(input, 90)?,
            stride: if input.ratio(1, 4)? { usually_small(input, 300)?.into() } else { 0 },
            window: Window { left, top, width, height },
            turn: usually_small(input, 8)?.into(),
            tone: Tone {
                bits: usually_small(input, 17)? as u8,
                black_level: usually_small(input, 9)?,
                white_balance: input.arbitrary()?,
                encoded: input.arbitrary()?,
            },
        })
    }

    /// Rows of the camera's width, at one to three bytes a pixel, which may not suit its format.
    fn frame(&mut self, rows: u16) -> Result<(*mut c_void, usize)> {
        let Camera { width, stride, .. } = self.camera;
        let pixel_bytes = 3 - self.input.int_in_range(0..=3)? % 3;
        let row_bytes =
            if stride == 0 { usize::from(width) * pixel_bytes } else { stride as usize };
        let len = row_bytes * usize::from(rows);
        let seed = self.input.arbitrary()?;
        self.lend(frame(len.min(1 << 16), seed))
    }

    /// Makes the call of this number, or else one that the input chooses, and checks the result.
    unsafe fn call(&mut self, call: Option<u8>) -> Result<()> {
        let call = call.map_or_else(|| self.input.int_in_range(0..=27), Ok)?;
        let classifier = self.maybe_spoil(self.classifier)?;
        let mut outcome = MaybeUninit::<Outcome>::uninit();
        let mut size = 0;
        let mut info = Info::default();
        let label = self.input.choose(&LABELS)?.as_ptr().cast_mut();
        let label = self.maybe_spoil(label)?;
        let result = self.maybe_spoil(outcome.as_mut_ptr())?;
        let mut flash = self.flash_driver()?;
        let flash = self.maybe_spoil(&raw mut flash)?;
        // SAFETY: the caller vouches for what is lent.
        unsafe {
            let status = match call {
                LOAD => {
                    let mut model = self.input.choose(&STORED_MODELS)?.clone();
                    if self.input.int_in_range(0..=7)? == 7 {
                        let at = self.input.choose_index(model.len())?;
                        model[at] = self.input.arbitrary()?;
                        repair_length_and_checksum(&mut model);
                    }
                    let (model, len) = self.lend(model)?;
                    covarium_load(classifier, model, len)
                }
                START | 2 => {
                    let mut camera = if call == 2 { self.draw_camera()? } else { self.camera };
                    self.camera = camera;
                    let camera = self.maybe_spoil(&raw mut camera)?;
                    let needed = self.maybe_spoil(&raw mut size)?;
                    covarium_workspace_size(classifier, camera, needed);
                    let (workspace, len) = self.lend(vec![0xA5; size])?;
                    covarium_start(classifier, camera, workspace, len)
                }
                3 => {
                    let (row, len) = self.frame(1)?;
                    covarium_push_row(classifier, row, len)
                }
                4 => {
                    let (frame, len) = self.frame(self.camera.height)?;
                    covarium_push_bytes(classifier, frame, len)
                }
                5 => covarium_finish(classifier, result),
                6..=9 => {
                    let (frame, len) = self.frame(self.camera.height)?;
                    covarium_classify(classifier, frame, len, result)
                }
                10 => covarium_cell(
                    classifier,
                    usually_small(&mut self.input, 2)?.into(),
                    usually_small(&mut self.input, 2)?.into(),
                    result,
                ),
                11 => covarium_restart(classifier),
                12 => covarium_set_max_novelty(classifier, self.input.arbitrary()?),
                13 => covarium_info(classifier, self.maybe_spoil(&raw mut info)?),
                14 | 15 => {
                    let (buffer, len) = self.lend(vec![0; 300])?;
                    covarium_enrol_start(classifier, buffer, len)
                }
                16 | 17 => covarium_enrol(classifier, label),
                18 => covarium_forget(classifier, label),
                19 => {
                    self.saved = self.lend(vec![0; 300])?;
                    let (buffer, len) = self.saved;
                    covarium_save(classifier, buffer, len, self.maybe_spoil(&raw mut size)?)
                }
                20 => covarium_restore(classifier, self.saved.0, self.saved.1),
                21 | 22 => covarium_flash_save(classifier, flash),
                23 => covarium_flash_restore(classifier, flash),
                24 => covarium_flash_erase(classifier, flash),
                25 => covarium_flash512_save(classifier, flash),
                26 => covarium_flash512_restore(classifier, flash),
                _ => covarium_flash512_erase(classifier, flash),
            };
            assert!(!CStr::from_ptr(covarium_status_message(status as _)).is_empty());
            let (text, len) = self.lend(vec![0xFF; 90])?;
            covarium_explain(classifier, text.cast(), len);
            let class_id = i32::from(self.input.arbitrary::<i8>()? % 6);
            let name = covarium_label(classifier, class_id);
            assert!(CStr::from_ptr(name).to_str().is_ok());
            let writes_outcome = (5..=10).contains(&call);
            if writes_outcome && result == outcome.as_mut_ptr() {
                self.check_outcome(status == Status::COVARIUM_OK, outcome.assume_init_ref());
            }
        }
        Ok(())
    }

    /// Asserts that an outcome agrees with its status. The labels that it points to must be valid.
    unsafe fn check_outcome(&mut self, is_ok: bool, outcome: &Outcome) {
        self.has_answered |= is_ok;
        assert!(is_ok || outcome.class_id == COVARIUM_UNKNOWN, "an error left a class");
        assert!(is_ok == (outcome.guess_count > 0) && outcome.novelty.is_finite());
        for guess in &outcome.guesses[..outcome.guess_count as usize] {
            // SAFETY: the caller vouches for the labels.
            let [own, by_number] = unsafe {
                [guess.label, covarium_label(self.classifier, guess.class_id)]
                    .map(|label| CStr::from_ptr(label))
            };
            assert!(own == by_number && (0.0..=1.0).contains(&guess.confidence));
        }
    }

    fn flash_driver(&mut self) -> Result<Flash> {
        let is_usual = self.input.int_in_range(0..=15)? < 15;
        Ok(Flash {
            context: self.flash,
            region_bytes: if is_usual {
                FLASH_BYTES as u32
            } else {
                self.input.int_in_range(0..=8)? * 256
            },
            page_bytes: if is_usual { 512 } else { usually_small(&mut self.input, 1024)?.into() },
            read: Some(if self.input.ratio(1, 8)? { read_second_half } else { read }),
            write: Some(write),
            erase: (is_usual || self.input.arbitrary()?).then_some(erase),
        })
    }
}

/// The address of a range of the flash, which must lie inside the region.
fn checked_address(flash: *mut c_void, offset: u32, len: u32) -> *mut u8 {
    assert!(offset as usize + len as usize <= FLASH_BYTES, "outside the region");
    flash.cast::<u8>().wrapping_add(offset as usize)
}

unsafe extern "C" fn read(flash: *mut c_void, offset: u32, data: *mut c_void, len: u32) -> i32 {
    // SAFETY: `checked_address` checks the flash's range, and the library vouches for `data`.
    unsafe {
        ptr::copy_nonoverlapping(checked_address(flash, offset, len), data.cast(), len as usize)
    };
    0
}

/// Reads like [`read`], but fails in the first half of the usual region.
unsafe extern "C" fn read_second_half(
    flash: *mut c_void,
    offset: u32,
    data: *mut c_void,
    len: u32,
) -> i32 {
    // SAFETY: as for `read`.
    if (offset as usize) < FLASH_BYTES / 2 { -1 } else { unsafe { read(flash, offset, data, len) } }
}

unsafe extern "C" fn write(flash: *mut c_void, offset: u32, data: *const c_void, len: u32) -> i32 {
    // SAFETY: as for `read`.
    unsafe {
        ptr::copy_nonoverlapping(data.cast(), checked_address(flash, offset, len), len as usize)
    };
    0
}

unsafe extern "C" fn erase(flash: *mut c_void, offset: u32, len: u32) -> i32 {
    // SAFETY: `checked_address` checks the range.
    unsafe { checked_address(flash, offset, len).write_bytes(0xFF, len as usize) };
    0
}

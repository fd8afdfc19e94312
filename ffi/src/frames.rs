//! Feeding frames, and reading their answers.

use core::ffi::c_void;

use covarium_core::Prediction;

use crate::handle::{self, Classifier, State, with_state};
use crate::outcome::{COVARIUM_UNKNOWN, Outcome};
use crate::pointer;
use crate::status::{Error, Status};

/// Takes the frame's next row, with or without its padding. Rows outside the window count too. The
/// row's buffer is free again when this returns.
///
/// After a row of the wrong length the frame stays failed, so it is enough to check
/// covarium_finish().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn covarium_push_row(
    classifier: *mut Classifier,
    row: *const c_void,
    row_bytes: usize,
) -> Status {
    // SAFETY: C vouches for the pointers.
    unsafe {
        with_state(classifier, |state| {
            Ok(state.pipeline()?.push_row(pointer::bytes(row, row_bytes)?)?)
        })
    }
}

/// Takes the frame's next bytes, padding included. They may start and end anywhere in a row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn covarium_push_bytes(
    classifier: *mut Classifier,
    bytes: *const c_void,
    count: usize,
) -> Status {
    // SAFETY: C vouches for the pointers.
    unsafe {
        with_state(classifier, |state| {
            Ok(state.pipeline()?.push_bytes(pointer::bytes(bytes, count)?)?)
        })
    }
}

/// Ends the frame and classifies it. A frame with too few or too many bytes is an error and gets no
/// class. Either way, the next frame starts afresh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn covarium_finish(
    classifier: *mut Classifier,
    result: *mut Outcome,
) -> Status {
    // SAFETY: C vouches for the pointers.
    unsafe { answer(classifier, result, |state| Ok(state.pipeline()?.finish()?)) }
}

/// Classifies a whole frame, dropping any that was under way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn covarium_classify(
    classifier: *mut Classifier,
    frame: *const c_void,
    frame_bytes: usize,
    result: *mut Outcome,
) -> Status {
    // SAFETY: C vouches for the pointers.
    unsafe {
        answer(classifier, result, |state| {
            Ok(state.pipeline()?.classify(pointer::bytes(frame, frame_bytes)?)?)
        })
    }
}

/// Drops the part of the current frame that has arrived. Call it whenever rows may have been lost,
/// and go on with the next frame's first row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn covarium_restart(classifier: *mut Classifier) -> Status {
    // SAFETY: C vouches for the pointer.
    unsafe {
        with_state(classifier, |state| {
            state.latest = None;
            state.pipeline().map(|pipeline| pipeline.restart())
        })
    }
}

/// Gives the answer for one cell of the model's grid, counted from the top left of the upright
/// frame. Ask after a frame is classified, and before the next one begins.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn covarium_cell(
    classifier: *mut Classifier,
    column: u32,
    row: u32,
    result: *mut Outcome,
) -> Status {
    // SAFETY: C vouches for the pointers.
    unsafe {
        with_result(classifier, result, |state, result| {
            let view = state.model()?.header().view;
            let max_novelty = state.max_novelty;
            let columns = u32::from(view.cells.width);
            let rows = u32::from(view.cells.height);
            if !view.has_grid() {
                return Err(Error::Argument("the model has no grid: train a model with a grid"));
            } else if column >= columns || row >= rows {
                return Err(Error::Argument("the cell lies outside the grid"));
            }
            let cell = state.pipeline()?.cell((row * columns + column) as usize);
            result.set(&cell.ok_or(Error::Order("covarium_finish"))?.with_max_novelty(max_novelty));
            Ok(())
        })
    }
}

/// Clears the result first, so that no error leaves an earlier frame's class in it.
#[inline(always)]
unsafe fn with_result(
    classifier: *mut Classifier,
    result: *mut Outcome,
    work: impl FnOnce(&mut State, &mut Outcome) -> Result<(), Error>,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        let result = pointer::output(result).map(|result| result.write(Outcome::NONE));
        with_state(classifier, |state| work(state, result?))
    }
}

/// Reports the prediction that `classify` makes. After an error, the frame is dropped and cannot be
/// enrolled.
unsafe fn answer(
    classifier: *mut Classifier,
    result: *mut Outcome,
    classify: impl FnOnce(&mut State) -> Result<Prediction<'static>, Error>,
) -> Status {
    let work = |state: &mut State, result: &mut Outcome| {
        let prediction = classify(state)?;
        report(state, prediction, result);
        Ok(())
    };
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        let status = with_result(classifier, result, work);
        if status != Status::COVARIUM_OK
            && let Ok(state) = handle::state(classifier)
        {
            state.latest = None;
            state.pipeline.iter_mut().for_each(|pipeline| pipeline.restart());
        }
        status
    }
}

/// Keeps a prediction for `covarium_enrol`, and writes it to `result`, revised and smoothed.
#[inline(never)]
fn report(state: &mut State, prediction: Prediction<'static>, result: &mut Outcome) {
    let prediction = state.latest.insert(prediction.with_max_novelty(state.max_novelty));
    match &state.enrolment {
        Some(enrolment) => result.set(&enrolment.revise(prediction.clone())),
        None => result.set(prediction),
    }
    let steady = state.smoother.update(u16::try_from(result.class_id).ok());
    result.steady_class_id = steady.map_or(COVARIUM_UNKNOWN, i32::from);
}

//! Loading a model and giving it a camera.

use core::ffi::{c_char, c_void};

use covarium_core::{Model, Pipeline, Smoother, workspace_size};

use crate::camera::Camera;
use crate::handle::{self, Classifier, with_state};
use crate::outcome::label_or_unknown;
use crate::pointer;
use crate::status::{Error, Status};

/// A model's dimensions.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Info {
    /// The number of classes, with those that are enrolled. Classes are numbered from 0.
    pub classes: u16,
    /// The least width of a camera's upright window.
    pub width: u16,
    /// The least height of that window.
    pub height: u16,
    /// The columns of the model's grid, or 0 without a grid.
    pub grid_columns: u16,
    /// The rows of the model's grid, or 0 without a grid.
    pub grid_rows: u16,
    /// Whether the model needs a colour camera.
    pub colour: bool,
}

/// Checks the model at the start of a region, and forgets all that the classifier held. The region
/// may be longer than the model, as a flash partition is. The model is read in place from then on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn covarium_load(
    classifier: *mut Classifier,
    model: *const c_void,
    model_bytes: usize,
) -> Status {
    // SAFETY: C vouches for the pointers.
    unsafe { handle::create(classifier, || Ok(Model::load(pointer::bytes(model, model_bytes)?)?)) }
}

/// Gives the exact bytes of workspace that the loaded model needs with a camera.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn covarium_workspace_size(
    classifier: *mut Classifier,
    camera: *const Camera,
    workspace_bytes: *mut usize,
) -> Status {
    // SAFETY: C vouches for the pointers.
    unsafe {
        with_state(classifier, |state| {
            let size = pointer::output(workspace_bytes)?.write(0);
            let camera = pointer::input(camera)?.to_core()?;
            *size = workspace_size(state.model()?.header(), &camera)?;
            Ok(())
        })
    }
}

/// Gets ready for a camera's frames. The camera's description is copied. The workspace belongs to
/// the classifier until the next covarium_start() or covarium_load(), and needs no initialising.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn covarium_start(
    classifier: *mut Classifier,
    camera: *const Camera,
    workspace: *mut c_void,
    workspace_bytes: usize,
) -> Status {
    // SAFETY: C vouches for the pointers. The old pipeline, which may have the same workspace, goes
    // first.
    unsafe {
        with_state(classifier, |state| {
            state.pipeline = None;
            state.latest = None;
            state.smoother = Smoother::new();
            let camera = pointer::input(camera)?.to_core()?;
            let workspace = pointer::buffer(workspace, workspace_bytes)?;
            state.pipeline = Some(Pipeline::new(state.model()?, &camera, workspace)?);
            Ok(())
        })
    }
}

/// Sets the greatest novelty of a known frame, which is 1 at first. Lower it to let fewer strange
/// frames pass, or raise it to reject fewer ordinary ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn covarium_set_max_novelty(
    classifier: *mut Classifier,
    max_novelty: f32,
) -> Status {
    // SAFETY: C vouches for the pointer.
    unsafe {
        with_state(classifier, |state| {
            state.model()?;
            state.max_novelty = Some(max_novelty)
                .filter(|&most| most >= 0.0)
                .ok_or(Error::Argument("the greatest novelty must be 0 or more"))?;
            Ok(())
        })
    }
}

/// Describes the loaded model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn covarium_info(classifier: *mut Classifier, info: *mut Info) -> Status {
    // SAFETY: C vouches for the pointers.
    unsafe {
        with_state(classifier, |state| {
            let info = pointer::output(info)?.write(Info::default());
            let model = state.model()?;
            let view = model.header().view;
            let enrolled = state.enrolment.as_ref();
            info.classes = enrolled
                .map_or(model.labels().count(), |enrolled| enrolled.labels().count())
                as u16;
            info.width = view.size.width;
            info.height = view.size.height;
            info.colour = view.colour;
            if view.has_grid() {
                info.grid_columns = view.cells.width;
                info.grid_rows = view.cells.height;
            }
            Ok(())
        })
    }
}

/// The name of the class with this number, or "unknown" if there is none. It is never null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn covarium_label(
    classifier: *mut Classifier,
    class_id: i32,
) -> *const c_char {
    // SAFETY: C vouches for the pointer.
    let state = unsafe { handle::state(classifier) };
    label_or_unknown(state.ok().zip(usize::try_from(class_id).ok()).and_then(|(state, class)| {
        match &state.enrolment {
            Some(enrolment) => enrolment.labels().nth(class),
            None => state.model?.labels().nth(class),
        }
    }))
}

//! The state inside a `covarium_t`.

use core::mem::MaybeUninit;

use covarium_core::enrol::Enrolment;
use covarium_core::{Model, Pipeline, Prediction, Smoother};

use crate::pointer;
use crate::status::{Error, Status};

/// A model and the state of its frames. Its contents are private.
///
/// It needs no initialising before covarium_load() and no freeing. Do not copy or move it: a copy
/// counts as not loaded.
#[repr(C)]
pub struct Classifier {
    alignment: u64,
    words: [usize; 216],
}

/// What a [`Classifier`] holds. The state borrows the model, so no reference may ever cover both.
struct Contents {
    /// Shows that the other fields have been written, and at this address.
    seal: usize,
    model: MaybeUninit<Model<'static>>,
    state: State,
}

const _: () = assert!(size_of::<Contents>() <= size_of::<Classifier>());
const _: () = assert!(align_of::<Contents>() <= align_of::<Classifier>());

fn seal(contents: *const Contents) -> usize {
    contents.addr() ^ 0x4156_4F43
}

/// Everything but the model. The lifetimes are `'static` because C promises to leave the buffers
/// alone while the classifier holds them.
pub struct State {
    pub model: Option<&'static Model<'static>>,
    pub pipeline: Option<Pipeline<'static, 'static>>,
    pub enrolment: Option<Enrolment<'static, 'static>>,
    /// The latest frame's prediction, until it is enrolled or dropped.
    pub latest: Option<Prediction<'static>>,
    pub smoother: Smoother<u16>,
    pub max_novelty: f32,
    pub error: Option<Error>,
}

impl State {
    pub fn model(&self) -> Result<&'static Model<'static>, Error> {
        self.model.ok_or(Error::Order("covarium_load"))
    }

    pub fn pipeline(&mut self) -> Result<&mut Pipeline<'static, 'static>, Error> {
        self.pipeline.as_mut().ok_or(Error::Order("covarium_start"))
    }

    pub fn enrolment(&mut self) -> Result<&mut Enrolment<'static, 'static>, Error> {
        self.enrolment.as_mut().ok_or(Error::Order("covarium_enrol_start"))
    }

    /// The enrolment, for a change that may renumber the classes. The smoother's votes are dropped,
    /// as they are class numbers.
    pub fn renumber(&mut self) -> Result<&mut Enrolment<'static, 'static>, Error> {
        self.smoother = Smoother::new();
        self.enrolment()
    }
}

/// Sets up a classifier afresh. It then holds the model that `load` gives, or else that error.
pub unsafe fn create(
    classifier: *mut Classifier,
    load: impl FnOnce() -> Result<Model<'static>, Error>,
) -> Status {
    if let Err(error) = pointer::check(classifier) {
        return error.status();
    }
    let contents = classifier.cast::<Contents>();
    // SAFETY: the memory is C's to give, and large enough. The old state, which alone borrowed the
    // old model, is gone before that is replaced.
    unsafe {
        (&raw mut (*contents).state).write(State {
            model: None,
            pipeline: None,
            enrolment: None,
            latest: None,
            smoother: Smoother::new(),
            max_novelty: 1.0,
            error: None,
        });
        (*contents).seal = seal(contents);
        with_state(classifier, |state| {
            state.model = Some((*contents).model.write(load()?));
            Ok(())
        })
    }
}

/// The state of a classifier that `covarium_load` has been called on.
pub unsafe fn state<'a>(classifier: *mut Classifier) -> Result<&'a mut State, Error> {
    pointer::check(classifier)?;
    let contents = classifier.cast::<Contents>();
    // SAFETY: the seal shows that `create` wrote the state, and C makes one call at a time.
    unsafe {
        if (&raw const (*contents).seal).read_volatile() == seal(contents) {
            Ok(&mut (*contents).state)
        } else {
            Err(Error::Order("covarium_load"))
        }
    }
}

/// Runs `work`, and keeps any error for `covarium_explain`.
#[inline(always)]
pub unsafe fn with_state(
    classifier: *mut Classifier,
    work: impl FnOnce(&mut State) -> Result<(), Error>,
) -> Status {
    // SAFETY: the caller vouches for the pointer.
    match unsafe { state(classifier) } {
        Ok(state) => work(state)
            .map_or_else(|error| state.error.insert(error).status(), |()| Status::COVARIUM_OK),
        Err(error) => error.status(),
    }
}

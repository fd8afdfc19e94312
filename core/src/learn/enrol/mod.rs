//! Learning on the device: a few frames and a name add a class, or adapt one.
//!
//! ```no_run
//! # use covarium_core::{Model, Pipeline, enrol::Enrolment};
//! # fn run(model: Model, mut pipeline: Pipeline, examples: &[&[u8]], frame: &[u8]) -> Result<(), Box<dyn core::error::Error>> {
//! let mut buffer = [0; 1024];
//! let mut enrolment = Enrolment::new(&model, &mut buffer)?;
//! for example in examples {
//!     enrolment.learn("cork", &pipeline.classify(example)?)?;
//! }
//! let label = enrolment.revise(pipeline.classify(frame)?).label();
//! # Ok(()) }
//! ```
//!
//! A frame is kept as its signature, in [`FRAME_BYTES`] bytes. A later frame belongs to an enrolled
//! class if it is about as near to one of that class's signatures as to any trained class, or
//! nearer.

mod error;
#[cfg(feature = "embedded-storage")]
mod flash;
mod head;

use core::cell::Cell;

pub use error::EnrolError;
#[cfg(feature = "embedded-storage")]
pub use flash::{FlashError, FlashStore};
pub use head::FORMAT_VERSION;

pub use crate::model::{Enrolled, EnrolledClass, FRAME_BYTES};

use crate::base::limits::{MAX_ENROLLED_CLASSES, MAX_LABEL_BYTES};
use crate::base::part::Part;
use crate::base::slices::Slice;
use crate::model::{LABEL_END, Model, RECORD_BYTES};
use crate::pipeline::{Home, Prediction};
use head::{HEAD_BYTES, checked};

/// The size of a buffer for this many classes, this many frames in all, and labels of at most
/// `label_bytes`.
///
/// ```
/// use covarium_core::enrol::buffer_size;
///
/// // Four classes of five frames each, with labels of up to 16 bytes.
/// let buffer = [0u8; buffer_size(4, 20, 16)];
/// assert_eq!(buffer.len(), 756);
/// ```
pub const fn buffer_size(classes: usize, frames: usize, label_bytes: usize) -> usize {
    HEAD_BYTES + classes * (RECORD_BYTES + label_bytes) + frames * FRAME_BYTES
}

/// Classes that were taught after training, in a buffer that the caller owns. The [module's
/// example](self) shows how to teach and use one.
#[derive(Debug)]
pub struct Enrolment<'m, 'b> {
    model: &'b Model<'m>,
    fingerprint: u32,
    buffer: &'b mut [u8],
    len: usize,
    /// Whether this enrolment has read or written what the flash holds, and so may replace it.
    #[cfg_attr(
        not(feature = "embedded-storage"),
        allow(dead_code, reason = "it is for FlashStore")
    )]
    knows_flash: Cell<bool>,
}

impl<'m, 'b> Enrolment<'m, 'b> {
    /// Starts with no classes. See [`buffer_size`].
    pub fn new(model: &'b Model<'m>, buffer: &'b mut [u8]) -> Result<Self, EnrolError> {
        let fingerprint = fingerprint(model)?;
        let mut enrolment =
            Self { model, fingerprint, buffer, len: 0, knows_flash: Cell::new(false) };
        enrolment.make_room(0, HEAD_BYTES)?;
        enrolment.seal();
        Ok(enrolment)
    }

    /// Starts with the classes that the model itself holds, so that a trainer can store the model
    /// again with other classes.
    #[doc(hidden)]
    pub fn of_model(model: &'b Model<'m>, buffer: &'b mut [u8]) -> Result<Self, EnrolError> {
        let mut enrolment = Self::new(model, buffer)?;
        let Enrolled(held) = model.body().enrolled;
        enrolment.make_room(HEAD_BYTES, held.len())?;
        enrolment.buffer.part_mut(HEAD_BYTES..).copy_in(held);
        enrolment.seal();
        Ok(enrolment)
    }

    /// Continues from stored classes. `buffer` must start with the bytes that
    /// [`as_bytes`](Self::as_bytes) gave, and the rest of it is room to learn more. An error leaves
    /// the buffer as it is.
    ///
    /// ```no_run
    /// # use covarium_core::{Model, enrol::{EnrolError, Enrolment}};
    /// # fn run(model: Model, buffer: &mut [u8]) -> Result<(), Box<dyn core::error::Error>> {
    /// let mut enrolment = match Enrolment::open(&model, buffer) {
    ///     Err(EnrolError::Erased) => Enrolment::new(&model, buffer)?,
    ///     opened => opened?,
    /// };
    /// # Ok(()) }
    /// ```
    pub fn open(model: &'b Model<'m>, buffer: &'b mut [u8]) -> Result<Self, EnrolError> {
        let fingerprint = fingerprint(model)?;
        let len = checked(buffer, fingerprint)?.len();
        Ok(Self { model, fingerprint, buffer, len, knows_flash: Cell::new(false) })
    }

    /// Replaces the classes with stored ones. `stored` must start with the bytes that
    /// [`as_bytes`](Self::as_bytes) gave. An error changes nothing.
    ///
    /// ```no_run
    /// # use covarium_core::enrol::Enrolment;
    /// # fn run(mut enrolment: Enrolment) -> Result<(), Box<dyn core::error::Error>> {
    /// let stored = enrolment.as_bytes().to_vec(); // Firmware would write these to its storage.
    /// enrolment.clear();
    /// enrolment.restore(&stored)?;
    /// # Ok(()) }
    /// ```
    pub fn restore(&mut self, stored: &[u8]) -> Result<(), EnrolError> {
        let stored = checked(stored, self.fingerprint)?;
        self.resize(stored.len())?.copy_in(stored);
        Ok(())
    }

    /// Everything that has been learnt, with a checksum, to be stored anywhere.
    pub fn as_bytes(&self) -> &[u8] {
        self.buffer.part(..self.len)
    }

    /// The enrolled classes.
    pub fn enrolled(&self) -> Enrolled<'_> {
        Enrolled(self.as_bytes().part(HEAD_BYTES..))
    }

    /// Keeps a frame as an example of `label`: a new class, or one of the model's. About five
    /// frames are enough, if they differ as much as the class does.
    ///
    /// `frame` must be a prediction of this enrolment's model. An error changes nothing.
    ///
    /// ```no_run
    /// # use covarium_core::{Pipeline, enrol::Enrolment};
    /// # fn run(mut enrolment: Enrolment, mut pipeline: Pipeline, examples: &[&[u8]]) -> Result<(), Box<dyn core::error::Error>> {
    /// for example in examples {
    ///     enrolment.learn("cork", &pipeline.classify(example)?)?;
    /// }
    /// # Ok(()) }
    /// ```
    pub fn learn(&mut self, label: &str, frame: &Prediction) -> Result<(), EnrolError> {
        self.check_origin(frame)?;
        let signature = frame.signature.ok_or(EnrolError::FlatFrame)?;
        let signature: [u8; FRAME_BYTES] = bytemuck::must_cast(signature.values);

        if !(1..=MAX_LABEL_BYTES).contains(&label.len())
            || label.bytes().any(|byte| byte == LABEL_END as u8)
        {
            return Err(EnrolError::Label);
        }
        let end = if let Some((record, frames)) = self.find(label) {
            let count = u8::try_from(frames + 1).map_err(|_| EnrolError::TooManyFrames)?;
            self.make_room(record.end, FRAME_BYTES)?;
            self.buffer.put(record.start + 1, count);
            record.end
        } else {
            if self.enrolled().classes().count() == MAX_ENROLLED_CLASSES {
                return Err(EnrolError::TooManyClasses);
            }
            let start = self.len;
            self.make_room(start, RECORD_BYTES + label.len() + FRAME_BYTES)?;
            self.buffer.part_mut(start..).copy_in(&[label.len() as u8, 1]);
            self.buffer.part_mut(start + 2..).copy_in(label.as_bytes());
            self.buffer.put(start + 2 + label.len(), LABEL_END as u8);
            start + RECORD_BYTES + label.len()
        };
        self.buffer.part_mut(end..).copy_in(&signature);
        self.seal();
        Ok(())
    }

    /// Drops every frame that was learnt here under `label`. One of the model's own classes goes
    /// back to how it was trained.
    ///
    /// ```no_run
    /// # use covarium_core::enrol::Enrolment;
    /// # fn run(mut enrolment: Enrolment) -> Result<(), Box<dyn core::error::Error>> {
    /// enrolment.forget("cork")?;
    /// assert!(enrolment.enrolled().classes().all(|class| class.label != "cork"));
    /// # Ok(()) }
    /// ```
    pub fn forget(&mut self, label: &str) -> Result<(), EnrolError> {
        let (record, _) = self.find(label).ok_or(EnrolError::NotEnrolled)?;
        self.buffer.shift(record.end..self.len, record.start);
        self.len -= record.len();
        self.seal();
        Ok(())
    }

    /// Drops every class.
    pub fn clear(&mut self) {
        self.len = HEAD_BYTES;
        self.seal();
    }

    /// A frame's answer with the enrolled classes taken into account. New classes are numbered
    /// after the model's, so forgetting one renumbers those that came later.
    ///
    /// Another model's prediction cannot be compared with these classes, and comes back unknown.
    /// [`try_revise`](Self::try_revise) makes that an error.
    ///
    /// ```no_run
    /// # use covarium_core::{Pipeline, enrol::Enrolment};
    /// # fn run(enrolment: Enrolment, mut pipeline: Pipeline, frame: &[u8]) -> Result<(), Box<dyn core::error::Error>> {
    /// let label = enrolment.revise(pipeline.classify(frame)?).label();
    /// # Ok(()) }
    /// ```
    pub fn revise<'a>(&'a self, prediction: Prediction<'a>) -> Prediction<'a> {
        let is_own = prediction.is_from(self.model);
        let prediction = if is_own { prediction } else { prediction.into_unknown() };
        prediction.revised(self.model, self.enrolled(), Home::Buffer)
    }

    /// [`revise`](Self::revise), with [`EnrolError::OtherModel`] for another model's prediction.
    ///
    /// ```no_run
    /// # use covarium_core::{Pipeline, enrol::Enrolment};
    /// # fn run(enrolment: Enrolment, mut pipeline: Pipeline, frame: &[u8]) -> Result<(), Box<dyn core::error::Error>> {
    /// let label = enrolment.try_revise(pipeline.classify(frame)?)?.label();
    /// # Ok(()) }
    /// ```
    pub fn try_revise<'a>(
        &'a self,
        prediction: Prediction<'a>,
    ) -> Result<Prediction<'a>, EnrolError> {
        self.check_origin(&prediction)?;
        Ok(self.revise(prediction))
    }

    fn check_origin(&self, prediction: &Prediction) -> Result<(), EnrolError> {
        if prediction.is_from(self.model) { Ok(()) } else { Err(EnrolError::OtherModel) }
    }

    /// The model's labels and then the new ones, in the order of their numbers.
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        let enrolled = self.enrolled().classes().map(|class| class.label);
        self.model
            .labels()
            .chain(enrolled.filter(|&label| self.model.labels().all(|own| own != label)))
    }

    /// Where a class's record lies, and its number of frames.
    fn find(&self, label: &str) -> Option<(core::ops::Range<usize>, usize)> {
        let mut end = HEAD_BYTES;
        self.enrolled().classes().find_map(|class| {
            end += class.stored_len();
            (class.label == label).then(|| (end - class.stored_len()..end, class.frames.len()))
        })
    }

    /// Moves the bytes from `at` on, to open a gap of `bytes`.
    fn make_room(&mut self, at: usize, bytes: usize) -> Result<(), EnrolError> {
        let len = self.len;
        self.resize(len + bytes)?.shift(at..len, at + bytes);
        Ok(())
    }

    fn resize(&mut self, needed: usize) -> Result<&mut [u8], EnrolError> {
        let too_short = EnrolError::Full { needed, given: self.buffer.len() };
        let bytes = self.buffer.get_mut(..needed).ok_or(too_short)?;
        self.len = needed;
        Ok(bytes)
    }

    /// Writes the head, with the checksum of the classes as they now are.
    fn seal(&mut self) {
        head::write(self.buffer.part_mut(..self.len), self.fingerprint);
    }
}

fn fingerprint(model: &Model) -> Result<u32, EnrolError> {
    if Part::Enrolment.is_built() {
        model.fingerprint().ok_or(EnrolError::UnsuitableModel)
    } else {
        Err(EnrolError::LeftOut)
    }
}

#[cfg(test)]
mod tests;

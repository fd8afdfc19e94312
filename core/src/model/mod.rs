//! The stored model: a fixed [`Header`], then a postcard [`Body`] that is read in place.
//!
//! A [`Model`] exists only once every size and range in it has been checked. After that no frame
//! can panic, overflow, loop without bound or give NaN. `docs/model-format.md` specifies the bytes.

mod array;
mod error;
mod fingerprint;
mod header;

use serde::{Deserialize, Serialize};

pub use crate::cells::Pooling;
pub use array::Array;
pub use error::{ModelError, Piece};
pub(crate) use error::{
    are_moderate, if_built, require, require_built, require_floats, require_positive,
};
pub(crate) use header::CRC;
pub use header::{FORMAT_VERSION, Header};

use crate::classifier::{Classifier, ClassifierShape, Novelty};
use crate::descriptor::{Descriptor, DescriptorShape};
use crate::enrol::Enrolled;
use crate::limits::MAX_LABEL_BYTES;
use crate::{Part, Parts, View};
use header::HEADER_BYTES;

/// Ends every label, so that C can read it in place.
pub const LABEL_END: char = '\0';

/// Everything that training settles.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Body<'a> {
    /// The classes' names, each followed by [`LABEL_END`].
    pub labels: &'a str,
    /// From features to a matrix.
    #[serde(borrow)]
    pub descriptor: Descriptor<'a>,
    /// From the matrix to scores.
    #[serde(borrow)]
    pub classifier: Classifier<'a>,
    /// When a frame is unknown.
    pub novelty: Novelty,
    /// From the cells of a grid to the frame.
    pub pooling: Pooling,
    /// Classes that were taught after training.
    #[serde(borrow)]
    pub enrolled: Enrolled<'a>,
}

impl<'a> Body<'a> {
    /// The names of the classes that were trained.
    pub fn labels(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        Labels(self.labels)
    }

    /// The optional parts that the header does not show.
    fn parts(&self) -> Parts {
        self.classifier.parts().with_if(!self.enrolled.is_empty(), Part::Enrolment)
    }

    fn shapes(&self) -> (DescriptorShape, ClassifierShape) {
        (self.descriptor.shape(), self.classifier.shape(self.labels().count()))
    }

    /// Checks every size and range, given a checked header that has the body's shapes.
    #[inline(never)]
    fn check(&self, header: &Header) -> Result<(), ModelError> {
        require_built(self.parts())?;
        let mut labels = Labels(self.labels);
        let are_sound = labels.all(|label| (1..=MAX_LABEL_BYTES).contains(&label.len()));
        require(are_sound && labels.0.is_empty(), Piece::Labels)?;
        self.descriptor.check()?;
        self.classifier.check(header.descriptor.order(), header.classifier.classes)?;
        self.novelty.check()?;
        self.pooling.check()?;
        let has_enrolled = Part::Enrolment.is_built() && !self.enrolled.is_empty();
        require(
            !has_enrolled || (self.can_enrol(&header.view) && self.enrolled.is_valid()),
            Piece::Enrolled,
        )
    }

    fn can_enrol(&self, view: &View) -> bool {
        matches!(&self.classifier, Classifier::Cdl(cdl) if cdl.remoteness.subspace_scale == 0.0)
            && !view.has_grid()
    }
}

/// `str::split_terminator`, in less code.
#[derive(Clone)]
struct Labels<'a>(&'a str);

impl<'a> Iterator for Labels<'a> {
    type Item = &'a str;

    #[inline(never)]
    fn next(&mut self) -> Option<&'a str> {
        let len = self.0.bytes().position(|byte| byte == LABEL_END as u8)?;
        let label = self.0.get(..len);
        self.0 = self.0.get(len + 1..)?;
        label
    }
}

/// A checked model, borrowing its bytes.
#[derive(Clone, Copy, Debug)]
pub struct Model<'a> {
    header: Header,
    body: Body<'a>,
}

impl<'a> Model<'a> {
    /// Checks the model at the start of `region`, which may have any alignment and go on past the
    /// model's end, as a flash partition does.
    #[inline(never)]
    pub fn load(region: &'a [u8]) -> Result<Self, ModelError> {
        let (header, body) = header::split(region)?;
        require_built(header.parts())?;
        // Borrowed, so that the stack holds it only once.
        let Some(body) = &parse(body) else { return Err(ModelError::Invalid(Piece::Body)) };
        require(body.shapes() == (header.descriptor, header.classifier), Piece::Header)?;
        body.check(&header)?;
        Ok(Self { header, body: *body })
    }

    /// Checks a model that a trainer has put together.
    pub fn new(view: View, body: Body<'a>) -> Result<Self, ModelError> {
        let (descriptor, classifier) = body.shapes();
        let header = Header { view, descriptor, classifier };
        header.check()?;
        require_built(header.parts())?;
        body.check(&header)?;
        Ok(Self { header, body })
    }

    /// The model's dimensions.
    pub const fn header(&self) -> &Header {
        &self.header
    }

    /// The model's contents.
    pub const fn body(&self) -> &Body<'a> {
        &self.body
    }

    /// The classes' names, in the order of their numbers: those that were trained, then any that
    /// were enrolled.
    pub fn labels(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let trained = self.body.labels();
        let enrolled = self.body.enrolled.classes().map(|class| class.label);
        trained
            .clone()
            .chain(enrolled.filter(move |&label| trained.clone().all(|own| own != label)))
    }

    /// The bytes that [`store`](Self::store) writes.
    pub fn stored_len(&self) -> usize {
        HEADER_BYTES
            + postcard::serialize_with_flavor(&self.body, postcard::ser_flavors::Size::default())
                .unwrap_or(0)
    }

    /// Writes the model to the start of `region`.
    pub fn store(&self, region: &mut [u8]) -> Result<(), ModelError> {
        let (needed, given) = (self.stored_len(), region.len());
        require(u32::try_from(needed).is_ok(), Piece::Length)?;
        let too_short = ModelError::Truncated { needed, given };
        let bytes = region.get_mut(..needed).ok_or(too_short)?;
        postcard::to_slice(&self.body, &mut bytes[HEADER_BYTES..]).map_err(|_| too_short)?;
        self.header.write(bytes);
        Ok(())
    }
}

/// Not inlined, so that its stack is free again before the checks take theirs.
#[inline(never)]
fn parse(body: &[u8]) -> Option<Body<'_>> {
    let mut deserializer = postcard::Deserializer::from_bytes(body);
    let parsed = Body::deserialize(&mut deserializer).ok();
    if matches!(deserializer.finalize(), Ok([])) { parsed } else { None }
}

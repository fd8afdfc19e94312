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
pub use error::ModelError;
pub(crate) use error::{require, require_built, require_floats, require_positive};
pub(crate) use header::CRC;
pub use header::{FORMAT_VERSION, Header};

use crate::classifier::{Classifier, Novelty};
use crate::descriptor::Descriptor;
use crate::enrol::Enrolled;
use crate::limits::MAX_LABEL_BYTES;

use crate::{Part, View};
use header::HEADER_BYTES;

/// Ends every label but the last.
pub const LABEL_SEPARATOR: char = '\0';

/// Everything that training settles.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Body<'a> {
    /// The classes' names, joined by [`LABEL_SEPARATOR`].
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
    #[allow(clippy::manual_pattern_char_comparison, reason = "a char pattern links in memchr")]
    pub fn labels(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        self.labels.split(|character| character == LABEL_SEPARATOR)
    }
    /// Checks every size and range, and returns the dimensions.
    #[inline(never)]
    fn check(&self, view: View) -> Result<Header, ModelError> {
        let classes = self.labels().count();
        let header = Header {
            view,
            descriptor: self.descriptor.shape(),
            classifier: self.classifier.shape(classes),
        };
        header.check()?;
        require_built(view.features.part())?;
        require_built(self.classifier.part())?;
        require(
            self.labels().all(|label| (1..=MAX_LABEL_BYTES).contains(&label.len())),
            "list of labels",
        )?;
        self.descriptor.check()?;
        self.classifier.check(header.descriptor.order(), classes)?;
        self.novelty.check()?;
        self.pooling.check()?;
        require_built(view.has_grid().then_some(Part::Grid))?;
        if !self.enrolled.is_empty() {
            require_built(Some(Part::Enrolled))?;
            require(self.can_enrol(&view) && self.enrolled.is_valid(), "list of enrolled classes")?;
        }
        Ok(header)
    }

    fn can_enrol(&self, view: &View) -> bool {
        matches!(&self.classifier, Classifier::Cdl(cdl) if cdl.remoteness.span_scale == 0.0)
            && !view.has_grid()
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
        // Borrowed, so that the stack holds it only once.
        let Some(body) = &parse(body) else { return Err(ModelError::Invalid { part: "body" }) };
        require(body.check(header.view)? == header, "header")?;
        Ok(Self { header, body: *body })
    }

    /// Checks a model that a trainer has put together.
    pub fn new(view: View, body: Body<'a>) -> Result<Self, ModelError> {
        Ok(Self { header: body.check(view)?, body })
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
        require(u32::try_from(needed).is_ok(), "length")?;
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

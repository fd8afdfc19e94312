//! The trained contents of a model: each stage's numbers, and the classes' names.

use serde::{Deserialize, Serialize, Serializer};

use super::{Enrolled, Header};
use crate::base::limits::MAX_LABEL_BYTES;
use crate::base::part::{Part, Parts};
use crate::classifier::{
    Cdl, Classifier, ClassifierKind, ClassifierShape, Coordinates, Novelty, Pooling,
};
use crate::descriptor::{Descriptor, DescriptorShape};
use crate::features::View;
use crate::stored::{ModelError, Piece, require, require_built};

/// Ends every label, so that C can read it in place.
pub const LABEL_END: char = '\0';

/// Everything that training decides.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Body<'a> {
    /// The classes' names, each followed by [`LABEL_END`].
    pub labels: &'a str,
    /// How features become a matrix.
    #[serde(borrow)]
    pub descriptor: Descriptor<'a>,
    /// How the matrix becomes scores.
    #[serde(borrow)]
    pub classifier: Classifier<'a>,
    /// The thresholds beyond which a frame is unknown.
    pub novelty: Novelty,
    /// How the cells of a grid make the frame's answer.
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

    /// The body as a version of the format stores it: the fields of format 1, and then what format 2
    /// adds.
    pub(super) fn stored(&self, version: u16) -> impl Serialize {
        Stored(self, version)
    }

    pub(super) fn rejectors(&self) -> u8 {
        match &self.classifier {
            Classifier::Cdl(cdl) => cdl.rejectors,
            Classifier::AirmNearest(_) => 0,
        }
    }

    pub(super) fn options(&self) -> BodyOptions {
        BodyOptions {
            uses_logarithm: matches!(
                self.classifier,
                Classifier::Cdl(Cdl { coordinates: Coordinates::Logarithm, .. })
            ),
            has_enrolled: !self.enrolled.is_empty(),
        }
    }

    pub(super) fn shapes(&self) -> (DescriptorShape, ClassifierShape) {
        (self.descriptor.shape(), self.classifier.shape(self.labels().count()))
    }

    /// Checks every size and range, given a checked header that has the body's shapes.
    #[inline(never)]
    pub(super) fn check(&self, header: &Header) -> Result<(), ModelError> {
        require_built(self.options().parts(header.classifier.kind))?;
        let mut labels = Labels(self.labels);
        let are_sound = labels.all(|label| (1..=MAX_LABEL_BYTES).contains(&label.len()));
        require(are_sound && labels.0.is_empty(), Piece::Labels)?;
        self.descriptor.check()?;
        self.classifier.check(header.descriptor.order(), header.classifier.classes)?;
        self.novelty.check()?;
        self.pooling.check()?;
        let has_enrolled = Part::Enrolment.is_built() && !self.enrolled.is_empty();
        require(
            !has_enrolled
                || (self.enrolling_classifier(&header.view).is_some() && self.enrolled.is_valid()),
            Piece::Enrolled,
        )
    }

    /// The classifier, if classes can be enrolled under it. That takes a signature that tells
    /// classes apart, and only one signature for each frame.
    pub(super) fn enrolling_classifier(&self, view: &View) -> Option<&Cdl<'a>> {
        match &self.classifier {
            Classifier::Cdl(cdl) if !cdl.remoteness.has_subspace() && !view.has_grid() => Some(cdl),
            _ => None,
        }
    }
}

/// The choices in a [`Body`] that need optional parts of the library, and that the header does not
/// show. With them, [`Header::all_parts`] lists the parts of a model that is not yet trained.
#[derive(Clone, Copy, Debug)]
pub struct BodyOptions {
    /// Whether a CDL classifier uses the matrix logarithm, and not log-Cholesky coordinates.
    pub uses_logarithm: bool,
    /// Whether the model holds enrolled classes.
    pub has_enrolled: bool,
}

impl BodyOptions {
    pub(super) const fn parts(self, classifier: ClassifierKind) -> Parts {
        let coordinates = if self.uses_logarithm { Part::Logarithm } else { Part::LogCholesky };
        Parts::NONE
            .with_if(matches!(classifier, ClassifierKind::Cdl), coordinates)
            .with_if(self.has_enrolled, Part::Enrolment)
    }
}

struct Stored<'b, 'a>(&'b Body<'a>, u16);

impl Serialize for Stored<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.1 {
            1 => self.0.serialize(serializer),
            _ => (self.0, self.0.rejectors()).serialize(serializer),
        }
    }
}

/// The labels in a string. This is `str::split_terminator`, in less code.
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

/// Parses a body of some format version, which must fill `body` exactly. This is not inlined, so
/// that its stack is free again before the checks take theirs.
#[inline(never)]
pub(super) fn parse(body: &[u8], version: u16) -> Option<Body<'_>> {
    let mut deserializer = postcard::Deserializer::from_bytes(body);
    let mut parsed = Body::deserialize(&mut deserializer).ok();
    match (version, deserializer.finalize(), &mut parsed) {
        (1, Ok([]), _) | (2, Ok([0]), _) => {}
        (2, Ok(&[rejectors]), Some(Body { classifier: Classifier::Cdl(cdl), .. })) => {
            cdl.rejectors = rejectors;
        }
        _ => return None,
    }
    parsed
}

//! What a model's costs depend on, known before it is fitted.

use covarium_core::classifier::{Classifier, ClassifierKind, Coordinates, Effort};
use covarium_core::map::{MapKind, Nystrom};
use covarium_core::{Header, Model, Part, Parts, spd};

use crate::describe::settings::Embedding;

/// The header, and the body's lengths and single numbers, at most.
const FRAMING_BYTES: usize = 160;

/// A model's sizes, without its contents.
#[derive(Clone, Copy, Debug)]
pub struct Dimensions {
    /// Those that set the workspace.
    pub header: Header,
    /// The coordinates of a CDL classifier.
    pub embedding: Embedding,
    /// The length of its signature.
    pub directions: usize,
    /// The searches of a gallery.
    pub effort: Effort,
    /// Bytes of labels.
    pub label_bytes: usize,
    /// Bytes of enrolled classes.
    pub enrolled_bytes: usize,
}

impl Dimensions {
    /// Those of a finished model.
    pub fn of(model: &Model) -> Self {
        let (embedding, directions, effort) = match model.body().classifier {
            Classifier::Cdl(cdl) => {
                let embedding = match cdl.coordinates {
                    Coordinates::Logarithm => Embedding::Log,
                    Coordinates::LogCholesky { .. } => Embedding::LogCholesky,
                };
                (embedding, cdl.directions.rows(), Effort::default())
            }
            Classifier::AirmNearest(gallery) => (Embedding::Log, 0, gallery.effort),
        };
        let label_bytes = model.body().labels.len();
        Self {
            header: *model.header(),
            embedding,
            directions,
            effort,
            label_bytes,
            enrolled_bytes: model.body().enrolled.stored_len(),
        }
    }

    /// The optional parts of the library that the model needs.
    pub fn parts(&self) -> Parts {
        let is_cdl = self.header.classifier.kind == ClassifierKind::Cdl;
        let coordinates =
            if self.embedding == Embedding::Log { Part::Logarithm } else { Part::LogCholesky };
        self.header
            .parts()
            .with_if(is_cdl, coordinates)
            .with_if(self.enrolled_bytes > 0, Part::Enrolment)
    }

    /// The most bytes that the model's file can have.
    pub fn model_bytes(&self) -> usize {
        let Header { descriptor, classifier, .. } = self.header;
        let (inputs, len) = (descriptor.inputs, spd::triangle_len(descriptor.order()));
        let projection = |inputs: usize| descriptor.lanes * (2 * inputs + 4);
        let table = |rows: usize, len: usize| rows * (len + 8);
        let map = match descriptor.map {
            MapKind::Identity => 4 * inputs,
            MapKind::Fourier => projection(inputs),
            MapKind::Nystrom => {
                let basis = 4 * descriptor.dim * descriptor.lanes;
                4 * inputs + projection(inputs + 2) + 2 * Nystrom::CURVE_LEN + basis
            }
        };
        let of_classifier = match classifier.kind {
            ClassifierKind::Cdl => {
                let whitener = if self.embedding == Embedding::Log { 0 } else { 4 * len };
                // One more finds noise.
                let rows = classifier.classes + self.directions + 1;
                whitener
                    + 2 * len
                    + table(rows, len)
                    + table(classifier.references, self.directions)
            }
            ClassifierKind::AirmNearest => {
                4 * len + table(classifier.references, len) + classifier.references * (2 * len + 9)
            }
        };
        FRAMING_BYTES + self.label_bytes + self.enrolled_bytes + map + of_classifier
    }
}

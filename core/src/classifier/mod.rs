//! Stage 5: from the descriptor's matrix to a score for each class, and a verdict on how strange
//! the frame is.
//!
//! There are two classifiers, `cdl` and `gallery`, and both turn the matrix into an `embedding`.
//! The other modules serve any classifier: `scores` makes probabilities, `ranking` keeps the
//! likeliest classes, `verdict` measures novelty, and `pooling` joins the cells of a grid. A
//! `signature` is what enrolling keeps of a frame.

mod cdl;
mod embedding;
mod gallery;
mod pooling;
mod ranking;
mod scores;
mod signature;
mod verdict;

use serde::{Deserialize, Serialize};

pub use ranking::{Guess, MAX_GUESSES};

// Only a trainer needs these.
#[doc(hidden)]
pub use self::{
    cdl::{Cdl, Coordinates, Remoteness},
    embedding::{EMBEDDING_UNIT, Table, length, recentre},
    gallery::{Effort, Gallery, Neighbour, Query},
    pooling::Pooling,
    scores::{best_of, margin},
    verdict::Novelty,
};

pub(crate) use ranking::Ranking;
pub(crate) use scores::Softmax;
pub(crate) use signature::{SIGNATURE_LEN, Signature};
pub(crate) use verdict::Verdict;

use crate::base::part::Part;
use crate::spd::Matrix;
use crate::stored::{ModelError, if_built};

/// A trained classifier. Variants are only ever appended, as a model stores their indices.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Classifier<'a> {
    /// A linear classifier on the matrix's logarithm, or on coordinates like it.
    Cdl(#[serde(borrow)] Cdl<'a>),
    /// The class of the nearest stored matrix.
    AirmNearest(
        #[serde(borrow, deserialize_with = "if_built::<{ Part::Airm.is_built() }, _, _>")]
        Gallery<'a>,
    ),
}

/// The kinds of classifier: covariance discriminative learning (CDL), or the nearest neighbour
/// under the affine-invariant Riemannian metric (AIRM).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[allow(missing_docs, reason = "the comment above names both")]
pub enum ClassifierKind {
    Cdl = 0,
    AirmNearest = 1,
}

impl ClassifierKind {
    /// Every kind, in the order of their numbers.
    pub const ALL: [Self; 2] = [Self::Cdl, Self::AirmNearest];

    /// The name that the trainer uses.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Cdl => "cdl",
            Self::AirmNearest => "airm-nn",
        }
    }
}

/// A classifier's dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct ClassifierShape {
    /// The kind of classifier.
    pub kind: ClassifierKind,
    /// The number of classes.
    pub classes: usize,
    /// The number of novelty prototypes, or of gallery entries.
    pub references: usize,
}

impl ClassifierShape {
    pub(crate) const fn words(&self, order: usize) -> usize {
        match self.kind {
            ClassifierKind::AirmNearest if Part::Airm.is_built() => {
                Gallery::words(order, self.references)
            }
            _ => Cdl::words(order),
        }
    }
}

impl Classifier<'_> {
    pub(crate) fn shape(&self, classes: usize) -> ClassifierShape {
        let (kind, references) = match self {
            Self::Cdl(cdl) => (ClassifierKind::Cdl, cdl.prototypes.rows()),
            Self::AirmNearest(gallery) => (ClassifierKind::AirmNearest, gallery.entries()),
        };
        ClassifierShape { kind, classes, references }
    }

    pub(crate) fn check(&self, order: usize, classes: usize) -> Result<(), ModelError> {
        match self {
            Self::Cdl(cdl) => cdl.check(order, classes),
            Self::AirmNearest(_) if !Part::Airm.is_built() => Ok(()),
            Self::AirmNearest(gallery) => gallery.check(order, classes),
        }
    }

    pub(crate) fn classify(
        &self,
        matrix: &mut Matrix,
        memory: &mut [u64],
        scores: &mut [f32],
    ) -> Verdict {
        match self {
            Self::Cdl(cdl) if Part::LogCholesky.is_built() || Part::Logarithm.is_built() => {
                cdl.classify(matrix, memory, scores)
            }
            Self::AirmNearest(gallery) if Part::Airm.is_built() => {
                gallery.classify(matrix, memory, scores)
            }
            _ => Verdict { distance: f32::MAX, ..Verdict::default() },
        }
    }
}

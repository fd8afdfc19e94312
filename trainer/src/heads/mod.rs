//! Heads: the classifiers that are fitted to descriptors.
//!
//! Each head fits itself, scores itself in a quick trial, and says how it is sized. A new head is
//! a file or a folder here, a variant of [`HeadKind`] with its arms in this file, its cost in
//! `cost`, and a `Classifier` in `covarium-core`.

mod calibration;
mod cdl;
mod gallery;
pub mod independence;
pub mod job;
mod neighbours;
mod one_class;
pub mod pls;
pub mod sizing;
mod table;

use covarium_core::classifier::{Classifier, ClassifierKind, ClassifierShape, Coordinates};

use self::cdl::FittedCdl;
pub use self::cdl::rejectors::count as rejector_count;
use self::gallery::FittedGallery;
use self::job::{Findings, Job, TrialScore};
use self::sizing::Sizing;
use crate::base::error::Error;
use crate::data::training_set::TrainingSet;

/// A way of classifying descriptors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeadKind {
    /// Covariance discriminative learning: linear scores on the embedding.
    Cdl,
    /// CDL's form with no scores, which only tells one class from everything else.
    OneClass,
    /// The nearest stored matrix under the affine-invariant Riemannian metric (AIRM).
    Gallery,
}

/// A head, and how large it may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HeadSettings {
    /// Which head.
    pub kind: HeadKind,
    /// The most directions of a CDL signature.
    pub directions: usize,
    /// The most prototypes or gallery entries a class.
    pub references: usize,
}

impl HeadKind {
    /// The head that gives a classifier of this kind for a set.
    pub(crate) fn choose(classifier: ClassifierKind, set: &TrainingSet) -> Self {
        match classifier {
            ClassifierKind::AirmNearest => Self::Gallery,
            ClassifierKind::Cdl if set.has_one_class() => Self::OneClass,
            ClassifierKind::Cdl => Self::Cdl,
        }
    }

    pub(crate) fn sizing(self) -> &'static Sizing {
        match self {
            Self::Cdl | Self::OneClass => &cdl::SIZING,
            Self::Gallery => &gallery::SIZING,
        }
    }
}

impl HeadSettings {
    /// The dimensions of the largest classifier that it can give for a set.
    pub(crate) fn shape(&self, set: &TrainingSet) -> ClassifierShape {
        let classes = set.labels.len();
        let sizing = self.kind.sizing();
        let max_references = if sizing.stores_frames { set.count() } else { usize::MAX };
        let references = (self.references * classes).min(max_references);
        ClassifierShape { kind: sizing.classifier, classes, references }
    }
}

/// How a head would do on a job's folds. `None` if nothing can be held out.
pub fn try_out(job: &Job) -> Result<Option<TrialScore>, Error> {
    match job.settings.kind {
        HeadKind::Cdl => cdl::try_out(job),
        HeadKind::OneClass => Ok(None),
        HeadKind::Gallery => gallery::try_out(job),
    }
}

/// Fits a head to all of a job's examples, and calibrates it on the folds.
pub fn fit(job: &Job) -> Result<(FittedHead, Findings), Error> {
    let as_cdl = |(cdl, findings)| (FittedHead::Cdl(cdl), findings);
    match job.settings.kind {
        HeadKind::Cdl => cdl::fit(job).map(as_cdl),
        HeadKind::OneClass => one_class::fit(job).map(as_cdl),
        HeadKind::Gallery => {
            gallery::fit(job).map(|(gallery, findings)| (FittedHead::Gallery(gallery), findings))
        }
    }
}

/// The contents of a [`Classifier`].
pub enum FittedHead {
    Cdl(FittedCdl),
    Gallery(FittedGallery),
}

impl FittedHead {
    pub fn classifier<'a>(&'a self, coordinates: Coordinates<'a>) -> Classifier<'a> {
        match self {
            Self::Cdl(cdl) => cdl.classifier(coordinates),
            Self::Gallery(gallery) => gallery.classifier(),
        }
    }
}

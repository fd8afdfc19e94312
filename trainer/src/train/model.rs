//! From frames and a recipe to a model's bytes.

use covarium_core::classifier::{Classifier, Novelty};
use covarium_core::enrol::Enrolled;
use covarium_core::model::{Body, LABEL_END};
use covarium_core::{Model, spd};

use crate::base::error::Error;
use crate::base::evaluation::Evaluation;
use crate::base::names::is_same_name;
use crate::cost::Cost;
use crate::data::folds::{ByFold, Folds, USUAL_FOLDS};
use crate::data::loading::FLAT_CONTRAST;
use crate::data::training_set::TrainingSet;
use crate::describe::describer::{Describer, FittedDescriber};
use crate::describe::observer::Observer;
use crate::describe::settings::Frequencies;
use crate::heads;
use crate::heads::independence::accuracy_range;
use crate::heads::job::{Details, Job, KeptSignatures};
use crate::io::model_file::to_bytes;
use crate::io::progress::Progress;
use crate::plan::architecture::Architecture;
use crate::plan::recipe::Recipe;

/// The most augmented images, except that a large set gets one for every other frame.
const MAX_AUGMENTED_IMAGES: usize = 12_000;
/// A large matrix gets fewer, so that their embeddings hold at most this many values.
const MAX_AUGMENTED_VALUES: usize = 40_000_000;
/// The most augmented images of the pictures that should be unknown.
const MAX_UNKNOWN_IMAGES: usize = 2000;
/// With a grid, the most cells that are trained on.
const MAX_CELLS: usize = 100_000;
/// From this many frames on, [`FEWEST_FOLDS`] are as good, and there are enough to spare for one
/// map that serves them all. Both take less memory.
const VERY_MANY_FRAMES: usize = 10_000;
const FEWEST_FOLDS: usize = 3;
/// The least contrast asked of a known frame is at most this, which a covered lens's noise stays
/// under.
const NOISE_CONTRAST: u16 = 24;

/// A model, and what training found out about it.
#[derive(Clone, Debug)]
pub struct Trained {
    /// The model, for [`Model::load`].
    pub bytes: Vec<u8>,
    /// Its settings.
    pub recipe: Recipe,
    /// The answers for the training frames and the unknown ones, each from a fit that had not seen
    /// it. Frames have none if there is only one class, or no class had two different pictures.
    pub estimate: Evaluation,
    /// How many independent frames the training frames are worth.
    pub independent_frames: f32,
    /// Figures that only some heads have.
    pub details: Details,
    /// The sizes of model that the search tried, from the cheapest up.
    pub trade_off: Vec<Alternative>,
    /// The AIRM distances that a gallery's searches took on average.
    pub(super) mean_distances: f32,
}

impl Trained {
    /// The estimated share of new frames of the classes whose best guess is right.
    pub fn accuracy(&self) -> Option<f64> {
        self.estimate.taught().accuracy()
    }

    /// The range in which the accuracy on another capture of this size is likely to fall.
    pub fn accuracy_range(&self) -> Option<[f64; 2]> {
        self.accuracy().map(|accuracy| accuracy_range(accuracy, self.independent_frames))
    }
}

/// A size of model that the search tried.
#[derive(Clone, Debug)]
pub struct Alternative {
    /// Its settings.
    pub architecture: Architecture,
    /// Its accuracy on the search's sample of frames, from 0 to 1. The best is flattered by chance.
    pub accuracy: f32,
    /// What it would cost.
    pub cost: Cost,
    /// Whether it is the one that was trained.
    pub is_chosen: bool,
}

/// The parts of an old model that a new one keeps, so that enrolled classes stay valid.
#[derive(Clone, Copy)]
pub struct Kept<'a> {
    describer: Describer<'a>,
    signatures: KeptSignatures<'a>,
    enrolled: Enrolled<'a>,
}

impl<'a> Kept<'a> {
    /// `None` for a model that classes cannot be enrolled under.
    pub fn of(model: &'a Model<'a>) -> Option<Self> {
        model.fingerprint()?;
        let Body { descriptor, classifier: Classifier::Cdl(cdl), novelty, enrolled, .. } =
            model.body()
        else {
            return None;
        };
        Some(Self {
            describer: Describer { descriptor: *descriptor, coordinates: cdl.coordinates },
            signatures: KeptSignatures { cdl, max_distance: novelty.max_distance },
            enrolled: *enrolled,
        })
    }

    pub fn has_rejectors(&self) -> bool {
        self.signatures.cdl.rejectors > 0
    }

    /// The spelling under which a class is enrolled, as the device compares labels byte by byte.
    fn spelling<'l>(&self, label: &'l str) -> &'l str
    where
        'a: 'l,
    {
        let mut enrolled = self.enrolled.classes().map(|class| class.label);
        enrolled.find(|enrolled| is_same_name(enrolled, label)).unwrap_or(label)
    }
}

/// Fits a recipe to a set.
pub fn fit(
    set: &TrainingSet,
    recipe: Recipe,
    kept: Option<Kept>,
    progress: &dyn Progress,
) -> Result<Trained, Error> {
    let Recipe { architecture, seed, .. } = recipe;
    let augmented = recipe.augment(set, max_augmented_images(set, &architecture), seed);
    let observer = Observer::new(augmented, architecture.view);
    let fits_map = kept.is_none() && architecture.descriptor.frequencies == Frequencies::Fitted;
    let folds = folds(&observer, set.count(), fits_map, seed);
    let folds = folds.of_cells(observer.cells_taken(MAX_CELLS));

    let fitted;
    let describers = match kept {
        Some(kept) => ByFold::shared(kept.describer),
        None => {
            let settings = &architecture.descriptor;
            fitted = FittedDescriber::fit_to_folds(&observer, &folds, settings, seed, progress)?;
            fitted.map(FittedDescriber::describer)
        }
    };
    let describer = *describers.of_final_fit();
    let unknown = set.unknown.as_ref().map(|unknown| {
        let max_images = MAX_UNKNOWN_IMAGES / folds.cells;
        Observer::new(recipe.augment(unknown, max_images, seed), architecture.view)
    });
    // Firmware that runs a format 1 model may read nothing newer, and rejectors need format 2.
    let may_have_rejectors = kept.is_none_or(|kept| kept.has_rejectors()) || unknown.is_some();
    let job = Job {
        draws_outliers: architecture.method().draws_outliers && may_have_rejectors,
        unknown: unknown.as_ref(),
        kept: kept.map(|kept| kept.signatures),
        ..head_job(&recipe, &observer, describers, &folds, progress)
    };
    let (head, findings) = heads::fit(&job)?;

    let spelt = set.labels.iter().map(|label| kept.map_or(&**label, |kept| kept.spelling(label)));
    let body = Body {
        labels: &String::from_iter(spelt.map(|label| format!("{label}{LABEL_END}"))),
        descriptor: describer.descriptor,
        classifier: head.classifier(describer.coordinates),
        novelty: Novelty {
            max_distance: findings.max_distance,
            min_contrast: required_contrast(findings.min_contrast),
        },
        pooling: findings.pooling,
        enrolled: kept.map(|kept| kept.enrolled).unwrap_or_default(),
    };
    Ok(Trained {
        bytes: to_bytes(architecture.view, body)?,
        recipe,
        // A gallery of one class always guesses right, which says nothing.
        estimate: findings.estimate.filter(|it| !(it.is_taught && set.has_one_class())),
        independent_frames: findings.independent_frames,
        details: findings.details,
        trade_off: Vec::new(),
        mean_distances: findings.mean_distances,
    })
}

/// The job of fitting a recipe's head.
pub fn head_job<'a>(
    recipe: &Recipe,
    observer: &'a Observer,
    describers: ByFold<Describer<'a>>,
    folds: &'a Folds,
    progress: &'a dyn Progress,
) -> Job<'a> {
    Job {
        settings: recipe.architecture.head,
        observer,
        describers,
        folds,
        allows_augmentation: recipe.architecture.allows_augmentation(),
        has_distortions: recipe.augmentation.distorts,
        draws_outliers: false,
        unknown: None,
        kept: None,
        seed: recipe.seed,
        progress,
    }
}

fn max_augmented_images(set: &TrainingSet, architecture: &Architecture) -> usize {
    let values_each = spd::triangle_len(architecture.descriptor.dim + 1);
    let images = MAX_AUGMENTED_IMAGES.max(set.count() / 2).min(MAX_AUGMENTED_VALUES / values_each);
    images / architecture.view.cells.area().isqrt()
}

fn folds(observer: &Observer, frames: usize, fits_map: bool, seed: u64) -> Folds {
    if frames < VERY_MANY_FRAMES {
        Folds::new(&observer.set, USUAL_FOLDS, seed)
    } else if fits_map {
        Folds::new(&observer.set, FEWEST_FOLDS + 1, seed).sparing_last()
    } else {
        Folds::new(&observer.set, FEWEST_FOLDS, seed)
    }
}

/// Half the least contrast among the training frames, as exposure varies. But a flat frame is known
/// only if one of them was as flat.
fn required_contrast(least: u16) -> u8 {
    (least / 2).clamp(least.min(FLAT_CONTRAST), NOISE_CONTRAST) as u8
}

//! A complete set of choices for one model.

use covarium_core::PixelFormat;

use super::architecture::Architecture;
use super::options::Conditions;
use crate::base::error::OptionError;
use crate::data::augmentation::Augmentation;
use crate::data::training_set::TrainingSet;

/// The usual number of augmented images of a frame, where they are distorted.
const DISTORTED_IMAGES: usize = 60;
/// The usual number where they are only shifted. With many samples, half as many show as much.
const SHIFTED_IMAGES: usize = 8;
const MANY_SAMPLES: usize = 1000;
/// RGB565 is the commonest colour format, and costs a model that has never seen it some points. So
/// with no camera named, this share of the images is rounded to it.
const USUAL_RGB565_SHARE: f64 = 0.25;

/// Every setting of a model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Recipe {
    /// What the model computes.
    pub architecture: Architecture,
    /// What it is trained on, besides the frames.
    pub augmentation: Augmentation,
    /// The seed of every random choice.
    pub seed: u64,
}

impl Recipe {
    /// Adds to an architecture the augmentation that suits the conditions.
    pub(crate) fn new(
        architecture: Architecture,
        conditions: &Conditions,
    ) -> Result<Self, OptionError> {
        let max_per_frame = conditions.augmented_images;
        if max_per_frame.is_some_and(|images| images > 0) && !architecture.allows_augmentation() {
            let values = "cdl, and invariant, fine or oriented features";
            return Err(OptionError::Needs {
                option: "augmented_images",
                other: "classifier",
                values,
            });
        }
        let augmentation = Augmentation {
            distorts: architecture.allows_augmentation()
                && max_per_frame != Some(0)
                && !conditions.fixed_lighting,
            mirrors: false,
            rgb565_share: match conditions.camera.map(|camera| camera.format()) {
                Some(PixelFormat::Rgb565Le | PixelFormat::Rgb565Be) => 1.0,
                None if architecture.view.colour => USUAL_RGB565_SHARE,
                _ => 0.0,
            },
            max_per_frame,
        };
        Ok(Self { architecture, augmentation, seed: conditions.seed })
    }

    /// Whether there will be augmented images, if any would differ from their frames.
    pub(crate) fn may_augment(&self) -> bool {
        self.architecture.allows_augmentation() && self.augmentation.max_per_frame != Some(0)
    }

    /// A set with its augmented images, of which there are at most `limit`.
    pub(crate) fn augment(&self, set: &TrainingSet, limit: usize, seed: u64) -> TrainingSet {
        let per_frame = self.augmentation.max_per_frame.unwrap_or(self.usual_images_per_frame());
        set.augmented(self.augmentation, limit.min(per_frame.saturating_mul(set.count())), seed)
    }

    fn usual_images_per_frame(&self) -> usize {
        let Augmentation { distorts, mirrors, rgb565_share, .. } = self.augmentation;
        let view = self.architecture.view;
        // Where every pixel is sampled, an image that is only shifted shows nothing new.
        let shows_more =
            mirrors || rgb565_share > 0.0 || view.has_grid() || view.samples != view.size;
        match distorts {
            true => DISTORTED_IMAGES,
            false if !(shows_more && self.may_augment()) => 0,
            false if view.samples.area() >= MANY_SAMPLES => SHIFTED_IMAGES / 2,
            false => SHIFTED_IMAGES,
        }
    }
}

//! Labelled frames of one size, in memory.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use covarium_core::Size;
use covarium_core::limits::{MAX_CLASSES, MAX_LABEL_BYTES, MAX_SIDE, MIN_SIDE};
use covarium_core::pixels::brightness;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::augmentation::{Augmentation, Variation};
use super::groups::{self, Member};
use crate::base::error::{Error, OptionError};
use crate::base::limits::check_picture_count;
use crate::base::subsample::spread;

/// Frames to train on.
#[derive(Clone, Debug)]
pub struct TrainingSet {
    /// The classes' names.
    pub labels: Vec<String>,
    /// The size of every frame.
    pub size: Size,
    /// Whether frames are RGB, and not grey.
    pub colour: bool,
    pub(crate) examples: Vec<Example>,
    /// Frames that must be rejected, as a set of one class.
    pub(crate) unknown: Option<Arc<TrainingSet>>,
}

/// A frame for [`TrainingSet::from_frames`].
#[derive(Clone, Debug)]
pub struct LabelledFrame {
    /// Its grey or RGB pixels, row after row.
    pub pixels: Vec<u8>,
    /// The name of its class.
    pub label: String,
    /// A number for the sitting in which it was taken, if that is known. The frames of one capture
    /// are never used to test each other.
    pub capture: Option<usize>,
}

/// A frame, or an augmented image of one.
#[derive(Clone, Debug)]
pub(crate) struct Example {
    /// Shared as it was read: an `Arc<[u8]>` would copy it, and double the memory of a large set.
    pub frame: Arc<Vec<u8>>,
    pub class: usize,
    /// Frames of one group are too alike to test each other, and stay together in cross-validation.
    pub group: usize,
    /// For an augmented image, how it differs from the frame.
    pub variation: Option<Variation>,
}

impl Example {
    pub fn is_augmented(&self) -> bool {
        self.variation.is_some()
    }
}

impl TrainingSet {
    /// Makes a set of frames that already have the model's size. Give each class's frames in the
    /// order in which they were taken. Classes are numbered in the order of their names.
    ///
    /// ```
    /// use covarium::{LabelledFrame, Options, Quiet, TrainingSet};
    /// use covarium_core::{Model, Size};
    ///
    /// let stripes = |label: &str, period: usize, shift: usize| LabelledFrame {
    ///     pixels: (0..32 * 32).map(|at| (200 * ((at + shift) % period) / period) as u8).collect(),
    ///     label: label.to_owned(),
    ///     capture: None,
    /// };
    /// let frames = (0..3).flat_map(|shift| [stripes("fine", 4, shift), stripes("wide", 16, shift)]);
    /// let set = TrainingSet::from_frames(Size::new(32, 32), false, frames)?;
    /// let options = Options { fixed_lighting: true, dim: Some(7), ..Options::default() };
    /// let trained = covarium::train(&set, &options, &Quiet)?;
    ///
    /// let model = Model::load(&trained.bytes)?;
    /// let answer = covarium::classify_frame(&model, &stripes("", 16, 9).pixels)?;
    /// assert_eq!(answer.frame.best_guess().label, "wide");
    /// # Ok::<(), covarium::Error>(())
    /// ```
    pub fn from_frames(
        size: Size,
        colour: bool,
        frames: impl IntoIterator<Item = LabelledFrame>,
    ) -> Result<Self, Error> {
        OptionError::check_sides("size", size, MIN_SIDE, MAX_SIDE)?;
        let frames = Vec::from_iter(frames);
        check_picture_count(frames.len())?;
        let labels = Vec::from_iter(BTreeSet::from_iter(frames.iter().map(|it| it.label.clone())));
        check_labels(&labels)?;
        let expected = size.area() * if colour { 3 } else { 1 };
        let member = |(index, frame): (usize, LabelledFrame)| match frame.pixels.len() {
            actual if actual != expected => Err(Error::FrameLength { index, expected, actual }),
            _ => Ok(Member {
                pixels: frame.pixels,
                class: labels.partition_point(|label| *label < frame.label),
                capture: frame.capture,
            }),
        };
        let members = frames.into_iter().enumerate().map(member).collect::<Result<_, _>>()?;
        Ok(Self::new(labels, size, colour, members))
    }

    pub(super) fn new(labels: Vec<String>, size: Size, colour: bool, members: Vec<Member>) -> Self {
        let groups = groups::find(&members, size);
        let example = |(member, group): (Member, usize)| Example {
            frame: Arc::new(member.pixels),
            class: member.class,
            group,
            variation: None,
        };
        let examples = members.into_iter().zip(groups).map(example).collect();
        Self { labels, size, colour, examples, unknown: None }
    }

    /// Adds frames of what the camera will also see, and the model should call unknown. Their
    /// labels do not matter.
    pub fn with_unknown(self, unknown: TrainingSet) -> Result<Self, Error> {
        if unknown.size != self.size || unknown.colour != self.colour {
            return Err(Error::UnknownFramesDiffer);
        }
        let unknown = unknown.relabelled(vec![String::new()], std::iter::repeat(0));
        Ok(Self { unknown: (unknown.count() > 0).then(|| Arc::new(unknown)), ..self })
    }

    /// The number of groups: captures, bursts, and frames that are in neither.
    pub fn group_count(&self) -> usize {
        BTreeSet::from_iter(self.examples.iter().map(|example| example.group)).len()
    }

    /// The number of frames.
    pub fn count(&self) -> usize {
        self.examples.len()
    }

    /// Whether there is only one class. A model of such a set tells it from everything else.
    pub fn has_one_class(&self) -> bool {
        self.labels.len() == 1
    }

    /// Each frame's pixels, row after row, and its class.
    pub fn frames(&self) -> impl Iterator<Item = (&[u8], usize)> {
        self.examples.iter().map(|example| (&example.frame[..], example.class))
    }

    /// The frames whose indices `keep` accepts. Pixels are shared, not copied.
    pub fn filter(&self, keep: impl Fn(usize) -> bool) -> Self {
        self.select((0..self.count()).filter(|&index| keep(index)))
    }

    /// An even spread of each class, so that every capture has its share: `quota` frames of it, or
    /// all that it has.
    pub(crate) fn sample(&self, quota: usize) -> Self {
        let class_sizes = self.class_sizes();
        let mut seen = vec![0; self.labels.len()];
        let is_due = |&index: &usize| {
            let class = self.examples[index].class;
            seen[class] += 1;
            quota >= class_sizes[class] || seen[class] * quota % class_sizes[class] < quota
        };
        self.select((0..self.count()).filter(is_due))
    }

    /// The frames at these indices.
    pub(crate) fn select(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        let examples = indices.into_iter().map(|index| self.examples[index].clone()).collect();
        Self { labels: self.labels.clone(), examples, unknown: self.unknown.clone(), ..*self }
    }

    /// The frames of some classes, as a set of those classes alone.
    pub fn of_classes(&self, classes: &[usize]) -> Self {
        let renumbered = |example: &Example| {
            let class = classes.iter().position(|&class| class == example.class)?;
            Some(Example { class, ..example.clone() })
        };
        let labels = classes.iter().map(|&class| self.labels[class].clone()).collect();
        let examples = self.examples.iter().filter_map(renumbered).collect();
        Self { labels, examples, unknown: self.unknown.clone(), ..*self }
    }

    /// The same frames, each in a new class.
    pub(crate) fn relabelled(
        mut self,
        labels: Vec<String>,
        classes: impl IntoIterator<Item = usize>,
    ) -> Self {
        self.examples.iter_mut().zip(classes).for_each(|(example, class)| example.class = class);
        Self { labels, ..self }
    }

    pub(crate) fn in_grey(&self) -> Self {
        let mut set = Self { colour: false, ..self.clone() };
        for example in set.examples.iter_mut().filter(|_| self.colour) {
            let pixels = example.frame.as_chunks().0;
            example.frame = Arc::new(pixels.iter().copied().map(brightness).collect());
        }
        set
    }

    /// These frames, followed by `count` augmented images that are spread evenly over them. An
    /// image is drawn whenever it is needed, and so takes no memory.
    pub(crate) fn augmented(&self, augmentation: Augmentation, count: usize, seed: u64) -> Self {
        let mut set = self.clone();
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        set.examples.extend(spread(self.count(), count).map(|index| Example {
            variation: Some(Variation { augmentation, seed: rng.next_u64() }),
            ..self.examples[index].clone()
        }));
        set
    }

    /// The pixels of the frame or the augmented image at an index.
    pub(crate) fn pixels(&self, index: usize) -> Cow<'_, [u8]> {
        let example = &self.examples[index];
        match example.variation {
            Some(variation) => Cow::Owned(variation.apply(&example.frame, self.size)),
            None => Cow::Borrowed(&example.frame),
        }
    }

    pub(crate) fn class_sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.labels.len()];
        self.examples.iter().for_each(|example| sizes[example.class] += 1);
        sizes
    }
}

fn check_labels(labels: &[String]) -> Result<(), Error> {
    let is_storable =
        |label: &str| (1..=MAX_LABEL_BYTES).contains(&label.len()) && !label.contains('\0');
    if labels.is_empty() {
        Err(Error::NoFrames)
    } else if labels.len() > MAX_CLASSES {
        Err(Error::TooManyClasses(labels.len()))
    } else if let Some(label) = labels.iter().find(|label| !is_storable(label)) {
        Err(Error::Label(format!(
            "the label {label:?} must have from 1 to {MAX_LABEL_BYTES} bytes, and no NUL"
        )))
    } else {
        Ok(())
    }
}

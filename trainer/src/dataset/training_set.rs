//! Labelled frames of one size, in memory.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use covarium_core::limits::{MAX_SIDE, MIN_SIDE};
use covarium_core::pixels::{Framer, brightness};
use covarium_core::{Camera, Size, View};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::groups::groups;
use super::variation::Variation;
use super::{Folder, dump};
use crate::limits::MAX_FRAMES_BYTES;
use crate::{Error, Options, Progress, Recipe};

const DEFAULT_AREA: f32 = 96.0 * 96.0;
/// A frame whose channels differ by less than this on average is grey with compression noise.
const LEAST_TINT: usize = 2;
/// A frame that spans fewer brightness levels is flat.
pub(crate) const FLAT_CONTRAST: u16 = 8;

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
}

#[derive(Clone, Debug)]
pub(crate) struct Example {
    /// Shared as it was read: an `Arc<[u8]>` would copy it, and double the memory of a large set.
    pub frame: Arc<Vec<u8>>,
    pub class: usize,
    /// Frames of one group are too alike to test each other, and stay together in cross-validation.
    pub group: usize,
    /// How this copy differs from the frame, unless it is the frame itself.
    pub variation: Option<Variation>,
}

impl Example {
    pub fn is_copy(&self) -> bool {
        self.variation.is_some()
    }
}

impl TrainingSet {
    /// Reads the pictures, settling size and colour from them unless the options do.
    pub fn load(folder: &Folder, options: &Options, progress: &Progress) -> Result<Self, Error> {
        options.check()?;
        Ok(Self::read(folder, options, None, progress)?.with_notes(folder, progress))
    }

    /// The same for pictures whose one class means nothing.
    pub(crate) fn load_unlabelled(
        folder: &Folder,
        options: &Options,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let set = Self::read(folder, options, None, progress)?;
        note_flat_frames(folder, &set, progress);
        Ok(set)
    }

    /// Reads them as an existing model sees them.
    pub fn load_for(view: &View, folder: &Folder, progress: &Progress) -> Result<Self, Error> {
        let options = Options { size: Some(view.size), ..Options::default() };
        Ok(Self::read(folder, &options, Some(view.colour), progress)?.with_notes(folder, progress))
    }

    fn read(
        folder: &Folder,
        options: &Options,
        colour: Option<bool>,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let sizes =
            progress.map("Measuring pictures", &folder.pictures, |(source, _)| source.size())?;
        let size = options.size.unwrap_or_else(|| usual_size(&sizes, options.camera));
        let may_have_colour = !options.grey
            && options
                .camera
                .iter()
                .chain(&folder.decoding.raw)
                .all(|camera| camera.format().has_colour());
        let channels = if colour.unwrap_or(may_have_colour) { 3 } else { 1 };
        if sizes.len() as u64 * channels * size.area() as u64 > MAX_FRAMES_BYTES {
            return Err(Error::FramesTooLarge { pictures: sizes.len(), size });
        }
        if let Some(camera) = &folder.decoding.raw {
            // The device would not enlarge them either.
            Framer::new(&View::whole(size, false), camera)?;
        }
        let small: Vec<_> =
            folder.pictures.iter().zip(&sizes).filter(|(_, own)| !own.covers(size)).collect();
        if let Some(((source, _), _)) = small.first() {
            progress.note(format_args!(
                "enlarged {} of {} pictures to the model's {size}, such as {}",
                small.len(),
                sizes.len(),
                source
            ));
        }

        let (frames, colour) = match colour {
            Some(colour) => (read_as(folder, size, colour, progress)?, colour),
            None => read_frames(folder, size, may_have_colour, progress)?,
        };

        let groups = groups(folder, &frames, progress);
        let examples = frames.into_iter().zip(&folder.pictures).zip(groups);
        let examples = examples
            .map(|((frame, &(_, class)), group)| Example {
                frame: frame.into(),
                class,
                group,
                variation: None,
            })
            .collect();
        Ok(Self { labels: folder.labels.clone(), size, colour, examples })
    }

    /// Says what may spoil a model of these classes.
    fn with_notes(self, folder: &Folder, progress: &Progress) -> Self {
        if let [only] = &folder.labels[..] {
            progress.note(format_args!("{only:?} is the only class, so the model will only tell it from what is unknown. If it holds the class folders, name it instead"));
        }
        note_flat_frames(folder, &self, progress);
        self.note_small_classes(progress);
        self
    }

    pub(crate) fn in_grey(&self) -> Self {
        let mut set = Self { colour: false, ..self.clone() };
        for example in set.examples.iter_mut().filter(|_| self.colour) {
            example.frame = Arc::new(
                example.frame.as_chunks().0.iter().map(|&pixel| brightness(pixel)).collect(),
            );
        }
        set
    }

    /// The number of frames.
    pub fn count(&self) -> usize {
        self.examples.len()
    }

    /// Each frame's pixels, row after row, and its class.
    pub fn frames(&self) -> impl Iterator<Item = (&[u8], usize)> {
        self.examples.iter().map(|example| (&example.frame[..], example.class))
    }

    /// The frames whose places `keep` accepts. Pixels are shared, not copied.
    pub fn filter(&self, keep: impl Fn(usize) -> bool) -> Self {
        let examples = self
            .examples
            .iter()
            .enumerate()
            .filter(|(index, _)| keep(*index))
            .map(|(_, example)| example.clone());
        Self { labels: self.labels.clone(), examples: examples.collect(), ..*self }
    }

    /// The frames of some classes, as a set of those alone.
    pub fn of_classes(&self, classes: &[usize]) -> Self {
        let renumbered = |example: &Example| {
            let class = classes.iter().position(|&class| class == example.class)?;
            Some(Example { class, ..example.clone() })
        };
        let labels = classes.iter().map(|&class| self.labels[class].clone()).collect();
        Self { labels, examples: self.examples.iter().filter_map(renumbered).collect(), ..*self }
    }

    /// These frames, and after them `count` copies, spread evenly, which take no memory.
    pub(crate) fn with_copies(&self, recipe: &Recipe, count: usize, seed: u64) -> Self {
        let (mut set, mut rng) = (self.clone(), ChaCha8Rng::seed_from_u64(seed));
        set.examples.extend((0..count).map(|index| Example {
            variation: Some(Variation {
                seed: rng.next_u64(),
                may_mirror: recipe.mirrors,
                rounded_share: recipe.rounded_share,
                distorts: recipe.distorts,
            }),
            ..self.examples[index * self.count() / count].clone()
        }));
        set
    }

    pub(crate) fn pixels<'e>(&self, example: &'e Example) -> Cow<'e, [u8]> {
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

    fn note_small_classes(&self, progress: &Progress) {
        let (sizes, mut groups) = (self.class_sizes(), vec![HashSet::new(); self.labels.len()]);
        self.examples.iter().for_each(|example| _ = groups[example.class].insert(example.group));
        let largest = sizes.iter().copied().max().unwrap_or(0);
        for ((label, size), groups) in self.labels.iter().zip(sizes).zip(groups) {
            if groups.len() == 1 {
                let what =
                    if size == 1 { "one picture" } else { "only near copies of one picture" };
                progress.note(format_args!("{label:?} has {what}, so its accuracy, confidence and `known` cannot be checked; add more"));
            } else if size * 10 <= largest {
                progress.note(format_args!("{label:?} has {size} pictures and the largest class {largest}; more would help it"));
            }
        }
    }
}

/// The usual aspect ratio, so that little is cut, at a size that nine pictures in ten and the
/// camera can give. Those under half the usual size are stray thumbnails, and have no say.
fn usual_size(sizes: &[Size], camera: Option<Camera>) -> Size {
    let sorted = |measure: &dyn Fn(f32, f32) -> f32| {
        let mut values: Vec<_> =
            sizes.iter().map(|size| measure(size.width.into(), size.height.into())).collect();
        values.sort_by(f32::total_cmp);
        values
    };
    let aspect = sorted(&|width, height| width / height)[sizes.len() / 2];
    let mut heights = sorted(&|width, height| height.min(width / aspect));
    let usual = heights[heights.len() / 2].min((DEFAULT_AREA / aspect).sqrt());
    heights.retain(|&height| height >= usual / 2.0);
    let of_camera = |Size { width, height }| f32::from(height).min(f32::from(width) / aspect);
    let most = camera.map_or(usual, |camera| usual.min(of_camera(dump::upright_size(&camera))));
    let height = heights[heights.len() / 10].min(most);
    let side = |length: f32| ((length + 0.01) as u16).clamp(MIN_SIDE, MAX_SIDE);
    Size::new(side(height * aspect), side(height))
}

fn read_as(
    folder: &Folder,
    size: Size,
    colour: bool,
    progress: &Progress,
) -> Result<Vec<Vec<u8>>, Error> {
    progress.map("Reading pictures", &folder.pictures, |(source, _)| {
        source.frame(&View::whole(size, colour))
    })
}

/// The frames, and whether they are in colour.
fn read_frames(
    folder: &Folder,
    size: Size,
    colour: bool,
    progress: &Progress,
) -> Result<(Vec<Vec<u8>>, bool), Error> {
    let frames = read_as(folder, size, colour, progress)?;
    if !colour {
        return Ok((frames, false));
    }
    let spread =
        |&[red, green, blue]: &[u8; 3]| usize::from(red.abs_diff(green).max(blue.abs_diff(green)));
    match frames
        .iter()
        .map(|frame| frame.as_chunks().0.iter().map(spread).sum::<usize>())
        .max()
        .unwrap_or(0)
    {
        0 => Ok((
            frames.into_iter().map(|frame| frame.into_iter().step_by(3).collect()).collect(),
            false,
        )),
        // The device takes brightness before it shrinks, which rounds differently from the reverse.
        tint if tint < LEAST_TINT * size.area() => read_frames(folder, size, false, progress),
        _ => Ok((frames, true)),
    }
}

/// A flat training frame makes flat frames known, and is usually a camera's start-up frame.
fn note_flat_frames(folder: &Folder, set: &TrainingSet, progress: &Progress) {
    let channels = if set.colour { 3 } else { 1 };
    let is_flat = |frame: &[u8]| {
        let levels = || frame[channels / 2..].iter().step_by(channels);
        levels()
            .max()
            .zip(levels().min())
            .is_some_and(|(most, least)| u16::from(most - least) + 1 < FLAT_CONTRAST)
    };
    let flat: Vec<_> =
        folder.pictures.iter().zip(set.frames()).filter(|(_, (frame, _))| is_flat(frame)).collect();
    if let Some(((source, _), _)) = flat.first() {
        progress.note(format_args!(
            "flat pictures: {}, such as {}. A covered lens may pass for their class",
            flat.len(),
            source
        ));
    }
}

//! Reading a folder's files into a training set, and noting what may spoil a model of it.

use std::collections::{HashMap, HashSet};

use covarium_core::features::FeatureSet;
use covarium_core::limits::{MAX_SIDE, MIN_SIDE};
use covarium_core::pixels::Framer;
use covarium_core::{Camera, Size, View};

use super::duplicates::exact_duplicates;
use super::folder::{Folder, LabelledSource};
use super::frame_size::usual_size;
use super::groups::Member;
use super::training_set::TrainingSet;
use crate::base::error::{Error, OptionError, Remedy};
use crate::base::limits::MAX_FRAMES_BYTES;
use crate::io::progress::{Note, Progress, map_parallel};

/// A frame whose channels differ by fewer levels on average is grey, with compression noise.
const MIN_TINT: usize = 2;
/// A pixel whose channels differ by this much is coloured, however grey the rest of its frame is.
const VIVID_TINT: usize = 16;
/// A frame has a coloured part if it has this many such pixels. One alone may be a sensor's fault.
const MIN_VIVID_PIXELS: usize = 2;
/// A frame that spans fewer brightness levels is flat.
pub const FLAT_CONTRAST: u16 = 8;
/// A class is small if the largest has this many times its pictures.
const SMALL_CLASS_RATIO: usize = 10;

/// How pictures become frames. It is also made from [`Options`](crate::Options), or from the
/// [`View`] of a model that the frames are for.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrameOptions {
    /// The frames' size. By default it is chosen from the pictures.
    pub size: Option<Size>,
    /// Whether frames keep their colour. By default they do if the pictures and the camera have it.
    pub colour: Option<bool>,
    /// The device's camera, which must be able to deliver the frames.
    pub camera: Option<Camera>,
    /// The model's features, which decide whether a camera is binned. By default it is, in colour.
    pub features: Option<FeatureSet>,
}

impl FrameOptions {
    /// A view that frames a camera's bytes as the device will.
    fn view(&self, size: Size, colour: bool) -> View {
        let features = self.features.unwrap_or(FeatureSet::FineSpots);
        View { features, ..View::whole(size, colour) }
    }

    fn may_bin(&self) -> bool {
        self.view(Size::ONE, self.colour != Some(false)).has_spots()
    }
}

impl From<&View> for FrameOptions {
    fn from(view: &View) -> Self {
        let View { size, colour, features, .. } = *view;
        Self { size: Some(size), colour: Some(colour), camera: None, features: Some(features) }
    }
}

impl TrainingSet {
    /// Reads a folder's pictures, settling size and colour from them unless the options do.
    pub fn load(
        folder: &Folder,
        options: impl Into<FrameOptions>,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let (unknown, taught): (Vec<_>, Vec<_>) =
            folder.pictures.iter().cloned().partition(|picture| folder.is_unknown(picture));
        let labels = folder.class_labels().to_vec();
        let part = |labels, pictures| Folder {
            labels,
            pictures,
            decoding: folder.decoding,
            ..Folder::default()
        };
        let taught = part(labels, taught);

        let options = options.into();
        let mut set = Self::load_unlabelled(&taught, options, progress)?;
        note_flat_frames(&taught, &set, progress);
        note_conflicting_labels(&taught, &set, progress);
        note_single_sittings(&taught, progress);
        note_class_named_unknown(&set, progress);
        if set.has_one_class() {
            progress.note(format!("{:?} is the only class, so the model will only tell it from what is unknown. If it holds the class folders, name it instead", set.labels[0]).into());
        }
        note_small_classes(&set, progress);
        if !unknown.is_empty() {
            let as_set = FrameOptions { size: Some(set.size), colour: Some(set.colour), ..options };
            let unknown = Self::load_unlabelled(&part(Vec::new(), unknown), as_set, progress)?;
            note_unknown_duplicates(&set, &unknown, progress);
            set = set.with_unknown(unknown)?;
        }
        Ok(set)
    }

    /// Like [`load`](Self::load), but with no notes about what the frames show.
    pub(crate) fn load_unlabelled(
        folder: &Folder,
        options: FrameOptions,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let size = settle_size(folder, options, progress)?;
        let mut cameras = options.camera.iter().chain(&folder.decoding.raw);
        let cameras_have_colour = cameras.all(|camera| camera.format().has_colour());
        let (frames, colour) = match options.colour {
            None if cameras_have_colour => {
                read_in_colour_if_any(folder, options.view(size, true), progress)?
            }
            colour => {
                let colour = colour.unwrap_or(false);
                (read_frames(folder, options.view(size, colour), progress)?, colour)
            }
        };

        let mut capture_numbers = HashMap::new();
        let member = |(pixels, picture): (Vec<u8>, &LabelledSource)| {
            let next = capture_numbers.len();
            let capture = picture.capture.clone();
            let capture = capture.map(|path| *capture_numbers.entry(path).or_insert(next));
            Member { pixels, class: picture.class, capture }
        };
        let members = frames.into_iter().zip(&folder.pictures).map(member).collect();
        Ok(Self::new(folder.labels.clone(), size, colour, members))
    }
}

/// Checks every picture's header, and notes those that are smaller than the frames will be.
fn settle_size(
    folder: &Folder,
    options: FrameOptions,
    progress: &dyn Progress,
) -> Result<Size, Error> {
    if let Some(size) = options.size {
        OptionError::check_sides("size", size, MIN_SIDE, MAX_SIDE)?;
    }
    if folder.pictures.is_empty() {
        return Err(Error::NoFrames);
    }
    let sizes =
        map_parallel(progress, "Measuring pictures", &folder.pictures, |it| it.source.size())?;
    let size =
        options.size.unwrap_or_else(|| usual_size(&sizes, options.camera, options.may_bin()));
    if let Some(camera) = &folder.decoding.raw {
        // A dump is not enlarged, as the device would not enlarge it either.
        Framer::new(&View::whole(size, false), camera)?;
    }
    let small = folder.pictures.iter().zip(&sizes).filter(|(_, own)| !own.covers(size));
    let small = Vec::from_iter(small.map(|(picture, _)| &picture.source));
    if let Some(first) = small.first() {
        let counts = format!("{} of {}", small.len(), sizes.len());
        progress.note(
            format!("enlarged {counts} pictures to the model's {size}, such as {first}").into(),
        );
    }
    Ok(size)
}

fn read_frames(
    folder: &Folder,
    view: View,
    progress: &dyn Progress,
) -> Result<Vec<Vec<u8>>, Error> {
    let size = view.size;
    let pictures = folder.pictures.len();
    if pictures as u64 * (view.channels() * size.area()) as u64 > MAX_FRAMES_BYTES {
        return Err(Error::FramesTooLarge { pictures, size });
    }
    map_parallel(progress, "Reading pictures", &folder.pictures, |it| it.source.frame(&view))
}

/// The frames, and whether they are in colour.
fn read_in_colour_if_any(
    folder: &Folder,
    view: View,
    progress: &dyn Progress,
) -> Result<(Vec<Vec<u8>>, bool), Error> {
    let frames = read_frames(folder, view, progress)?;
    let pixel_tint =
        |&[red, green, blue]: &[u8; 3]| usize::from(red.abs_diff(green).max(blue.abs_diff(green)));
    let frame_tint = |frame: &Vec<u8>| frame.as_chunks().0.iter().map(pixel_tint).sum::<usize>();
    let has_coloured_part = |frame: &Vec<u8>| {
        let tints = frame.as_chunks().0.iter().map(pixel_tint);
        tints.filter(|&tint| tint >= VIVID_TINT).count() >= MIN_VIVID_PIXELS
    };
    let first_channel = |frame: Vec<u8>| frame.into_iter().step_by(3).collect();
    Ok(match frames.iter().map(frame_tint).max().unwrap_or(0) {
        0 => (frames.into_iter().map(first_channel).collect(), false),
        // The device takes brightness before it shrinks, which rounds differently from the reverse.
        tint if tint < MIN_TINT * view.size.area() && !frames.iter().any(has_coloured_part) => {
            drop(frames);
            (read_frames(folder, View { colour: false, ..view }, progress)?, false)
        }
        _ => (frames, true),
    })
}

/// A flat training frame makes flat frames known, and is usually a camera's start-up frame.
pub fn note_flat_frames(folder: &Folder, set: &TrainingSet, progress: &dyn Progress) {
    let channels = if set.colour { 3 } else { 1 };
    let is_flat = |frame: &[u8]| {
        let green_levels = || frame[channels / 2..].iter().step_by(channels);
        let range = green_levels().max().zip(green_levels().min());
        range.is_some_and(|(max, min)| u16::from(max - min) + 1 < FLAT_CONTRAST)
    };
    let flat = folder.pictures.iter().zip(set.frames()).filter(|(_, (frame, _))| is_flat(frame));
    let flat = Vec::from_iter(flat.map(|(picture, _)| &picture.source));
    if let Some(first) = flat.first() {
        let count = flat.len();
        progress.note(
            format!(
                "flat pictures: {count}, such as {first}. A covered lens may pass for their class"
            )
            .into(),
        );
    }
}

fn note_conflicting_labels(folder: &Folder, set: &TrainingSet, progress: &dyn Progress) {
    for pair in exact_duplicates(set.frames().map(|(frame, _)| frame)) {
        let [earlier, later] = pair.map(|index| &folder.pictures[index]);
        if earlier.class != later.class {
            let names = format!("{} and {}", earlier.source, later.source);
            progress.note(format!("{names} are the same picture under two labels").into());
        }
    }
}

fn note_unknown_duplicates(set: &TrainingSet, unknown: &TrainingSet, progress: &dyn Progress) {
    let taught = HashSet::<_>::from_iter(set.frames().map(|(frame, _)| frame));
    let count = unknown.frames().filter(|(frame, _)| taught.contains(frame)).count();
    if count > 0 {
        progress.note(format!("unknown pictures that are also in a class's folder: {count}. The model cannot both know and reject them").into());
    }
}

fn note_class_named_unknown(set: &TrainingSet, progress: &dyn Progress) {
    if let Some(label) = set.labels.iter().find(|label| label.eq_ignore_ascii_case("unknown")) {
        let text = format!("{label:?} is an ordinary class, so firmware will get that label");
        progress.note(Note { text, remedy: Some(Remedy::GiveAsUnknown) });
    }
}

fn note_single_sittings(folder: &Folder, progress: &dyn Progress) {
    let subject = match &folder.single_sittings()[..] {
        [] => return,
        [only] => format!("{only:?} is"),
        all if all.len() == folder.labels.len() => "every class is".to_owned(),
        some => format!("{some:?} are each"),
    };
    progress.note(format!("{subject} a single sitting, as far as the folders show. A second sitting, on another day and in a sub-folder of its own, is the best thing that you can add").into());
}

fn note_small_classes(set: &TrainingSet, progress: &dyn Progress) {
    let sizes = set.class_sizes();
    let largest = sizes.iter().copied().max().unwrap_or(0);
    let mut groups = vec![HashSet::new(); set.labels.len()];
    for example in &set.examples {
        groups[example.class].insert(example.group);
    }
    for ((label, size), groups) in set.labels.iter().zip(sizes).zip(groups) {
        if groups.len() == 1 {
            let what =
                if size == 1 { "one picture" } else { "only near-duplicates of one picture" };
            progress.note(format!("{label:?} has {what}, so its accuracy, confidence and `known` cannot be checked; add more").into());
        } else if size * SMALL_CLASS_RATIO <= largest {
            progress.note(format!("{label:?} has {size} pictures and the largest class {largest}; more would help it").into());
        }
    }
}

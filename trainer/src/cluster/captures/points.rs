//! From frames to points whose distances reflect what they show, and not how they were taken.
//!
//! A descriptor's largest differences are mostly of light and focus. With no labels to say what
//! matters, augmented images say what does not. The directions that are kept are those along which
//! frames differ most from each other, relative to how much a frame differs from its own images.

use covarium_cluster::{Points, product, symmetric_eigen};
use covarium_core::Size;
use covarium_core::features::FeatureSet;
use faer::{Mat, MatRef};

use crate::base::error::Error;
use crate::base::pca::{principal_axes, scatter};
use crate::base::subsample::thin;
use crate::data::augmentation::Augmentation;
use crate::data::training_set::TrainingSet;
use crate::describe::describer::FittedDescriber;
use crate::describe::observer::Observer;
use crate::io::progress::Progress;
use crate::plan::architecture::Architecture;
use crate::plan::options::Options;

const DIM: usize = 47;
const SAMPLES_A_SIDE: u16 = 45;
/// The directions are learnt from at most this many frames.
const MAX_FRAMES: usize = 3000;
/// They are learnt from at least this many augmented images in all, and this many of each frame.
const MIN_IMAGES: usize = 600;
const MIN_IMAGES_PER_FRAME: usize = 2;
const AUGMENTATION: Augmentation =
    Augmentation { distorts: true, mirrors: true, rgb565_share: 0.0, max_per_frame: None };
/// The principal components that the directions are sought among.
const COMPONENTS: usize = 128;
const MAX_DIRECTIONS: usize = 48;
/// With more directions than one for so many frames, all frames would be equally far apart.
const FRAMES_PER_DIRECTION: usize = 8;
/// Added to the scatter of the augmented images, as a share of its mean.
const SHRINKAGE: f64 = 0.3;
/// Each direction's variance is divided by its own power of this, so that the first few do not
/// dominate.
const WHITENING: f64 = 0.84;

/// A point for each frame. Half of it is of texture and colour, and half of oriented structure in
/// grey.
pub fn describe(set: &TrainingSet, seed: u64, progress: &dyn Progress) -> Result<Points, Error> {
    let texture = half(set, FeatureSet::Invariant, seed, progress)?;
    let structure = half(&set.in_grey(), FeatureSet::Oriented, seed, progress)?;
    let joined = texture.rows().zip(structure.rows()).flat_map(|(a, b)| a.iter().chain(b).copied());
    Ok(Points::new(joined.collect(), texture.width + structure.width))
}

fn half(
    set: &TrainingSet,
    features: FeatureSet,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Points, Error> {
    let samples =
        Size::new(set.size.width.min(SAMPLES_A_SIDE), set.size.height.min(SAMPLES_A_SIDE));
    let options = Options {
        features: Some(features),
        dim: Some(DIM),
        samples: Some(samples),
        ..Options::default()
    };
    let Architecture { view, descriptor, .. } = Architecture::starting_point(set, &options)?;
    let sample = set.select(thin(set.count(), MAX_FRAMES));
    let count = sample.count();
    let fitted = FittedDescriber::fit(&Observer::new(sample.clone(), view), &descriptor, seed)?;
    let describer = fitted.describer();
    let embed = |matrix| Vec::from_iter(describer.embed(matrix).into_iter().map(f32::from));
    let rows_of = |set: TrainingSet, convert: &(dyn Fn(Vec<f32>) -> Vec<f32> + Sync)| {
        let observer = Observer::new(set, view);
        let rows = observer.describe_all(describer.descriptor, 1, convert, progress)?.values;
        Ok::<_, Error>(Points::new(rows.concat(), rows[0].len()))
    };

    let images_per_frame = MIN_IMAGES_PER_FRAME.max(MIN_IMAGES.div_ceil(count));
    let mut embeddings =
        rows_of(sample.augmented(AUGMENTATION, images_per_frame * count, seed), &embed)?;
    let mean = Points::gather(&embeddings, &Vec::from_iter(0..count)).mean();
    embeddings.recentre(&mean);
    let (frames, images) = embeddings.matrix().split_at_row(count);
    let directions =
        steady_directions(frames, images).ok_or(covarium_cluster::Error::NoPositiveEigenvalue)?;

    let mut points = if count == set.count() {
        Points::all_of(&frames).times(directions.transpose())
    } else {
        rows_of(set.clone(), &|matrix| {
            let mut point = Points::new(embed(matrix), mean.len());
            point.recentre(&mean);
            point.times(directions.transpose()).values
        })?
    };
    points.normalise();
    Ok(points)
}

/// A column for each direction. `frames` are centred, and each has the same number of `images` in
/// turn.
fn steady_directions(frames: MatRef<f32>, images: MatRef<f32>) -> Option<Mat<f32>> {
    let count = frames.nrows();
    let images_per_frame = images.nrows() / count;
    let components = principal_axes(frames, COMPONENTS)?;
    let [frames, images] = [frames, images].map(|rows| product(rows, components.as_ref()));
    let changes = Mat::from_fn(images.nrows(), images.ncols(), |row, column| {
        images[(row, column)] - frames[(row / images_per_frame, column)]
    });

    let (values, vectors) = symmetric_eigen(scatter(changes.as_ref()).as_ref())?;
    let floor = SHRINKAGE * values.sum() / values.nrows() as f64 + 1e-9;
    let whitener = Mat::from_fn(values.nrows(), values.nrows(), |row, column| {
        (vectors[(row, column)] / (values[column] + floor).sqrt()) as f32
    });
    let (values, vectors) =
        symmetric_eigen(scatter(product(frames.as_ref(), whitener.as_ref()).as_ref()).as_ref())?;
    let kept = (count / FRAMES_PER_DIRECTION).clamp(4, MAX_DIRECTIONS).min(values.nrows());
    let weight = |column: usize| {
        if values[column] > 1e-6 * values[0] { values[column].powf(-WHITENING / 2.0) } else { 0.0 }
    };
    let leading = Mat::from_fn(values.nrows(), kept, |row, column| {
        (vectors[(row, column)] * weight(column)) as f32
    });
    Some(product(components.as_ref(), product(whitener.as_ref(), leading.as_ref()).as_ref()))
}

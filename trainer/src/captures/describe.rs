//! From frames to points whose distances reflect what they show, and not how they were taken.
//!
//! A descriptor's largest differences are mostly of light and focus. With no labels to say what
//! matters, distorted copies say what does not: the directions that are kept are those along which
//! pictures differ most against how much a picture differs from its own copies.

use covarium_cluster::{Points, product, symmetric_eigen};
use covarium_core::Size;
use covarium_core::features::FeatureSet;
use faer::{Mat, MatRef};
use rayon::prelude::*;

use crate::fit::embedder::Embedder;
use crate::fit::{FittedDescriptor, Pool};
use crate::observer::Observer;
use crate::{Error, Options, Progress, Recipe, TrainingSet};

const DIM: usize = 47;
const SAMPLES: u16 = 45;
/// The directions are learnt from this many frames at most, and from at least this many copies.
const MOST_FRAMES: usize = 3000;
const LEAST_COPIES: usize = 600;
const COPIES_EACH: usize = 2;
/// The principal components that they are sought among, and the most that are kept.
const COMPONENTS: usize = 128;
const DIRECTIONS: usize = 48;
/// With more directions than one for so many frames, all frames would be equally far apart.
const FRAMES_PER_DIRECTION: usize = 8;
/// Added to the copies' scatter, as a share of its mean.
const SHRINKAGE: f64 = 0.3;
/// Each direction's variance is divided by its own power of this, so that the first few do not
/// rule.
const WHITENING: f64 = 0.84;

/// Half of each point is of texture and colour, and half of oriented structure in grey.
pub fn points(set: &TrainingSet, seed: u64, progress: &Progress) -> Result<Points, Error> {
    let texture = half(set, FeatureSet::Invariant, seed, progress)?;
    let structure = half(&set.in_grey(), FeatureSet::Oriented, seed, progress)?;
    let joined = texture.rows().zip(structure.rows()).flat_map(|(a, b)| a.iter().chain(b).copied());
    Ok(Points::new(joined.collect(), texture.width + structure.width))
}

fn half(
    set: &TrainingSet,
    features: FeatureSet,
    seed: u64,
    progress: &Progress,
) -> Result<Points, Error> {
    let samples = Size::new(set.size.width.min(SAMPLES), set.size.height.min(SAMPLES));
    let options = Options {
        features: Some(features),
        dim: Some(DIM),
        samples: Some(samples),
        seed,
        ..Options::default()
    };
    let recipe = Recipe { mirrors: true, ..Recipe::starting_point(set, &options)? };
    let sample = set.filter(|index| index.is_multiple_of(set.count().div_ceil(MOST_FRAMES)));
    let (count, plain) = (sample.count(), Observer::new(sample.clone(), recipe.view));
    let fitted = FittedDescriptor::from_pool(&Pool::draw(&plain, seed), &recipe)?;
    let embedder = Embedder::fit(&plain, &recipe, &fitted)?;
    let embed = |matrix| Vec::from_iter(embedder.embed(matrix).into_iter().map(f32::from));

    let each = COPIES_EACH.max(LEAST_COPIES.div_ceil(count));
    let with_copies = Observer::new(sample.with_copies(&recipe, each * count, seed), recipe.view);
    let (embeddings, _) = with_copies.describe_all(fitted.descriptor(), 1, embed, progress)?;
    let mut embeddings = Points::new(embeddings.concat(), embeddings[0].len());
    let mean = Points::gather(&embeddings, &Vec::from_iter(0..count)).mean();
    embeddings.recentre(&mean);
    let (frames, copies) = embeddings.matrix().split_at_row(count);
    let directions =
        steady_directions(frames, copies).ok_or(covarium_cluster::Error::NoPositiveEigenvalue)?;

    let mut points = if count == set.count() {
        Points::all_of(&frames).times(directions.transpose())
    } else {
        let project = |matrix| {
            let mut point = Points::new(embed(matrix), mean.len());
            point.recentre(&mean);
            point.times(directions.transpose()).values
        };
        let (points, _) = Observer::new(set.clone(), recipe.view).describe_all(
            fitted.descriptor(),
            1,
            project,
            progress,
        )?;
        Points::new(points.concat(), directions.ncols())
    };
    points.normalise();
    Ok(points)
}

/// A column for each direction. `frames` are centred, and each has the same number of `copies` in
/// turn.
fn steady_directions(frames: MatRef<f32>, copies: MatRef<f32>) -> Option<Mat<f32>> {
    let (count, each) = (frames.nrows(), copies.nrows() / frames.nrows());
    let components = principal_components(frames)?;
    let (frames, copies) =
        (product(frames, components.as_ref()), product(copies, components.as_ref()));
    let changes = Mat::from_fn(copies.nrows(), copies.ncols(), |row, column| {
        copies[(row, column)] - frames[(row / each, column)]
    });

    let (values, vectors) = symmetric_eigen(scatter(changes.as_ref()).as_ref())?;
    let floor = SHRINKAGE * values.sum() / values.nrows() as f64 + 1e-9;
    let whitener = Mat::from_fn(values.nrows(), values.nrows(), |row, column| {
        (vectors[(row, column)] / (values[column] + floor).sqrt()) as f32
    });
    let (values, vectors) =
        symmetric_eigen(scatter(product(frames.as_ref(), whitener.as_ref()).as_ref()).as_ref())?;
    let kept = (count / FRAMES_PER_DIRECTION).clamp(4, DIRECTIONS).min(values.nrows());
    let weight = |column: usize| {
        if values[column] > 1e-6 * values[0] { values[column].powf(-WHITENING / 2.0) } else { 0.0 }
    };
    let leading = Mat::from_fn(values.nrows(), kept, |row, column| {
        (vectors[(row, column)] * weight(column)) as f32
    });
    Some(product(components.as_ref(), product(whitener.as_ref(), leading.as_ref()).as_ref()))
}

/// As columns. They come from the scatter of the rows or of the columns, whichever are fewer.
fn principal_components(rows: MatRef<f32>) -> Option<Mat<f32>> {
    let is_wide = rows.nrows() < rows.ncols();
    let (values, vectors) =
        symmetric_eigen(scatter(if is_wide { rows.transpose() } else { rows }).as_ref())?;
    let kept = values
        .iter()
        .take(COMPONENTS)
        .take_while(|&&value| value > 1e-6 * values[0])
        .count()
        .max(1);
    let leading = vectors.subcols(0, kept).map(|&value| value as f32);
    if !is_wide {
        return Some(leading);
    }
    let mut components = Points::all_of(&product(leading.transpose(), rows).as_ref());
    components.normalise();
    Some(components.matrix().transpose().to_owned())
}

/// The mean of the rows' outer products.
fn scatter(rows: MatRef<f32>) -> Mat<f64> {
    const BAND: usize = 128;
    let bands: Vec<_> =
        rows.transpose().par_row_chunks(BAND).map(|band| product(band, rows)).collect();
    Mat::from_fn(rows.ncols(), rows.ncols(), |row, column| {
        f64::from(bands[row / BAND][(row % BAND, column)]) / rows.nrows() as f64
    })
}

//! Fitting the directions along which a frame's signature is taken.
//!
//! Over a whole embedding, light and focus move a frame farther than a change of class does. So
//! novelty is measured along the few directions that tell the classes apart. With only one class it
//! is the other way round: the directions are those that must not count.

use covarium_cluster::symmetric_eigen;
use covarium_core::classifier::EMBEDDING_UNIT;
use faer::{Col, Mat, MatRef};

use super::discriminant::within_classes;
use super::pls::Pls;
use super::product;
use super::table::OwnedTable;

/// A direction or a prototype that rests on fewer frames is mostly their noise.
pub const FRAMES_EACH: usize = 3;
/// A class's deviation along each direction. A signature's entries are clamped at 16.
const DEVIATION: f64 = 0.25;
/// What a distance along one class's span counts for, against one away from it.
pub const SPAN_SCALE: f32 = 0.3;
/// Frames that are enough to place a span.
const SPAN_FRAMES: usize = 400;

/// PLS's first components, scaled so that each class varies alike along all of them. There is at
/// least one, which is zero if the frames are all alike.
pub fn between_classes(pls: &Pls, members: &[Vec<usize>], most: usize) -> OwnedTable {
    let frames: usize = members.iter().map(Vec::len).sum();
    let scores = pls.scores(most.min(frames.div_ceil(FRAMES_EACH)));
    let (weights, offsets) = pls.functions(whitening(scores, members, frames).transpose());
    OwnedTable::linear(weights.as_ref(), &offsets)
}

fn whitening(scores: MatRef<f32>, members: &[Vec<usize>], frames: usize) -> Mat<f64> {
    // PLS's scores are uncorrelated, so this gives them all the same spread.
    let unit = |scores: faer::ColRef<f32>| (frames as f64).sqrt() / f64::from(scores.norm_l2());
    let (count, units) = (scores.ncols(), scores.col_iter().map(unit).collect::<Vec<_>>());
    let scaled = Mat::from_fn(scores.nrows(), count, |row, column| {
        scores[(row, column)] * units[column] as f32
    });
    let scatter = (count > 0).then(|| within_classes(scaled.as_ref(), members).1);
    let Some((values, vectors)) = scatter.and_then(|scatter| symmetric_eigen(scatter.as_ref()))
    else {
        return Mat::zeros(count, 1);
    };
    // Few frames give a poor scatter, and understate it where PLS has fitted them.
    let shrinkage = 0.3 * count as f64 / frames as f64 + 1e-3;
    Mat::from_fn(count, count, |row, column| {
        DEVIATION * units[row] * vectors[(row, column)]
            / (values[column].max(0.0) + shrinkage).sqrt()
    })
}

/// The principal components of one class's embeddings, each [`SPAN_SCALE`] long.
pub fn within_class(embeddings: &[Vec<i16>], members: &[usize], most: usize) -> OwnedTable {
    let rows: Vec<_> = members.iter().step_by(members.len().div_ceil(SPAN_FRAMES)).collect();
    let points = Mat::from_fn(rows.len(), embeddings[0].len(), |row, column| {
        f64::from(embeddings[*rows[row]][column]) / f64::from(EMBEDDING_UNIT)
    });
    let count = most.min(rows.len().div_ceil(FRAMES_EACH)).min(points.ncols().div_ceil(4));
    let mixtures = match symmetric_eigen(product(points.as_ref(), points.transpose()).as_ref()) {
        Some((values, vectors)) => Mat::from_fn(count, rows.len(), |component, row| {
            let scale = f64::from(SPAN_SCALE / EMBEDDING_UNIT) / values[component].sqrt();
            if values[component] > 1e-6 { scale * vectors[(row, component)] } else { 0.0 }
        }),
        None => Mat::zeros(count, rows.len()),
    };
    OwnedTable::linear(product(mixtures.as_ref(), points.as_ref()).as_ref(), &Col::zeros(count))
}

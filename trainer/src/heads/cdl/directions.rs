//! Fitting the directions along which a frame's signature is taken.
//!
//! Over a whole embedding, light and focus move a frame farther than a change of class does. So
//! novelty is measured along the few directions that tell the classes apart.

use covarium_cluster::symmetric_eigen;
use faer::{Mat, MatRef};

use super::discriminant::within_classes;
use crate::heads::pls::Pls;
use crate::heads::table::OwnedTable;

/// A direction or a prototype that rests on fewer examples is mostly their noise.
pub const MIN_EXAMPLES_EACH: usize = 3;
/// A class's standard deviation along each direction. A signature's entries are clamped at 16.
const DEVIATION: f64 = 0.25;

/// At most `max` of PLS's first components, scaled so that each class varies alike along all of
/// them. There is at least one, which is zero if the frames are all alike.
pub fn between_classes(pls: &Pls, members: &[Vec<usize>], max: usize) -> OwnedTable {
    let examples: usize = members.iter().map(Vec::len).sum();
    let scores = pls.scores(max.min(examples.div_ceil(MIN_EXAMPLES_EACH)));
    let (weights, offsets) = pls.functions(whitening(scores, members, examples).transpose());
    OwnedTable::linear(weights.as_ref(), &offsets)
}

fn whitening(scores: MatRef<f32>, members: &[Vec<usize>], examples: usize) -> Mat<f64> {
    let count = scores.ncols();
    // PLS's scores are uncorrelated, so these factors give them all the same spread.
    let factor = |scores: faer::ColRef<f32>| (examples as f64).sqrt() / f64::from(scores.norm_l2());
    let factors = Vec::from_iter(scores.col_iter().map(factor));
    let scaled = Mat::from_fn(scores.nrows(), count, |row, column| {
        scores[(row, column)] * factors[column] as f32
    });
    let scatter = (count > 0).then(|| within_classes(scaled.as_ref(), members).1);
    let Some((values, vectors)) = scatter.and_then(|scatter| symmetric_eigen(scatter.as_ref()))
    else {
        return Mat::zeros(count, 1);
    };
    // Few examples give a poor scatter, and understate it where PLS has fitted them.
    let shrinkage = 0.3 * count as f64 / examples as f64 + 1e-3;
    Mat::from_fn(count, count, |row, column| {
        DEVIATION * factors[row] * vectors[(row, column)]
            / (values[column].max(0.0) + shrinkage).sqrt()
    })
}

//! Fitting what CDL measures novelty with: a few directions, and typical points along them.
//!
//! Over a whole embedding, light and focus move a frame farther than a change of class does. PLS's
//! first components are the directions that tell classes apart. Once those are scaled so that each
//! class varies alike along all of them, distance means strangeness.

use covarium_cluster::symmetric_eigen;
use covarium_core::classifier::{Remoteness, length};
use faer::{Mat, MatRef};

use super::calibration::{KNOWN_SHARE, threshold};
use super::discriminant::within_classes;
use super::folds::Folds;
use super::pls::Pls;
use super::points::Points;
use super::product;
use super::table::OwnedTable;
use crate::{Error, Recipe};

/// A class's deviation along each direction. A signature's entries are clamped at 16.
const DEVIATION: f64 = 0.25;
/// A direction or a prototype that rests on fewer frames is mostly their noise.
const FRAMES_EACH: usize = 3;
/// Frames of a class that are enough to place its prototypes.
const MOST_FRAMES: usize = 400;

/// The lead's say in novelty, against the distance's, in standard deviations of each.
const LEAD_SAY: f32 = 0.75;
/// The share of frames whose lead counts in full.
const USUAL_LEADS: f32 = 0.75;
/// By this factor, a known frame's embedding may be longer than any training frame's.
const LENGTH_MARGIN: f32 = 1.25;
/// The least share of distorted frames that count as known. Many are far worse than a camera's.
const KNOWN_COPIES: f32 = 0.8;

/// The signatures under one fit.
pub struct Signatures {
    /// From PLS's scores to a signature, a column a direction.
    whitening: Mat<f64>,
    points: Points,
    prototypes: Points,
}

impl Signatures {
    /// `pls` is the fit that `fold` trains.
    pub fn fit(pls: &Pls, folds: &Folds, fold: usize, recipe: &Recipe) -> Result<Self, Error> {
        let members = folds.training(fold);
        let frames: usize = members.iter().map(Vec::len).sum();
        let scores = pls.scores(recipe.directions.min(frames.div_ceil(FRAMES_EACH)));
        let whitening = whitening(scores, &members);
        let points = Points::from_rows(
            product(scores, whitening.map(|&value| value as f32).as_ref()).as_ref(),
        );

        let per_class = (frames / (FRAMES_EACH * folds.class_count)).clamp(1, recipe.references);
        let some = |keep: &dyn Fn(usize) -> bool| -> Vec<Vec<usize>> {
            let thinned = |rows: Vec<usize>| {
                rows.iter().copied().step_by(rows.len().div_ceil(MOST_FRAMES).max(1)).collect()
            };
            members
                .iter()
                .map(|rows| thinned(rows.iter().copied().filter(|&row| keep(row)).collect()))
                .collect()
        };
        // Distorted frames are many and scattered. Given an equal say, they would leave no
        // prototype close to an ordinary frame.
        let of_copies = if recipe.distorts { per_class / 3 } else { 0 };
        let originals = some(&|row| !recipe.distorts || !folds.is_copy[row]);
        let mut prototypes =
            points.cluster_classes(&originals, per_class - of_copies, recipe.seed)?.centres;
        if of_copies > 0 {
            let copies = some(&|row| folds.is_copy[row]);
            prototypes
                .values
                .extend(points.cluster_classes(&copies, of_copies, recipe.seed)?.centres.values);
        }
        Ok(Self { whitening, points, prototypes })
    }

    /// From each of these examples to the nearest prototype.
    pub fn distances(&self, rows: impl Iterator<Item = usize>) -> Vec<f32> {
        let distances = self.prototypes.distances_to(&self.points.select(rows));
        distances.col_iter().filter_map(|distances| distances.min()).collect()
    }

    /// Half the greatest distance between prototypes: a threshold where nothing was held out.
    pub fn half_span(&self) -> f32 {
        self.prototypes.distances_to(&self.prototypes).norm_max() / 2.0
    }

    /// The directions and the prototypes, as a model stores them.
    pub fn tables(&self, pls: &Pls) -> (OwnedTable, OwnedTable) {
        let (weights, offsets) = pls.functions(self.whitening.transpose());
        let mut prototypes = OwnedTable::default();
        self.prototypes
            .values
            .chunks_exact(self.prototypes.width)
            .for_each(|point| _ = prototypes.push_point(point));
        (OwnedTable::linear(weights.as_ref(), &offsets), prototypes)
    }
}

/// At least one column, which is zero if the frames are all alike.
fn whitening(scores: MatRef<f32>, members: &[Vec<usize>]) -> Mat<f64> {
    let (count, frames) = (scores.ncols(), members.iter().map(Vec::len).sum::<usize>());
    // PLS's scores are uncorrelated, so this gives them all the same spread.
    let units: Vec<_> = scores
        .col_iter()
        .map(|scores| (frames as f64).sqrt() / f64::from(scores.norm_l2()))
        .collect();
    let scaled = Mat::from_fn(scores.nrows(), count, |row, column| {
        scores[(row, column)] * units[column] as f32
    });
    let Some((values, vectors)) = (count > 0)
        .then(|| symmetric_eigen(within_classes(scaled.as_ref(), members).1.as_ref()))
        .flatten()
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

/// What a held-out frame showed.
pub struct Sighting {
    pub distance: f32,
    pub lead: f32,
    pub is_copy: bool,
}

/// The weights of the lead, and the threshold that goes with them. `None` if nothing was held out.
pub fn calibrate(held_out: &[Sighting]) -> Option<(Remoteness, f32)> {
    let deviation = |measure: &dyn Fn(&Sighting) -> f32| {
        let mean = held_out.iter().map(measure).sum::<f32>() / held_out.len() as f32;
        let squares = held_out.iter().map(|frame| (measure(frame) - mean).powi(2));
        (squares.sum::<f32>() / held_out.len() as f32).sqrt()
    };
    let spread = deviation(&|frame| frame.distance.max(1e-3).ln());
    let remoteness = Remoteness {
        lead_weight: LEAD_SAY * spread / deviation(&|frame| frame.lead).max(1.0),
        most_lead: threshold(held_out.iter().map(|frame| frame.lead).collect(), USUAL_LEADS)?,
        length_weight: 0.0,
    };
    let within = |share: f32, with_copies: bool| {
        let frames = held_out.iter().filter(|frame| with_copies || !frame.is_copy);
        threshold(
            frames.map(|frame| remoteness.of(frame.distance, frame.lead, 0.0)).collect(),
            share,
        )
    };
    Some((remoteness, within(KNOWN_SHARE, false)?.max(within(KNOWN_COPIES, true)?)))
}

/// The length that the embeddings of known frames stay within.
pub fn most_length(embeddings: &[Vec<i16>], folds: &Folds) -> f32 {
    let lengths: Vec<_> = embeddings.iter().map(|embedding| length(embedding)).collect();
    let originals = lengths.iter().zip(&folds.is_copy).filter(|(_, is_copy)| !**is_copy);
    let longest = originals.map(|(&length, _)| length).fold(0.0, f32::max);
    threshold(lengths, KNOWN_SHARE).unwrap_or(0.0).max(LENGTH_MARGIN * longest).max(1.0)
}

//! Fitting CDL's measure of novelty: typical signatures, and how far from them a frame may lie.

use covarium_core::classifier::{EMBEDDING_UNIT, Remoteness, Table, length};
use covarium_core::limits::MAX_DIRECTIONS;

use super::calibration::{KNOWN_SHARE, threshold};
use super::directions::FRAMES_EACH;
use super::folds::Folds;
use covarium_cluster::{Options, Points, kmeans};

use super::points::distances;
use super::table::OwnedTable;
use crate::{Error, Recipe};

/// Frames of a class that are enough to place its prototypes.
const MOST_FRAMES: usize = 400;
/// The lead's say in novelty, against the distance's, in standard deviations of each.
const LEAD_SAY: f32 = 1.0;
/// The share of frames whose lead counts in full.
const USUAL_LEADS: f32 = 0.85;
/// By this factor, a known frame's embedding may be longer than any training frame's.
const LENGTH_MARGIN: f32 = 1.25;
/// The least share of distorted frames that count as known. Many are far worse than a camera's.
const KNOWN_COPIES: f32 = 0.8;

/// The directions and prototypes that one fold trains.
pub struct Signatures {
    pub directions: OwnedTable,
    prototypes: Points,
}

/// What a held-out frame showed.
pub struct Sighting {
    pub distance: f32,
    pub lead: f32,
    pub is_copy: bool,
}

/// The signatures of some embeddings, as the device takes them.
fn signatures(directions: Table, embeddings: &[Vec<i16>], rows: &[usize]) -> Vec<Vec<i16>> {
    let signature =
        |&row: &usize| directions.signature(&embeddings[row], &mut [0; MAX_DIRECTIONS]).to_vec();
    rows.iter().map(signature).collect()
}

fn points(signatures: &[Vec<i16>], width: usize) -> Points {
    Points {
        values: signatures
            .iter()
            .flatten()
            .map(|&steps| f32::from(steps) / EMBEDDING_UNIT)
            .collect(),
        width,
    }
}

impl Signatures {
    pub fn fit(
        directions: OwnedTable,
        embeddings: &[Vec<i16>],
        folds: &Folds,
        fold: usize,
        recipe: &Recipe,
    ) -> Result<Self, Error> {
        let (members, table) = (folds.training(fold), directions.table());
        let frames: usize = members.iter().map(Vec::len).sum();
        let per_class = (frames / (FRAMES_EACH * folds.class_count)).clamp(1, recipe.references);
        // Distorted frames are many and scattered. Given an equal say, they would leave no
        // prototype close to an ordinary frame.
        let of_distorted = if recipe.distorts { per_class / 3 } else { 0 };
        let mut prototypes = Points { values: Vec::new(), width: table.rows() };
        for members in members {
            let (distorted, ordinary): (Vec<_>, _) =
                members.iter().partition(|&&row| recipe.distorts && folds.is_copy[row]);
            for (rows, count) in [(ordinary, per_class - of_distorted), (distorted, of_distorted)] {
                if count > 0 && !rows.is_empty() {
                    let rows: Vec<_> =
                        rows.iter().copied().step_by(rows.len().div_ceil(MOST_FRAMES)).collect();
                    let points = points(&signatures(table, embeddings, &rows), table.rows());
                    prototypes.values.extend(
                        kmeans(&points, count, &Options::one_start(recipe.seed))?.centres.values,
                    );
                }
            }
        }
        Ok(Self { directions, prototypes })
    }

    /// From each of these examples to the nearest prototype.
    pub fn distances(
        &self,
        embeddings: &[Vec<i16>],
        rows: &[usize],
        subspace_scale: f32,
    ) -> Vec<f32> {
        let signatures = signatures(self.directions.table(), embeddings, rows);
        let distances = distances(&self.prototypes, &points(&signatures, self.prototypes.width));
        let remoteness = Remoteness { subspace_scale, ..Remoteness::default() };
        let whole = |((distances, signature), &row): ((faer::ColRef<f32>, &Vec<i16>), &usize)| {
            remoteness.with_subspace(
                distances.min().unwrap_or(0.0),
                length(&embeddings[row]),
                length(signature),
            )
        };
        distances.col_iter().zip(&signatures).zip(rows).map(whole).collect()
    }

    /// Half the greatest distance between prototypes.
    pub fn half_span(&self) -> f32 {
        distances(&self.prototypes, &self.prototypes).norm_max() / 2.0
    }

    /// As a model stores them.
    pub fn prototypes(&self) -> OwnedTable {
        let mut table = OwnedTable::default();
        self.prototypes
            .values
            .chunks_exact(self.prototypes.width)
            .for_each(|point| _ = table.push_point(point));
        table
    }
}

/// The weights of the lead. `None` if nothing was held out.
pub fn weigh_lead(held_out: &[Sighting]) -> Option<Remoteness> {
    let deviation = |measure: &dyn Fn(&Sighting) -> f32| {
        let mean = held_out.iter().map(measure).sum::<f32>() / held_out.len() as f32;
        let squares = held_out.iter().map(|frame| (measure(frame) - mean).powi(2));
        (squares.sum::<f32>() / held_out.len() as f32).sqrt()
    };
    let spread = deviation(&|frame| frame.distance.max(1e-3).ln());
    Some(Remoteness {
        margin_weight: LEAD_SAY * spread / deviation(&|frame| frame.lead).max(1.0),
        max_margin: threshold(held_out.iter().map(|frame| frame.lead).collect(), USUAL_LEADS)?,
        ..Remoteness::default()
    })
}

/// The remoteness that known frames stay within, where each is as remote as the worst of `cells`
/// sightings in a row. `None` if nothing was held out.
pub fn max_distance(held_out: &[Sighting], cells: usize, remoteness: &Remoteness) -> Option<f32> {
    let worst = |cells: &[Sighting]| {
        cells.iter().map(|cell| remoteness.of(cell.distance, cell.lead, 0.0)).fold(0.0, f32::max)
    };
    let within = |share: f32, with_copies: bool| {
        let frames = held_out.chunks(cells).filter(|cells| with_copies || !cells[0].is_copy);
        threshold(frames.map(worst).collect(), share)
    };
    Some(within(KNOWN_SHARE, false)?.max(within(KNOWN_COPIES, true)?))
}

/// The length that the embeddings of known frames stay within.
pub fn most_length(embeddings: &[Vec<i16>], folds: &Folds) -> f32 {
    let lengths: Vec<_> = embeddings.iter().map(|embedding| length(embedding)).collect();
    let originals = lengths.iter().zip(&folds.is_copy).filter(|(_, is_copy)| !**is_copy);
    let longest = originals.map(|(&length, _)| length).fold(0.0, f32::max);
    threshold(lengths, KNOWN_SHARE).unwrap_or(0.0).max(LENGTH_MARGIN * longest).max(1.0)
}

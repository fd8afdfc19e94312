//! Everything that decides whether a frame is known, calibrated on held-out examples.

use covarium_core::classifier::Remoteness;
use covarium_core::model::Pooling;

use super::embeddings::Embeddings;
use super::rejectors::Rejectors;
use super::signatures::{Sighting, Signatures};
use super::{FittedCdl, noise};
use crate::base::error::Error;
use crate::base::evaluation::Evaluation;
use crate::data::augmentation::UNDISTORTED_SHARE;
use crate::heads::calibration::{KNOWN_SHARE, nearest_rank, quantile, worst};
use crate::heads::job::{Details, Findings, Job};
use crate::heads::table::OwnedTable;

/// Weight of the score margin in novelty, relative to the distance, in standard deviations of each.
const MARGIN_WEIGHT: f32 = 1.0;
/// The share of frames whose margin counts in full.
const UNCAPPED_MARGIN_SHARE: f32 = 0.85;
/// The least share of augmented images that count as known. Many distorted ones are far worse than a
/// camera's, so it is only 80% of those.
const KNOWN_AUGMENTED_SHARE: f32 = 1.0 - 0.2 * (1.0 - UNDISTORTED_SHARE as f32);
/// Rejectors find most of what the embedding's length would, so that is left to find only the
/// strangest frames. Where it counts for more, it hides what the distance says of the others.
const LENGTH_STRETCH_WITH_REJECTORS: f32 = 1.7;
/// Allows for rounding where all training frames are alike.
const MIN_THRESHOLD: f32 = 0.05;

/// A CDL classifier whose thresholds are still to be set.
pub struct Uncalibrated {
    pub embeddings: Embeddings,
    pub scores: OwnedTable,
    pub signatures: Signatures,
    pub sightings: Vec<Sighting>,
    /// That of the classifier's [`Remoteness`].
    pub subspace_scale: f32,
    /// The threshold if nothing was held out.
    pub untested_threshold: f32,
    /// The factor by which the threshold may be widened, if rejectors keep foreign frames out.
    pub drift_allowance: f32,
    /// How many independent frames the training frames are worth.
    pub independent_frames: f32,
    /// The greatest length of a known frame's embedding, if that counts.
    pub max_length: Option<f32>,
    /// The held-out guesses, whose novelty is still to be filled in.
    pub estimate: Evaluation,
}

impl Uncalibrated {
    pub fn calibrate(self, job: &Job) -> Result<(FittedCdl, Findings), Error> {
        let rejectors = Rejectors::fit(job, &self.embeddings)?;
        let allowance = if job.draws_outliers { self.drift_allowance } else { 1.0 };
        let mut remoteness =
            Remoteness { subspace_scale: self.subspace_scale, ..weigh_margin(&self.sightings) };
        let max_distance = self.threshold(job, &remoteness, 1, allowance);
        if let Some(max_length) = self.max_length {
            let stretch = if job.draws_outliers { LENGTH_STRETCH_WITH_REJECTORS } else { 1.0 };
            remoteness.length_weight = max_distance / (stretch * max_length * allowance.sqrt());
        }

        // A frame is as remote as its worst cell, so with a grid it needs a wider threshold.
        let cells = job.folds.cells;
        let worst_rejections = Vec::from_iter(rejectors.held_out.chunks(cells).map(worst));
        let mut of_frame = max_distance;
        if cells > 1 {
            let frames = (0..job.frame_count()).filter(|frame| job.folds.is_frame(frame * cells));
            let frames = frames.map(|frame| worst_rejections[frame]).collect();
            let rejected_from = nearest_rank(frames, KNOWN_SHARE).unwrap_or(0.0) * max_distance;
            of_frame = self.threshold(job, &remoteness, cells, allowance).max(rejected_from);
        }
        let pooling = Pooling { inverse_temperature: 1.0, remoteness: max_distance / of_frame };

        let mut novelties =
            Vec::from_iter(worst_rejections.iter().map(|it| it * pooling.remoteness));
        for sighting in &self.sightings {
            let novelty = &mut novelties[sighting.example / cells];
            *novelty = novelty.max(sighting.remoteness(&remoteness) / of_frame);
        }
        let of_unknown = rejectors.of_unknown.iter().map(|it| it * pooling.remoteness);
        let findings = Findings {
            max_distance,
            min_contrast: self.embeddings.min_contrast,
            pooling,
            mean_distances: 0.0,
            estimate: job.with_novelties(self.estimate, |frame| novelties[frame], of_unknown),
            independent_frames: self.independent_frames,
            details: Details::default(),
        };
        let mut exclusions = noise::detector(job, &self.embeddings)?;
        let rejectors = rejectors.table(max_distance);
        exclusions.append(&rejectors);
        let cdl = FittedCdl {
            exclusions,
            rejectors: rejectors.table().rows() as u8,
            centre: self.embeddings.centres.of_final_fit().clone(),
            scores: self.scores,
            prototypes: self.signatures.prototype_table(),
            directions: self.signatures.directions,
            remoteness,
        };
        Ok((cdl, findings))
    }

    /// The remoteness that known frames stay within, where each is as remote as the worst of
    /// `cells` consecutive sightings.
    fn threshold(&self, job: &Job, remoteness: &Remoteness, cells: usize, allowance: f32) -> f32 {
        let of_cells = Vec::from_iter(self.sightings.iter().map(|it| it.remoteness(remoteness)));
        let all = Vec::from_iter(of_cells.chunks(cells).map(worst));
        let is_frame =
            self.sightings.iter().step_by(cells).map(|it| !job.folds.is_augmented[it.example]);
        let frames = all.iter().zip(is_frame).filter(|(_, is_frame)| *is_frame).map(|(it, _)| *it);
        let measured = quantile(frames.collect(), KNOWN_SHARE)
            .zip(quantile(all, KNOWN_AUGMENTED_SHARE))
            .map(|(of_frames, of_all)| allowance * of_frames.max(of_all));

        // Kept directions were fitted to some of the held-out frames, which then look nearer than
        // new frames will. So known frames reach at least as far as they did before.
        let greatest_discount = |remoteness: &Remoteness| remoteness.of(1.0, f32::MAX, 0.0);
        let as_before = job.kept.map_or(0.0, |kept| {
            kept.max_distance / greatest_discount(&kept.cdl.remoteness)
                * greatest_discount(remoteness)
        });
        measured.unwrap_or(self.untested_threshold).max(as_before).max(MIN_THRESHOLD)
    }
}

/// Weights the margin against the distance. With nothing held out, the margin does not count.
fn weigh_margin(sightings: &[Sighting]) -> Remoteness {
    let margins = sightings.iter().map(|sighting| sighting.margin).collect();
    let Some(max_margin) = quantile(margins, UNCAPPED_MARGIN_SHARE) else {
        return Remoteness::default();
    };
    let deviation = |measure: &dyn Fn(&Sighting) -> f32| {
        let mean = sightings.iter().map(measure).sum::<f32>() / sightings.len() as f32;
        let squares = sightings.iter().map(|sighting| (measure(sighting) - mean).powi(2));
        (squares.sum::<f32>() / sightings.len() as f32).sqrt()
    };
    let of_log_distance = deviation(&|sighting| sighting.distance.max(1e-3).ln());
    let of_margin = deviation(&|sighting| sighting.margin).max(1.0);
    let margin_weight = MARGIN_WEIGHT * of_log_distance / of_margin;
    Remoteness { margin_weight, max_margin, ..Remoteness::default() }
}

//! Setting how far from the prototypes a known frame may lie.

use covarium_core::classifier::Remoteness;

use crate::heads::calibration::{KNOWN_SHARE, quantile};
use crate::heads::job::Job;

/// Weight of the score margin in novelty, relative to the distance, in standard deviations of each.
const MARGIN_WEIGHT: f32 = 1.0;
/// The share of frames whose margin counts in full.
const UNCAPPED_MARGIN_SHARE: f32 = 0.85;
/// The least share of augmented images that count as known. Many are far worse than a camera's.
const KNOWN_AUGMENTED_SHARE: f32 = 0.8;
/// Allows for rounding where all training frames are alike.
const MIN_THRESHOLD: f32 = 0.05;

/// What a held-out example showed.
#[derive(Clone, Copy)]
pub struct Sighting {
    /// The distance to the nearest prototype.
    pub distance: f32,
    /// By how much the best score exceeded the second best.
    pub margin: f32,
    pub is_augmented: bool,
}

/// Weights the margin against the distance. With nothing held out, the margin does not count.
pub fn weigh_margin(sightings: &[Sighting]) -> Remoteness {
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

/// The remoteness that known cells stay within, and that of known frames, each of which is as
/// remote as its worst cell. Without a grid the two are equal.
pub struct Thresholds {
    pub of_cell: f32,
    pub of_frame: f32,
}

impl Thresholds {
    /// `untested` is the threshold if nothing was held out.
    pub fn new(job: &Job, sightings: &[Sighting], remoteness: &Remoteness, untested: f32) -> Self {
        // Kept directions were fitted to some of the held-out frames, which then look nearer than
        // new frames will. So known frames reach at least as far as they did before.
        let greatest_discount = |remoteness: &Remoteness| remoteness.of(1.0, f32::MAX, 0.0);
        let as_before = job.kept.map_or(0.0, |kept| {
            kept.max_distance / greatest_discount(&kept.cdl.remoteness)
                * greatest_discount(remoteness)
        });
        let threshold = |cells: usize| {
            let measured = measure(sightings, cells, remoteness).unwrap_or(untested);
            measured.max(as_before).max(MIN_THRESHOLD)
        };
        let of_cell = threshold(1);
        let of_frame = if job.folds.cells > 1 { threshold(job.folds.cells) } else { of_cell };
        Self { of_cell, of_frame }
    }
}

/// The threshold for the worst of `cells` consecutive sightings. `None` if there are none.
fn measure(sightings: &[Sighting], cells: usize, remoteness: &Remoteness) -> Option<f32> {
    let worst = |cells: &[Sighting]| {
        cells.iter().map(|cell| remoteness.of(cell.distance, cell.margin, 0.0)).fold(0.0, f32::max)
    };
    let all = || sightings.chunks(cells);
    let frames = all().filter(|cells| !cells[0].is_augmented);
    let of_frames = quantile(frames.map(worst).collect(), KNOWN_SHARE)?;
    Some(of_frames.max(quantile(all().map(worst).collect(), KNOWN_AUGMENTED_SHARE)?))
}

//! The cycles from the model's frame to its matrix, and the bytes of the map.

use std::f64::consts::SQRT_2;

use covarium_core::descriptor::DescriptorShape;
use covarium_core::features::{BLOCK, FeatureSet, tile_count};
use covarium_core::map::{MapKind, Nystrom};
use covarium_core::{Size, View};

use super::constants::Constant::*;
use super::constants::Constants;

/// The Gabor filters work through a row in passes of this many columns.
const GABOR_PASS_COLUMNS: f64 = 48.0;
/// Within a pass, they filter this many columns at a time.
const GABOR_GROUP_COLUMNS: f64 = 8.0;
/// The radius of the finest Gabor filter, in pixels. Each scale is `SQRT_2` times as wide.
const FINEST_GABOR_RADIUS: f64 = 4.8;

/// The cycles to keep one row of the frame for the filters, with its share of the padding.
pub(super) fn history_cycles(features: FeatureSet, frame: Size, constants: &Constants) -> f64 {
    let padding = 2.0 * features.reach() as f64;
    let height = f64::from(frame.height);
    let padded_pixels = (f64::from(frame.width) + padding + 1.0) * (height + padding);
    constants[HistoryRow] + constants[HistoryPixel] * padded_pixels / height
}

/// The cycles for the features of one row of `samples` samples, in a cell `width` pixels wide.
pub(super) fn feature_cycles(view: &View, width: u16, samples: u16, constants: &Constants) -> f64 {
    let features = view.features;
    // A row is described in one run for each block that it touches. This is the mean over the rows.
    let common_divisor = f64::from(1 << samples.trailing_zeros().min(BLOCK.ilog2()));
    let samples = f64::from(samples);
    let runs = 1.0 + (samples - common_divisor) / BLOCK as f64;
    let (per_sample, per_run) = match features.without_spots() {
        FeatureSet::Invariant => (InvariantSample, BoxFilterRun),
        FeatureSet::Fine => (FineSample, BoxFilterRun),
        FeatureSet::Oriented => (OrientedSample, BoxFilterRun),
        _ => (GradientSample, GradientRun),
    };
    let for_colour = f64::from(view.colour) * constants[ColourSample]
        + f64::from(view.has_spots()) * constants[SpotSample];

    let width = f64::from(width);
    let passes = (width / GABOR_PASS_COLUMNS).ceil() + runs - 1.0;
    let groups = samples.min((width / GABOR_GROUP_COLUMNS).ceil());
    let gabor_scales = (0..features.wavelet_scales()).map(|scale| {
        let taps = (FINEST_GABOR_RADIUS * SQRT_2.powi(scale as i32)).floor() + 2.0;
        let padded_columns = width + passes * (2.0 * taps + 2.0);
        taps * (constants[GaborColumnTap] * padded_columns + constants[GaborGroupTap] * groups)
            + constants[GaborGroup] * groups
    });
    (constants[per_sample] + for_colour) * samples
        + constants[per_run] * runs
        + gabor_scales.sum::<f64>()
}

/// The cycles to map one block of samples and add it to the moments.
pub(super) fn block_cycles(shape: &DescriptorShape, constants: &Constants) -> f64 {
    let DescriptorShape { map, inputs, lanes, .. } = *shape;
    let projection = |input_pairs: usize| {
        lanes.div_ceil(2) as f64
            * (constants[ProjectionLanePair] + constants[ProjectionProduct] * input_pairs as f64)
    };
    let mapping = match map {
        MapKind::Identity => constants[IdentityInput] * inputs as f64,
        MapKind::Fourier => projection(inputs.div_ceil(2)),
        MapKind::Nystrom => {
            constants[NystromInput] * inputs as f64 + projection(inputs.div_ceil(2) + 1)
        }
    };
    // One more lane holds the constant that gives the mean.
    constants[Block] + mapping + constants[MomentTile] * tile_count(lanes + 1) as f64
}

/// The cycles to make the matrix from the moments.
pub(super) fn matrix_cycles(shape: &DescriptorShape, constants: &Constants) -> f64 {
    let lanes = shape.lanes as f64;
    let dim = shape.dim as f64;
    let centring = constants[CentreMoment] * lanes * lanes;
    match shape.map {
        MapKind::Nystrom => {
            centring + constants[NystromBasisProduct] * dim * lanes * (lanes + dim / 2.0)
        }
        _ if shape.keeps_mean => 0.0,
        _ => centring,
    }
}

/// The most bytes that the map takes in a model's file.
pub(super) fn map_bytes(shape: &DescriptorShape) -> usize {
    let projection = |inputs: usize| shape.lanes * (2 * inputs + 4);
    let scales = 4 * shape.inputs;
    match shape.map {
        MapKind::Identity => scales,
        MapKind::Fourier => projection(shape.inputs),
        MapKind::Nystrom => {
            let basis = 4 * shape.dim * shape.lanes;
            scales + projection(shape.inputs + 2) + 2 * Nystrom::CURVE_LEN + basis
        }
    }
}

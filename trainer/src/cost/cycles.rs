//! Cycles as a formula of a model's dimensions, fitted to profiles of the firmware.

use covarium_core::classifier::ClassifierKind;
use covarium_core::descriptor::DescriptorShape;
use covarium_core::features::{BLOCK, FeatureSet};
use covarium_core::map::MapKind;
use covarium_core::pixels::Framer;
use covarium_core::{Camera, Header, PixelFormat, Size, Window, spd};

use super::Dimensions;
use crate::base::error::Error;
use crate::describe::settings::Embedding;

/// A frame's work, in cycles, by when it falls due. Sizes are as the sensor sees them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Work {
    pub sensor_rows: usize,
    pub used: Window,
    pub size: Size,
    pub samples: Size,
    pub cells: Size,
    pub reach: usize,
    pub shrinks: bool,
    pub per_sensor_row: f64,
    pub per_used_row: f64,
    pub per_model_row: f64,
    pub per_sample_row: f64,
    pub per_block: f64,
    /// For each cell; without a grid, the frame is the only one.
    pub finish: f64,
    pub per_distance: f64,
}

impl Work {
    pub fn new(dimensions: &Dimensions, camera: &Camera) -> Result<Self, Error> {
        let (header, turn) = (&dimensions.header, camera.orientation());
        let (view, framer) = (&header.view, Framer::new(&header.view, camera)?);
        let (size, samples, used) = (turn.turn(view.size), turn.turn(view.samples), framer.used());
        let cells = turn.turn(view.cells);
        let shrinks = framer.shrinks();
        let (per_used_row, per_model_row) =
            pixels(camera.format(), view.colour, shrinks, used, size);
        let (finish, per_distance) = finish(dimensions);
        Ok(Self {
            sensor_rows: camera.size().height.into(),
            used,
            size,
            samples,
            cells,
            reach: view.features.reach(),
            shrinks,
            per_sensor_row: 290.0,
            per_used_row,
            per_model_row: per_model_row + history(view.features, size),
            per_sample_row: f64::from(cells.width)
                * features(
                    view.features,
                    view.colour,
                    Size::new(size.width / cells.width, size.height),
                    Size::new(samples.width / cells.width, samples.height),
                ),
            per_block: block(header),
            finish,
            per_distance,
        })
    }

    /// For a frame that takes this many AIRM distances.
    pub fn total(&self, distances: f64) -> u64 {
        (self.sensor_rows as f64 * self.per_sensor_row
            + f64::from(self.used.height) * self.per_used_row
            + f64::from(self.size.height) * self.per_model_row
            + f64::from(self.samples.height) * self.per_sample_row
            + self.cells.area() as f64
                * ((self.samples.area() / self.cells.area()).div_ceil(BLOCK) as f64
                    * self.per_block
                    + self.finish)
            + distances * self.per_distance) as u64
    }
}

/// For each used row of the sensor, and for each row of the model.
fn pixels(
    format: PixelFormat,
    colour: bool,
    shrinks: bool,
    used: Window,
    size: Size,
) -> (f64, f64) {
    use PixelFormat::*;
    // A pixel's cost to decode, then to add to its column's sum, and to take its brightness.
    let (grey, rgb) = ((3.5, 1.5), (10.5, 9.7));
    let (decoded, interpolation) = if colour { (rgb, 22.0) } else { (grey, 33.0) };
    let (decoding, (summing, brightness)) = match (format, colour) {
        (Grey8, _) => (0.0, grey),
        (Rgb565Le | Rgb565Be, true) => (0.0, (7.0, 7.5)),
        (Rgb565Le | Rgb565Be, false) => (7.5, grey),
        (Rgb888, true) => (0.0, rgb),
        (Rgb888 | Yuyv(_) | Uyvy(_), false) => (10.0, grey),
        (Yuyv(_) | Uyvy(_), true) => (28.0, (9.6, rgb.1)),
        (Bgr888, true) => (if shrinks { 9.0 } else { 12.0 }, rgb),
        (Bgr888, false) => (15.0, grey),
        (Grey16Le { .. } | Grey16Be { .. }, _) => (41.0, grey),
        (Bayer8(_), _) => (
            6.0 + 33_000.0 / Size::new(used.width, used.height).area() as f64 + interpolation,
            decoded,
        ),
        _ => (41.0 + interpolation, decoded),
    };
    let (columns, cells) = (f64::from(used.width), f64::from(size.width));
    if !shrinks {
        return (decoding * columns, brightness * cells);
    }
    // Each cell's edge lies inside a row, which is then summed twice, or else between two rows.
    let straddles = !used.height.is_multiple_of(size.height);
    let share = if (2 * used.height).is_multiple_of(size.height) { 0.5 } else { 0.9 };
    let (pass, pairs) =
        (780.0 + summing * columns, ((columns / cells + 0.5) / 2.0).ceil().max(2.0));
    let per_cell = if colour { 3.0 + 13.5 * pairs + rgb.1 } else { 8.6 * pairs + grey.1 };
    let decodes_late = colour && matches!(format, Bgr888 | Yuyv(_) | Uyvy(_));
    let (early, late) = if decodes_late { (0.0, decoding) } else { (decoding, 0.0) };
    (early * columns + pass, (per_cell + late) * cells + if straddles { share * pass } else { 0.0 })
}

/// For each row of the model, with its share of the margins.
fn history(features: FeatureSet, size: Size) -> f64 {
    let margins = 2.0 * features.reach() as f64;
    let padded = (f64::from(size.width) + margins + 1.0) * (f64::from(size.height) + margins);
    940.0 + 5.0 * padded / f64::from(size.height)
}

/// For each row of samples of one cell.
fn features(features: FeatureSet, colour: bool, size: Size, samples: Size) -> f64 {
    let (width, columns) = (f64::from(size.width), f64::from(samples.width));
    // A row is described in one run for each block that it touches.
    let ends_block = (1 << samples.width.trailing_zeros().min(BLOCK.ilog2())) as f64;
    let runs = 1.0 + (columns - ends_block) / BLOCK as f64;
    let (per_sample, per_run) = match features {
        FeatureSet::Invariant => (372.0, 1600.0),
        FeatureSet::Fine => (242.0, 1600.0),
        FeatureSet::Oriented => (389.0, 1600.0),
        FeatureSet::Gradient | FeatureSet::Gabor3 | FeatureSet::Gabor5 => (140.0, 720.0),
    };
    // Wavelets filter eight columns at a time, in passes of 48, and reach farther at each scale.
    let (passes, groups) = ((width / 48.0).ceil() + runs - 1.0, columns.min((width / 8.0).ceil()));
    let wavelets = (0..features.wavelet_scales()).map(|scale| {
        let taps = (4.8 * std::f64::consts::SQRT_2.powi(scale as i32)).floor() + 2.0;
        taps * (191.0 * (width + passes * (2.0 * taps + 2.0)) + 590.0 * groups) + 8650.0 * groups
    });
    (per_sample + if colour { 46.0 } else { 0.0 }) * columns
        + per_run * runs
        + wavelets.sum::<f64>()
}

/// The map and the moments of a block.
fn block(header: &Header) -> f64 {
    let DescriptorShape { map, inputs, lanes, .. } = header.descriptor;
    let projection = |pairs: usize| (lanes.div_ceil(2) * (420 + 128 * pairs)) as f64;
    let mapping = match map {
        MapKind::Identity => 1040.0 * inputs as f64,
        MapKind::Fourier => projection(inputs.div_ceil(2)),
        MapKind::Nystrom => 1850.0 * inputs as f64 + projection(inputs.div_ceil(2) + 1),
    };
    let pairs = (lanes + 1).div_ceil(2);
    2560.0 + mapping + (291 * pairs.div_ceil(2) * (pairs / 2 + 1)) as f64
}

/// After the last row, and for each AIRM distance.
fn finish(dimensions: &Dimensions) -> (f64, f64) {
    let Header { descriptor, classifier, .. } = dimensions.header;
    let [order, lanes, dim, len, references, directions] = [
        descriptor.order(),
        descriptor.lanes,
        descriptor.dim,
        spd::triangle_len(descriptor.order()),
        classifier.references,
        dimensions.directions,
    ]
    .map(|count| count as f64);
    let polynomial = |cubic: f64, square: f64| (cubic * order + square) * order * order;
    let table = |rows: f64, len: f64| rows * (190.0 + 2.9 * len);

    let matrix = match descriptor.map {
        MapKind::Nystrom => 94.0 * lanes * lanes + 10.3 * dim * lanes * (lanes + dim / 2.0),
        _ if descriptor.keeps_mean => 0.0,
        _ => 94.0 * lanes * lanes,
    };
    let (whitened, jacobi, scan) =
        (polynomial(1.8, 176.0), polynomial(36.3, 558.0), 56.0 * references);
    match classifier.kind {
        ClassifierKind::Cdl => {
            let embedding = match dimensions.embedding {
                Embedding::Log => polynomial(0.9, 176.0) + jacobi,
                Embedding::LogCholesky => whitened,
            };
            let neighbours = if dimensions.header.view.has_grid() {
                5000.0 + 900.0 * classifier.classes as f64
            } else {
                0.0
            };
            let tables = neighbours
                + table(classifier.classes as f64 + directions + 1.0, len)
                + table(references, directions);
            (matrix + embedding + tables + 14.0 * dimensions.enrolled_bytes as f64, 0.0)
        }
        ClassifierKind::AirmNearest => (
            matrix + whitened + jacobi + table(references, len) + scan,
            polynomial(12.1, 1029.0) + scan,
        ),
    }
}

//! A fitted map from points to features, and how it is applied.

use serde::{Deserialize, Serialize};

use crate::kernel::landmarks::Landmarks;
use crate::numeric::elementary::cos_sin;
use crate::numeric::product::multiply;
use crate::numeric::simd::vectorised;
use crate::points::dense::Points;
use crate::points::rows::{BLOCK, Rows};

/// A map from points to features. Saved clusterings hold a variant's index, so new variants go at
/// the end.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Map {
    /// The features are the points themselves.
    Identity { width: usize },
    /// Random Fourier features: the cosines and then the sines of a point's phases, divided by the
    /// square root of the number of frequencies. Each row of `frequencies` is one, in turns.
    Fourier { origin: Vec<f32>, frequencies: Points },
    /// The kernel's values at the landmarks. If there is a projection, the features are their dot
    /// products with its rows. If `normalises`, the features are scaled to a length of 1.
    Kernel { landmarks: Landmarks, projection: Option<Points>, normalises: bool },
}

impl Map {
    /// The number of values in a point.
    pub fn input_width(&self) -> usize {
        match self {
            Self::Identity { width } => *width,
            Self::Fourier { origin, .. } => origin.len(),
            Self::Kernel { landmarks, .. } => landmarks.width(),
        }
    }

    /// The number of features of a point.
    pub fn output_width(&self) -> usize {
        match self {
            Self::Identity { width } => *width,
            Self::Fourier { frequencies, .. } => 2 * frequencies.count(),
            Self::Kernel { landmarks, projection, .. } => {
                projection.as_ref().map_or(landmarks.count(), Points::count)
            }
        }
    }

    pub fn is_for_histograms(&self) -> bool {
        matches!(self, Self::Kernel { landmarks, .. } if landmarks.is_for_histograms())
    }

    /// Whether a loaded map can be applied without a panic.
    pub fn is_consistent(&self) -> bool {
        match self {
            Self::Identity { .. } => true,
            Self::Fourier { origin, frequencies } => frequencies.has_width(origin.len()),
            Self::Kernel { landmarks, projection, .. } => {
                landmarks.is_consistent()
                    && projection.as_ref().is_none_or(|rows| rows.has_width(landmarks.count()))
            }
        }
    }

    /// The features of a block of points.
    pub fn apply(&self, mut block: Points) -> Points {
        match self {
            Self::Identity { .. } => block,
            Self::Fourier { origin, frequencies } => {
                block.recentre(origin);
                fourier_features(&block.times(frequencies.matrix()))
            }
            Self::Kernel { landmarks, projection, normalises } => {
                let mut features = landmarks.values(block, *normalises);
                if let Some(projection) = projection {
                    features = project(&features, projection);
                }
                if *normalises {
                    features.normalise();
                }
                features
            }
        }
    }

    /// The features of a source's points, computed as they are read.
    pub fn features_of<'a>(&'a self, points: &'a dyn Rows) -> Features<'a> {
        Features { map: self, points }
    }
}

/// For each row of phases, their scaled cosines and then their scaled sines.
fn fourier_features(phases: &Points) -> Points {
    let count = phases.width;
    let scale = (count as f32).sqrt().recip();
    let mut features = Points::zeros(phases.count(), 2 * count);
    vectorised(
        #[inline(always)]
        || {
            for (features, phases) in features.rows_mut().zip(phases.rows()) {
                let (cosines, sines) = features.split_at_mut(count);
                for ((cosine, sine), &phase) in cosines.iter_mut().zip(sines).zip(phases) {
                    let (cos, sin) = cos_sin(phase);
                    *cosine = scale * cos;
                    *sine = scale * sin;
                }
            }
        },
    );
    features
}

/// Computes [`Points::times`], but skips the zeros that end the rows of a triangular projection.
fn project(values: &Points, projection: &Points) -> Points {
    const BAND_ROWS: usize = 96;
    let mut features = Points::zeros(values.count(), projection.count());
    let mut transposed = features.matrix_mut().transpose_mut();
    for start in (0..projection.count()).step_by(BAND_ROWS) {
        let end = projection.count().min(start + BAND_ROWS);
        let is_triangular = projection.count() == projection.width
            && projection.row(end - 1)[end..].iter().all(|&value| value == 0.0);
        let used_columns = if is_triangular { end } else { projection.width };
        let band = projection.matrix().submatrix(start, 0, end - start, used_columns);
        let used_values = values.matrix().subcols(0, used_columns);
        multiply(
            transposed.as_mut().subrows_mut(start, end - start),
            band,
            used_values.transpose(),
        );
    }
    features
}

/// A source of rows that are the features of another source's points.
pub struct Features<'a> {
    map: &'a Map,
    points: &'a dyn Rows,
}

impl Rows for Features<'_> {
    fn count(&self) -> usize {
        self.points.count()
    }

    fn width(&self) -> usize {
        self.map.output_width()
    }

    fn read(&self, rows: &[usize], values: &mut [f32]) {
        for (rows, values) in rows.chunks(BLOCK).zip(values.chunks_mut(BLOCK * self.width())) {
            values.copy_from_slice(&self.map.apply(Points::gather_block(self.points, rows)).values);
        }
    }
}

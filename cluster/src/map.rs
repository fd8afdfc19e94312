//! Maps from points to features in which k-means does a kernel method's work.

use covarium_core::map::fourier::Sampler;
use faer::MatMut;
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::landmarks::Landmarks;
use crate::rows::{BLOCK, block_of, middle};
use crate::simd::{cos_sin, multiply, vectorised};
use crate::{Error, Points, Rows, nystrom};

/// Frequencies are made orthogonal in groups of up to this many.
const ORTHOGONAL_GROUP: usize = 64;

/// Variants are only ever appended, as their places are saved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Map {
    Identity {
        width: usize,
    },
    /// The cosines and then the sines of the phases, over the root of their number. Frequencies are
    /// in turns, a row each.
    Fourier {
        origin: Vec<f32>,
        frequencies: Points,
    },
    /// The kernel's values at the landmarks, times each row of any projection, and perhaps scaled
    /// to a length of 1.
    Kernel {
        landmarks: Landmarks,
        projection: Option<Points>,
        normalises: bool,
    },
}

impl Map {
    pub fn fourier(points: &dyn Rows, sigma: f64, count: usize, rng: &mut impl Rng) -> Self {
        let mut frequencies = gaussian_rows(count, points.width(), rng);
        let scale = (1.0 / (std::f64::consts::TAU * sigma)) as f32;
        frequencies.values.iter_mut().for_each(|value| *value *= scale);
        Self::Fourier { origin: middle(points), frequencies }
    }

    /// The features whose products are the Nyström approximation from these landmarks.
    pub fn nystrom(landmarks: Landmarks) -> Result<Self, Error> {
        let (landmarks, basis) = nystrom::basis(landmarks)?;
        Ok(Self::Kernel { projection: Some(basis), landmarks, normalises: false })
    }

    /// The values in a point, and in its features.
    pub fn widths(&self) -> (usize, usize) {
        match self {
            Self::Identity { width } => (*width, *width),
            Self::Fourier { origin, frequencies } => (origin.len(), 2 * frequencies.count()),
            Self::Kernel { landmarks, projection, .. } => {
                (landmarks.width(), projection.as_ref().map_or(landmarks.count(), Points::count))
            }
        }
    }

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

    pub fn apply(&self, mut block: Points) -> Points {
        match self {
            Self::Identity { .. } => block,
            Self::Fourier { origin, frequencies } => {
                block.recentre(origin);
                let (phases, count) = (block.times(frequencies.matrix()), frequencies.count());
                let (mut features, scale) =
                    (Points::zeros(block.count(), 2 * count), (count as f32).sqrt().recip());
                vectorised(
                    #[inline(always)]
                    || {
                        for (features, phases) in features.rows_mut().zip(phases.rows()) {
                            let (cosines, sines) = features.split_at_mut(count);
                            for ((cosine, sine), &phase) in
                                cosines.iter_mut().zip(sines).zip(phases)
                            {
                                let (cos, sin) = cos_sin(phase);
                                (*cosine, *sine) = (scale * cos, scale * sin);
                            }
                        }
                    },
                );
                features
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
    pub fn of<'a>(&'a self, points: &'a dyn Rows) -> Mapped<'a> {
        Mapped { map: self, points }
    }
}

/// Rows of standard normal values.
pub fn gaussian_rows(count: usize, width: usize, rng: &mut impl Rng) -> Points {
    let (mut scratch, mut rows) =
        (vec![0.0; width * width.min(ORTHOGONAL_GROUP)], Points::zeros(0, width));
    let mut sampler = Sampler::new(width, &mut scratch);
    (0..count).for_each(|_| rows.values.extend(sampler.draw(rng)));
    rows
}

/// [`Points::times`], but without the zeros that end the rows of a triangular projection.
fn project(values: &Points, projection: &Points) -> Points {
    const BAND: usize = 96;
    let mut features = Points::zeros(values.count(), projection.count());
    let mut columns = MatMut::from_column_major_slice_mut(
        &mut features.values,
        projection.count(),
        values.count(),
    );
    for start in (0..projection.count()).step_by(BAND) {
        let rows = BAND.min(projection.count() - start);
        let is_triangular = projection.count() == projection.width
            && projection.row(start + rows - 1)[start + rows..].iter().all(|&value| value == 0.0);
        let depth = if is_triangular { start + rows } else { projection.width };
        let (left, right) = (
            projection.matrix().submatrix(start, 0, rows, depth),
            values.matrix().subcols(0, depth),
        );
        multiply(columns.as_mut().subrows_mut(start, rows), left, right.transpose());
    }
    features
}

pub struct Mapped<'a> {
    map: &'a Map,
    points: &'a dyn Rows,
}

impl Rows for Mapped<'_> {
    fn count(&self) -> usize {
        self.points.count()
    }

    fn width(&self) -> usize {
        self.map.widths().1
    }

    fn read(&self, rows: &[usize], values: &mut [f32]) {
        for (rows, values) in rows.chunks(BLOCK).zip(values.chunks_mut(BLOCK * self.width())) {
            values.copy_from_slice(&self.map.apply(block_of(self.points, rows)).values);
        }
    }
}

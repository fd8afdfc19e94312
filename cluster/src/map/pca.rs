//! Kernel PCA: the principal components of Nyström features. Nyström spectral clustering shares
//! the computation.

use faer::Mat;
use rand::Rng;
use rayon::prelude::*;

use super::feature_map::Map;
use super::nystrom::cholesky_basis;
use crate::base::error::Error;
use crate::kernel::gram::gram_times;
use crate::kernel::landmarks::Landmarks;
use crate::numeric::krylov::leading_eigenvectors;
use crate::numeric::product::{multiply, product};
use crate::points::dense::Points;
use crate::points::rows::{BLOCK, Rows};

/// The axes are fitted to this many points for each landmark, but to no fewer than `MIN_POINTS`.
/// Above that, the points' features hold at most `MAX_VALUES`.
const POINTS_PER_LANDMARK: usize = 20;
const MIN_POINTS: usize = 10_000;
const MAX_VALUES: usize = 1 << 26;

/// The map to the kernel's leading principal components. It does not centre them, because a shift
/// makes no difference to k-means.
pub fn kernel_pca_map(
    landmarks: Landmarks,
    points: &dyn Rows,
    components: usize,
    rng: &mut impl Rng,
) -> Result<Map, Error> {
    let centre = |features: &mut Points| _ = features.recentre(&features.mean());
    Ok(PrincipalAxes::fit(landmarks, points, components, rng, centre)?.into_map(false))
}

/// The leading eigenvectors of the scatter matrix of Nyström features.
pub(super) struct PrincipalAxes {
    landmarks: Landmarks,
    basis: Points,
    pub eigenvalues: Vec<f64>,
    /// One axis in each column.
    pub axes: Mat<f32>,
}

impl PrincipalAxes {
    /// Fits up to `count` axes to the features of a random subset of the points, after `adjust`
    /// has centred or weighted those features.
    pub fn fit(
        landmarks: Landmarks,
        points: &dyn Rows,
        count: usize,
        rng: &mut impl Rng,
        adjust: impl FnOnce(&mut Points),
    ) -> Result<Self, Error> {
        let (landmarks, basis) = cholesky_basis(landmarks)?;
        let order = landmarks.count();
        let nystrom = Map::Kernel {
            landmarks: landmarks.clone(),
            projection: Some(basis.clone()),
            normalises: false,
        };
        let subset_size = (POINTS_PER_LANDMARK * order).min(MAX_VALUES / order).max(MIN_POINTS);
        let mut features = Points::sample(&nystrom.features_of(points), subset_size, rng);
        adjust(&mut features);

        let scatter = scatter_matrix(&features);
        let (eigenvalues, axes) = leading_eigenvectors(order, count.min(order), rng, |columns| {
            gram_times(&scatter, columns)
        })?;
        Ok(Self { landmarks, basis, eigenvalues, axes })
    }

    /// The map from a point to its coordinates along the axes.
    pub fn into_map(self, normalises: bool) -> Map {
        let projection =
            Points::all_of(&product(self.axes.transpose(), self.basis.matrix()).as_ref());
        Map::Kernel { landmarks: self.landmarks, projection: Some(projection), normalises }
    }
}

/// `Z^T Z`, where `Z` has a row of features for each point.
fn scatter_matrix(features: &Points) -> Points {
    let mut scatter = Points::zeros(features.width, features.width);
    let features = features.matrix();
    let bands = scatter
        .matrix_mut()
        .par_row_chunks_mut(BLOCK / 2)
        .zip(features.transpose().par_row_chunks(BLOCK / 2));
    bands.for_each(|(band, left)| multiply(band, left, features));
    scatter
}

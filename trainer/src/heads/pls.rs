//! Partial least squares regression onto class indicators.
//!
//! This is PLS2 as scikit-learn's `PLSRegression(scale=False)` has it, computed by Dayal and
//! MacGregor's method, which never deflates the data. Cross-validation needs the same data fitted
//! under several weightings, and memory traffic is the cost, so all the fits advance in one pass.

use covarium_cluster::{product, symmetric_eigen};
use faer::{Col, Mat, MatRef};
use rayon::prelude::*;

use crate::data::folds::ByFold;

/// Values in a slice of the data: few enough to stay in the cache between its two products.
const SLICE_VALUES: usize = 1 << 17;
/// Each slice leaves a partial sum, so a large set gets larger slices.
const MAX_SLICES: usize = 256;
/// A slice has at least this many points, however wide they are.
const MIN_SLICE_ROWS: usize = 64;
/// Past this many classes, a few steps of the power method stand in for an eigendecomposition.
const MAX_EXACT_CLASSES: usize = 32;
const POWER_STEPS: usize = 8;
/// Fitting stops once the unexplained covariance falls to this share of the data's, as the rest is
/// rounding error.
const NEGLIGIBLE_SHARE: f64 = 1e-10;

/// A PLS model, fitted under one weighting of the points.
#[derive(Clone, Debug)]
pub struct Pls {
    point_mean: Col<f64>,
    class_mean: Col<f64>,
    /// A column for each component, which projects a centred point onto its score.
    rotations: Mat<f64>,
    /// A column for each component, which maps its score to the class indicators.
    class_loadings: Mat<f64>,
    /// A row for each point, even one of weight 0, and a column for each component.
    scores: Mat<f32>,
    /// The weighted variance of each component's scores.
    variances: Vec<f64>,
}

impl Pls {
    /// Fits once for each list of weights, each of which sums to 1 over the `points`. A fit stops
    /// short of `components` if nothing is left to explain.
    pub fn fit<T: Copy + Into<f32> + Sync>(
        points: &[Vec<T>],
        classes: &[usize],
        class_count: usize,
        weights: &[Vec<f32>],
        components: usize,
    ) -> Vec<Self> {
        let mut fits: Vec<_> = weights
            .par_iter()
            .map(|weights| Fitting::new(points, classes, class_count, weights, components))
            .collect();
        let mut rotations: Vec<_> = fits.par_iter().map(Fitting::next_rotation).collect();
        for _ in 0..components {
            if rotations.iter().all(Option::is_none) {
                break;
            }
            let rotation_matrix = Mat::from_fn(points[0].len(), fits.len(), |row, fit| {
                rotations[fit].as_ref().map_or(0.0, |rotation| rotation[row] as f32)
            });
            let mean_score = |(fit, rotation): (&Fitting, &Option<Col<f64>>)| match rotation {
                Some(rotation) => (fit.pls.point_mean.transpose() * rotation) as f32,
                None => 0.0,
            };
            let mean_scores = Vec::from_iter(fits.iter().zip(&rotations).map(mean_score));
            let (scores, weighted_sums) =
                project(points, rotation_matrix.as_ref(), &mean_scores, weights);
            let step = |(index, (fit, rotation)): (usize, (&mut Fitting, Option<Col<f64>>))| {
                let sums = weighted_sums.col(index);
                fit.add_component(rotation?, scores.col(index), sums, &weights[index]);
                fit.next_rotation()
            };
            rotations = fits.par_iter_mut().zip(rotations).enumerate().map(step).collect();
        }
        fits.into_iter().map(|fit| fit.pls).collect()
    }

    /// [`fit`](Self::fit) with a list of weights for each fold, whose points may be its own. It
    /// takes no more components than a point has values.
    pub(super) fn fit_folds(
        points: &ByFold<Vec<Vec<i16>>>,
        classes: &[usize],
        class_count: usize,
        weights: &[Vec<f32>],
        components: usize,
    ) -> Vec<Self> {
        let components = components.min(points.of_final_fit()[0].len());
        let together = if points.is_shared() { weights.len() } else { 1 };
        let fit =
            |(fold, weights)| Self::fit(points.of(fold), classes, class_count, weights, components);
        weights.par_chunks(together).enumerate().flat_map_iter(fit).collect()
    }

    /// The number of components that were found.
    pub fn components(&self) -> usize {
        self.rotations.ncols()
    }

    /// Regressions of the indicators on all the scores, one for each penalty.
    ///
    /// A penalty of 0 gives plain PLS. Any other is a ridge penalty on the regression coefficients,
    /// in units of the variance along the first component. It shrinks the later components
    /// gradually, which is about one percentage point more accurate than dropping them.
    pub fn regressions(&self, penalties: &[f64]) -> Vec<Regression<'_>> {
        let count = self.components();
        let classes = self.class_mean.nrows();
        let deviation = |component: usize| self.variances[component].sqrt();
        let standardised_rotations =
            Mat::from_fn(self.rotations.nrows(), count, |row, component| {
                self.rotations[(row, component)] / deviation(component)
            });
        let gram = product(standardised_rotations.transpose(), standardised_rotations.as_ref());
        // In the eigenvectors' basis, the penalty shrinks each axis on its own.
        let eigen = if count > 0 { symmetric_eigen(gram.as_ref()) } else { None };
        let (eigenvalues, axes) =
            eigen.unwrap_or_else(|| (Col::zeros(count), Mat::identity(count, count)));
        let loadings = Mat::from_fn(classes, count, |class, component| {
            self.class_loadings[(class, component)] * deviation(component)
        });
        let along_axes = product(loadings.as_ref(), axes.as_ref());
        let axes_to_scores = Mat::from_fn(count, count, |axis, component| {
            axes[(component, axis)] / deviation(component)
        });
        let regression = |&penalty: &f64| {
            let shrunk = Mat::from_fn(classes, count, |class, axis| {
                along_axes[(class, axis)]
                    / (1.0 + penalty * eigenvalues[axis].max(0.0) / gram[(0, 0)])
            });
            Regression { pls: self, loadings: product(shrunk.as_ref(), axes_to_scores.as_ref()) }
        };
        penalties.iter().map(regression).collect()
    }

    /// The scores of up to `components` leading components, with a row for each point.
    pub fn scores(&self, components: usize) -> MatRef<'_, f32> {
        self.scores.subcols(0, components.min(self.components()))
    }

    /// Rewrites `of_scores` times a point's leading scores as `weights * point + offsets`.
    pub fn functions(&self, of_scores: MatRef<f64>) -> (Mat<f64>, Col<f64>) {
        let weights = product(of_scores, self.rotations.subcols(0, of_scores.ncols()).transpose());
        let offsets = -times(weights.as_ref(), &self.point_mean);
        (weights, offsets)
    }
}

/// Class indicators as linear functions of a fit's scores.
#[derive(Clone, Debug)]
pub struct Regression<'p> {
    pls: &'p Pls,
    loadings: Mat<f64>,
}

impl Regression<'_> {
    /// The predicted indicators of the points that were given, a row each.
    pub fn predictions(&self) -> Mat<f32> {
        let loadings = self.loadings.map(|&loading| loading as f32);
        let centred = product(self.pls.scores.as_ref(), loadings.transpose());
        Mat::from_fn(centred.nrows(), centred.ncols(), |row, class| {
            centred[(row, class)] + self.pls.class_mean[class] as f32
        })
    }

    /// The same predictions as `weights * point + offsets`.
    pub fn coefficients(&self) -> (Mat<f64>, Col<f64>) {
        let (weights, offsets) = self.pls.functions(self.loadings.as_ref());
        (weights, offsets + &self.pls.class_mean)
    }
}

fn times(matrix: MatRef<f64>, vector: &Col<f64>) -> Col<f64> {
    product(matrix, vector.as_mat()).col(0).to_owned()
}

/// The greatest eigenvalue of `Cᵀ C` for the cross-covariance `C`, and its eigenvector. With many
/// classes both are approximate, which changes the order of the components a little but leaves
/// their subspace as good.
fn leading_eigenpair(cross_covariance: MatRef<f64>) -> Option<(f64, Col<f64>)> {
    if cross_covariance.ncols() <= MAX_EXACT_CLASSES {
        let (values, vectors) =
            symmetric_eigen(product(cross_covariance.transpose(), cross_covariance).as_ref())?;
        return Some((values[0], vectors.col(0).to_owned()));
    }
    let mut image =
        cross_covariance.col_iter().max_by(|a, b| a.norm_l2().total_cmp(&b.norm_l2()))?.to_owned();
    let mut vector = Col::zeros(0);
    for _ in 0..POWER_STEPS {
        vector = times(cross_covariance.transpose(), &image);
        vector /= vector.norm_l2().max(f64::MIN_POSITIVE);
        image = times(cross_covariance, &vector);
    }
    Some((image.squared_norm_l2(), vector))
}

/// One pass over the data, for all fits at once. Gives two matrices with a column for each fit:
/// every point's centred score, and the weighted sum of the points times their scores.
fn project<T: Copy + Into<f32> + Sync>(
    points: &[Vec<T>],
    rotations: MatRef<f32>,
    mean_scores: &[f32],
    weights: &[Vec<f32>],
) -> (Mat<f32>, Mat<f32>) {
    let width = rotations.nrows();
    let fits = mean_scores.len();
    let slice_rows = (SLICE_VALUES / width).max(MIN_SLICE_ROWS).max(points.len() / MAX_SLICES);
    let mut scores = Mat::zeros(points.len(), fits);
    let slices =
        points.par_chunks(slice_rows).zip(scores.par_row_chunks_mut(slice_rows)).enumerate();
    let partial_sums: Vec<_> = slices
        .map_init(Vec::new, |values: &mut Vec<f32>, (slice, (points, mut scores))| {
            values.clear();
            for point in points {
                values.extend(point.iter().map(|&value| value.into()));
            }
            let points = MatRef::from_row_major_slice(values, points.len(), width);
            let uncentred = product(points, rotations);
            scores.copy_from(Mat::from_fn(points.nrows(), fits, |row, fit| {
                uncentred[(row, fit)] - mean_scores[fit]
            }));
            let weighted = Mat::from_fn(points.nrows(), fits, |row, fit| {
                scores[(row, fit)] * weights[fit][slice * slice_rows + row]
            });
            product(points.transpose(), weighted.as_ref())
        })
        .collect();
    // Adding in the slices' order gives the same result on any number of threads.
    let mut weighted_sums = Mat::zeros(width, fits);
    for partial_sum in partial_sums {
        weighted_sums += partial_sum;
    }
    (scores, weighted_sums)
}

/// A fit that is still gaining components.
struct Fitting {
    pls: Pls,
    point_loadings: Mat<f64>,
    /// The covariance of points and indicators that the components so far leave unexplained.
    cross_covariance: Mat<f64>,
    /// An eigenvalue or a variance up to this is rounding error.
    negligible: f64,
    is_exhausted: bool,
}

impl Fitting {
    fn new<T: Copy + Into<f32>>(
        points: &[Vec<T>],
        classes: &[usize],
        class_count: usize,
        weights: &[f32],
        components: usize,
    ) -> Self {
        let width = points[0].len();
        let mut cross_covariance = Mat::<f64>::zeros(width, class_count);
        let mut class_mean = Col::<f64>::zeros(class_count);
        for ((point, &class), &weight) in points.iter().zip(classes).zip(weights) {
            class_mean[class] += f64::from(weight);
            for (sum, &value) in cross_covariance.col_as_slice_mut(class).iter_mut().zip(point) {
                *sum += f64::from(weight) * f64::from(value.into());
            }
        }
        let point_mean =
            Col::from_fn(width, |row| cross_covariance.row(row).sum() / class_mean.sum());
        let negligible = NEGLIGIBLE_SHARE * cross_covariance.squared_norm_l2();
        cross_covariance -= product(point_mean.as_mat(), class_mean.as_mat().transpose());
        // Reserve every column, or each new one would copy all the earlier ones.
        let empty = |rows: usize| {
            let mut matrix = Mat::zeros(rows, 0);
            matrix.reserve(rows, components);
            matrix
        };
        let mut scores = Mat::zeros(points.len(), 0);
        scores.reserve(points.len(), components);
        let pls = Pls {
            point_mean,
            class_mean,
            rotations: empty(width),
            class_loadings: empty(class_count),
            scores,
            variances: Vec::new(),
        };
        Self {
            pls,
            point_loadings: empty(width),
            cross_covariance,
            negligible,
            is_exhausted: false,
        }
    }

    /// The direction of greatest covariance, corrected to give scores uncorrelated with earlier
    /// ones.
    fn next_rotation(&self) -> Option<Col<f64>> {
        if self.is_exhausted {
            return None;
        }
        let (value, vector) = leading_eigenpair(self.cross_covariance.as_ref())?;
        (value > self.negligible).then(|| {
            let direction = times(self.cross_covariance.as_ref(), &vector) / value.sqrt();
            let overlaps = times(self.point_loadings.transpose(), &direction);
            direction - times(self.pls.rotations.as_ref(), &overlaps)
        })
    }

    /// Adds a component, and removes what it explains from the covariance.
    fn add_component(
        &mut self,
        rotation: Col<f64>,
        scores: faer::ColRef<f32>,
        weighted_sum: faer::ColRef<f32>,
        weights: &[f32],
    ) {
        let variance: f64 = scores
            .iter()
            .zip(weights)
            .map(|(&score, &weight)| f64::from(weight) * f64::from(score).powi(2))
            .sum();
        if variance <= self.negligible {
            self.is_exhausted = true;
            return;
        }
        let point_loading =
            Col::from_fn(weighted_sum.nrows(), |row| f64::from(weighted_sum[row]) / variance);
        let explained = times(self.cross_covariance.transpose(), &rotation);
        self.cross_covariance -= product(point_loading.as_mat(), explained.as_mat().transpose());
        self.point_loadings.push_col(point_loading.as_ref());
        self.pls.rotations.push_col(rotation.as_ref());
        self.pls.class_loadings.push_col((explained / variance).as_ref());
        self.pls.scores.push_col(scores);
        self.pls.variances.push(variance);
    }
}

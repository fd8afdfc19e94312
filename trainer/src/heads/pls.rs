//! Partial least squares regression onto class indicators.
//!
//! This is PLS2 as scikit-learn's `PLSRegression(scale=False)` has it, computed by Dayal and
//! MacGregor's method, which never deflates the data. Cross-validation needs the same data fitted
//! under several weightings, and memory traffic is the cost, so all the fits advance in one pass.

use covarium_cluster::{product, symmetric_eigen};
use faer::{Col, Mat, MatRef};
use rayon::prelude::*;

/// Values in a slice of the data: few enough to stay in the cache between its two products.
const SLICE_VALUES: usize = 1 << 17;
/// Each slice leaves a partial sum, so a large set gets larger slices.
const MOST_SLICES: usize = 256;
/// Past this many classes, a few steps of the power method stand in for an eigendecomposition.
const EXACT_CLASSES: usize = 32;
const POWER_STEPS: usize = 8;
/// Fitting stops once what is left to explain is this share of the start, and mere rounding.
const EXHAUSTED: f64 = 1e-10;

/// One fit.
#[derive(Clone, Debug)]
pub struct Pls {
    point_mean: Col<f64>,
    class_mean: Col<f64>,
    /// A column a component: from a centred point to its score, and from that to the classes.
    rotations: Mat<f64>,
    class_loadings: Mat<f64>,
    /// Every point's scores, a column a component, whatever its weight was.
    scores: Mat<f32>,
    variances: Vec<f64>,
}

impl Pls {
    /// Fits once for each list of weights, which sums to 1 over the `points`. A fit stops
    /// short of `components` if the data run out.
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
        for _ in 0..components {
            let rotations: Vec<_> = fits.par_iter().map(Fitting::next_rotation).collect();
            if rotations.iter().all(Option::is_none) {
                break;
            }
            let together = Mat::from_fn(points[0].len(), fits.len(), |row, fit| {
                rotations[fit].as_ref().map_or(0.0, |rotation| rotation[row] as f32)
            });
            let shifts: Vec<_> = fits
                .iter()
                .zip(&rotations)
                .map(|(fit, rotation)| {
                    rotation
                        .as_ref()
                        .map_or(0.0, |rotation| (fit.pls.point_mean.transpose() * rotation) as f32)
                })
                .collect();
            let (scores, spreads) = pass(points, together.as_ref(), &shifts, weights);
            fits.par_iter_mut().zip(rotations).enumerate().for_each(|(index, (fit, rotation))| {
                match rotation {
                    Some(rotation) => {
                        fit.add(rotation, scores.col(index), spreads.col(index), &weights[index])
                    }
                    None => fit.is_exhausted = true,
                }
            });
        }
        fits.into_iter().map(|fit| fit.pls).collect()
    }

    /// The components that were found.
    pub fn components(&self) -> usize {
        self.rotations.ncols()
    }

    /// Regressions of the indicators on all the scores, one for each penalty.
    ///
    /// A penalty of 0 gives plain PLS. Any other is a ridge on the weights that a point gets, in
    /// units of the variance along the first component. That shrinks the later components gently,
    /// where stopping after a chosen one would be all or nothing, and a point less accurate.
    pub fn regressions(&self, penalties: &[f64]) -> Vec<Regression<'_>> {
        let (count, classes) = (self.components(), self.class_mean.nrows());
        let deviation = |component: usize| self.variances[component].sqrt();
        let standard = Mat::from_fn(self.rotations.nrows(), count, |row, component| {
            self.rotations[(row, component)] / deviation(component)
        });
        let gram = product(standard.transpose(), standard.as_ref());
        let (lengths, axes) = (count > 0)
            .then(|| symmetric_eigen(gram.as_ref()))
            .flatten()
            .unwrap_or_else(|| (Col::zeros(count), Mat::identity(count, count)));
        let loadings = Mat::from_fn(classes, count, |class, component| {
            self.class_loadings[(class, component)] * deviation(component)
        });
        let along_axes = product(loadings.as_ref(), axes.as_ref());
        let back = Mat::from_fn(count, count, |axis, component| {
            axes[(component, axis)] / deviation(component)
        });
        let regression = |&penalty: &f64| {
            let shrunk = Mat::from_fn(classes, count, |class, axis| {
                along_axes[(class, axis)] / (1.0 + penalty * lengths[axis].max(0.0) / gram[(0, 0)])
            });
            Regression { pls: self, loadings: product(shrunk.as_ref(), back.as_ref()) }
        };
        penalties.iter().map(regression).collect()
    }

    /// The points' first scores, or as many as there are: a row a point.
    pub fn scores(&self, components: usize) -> MatRef<'_, f32> {
        self.scores.subcols(0, components.min(self.components()))
    }

    /// `of_scores` times a point's first scores, as `weights * point + offsets`.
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

/// The greatest eigenvalue of `cross^T cross`, and its vector. With many classes it is only
/// approached, which orders the components a little differently and spans as much.
fn leading(cross: MatRef<f64>) -> Option<(f64, Col<f64>)> {
    if cross.ncols() <= EXACT_CLASSES {
        let (values, vectors) = symmetric_eigen(product(cross.transpose(), cross).as_ref())?;
        return Some((values[0], vectors.col(0).to_owned()));
    }
    let mut image = cross.col_iter().max_by(|a, b| a.norm_l2().total_cmp(&b.norm_l2()))?.to_owned();
    let mut vector = Col::zeros(0);
    for _ in 0..POWER_STEPS {
        vector = times(cross.transpose(), &image);
        vector /= vector.norm_l2().max(f64::MIN_POSITIVE);
        image = times(cross, &vector);
    }
    Some((image.squared_norm_l2(), vector))
}

/// Every point's score along each rotation, and the weighted sum of the points times their scores.
fn pass<T: Copy + Into<f32> + Sync>(
    points: &[Vec<T>],
    rotations: MatRef<f32>,
    shifts: &[f32],
    weights: &[Vec<f32>],
) -> (Mat<f32>, Mat<f32>) {
    let width = rotations.nrows();
    let rows = (SLICE_VALUES / width).max(64).max(points.len() / MOST_SLICES);
    let mut scores = Mat::zeros(points.len(), shifts.len());
    let slices = points.par_chunks(rows).zip(scores.par_row_chunks_mut(rows)).enumerate();
    let spreads: Vec<_> = slices
        .map_init(Vec::new, |values: &mut Vec<f32>, (index, (points, mut scores))| {
            values.clear();
            points.iter().for_each(|point| values.extend(point.iter().map(|&value| value.into())));
            let points = MatRef::from_row_major_slice(values, points.len(), width);
            let raw = product(points, rotations);
            scores.copy_from(Mat::from_fn(raw.nrows(), raw.ncols(), |row, fit| {
                raw[(row, fit)] - shifts[fit]
            }));
            let weighted = Mat::from_fn(raw.nrows(), raw.ncols(), |row, fit| {
                scores[(row, fit)] * weights[fit][index * rows + row]
            });
            product(points.transpose(), weighted.as_ref())
        })
        .collect();
    let spread = spreads.into_iter().fold(Mat::zeros(width, shifts.len()), |mut sum, part| {
        sum += part;
        sum
    });
    (scores, spread)
}

struct Fitting {
    pls: Pls,
    point_loadings: Mat<f64>,
    /// The covariance of points and indicators that the components so far leave unexplained.
    cross: Mat<f64>,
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
        let (mut cross, mut class_mean) =
            (Mat::<f64>::zeros(width, class_count), Col::<f64>::zeros(class_count));
        for ((point, &class), &weight) in points.iter().zip(classes).zip(weights) {
            class_mean[class] += f64::from(weight);
            for (sum, &value) in cross.col_as_slice_mut(class).iter_mut().zip(point) {
                *sum += f64::from(weight) * f64::from(value.into());
            }
        }
        let point_mean = Col::from_fn(width, |row| cross.row(row).sum() / class_mean.sum());
        let negligible = EXHAUSTED * cross.squared_norm_l2();
        cross -= product(point_mean.as_mat(), class_mean.as_mat().transpose());
        // Otherwise each new column would copy all the earlier ones.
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
        Self { pls, point_loadings: empty(width), cross, negligible, is_exhausted: false }
    }

    /// The direction of greatest covariance, corrected to give scores uncorrelated with earlier
    /// ones.
    fn next_rotation(&self) -> Option<Col<f64>> {
        if self.is_exhausted {
            return None;
        }
        let (value, vector) = leading(self.cross.as_ref())?;
        (value > self.negligible).then(|| {
            let direction = times(self.cross.as_ref(), &vector) / value.sqrt();
            let overlaps = times(self.point_loadings.transpose(), &direction);
            direction - times(self.pls.rotations.as_ref(), &overlaps)
        })
    }

    fn add(
        &mut self,
        rotation: Col<f64>,
        scores: faer::ColRef<f32>,
        spread: faer::ColRef<f32>,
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
        let point_loading = Col::from_fn(spread.nrows(), |row| f64::from(spread[row]) / variance);
        let explained = times(self.cross.transpose(), &rotation);
        self.cross -= product(point_loading.as_mat(), explained.as_mat().transpose());
        self.point_loadings.push_col(point_loading.as_ref());
        self.pls.rotations.push_col(rotation.as_ref());
        self.pls.class_loadings.push_col((explained / variance).as_ref());
        self.pls.scores.push_col(scores);
        self.pls.variances.push(variance);
    }
}

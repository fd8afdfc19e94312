//! Linear discriminant analysis of PLS's predictions.
//!
//! Regression onto indicators lets a class that lies between others be masked by them. Weighting
//! the predictions by their scatter within the classes undoes that, and is still one matrix.

use covarium_cluster::{product, symmetric_eigen};
use faer::{Col, Mat, MatRef};

/// The score of a class that a fold has no examples of, far below any real score.
const ABSENT_SCORE: f64 = -1e9;

/// A linear classifier, whose class scores are `weights * prediction + offsets`.
pub struct Discriminant {
    pub weights: Mat<f64>,
    pub offsets: Col<f64>,
}

impl Discriminant {
    /// `members` lists each class's rows of `predictions`. Classes are weighted equally.
    pub fn fit(predictions: MatRef<f32>, members: &[Vec<usize>]) -> Self {
        let classes = members.len();
        let (means, scatter) = within_classes(predictions, members);
        let examples: usize = members.iter().map(Vec::len).sum();

        // Shrink the scatter towards the identity: few examples estimate it poorly, and predictions
        // that fit them exactly leave it zero.
        let mean_variance = scatter.diagonal().column_vector().sum() / classes as f64;
        let shrinkage = mean_variance * classes as f64 / examples as f64 + 1e-4;
        let (values, vectors) = symmetric_eigen(scatter.as_ref())
            .unwrap_or_else(|| (Col::zeros(classes), Mat::identity(classes, classes)));
        let scaled_vectors = Mat::from_fn(classes, classes, |row, column| {
            vectors[(row, column)] / (values[column].max(0.0) + shrinkage)
        });
        // This scaling gives scores of a similar size in every fold, so that one inverse
        // temperature suits them all.
        let inverse =
            product(scaled_vectors.as_ref(), vectors.transpose()) * (mean_variance + shrinkage);
        let weights = product(means.as_ref(), inverse.as_ref());
        let offsets = Col::from_fn(classes, |class| {
            if members[class].is_empty() {
                ABSENT_SCORE
            } else {
                -0.5 * (weights.row(class) * means.row(class).transpose())
            }
        });
        Self { weights, offsets }
    }

    /// For each of these rows of `predictions`, the score of every class.
    pub fn scores(&self, predictions: MatRef<f32>, rows: &[usize]) -> Vec<Vec<f32>> {
        let chosen = Mat::from_fn(predictions.ncols(), rows.len(), |class, row| {
            f64::from(predictions[(rows[row], class)])
        });
        let scores = product(self.weights.as_ref(), chosen.as_ref());
        let shifted = |scores: faer::ColRef<f64>| {
            scores
                .iter()
                .zip(self.offsets.iter())
                .map(|(score, offset)| (score + offset) as f32)
                .collect()
        };
        scores.col_iter().map(shifted).collect()
    }
}

/// The class means, with a row for each class, and the covariance about those means. Classes are
/// weighted equally, so a small class is not ignored.
pub fn within_classes(points: MatRef<f32>, members: &[Vec<usize>]) -> (Mat<f64>, Mat<f64>) {
    let classes = members.len();
    let width = points.ncols();
    let value = |row: usize, column: usize| f64::from(points[(row, column)]);
    let means = Mat::from_fn(classes, width, |class, column| {
        let sum: f64 = members[class].iter().map(|&row| value(row, column)).sum();
        sum / members[class].len().max(1) as f64
    });
    let rows_of = |class: usize| members[class].iter().map(move |&row| (class, row));
    let rows = Vec::from_iter((0..classes).flat_map(rows_of));
    let deviations = Mat::from_fn(rows.len(), width, |index, column| {
        let (class, row) = rows[index];
        let inverse_weight = (classes * members[class].len()) as f64;
        (value(row, column) - means[(class, column)]) / inverse_weight.sqrt()
    });
    (means, product(deviations.transpose(), deviations.as_ref()))
}

//! Linear discriminant analysis of PLS's predictions.
//!
//! Regression onto indicators lets a class that lies between others be masked by them. Weighting the
//! predictions by their scatter within the classes undoes that, and is still one matrix.

use covarium_cluster::{product, symmetric_eigen};
use faer::{Col, Mat, MatRef};

/// Far below any real score, for a class that a fold has no examples of.
const ABSENT: f64 = -1e9;

/// Scores as `weights * prediction + offsets`.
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

        // Few examples give a poor scatter, and predictions that fit them exactly give none.
        let typical = scatter.diagonal().column_vector().sum() / classes as f64;
        let shrinkage = typical * classes as f64 / examples as f64 + 1e-4;
        let (values, vectors) = symmetric_eigen(scatter.as_ref())
            .unwrap_or_else(|| (Col::zeros(classes), Mat::identity(classes, classes)));
        let divided = Mat::from_fn(classes, classes, |row, column| {
            vectors[(row, column)] / (values[column].max(0.0) + shrinkage)
        });
        // Scores of a like size in every fold let one inverse_temperature serve them all.
        let inverse = product(divided.as_ref(), vectors.transpose()) * (typical + shrinkage);
        let weights = product(means.as_ref(), inverse.as_ref());
        let offsets = Col::from_fn(classes, |class| {
            if members[class].is_empty() {
                ABSENT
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

/// Each class's mean, a row each, and the covariance about those means. Classes are weighted equally.
pub fn within_classes(points: MatRef<f32>, members: &[Vec<usize>]) -> (Mat<f64>, Mat<f64>) {
    let (classes, width) = (members.len(), points.ncols());
    let at = |row: usize, column: usize| f64::from(points[(row, column)]);
    let means = Mat::from_fn(classes, width, |class, column| {
        members[class].iter().map(|&row| at(row, column)).sum::<f64>()
            / members[class].len().max(1) as f64
    });
    let rows: Vec<_> = members
        .iter()
        .enumerate()
        .flat_map(|(class, rows)| {
            rows.iter().map(move |&row| (class, row, (classes * rows.len()) as f64))
        })
        .collect();
    let deviations = Mat::from_fn(rows.len(), width, |index, column| {
        let (class, row, share) = rows[index];
        (at(row, column) - means[(class, column)]) / share.sqrt()
    });
    (means, product(deviations.transpose(), deviations.as_ref()))
}

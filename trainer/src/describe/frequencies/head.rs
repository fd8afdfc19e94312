//! The linear classifier under which a map is fitted: batch normalisation, dropout and a softmax.

use covarium_cluster::product;
use faer::Mat;
use rand::{Rng, RngExt};

use super::adam::Adam;
use crate::base::softmax::softmax;

/// The share of the coordinates that each example loses.
const DROPOUT: f32 = 0.1;
/// The share of each label that is spread over all the classes.
const DOUBT: f32 = 0.05;
/// The typical length of a normalised example, so that one learning rate suits maps of any size.
const INPUT_LENGTH: f32 = 8.0;
/// A coordinate that varies less than this over a batch has only rounding to show.
const MIN_VARIANCE: f32 = 1e-5;

pub struct Head {
    /// A column for each class. The last row is the offset.
    weights: Adam,
}

impl Head {
    pub fn new(coordinates: usize, classes: usize) -> Self {
        Self { weights: Adam::new(Mat::zeros(coordinates + 1, classes)) }
    }

    /// Takes a step on a batch, which has a column for each example. Returns the gradient of the
    /// loss by the batch.
    pub fn learn(
        &mut self,
        mut points: Mat<f32>,
        classes: &[usize],
        rate: f32,
        rng: &mut impl Rng,
    ) -> Mat<f32> {
        let width = points.nrows();
        let gains = normalise(&mut points);
        let scale = INPUT_LENGTH / (width as f32).sqrt() / (1.0 - DROPOUT);
        let limit = (256.0 * DROPOUT) as u8;
        let mut draws = vec![0u8; width * classes.len()];
        rng.fill(&mut draws[..]);
        let mask = |at: usize, example: usize| {
            if draws[example * width + at] < limit { 0.0 } else { scale }
        };
        let inputs = Mat::from_fn(width + 1, classes.len(), |at, example| {
            if at < width { mask(at, example) * points[(at, example)] } else { 1.0 }
        });

        let mut errors = product(self.weights.values.transpose(), inputs.as_ref());
        for (example, &class) in classes.iter().enumerate() {
            let errors = errors.col_as_slice_mut(example);
            softmax(errors, 1.0);
            errors[class] -= 1.0 - DOUBT;
            let doubt = DOUBT / errors.len() as f32;
            errors.iter_mut().for_each(|error| *error = (*error - doubt) / classes.len() as f32);
        }
        let mut slopes = product(self.weights.values.subrows(0, width), errors.as_ref());
        for example in 0..classes.len() {
            let slopes = slopes.col_as_slice_mut(example).iter_mut().enumerate();
            slopes.for_each(|(at, slope)| *slope *= mask(at, example));
        }
        self.weights.step(product(inputs.as_ref(), errors.transpose()).as_ref(), rate);
        unnormalise(&mut slopes, &points, &gains);
        slopes
    }
}

/// The mean over the columns of `term` of the entries of two matrices, for each row.
fn row_means(a: &Mat<f32>, b: &Mat<f32>, term: impl Fn(f32, f32) -> f32) -> Vec<f32> {
    let share = 1.0 / a.ncols() as f32;
    let mut means = vec![0.0; a.nrows()];
    for column in 0..a.ncols() {
        let pairs = a.col_as_slice(column).iter().zip(b.col_as_slice(column));
        means.iter_mut().zip(pairs).for_each(|(mean, (&a, &b))| *mean += share * term(a, b));
    }
    means
}

/// Applies `change` to each entry and its row's factor.
fn change_rows(matrix: &mut Mat<f32>, factors: &[f32], change: impl Fn(f32, f32) -> f32) {
    for column in 0..matrix.ncols() {
        let entries = matrix.col_as_slice_mut(column).iter_mut().zip(factors);
        entries.for_each(|(entry, &factor)| *entry = change(*entry, factor));
    }
}

fn centre(matrix: &mut Mat<f32>) {
    change_rows(matrix, &row_means(matrix, matrix, |entry, _| entry), |entry, mean| entry - mean);
}

/// Gives each row a mean of 0 and a variance of 1. Returns the factor on each.
fn normalise(points: &mut Mat<f32>) -> Vec<f32> {
    centre(points);
    let variances = row_means(points, points, |a, b| a * b).into_iter();
    let gains = Vec::from_iter(variances.map(|variance| 1.0 / (variance + MIN_VARIANCE).sqrt()));
    change_rows(points, &gains, |entry, gain| entry * gain);
    gains
}

/// Turns a gradient by the normalised points into one by the points as they were.
fn unnormalise(slopes: &mut Mat<f32>, normalised: &Mat<f32>, gains: &[f32]) {
    centre(slopes);
    let mut along = normalised.clone();
    change_rows(&mut along, &row_means(slopes, normalised, |a, b| a * b), |a, b| a * b);
    *slopes -= along;
    change_rows(slopes, gains, |slope, gain| slope * gain);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gradient_through_normalising_matches_finite_differences() {
        let points = faer::mat![[0.3, -1.0, 2.0, 0.9f32]];
        let weights = faer::mat![[1.0, 0.5, -2.0, 4.0f32]];
        let loss = |mut points: Mat<f32>| {
            normalise(&mut points);
            product(points.as_ref(), weights.transpose())[(0, 0)]
        };
        let mut normalised = points.clone();
        let gains = normalise(&mut normalised);
        let mut slopes = weights.clone();
        unnormalise(&mut slopes, &normalised, &gains);
        for example in 0..points.ncols() {
            let nudge = Mat::from_fn(1, 4, |_, it| if it == example { 0.01 } else { 0.0 });
            let measured = (loss(&points + &nudge) - loss(&points - &nudge)) / 0.02;
            assert!((measured - slopes[(0, example)]).abs() < 0.01, "{measured}, {slopes:?}");
        }
    }
}

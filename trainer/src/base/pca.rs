//! Principal component analysis.

use covarium_cluster::{Points, product, symmetric_eigen};
use faer::{Mat, MatRef};
use rayon::prelude::*;

/// A component with a smaller share of the first one's variance is only rounding.
const MIN_VARIANCE_SHARE: f64 = 1e-6;

/// The leading principal axes of rows that are already centred, as unit columns: at least one, and
/// at most `max`. They come from the scatter of the rows or of the columns, whichever are fewer.
pub fn principal_axes(rows: MatRef<f32>, max: usize) -> Option<Mat<f32>> {
    let is_wide = rows.nrows() < rows.ncols();
    let (values, vectors) =
        symmetric_eigen(scatter(if is_wide { rows.transpose() } else { rows }).as_ref())?;
    let real = values.iter().take_while(|&&value| value > MIN_VARIANCE_SHARE * values[0]).count();
    let leading = vectors.subcols(0, real.min(max).max(1)).map(|&value| value as f32);
    if !is_wide {
        return Some(leading);
    }
    let mut axes = Points::all_of(&product(leading.transpose(), rows).as_ref());
    axes.normalise();
    Some(axes.matrix().transpose().to_owned())
}

/// The mean of the rows' outer products.
pub fn scatter(rows: MatRef<f32>) -> Mat<f64> {
    const BAND: usize = 128;
    let bands: Vec<_> =
        rows.transpose().par_row_chunks(BAND).map(|band| product(band, rows)).collect();
    Mat::from_fn(rows.ncols(), rows.ncols(), |row, column| {
        f64::from(bands[row / BAND][(row % BAND, column)]) / rows.nrows() as f64
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_axes_of_a_flat_cloud_are_found_from_few_rows_or_many() {
        let long = [0.6, 0.0, 0.8, 0.0, 0.0];
        let short = [0.0, 1.0, 0.0, 0.0, 0.0];
        for count in [4, 40] {
            let sign = |row: usize, bit: usize| if row >> bit & 1 == 0 { 1.0 } else { -1.0 };
            let rows = Mat::from_fn(count, 5, |row, at| {
                3.0 * sign(row, 0) * long[at] + sign(row, 1) * short[at]
            });
            let axes = principal_axes(rows.as_ref(), 4).unwrap();
            assert_eq!(axes.ncols(), 2);
            for (axis, expected) in axes.col_iter().zip([long, short]) {
                let cosine: f32 = axis.iter().zip(expected).map(|(a, b)| a * b).sum();
                assert!((cosine.abs() - 1.0).abs() < 1e-5);
            }
        }
    }
}

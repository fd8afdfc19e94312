//! Cholesky factors and their inverses.

use super::{Matrix, NotPositiveDefinite};
use crate::base::slices::Slice;
use crate::kernels::float::{add_scaled, scale, sqrt};
use crate::kernels::vectorised;

/// Replaces a symmetric `A` by the upper triangular `R` with `A = R^T R`. Only the upper triangle
/// of `A` is read.
///
/// Even on an error, the result is an invertible factor. If `A` only just failed, it is the factor
/// of a nearby matrix.
pub fn cholesky(matrix: &mut Matrix) -> Result<(), NotPositiveDefinite> {
    let fallback = (matrix.trace() * f32::EPSILON * f32::EPSILON).max(f32::MIN_POSITIVE);
    let order = matrix.order();
    let mut result = Ok(());
    vectorised(
        #[inline(always)]
        || {
            for index in 0..order {
                let (above, rest) = matrix.values_mut().cut_mut(index * order);
                let (before, row) = rest.part_mut(..order).cut_mut(index);
                let mut sources = above.get(index..).unwrap_or_default();
                while let [first, ..] = sources {
                    add_scaled(row, -first, sources);
                    sources = sources.get(order..).unwrap_or_default();
                }
                before.fill(0.0);
                if !(f32::MIN_POSITIVE..=f32::MAX).contains(&row.at(0)) {
                    result = Err(NotPositiveDefinite);
                    row.fill(0.0);
                    row.put(0, fallback);
                }
                scale(row, 1.0 / sqrt(row.at(0)));
            }
        },
    );
    result
}

/// Inverts an upper triangular matrix in place.
pub fn invert_upper(matrix: &mut Matrix) {
    let order = matrix.order();
    // Row i of the inverse is (e_i - sum of R[i][k] times row k of the inverse) / R[i][i].
    for index in (0..order).rev() {
        for later in (index + 1..order).rev() {
            let (row, inverse) = matrix.two_rows(index, later);
            let factor = -core::mem::take(&mut row[later]);
            add_scaled(&mut row[later..], factor, &inverse[later..]);
        }
        let row = &mut matrix.row_mut(index)[index..];
        let diagonal = core::mem::replace(&mut row[0], 1.0);
        scale(row, 1.0 / diagonal);
    }
}

//! Gram-Schmidt orthonormalisation, repeated to undo its rounding errors.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rand::{Rng, RngExt};

use super::product::product;

/// Makes the columns orthonormal, and orthogonal to the orthonormal `basis`. A column that depends
/// linearly on the earlier ones is replaced by a random column.
pub fn orthonormalise(mut columns: Mat<f64>, basis: MatRef<f64>, rng: &mut impl Rng) -> Mat<f64> {
    for pass in 0..3 {
        let old_lengths = Vec::from_iter(columns.col_iter().map(|column| column.norm_l2()));
        project_out(columns.as_mut(), basis);
        let mut is_accurate = pass > 0;
        for (index, old_length) in old_lengths.into_iter().enumerate() {
            let (earlier, rest) = columns.split_at_col_mut(index);
            let mut column = rest.subcols_mut(0, 1);
            project_out(column.as_mut(), earlier.as_ref());
            if column.norm_l2() <= 1e-10 * old_length {
                for value in column.as_mut().col_mut(0).iter_mut() {
                    *value = rng.random_range(-1.0..1.0);
                }
                is_accurate = false;
            }
            let length = column.norm_l2();
            is_accurate &= length > 0.5 * old_length;
            column *= faer::Scale(length.recip());
        }
        if is_accurate {
            break;
        }
    }
    columns
}

/// Subtracts from `columns` their projection onto the orthonormal `basis`.
fn project_out(columns: MatMut<f64>, basis: MatRef<f64>) {
    let coefficients = product(basis.transpose(), columns.as_ref());
    matmul(columns, Accum::Add, basis, coefficients, -1.0, Par::Seq);
}

//! Eigenvectors of symmetric matrices.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::linalg::matmul::matmul;
use faer::{Accum, Col, Mat, MatRef, Par};
use rand::{Rng, RngExt};

use crate::Error;

/// Blocks of the Krylov space between restarts, and the most restarts.
const DEPTH: usize = 10;
const MOST_RESTARTS: usize = 60;
/// An eigenvector is found when its residual is this share of the largest eigenvalue.
const TOLERANCE: f64 = 2e-5;

/// The eigenvalues of a symmetric matrix from the largest down, and their vectors as columns. It
/// uses one thread, as the last bits of `faer`'s parallel solver depend on their number.
pub fn symmetric_eigen(matrix: MatRef<f64>) -> Option<(Col<f64>, Mat<f64>)> {
    let order = matrix.nrows();
    let (mut values, mut vectors) = (Col::zeros(order), Mat::zeros(order, order));
    let mut memory = MemBuffer::new(self_adjoint_evd_scratch::<f64>(
        order,
        ComputeEigenvectors::Yes,
        Par::Seq,
        Default::default(),
    ));
    let (ascending, columns) = (values.as_diagonal_mut(), vectors.as_mut());
    self_adjoint_evd(
        matrix,
        ascending,
        Some(columns),
        Par::Seq,
        MemStack::new(&mut memory),
        Default::default(),
    )
    .ok()?;
    Some((values.reverse_rows().to_owned(), vectors.reverse_cols().to_owned()))
}

/// The `count` largest eigenvalues, and their vectors as columns, of a symmetric matrix that
/// `times` multiplies by. It is a restarted block Krylov method, so it also finds eigenvalues that
/// repeat, as those of a graph in pieces do. After a bounded time it gives the best that it has.
pub(crate) fn leading(
    order: usize,
    count: usize,
    rng: &mut impl Rng,
    times: impl Fn(MatRef<f32>) -> Mat<f32>,
) -> Result<(Vec<f64>, Mat<f32>), Error> {
    let times = |columns: MatRef<f64>| {
        times(columns.map(|&value| value as f32).as_ref()).map(|&value| f64::from(value))
    };
    let block = (count + 6).min(order);
    let mut next = Mat::from_fn(order, block, |_, _| rng.random_range(-1.0..1.0));
    let size = (DEPTH * block).min(1000.max(3 * block)).min(order);
    let (mut basis, mut images) = (Mat::zeros(order, size), Mat::zeros(order, size));
    for restart in 1.. {
        for start in (0..size).step_by(block) {
            let width = block.min(size - start);
            let fresh =
                orthonormal(next.subcols(0, width).to_owned(), basis.subcols(0, start), rng);
            next = times(fresh.as_ref());
            basis.subcols_mut(start, width).copy_from(&fresh);
            images.subcols_mut(start, width).copy_from(&next);

            // Testing costs an eigendecomposition, so it is done twice between restarts.
            let used = start + width;
            if used < size && (restart > 1 || start / block != DEPTH / 2) {
                continue;
            }
            let (basis, images) = (basis.subcols(0, used), images.subcols(0, used));
            let (values, mixes) = symmetric_eigen(product(basis.transpose(), images).as_ref())
                .ok_or(Error::NoPositiveEigenvalue)?;
            let (vectors, their_images) =
                (product(basis, mixes.subcols(0, block)), product(images, mixes.subcols(0, block)));
            let is_found = |at: usize| {
                (their_images.col(at) - faer::Scale(values[at]) * vectors.col(at)).norm_l2()
                    <= TOLERANCE * values[0].abs()
            };
            if (0..count).all(is_found) || used == order || restart == MOST_RESTARTS {
                return Ok((
                    values.iter().take(count).copied().collect(),
                    vectors.subcols(0, count).map(|&value| value as f32),
                ));
            } else if used == size {
                next = vectors;
            }
        }
    }
    unreachable!("the restarts are bounded")
}

/// Columns that are orthonormal, and orthogonal to `basis`. A column that adds nothing new is
/// replaced by a random one.
pub(crate) fn orthonormal(
    mut columns: Mat<f64>,
    basis: MatRef<f64>,
    rng: &mut impl Rng,
) -> Mat<f64> {
    for pass in 0..3 {
        let lengths = Vec::from_iter(columns.col_iter().map(|column| column.norm_l2()));
        remove(columns.as_mut(), basis);
        let mut is_clean = pass > 0;
        for (index, before) in lengths.into_iter().enumerate() {
            let (earlier, rest) = columns.split_at_col_mut(index);
            let mut column = rest.subcols_mut(0, 1);
            remove(column.as_mut(), earlier.as_ref());
            if column.norm_l2() <= 1e-10 * before {
                column
                    .as_mut()
                    .col_mut(0)
                    .iter_mut()
                    .for_each(|value| *value = rng.random_range(-1.0..1.0));
                is_clean = false;
            }
            let length = column.norm_l2();
            is_clean &= length > 0.5 * before;
            column *= faer::Scale(length.recip());
        }
        if is_clean {
            break;
        }
    }
    columns
}

/// Takes out of `columns` what lies along the orthonormal `basis`.
fn remove(columns: faer::MatMut<f64>, basis: MatRef<f64>) {
    let along = product(basis.transpose(), columns.as_ref());
    matmul(columns, Accum::Add, basis, along, -1.0, Par::Seq);
}

/// On one thread, as the last bits of a parallel product depend on their number.
pub fn product<T: faer::traits::RealField>(left: MatRef<T>, right: MatRef<T>) -> Mat<T> {
    let mut result = Mat::zeros(left.nrows(), right.ncols());
    matmul(
        &mut result,
        Accum::Replace,
        left,
        right,
        faer::traits::math_utils::one::<T>(),
        Par::Seq,
    );
    result
}

//! All the eigenvalues and eigenvectors of a dense symmetric matrix.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::{Col, Mat, MatRef, Par};

/// The eigenvalues of a symmetric matrix from the largest down, and their eigenvectors as columns,
/// or `None` if the solver does not converge.
///
/// It uses one thread, because the last bits of `faer`'s parallel solver depend on the number of
/// threads.
pub fn symmetric_eigen(matrix: MatRef<f64>) -> Option<(Col<f64>, Mat<f64>)> {
    let order = matrix.nrows();
    let mut values = Col::zeros(order);
    let mut vectors = Mat::zeros(order, order);
    let scratch = self_adjoint_evd_scratch::<f64>(
        order,
        ComputeEigenvectors::Yes,
        Par::Seq,
        Default::default(),
    );
    self_adjoint_evd(
        matrix,
        values.as_diagonal_mut(),
        Some(vectors.as_mut()),
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    )
    .ok()?;
    Some((values.reverse_rows().to_owned(), vectors.reverse_cols().to_owned()))
}

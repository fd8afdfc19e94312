//! Kernels, kernel approximations and clustering on plain matrices.
//!
//! Points are the rows of a matrix. Results depend on the seed and not on the number of threads.

mod kernel;
mod kmeans;
mod nystrom;

pub use kernel::Kernel;
pub use kmeans::{Clustering, kmeans, squared_distances};
pub use nystrom::{nystrom_basis, symmetric_eigen};

/// The input cannot be worked on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("there are no points, or no clusters were asked for")]
    Empty,
    #[error("row {row}, column {column} is not a finite number")]
    NotFinite { row: usize, column: usize },
    #[error("the kernel matrix has no positive eigenvalue")]
    NoPositiveEigenvalue,
}

fn check(points: faer::MatRef<f32>) -> Result<(), Error> {
    if points.nrows() == 0 {
        return Err(Error::Empty);
    }
    for (row, point) in points.row_iter().enumerate() {
        if let Some(column) = point.iter().position(|value| !value.is_finite()) {
            return Err(Error::NotFinite { row, column });
        }
    }
    Ok(())
}

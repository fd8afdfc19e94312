//! Arithmetic that knows nothing of points or clusters: vector loops, elementary functions, matrix
//! products, eigensolvers and the assignment problem.
//!
//! No result here may depend on the number of threads. A new sum over two vectors, such as a new
//! kernel needs, is a `term` in `simd`.

pub mod assignment;
pub mod eigen;
pub mod elementary;
pub mod krylov;
pub mod orthonormal;
pub mod product;
pub mod simd;

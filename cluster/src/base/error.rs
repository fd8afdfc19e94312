//! Why points could not be clustered.

use super::limits::{MAX_CLUSTERS, MAX_MAGNITUDE};

const MB: f64 = (1 << 20) as f64;

/// Why the points, the options or the saved bytes were refused. Rows and columns count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum Error {
    #[error("there are no points")]
    Empty,
    #[error("the number of clusters must be from 1 to {MAX_CLUSTERS}, and not {0}")]
    ClusterCount(usize),
    #[error("cannot make {clusters} clusters of {points} points")]
    TooFewPoints { clusters: usize, points: usize },
    #[error("row {row}, column {column} is not a finite number within ±{MAX_MAGNITUDE:e}")]
    NotFinite { row: usize, column: usize },
    #[error(
        "row {row}, column {column} is negative, but the chi-square and intersection kernels take only histograms"
    )]
    Negative { row: usize, column: usize },
    #[error("{0}")]
    Option(&'static str),
    #[error("the method needs {:.3} MB of memory and the limit is {:.3} MB; {advice}", *.needed as f64 / MB, *.allowed as f64 / MB)]
    Memory { needed: usize, allowed: usize, advice: &'static str },
    #[error(
        "this method takes up to {most} points and there are {points}; the Nyström methods take any number"
    )]
    TooManyPoints { points: usize, most: usize },
    #[error("the polynomial kernel's values overflow: raise its sigma, or lower its degree")]
    Overflow,
    #[error("the kernel matrix has no positive eigenvalue")]
    NoPositiveEigenvalue,
    #[error("the points have {given} columns and the clustering was fitted to {fitted}")]
    Width { fitted: usize, given: usize },
    #[error("this is not a saved clustering, or it is damaged")]
    Damaged,
    #[error("the clustering was saved by a newer version of Covarium")]
    NewerVersion,
}

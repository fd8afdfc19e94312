//! The textbook definitions, in `f64`.

use covarium_cluster::{KMeans, Kernel, Options, Points, Rows, kmeans};
use faer::{Mat, Side};

pub const KERNELS: [Kernel; 5] = [
    Kernel::Linear,
    Kernel::Polynomial { sigma: 9.0, degree: 3 },
    Kernel::Gaussian { sigma: 3.0 },
    Kernel::ChiSquare,
    Kernel::Intersection,
];

/// The kernel matrix, straight from the kernel's formula.
pub fn gram(points: &Points, kernel: Kernel) -> Mat<f64> {
    Mat::from_fn(points.count(), points.count(), |i, j| {
        kernel.between(points.matrix().row(i), points.matrix().row(j))
    })
}

/// Asserts that each point is nearest to its own cluster's weighted mean, and returns the
/// objective.
pub fn assert_fixed_point(gram: &Mat<f64>, labels: &[u32], weights: &[f32]) -> f64 {
    let k = *labels.iter().max().unwrap() as usize + 1;
    let mut totals = vec![0.0; k];
    for (&label, &weight) in labels.iter().zip(weights) {
        totals[label as usize] += f64::from(weight);
    }
    let shares = Mat::from_fn(labels.len(), k, |row, cluster| {
        if labels[row] as usize == cluster {
            f64::from(weights[row]) / totals[cluster]
        } else {
            0.0
        }
    });
    let point_by_mean = gram * &shares;
    let mean_by_mean = shares.transpose() * &point_by_mean;
    let cost = |(row, &label): (usize, &u32)| {
        let distance = |cluster: usize| {
            gram[(row, row)] - 2.0 * point_by_mean[(row, cluster)]
                + mean_by_mean[(cluster, cluster)]
        };
        assert!(
            (0..k).all(|other| distance(label as usize) <= distance(other) * 1.001 + 1e-9),
            "row {row}"
        );
        f64::from(weights[row]) * distance(label as usize)
    };
    labels.iter().enumerate().map(cost).sum()
}

/// k-means on the rows of a matrix's leading eigenvectors, each times a function of its eigenvalue.
pub fn kmeans_on_eigenvectors(
    matrix: Mat<f64>,
    k: usize,
    scale: fn(f64) -> f64,
    normalises: bool,
) -> KMeans {
    let eigen = matrix.self_adjoint_eigen(Side::Lower).unwrap();
    let last = matrix.nrows() - 1;
    let features = Mat::from_fn(last + 1, k, |row, column| {
        (eigen.U()[(row, last - column)] * scale(eigen.S()[last - column])) as f32
    });
    let mut features = Points::all_of(&features.as_ref());
    if normalises {
        features.normalise();
    }
    kmeans(&features, k, &Options::default()).unwrap()
}

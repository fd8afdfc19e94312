//! Results against the textbook's sums.

use covarium_cluster::*;
use faer::{Mat, Side};

use crate::shapes::{blobs, by};

pub const KERNELS: [Kernel; 5] = [
    Kernel::Linear,
    Kernel::Polynomial { sigma: 9.0, degree: 3 },
    Kernel::Gaussian { sigma: 3.0 },
    Kernel::ChiSquare,
    Kernel::Intersection,
];

pub fn gram(points: &Points, kernel: Kernel) -> Mat<f64> {
    Mat::from_fn(points.count(), points.count(), |i, j| {
        kernel.between(points.matrix().row(i), points.matrix().row(j))
    })
}

/// Requires that each point be nearest to its own cluster's mean, and gives the objective.
fn check_fixed_point(gram: &Mat<f64>, labels: &[u32], weights: &[f32]) -> f64 {
    let k = *labels.iter().max().unwrap() as usize + 1;
    let total = |cluster| {
        labels
            .iter()
            .zip(weights)
            .filter(|(label, _)| **label as usize == cluster)
            .map(|(_, &weight)| f64::from(weight))
            .sum()
    };
    let totals: Vec<f64> = (0..k).map(total).collect();
    let shares = Mat::from_fn(labels.len(), k, |row, cluster| {
        if labels[row] as usize == cluster {
            f64::from(weights[row]) / totals[cluster]
        } else {
            0.0
        }
    });
    let products = gram * &shares;
    let squares = shares.transpose() * &products;
    let of_row = |(row, &label): (usize, &u32)| {
        let distance = |cluster: usize| {
            gram[(row, row)] - 2.0 * products[(row, cluster)] + squares[(cluster, cluster)]
        };
        assert!(
            (0..k).all(|other| distance(label as usize) <= distance(other) * 1.001 + 1e-9),
            "row {row}"
        );
        f64::from(weights[row]) * distance(label as usize)
    };
    labels.iter().enumerate().map(of_row).sum()
}

fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-3 * expected.abs(), "{found} against {expected}");
}

#[test]
fn k_means_ends_at_a_fixed_point_with_every_kind_of_bound() {
    // Narrow, wide, and wide with no room for a bound on each centre.
    for (width, memory) in [(3, usize::MAX), (40, usize::MAX), (40, 0)] {
        let (points, _) = blobs(1500, 5, width, 1.5);
        let options = Options { tolerance: Some(0.0), memory, ..Options::one_start(1) };
        for found in [
            kmeans(&points, 23, &options).unwrap(),
            kmeans(&points.matrix(), 23, &options).unwrap(),
        ] {
            assert!(found.rounds > 10 && found.centres.count() == 23);
            assert_close(
                found.objective,
                check_fixed_point(&gram(&points, Kernel::Linear), &found.labels, &[1.0; 1500]),
            );
        }
    }
}

#[test]
fn weighted_kernel_k_means_ends_at_a_fixed_point_whole_and_in_blocks() {
    use KernelChoice::*;
    let ((points, _), weights) =
        (blobs(600, 4, 6, 0.9), Vec::from_iter((0..600).map(|row| 0.2 + (row % 7) as f32)));
    for (kernel, choice) in KERNELS.into_iter().zip([
        Linear,
        Polynomial { degree: 3 },
        Gaussian,
        ChiSquare,
        Intersection,
    ]) {
        let sigma = if let Kernel::Gaussian { sigma } | Kernel::Polynomial { sigma, .. } = kernel {
            Some(sigma)
        } else {
            None
        };
        let options = Options {
            kernel: Some(choice),
            sigma,
            weights: Some(weights.clone()),
            starts: Some(1),
            ..by(Method::KernelKMeans)
        };
        let (whole, in_blocks) = (
            fit(&points, 7, &options).unwrap(),
            fit(&points, 7, &Options { memory: 1000, ..options }).unwrap(),
        );
        let gram = gram(&points, kernel);
        assert_close(whole.objective, check_fixed_point(&gram, &whole.labels, &weights));
        assert_eq!(whole.labels, in_blocks.labels, "{kernel:?}");
    }
}

#[test]
fn the_approximate_methods_come_within_a_point_of_the_exact_one() {
    let (points, classes) = blobs(1500, 5, 10, 1.2);
    let exact = fit(&points, 5, &by(Method::KernelKMeans)).unwrap();
    let kernel = Kernel::Gaussian { sigma: exact.sigma.unwrap() };
    assert_close(
        kernel_objective(&points, &exact.labels, kernel).unwrap(),
        check_fixed_point(&gram(&points, kernel), &exact.labels, &[1.0; 1500]),
    );
    for method in [Method::Nystrom, Method::Fourier] {
        let loss = |samples| {
            accuracy(&exact.labels, &classes)
                - accuracy(
                    &fit(&points, 5, &Options { samples: Some(samples), ..by(method) })
                        .unwrap()
                        .labels,
                    &classes,
                )
        };
        assert!(
            loss(3) > 0.05 && loss(1000).abs() < 0.01,
            "{method:?}: {}, {}",
            loss(3),
            loss(1000)
        );
    }
}

/// k-means on the rows of a matrix's leading eigenvectors, each times a function of its eigenvalue.
fn on_eigenvectors(matrix: Mat<f64>, k: usize, scale: fn(f64) -> f64, normalises: bool) -> KMeans {
    let (eigen, last) = (matrix.self_adjoint_eigen(Side::Lower).unwrap(), matrix.nrows() - 1);
    let features = Mat::from_fn(last + 1, k, |row, column| {
        (eigen.U()[(row, last - column)] * scale(eigen.S()[last - column])) as f32
    });
    let mut features = Points::all_of(&features.as_ref());
    if normalises {
        features.normalise();
    }
    kmeans(&features, k, &Options::default()).unwrap()
}

#[test]
fn spectral_clustering_and_kernel_pca_agree_with_a_dense_eigensolver() {
    let (points, _) = blobs(400, 4, 6, 0.8);
    let gram = gram(&points, Kernel::Gaussian { sigma: 3.0 });
    let means = Vec::from_iter(gram.row_iter().map(|row| row.sum() / 400.0));
    let normalised = Mat::from_fn(400, 400, |i, j| gram[(i, j)] / (means[i] * means[j]).sqrt());
    let centred =
        Mat::from_fn(400, 400, |i, j| gram[(i, j)] - means[i] - means[j] + gram.sum() / 160_000.0);
    let (spectral, principal) = (
        on_eigenvectors(normalised, 4, |_| 1.0, true),
        on_eigenvectors(centred, 4, f64::sqrt, false),
    );
    for (method, expected) in [
        (Method::Spectral, &spectral),
        (Method::NystromSpectral, &spectral),
        (Method::KernelPca, &principal),
    ] {
        let found = fit(&points, 4, &Options { sigma: Some(3.0), ..by(method) }).unwrap();
        assert!(accuracy(&found.labels, &expected.labels) > 0.99, "{method:?}");
    }
}

#[test]
fn the_metrics_are_those_worked_by_hand() {
    let (clusters, classes) = ([7, 7, 7, 7, 7, 2, 2], [0, 0, 0, 1, 1, 0, 0]);
    // Giving cluster 7 its commonest class would leave only three right.
    assert_eq!(accuracy(&clusters, &classes), 4.0 / 7.0);
    assert_eq!(accuracy(&[0, 1, 2, 3], &[5, 5, 6, 6]), 0.5);
    // One bit shared, over entropies of two bits and one.
    assert_close(normalised_mutual_information(&[0, 1, 2, 3], &[5, 5, 6, 6]), 2.0 / 3.0);
    assert!(normalised_mutual_information(&[0, 0, 1, 1], &[0, 1, 0, 1]) < 1e-12);
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let (points, _) = blobs(2500, 5, 30, 1.5);
    for method in Method::ALL {
        let options = Options { samples: Some(60), starts: Some(1), ..by(method) };
        let options =
            if options.check().is_ok() { options } else { Options { samples: None, ..options } };
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| fit(&points, 6, &options).unwrap().clustering.to_bytes())
        });
        assert!(one == three, "{method:?}");
    }
}

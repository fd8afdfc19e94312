//! The methods' results against their textbook definitions.

use covarium_cluster::*;
use faer::Mat;

use crate::fixtures::{blobs, using};
use crate::oracle::{KERNELS, assert_fixed_point, gram, kmeans_on_eigenvectors};

fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-3 * expected.abs(), "{found} against {expected}");
}

#[test]
fn k_means_ends_at_a_fixed_point_with_every_kind_of_bound() {
    // Few columns, many columns, and many columns with no memory for a bound on each centre.
    for (width, memory) in [(3, usize::MAX), (40, usize::MAX), (40, 0)] {
        let (points, _) = blobs(1500, 5, width, 1.5);
        let gram = gram(&points, Kernel::Linear);
        let options = Options { tolerance: Some(0.0), memory, ..Options::one_start(1) };
        for source in [&points as &dyn Rows, &points.matrix()] {
            let result = kmeans(source, 23, &options).unwrap();
            assert!(result.rounds > 10 && result.centres.count() == 23);
            assert_close(result.objective, assert_fixed_point(&gram, &result.labels, &[1.0; 1500]));
        }
    }
}

#[test]
fn weighted_kernel_k_means_ends_at_a_fixed_point_whole_and_in_blocks() {
    use KernelChoice::*;
    let (points, _) = blobs(600, 4, 6, 0.9);
    let weights = Vec::from_iter((0..600).map(|row| 0.2 + (row % 7) as f32));
    let choices = [Linear, Polynomial { degree: 3 }, Gaussian, ChiSquare, Intersection];
    for (kernel, choice) in KERNELS.into_iter().zip(choices) {
        let sigma = match kernel {
            Kernel::Gaussian { sigma } | Kernel::Polynomial { sigma, .. } => Some(sigma),
            _ => None,
        };
        let options = Options {
            kernel: Some(choice),
            sigma,
            weights: Some(weights.clone()),
            starts: Some(1),
            ..using(Method::KernelKMeans)
        };
        let whole = fit(&points, 7, &options).unwrap();
        let in_blocks = fit(&points, 7, &Options { memory: 1000, ..options }).unwrap();
        let gram = gram(&points, kernel);
        assert_close(whole.objective, assert_fixed_point(&gram, &whole.labels, &weights));
        assert_eq!(whole.labels, in_blocks.labels, "{kernel:?}");
    }
}

#[test]
fn the_approximate_methods_come_within_one_percent_of_the_exact_accuracy() {
    let (points, classes) = blobs(1500, 5, 10, 1.2);
    let exact = fit(&points, 5, &using(Method::KernelKMeans)).unwrap();
    let kernel = Kernel::Gaussian { sigma: exact.sigma.unwrap() };
    assert_close(
        kernel_objective(&points, &exact.labels, kernel).unwrap(),
        assert_fixed_point(&gram(&points, kernel), &exact.labels, &[1.0; 1500]),
    );
    for method in [Method::Nystrom, Method::Fourier] {
        let [loss_with_few, loss_with_many] = [3, 1000].map(|samples| {
            let options = Options { samples: Some(samples), ..using(method) };
            let labels = fit(&points, 5, &options).unwrap().labels;
            accuracy(&exact.labels, &classes) - accuracy(&labels, &classes)
        });
        assert!(loss_with_few > 0.05, "{method:?}: {loss_with_few}");
        assert!(loss_with_many.abs() < 0.01, "{method:?}: {loss_with_many}");
    }
}

#[test]
fn spectral_clustering_and_kernel_pca_agree_with_a_dense_eigensolver() {
    let (points, _) = blobs(400, 4, 6, 0.8);
    let gram = gram(&points, Kernel::Gaussian { sigma: 3.0 });
    let means = Vec::from_iter(gram.row_iter().map(|row| row.sum() / 400.0));
    let grand_mean = gram.sum() / 160_000.0;
    let normalised = Mat::from_fn(400, 400, |i, j| gram[(i, j)] / (means[i] * means[j]).sqrt());
    let centred = Mat::from_fn(400, 400, |i, j| gram[(i, j)] - means[i] - means[j] + grand_mean);
    let spectral = kmeans_on_eigenvectors(normalised, 4, |_| 1.0, true);
    let pca = kmeans_on_eigenvectors(centred, 4, f64::sqrt, false);
    for (method, expected) in [
        (Method::Spectral, &spectral),
        (Method::NystromSpectral, &spectral),
        (Method::KernelPca, &pca),
    ] {
        let result = fit(&points, 4, &Options { sigma: Some(3.0), ..using(method) }).unwrap();
        assert!(accuracy(&result.labels, &expected.labels) > 0.99, "{method:?}");
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let (points, _) = blobs(2500, 5, 30, 1.5);
    for method in Method::ALL {
        let options = Options { samples: Some(60), starts: Some(1), ..using(method) };
        let options =
            if options.check().is_ok() { options } else { Options { samples: None, ..options } };
        let [on_one, on_three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| fit(&points, 6, &options).unwrap().clustering.to_bytes())
        });
        assert!(on_one == on_three, "{method:?}");
    }
}

//! The methods on clusters of known shapes and sizes.

use covarium_cluster::{Method, Options, Points, Rows, accuracy, fit, suggest_count};

use crate::fixtures::{blobs, fit_accuracy, moons, rings, using};

#[test]
fn rings_and_moons_are_separated_where_k_means_fails() {
    for shape in [rings(600), moons(600)] {
        assert!(fit_accuracy(&shape, 2, &using(Method::KMeans)) < 0.8);
        for options in [
            Options::default(),
            using(Method::Spectral),
            using(Method::NystromSpectral),
            using(Method::KernelLearning),
            using(Method::Diffusion),
        ] {
            assert_eq!(fit_accuracy(&shape, 2, &options), 1.0, "{:?}", options.method);
        }
    }
    for method in [Method::KernelKMeans, Method::Nystrom, Method::Fourier] {
        assert_eq!(fit_accuracy(&rings(600), 2, &using(method)), 1.0, "{method:?}");
    }
    let pca = Options { components: Some(4), sigma: Some(0.35), ..using(Method::KernelPca) };
    assert_eq!(fit_accuracy(&rings(600), 2, &pca), 1.0);
}

#[test]
fn small_clusters_beside_a_large_one_are_found_by_default() {
    let (all, classes) = blobs(1500, 3, 8, 0.15);
    let kept = Vec::from_iter((0..1500).filter(|row| row / 3 < [500, 50, 10][row % 3]));
    let uneven = (Points::gather(&all, &kept), kept.iter().map(|&row| classes[row]).collect());
    assert_eq!(fit_accuracy(&uneven, 3, &Options::default()), 1.0);
}

#[test]
fn shapes_of_many_points_are_separated_from_a_subset() {
    assert_eq!(fit_accuracy(&moons(20_000), 2, &Options::default()), 1.0);
    assert_eq!(fit_accuracy(&rings(20_000), 2, &using(Method::NystromSpectral)), 1.0);
}

#[test]
fn kernel_learning_finds_the_rings_that_a_badly_set_gaussian_misses() {
    for sigma in [0.002, 20.0] {
        let options = Options { sigma: Some(sigma), ..using(Method::KernelKMeans) };
        assert!(fit_accuracy(&rings(600), 2, &options) < 0.8);
    }
    assert_eq!(fit_accuracy(&rings(600), 2, &using(Method::KernelLearning)), 1.0);
}

#[test]
fn kernel_learning_keeps_the_sizes_within_the_balance() {
    // Moving the second of four blobs onto the first leaves three, of which one is twice as large.
    let (mut points, _) = blobs(400, 4, 6, 0.2);
    let first = points.row(0).to_vec();
    for (row, step) in points.rows_mut().skip(1).step_by(4).zip(0..) {
        row.iter_mut().zip(&first).for_each(|(value, start)| *value = start + 0.002 * step as f32);
    }
    for balance in [1, 7, 60] {
        let options = Options { balance: Some(balance), ..using(Method::KernelLearning) };
        let labels = fit(&points, 3, &options).unwrap().labels;
        let sizes =
            [0, 1, 2].map(|cluster| labels.iter().filter(|&&label| label == cluster).count());
        assert!(sizes[0] - sizes[2] <= balance, "{sizes:?}");
    }
}

#[test]
fn bursts_of_near_duplicates_do_not_hide_their_clusters_from_the_diffusion_method() {
    let (scenes, classes) = blobs(90, 3, 20, 0.5);
    let mut frames = Points::gather(&scenes, &Vec::from_iter((0..1800).map(|frame| frame / 20)));
    for (index, value) in frames.values.iter_mut().enumerate() {
        *value += 0.01 * (index as f32 * 1.7).sin();
    }
    let classes = Vec::from_iter((0..1800).map(|frame| classes[frame / 20]));
    assert_eq!(fit_accuracy(&(frames, classes), 3, &using(Method::Diffusion)), 1.0);
}

#[test]
fn the_suggested_count_is_the_true_one() {
    for ((points, _), count) in
        [(blobs(600, 3, 8, 0.3), 3), (blobs(5000, 9, 16, 0.4), 9), (rings(800), 2), (moons(800), 2)]
    {
        let suggestion = suggest_count(&points, &Options::default()).unwrap();
        assert_eq!(suggestion.count, count, "{} points", points.count());
    }
}

#[test]
fn standardising_undoes_the_unit_of_a_column() {
    let (mut points, classes) = blobs(300, 3, 8, 0.2);
    points.rows_mut().zip(0..).for_each(|(row, index)| row[0] = 1e4 * (index % 17) as f32);
    let unscaled = fit(&points, 3, &using(Method::KMeans)).unwrap();
    assert!(accuracy(&unscaled.labels, &classes) < 0.5);
    let scaled = fit(&points, 3, &Options { standardises: true, ..using(Method::KMeans) }).unwrap();
    assert_eq!(accuracy(&scaled.labels, &classes), 1.0);
    assert_eq!(scaled.clustering.assign(&points).unwrap(), scaled.labels);
}

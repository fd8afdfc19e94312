//! Degenerate, badly scaled and invalid input.

use covarium_cluster::*;

use crate::fixtures::{blobs, fit_accuracy, moons, using};

/// The options for each method, and for the default.
fn every_method() -> impl Iterator<Item = Options> {
    Method::ALL.into_iter().map(using).chain([Options::default()])
}

#[test]
fn more_clusters_than_distinct_points_gives_one_cluster_for_each() {
    for distinct in [1, 3] {
        let value = |index: u32| (index / 30 % distinct * (1 + index % 30)) as f32 / 7.0 + 0.1;
        let points = Points::new((0..900).map(value).collect(), 30);
        let classes = Vec::from_iter((0..30).map(|row| row % distinct));
        for options in
            every_method().filter(|options| options.method != Some(Method::KernelLearning))
        {
            let result = fit(&points, 7, &options).unwrap();
            assert_eq!(result.clustering.count(), distinct as usize, "{:?}", options.method);
            assert_eq!(accuracy(&result.labels, &classes), 1.0, "{:?}", options.method);
        }
    }
    let error = fit(&blobs(5, 2, 3, 0.1).0, 6, &Options::default()).unwrap_err();
    assert_eq!(error, Error::TooFewPoints { clusters: 6, points: 5 });
}

#[test]
fn tiny_sets_get_an_answer() {
    for (count, k) in [(1, 1), (2, 2), (3, 1), (5, 2), (9, 9)] {
        for options in every_method() {
            let result = fit(&blobs(count, 2, 2, 0.1).0, k, &options).unwrap();
            assert_eq!(result.labels.len(), count as usize, "{:?}", options.method);
            assert_eq!(result.clustering.count(), k, "{:?}", options.method);
        }
    }
}

#[test]
fn the_error_gives_the_row_and_column_of_a_bad_value() {
    let (mut points, _) = blobs(700, 2, 3, 0.1);
    points.values[3 * 600 + 1] = -1.0;
    let histograms = Options { kernel: Some(KernelChoice::ChiSquare), ..Options::default() };
    assert_eq!(fit(&points, 2, &histograms).unwrap_err(), Error::Negative { row: 600, column: 1 });
    for bad_value in [f32::NAN, f32::INFINITY, 1e30] {
        points.values[3 * 600 + 1] = bad_value;
        for options in every_method() {
            let error = fit(&points, 2, &options).unwrap_err();
            assert_eq!(error, Error::NotFinite { row: 600, column: 1 });
        }
    }
}

#[test]
fn an_isolated_point_does_not_take_a_cluster() {
    let mut shape = moons(600);
    shape.0.values.extend([40.0, 40.0]);
    for options in [
        Options::default(),
        using(Method::Spectral),
        using(Method::NystromSpectral),
        using(Method::KernelLearning),
    ] {
        assert!(fit_accuracy(&shape, 2, &options) > 0.99, "{:?}", options.method);
    }
}

#[test]
fn points_far_from_the_origin_lose_no_accuracy() {
    let (mut points, classes) = blobs(300, 3, 8, 0.2);
    points.values.iter_mut().for_each(|value| *value += 1e5);
    for options in every_method() {
        let labels = fit(&points, 3, &options).unwrap().clustering.assign(&points).unwrap();
        assert_eq!(accuracy(&labels, &classes), 1.0, "{:?}", options.method);
    }
}

#[test]
fn too_many_points_are_refused_by_quadratic_methods_and_a_kernel_alone_chooses_nystrom() {
    let (points, classes) = blobs(60_000, 3, 4, 0.9);
    let error = |method| fit(&points, 3, &using(method)).unwrap_err();
    assert!(matches!(error(Method::Spectral), Error::Memory { needed: 14_400_000_000, .. }));
    assert!(matches!(error(Method::KernelLearning), Error::TooManyPoints { .. }));

    let options =
        Options { kernel: Some(KernelChoice::Gaussian), memory: 8 << 20, ..Options::default() };
    let with_kernel = fit(&points, 3, &options).unwrap();
    let plain = fit(&points, 3, &using(Method::KMeans)).unwrap();
    assert_eq!(with_kernel.method, Method::Nystrom);
    assert!(accuracy(&with_kernel.labels, &classes) > accuracy(&plain.labels, &classes) - 0.02);
}

#[test]
fn an_outlier_does_not_hide_the_gaps_between_other_clusters() {
    let (mut points, mut classes) = blobs(240, 3, 8, 0.1);
    points.values[0] = 9_999_999.0;
    classes[0] = 3;
    let with_outlier = (points, classes);
    for options in [Options::default(), using(Method::KMeans)] {
        assert!(fit_accuracy(&with_outlier, 4, &options) > 0.99, "{:?}", options.method);
    }
}

#[test]
fn two_distant_families_of_clusters_do_not_hide_the_gaps_within_them() {
    let (mut points, _) = blobs(240, 3, 8, 0.1);
    points.values.extend(points.values.clone().iter().map(|value| value + 1e5));
    let families = (points, Vec::from_iter((0..480).map(|row| row % 3 + row / 240 * 3)));
    for options in [Options::default(), using(Method::KMeans)] {
        assert_eq!(fit_accuracy(&families, 6, &options), 1.0, "{:?}", options.method);
    }
    for seed in 0..4 {
        let labels = fit(&families.0, 2, &Options { seed, ..Options::default() }).unwrap().labels;
        assert!(labels[..240] == [0; 240] && labels[240..] == [1; 240]);
    }
}

#[test]
fn a_new_point_far_outside_goes_to_the_nearest_cluster() {
    let result = fit(&moons(600).0, 2, &using(Method::Spectral)).unwrap();
    let outside = Points::new(vec![-4.0, 0.5, 5.0, 0.0], 2);
    assert_eq!(result.clustering.assign(&outside).unwrap(), result.labels[..2]);
}

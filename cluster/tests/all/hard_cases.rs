//! What goes wrong in other tools.

use covarium_cluster::*;

use crate::shapes::{blobs, by, moons};

fn every_way() -> impl Iterator<Item = Options> {
    Method::ALL.into_iter().map(by).chain([Options::default()])
}

#[test]
fn more_clusters_than_distinct_points_gives_one_for_each() {
    for distinct in [1, 3] {
        let points = Points::new(
            (0..900).map(|at| (at / 30 % distinct * (1 + at % 30)) as f32 / 7.0 + 0.1).collect(),
            30,
        );
        let classes = Vec::from_iter((0..30).map(|row| row % distinct));
        for options in every_way().filter(|options| options.method != Some(Method::KernelLearning))
        {
            let found = fit(&points, 7, &options).unwrap();
            assert_eq!(
                (found.clustering.count(), accuracy(&found.labels, &classes)),
                (distinct as usize, 1.0),
                "{:?}",
                options.method
            );
        }
    }
    assert_eq!(
        fit(&blobs(5, 2, 3, 0.1).0, 6, &Options::default()).unwrap_err(),
        Error::TooFewPoints { clusters: 6, points: 5 }
    );
}

#[test]
fn tiny_sets_get_an_answer() {
    for (count, k) in [(1, 1), (2, 2), (3, 1), (5, 2), (9, 9)] {
        for options in every_way() {
            let found = fit(&blobs(count, 2, 2, 0.1).0, k, &options).unwrap();
            assert_eq!(
                (found.labels.len(), found.clustering.count()),
                (count as usize, k),
                "{:?}",
                options.method
            );
        }
    }
}

#[test]
fn no_cluster_stays_empty_while_a_point_could_fill_it() {
    // The sample that the start comes from has next to none of the rare points.
    let mut points = Points::new(vec![1.0; 200_000], 1);
    (1..10).for_each(|rare| points.values[rare * 19_999] = 1.0 + rare as f32);
    let found =
        kmeans(&points.matrix(), 10, &Options { memory: 4000, ..Options::default() }).unwrap();
    assert!(found.centres.count() == 10 && found.objective < 1e-6);
}

#[test]
fn a_bad_value_is_named() {
    let (mut points, _) = blobs(700, 2, 3, 0.1);
    points.values[3 * 600 + 1] = -1.0;
    let histograms = Options { kernel: Some(KernelChoice::ChiSquare), ..Options::default() };
    assert_eq!(fit(&points, 2, &histograms).unwrap_err(), Error::Negative { row: 600, column: 1 });
    for bad in [f32::NAN, f32::INFINITY, 1e30] {
        points.values[3 * 600 + 1] = bad;
        every_way().for_each(|options| {
            assert_eq!(
                fit(&points, 2, &options).unwrap_err(),
                Error::NotFinite { row: 600, column: 1 }
            )
        });
    }
}

#[test]
fn an_isolated_point_does_not_take_a_cluster() {
    let (mut points, classes) = moons(600);
    points.values.extend([40.0, 40.0]);
    for options in [
        Options::default(),
        by(Method::Spectral),
        by(Method::NystromSpectral),
        by(Method::KernelLearning),
    ] {
        assert!(
            accuracy(&fit(&points, 2, &options).unwrap().labels, &classes) > 0.99,
            "{:?}",
            options.method
        );
    }
}

#[test]
fn points_far_from_the_origin_lose_nothing() {
    let (mut points, classes) = blobs(300, 3, 8, 0.2);
    points.values.iter_mut().for_each(|value| *value += 1e5);
    for options in every_way() {
        let found = fit(&points, 3, &options).unwrap();
        assert_eq!(
            accuracy(&found.clustering.assign(&points).unwrap(), &classes),
            1.0,
            "{:?}",
            options.method
        );
    }
}

#[test]
fn a_dense_matrix_is_refused_before_it_is_made_and_a_kernel_alone_needs_none() {
    let (points, classes) = blobs(60_000, 3, 4, 0.9);
    assert!(matches!(
        fit(&points, 3, &by(Method::Spectral)),
        Err(Error::Memory { needed: 14_400_000_000, .. })
    ));
    assert!(matches!(
        fit(&points, 3, &by(Method::KernelLearning)),
        Err(Error::TooManyPoints { .. })
    ));
    let (found, plain) = (
        fit(
            &points,
            3,
            &Options {
                kernel: Some(KernelChoice::Gaussian),
                memory: 8 << 20,
                ..Options::default()
            },
        )
        .unwrap(),
        fit(&points, 3, &by(Method::KMeans)).unwrap(),
    );
    assert!(
        found.method == Method::Nystrom
            && accuracy(&found.labels, &classes) > accuracy(&plain.labels, &classes) - 0.02
    );
}

#[test]
fn saved_bytes_are_checked() {
    let (points, _) = blobs(40, 2, 3, 0.1);
    let bytes = fit(&points, 2, &Options { samples: Some(4), ..by(Method::Nystrom) })
        .unwrap()
        .clustering
        .to_bytes();
    for at in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[at] ^= 1 << (at % 3);
        assert_eq!(
            [&changed, &bytes[..at]].map(|bytes| Clustering::from_bytes(bytes).unwrap_err()),
            [Error::Damaged; 2]
        );
        // With the checksum made right, whatever loads must assign or refuse.
        let checksum = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(&changed[8..]);
        changed[4..8].copy_from_slice(&checksum.to_le_bytes());
        if let Ok(clustering) = Clustering::from_bytes(&changed) {
            assert!(
                clustering
                    .assign(&points)
                    .into_iter()
                    .flatten()
                    .all(|label| (label as usize) < clustering.count())
            );
        }
    }
    assert_eq!(
        Clustering::from_bytes(&bytes).unwrap().assign(&moons(9).0),
        Err(Error::Width { fitted: 3, given: 2 })
    );
}

#[test]
fn an_outlier_or_a_far_group_hides_no_other_gap() {
    let (near, mut classes) = blobs(240, 3, 8, 0.1);
    let (mut outlier, mut far) = (near.clone(), near);
    (outlier.values[0], classes[0]) = (9_999_999.0, 3);
    far.values.extend(far.values.clone().iter().map(|value| value + 1e5));
    for options in [Options::default(), by(Method::KMeans)] {
        assert!(
            accuracy(&fit(&outlier, 4, &options).unwrap().labels, &classes) > 0.99,
            "{:?}",
            options.method
        );
    }
    let classes = Vec::from_iter((0..480).map(|row| row % 3 + row / 240 * 3));
    for options in [Options::default(), by(Method::KMeans)] {
        assert_eq!(
            accuracy(&fit(&far, 6, &options).unwrap().labels, &classes),
            1.0,
            "{:?}",
            options.method
        );
    }
    for seed in 0..4 {
        let labels = fit(&far, 2, &Options { seed, ..Options::default() }).unwrap().labels;
        assert!(labels[..240] == [0; 240] && labels[240..] == [1; 240]);
    }
}

#[test]
fn a_new_point_far_outside_goes_to_the_nearest_group() {
    let found = fit(&moons(600).0, 2, &by(Method::Spectral)).unwrap();
    let outside = Points::new(vec![-4.0, 0.5, 5.0, 0.0], 2);
    assert_eq!(found.clustering.assign(&outside).unwrap(), found.labels[..2]);
}

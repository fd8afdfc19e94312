//! Made-up points, and the methods on them.

use std::f32::consts::{PI, TAU};

use covarium_cluster::{
    Fit, KernelChoice, Method, Options, Points, Rows, accuracy, fit, suggest_count,
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub type Labelled = (Points, Vec<u32>);

/// Points whose classes take turns. `place` gets the class and a number from 0 to 1.
fn drawn(count: u32, classes: u32, noise: f32, place: impl Fn(u32, f32) -> Vec<f32>) -> Labelled {
    let (mut rng, mut values) = (ChaCha8Rng::seed_from_u64(0), Vec::new());
    for row in 0..count {
        for value in place(row % classes, rng.random()) {
            values.push(value + noise * (0..3).map(|_| rng.random_range(-1.0..1.0)).sum::<f32>());
        }
    }
    (Points::new(values, place(0, 0.0).len()), Vec::from_iter((0..count).map(|row| row % classes)))
}

pub fn rings(count: u32) -> Labelled {
    drawn(count, 2, 0.04, |class, along| {
        let (radius, angle) = ([0.3, 1.0][class as usize], TAU * along);
        vec![radius * angle.cos(), radius * angle.sin()]
    })
}

pub fn moons(count: u32) -> Labelled {
    drawn(count, 2, 0.05, |class, along| {
        let (sin, cos) = (PI * along).sin_cos();
        if class == 0 { vec![cos, sin] } else { vec![1.0 - cos, 0.5 - sin] }
    })
}

/// No value is negative while the noise is under 1.
pub fn blobs(count: u32, classes: u32, width: u32, noise: f32) -> Labelled {
    drawn(count, classes, noise, |class, _| {
        let mut rng = ChaCha8Rng::seed_from_u64(class.into());
        (0..width).map(|_| rng.random_range(3.0..6.0)).collect()
    })
}

pub fn by(method: Method) -> Options {
    Options { method: Some(method), ..Options::default() }
}

fn score((points, classes): &Labelled, k: usize, options: &Options) -> f64 {
    accuracy(&fit(points, k, options).unwrap().labels, classes)
}

#[test]
fn rings_and_moons_are_separated_where_k_means_fails() {
    for shape in [rings(600), moons(600)] {
        assert!(score(&shape, 2, &by(Method::KMeans)) < 0.8);
        for options in [
            Options::default(),
            by(Method::Spectral),
            by(Method::NystromSpectral),
            by(Method::KernelLearning),
            by(Method::Diffusion),
        ] {
            assert_eq!(score(&shape, 2, &options), 1.0, "{:?}", options.method);
        }
    }
    for method in [Method::KernelKMeans, Method::Nystrom, Method::Fourier] {
        assert_eq!(score(&rings(600), 2, &by(method)), 1.0, "{method:?}");
    }
    assert_eq!(
        score(
            &rings(600),
            2,
            &Options { components: Some(4), sigma: Some(0.35), ..by(Method::KernelPca) }
        ),
        1.0
    );
}

#[test]
fn small_groups_beside_a_large_one_are_found_by_default() {
    let (all, classes) = blobs(1500, 3, 8, 0.15);
    let kept = Vec::from_iter((0..1500).filter(|row| row / 3 < [500, 50, 10][row % 3]));
    let uneven = (Points::gather(&all, &kept), kept.iter().map(|&row| classes[row]).collect());
    assert_eq!(score(&uneven, 3, &Options::default()), 1.0);
}

#[test]
fn many_points_of_a_shape_are_separated_by_default_too() {
    assert_eq!(score(&moons(20_000), 2, &Options::default()), 1.0);
    assert_eq!(score(&rings(20_000), 2, &by(Method::NystromSpectral)), 1.0);
}

#[test]
fn every_method_finds_blobs_under_every_kernel_and_assigns_new_points_once_saved() {
    use KernelChoice::*;
    let (all, classes) = blobs(400, 4, 12, 0.3);
    let [old, new] = [0..300, 300..400].map(|rows| Points::gather(&all, &Vec::from_iter(rows)));
    for method in Method::ALL {
        let kernels = [Linear, Polynomial { degree: 3 }, ChiSquare, Intersection].map(Some);
        let options =
            kernels.into_iter().chain([None]).map(|kernel| Options { kernel, ..by(method) });
        for options in options.filter(|options| options.check().is_ok()) {
            let Fit { mut labels, clustering, .. } = fit(&old, 4, &options).unwrap();
            let clustering =
                covarium_cluster::Clustering::from_bytes(&clustering.to_bytes()).unwrap();
            assert_eq!(clustering.assign(&old).unwrap(), labels, "{options:?}");
            labels.extend(clustering.assign(&new).unwrap());
            assert_eq!(accuracy(&labels, &classes), 1.0, "{options:?}");
        }
    }
}

#[test]
fn explicit_centres_are_saved_without_the_points() {
    for method in [
        Method::KMeans,
        Method::Nystrom,
        Method::Fourier,
        Method::NystromSpectral,
        Method::KernelPca,
    ] {
        let options = Options { samples: (method != Method::KMeans).then_some(20), ..by(method) };
        let size = |count| {
            fit(&blobs(count, 3, 4, 0.2).0, 3, &options).unwrap().clustering.to_bytes().len()
        };
        assert!(size(3000) <= size(300) + 200, "{method:?}");
    }
}

#[test]
fn kernel_learning_recovers_what_a_badly_set_gaussian_misses_and_keeps_its_balance() {
    for sigma in [0.002, 20.0] {
        assert!(
            score(&rings(600), 2, &Options { sigma: Some(sigma), ..by(Method::KernelKMeans) })
                < 0.8
        );
    }
    assert_eq!(score(&rings(600), 2, &by(Method::KernelLearning)), 1.0);

    // Three natural groups, of which one is twice as large.
    let (mut points, _) = blobs(400, 4, 6, 0.2);
    let first = points.row(0).to_vec();
    points.rows_mut().skip(1).step_by(4).zip(0..).for_each(|(row, step)| {
        row.iter_mut().zip(&first).for_each(|(value, own)| *value = own + 0.002 * step as f32)
    });
    for balance in [1, 7, 60] {
        let labels =
            fit(&points, 3, &Options { balance: Some(balance), ..by(Method::KernelLearning) })
                .unwrap()
                .labels;
        let sizes =
            [0, 1, 2].map(|cluster| labels.iter().filter(|&&label| label == cluster).count());
        assert!(sizes[0] - sizes[2] <= balance, "{sizes:?}");
    }
}

#[test]
fn bursts_of_near_copies_do_not_hide_their_groups_from_the_diffusion_method() {
    let (scenes, classes) = blobs(90, 3, 20, 0.5);
    let mut frames = Points::gather(&scenes, &Vec::from_iter((0..1800).map(|frame| frame / 20)));
    frames
        .values
        .iter_mut()
        .enumerate()
        .for_each(|(at, value)| *value += 0.01 * (at as f32 * 1.7).sin());
    let classes = Vec::from_iter((0..1800).map(|frame| classes[frame / 20]));
    assert_eq!(score(&(frames, classes), 3, &by(Method::Diffusion)), 1.0);
}

#[test]
fn the_suggested_count_is_the_true_one() {
    for (shape, count) in
        [(blobs(600, 3, 8, 0.3), 3), (blobs(5000, 9, 16, 0.4), 9), (rings(800), 2), (moons(800), 2)]
    {
        assert_eq!(
            suggest_count(&shape.0, &Options::default()).unwrap().count,
            count,
            "{} points",
            shape.0.count()
        );
    }
}

#[test]
fn standardising_undoes_a_columns_unit() {
    let (mut points, classes) = blobs(300, 3, 8, 0.2);
    points.rows_mut().zip(0..).for_each(|(row, index)| row[0] = 1e4 * (index % 17) as f32);
    let options = Options { standardises: true, ..by(Method::KMeans) };
    assert!(accuracy(&fit(&points, 3, &by(Method::KMeans)).unwrap().labels, &classes) < 0.5);
    let found = fit(&points, 3, &options).unwrap();
    assert_eq!(
        (accuracy(&found.labels, &classes), found.clustering.assign(&points).unwrap()),
        (1.0, found.labels)
    );
}

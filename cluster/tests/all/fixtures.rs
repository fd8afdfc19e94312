//! Synthetic points with known classes, and shorthand for clustering them.

use std::f32::consts::{PI, TAU};

use covarium_cluster::{Method, Options, Points, accuracy, fit};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Points, and the true class of each.
pub type Labelled = (Points, Vec<u32>);

/// Noisy points whose classes take turns. `position` places a point, given its class and a random
/// number from 0 to 1.
fn noisy(
    count: u32,
    classes: u32,
    noise: f32,
    position: impl Fn(u32, f32) -> Vec<f32>,
) -> Labelled {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut values = Vec::new();
    for row in 0..count {
        for value in position(row % classes, rng.random()) {
            values.push(value + noise * (0..3).map(|_| rng.random_range(-1.0..1.0)).sum::<f32>());
        }
    }
    let width = position(0, 0.0).len();
    (Points::new(values, width), Vec::from_iter((0..count).map(|row| row % classes)))
}

/// Two concentric rings.
pub fn rings(count: u32) -> Labelled {
    noisy(count, 2, 0.04, |class, along| {
        let radius = [0.3, 1.0][class as usize];
        let angle = TAU * along;
        vec![radius * angle.cos(), radius * angle.sin()]
    })
}

/// Two interlocking half-moons.
pub fn moons(count: u32) -> Labelled {
    noisy(count, 2, 0.05, |class, along| {
        let (sin, cos) = (PI * along).sin_cos();
        if class == 0 { vec![cos, sin] } else { vec![1.0 - cos, 0.5 - sin] }
    })
}

/// A spherical cloud for each class. No value is negative if the noise is under 1.
pub fn blobs(count: u32, classes: u32, width: u32, noise: f32) -> Labelled {
    noisy(count, classes, noise, |class, _| {
        let mut rng = ChaCha8Rng::seed_from_u64(class.into());
        (0..width).map(|_| rng.random_range(3.0..6.0)).collect()
    })
}

/// The default options, with this method.
pub fn using(method: Method) -> Options {
    Options { method: Some(method), ..Options::default() }
}

/// The accuracy with which `k` clusters match the true classes.
pub fn fit_accuracy((points, classes): &Labelled, k: usize, options: &Options) -> f64 {
    accuracy(&fit(points, k, options).unwrap().labels, classes)
}

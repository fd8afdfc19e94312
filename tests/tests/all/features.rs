//! The streamed integer features against their definitions, worked out directly in `f64`.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use covarium::research::Observations;
use covarium_core::features::FeatureSet;
use covarium_core::{Size, View};
use covarium_tests::scene::Scene;
use nalgebra::Complex;

fn observations(view: &View, frame: &[u8]) -> Vec<i16> {
    let observations = Observations::new(view, frame);
    (0..view.samples.area()).flat_map(|index| observations.sample(index)).collect()
}

/// Calls `check` with each sample's features, its place, and the grey level at any offset from it.
fn for_each_sample(
    features: FeatureSet,
    check: impl Fn(&[f64], [i32; 2], &dyn Fn(i32, i32) -> f64),
) {
    let checkerboard =
        Scene::from_fn(70, 9, |x, y| [if (x / 2 + y / 2) % 2 == 0 { 255 } else { 0 }; 3]);
    for (scene, samples) in [
        (Scene::stripes(1, 37, 21, 0), Size::new(37, 21)),
        (Scene::stripes(2, 90, 40, 0), Size::new(13, 11)),
        (checkerboard, Size::new(70, 2)),
    ] {
        let view = View { size: scene.size, colour: false, features, samples, cells: Size::ONE };
        let [width, height, columns, rows] =
            [scene.size.width, scene.size.height, samples.width, samples.height].map(i32::from);
        let grey = scene.grey();
        let values: Vec<_> = observations(&view, &grey).into_iter().map(f64::from).collect();

        for (index, sample) in (0..).zip(values.chunks(view.feature_count())) {
            let (x, y) = (
                (2 * (index % columns) + 1) * width / (2 * columns),
                (2 * (index / columns) + 1) * height / (2 * rows),
            );
            let level = |dx: i32, dy: i32| {
                f64::from(
                    grey[((y + dy).clamp(0, height - 1) * width + (x + dx).clamp(0, width - 1))
                        as usize],
                )
            };
            check(sample, [2 * x + 1 - width, 2 * y + 1 - height], &level);
        }
    }
}

fn square(reach: i32) -> impl Iterator<Item = (i32, i32)> + Clone {
    (-reach..=reach).flat_map(move |y| (-reach..=reach).map(move |x| (x, y)))
}

/// dx, dy, dxx, dyy and dxy of the means of boxes of this size, and the mean of all nine.
fn derivatives(level: &dyn Fn(i32, i32) -> f64, size: i32) -> [f64; 6] {
    let mean = |x: i32, y: i32| {
        square(size / 2).map(|(dx, dy)| level(x * size + dx, y * size + dy)).sum::<f64>()
            / f64::from(size * size)
    };
    let (centre, east, west, south, north) =
        (mean(0, 0), mean(1, 0), mean(-1, 0), mean(0, 1), mean(0, -1));
    let dxy = mean(1, 1) + mean(-1, -1) - mean(1, -1) - mean(-1, 1);
    [
        east - west,
        south - north,
        east + west - 2.0 * centre,
        south + north - 2.0 * centre,
        dxy,
        square(1).map(|(x, y)| mean(x, y)).sum::<f64>() / 9.0,
    ]
}

/// A difference of the means of boxes of this size, relative to the light, against a feature that
/// is its signed square root.
fn assert_compressed(feature: f64, difference: f64, size: i32, mean: f64) {
    let scale = f64::from(size * size) * [16.0, 2.0, 1.0][size as usize / 2];
    let exact = (16.0 * scale * difference / (mean + 8.0)).clamp(-512.0, 512.0);
    let expanded = 512.0 * feature * feature.abs() / (127.0 * 127.0);
    assert!((expanded - exact).abs() <= 1.0 + 0.1 * exact.abs(), "{expanded} for {exact}");
}

/// Checks the two features of light, and returns the mean of the largest boxes.
fn assert_light(features: &[f64], level: &dyn Fn(i32, i32) -> f64, size: i32) -> f64 {
    let mean = derivatives(level, size)[5];
    assert!((256.0 * (features[0] / 127.0).powi(2) - mean).abs() <= 1.5 + 0.02 * mean);
    let relative = 128.0 * (level(0, 0) - mean) / (mean + 8.0);
    assert!((features[1] - relative).abs() <= 1.0 + 1.3 * (128.0 + relative.abs()) / (mean + 7.0));
    mean
}

#[test]
fn invariant_features() {
    let places = [(1, [2, 3, 6]), (3, [4, 5, 7]), (5, [8, 9, 10])];
    for (set, places) in [(FeatureSet::Fine, &places[..2]), (FeatureSet::Invariant, &places)] {
        for_each_sample(set, |features, _, level| {
            let mean = assert_light(features, level, places[places.len() - 1].0);
            for &(size, places) in places {
                let [dx, dy, dxx, dyy, dxy, _] = derivatives(level, size);
                for (place, exact) in
                    places.into_iter().zip([dx.hypot(dy), dxx + dyy, (dxx - dyy).hypot(dxy / 2.0)])
                {
                    assert_compressed(features[place], exact, size, mean);
                }
            }
        });
    }
}

#[test]
fn oriented_features() {
    for_each_sample(FeatureSet::Oriented, |features, place, level| {
        let mean = assert_light(features, level, 3);
        for (size, features) in [1, 3].into_iter().zip(features[2..].chunks(4)) {
            for (&feature, exact) in features.iter().zip(derivatives(level, size)) {
                assert_compressed(feature, exact, size, mean);
            }
        }
        assert_eq!(features[10..], place.map(f64::from));
    });
}

#[test]
fn features_of_equation_9() {
    for set in [FeatureSet::Gradient, FeatureSet::Gabor3, FeatureSet::Gabor5] {
        for_each_sample(set, |features, _, level| {
            let [dx, dy, dxx, dyy, ..] = derivatives(level, 1).map(f64::abs);
            assert_eq!(
                features[..5],
                [level(0, 0), dx / 2.0, dy / 2.0, dxx, dyy].map(|value| 8.0 * value)
            );
            for (index, feature) in features[5..].iter().enumerate() {
                let (frequency, angle) = (
                    FRAC_PI_2 / 2f64.powf((index / 4) as f64 / 2.0),
                    [0.0, 2.0, 1.0, 3.0][index % 4] * FRAC_PI_4,
                );
                let (sigma, taps) = (PI / frequency, square((2.4 * PI / frequency).ceil() as i32));
                let gaussian = |(x, y): (i32, i32)| {
                    (-f64::from(x * x + y * y) / (2.0 * sigma * sigma)).exp()
                        / (std::f64::consts::TAU * sigma * sigma)
                };
                let phase = |(x, y): (i32, i32)| {
                    frequency * (f64::from(x) * angle.cos() + f64::from(y) * angle.sin())
                };
                let flat = taps.clone().map(|at| gaussian(at) * phase(at).cos()).sum::<f64>()
                    / taps.clone().map(gaussian).sum::<f64>();
                let response: Complex<f64> = taps
                    .map(|at| {
                        Complex::new(phase(at).cos() - flat, phase(at).sin())
                            * gaussian(at)
                            * level(at.0, at.1)
                    })
                    .sum();
                let exact = response.norm_sqr().sqrt();
                assert!(
                    (feature / 8.0 - exact).abs() <= 0.25 + 0.06 * exact,
                    "wavelet {index}: {} for {exact}",
                    feature / 8.0
                );
            }
        });
    }
}

#[test]
fn colour_features_belong_to_the_sampled_pixel() {
    let scene = Scene::stripes(0, 20, 30, 0);
    for features in [FeatureSet::Invariant, FeatureSet::Gabor5] {
        let view = View {
            size: scene.size,
            colour: true,
            features,
            samples: scene.size,
            cells: Size::ONE,
        };
        for (sample, pixel) in
            observations(&view, scene.bytes()).chunks(view.feature_count()).zip(&scene.pixels)
        {
            let [red, green, blue] = pixel.map(i16::from);
            match features {
                FeatureSet::Invariant => {
                    let mean = 256.0 * (f64::from(sample[0]) / 127.0).powi(2);
                    for (&feature, tint) in
                        sample[2..].iter().zip([red - green, blue - (red + green) / 2])
                    {
                        let exact = 128.0 * f64::from(tint) / (mean + 8.0);
                        assert!((f64::from(feature) - exact).abs() <= 1.0 + 0.03 * exact.abs());
                    }
                }
                _ => assert_eq!(sample[..3], [8 * red, 8 * green, 8 * blue]),
            }
        }
    }
}

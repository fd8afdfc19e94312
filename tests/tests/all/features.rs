//! The streamed integer features agree with their definitions, computed directly in `f64`.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};

use covarium::research::Observations;
use covarium_core::features::FeatureSet;
use covarium_core::{Size, View};
use covarium_tests::scene::Scene;
use nalgebra::Complex;

/// The features of all of a frame's samples, one sample after another.
fn observations(view: &View, frame: &[u8]) -> Vec<i16> {
    let observations = Observations::new(view, frame);
    (0..view.samples.area()).flat_map(|index| observations.sample(index)).collect()
}

/// Calls `check` with each sample's features, its position in half pixels from the frame's centre,
/// and a function that gives the grey level at any offset from the sample.
fn for_each_sample(
    features: FeatureSet,
    check: impl Fn(&[f64], [i32; 2], &dyn Fn(i32, i32) -> f64),
) {
    let checkerboard =
        Scene::from_fn(70, 9, |x, y| [if (x / 2 + y / 2) % 2 == 0 { 255 } else { 0 }; 3]);
    for (scene, samples) in [
        (Scene::stripes(1, 37, 21, 0), Size::new(37, 21)),
        (Scene::stripes(2, 90, 40, 0), Size::new(13, 11)),
        // Most rows lie between the filters, and are skipped.
        (Scene::stripes(0, 30, 90, 0), Size::new(9, 2)),
        (checkerboard, Size::new(70, 2)),
    ] {
        let view = View { size: scene.size, colour: false, features, samples, cells: Size::ONE };
        let [width, height, columns, rows] =
            [scene.size.width, scene.size.height, samples.width, samples.height].map(i32::from);
        let grey = scene.grey();
        let values: Vec<_> = observations(&view, &grey).into_iter().map(f64::from).collect();

        for (index, sample) in (0..).zip(values.chunks(view.feature_count())) {
            let x = (2 * (index % columns) + 1) * width / (2 * columns);
            let y = (2 * (index / columns) + 1) * height / (2 * rows);
            let level = |dx: i32, dy: i32| {
                let column = (x + dx).clamp(0, width - 1);
                let row = (y + dy).clamp(0, height - 1);
                f64::from(grey[(row * width + column) as usize])
            };
            check(sample, [2 * x + 1 - width, 2 * y + 1 - height], &level);
        }
    }
}

/// The offsets of a square window, up to `reach` from its centre.
fn window(reach: i32) -> impl Iterator<Item = (i32, i32)> + Clone {
    (-reach..=reach).flat_map(move |y| (-reach..=reach).map(move |x| (x, y)))
}

/// From the means of 3x3 boxes of this size: the finite differences dx, dy, dxx, dyy and dxy, and
/// then the mean of all nine boxes.
fn derivatives(level: &dyn Fn(i32, i32) -> f64, size: i32) -> [f64; 6] {
    let mean = |x: i32, y: i32| {
        window(size / 2).map(|(dx, dy)| level(x * size + dx, y * size + dy)).sum::<f64>()
            / f64::from(size * size)
    };
    let centre = mean(0, 0);
    let east = mean(1, 0);
    let west = mean(-1, 0);
    let south = mean(0, 1);
    let north = mean(0, -1);
    let dx = east - west;
    let dy = south - north;
    let dxx = east + west - 2.0 * centre;
    let dyy = south + north - 2.0 * centre;
    let dxy = mean(1, 1) + mean(-1, -1) - mean(1, -1) - mean(-1, 1);
    let local_mean = window(1).map(|(x, y)| mean(x, y)).sum::<f64>() / 9.0;
    [dx, dy, dxx, dyy, dxy, local_mean]
}

/// Asserts that `feature` is the signed square root of `difference` relative to the local
/// brightness `mean`. The difference is between the means of boxes of this size.
fn assert_compressed(feature: f64, difference: f64, size: i32, mean: f64) {
    let scale = f64::from(size * size) * [16.0, 2.0, 1.0][size as usize / 2];
    let exact = (16.0 * scale * difference / (mean + 8.0)).clamp(-512.0, 512.0);
    let expanded = 512.0 * feature * feature.abs() / (127.0 * 127.0);
    assert!((expanded - exact).abs() <= 1.0 + 0.1 * exact.abs(), "{expanded} for {exact}");
}

/// Checks the first two features: the local brightness, and the pixel's contrast with it. Returns
/// that brightness, which is the mean of 3x3 boxes of this size.
fn assert_brightness(features: &[f64], level: &dyn Fn(i32, i32) -> f64, size: i32) -> f64 {
    let mean = derivatives(level, size)[5];
    let expanded = 256.0 * (features[0] / 127.0).powi(2);
    assert!((expanded - mean).abs() <= 1.5 + 0.02 * mean);
    let contrast = 128.0 * (level(0, 0) - mean) / (mean + 8.0);
    let tolerance = 1.0 + 1.3 * (128.0 + contrast.abs()) / (mean + 7.0);
    assert!((features[1] - contrast).abs() <= tolerance);
    mean
}

#[test]
fn invariant_features_match_their_definition() {
    // Each box size, with the indices of its gradient magnitude, Laplacian and anisotropy.
    let scales = [(1, [2, 3, 6]), (3, [4, 5, 7]), (5, [8, 9, 10])];
    for (set, scales) in [(FeatureSet::Fine, &scales[..2]), (FeatureSet::Invariant, &scales)] {
        let (largest_size, _) = scales[scales.len() - 1];
        for_each_sample(set, |features, _, level| {
            let mean = assert_brightness(features, level, largest_size);
            for &(size, indices) in scales {
                let [dx, dy, dxx, dyy, dxy, _] = derivatives(level, size);
                let gradient = dx.hypot(dy);
                let laplacian = dxx + dyy;
                let anisotropy = (dxx - dyy).hypot(dxy / 2.0);
                for (index, exact) in indices.into_iter().zip([gradient, laplacian, anisotropy]) {
                    assert_compressed(features[index], exact, size, mean);
                }
            }
        });
    }
}

#[test]
fn oriented_features_match_their_definition() {
    for_each_sample(FeatureSet::Oriented, |features, position, level| {
        let mean = assert_brightness(features, level, 3);
        for (size, features) in [1, 3].into_iter().zip(features[2..].chunks(4)) {
            for (&feature, exact) in features.iter().zip(derivatives(level, size)) {
                assert_compressed(feature, exact, size, mean);
            }
        }
        assert_eq!(features[10..], position.map(f64::from));
    });
}

/// The magnitude of the response to a Gabor filter. Filters are numbered by scale, and within a
/// scale by their four orientations.
fn gabor_magnitude(level: &dyn Fn(i32, i32) -> f64, index: usize) -> f64 {
    let frequency = FRAC_PI_2 / 2f64.powf((index / 4) as f64 / 2.0);
    let angle = [0.0, 2.0, 1.0, 3.0][index % 4] * FRAC_PI_4;
    let sigma = PI / frequency;
    let taps = window((2.4 * PI / frequency).ceil() as i32);
    let gaussian = |(x, y): (i32, i32)| {
        (-f64::from(x * x + y * y) / (2.0 * sigma * sigma)).exp() / (TAU * sigma * sigma)
    };
    let phase =
        |(x, y): (i32, i32)| frequency * (f64::from(x) * angle.cos() + f64::from(y) * angle.sin());
    // Subtracting the cosine's weighted mean makes the response to a flat frame zero.
    let cosine_sum: f64 = taps.clone().map(|at| gaussian(at) * phase(at).cos()).sum();
    let cosine_mean = cosine_sum / taps.clone().map(gaussian).sum::<f64>();
    let filter = |at| Complex::new(phase(at).cos() - cosine_mean, phase(at).sin()) * gaussian(at);
    let response: Complex<f64> = taps.map(|(x, y)| filter((x, y)) * level(x, y)).sum();
    response.norm_sqr().sqrt()
}

#[test]
fn the_papers_features_match_its_equation_9() {
    for set in [FeatureSet::Gradient, FeatureSet::Gabor3, FeatureSet::Gabor5] {
        for_each_sample(set, |features, _, level| {
            let [dx, dy, dxx, dyy, ..] = derivatives(level, 1).map(f64::abs);
            assert_eq!(
                features[..5],
                [level(0, 0), dx / 2.0, dy / 2.0, dxx, dyy].map(|value| 8.0 * value)
            );
            for (index, feature) in features[5..].iter().enumerate() {
                let exact = gabor_magnitude(level, index);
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
                    let tints = [red - green, blue - (red + green) / 2];
                    for (&feature, tint) in sample[2..].iter().zip(tints) {
                        let exact = 128.0 * f64::from(tint) / (mean + 8.0);
                        assert!((f64::from(feature) - exact).abs() <= 1.0 + 0.03 * exact.abs());
                    }
                }
                _ => assert_eq!(sample[..3], [8 * red, 8 * green, 8 * blue]),
            }
        }
    }
}

#[test]
fn spots_set_a_pixels_tint_against_four_corners_and_change_no_other_feature() {
    let scene = Scene::stripes(0, 20, 30, 0);
    let sets = [FeatureSet::InvariantSpots, FeatureSet::FineSpots, FeatureSet::OrientedSpots];
    for (features, samples) in sets.into_iter().zip([scene.size, Size::new(7, 2), Size::new(5, 9)])
    {
        let view = View { features, samples, ..View::whole(scene.size, true) };
        let plain = View { features: features.without_spots(), ..view };
        let of_plain = observations(&plain, scene.bytes());
        let of_spots = observations(&view, scene.bytes());
        let pairs =
            of_spots.chunks(view.feature_count()).zip(of_plain.chunks(plain.feature_count()));
        let [columns, rows] = [samples.width, samples.height].map(i32::from);
        for (index, (sample, plain)) in (0..).zip(pairs) {
            assert_eq!([&sample[..4], &sample[6..]].concat(), plain);
            let x = (2 * (index % columns) + 1) * 20 / (2 * columns);
            let y = (2 * (index / columns) + 1) * 30 / (2 * rows);
            let tints = |(dx, dy): (i32, i32)| {
                let pixel =
                    scene.at((x + dx).clamp(0, 19) as usize, (y + dy).clamp(0, 29) as usize);
                let [red, green, blue] = pixel.map(f64::from);
                [red - green, blue - (red + green) / 2.0]
            };
            let corners = [(-3, -3), (3, -3), (-3, 3), (3, 3)].map(tints);
            let mean = 256.0 * (f64::from(sample[0]) / 127.0).powi(2);
            for (at, &feature) in sample[4..6].iter().enumerate() {
                let surround = corners.iter().map(|tints| tints[at]).sum::<f64>() / 4.0;
                let exact = 1024.0 * (tints((0, 0))[at] - surround) / (mean + 8.0);
                let expanded = 512.0 * f64::from(feature * feature.abs()) / (127.0 * 127.0);
                let error = expanded - exact.clamp(-512.0, 512.0);
                assert!(error.abs() <= 4.0 + 0.05 * exact.abs(), "{expanded} for {exact}");
            }
        }
    }
}

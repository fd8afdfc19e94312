//! Each feature map approximates its kernel, and the descriptor is the paper's equation 1.

use covarium::Architecture;
use covarium::research::{FittedDescriptor, Observations};
use covarium_core::descriptor::{Accumulator, Descriptor, ObservationError};
use covarium_core::limits::MAX_OBSERVATIONS;
use covarium_core::map::fourier::Frequencies;
use covarium_core::map::{Map, Scaling};
use covarium_core::model::Array;
use covarium_core::spd::Matrix;
use covarium_tests::oracle::{Square, widen};
use covarium_tests::{rng, sample};
use rand::RngExt;

use crate::models::{load, options};

/// The descriptor of these observations, with almost no regularisation.
fn describe(map: Map, keeps_mean: bool, observations: &[&[i16]]) -> Square {
    let descriptor = Descriptor { map, keeps_mean, regulariser: 1e-9 };
    let mut workspace =
        vec![0xFF; Accumulator::workspace_size(&descriptor.shape(), observations.len())];
    let mut accumulator = Accumulator::new(descriptor, observations.len(), &mut workspace).unwrap();
    observations.iter().for_each(|observation| accumulator.push(observation).unwrap());
    let mut matrix = vec![0.0; descriptor.shape().order().pow(2)];
    accumulator.finish(Matrix::new(&mut matrix)).unwrap();
    widen(&matrix)
}

/// The mean absolute difference between `z(x) . z(y)` and the kernel, over all pairs of points,
/// where `z` is the map. `z(x)` is read from the mean in the descriptor of `x` alone.
fn kernel_error(map: Map, points: &[&[i16]], kernel: impl Fn(&[i16], &[i16]) -> f64) -> f64 {
    let mapped: Vec<_> =
        points.iter().map(|point| describe(map, true, &[point]).column(0).remove_row(0)).collect();
    let pairs = (0..points.len()).flat_map(|i| (0..i).map(move |j| (i, j)));
    let error =
        |(i, j): (usize, usize)| (mapped[i].dot(&mapped[j]) - kernel(points[i], points[j])).abs();
    pairs.clone().map(error).sum::<f64>() / pairs.count() as f64
}

/// The RBF kernel, with a bandwidth for each feature.
fn rbf_kernel(bandwidths: &[f64]) -> impl Fn(&[i16], &[i16]) -> f64 {
    move |x, y| {
        let differences = x.iter().zip(y).map(|(x, y)| f64::from(x - y));
        let scaled = differences.zip(bandwidths).map(|(difference, sigma)| difference / sigma);
        let squared_distance: f64 = scaled.map(|difference| difference.powi(2)).sum();
        (-0.5 * squared_distance).exp()
    }
}

#[test]
fn fourier_features_approach_their_kernel_and_no_other() {
    fn error<const D: usize>(kernel_bandwidth: f64) -> f64 {
        let mut rng = rng(0);
        let points: Vec<[i16; 5]> =
            (0..30).map(|_| [0; 5].map(|_| rng.random_range(-500..500))).collect();
        let points: Vec<_> = points.iter().map(|point| &point[..]).collect();
        let errors = (0..4).map(|_| {
            let frequencies = Frequencies::<5, D>::draw(&mut rng, &[700.0; 5]);
            kernel_error(frequencies.map(), &points, rbf_kernel(&[kernel_bandwidth; 5]))
        });
        errors.sum::<f64>() / 4.0
    }
    let errors = [error::<16>(700.0), error::<64>(700.0), error::<256>(700.0)];
    assert!(errors[0] > errors[1] && errors[1] > errors[2] && errors[2] < 0.05, "{errors:?}");
    assert!(error::<256>(1400.0) > 0.2 && error::<256>(350.0) > 0.2);
}

#[test]
fn nystrom_maps_approach_their_kernels() {
    let set = load(&sample("train"), "").unwrap();
    for (kernel, choice) in [("rbf", "random"), ("rbf", "kmeans"), ("polynomial", "kmeans")] {
        let errors = [4, 16, 128].map(|dim| {
            let typed = format!("--dim {dim} --kernel {kernel} --landmark-choice {choice}");
            let architecture = Architecture::starting_point(&set, &options(&typed)).unwrap();
            let fitted =
                FittedDescriptor::fit(&set, architecture.view, &architecture.descriptor, 0)
                    .unwrap();
            let Map::Nystrom(map) = fitted.descriptor().map else { panic!("not a Nyström map") };
            // The bandwidth after the model's scaling, as `docs/model-format.md` specifies it.
            let sigma = (f64::from(1 << 20) / if kernel == "rbf" { 12.0 } else { 3.0 }).sqrt();
            let bandwidths: Vec<_> =
                map.scaling.gains.iter().map(|gain| sigma * 256.0 / f64::from(gain)).collect();
            let centred = |x: &[i16]| {
                x.iter()
                    .zip(map.scaling.centres.iter())
                    .zip(&bandwidths)
                    .map(|((x, centre), sigma)| f64::from(x - centre) / sigma)
                    .collect::<Vec<_>>()
            };
            let cubic_kernel = |x: &[i16], y: &[i16]| {
                let dot: f64 = centred(x).iter().zip(centred(y)).map(|(x, y)| x * y).sum();
                (1.0 + dot).powi(3)
            };

            let observed: Vec<_> = set
                .frames()
                .step_by(3)
                .map(|(frame, _)| Observations::new(&architecture.view, frame).sample(500))
                .collect();
            let points: Vec<_> = observed.iter().map(|values| &values[..]).collect();
            if kernel == "rbf" {
                kernel_error(Map::Nystrom(map), &points, rbf_kernel(&bandwidths))
            } else {
                kernel_error(Map::Nystrom(map), &points, cubic_kernel)
            }
        });
        assert!(
            errors[0] > errors[1]
                && errors[1] > errors[2]
                && errors[2] < errors[0] / 5.0
                && errors[2] < 0.02,
            "{kernel}: {errors:?}"
        );
    }
}

/// The map that leaves this many features as they are.
fn identity(inputs: usize) -> Map<'static> {
    Map::Identity(Scaling {
        centres: Array::new(&[0; 32][..inputs]),
        gains: Array::new(&[Scaling::UNIT_GAIN; 32][..inputs]),
    })
}

#[test]
fn the_plain_descriptor_is_equation_1() {
    let mut rng = rng(0);
    for (inputs, count) in
        [(1, 1), (3, 2), (4, 31), (5, 32), (6, 33), (32, 1000), (2, MAX_OBSERVATIONS)]
    {
        // The values are near the largest allowed, where 32-bit sums would overflow and `f32` sums
        // would lose the variance to cancellation.
        let values: Vec<i16> = (0..inputs * count).map(|_| rng.random_range(8000..=8191)).collect();
        let observations: Vec<_> = values.chunks(inputs).collect();
        let points = Square::from_iterator(
            inputs,
            count,
            values.iter().map(|&value| f64::from(value) / 256.0),
        );
        let mean = points.column_mean();
        let centred =
            Square::from_fn(inputs, count, |row, column| points[(row, column)] - mean[row]);
        for (keeps_mean, columns) in [(false, centred), (true, points.insert_row(0, 1.0))] {
            let expected = &columns * columns.transpose() / count as f64;
            let error = (describe(identity(inputs), keeps_mean, &observations) - &expected).amax();
            assert!(
                error <= 2e-6 * expected.trace() + 2e-9,
                "{inputs} inputs, {count} observations: {error}"
            );
        }
    }
}

#[test]
fn misuse_of_an_accumulator_is_an_error() {
    let descriptor = Descriptor { map: identity(2), keeps_mean: false, regulariser: 1e-3 };
    let mut workspace = vec![0; Accumulator::workspace_size(&descriptor.shape(), 1)];
    assert!(matches!(
        Accumulator::new(descriptor, 1, &mut workspace[1..]),
        Err(ObservationError::Workspace(_))
    ));
    assert!(matches!(
        Accumulator::new(descriptor, MAX_OBSERVATIONS + 1, &mut workspace),
        Err(ObservationError::Full { .. })
    ));
    let mut accumulator = Accumulator::new(descriptor, 1, &mut workspace).unwrap();
    assert_eq!(accumulator.finish(Matrix::new(&mut [0.0; 4])), Err(ObservationError::Empty));
    assert_eq!(accumulator.push(&[1]), Err(ObservationError::Length { expected: 2, actual: 1 }));
    assert_eq!(accumulator.push(&[1, 2]), Ok(()));
    assert_eq!(accumulator.push(&[1, 2]), Err(ObservationError::Full { capacity: 1 }));
    assert_eq!(
        accumulator.finish(Matrix::new(&mut [0.0; 9])),
        Err(ObservationError::Order { expected: 2, actual: 3 })
    );
}

//! Each approximation against its error.

use covarium_cluster::approximate::{self, Cur};
use covarium_cluster::{Kernel, Points, Rows};
use faer::{Mat, MatRef};

use crate::definitions::{KERNELS, gram};
use crate::shapes::blobs;

const GAUSSIAN: Kernel = Kernel::Gaussian { sigma: 3.0 };

fn wide(matrix: MatRef<f32>) -> Mat<f64> {
    matrix.map(|&value| f64::from(value))
}

fn products(features: &Points) -> Mat<f64> {
    wide(features.matrix()) * wide(features.matrix()).transpose()
}

fn error(found: &Mat<f64>, exact: &Mat<f64>) -> f64 {
    (found - exact).norm_l2() / exact.norm_l2()
}

#[test]
fn nystroms_error_falls_to_nothing_as_the_samples_grow() {
    let (points, _) = blobs(300, 3, 40, 0.5);
    for kernel in KERNELS.into_iter().skip(1) {
        let exact = gram(&points, kernel);
        assert!(
            error(&wide(approximate::kernel_matrix(&points, kernel).unwrap().matrix()), &exact)
                < 1e-5,
            "{kernel:?}"
        );
        let [few, more, all] = [5, 60, 300].map(|samples| {
            error(&products(&approximate::nystrom(&points, kernel, samples, 0).unwrap()), &exact)
        });
        assert!(more < few / 2.0 && all < 1e-3, "{kernel:?}: {few}, {more}, {all}");
    }
}

#[test]
fn fourier_features_are_within_their_deviation_of_their_own_kernel_only() {
    let (points, _) = blobs(200, 3, 6, 0.9);
    for frequencies in [50, 2000] {
        let found = products(&approximate::fourier(&points, 3.0, frequencies, 0).unwrap());
        let deviation = |kernel| (&found - gram(&points, kernel)).norm_l2() / 200.0;
        assert!(deviation(GAUSSIAN) < (0.5 / frequencies as f64).sqrt());
        assert!(deviation(Kernel::Gaussian { sigma: 6.0 }) > 0.2);
    }
}

#[test]
fn cur_is_near_the_best_of_its_rank_and_exact_for_a_low_rank() {
    let rebuilt = |matrix: &Mat<f64>, count| {
        let Cur { columns, middle, rows } =
            approximate::cur(matrix.map(|&value| value as f32).as_ref(), count, 0).unwrap();
        let left =
            Mat::from_fn(matrix.nrows(), count, |row, column| matrix[(row, columns[column])]);
        left * middle
            * Mat::from_fn(count, matrix.ncols(), |row, column| matrix[(rows[row], column)])
    };
    let (points, _) = blobs(200, 3, 6, 0.9);
    let exact = gram(&points, GAUSSIAN);
    let best_of_ten = exact.singular_values().unwrap()[10..]
        .iter()
        .map(|value| value * value)
        .sum::<f64>()
        .sqrt()
        / exact.norm_l2();
    assert!(error(&rebuilt(&exact, 40), &exact) < best_of_ten);
    let oblong = gram(&points, Kernel::Linear).subcols(0, 90).to_owned();
    assert!(error(&rebuilt(&oblong, 12), &oblong) < 1e-4);
}

#[test]
fn the_sparse_matrix_is_sparse_and_unbiased() {
    let exact = gram(&blobs(120, 3, 6, 0.9).0, Kernel::Gaussian { sigma: 1.5 });
    let draw =
        |seed| approximate::sparse(exact.map(|&value| value as f32).as_ref(), 0.1, seed).unwrap();
    assert!((1000..1600).contains(&draw(0).compute_nnz()));
    let noise = |draws: u64| {
        let sum = (0..draws)
            .fold(Mat::zeros(120, 120), |sum, seed| sum + wide(draw(seed).to_dense().as_ref()));
        error(&(sum / draws as f64), &exact)
    };
    assert!((8.0..12.0).contains(&(noise(1) / noise(100))));
}

#[test]
fn a_projection_keeps_distances_as_the_lemma_says() {
    let (points, _) = blobs(60, 3, 400, 0.9);
    let square = |points: &Points, a, b| {
        points.row(a).iter().zip(points.row(b)).map(|(a, b)| f64::from(a - b).powi(2)).sum::<f64>()
    };
    for (width, deviation) in [(50, 0.2), (400, 1e-5)] {
        let projected = approximate::project(&points, width, 0).unwrap();
        let errors = Vec::from_iter(
            (0..points.count())
                .flat_map(|a| (0..a).map(move |b| (a, b)))
                .map(|(a, b)| square(&projected, a, b) / square(&points, a, b) - 1.0),
        );
        assert!(
            errors.iter().map(|error| error * error).sum::<f64>() / (errors.len() as f64)
                < deviation * deviation * 1.2
        );
        assert!(errors.iter().all(|error| error.abs() < 5.0 * deviation));
    }
}

//! Each approximation against the error that its theory allows.

use covarium_cluster::approximate::{self, Cur};
use covarium_cluster::{Kernel, Points, Rows};
use faer::{Mat, MatRef};

use crate::fixtures::blobs;
use crate::oracle::{KERNELS, gram};

const GAUSSIAN: Kernel = Kernel::Gaussian { sigma: 3.0 };

fn to_f64(matrix: MatRef<f32>) -> Mat<f64> {
    matrix.map(|&value| f64::from(value))
}

fn to_f32(matrix: &Mat<f64>) -> Mat<f32> {
    matrix.map(|&value| value as f32)
}

fn dot_products(features: &Points) -> Mat<f64> {
    to_f64(features.matrix()) * to_f64(features.matrix()).transpose()
}

fn relative_error(found: &Mat<f64>, exact: &Mat<f64>) -> f64 {
    (found - exact).norm_l2() / exact.norm_l2()
}

#[test]
fn the_nystrom_error_vanishes_as_the_landmarks_grow_in_number() {
    let (points, _) = blobs(300, 3, 40, 0.5);
    // The linear kernel is left out, as its matrix is that of shifted points.
    for kernel in KERNELS.into_iter().skip(1) {
        let exact = gram(&points, kernel);
        let matrix = approximate::kernel_matrix(&points, kernel).unwrap();
        assert!(relative_error(&to_f64(matrix.matrix()), &exact) < 1e-5, "{kernel:?}");
        let [few, more, all] = [5, 60, 300].map(|landmarks| {
            let features = approximate::nystrom(&points, kernel, landmarks, 0).unwrap();
            relative_error(&dot_products(&features), &exact)
        });
        assert!(more < few / 2.0 && all < 1e-3, "{kernel:?}: {few}, {more}, {all}");
    }
}

#[test]
fn fourier_features_approximate_their_own_kernel_and_not_a_wider_one() {
    let (points, _) = blobs(200, 3, 6, 0.9);
    for frequencies in [50, 2000] {
        let found = dot_products(&approximate::fourier(&points, 3.0, frequencies, 0).unwrap());
        let deviation = |kernel| (&found - gram(&points, kernel)).norm_l2() / 200.0;
        assert!(deviation(GAUSSIAN) < (0.5 / frequencies as f64).sqrt());
        assert!(deviation(Kernel::Gaussian { sigma: 6.0 }) > 0.2);
    }
}

#[test]
fn cur_is_near_the_best_of_its_rank_and_exact_for_a_low_rank() {
    let rebuilt = |matrix: &Mat<f64>, count| {
        let Cur { columns, middle, rows } =
            approximate::cur(to_f32(matrix).as_ref(), count, 0).unwrap();
        let left =
            Mat::from_fn(matrix.nrows(), count, |row, column| matrix[(row, columns[column])]);
        let right = Mat::from_fn(count, matrix.ncols(), |row, column| matrix[(rows[row], column)]);
        left * middle * right
    };
    let (points, _) = blobs(200, 3, 6, 0.9);
    let exact = gram(&points, GAUSSIAN);
    let past_rank_ten: f64 =
        exact.singular_values().unwrap()[10..].iter().map(|value| value * value).sum();
    let best_error_of_rank_ten = past_rank_ten.sqrt() / exact.norm_l2();
    assert!(relative_error(&rebuilt(&exact, 40), &exact) < best_error_of_rank_ten);
    let low_rank = gram(&points, Kernel::Linear).subcols(0, 90).to_owned();
    assert!(relative_error(&rebuilt(&low_rank, 12), &low_rank) < 1e-4);
}

#[test]
fn the_sparse_matrix_is_sparse_and_unbiased() {
    let exact = gram(&blobs(120, 3, 6, 0.9).0, Kernel::Gaussian { sigma: 1.5 });
    let draw = |seed| approximate::sparse(to_f32(&exact).as_ref(), 0.1, seed).unwrap();
    assert!((1000..1600).contains(&draw(0).compute_nnz()));
    let error_of_mean = |draws: u64| {
        let sum = (0..draws)
            .fold(Mat::zeros(120, 120), |sum, seed| sum + to_f64(draw(seed).to_dense().as_ref()));
        relative_error(&(sum / draws as f64), &exact)
    };
    // Without a bias, the mean of 100 draws has a tenth of the error of one.
    assert!((8.0..12.0).contains(&(error_of_mean(1) / error_of_mean(100))));
}

#[test]
fn a_projection_keeps_distances_as_the_johnson_lindenstrauss_lemma_says() {
    let (points, _) = blobs(60, 3, 400, 0.9);
    let squared_distance = |points: &Points, a, b| {
        points.row(a).iter().zip(points.row(b)).map(|(a, b)| f64::from(a - b).powi(2)).sum::<f64>()
    };
    for (width, deviation) in [(50, 0.2), (400, 1e-5)] {
        let projected = approximate::project(&points, width, 0).unwrap();
        let pairs = (0..points.count()).flat_map(|a| (0..a).map(move |b| (a, b)));
        let errors = Vec::from_iter(pairs.map(|(a, b)| {
            squared_distance(&projected, a, b) / squared_distance(&points, a, b) - 1.0
        }));
        let variance = errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64;
        assert!(variance < deviation * deviation * 1.2);
        assert!(errors.iter().all(|error| error.abs() < 5.0 * deviation));
    }
}

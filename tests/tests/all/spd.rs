//! The SPD functions agree with an `f64` oracle and obey their laws, within the bounds that
//! `docs/library.md` states.

use covarium_core::spd::NotPositiveDefinite;
use covarium_core::spd::typed::{self, Symmetric};
use covarium_tests::oracle::{self, Square, widen};
use covarium_tests::rng;

fn to_f64<const N: usize>(matrix: &Symmetric<N>) -> Square {
    widen(matrix.as_slice())
}

/// The affine-invariant distance of a result from the oracle's.
fn airm_error<const N: usize>(actual: &Symmetric<N>, expected: &Square) -> f64 {
    oracle::tangent(expected, &to_f64(actual)).norm()
}

/// Calls `check` with three matrices, and the error allowed at their condition number.
fn for_each_case<const N: usize>(check: impl Fn([Symmetric<N>; 3], f64)) {
    let mut rng = rng(N as u64);
    for condition in [1.0, 1e2, 1e4, 1e6] {
        for scale in [1.0, 1.0, 1e-6, 1e6] {
            let mut random = || {
                let matrix = oracle::random_spd(&mut rng, N, condition);
                Symmetric::from_iterator(matrix.iter().map(|value| (scale * value) as f32))
            };
            check([random(), random(), random()], 2e-4 + 1e-7 * condition);
        }
    }
}

fn agree_with_the_oracle<const N: usize>() {
    for_each_case::<N>(|[a, b, _], allowed| {
        let exact_a = to_f64(&a);
        let exact_b = to_f64(&b);
        let log_a = oracle::apply(&exact_a, f64::ln);
        let log_b = oracle::apply(&exact_b, f64::ln);

        let log = typed::log(&a).unwrap();
        let log_error = (to_f64(&log) - &log_a).norm();
        let sqrt_error = airm_error(&typed::sqrt(&a).unwrap(), &oracle::apply(&exact_a, f64::sqrt));
        let exp = to_f64(&typed::exp(&log).unwrap());
        let exp_error = (exp - oracle::apply(&to_f64(&log), f64::exp)).norm() / exact_a.norm();
        let airm = f64::from(typed::airm_distance(&a, &b).unwrap());
        let airm_difference = (airm - oracle::tangent(&exact_a, &exact_b).norm()).abs();
        let log_euclidean = f64::from(typed::log_euclidean_distance(&a, &b).unwrap());
        let log_euclidean_difference = (log_euclidean - (log_a - log_b).norm()).abs();
        let errors = [log_error, sqrt_error, exp_error, airm_difference, log_euclidean_difference];
        assert!(
            errors.iter().all(|&error| error < allowed),
            "order {N}: {errors:?} against {allowed}"
        );
        let error = airm_error(
            &typed::geodesic(&a, &b, 0.3).unwrap(),
            &oracle::geodesic(&exact_a, &exact_b, 0.3),
        );
        assert!(error < 10.0 * allowed, "order {N}: geodesic {error} against {allowed}");
    });
}

#[test]
fn functions_agree_with_the_oracle() {
    agree_with_the_oracle::<1>();
    agree_with_the_oracle::<2>();
    agree_with_the_oracle::<7>();
    agree_with_the_oracle::<25>();
    agree_with_the_oracle::<48>();
}

#[test]
fn airm_is_an_invariant_metric_above_the_log_euclidean_one() {
    let mixing = Symmetric::<12>::from_fn(|row, column| {
        if row == column { 1.0 } else { 0.1 * ((row * 12 + column) as f32).sin() }
    });
    for_each_case::<12>(|[a, b, c], allowed| {
        let allowed = 2.0 * allowed as f32;
        let distance = |a, b| typed::airm_distance(&a, &b).unwrap();
        let mixed = |matrix: Symmetric<12>| {
            let mixing = mixing.cast::<f64>();
            (mixing * matrix.cast::<f64>() * mixing.transpose()).cast::<f32>()
        };
        assert!(distance(a, a) < allowed);
        assert!((distance(a, b) - distance(b, a)).abs() < allowed);
        assert!(distance(a, c) <= distance(a, b) + distance(b, c) + allowed);
        assert!((distance(mixed(a), mixed(b)) - distance(a, b)).abs() < allowed);
        assert!(typed::log_euclidean_distance(&a, &b).unwrap() <= distance(a, b) + allowed);
    });
}

#[test]
fn the_mean_is_where_the_tangents_cancel() {
    for_each_case::<9>(|matrices, allowed| {
        let mean = to_f64(&typed::mean(&matrices).unwrap());
        let tangents = matrices.iter().map(|matrix| oracle::tangent(&mean, &to_f64(matrix)));
        let residual = tangents.sum::<Square>().norm() / 3.0;
        assert!(residual < allowed, "{residual} against {allowed}");
    });
}

#[test]
fn what_is_not_positive_definite_is_refused() {
    for matrix in [
        [1.0, 2.0, 2.0, 1.0],
        [0.0; 4],
        [1.0, f32::NAN, f32::NAN, 1.0],
        [f32::INFINITY, 0.0, 0.0, 1.0],
    ] {
        let matrix = Symmetric::<2>::from_row_slice(&matrix);
        assert_eq!(typed::log(&matrix), Err(NotPositiveDefinite));
        assert_eq!(typed::airm_distance(&Symmetric::identity(), &matrix), Err(NotPositiveDefinite));
    }
    assert_eq!(typed::exp(&Symmetric::<2>::new(100.0, 0.0, 0.0, 0.0)), Err(NotPositiveDefinite));
    assert_eq!(typed::mean::<2>(&[]), Err(NotPositiveDefinite));
}

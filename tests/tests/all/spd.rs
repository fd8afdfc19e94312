//! The SPD functions against an `f64` oracle, and their laws. `docs/library.md` states these
//! bounds.

use covarium_core::spd::NotPositiveDefinite;
use covarium_core::spd::typed::{self, Symmetric};
use covarium_tests::oracle::{self, Square, widen};
use covarium_tests::rng;

fn wide<const N: usize>(matrix: &Symmetric<N>) -> Square {
    widen(matrix.as_slice())
}

fn apart<const N: usize>(actual: &Symmetric<N>, expected: &Square) -> f64 {
    oracle::tangent(expected, &wide(actual)).norm()
}

/// Calls `check` with three matrices, and the error allowed at their condition number.
fn for_each_case<const N: usize>(check: impl Fn([Symmetric<N>; 3], f64)) {
    let mut rng = rng(N as u64);
    for condition in [1.0, 1e2, 1e4, 1e6] {
        for scale in [1.0, 1.0, 1e-6, 1e6] {
            let mut random = || {
                Symmetric::from_iterator(
                    oracle::random_spd(&mut rng, N, condition)
                        .iter()
                        .map(|value| (scale * value) as f32),
                )
            };
            check([random(), random(), random()], 2e-4 + 1e-7 * condition);
        }
    }
}

fn agree_with_the_oracle<const N: usize>() {
    for_each_case::<N>(|[a, b, _], allowed| {
        let (exact_a, exact_b) = (wide(&a), wide(&b));
        let (log_a, log_b) = (oracle::apply(&exact_a, f64::ln), oracle::apply(&exact_b, f64::ln));
        let log = typed::log(&a).unwrap();
        let errors = [
            (wide(&log) - &log_a).norm(),
            apart(&typed::sqrt(&a).unwrap(), &oracle::apply(&exact_a, f64::sqrt)),
            (wide(&typed::exp(&log).unwrap()) - oracle::apply(&wide(&log), f64::exp)).norm()
                / exact_a.norm(),
            (f64::from(typed::airm_distance(&a, &b).unwrap())
                - oracle::tangent(&exact_a, &exact_b).norm())
            .abs(),
            (f64::from(typed::log_euclidean_distance(&a, &b).unwrap()) - (log_a - log_b).norm())
                .abs(),
        ];
        assert!(
            errors.iter().all(|&error| error < allowed),
            "order {N}: {errors:?} against {allowed}"
        );
        let error = apart(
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
        let (distance, allowed) =
            (|a, b| typed::airm_distance(&a, &b).unwrap(), 2.0 * allowed as f32);
        let mixed = |matrix: Symmetric<12>| {
            (mixing.cast::<f64>() * matrix.cast::<f64>() * mixing.cast::<f64>().transpose())
                .cast::<f32>()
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
        let mean = wide(&typed::mean(&matrices).unwrap());
        let pull = matrices
            .iter()
            .map(|matrix| oracle::tangent(&mean, &wide(matrix)))
            .sum::<Square>()
            .norm()
            / 3.0;
        assert!(pull < allowed, "{pull} against {allowed}");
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

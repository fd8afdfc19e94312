//! Agreement with pyRiemann and scikit-learn, whose answers `fixtures/ask_peers.py` recorded.

use std::sync::LazyLock;

use covarium::research::{Pls, embed};
use covarium_core::classifier::{Coordinates, EMBEDDING_UNIT};
use covarium_core::spd::typed::{self, Symmetric};
use faer::Mat;

#[derive(serde::Deserialize)]
struct Peers {
    matrices: Vec<Vec<f32>>,
    classes: Vec<usize>,
    airm_from_first: Vec<f32>,
    log_euclidean_from_first: Vec<f32>,
    third_of_the_way_to_last: Vec<f32>,
    mean: Vec<f32>,
    pls_components: usize,
    pls_trained_on: Vec<bool>,
    pls_predictions: Vec<Vec<f32>>,
}

static PEERS: LazyLock<Peers> =
    LazyLock::new(|| serde_json::from_str(include_str!("../../fixtures/peers.json")).unwrap());

fn matrices() -> Vec<Symmetric<6>> {
    PEERS.matrices.iter().map(|values| Symmetric::from_row_slice(values)).collect()
}

fn assert_close(actual: impl IntoIterator<Item = f32>, expected: &[f32], tolerance: f32) {
    let actual: Vec<_> = actual.into_iter().collect();
    assert!(
        actual.len() == expected.len()
            && actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < tolerance),
        "{actual:?}\n{expected:?}"
    );
}

#[test]
fn distances_geodesic_and_mean_agree_with_pyriemann() {
    let all = matrices();
    assert_close(
        all.iter().map(|matrix| typed::airm_distance(&all[0], matrix).unwrap()),
        &PEERS.airm_from_first,
        2e-4,
    );
    assert_close(
        all.iter().map(|matrix| typed::log_euclidean_distance(&all[0], matrix).unwrap()),
        &PEERS.log_euclidean_from_first,
        2e-4,
    );
    assert_close(
        typed::geodesic(&all[0], &all[all.len() - 1], 1.0 / 3.0).unwrap().iter().copied(),
        &PEERS.third_of_the_way_to_last,
        1e-5,
    );
    assert_close(typed::mean(&all).unwrap().iter().copied(), &PEERS.mean, 1e-5);
}

/// The upper triangle as a vector, weighted so that its length is the matrix's Frobenius norm.
fn vectorise(matrix: Symmetric<6>) -> Vec<f32> {
    let upper_triangle = (0..6).flat_map(|row| (row..6).map(move |column| (row, column)));
    let weight = |(row, column)| if row == column { 1.0 } else { 2f32.sqrt() };
    upper_triangle.map(|at| matrix[at] * weight(at)).collect()
}

#[test]
fn pls_predictions_agree_with_scikit_learn() {
    let exact: Vec<_> =
        matrices().iter().map(|matrix| vectorise(typed::log(matrix).unwrap())).collect();
    let embed = |matrix: &Vec<f32>| {
        embed(Coordinates::Logarithm, matrix.clone())
            .iter()
            .map(|&steps| f32::from(steps) / EMBEDDING_UNIT)
            .collect()
    };
    let as_on_the_device: Vec<Vec<_>> = PEERS.matrices.iter().map(embed).collect();

    let count = PEERS.pls_trained_on.iter().filter(|&&used| used).count() as f32;
    let weights = [PEERS.pls_trained_on.iter().map(|&used| f32::from(used) / count).collect()];
    for (rows, tolerance) in [(exact, 3e-4), (as_on_the_device, 3e-2)] {
        let points = Mat::from_fn(rows.len(), rows[0].len(), |row, column| rows[row][column]);
        let pls = &Pls::fit(&rows, &PEERS.classes, 5, &weights, PEERS.pls_components)[0];
        let unpenalised = &pls.regressions(&[0.0])[0];
        let predictions = unpenalised.predictions();
        let (coefficients, offsets) = unpenalised.coefficients();
        for (row, expected) in PEERS.pls_predictions.iter().enumerate() {
            assert_close(predictions.row(row).iter().copied(), expected, tolerance);
            let point = points.row(row).transpose().map(|&value| f64::from(value));
            let from_coefficients = &coefficients * point + &offsets;
            assert_close(from_coefficients.iter().map(|&value| value as f32), expected, tolerance);
        }
    }
}

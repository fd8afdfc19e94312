//! The fuzz targets, on seeded input. Each must also get far enough, often enough, to test
//! something.

use covarium_fuzz::{MODELS, c_interface, model, rows, store};
use covarium_tests::rng;
use rand::RngExt;

fn reached(run: fn(&[u8]) -> bool, rounds: usize) -> usize {
    let mut rng = rng(0);
    (0..rounds).filter(|_| run(&Vec::from_iter((0..600).map(|_| rng.random())))).count()
}

#[test]
fn whatever_loads_classifies_without_panic_or_nan() {
    let (mut rng, mut loaded) = (rng(0), 0);
    for (round, bytes) in MODELS.iter().cycle().take(2500).enumerate() {
        let (mut bytes, len) = (bytes.clone(), bytes.len());
        // Sizes and single numbers lie mostly near the two ends.
        let place = [12..44, 44..200, len - 200..len, 40..len][round / MODELS.len() % 4].clone();
        for _ in 0..rng.random_range(1..4) {
            bytes[rng.random_range(place.clone())] =
                [0, 0x7F, 0x80, 0xFF, rng.random()][rng.random_range(0..5)];
        }
        loaded += usize::from(model::run(&bytes));
    }
    assert!(loaded > 800, "{loaded}");
}

#[test]
fn enrolled_classes_survive_any_series_of_mishaps() {
    assert!(reached(store::run, 600) > 100);
}

#[test]
fn no_series_of_calls_spoils_the_next_frame() {
    assert!(reached(rows::run, 1500) > 150);
}

#[test]
fn no_series_of_c_calls_does_harm() {
    assert!(reached(c_interface::run, 600) > 150);
}

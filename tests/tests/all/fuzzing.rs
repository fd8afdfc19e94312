//! The fuzz targets, on seeded input. Each must also get far enough, often enough, to test
//! something.

use covarium_cluster::{Clustering, Points};
use covarium_core::Model;
use covarium_fuzz::{MODELS, c_interface, model, rows, seal, store, stored};
use covarium_tests::rng;
use rand::RngExt;

/// How many rounds of random input got far enough to test something.
fn reached(run: fn(&[u8]) -> bool, rounds: usize) -> usize {
    let mut rng = rng(0);
    (0..rounds).filter(|_| run(&Vec::from_iter((0..600).map(|_| rng.random())))).count()
}

#[test]
fn whatever_loads_classifies_without_panic_or_nan() {
    let mut rng = rng(0);
    let mut loaded = 0;
    for (round, bytes) in MODELS.iter().cycle().take(2500).enumerate() {
        let mut bytes = bytes.clone();
        let len = bytes.len();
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
fn whole_tables_of_extreme_numbers_give_no_overflow_or_nan() {
    let mut rng = rng(0);
    let mut loaded = 0;
    let floats = [1e12, -1e12, 1e-12, 1e-44, 0.0].map(f32::to_le_bytes);
    let patterns =
        [&floats[..], &[[0x7F; 4], [0x80; 4], [0xFF, 0x7F, 0xFF, 0x7F], [0, 0x80, 0, 0x80]]]
            .concat();
    for bytes in MODELS.iter().cycle().take(1000) {
        let mut bytes = bytes.clone();
        // Each change is kept only if the model still loads, so that they pile up.
        for _ in 0..30 {
            let mut changed = bytes.clone();
            let pattern = patterns[rng.random_range(0..patterns.len())];
            let start = rng.random_range(44..bytes.len());
            let len = 4 << rng.random_range(0..9);
            let run = changed[start..].iter_mut().take(len);
            run.zip(pattern.iter().cycle()).for_each(|(byte, new)| *byte = *new);
            seal(&mut changed);
            if Model::load(&changed).is_ok() {
                bytes = changed;
            }
        }
        loaded += usize::from(model::run(&bytes));
    }
    assert_eq!(loaded, 1000);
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

#[test]
fn whatever_clustering_loads_assigns_without_panic() {
    let mut rng = rng(0);
    let mut assigned = 0;
    let points = Points::new(Vec::from_iter((0..20).map(|at| at as f32)), 2);
    let paths = stored().read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut paths = Vec::from_iter(paths.filter(|path| path.extension().unwrap() == "covc"));
    paths.sort();
    for path in paths.iter().cycle().take(20_000) {
        let mut bytes = std::fs::read(path).unwrap();
        for _ in 0..rng.random_range(1..3) {
            let end = bytes.len().min([40, 10_000][rng.random_range(0..2)]);
            bytes[rng.random_range(10..end)] =
                [0, 1, 0x7F, 0xFF, rng.random()][rng.random_range(0..5)];
        }
        seal(&mut bytes);
        let Ok(clustering) = Clustering::from_bytes(&bytes) else { continue };
        let groups = clustering.assign(&points).unwrap_or_default();
        assert!(groups.iter().all(|&group| (group as usize) < clustering.count()));
        assigned += usize::from(!groups.is_empty());
    }
    assert!(assigned > 5000, "{assigned}");
}

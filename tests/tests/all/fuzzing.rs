//! The fuzz targets, on seeded input. Each test also asserts that enough of its rounds got past
//! the first checks, so that it cannot pass by having all of its input refused.

use covarium_cluster::{Clustering, Points};
use covarium_core::Model;
use covarium_fuzz::checksum::repair_checksum;
use covarium_fuzz::stored_files::{STORED_MODELS, stored_folder};
use covarium_fuzz::{c_interface, model, rows, store};
use covarium_tests::rng;
use rand::RngExt;

use crate::models::{stripes, train};

/// How many rounds of random input got far enough to test something.
fn useful_rounds(run: fn(&[u8]) -> bool, rounds: usize) -> usize {
    let mut rng = rng(0);
    let mut random_input = || Vec::from_iter((0..600).map(|_| rng.random()));
    (0..rounds).filter(|_| run(&random_input())).count()
}

#[test]
fn any_model_that_loads_classifies_without_panic_or_nan() {
    let mut rng = rng(0);
    let mut loaded = 0;
    for (round, bytes) in STORED_MODELS.iter().cycle().take(2500).enumerate() {
        let mut bytes = bytes.clone();
        let len = bytes.len();
        // A model's sizes and scalar fields lie mostly near its two ends.
        let regions = [12..44, 44..200, len - 200..len, 40..len];
        let region = &regions[round / STORED_MODELS.len() % 4];
        for _ in 0..rng.random_range(1..4) {
            let values = [0, 0x7F, 0x80, 0xFF, rng.random()];
            let value = values[rng.random_range(0..5)];
            bytes[rng.random_range(region.clone())] = value;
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
    let integers = [[0x7F; 4], [0x80; 4], [0xFF, 0x7F, 0xFF, 0x7F], [0, 0x80, 0, 0x80]];
    let patterns = [&floats[..], &integers].concat();
    for bytes in STORED_MODELS.iter().cycle().take(1000) {
        let mut bytes = bytes.clone();
        // Each change is kept only if the model still loads, so that the changes accumulate.
        for _ in 0..30 {
            let mut changed = bytes.clone();
            let pattern = patterns[rng.random_range(0..patterns.len())];
            let start = rng.random_range(44..bytes.len());
            let len = 4 << rng.random_range(0..9);
            let overwritten = changed[start..].iter_mut().take(len);
            overwritten.zip(pattern.iter().cycle()).for_each(|(byte, new)| *byte = *new);
            repair_checksum(&mut changed);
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
    assert!(useful_rounds(store::run, 600) > 100);
}

#[test]
fn no_series_of_calls_spoils_the_next_frame() {
    assert!(useful_rounds(rows::run, 1500) > 150);
}

#[test]
fn no_series_of_c_calls_does_harm() {
    assert!(useful_rounds(c_interface::run, 600) > 150);
}

#[test]
fn any_clustering_that_loads_assigns_without_panic() {
    let mut rng = rng(0);
    let mut assigned = 0;
    let points = Points::new(Vec::from_iter((0..20).map(|at| at as f32)), 2);
    let paths = stored_folder().read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut paths = Vec::from_iter(paths.filter(|path| path.extension().unwrap() == "covc"));
    paths.sort();
    for path in paths.iter().cycle().take(20_000) {
        let mut bytes = std::fs::read(path).unwrap();
        for _ in 0..rng.random_range(1..3) {
            // At least half of the changes fall in the first 40 bytes.
            let end = bytes.len().min([40, 10_000][rng.random_range(0..2)]);
            let values = [0, 1, 0x7F, 0xFF, rng.random()];
            let value = values[rng.random_range(0..5)];
            bytes[rng.random_range(10..end)] = value;
        }
        repair_checksum(&mut bytes);
        let Ok(clustering) = Clustering::from_bytes(&bytes) else { continue };
        let groups = clustering.assign(&points).unwrap_or_default();
        assert!(groups.iter().all(|&group| (group as usize) < clustering.count()));
        assigned += usize::from(!groups.is_empty());
    }
    assert!(assigned > 5000, "{assigned}");
}

#[test]
fn the_number_of_rejectors_must_suit_the_version_and_the_table() {
    // Of all that format 2 has, this model needs only the rejectors.
    let trained = train(stripes(3).path(), "--features fine --copies 0").unwrap();
    let loads = |version: u8, ending: &[u8]| {
        let (_, body) = trained.bytes.split_last().unwrap();
        let mut bytes = [body, ending].concat();
        bytes[12] = version;
        model::run(&bytes)
    };
    // The table has one row for noise, and four rejectors.
    let accepted = Vec::from_iter((0..=u8::MAX).filter(|&rejectors| loads(2, &[rejectors])));
    assert_eq!(accepted, [1, 2, 3, 4, 5]);
    assert!(loads(1, &[]) && !loads(1, &[4]) && !loads(2, &[]) && !loads(3, &[4]));
}

//! Frames and data sets on which the mathematics degenerates.

use covarium::research::Pls;
use covarium_core::Model;
use covarium_tests::scene::Scene;
use covarium_tests::{classify, rng};
use nalgebra::DMatrix;
use rand::RngExt;

use crate::models::{HEIGHT, MODELS, RGB_CAMERA, WIDTH, folder_of, new_scene, scene, train};

fn grey(level: impl Fn(usize, usize) -> usize) -> Scene {
    Scene::from_fn(WIDTH, HEIGHT, |x, y| [level(x, y) as u8; 3])
}

#[test]
fn degenerate_frames_get_finite_answers_and_are_unknown() {
    let mut rng = rng(0);
    let scenes = [
        grey(|_, _| 0),
        grey(|_, _| 255),
        grey(|x, _| 5 * x),
        grey(|x, y| (x + y) % 2 * 255),
        Scene::from_fn(WIDTH, HEIGHT, |_, _| rng.random()),
    ];
    for (variant, model) in MODELS.iter() {
        for (index, scene) in scenes.iter().enumerate() {
            let prediction = classify(model, &RGB_CAMERA, scene.bytes());
            assert!(
                prediction.novelty().is_finite() && prediction.label().is_none(),
                "{variant}, scene {index}: {prediction:?}"
            );
            let total: f32 = prediction.guesses().map(|guess| guess.confidence).sum();
            assert!((total - 1.0).abs() < 1e-5);
        }
    }
}

#[test]
fn degenerate_data_sets_train_models_that_know_their_own_pictures() {
    let sets = [
        ("flat", vec![vec![grey(|_, _| 0); 4], vec![grey(|_, _| 255); 4]]),
        ("duplicates", vec![vec![new_scene(0); 6], vec![new_scene(1); 6]]),
        ("one each", vec![vec![new_scene(0)], vec![new_scene(1)], vec![new_scene(2)]]),
        ("a class of one", vec![(0..30).map(|seed| scene(0, seed)).collect(), vec![new_scene(2)]]),
    ];
    let variants = [
        "",
        "--fixed-lighting",
        "--classifier airm-nn",
        "--features gabor3 --samples 2x2 --keep-mean true",
        "--map nystrom --landmarks 40 --landmark-choice random --fixed-lighting",
        "--map nystrom --classifier airm-nn",
    ];
    for (name, classes) in sets {
        let folder = folder_of(classes.clone());
        for variant in variants {
            let bytes = train(folder.path(), variant)
                .unwrap_or_else(|error| panic!("{name}, {variant}: {error}"))
                .bytes;
            for (class, scenes) in classes.iter().enumerate() {
                let is_right = |scene: &&Scene| {
                    classify(&bytes, &RGB_CAMERA, scene.bytes()).class() == Some(class)
                };
                assert!(
                    2 * scenes.iter().filter(is_right).count() > scenes.len(),
                    "{name}, {variant}"
                );
            }
            if name == "flat" && variant.contains("nystrom") {
                assert_eq!(
                    Model::load(&bytes).unwrap().header().descriptor.dim,
                    2,
                    "two distinct landmarks have rank two"
                );
            }
        }
    }
}

#[test]
fn the_same_picture_under_two_labels_gets_half_the_confidence() {
    let folder = folder_of([vec![new_scene(0)], vec![new_scene(0)]]);
    // Augmented images are drawn at random, so with them the two classes differ a little.
    for (typed, tolerance) in [("--copies 0", 0.001), ("--fixed-lighting", 0.1)] {
        let bytes = train(folder.path(), typed).unwrap().bytes;
        let best = classify(&bytes, &RGB_CAMERA, new_scene(0).bytes()).best_guess().confidence;
        assert!((best - 0.5).abs() < tolerance, "{typed}: {best}");
    }
}

#[test]
fn pls_takes_no_more_components_than_the_rank_of_the_data() {
    // The first column is constant and every row comes twice. The second fit leaves out class 2.
    let value = |row: usize, column: usize| {
        if column == 0 { 7.0 } else { ((row / 2 * 5 + column) as f32).powi(2).sin() }
    };
    let points: Vec<Vec<_>> =
        (0..6).map(|row| (0..5).map(|column| value(row, column)).collect()).collect();
    let classes = [0, 0, 1, 1, 2, 2];
    let weights = [vec![1.0 / 6.0; 6], vec![0.25, 0.25, 0.25, 0.25, 0.0, 0.0]];
    let fits = Pls::fit(&points, &classes, 3, &weights, 50);
    for (pls, (components, rows)) in fits.iter().zip([(2, 6), (1, 4)]) {
        let predictions = pls.regressions(&[0.0])[0].predictions();
        assert_eq!(pls.components(), components);
        assert!(
            predictions.is_all_finite()
                && (0..rows).all(|row| (predictions[(row, classes[row])] - 1.0).abs() < 1e-4)
        );
    }
}

#[test]
fn with_every_component_a_penalty_gives_ridge_regression() {
    let mut rng = rng(0);
    let count = 40;
    let penalty = 0.3;
    let points: Vec<Vec<f32>> = (0..count)
        .map(|_| (1..7).map(|size| size as f32 * rng.random::<f32>()).collect())
        .collect();
    let classes: Vec<_> = (0..count).map(|row| row % 3).collect();
    let pls = &Pls::fit(&points, &classes, 3, &[vec![1.0 / count as f32; count]], 6)[0];

    let mut centred = DMatrix::from_fn(count, 6, |row, column| f64::from(points[row][column]));
    centred.column_iter_mut().for_each(|mut column| column.add_scalar_mut(-column.mean()));
    let indicators = DMatrix::from_fn(count, 3, |row, class| f64::from(classes[row] == class));
    let scatter = centred.transpose() * &centred;
    let cross = centred.transpose() * indicators;
    // The penalty is relative to the scatter along the first PLS direction.
    let first_direction = cross.clone().svd(true, false).u.unwrap().column(0).into_owned();
    let ridge = penalty * first_direction.dot(&(&scatter * &first_direction));
    let exact = (scatter + ridge * DMatrix::identity(6, 6)).try_inverse().unwrap() * cross;
    let (weights, _) = pls.regressions(&[penalty])[0].coefficients();
    assert!((DMatrix::from_fn(6, 3, |row, class| weights[(class, row)]) - exact).amax() < 1e-5);
}

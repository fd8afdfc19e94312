//! The settings that the trainer chooses by itself, and the promises that it keeps.

use std::fs;

use covarium::{Error, Folder, Quiet, evaluate};
use covarium_core::limits::{MAX_CLASSES, MAX_DIM, MAX_LANDMARKS, MAX_SIDE};
use covarium_core::{Camera, Model, PixelFormat, Size};
use covarium_tests::scene::Scene;
use covarium_tests::{classify, rng, sample};
use rand::RngExt;

use crate::models::{RGB_CAMERA, default_model, folder_of, load, new_scene, stripes, train};

#[test]
fn the_default_model_knows_the_sample_and_survives_a_poor_camera() {
    let trained = train(&sample("train"), "").unwrap();
    let model = Model::load(&trained.bytes).unwrap();
    let evaluation =
        evaluate(&model, &Folder::open(&[sample("test")], "").unwrap(), 1.0, &Quiet).unwrap();
    assert!(evaluation.accuracy().unwrap() > 0.95 && evaluation.unknown_rate().unwrap() < 0.15);

    let test = load(&sample("test"), "").unwrap();
    let camera = Camera::new(PixelFormat::Grey8, 96, 96);
    let survives = |(frame, class): &(&[u8], usize)| {
        let sharp = image::GrayImage::from_raw(96, 96, frame.to_vec()).unwrap();
        let blurred = image::imageops::blur(&sharp, 0.7);
        let dimmed: Vec<_> = blurred.iter().map(|&level| (0.6 * f32::from(level)) as u8).collect();
        classify(&trained.bytes, &camera, &dimmed).best_guess().class == *class
    };
    assert!(test.frames().filter(survives).count() * 10 >= 9 * test.count());
}

#[test]
fn a_class_that_was_never_taught_is_unknown() {
    let folder = stripes(10);
    fs::remove_dir_all(folder.path().join("2")).unwrap();
    for variant in ["", "--classifier airm-nn"] {
        let bytes = train(folder.path(), variant).unwrap().bytes;
        let label = |class| classify(&bytes, &RGB_CAMERA, new_scene(class).bytes()).label();
        assert_eq!([label(0), label(1), label(2)], [Some("0"), Some("1"), None], "{variant}");
    }
}

#[test]
fn the_bytes_depend_on_the_seed_and_not_on_the_threads() {
    let folder = stripes(25);
    for variant in ["", "--classifier airm-nn --map nystrom --flash 56K"] {
        let train_with = |threads: usize, seed: u64| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| {
                train(folder.path(), &format!("{variant} --seed {seed}")).unwrap().bytes
            })
        };
        let bytes = train_with(1, 0);
        assert!(bytes == train_with(5, 0) && bytes != train_with(2, 1), "{variant}");
    }
}

/// Options under which only the frequencies are left to find, for a small map.
const SMALL_MAP: &str = "--features fine --grey --dim 3 --samples 8x8 --bandwidth 1.2 --scale standard --regulariser 0.003 --copies 0";

#[test]
fn fitted_frequencies_beat_random_ones_on_any_number_of_threads() {
    let noisy = |class: usize, seed: u64| {
        let mut rng = rng(seed + 1000 * class as u64);
        // Only the finest detail tells the classes apart, while brightness and shading vary.
        let (level, slope) = (rng.random_range(70.0..180.0), rng.random_range(-2.0..2.0));
        let reach = level * [0.06, 0.08][class];
        Scene::from_fn(24, 24, |x, _| {
            [(level + slope * x as f32 + rng.random_range(-reach..reach)) as u8; 3]
        })
    };
    let folder = folder_of((0..2).map(|class| (0..60).map(|seed| noisy(class, seed)).collect()));
    let train_with = |frequencies: &str, threads: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let typed = format!("{SMALL_MAP} --frequencies {frequencies}");
        pool.install(|| train(folder.path(), &typed).unwrap())
    };
    let fitted = train_with("fitted", 1);
    let accuracies = [&train_with("random", 2), &fitted].map(|it| it.accuracy().unwrap());
    assert!(accuracies[1] > accuracies[0] + 0.05, "{accuracies:?}");
    assert!(fitted.bytes == train_with("fitted", 3).bytes);
}

#[test]
fn fitted_frequencies_do_not_flatter_the_estimate() {
    // The classes are alike, so any accuracy above a half would come from remembering frames.
    let noise = |seed: u64| {
        let mut rng = rng(seed);
        Scene::from_fn(8, 8, |_, _| [rng.random(); 3])
    };
    let folder = folder_of((0..2).map(|class| (0..40).map(|it| noise(40 * class + it)).collect()));
    let typed = format!("{} --frequencies fitted", SMALL_MAP.replace("--dim 3", "--dim 11"));
    let accuracy = train(folder.path(), &typed).unwrap().accuracy().unwrap();
    assert!(accuracy < 0.65, "{accuracy}");
}

#[test]
fn size_and_colour_come_from_the_pictures() {
    let size_and_colour = |width, height, is_grey: bool| {
        let scene = |class| {
            let mut scene = Scene::stripes(class, width, height, 0);
            if is_grey {
                scene.pixels = scene.grey().iter().map(|&level| [level; 3]).collect();
            }
            scene
        };
        let set = load(folder_of([vec![scene(0)], vec![scene(1)]]).path(), "").unwrap();
        (set.size, set.colour)
    };
    assert_eq!(size_and_colour(41, 41, true), (Size::new(41, 41), false));
    assert_eq!(size_and_colour(200, 200, false), (Size::new(96, 96), true));
    assert_eq!(size_and_colour(320, 240, true), (Size::new(110, 83), false));
}

#[test]
fn a_model_of_photographs_runs_on_a_small_sensor() {
    // The same stripes at two magnifications, with a wider field of view on the sensor.
    let scene = |class: usize, width: usize, height: usize, shift: f32| {
        Scene::from_fn(width, height, |x, _| {
            let from_centre = (x as f32 - width as f32 / 2.0) / height as f32;
            let frequency = (40 + 25 * class) as f32;
            let level = 128.0 + 90.0 * (shift + from_centre * frequency).sin();
            [level as u8; 3]
        })
    };
    let folder = folder_of(
        (0..3).map(|class| (0..4).map(|shift| scene(class, 543, 502, shift as f32)).collect()),
    );
    let bytes = train(folder.path(), "").unwrap().bytes;
    let sensor = Camera::new(PixelFormat::Rgb888, 160, 120);
    for class in 0..3 {
        let prediction = classify(&bytes, &sensor, scene(class, 160, 120, 0.5).bytes());
        assert_eq!(prediction.label(), Some(&*class.to_string()));
    }
}

/// Two classes of the same kind of noise, so that only a leak between folds can beat chance. Each
/// capture is a burst of nearly equal pictures, named by `path` from the capture and the frame.
fn noise(
    seed: u64,
    captures: u32,
    burst_len: u32,
    path: impl Fn(u32, u32) -> String,
) -> tempfile::TempDir {
    let mut rng = rng(seed);
    let folder = tempfile::tempdir().unwrap();
    for capture in 0..captures {
        let mut image = image::GrayImage::from_fn(24, 24, |_, _| [rng.random()].into());
        for frame in 0..burst_len {
            let path = folder.path().join(format!("{}/{}.png", capture % 2, path(capture, frame)));
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            image.put_pixel(frame, 0, [0].into());
            image.save(path).unwrap();
        }
    }
    folder
}

#[test]
fn bursts_do_not_inflate_the_estimated_accuracy() {
    for separator in ["/", "-"] {
        let folder = noise(0, 40, 4, |capture, frame| format!("{capture}{separator}{frame}"));
        let trained = train(folder.path(), "--classifier airm-nn").unwrap();
        assert!(trained.estimate.accuracy().unwrap() < 0.8);
    }
    let one_burst_each = noise(0, 2, 8, |_, frame| format!("monday/{frame}"));
    assert_eq!(train(one_burst_each.path(), "--fixed-lighting").unwrap().estimate.accuracy(), None);
}

#[test]
fn choosing_settings_on_a_few_pictures_does_not_inflate_the_estimated_accuracy() {
    let estimate = |seed| {
        let folder = noise(seed, 10, 1, |capture, _| capture.to_string());
        train(folder.path(), "--fixed-lighting").unwrap().estimate.accuracy().unwrap()
    };
    assert!((0..8).map(estimate).sum::<f64>() / 8.0 < 0.62);
}

#[test]
fn many_classes_are_told_apart() {
    let scene = |class: usize, seed| {
        let stripes = Scene::stripes(class % 3, 24, 24, seed);
        let tint = [class / 3 % 4, 0, class / 12].map(|steps| 24 * steps as u8);
        Scene::from_fn(24, 24, |x, y| std::array::from_fn(|at| stripes.at(x, y)[at] / 2 + tint[at]))
    };
    let folder = folder_of((0..40).map(|class| (0..4).map(|seed| scene(class, seed)).collect()));
    let bytes = train(folder.path(), "--fixed-lighting --preset fast").unwrap().bytes;
    let is_right = |&class: &usize| {
        let camera = Camera::new(PixelFormat::Rgb888, 24, 24);
        classify(&bytes, &camera, scene(class, 99).bytes()).best_guess().label == class.to_string()
    };
    assert!((0..40).filter(is_right).count() >= 38);
}

#[test]
fn a_noisy_covered_lens_is_unknown() {
    let mut rng = rng(0);
    let dark = Scene::from_fn(44, 36, |_, _| [rng.random_range(4..20); 3]);
    assert_eq!(classify(default_model(), &RGB_CAMERA, dark.bytes()).label(), None);
}

#[test]
fn the_trainer_reaches_each_limit_and_refuses_to_pass_it() {
    let folder = stripes(2);
    let pinned =
        "--fixed-lighting --features invariant --scale standard --bandwidth 0.5 --regulariser 0.01";
    for (option, limit) in [
        ("--dim ", MAX_DIM),
        ("--landmark-choice random --landmarks ", MAX_LANDMARKS),
        ("--samples 64x512 --size 64x", MAX_SIDE.into()),
    ] {
        let trained = train(folder.path(), &format!("{pinned} {option}{limit}")).unwrap();
        let model = Model::load(&trained.bytes).unwrap();
        let picture = covarium::Source::picture(folder.path().join("2/0.png"));
        let prediction = covarium::predict(&model, &picture, &Quiet).unwrap();
        assert_eq!(prediction.frame.best_guess().label, "2");
        assert!(matches!(
            train(folder.path(), &format!("{pinned} {option}{}", limit + 1)),
            Err(Error::Option(_))
        ));
    }

    let classes = |count: usize| {
        let scene = |class: usize| Scene::from_fn(8, 8, |x, y| [(class * (1 + x * y)) as u8; 3]);
        folder_of((0..count).map(|class| vec![scene(class)]))
    };
    let trained = train(classes(MAX_CLASSES).path(), &format!("{pinned} --dim 4")).unwrap();
    assert_eq!(Model::load(&trained.bytes).unwrap().labels().count(), MAX_CLASSES);
    assert!(matches!(
        train(classes(MAX_CLASSES + 1).path(), pinned),
        Err(Error::TooManyClasses(_))
    ));
}

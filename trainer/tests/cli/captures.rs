//! Real captures: an honest estimate, and "unknown" for what was never taught.

use image::{DynamicImage, GrayImage, Rgb, RgbImage, imageops};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use crate::desk::{Desk, QUICK, SAMPLE};

const SIDE: u32 = 40;
const TEXTURES: [&str; 3] = ["brick", "grass", "gravel"];

/// The sample pictures of one class in `train` or `test`, in the order of their names.
fn sample(part: &str, class: &str) -> Vec<GrayImage> {
    let entries = std::fs::read_dir(format!("{SAMPLE}/{part}/{class}")).unwrap();
    let mut paths = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
    paths.sort();
    paths.iter().map(|path| image::open(path).unwrap().into_luma8()).collect()
}

/// A hand-held camera's shot of a scene: shaken by up to a pixel, and noisy.
fn shot(scene: &GrayImage, rng: &mut ChaCha8Rng) -> GrayImage {
    let [left, top] = [(); 2].map(|()| rng.random_range(20..=22));
    let mut shot = imageops::crop_imm(scene, left, top, SIDE, SIDE).to_image();
    shot.iter_mut()
        .for_each(|level| *level = level.saturating_add_signed(rng.random_range(-2..=2)));
    shot
}

fn save(desk: &Desk, path: &str, image: impl Into<DynamicImage>) {
    desk.write(path, b"");
    image.into().save(desk.0.path().join(path)).unwrap();
}

/// Saves a shot of each of a class's sample pictures into a folder.
fn save_shots(desk: &Desk, folder: &str, part: &str, class: &str) {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    for (number, scene) in sample(part, class).iter().enumerate() {
        save(desk, &format!("{folder}/{number}.png"), shot(scene, &mut rng));
    }
}

fn share(result: &Value, key: &str) -> f64 {
    result[key].as_f64().unwrap_or_else(|| panic!("{key} is missing from {result}"))
}

#[test]
fn shaken_clips_under_shuffled_names_give_an_honest_range_and_known_frames() {
    let desk = Desk::new(["a", "b"]);
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    for class in TEXTURES {
        let scenes = sample("train", class);
        let mut numbers = Vec::from_iter(0..30);
        numbers.shuffle(&mut rng);
        for (index, number) in numbers.into_iter().enumerate() {
            let frame = shot(&scenes[index / 10 * 5], &mut rng);
            save(&desk, &format!("clips/{class}/{number}.png"), frame);
        }
        save_shots(&desk, &format!("later/{class}"), "test", class);
    }
    desk.assert_fails("cv clips --folds 10", "use --folds 9 or fewer");
    let trained = desk.json("train clips -o model --dim 15 --copies 8");
    let later = desk.json("eval model later");
    let [low, high] = [0, 1].map(|end| trained["accuracy_range"][end].as_f64().unwrap());
    assert!((low..=high).contains(&share(&later, "accuracy")), "{trained} {later}");
    assert!(high - low > 0.3, "nine clips cannot give a narrow range: {trained}");
    assert!(share(&later, "unknown_rate") < 0.2, "{later}");
}

#[test]
fn meaningless_labels_on_a_few_captures_are_estimated_near_chance() {
    let estimate = |seed: u64| {
        let desk = Desk::new(["a", "b"]);
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut scenes = sample("train", "gravel");
        scenes.shuffle(&mut rng);
        for index in 0..80 {
            let capture = index / 10;
            let path = format!("captures/{}/{capture}/{index}.png", capture % 2);
            save(&desk, &path, shot(&scenes[capture], &mut rng));
        }
        let (printed, notes) =
            desk.succeed("train captures -o model --fixed-lighting --dim 7 --json");
        assert!(!notes.contains("single sitting"), "{notes}");
        share(&serde_json::from_str(&printed).unwrap(), "accuracy")
    };
    assert!((0..6).map(estimate).sum::<f64>() / 6.0 < 0.6);
}

#[test]
fn frames_are_held_out_in_runs_in_the_natural_order_of_their_names() {
    // Each class drifts through five brightnesses, between those of the other. So a frame is
    // right only if one of its neighbours was trained on.
    let desk = Desk::new(["a", "b"]);
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    for (class, offset) in [("a", 0), ("b", 20)] {
        for number in 0..20 {
            let level = 20 + offset + 40 * (number / 4);
            let frame = GrayImage::from_fn(24, 24, |_, _| [level + rng.random_range(0..16)].into());
            save(&desk, &format!("drift/{class}/{number}.png"), frame);
        }
    }
    let options = "--fixed-lighting --classifier airm-nn --features fine --dim 11";
    let accuracy = |more: &str| share(&desk.json(&format!("cv drift {options}{more}")), "accuracy");
    assert!(accuracy(" --shuffle") > 0.9 && accuracy("") < 0.5);
    assert!(
        desk.succeed(&format!("train drift -o model {QUICK}"))
            .1
            .contains("every class is a single sitting")
    );
}

#[test]
fn a_small_lamp_keeps_its_colour() {
    let desk = Desk::new(["a", "b"]);
    for part in ["train", "test"] {
        for (class, lamp) in [("red", [220, 30, 30]), ("green", [30, 127, 30])] {
            for (number, metal) in sample(part, "gravel").iter().enumerate() {
                let is_lamp = |x: u32, y: u32| x.abs_diff(60).pow(2) + y.abs_diff(30).pow(2) <= 25;
                let picture = RgbImage::from_fn(96, 96, |x, y| {
                    Rgb(if is_lamp(x, y) { lamp } else { [metal[(x, y)][0]; 3] })
                });
                save(&desk, &format!("lamps/{part}/{class}/{number}.png"), picture);
            }
        }
    }
    assert_eq!(desk.json("train lamps -o model --dim 15 --features fine")["colour"], true);
    assert!(share(&desk.json("eval model lamps"), "right_and_known") > 0.9);
    assert_eq!(desk.json(&format!("train set -o model {QUICK} --colour"))["colour"], true);
    assert_eq!(desk.json(&format!("train set -o model {QUICK}"))["colour"], false);
}

#[test]
fn foreign_pictures_and_a_covered_lens_are_unknown_and_scored_as_right() {
    let desk = Desk::new(["a", "b"]);
    for class in TEXTURES {
        save_shots(&desk, &format!("textures/{class}"), "train", class);
        save_shots(&desk, &format!("later/{class}"), "test", class);
    }
    save_shots(&desk, "later/stars", "test", "starfield");
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    for number in 0..10 {
        let blotches = GrayImage::from_fn(10, 10, |_, _| [rng.random_range(20..=40)].into());
        let covered = imageops::resize(&blotches, SIDE, SIDE, imageops::CatmullRom);
        save(&desk, &format!("covered/{number}.png"), covered);
    }
    desk.succeed("train textures -o model --dim 19 --features invariant");
    let (printed, notes) = desk.succeed("eval model later --unknown covered --json");
    let result: Value = serde_json::from_str(&printed).unwrap();
    assert!(notes.contains("no class [\"stars\"]"), "{notes}");
    assert!(
        share(&result, "right_and_known") > 0.85 && share(&result, "accuracy") > 0.85,
        "{result}"
    );
    assert!(share(&result, "unknown_accepted") < 0.1, "{result}");
    assert_eq!(result["classes"][4]["right"], 10);

    let accepting = desk.json("eval model later --unknown covered --max-novelty 1000");
    assert_eq!(share(&accepting, "unknown_accepted"), 1.0);
    assert_eq!(share(&accepting, "right_and_known") + share(&accepting, "wrong_and_known"), 1.0);
}

#[test]
fn pictures_given_as_unknown_are_rejected_and_never_become_a_class() {
    let desk = Desk::new(["a", "b"]);
    for class in TEXTURES {
        save_shots(&desk, &format!("textures/{class}"), "train", class);
        save_shots(&desk, &format!("later/{class}"), "test", class);
    }
    for method in ["--dim 19", "--dim 11 --grid 2x2", "--dim 11 --classifier airm-nn"] {
        let typed =
            format!("train textures --unknown textures/gravel --features invariant {method}");
        let trained = desk.json(&format!("{typed} -o model --report report.html"));
        assert_eq!(trained["labels"], serde_json::json!(["brick", "grass"]));
        assert!(trained["unknown_accepted"].is_number());
        assert!(
            String::from_utf8(desk.read("report.html")).unwrap().contains("Untaught and known")
        );
        if method == "--dim 19" {
            let later = desk.json("eval model later");
            assert!(share(&later, "unknown_accepted") <= 0.3, "{later}");
            assert!(share(&later, "right_and_known") >= 0.8, "{later}");
        }
    }
    desk.assert_fails("train textures --unknown nowhere -o model", "nowhere");
    desk.assert_fails("train textures --unknown textures -o model", "holds every class");
    desk.assert_fails("eval model later --unknown .", "holds every class");
    desk.assert_fails("eval model later --unknown later/brick/0.png", "should be a folder");
    let notes = desk.succeed(&format!("train set --unknown SAMPLE/train/brick -o new {QUICK}")).1;
    assert!(notes.contains("also in a class's folder"), "{notes}");
}

#[test]
fn a_class_named_unknown_is_pointed_out() {
    let notes = Desk::new(["a", "Unknown"]).succeed(&format!("train set -o model {QUICK}")).1;
    assert!(notes.contains("is an ordinary class") && notes.contains("--unknown"), "{notes}");
}

#[test]
fn what_is_made_from_a_format_1_model_stays_in_format_1_unless_more_is_asked() {
    let desk = Desk::new(["a", "b"]);
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/stored/1/fine-grey.cova");
    desk.write("old", &std::fs::read(stored).unwrap());
    let version = |typed: &str| {
        desk.succeed(&format!("{typed} -o new"));
        let bytes = desk.read("new");
        std::fs::remove_file(desk.0.path().join("new")).unwrap();
        u16::from_le_bytes([bytes[12], bytes[13]])
    };
    assert_eq!(version("enrol old stars SAMPLE/train/starfield/starfield-00.png"), 1);
    assert_eq!(version("train set --keep-descriptor old --copies 2"), 1);
    assert_eq!(
        version("train set --keep-descriptor old --copies 2 --unknown SAMPLE/train/tissue"),
        2
    );
    assert_eq!(version(&format!("train set {QUICK}")), 2);
}

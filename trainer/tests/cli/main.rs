//! The `covarium` command, as a user runs it, and the library, as a program drives it.

mod captures;
mod clustering;
mod desk;
mod dumps;
mod folders;
mod library;
mod limits;
mod manual;
mod replacing;
mod report;
mod sensors;
mod tables;

use std::fs;
use std::path::Path;
use std::process::Output;

use image::ImageFormat;
use serde_json::Value;

use desk::{Desk, QUICK};

#[test]
fn the_commands_agree_with_each_other() {
    let desk = Desk::new(["a", "b"]);
    let trained = desk.json("train SAMPLE -o model");
    let inspected = desk.json("inspect model");
    assert_eq!(
        inspected["labels"],
        serde_json::json!(["brick", "grass", "gravel", "starfield", "tissue"])
    );
    assert_eq!(inspected["model_bytes"], desk.read("model").len());
    assert_eq!(trained["images"], 75);
    assert_eq!(trained["ram_bytes"], inspected["ram_bytes"]);
    assert!(
        desk.json("inspect model --camera yuyv:640x480")["ram_bytes"].as_u64()
            > inspected["ram_bytes"].as_u64()
    );

    let evaluated = desk.json("eval model SAMPLE");
    assert!(
        evaluated["accuracy"].as_f64() > Some(0.9)
            && evaluated["unknown_rate"].as_f64() < Some(0.2)
    );
    let validated = desk.json(&format!("cv SAMPLE/train SAMPLE/test --folds 3 {QUICK}"));
    assert_eq!(validated["images"], 75 + evaluated["images"].as_u64().unwrap());
    assert!(validated["accuracy"].as_f64() > Some(0.9));

    let answer = desk.json("predict model set/b/0.png");
    assert_eq!(answer["path"], "set/b/0.png");
    assert_eq!(answer["label"], "grass");
    assert_eq!(answer["known"], true);
    assert!(answer["confidence"].as_f64() > Some(0.5) && answer["novelty"].as_f64() < Some(1.0));
    assert!(desk.succeed("predict model set/b/0.png").0.starts_with("set/b/0.png\tgrass\t"));
}

#[test]
fn bad_input_is_named_and_nothing_is_lost() {
    let desk = Desk::with_model();
    let model = desk.read("model");
    let picture = desk.read("set/a/0.png");
    desk.write("short", &model[..99]);
    for (typed, cause) in [
        ("train nowhere -o model", "nowhere"),
        ("train set/a -o model", "one folder a class"),
        ("train set -o set/a/0.png", "will not be overwritten"),
        ("train set -o nowhere/model", "nowhere/model"),
        ("train set -o model --dim 0", "--dim"),
        ("train set -o model --size 96", "such as 96x96"),
        ("train set -o model --flash 1K", "the least is"),
        ("cv set --folds 9", "cannot make 9 folds"),
        ("inspect set/a/0.png", "not a Covarium model"),
        ("inspect short", "cut short"),
        ("inspect model --camera grey8:64x64", "needs 96x96"),
    ] {
        desk.assert_fails(typed, cause);
    }

    let jpeg = desk.encoded("set/a/0.png", ImageFormat::Jpeg, |image| image);
    for (name, bytes) in [
        ("cut.png", &picture[..picture.len() / 2]),
        ("cut.jpg", &jpeg[..jpeg.len() * 9 / 10]),
        ("empty.bmp", &[]),
        ("phone.HEIC", b"?"),
    ] {
        let path = format!("set/a/{name}");
        desk.write(&path, bytes);
        desk.assert_fails("train set -o model", name);
        let Output { status, stdout, .. } = desk.run(&format!("predict model {path} set/b/0.png"));
        assert!(!status.success() && stdout.starts_with(b"set/b/0.png\tb\t"));
        fs::remove_file(Path::join(desk.0.path(), path)).unwrap();
    }
    assert!(desk.read("model") == model && desk.read("set/a/0.png") == picture);
    assert_eq!(fs::read_dir(&desk.0).unwrap().count(), 3, "a temporary file was left behind");
}

#[test]
fn budgets_and_pace_are_reported() {
    let desk = Desk::new(["a", "b"]);
    let trained = desk.json("train set -o model --fixed-lighting --cycles 0.5M --ram 8K");
    assert!(
        trained["cycles"].as_u64() <= Some(500_000) && trained["ram_bytes"].as_u64() <= Some(8192)
    );
    let sizes = trained["trade_off"].as_array().unwrap();
    assert_eq!(sizes.iter().filter(|size| size["chosen"] == true).count(), 1);
    desk.assert_fails(
        "train set -o model --ram 2K",
        "no model fits in 2048 bytes of RAM: with these options the least is",
    );
    desk.assert_fails("train set -o model --cycles 1.5", "such as 1500000");
    desk.assert_fails("train set -o model --camera grey8:64x64 --size 96x96", "smaller --size");

    let keeps_up = |clock| {
        desk.json(&format!("inspect model --camera grey8:320x240 --fps 15 --clock {clock}"))["keeps_up"].clone()
    };
    assert_eq!([keeps_up("80MHz"), keeps_up("8e6")], [true, false]);
    desk.assert_fails("inspect model --fps 15 --clock 80", "80MHz");
    desk.assert_fails("train set -o model --cycles 80MHz", "of one frame");
    desk.assert_fails("inspect model --fps 15 --clock 80M --blanking 0.3", "write 30%");
    desk.assert_fails("predict model set/a/0.png --max-novelty 50%", "expected a number");
}

#[test]
fn a_class_is_enrolled_kept_through_retraining_and_forgotten() {
    let desk = Desk::with_model();
    let before = desk.read("model");
    let stars = "SAMPLE/train/starfield/starfield";
    desk.succeed(&format!(
        "enrol model stars {stars}-00.png {stars}-10.png {stars}-20.png -o model"
    ));
    assert!(desk.succeed("inspect model").0.contains("\nEnrolled   stars, pictures: 3\n"));
    desk.succeed("train set -o retrained --keep-descriptor model --seed 3");
    for model in ["model", "retrained"] {
        assert_eq!(desk.json(&format!("predict {model} {stars}-30.png"))["label"], "stars");
        assert_eq!(
            desk.json(&format!("inspect {model}"))["descriptor"],
            desk.json("inspect model")["descriptor"]
        );
    }
    desk.assert_fails(
        "train set -o retrained --keep-descriptor model --dim 7",
        "cannot be used with",
    );
    desk.assert_fails(&format!("enrol model Stars {stars}-00.png -o model"), "spell it so");
    desk.assert_fails(
        &format!("enrol model more {stars}-00.png missing.png -o model"),
        "missing.png",
    );
    desk.assert_fails("forget model a -o model", "nothing is enrolled");
    desk.assert_fails("enrol model set/a/0.png set/a/1.png -o model", "name before the pictures");
    desk.assert_fails("train set -o model", "would be lost");
    let (summary, notes) = desk.succeed("enrol model typo set/a/0.png set/a/0.png -o other");
    assert!(
        summary.contains("typo, pictures: 1") && notes.contains("may now take over"),
        "{notes}"
    );
    desk.assert_fails("enrol retrained x set/a/0.png -o other", "would be lost");
    desk.succeed("train set -o other --keep-descriptor other --copies 1");
    desk.succeed("forget model stars -o model");
    assert_eq!(desk.read("model"), before);
}

#[test]
fn predict_smooths_draws_and_moves_its_threshold() {
    let desk = Desk::new(["a&b", "b"]);
    desk.succeed(&format!("train set -o model --grid 3x2 {QUICK}"));
    let video =
        ["a&b/0", "a&b/1", "a&b/2", "b/0", "a&b/3"].map(|name| format!("set/{name}.png")).join(" ");
    let (lines, _) = desk.succeed(&format!("predict model {video} --smooth --draw drawn --json"));
    let answers =
        Vec::from_iter(lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    assert_eq!(
        [&answers[3]["label"], &answers[3]["steady"], &answers[3]["cells"][1][2]["label"]],
        ["b", "a&b", "b"]
    );
    assert!(answers[0]["steady"].is_null() && answers[0]["drawing"] != answers[3]["drawing"]);
    let drawing = String::from_utf8(desk.read("drawn/0.png.svg")).unwrap();
    assert!(drawing.contains("a&amp;b") && !drawing.contains("a&b"));

    assert_eq!(desk.json("predict model set/b/0.png --max-novelty 0")["known"], false);
    assert_eq!(desk.json("eval model set --max-novelty 0")["unknown_rate"], 1.0);
    desk.assert_fails("train set -o model --grid 13x2", "too fine");
}

#[test]
fn a_model_of_one_class_is_scored_on_what_it_rejects() {
    let desk = Desk::new(["good", "bad"]);
    (0..4).for_each(|index| {
        desk.write(&format!("only/good/{index}.png"), &desk.read(&format!("set/good/{index}.png")))
    });
    assert!(desk.succeed("train only -o model --fixed-lighting").1.contains("is the only class"));
    let evaluated = desk.json("eval model set");
    assert_eq!([&evaluated["accuracy"], &evaluated["unknown_rate"]], [1.0, 0.5]);
}

//! Replacing a file loses nothing: not another command's change, enrolled frames, or its privacy.

#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use crate::desk::Desk;

const STARS: &str = "SAMPLE/train/starfield/starfield";

#[test]
fn commands_that_change_one_model_at_once_keep_every_change_or_fail() {
    let desk = &Desk::with_model();
    let labels = ["c", "d", "e", "f"];
    let succeeded = std::thread::scope(|scope| {
        let run = |typed: String| scope.spawn(move || desk.run(&typed));
        let retraining = run("train set -o model --keep-descriptor model".into());
        let enrolments =
            labels.map(|label| run(format!("enrol model {label} {STARS}-00.png -o model")));
        Vec::from_iter(enrolments.into_iter().chain([retraining]).map(|command| {
            let output = command.join().unwrap();
            let message = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success() || message.contains("was changed by"), "{message}");
            output.status.success()
        }))
    });
    assert!(succeeded.contains(&true));
    let kept = desk.json("inspect model")["labels"].clone();
    for (label, succeeded) in labels.into_iter().zip(succeeded) {
        assert_eq!(kept.as_array().unwrap().contains(&json!(label)), succeeded, "{label}");
    }
}

#[test]
fn enrolled_frames_of_the_same_name_are_not_overwritten() {
    let desk = Desk::with_model();
    let first = format!("enrol model stars {STARS}-00.png -o other");
    desk.succeed(&first);
    desk.succeed(&first);
    fs::copy(desk.0.path().join("other"), desk.0.path().join("fewer")).unwrap();
    desk.succeed(&format!("enrol other stars {STARS}-10.png -o other"));
    for typed in
        [&first, "forget fewer stars -o other", "train set --keep-descriptor fewer -o other"]
    {
        desk.assert_fails(typed, "frames of [\"stars\"], which would be lost");
    }
    assert_eq!(desk.json("inspect other")["enrolled"], json!([["stars", 2]]));
    // The other way round, every frame is carried over.
    desk.succeed("train set --keep-descriptor other -o fewer --copies 1");
}

#[test]
fn a_replaced_file_keeps_its_mode_and_its_links_unless_it_is_read_only() {
    let desk = Desk::with_model();
    desk.write("frame.bin", &[200; 64]);
    let path = |name: &str| desk.0.path().join(name);
    let set_mode = |name, mode| fs::set_permissions(path(name), Permissions::from_mode(mode));
    let mode = |name| path(name).metadata().unwrap().permissions().mode() & 0o777;
    fs::create_dir(path("store")).unwrap();
    for (command, link, target) in [
        ("enrol model c set/a/0.png -o", "new.cova", "store/model"),
        ("eval model set --report", "report.html", "store/report"),
        ("export model -o", "model.h", "store/header"),
        ("peek frame.bin --size 8x8 -o", "sheet.png", "store/sheet"),
    ] {
        let typed = format!("{command} {link}");
        symlink(target, path(link)).unwrap();
        desk.succeed(&typed);
        let contents = desk.read(target);
        for kept_mode in [0o600, 0o664] {
            desk.write(target, b"");
            set_mode(target, kept_mode).unwrap();
            desk.succeed(&typed);
            assert!(path(link).is_symlink() && desk.read(target) == contents, "{typed}");
            assert_eq!(mode(target), kept_mode, "{typed}");
        }
        set_mode(target, 0o444).unwrap();
        desk.assert_fails(&typed, "read-only");
    }

    fs::create_dir(path("store/private")).unwrap();
    set_mode("store/private", 0o700).unwrap();
    symlink("store/private", path("sorted")).unwrap();
    desk.succeed("cluster set -k 2 --copy sorted");
    assert!(path("sorted").is_symlink() && path("store/private/group-1").is_dir());
    assert_eq!(mode("store/private"), 0o700);
}

//! Input past a limit, and a system that fails. These need `ulimit -v` and `/dev/full`.

#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::io::pipe;
use std::process::{Command, Output};

use covarium::limits::*;
use covarium_cluster::{MAX_CLUSTERS, MAX_LEARNED_POINTS, MAX_SAMPLES};
use covarium_core::limits::*;

use crate::desk::{Desk, QUICK};

/// Far less than any of these inputs would take. Each thread reserves addresses, so there are two.
const CAPPED: &str = "ulimit -v 400000; ulimit -t 5; export RAYON_NUM_THREADS=2;";

fn assert_refused(desk: &Desk, line: &str, cause: &str) {
    let Output { status, stderr, .. } = desk.shell(line);
    let message = String::from_utf8_lossy(&stderr);
    assert!(matches!(status.code(), Some(1 | 2)) && message.contains(cause), "{line}: {message}");
}

#[test]
fn what_is_past_a_limit_is_refused_quickly_in_little_memory() {
    let desk = Desk::with_model();
    desk.write("wide.pgm", b"P5 16385 16000 255 ");
    desk.write("row.csv", "1,".repeat(5_000_000).as_bytes());
    desk.write("large.pgm", b"P5 16384 16384 255 ");
    desk.write("deep.ppm", b"P6 16384 16384 65535 ");
    desk.write("columns.csv", ("1,".repeat(MAX_COLUMNS) + "1\n").repeat(3).as_bytes());
    for (name, start) in [
        ("huge.jpg", &b"\xFF\xD8\xFF\xE0"[..]),
        ("huge.cova", &desk.read("model")),
        ("line.csv", b"1,2"),
        ("long.csv", b"1,2\n"),
    ] {
        desk.write(name, start);
        let file = File::options().write(true).open(desk.0.path().join(name)).unwrap();
        file.set_len(if name == "long.csv" { MAX_TEXT_BYTES } else { MAX_FILE_BYTES } + 1).unwrap();
    }
    for class in 0..=MAX_CLASSES {
        desk.write(&format!("many/{class}/0.pgm"), b"P5 16384 16384 255 ");
    }
    let long = "x".repeat(MAX_LABEL_BYTES + 1);
    for (typed, cause) in [
        ("predict model wide.pgm", "16384 pixels a side"),
        ("predict model deep.ppm", "1 GB decoded"),
        ("predict model huge.jpg", "limit of 1 GB"),
        ("predict model huge.jpg --raw grey8:96x96", "limit of 1 GB"),
        ("peek huge.jpg --size 96x96", "limit of 1 GB"),
        ("inspect huge.cova", "limit of 1 GB"),
        ("inspect /dev/zero", "erased"),
        ("train many -o model", "at most 256"),
        ("train set -o model --dim 257", "from 1 to 256"),
        ("train set -o model --size 513x96", "from 8 to 512"),
        (&format!("enrol model {long} set/a/0.png -o model"), "255 bytes"),
        ("cluster columns.csv -k 2", "the limit is 100000"),
        ("cluster line.csv -k 2", "line.csv: this is not text"),
        ("cluster row.csv -k 2", "the limit is 100000"),
        ("cluster long.csv -k 2", "over 8 GB"),
        ("predict model large.pgm", "large.pgm: out of memory"),
        ("cluster columns.csv -k 10001", "from 1 to 10000"),
    ] {
        assert_refused(&desk, &format!("{CAPPED} covarium {typed}"), cause);
    }
}

#[test]
fn the_manual_states_the_limits_of_the_code() {
    let page = include_str!("../../../docs/limits.md").replace(',', "");
    let gigabytes = |bytes: u64| format!("{} GB", bytes >> 30);
    for (what, limit) in [
        ("A side of a picture", MAX_CAMERA_SIDE.to_string()),
        ("A picture once decoded", gigabytes(MAX_FILE_BYTES)),
        ("Pictures in one command", MAX_PICTURES.to_string()),
        ("Their frames together", gigabytes(MAX_FRAMES_BYTES)),
        ("A side of the model's frame", format!("{MIN_SIDE} to {MAX_SIDE}")),
        ("Classes", MAX_CLASSES.to_string()),
        ("A label", MAX_LABEL_BYTES.to_string()),
        ("D ", MAX_DIM.to_string()),
        ("Nyström landmarks", MAX_LANDMARKS.to_string()),
        ("Gallery entries", MAX_REFERENCES.to_string()),
        ("Cells along", MAX_GRID_SIDE.to_string()),
        ("Enrolled classes", MAX_ENROLLED_CLASSES.to_string()),
        ("Columns", MAX_COLUMNS.to_string()),
        ("The file of a text table", gigabytes(MAX_TEXT_BYTES)),
        ("Numbers in a text table", MAX_TEXT_VALUES.to_string()),
        ("Groups |", MAX_CLUSTERS.to_string()),
        ("`--samples`", MAX_SAMPLES.to_string()),
        ("Rows for `kernel-learning`", MAX_LEARNED_POINTS.to_string()),
    ] {
        let row = page.lines().find(|line| line.starts_with(&format!("| {what}")));
        assert!(row.is_some_and(|row| row.contains(&format!("| {limit} "))), "{what}: {row:?}");
    }
}

#[test]
fn a_full_disk_leaves_the_old_model_and_nothing_else() {
    let desk = Desk::with_model();
    let old = desk.read("model");
    let full = "trap '' XFSZ; ulimit -f 1; covarium";
    assert_refused(
        &desk,
        &format!("{full} train set -o model --seed 1 {QUICK}"),
        "model: File too",
    );
    assert_refused(&desk, &format!("{full} export model -o model.h"), "model.h: File too");
    assert_refused(&desk, &format!("{full} eval model set --report r.html"), "r.html: File too");
    assert_refused(&desk, "covarium inspect model > /dev/full", "standard output: No space");
    assert!(desk.read("model") == old && fs::read_dir(&desk.0).unwrap().count() == 2);
}

#[test]
fn an_interrupted_training_leaves_the_old_model() {
    let desk = Desk::with_model();
    let old = desk.read("model");
    let Output { status, stderr, .. } =
        desk.shell("timeout --signal INT 0.2 covarium train set -o model --dim 256");
    let stderr = String::from_utf8(stderr).unwrap();
    let has_only_notes = stderr.lines().all(|line| line.starts_with("note: "));
    assert!(status.code() == Some(124) && has_only_notes, "{stderr}");
    assert!(desk.read("model") == old && fs::read_dir(&desk.0).unwrap().count() == 2);

    // This signal comes in the middle of the writing.
    let killed = desk
        .shell(&format!("ulimit -c 0; ulimit -f 1; covarium train set -o model --seed 1 {QUICK}"));
    assert!(!killed.status.success() && desk.read("model") == old);
}

#[test]
fn closed_pipes_stop_no_work_and_cause_no_panic() {
    let desk = Desk::new(["a", "b"]);
    fs::create_dir(desk.0.path().join("set/empty")).unwrap();
    for typed in [
        &format!("train set -o model {QUICK}"),
        "predict model set/a/0.png set/a/1.png",
        "export model --format c",
        "cluster set -k 2",
        "completions zsh",
    ] {
        let closed = || pipe().unwrap().1;
        let mut command = Command::new(env!("CARGO_BIN_EXE_covarium"));
        command.args(typed.split(' ')).current_dir(&desk.0).stdout(closed()).stderr(closed());
        assert!(command.status().unwrap().success(), "{typed}");
    }
}

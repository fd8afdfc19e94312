//! The example firmware behind a sensor that does not wait.

use covarium::cost::{Cost, Pace, Timing};
use covarium_core::Model;
use covarium_tests::classify;
use xtask::cores::Core;
use xtask::emulator::{Device, RowPace, measure};

use crate::device::{video, whole_library};
use crate::models::{HEIGHT, MODELS, RGB_CAMERA};

const CLASSES: [usize; 12] = [0, 1, 2, 1, 0, 2, 2, 1, 0, 0, 1, 2];

/// Runs at a share of the highest frame rate that `inspect` allows, with the buffers that `buffers`
/// makes of those that it asks for. Returns the frames that were dropped; all others must be right.
fn dropped(
    core: Core,
    model: &[u8],
    load: f64,
    idle_rows: u32,
    buffers: impl Fn(usize) -> usize,
) -> usize {
    let (loaded, frames, rows) =
        (Model::load(model).unwrap(), video(CLASSES), HEIGHT as f64 + f64::from(idle_rows));
    let period = 1.1 * Cost::new(&loaded, &RGB_CAMERA).unwrap().worst_cycles as f64 / load;
    let timing = Timing { clock: period, frame_rate: 1.0, blanking: f64::from(idle_rows) / rows };
    let pace = Pace::new(&loaded, &RGB_CAMERA, timing).unwrap();
    assert_eq!(pace.keeps_up, load < 1.0);

    // QEMU's time goes by in instructions, which are fewer than cycles.
    let mut first = frames.clone();
    first.frames.truncate(1);
    let cycles =
        measure(&whole_library(Core::M4), model, &first, 0, true).unwrap().profile.unwrap().cycles;
    let instructions = measure(&whole_library(core), model, &first, 0, false).unwrap().instructions;
    let row_instructions = period / rows * instructions as f64 / cycles as f64;
    let device = Device::new(&whole_library(core), "firmware-example", model, &frames, 0).unwrap();
    let printed = device
        .paced(RowPace { row_instructions, idle_rows, buffers: buffers(pace.buffered_rows) })
        .unwrap()
        .run()
        .unwrap();

    assert_eq!(printed.lines().count(), CLASSES.len(), "{printed}");
    let is_dropped = |(line, frame): &(&str, &Vec<u8>)| {
        let answer = classify(model, &RGB_CAMERA, frame);
        let right = format!(
            "{} ({}%)",
            answer.label().unwrap_or("unknown"),
            (100.0 * answer.best_guess().confidence) as u32
        );
        assert!(
            line.starts_with(&right) || *line == "frame dropped: the row queue overran",
            "{printed}"
        );
        !line.starts_with(&right)
    };
    printed.lines().zip(&frames.frames).filter(is_dropped).count()
}

#[test]
fn with_the_buffers_that_inspect_gives_no_frame_is_lost() {
    for (variant, model) in [&MODELS[0], &MODELS[1], &MODELS[9]] {
        for (load, idle_rows) in [(0.97, 0), (0.5, 0), (0.9, 24), (0.2, 4)] {
            assert_eq!(
                dropped(Core::M4, model, load, idle_rows, |asked| asked),
                0,
                "{variant}, {load}, {idle_rows}"
            );
        }
    }
}

#[test]
fn an_overrun_is_an_error_and_never_a_wrong_label() {
    let model = &MODELS[0].1;
    assert!(dropped(Core::M4, model, 0.97, 0, |asked| asked / 2) > 0);
    assert_eq!(dropped(Core::M4, model, 0.97, 0, |_| 1), CLASSES.len());
    for core in [Core::M4, Core::Rv32] {
        assert!(
            (2..=8).contains(&dropped(core, model, 1.6, 0, |asked| asked + asked / 4)),
            "{core:?}"
        );
    }
}

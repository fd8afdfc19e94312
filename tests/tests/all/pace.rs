//! The example firmware, fed by a sensor that sends its rows without waiting.

use covarium::cost::{Cost, Pace, Timing};
use covarium_core::Model;
use covarium_tests::classify;
use xtask::cores::Core;
use xtask::emulator::{Device, RowPace, measure};

use crate::device::{video, whole_library};
use crate::models::{DEFAULT, GREY, GRID, HEIGHT, MODELS, RGB_CAMERA, as_printed, default_model};

const CLASSES: [usize; 12] = [0, 1, 2, 1, 0, 2, 2, 1, 0, 0, 1, 2];

/// Runs a video and counts the dropped frames. All the others must get the host's answer.
///
/// `load` is the frame rate as a fraction of the highest that `inspect` allows. `buffers` is given
/// the number of row buffers that `inspect` asks for, and returns the number to use.
fn dropped(
    core: Core,
    model: &[u8],
    load: f64,
    idle_rows: u32,
    buffers: impl Fn(usize) -> usize,
) -> usize {
    let loaded = Model::load(model).unwrap();
    let frames = video(CLASSES);
    let rows = HEIGHT as f64 + f64::from(idle_rows);
    let frame_cycles = 1.1 * Cost::new(&loaded, &RGB_CAMERA).unwrap().worst_cycles as f64 / load;
    let timing =
        Timing { clock: frame_cycles, frame_rate: 1.0, blanking: f64::from(idle_rows) / rows };
    let pace = Pace::new(&loaded, &RGB_CAMERA, timing).unwrap();
    assert_eq!(pace.keeps_up, load < 1.0);

    // QEMU's clock counts instructions, so the time of a row is converted from cycles.
    let mut first_frame = frames.clone();
    first_frame.frames.truncate(1);
    let cycles = measure(&whole_library(Core::M4), model, &first_frame, 0, true)
        .unwrap()
        .profile
        .unwrap()
        .cycles;
    let instructions =
        measure(&whole_library(core), model, &first_frame, 0, false).unwrap().instructions;
    let row_instructions = frame_cycles / rows * instructions as f64 / cycles as f64;
    let device = Device::new(&whole_library(core), "firmware-example", model, &frames, 0).unwrap();
    let row_pace = RowPace { row_instructions, idle_rows, buffers: buffers(pace.buffered_rows) };
    let printed = device.paced(row_pace).unwrap().run().unwrap();

    assert_eq!(printed.lines().count(), CLASSES.len(), "{printed}");
    let is_dropped = |(line, frame): &(&str, &Vec<u8>)| {
        let expected = as_printed(&classify(model, &RGB_CAMERA, frame));
        assert!(
            line.starts_with(&expected) || *line == "frame dropped: the row queue overran",
            "{printed}"
        );
        !line.starts_with(&expected)
    };
    printed.lines().zip(&frames.frames).filter(is_dropped).count()
}

#[test]
fn with_the_buffers_that_inspect_gives_no_frame_is_lost() {
    for (variant, model) in [&MODELS[DEFAULT], &MODELS[GREY], &MODELS[GRID]] {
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
    let model = default_model();
    assert!(dropped(Core::M4, model, 0.97, 0, |asked| asked / 2) > 0);
    assert_eq!(dropped(Core::M4, model, 0.97, 0, |_| 1), CLASSES.len());
    for core in [Core::M4, Core::Rv32] {
        let when_overloaded = dropped(core, model, 1.6, 0, |asked| asked + asked / 4);
        assert!((2..=8).contains(&when_overloaded), "{core:?}");
    }
}

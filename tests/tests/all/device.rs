//! The firmware under QEMU against the host.

use covarium::cost::{Cost, STACK};
use covarium_core::{Model, Size, View};
use covarium_tests::scene::Scene;
use xtask::cores::Core;
use xtask::emulator::{Device, Measurement, measure};
use xtask::firmware::Build;
use xtask::frames::Frames;

use crate::models::{MODELS, default_model, folder_of, train};

/// A frame of each class, and a flat one.
fn frames(model: &[u8], sensor: Option<Size>) -> Frames {
    let view = Model::load(model).unwrap().header().view;
    let view = View { size: sensor.unwrap_or(view.size), ..view };
    let (width, height) = (view.size.width.into(), view.size.height.into());
    let scenes = (0..3)
        .map(|class| Scene::stripes(class, width, height, 1000))
        .chain([Scene::from_fn(width, height, |_, _| [9; 3])]);
    Frames::from_pixels(
        scenes
            .map(|scene| if view.colour { scene.bytes().to_vec() } else { scene.grey() })
            .collect(),
        &view,
    )
}

fn whole_library(core: Core) -> Build {
    Build { whole_library: true, ..core.into() }
}

fn run(build: &Build, model: &[u8], frames: &Frames, offset: u8) -> Measurement {
    let measurement = measure(build, model, frames, offset, false).unwrap();
    assert_eq!(
        (measurement.frames, measurement.mismatches),
        (4, 0),
        "{build:?}, {:?}",
        Model::load(model)
    );
    measurement
}

#[test]
fn every_core_gives_the_hosts_bits_for_every_variant() {
    for core in Core::ALL {
        // The Cortex-M0's board has too little RAM for five scales of wavelets.
        for (variant, model) in
            MODELS.iter().filter(|(variant, _)| core != Core::M0 || !variant.contains("gabor5"))
        {
            assert_eq!(
                run(&whole_library(core), model, &frames(model, None), 0).guesses[..3],
                [0, 1, 2],
                "{variant}"
            );
        }
        run(
            &whole_library(core),
            default_model(),
            &frames(default_model(), Some(Size::new(101, 77))),
            0,
        );
    }
}

#[test]
fn a_cortex_m0_takes_model_rows_and_workspace_at_any_offset() {
    for (_, model) in [&MODELS[0], &MODELS[8]] {
        (0..8).for_each(|offset| {
            _ = run(&whole_library(Core::M0), model, &frames(model, None), offset)
        });
    }
}

#[test]
fn the_printed_ram_and_flash_are_close_upper_bounds() {
    for (variant, bytes) in MODELS.iter() {
        let frames = frames(bytes, None);
        let (actual, printed) = (
            run(&Core::M4.into(), bytes, &frames, 0),
            Cost::new(&Model::load(bytes).unwrap(), &frames.camera).unwrap(),
        );
        assert!(
            actual.ram_bytes <= printed.ram_bytes && actual.stack_bytes > STACK / 2,
            "{variant}: {actual:?}"
        );
        assert!(
            (actual.flash_bytes..actual.flash_bytes + 2500).contains(&printed.flash_bytes),
            "{variant}: {actual:?}, {printed:?}"
        );
    }
}

#[test]
fn ten_classes_at_96x96_rgb565_stay_within_the_budget() {
    let folder = folder_of(
        (0..10).map(|class| (0..12).map(|seed| Scene::stripes(class, 96, 96, seed)).collect()),
    );
    let bytes = train(folder.path(), "--fixed-lighting --features invariant").unwrap().bytes;
    let cost = measure(&Core::M4.into(), &bytes, &frames(&bytes, None), 0, true).unwrap();
    assert!(cost.ram_bytes <= 16 * 1024 && cost.flash_bytes <= 64 * 1024, "{cost:?}");
    assert!(
        (cost.instructions..=2_880_000).contains(&cost.profile.as_ref().unwrap().cycles),
        "{cost:?}"
    );
}

#[test]
fn one_build_of_the_example_runs_any_model_and_explains_a_bad_one() {
    let build = whole_library(Core::M4);
    let run = |model: &[u8], frames: &Frames| {
        Device::new(&build, "firmware-example", model, frames, 0).unwrap().run()
    };
    for (_, model) in &MODELS[..3] {
        let printed = run(model, &frames(model, None)).unwrap();
        assert_eq!(
            printed.lines().map(|line| line.split(' ').next().unwrap()).collect::<Vec<_>>(),
            ["0", "1", "2", "unknown"]
        );
    }
    let error = run(&default_model()[..900], &frames(default_model(), None)).unwrap_err();
    assert!(error.to_string().contains("the model is damaged"), "{error}");
}

#[test]
fn the_one_frame_image_prints_its_label() {
    let folder = tempfile::tempdir().unwrap();
    let image = folder.path().join("one-frame.elf");
    Build::from(Core::M4)
        .one_frame(default_model(), &frames(default_model(), None), &image)
        .unwrap();
    let arguments = ["-machine", "mps2-an386", "-display", "none", "-semihosting", "-kernel"];
    let output =
        std::process::Command::new("qemu-system-arm").args(arguments).arg(image).output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(0), &b"0\n"[..]));
}

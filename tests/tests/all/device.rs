//! The firmware under QEMU against the host.

use covarium::cost::{Cost, Dimensions, usual_camera};
use covarium_core::classifier::Effort;
use covarium_core::enrol::Enrolment;
use covarium_core::model::Body;
use covarium_core::normal::LEAST_FRAMES;
use covarium_core::{Camera, Model, PixelFormat};
use covarium_tests::classify;
use covarium_tests::scene::Scene;
use xtask::cores::Core;
use xtask::emulator::{Device, Measurement, measure};
use xtask::firmware::Build;
use xtask::frames::{Frames, encode};

use crate::learning::scene;
use crate::models::{MODELS, RGB_CAMERA, default_model};

/// A frame of each class, and a flat one.
pub fn frames(model: &[u8], camera: Option<Camera>) -> Frames {
    let camera = camera.unwrap_or(usual_camera(&Model::load(model).unwrap().header().view));
    let (width, height) = (camera.size().width.into(), camera.size().height.into());
    let scenes = (0..3)
        .map(|class| Scene::stripes(class, width, height, 1000))
        .chain([Scene::from_fn(width, height, |_, _| [9; 3])]);
    Frames { camera, frames: scenes.map(|scene| encode(&scene.pixels, &camera)).collect() }
}

/// One format of each kind, as the others take the same code.
pub fn kinds_of_format() -> impl Iterator<Item = PixelFormat> {
    let mut formats = PixelFormat::ALL.to_vec();
    formats.dedup_by_key(|format| std::mem::discriminant(format));
    formats.into_iter()
}

pub fn whole_library(core: Core) -> Build {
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
    }
}

#[test]
fn every_kind_of_kernel_gives_the_hosts_bits_for_every_camera() {
    // Cells of two and three pairs of columns and of more, and rows that end between the kernels'
    // steps.
    let sizes = [(47, 36), (101, 77), (147, 121), (319, 241)];
    for core in [Core::M4, Core::M55, Core::Rv32] {
        for (format, (width, height)) in
            kinds_of_format().flat_map(|format| sizes.map(|size| (format, size)))
        {
            for (_, model) in &MODELS[usize::from(!format.has_colour())..2] {
                run(
                    &whole_library(core),
                    model,
                    &frames(model, Some(Camera::new(format, width, height))),
                    1,
                );
            }
        }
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
fn the_printed_costs_are_close_and_sizes_are_upper_bounds() {
    MODELS.iter().for_each(|(variant, bytes)| assert_printed_costs(bytes, variant));
}

fn assert_printed_costs(bytes: &[u8], variant: &str) {
    let (mut frames, model) = (frames(bytes, None), Model::load(bytes).unwrap());
    frames.frames.truncate(3);
    let actual = measure(&Core::M4.into(), bytes, &frames, 0, true).unwrap();
    let printed = Cost::new(&model, &frames.camera).unwrap();
    // A gallery's search may stop at its first distance.
    let lucky = Dimensions { effort: Effort { mean: 1.0, most: 1 }, ..Dimensions::of(&model) };
    let least = Cost::planned(&lucky, &frames.camera).unwrap().cycles;
    let cycles = actual.profile.as_ref().unwrap().mean_cycles;
    assert!(
        (actual.ram_bytes..actual.ram_bytes + 700).contains(&printed.ram_bytes)
            && (actual.flash_bytes..actual.flash_bytes + 2500).contains(&printed.flash_bytes)
            && (9 * least..=11 * printed.worst_cycles).contains(&(10 * cycles)),
        "{variant}: {cycles} cycles, {actual}, {printed:?}"
    );
    assert!(
        (bytes.len()..bytes.len() + 80).contains(&Dimensions::of(&model).model_bytes()),
        "{variant}"
    );
}

#[test]
fn one_build_of_the_example_runs_any_model_and_explains_a_bad_one() {
    let build = whole_library(Core::M4);
    let run = |model: &[u8], frames: &Frames| {
        Device::new(&build, "firmware-example", model, frames, 0).unwrap().run()
    };
    for (variant, model) in &MODELS[..3] {
        let frames = frames(model, Some(RGB_CAMERA));
        let on_host = frames.frames.iter().map(|frame| classify(model, &RGB_CAMERA, frame).label());
        let printed = run(model, &frames).unwrap();
        assert_eq!(
            Vec::from_iter(printed.lines().map(|line| line.split(' ').next().unwrap())),
            Vec::from_iter(on_host.map(|label| label.unwrap_or("unknown"))),
            "{variant}"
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
        xtask::setup::command("qemu-system-arm").args(arguments).arg(image).output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(0), &b"0\n"[..]));
}

/// A video of these classes of stripes, no two frames alike.
pub fn video(classes: impl IntoIterator<Item = usize>) -> Frames {
    let frames =
        classes.into_iter().zip(0..).map(|(class, seed)| scene(class, seed).bytes().to_vec());
    Frames { camera: RGB_CAMERA, frames: frames.collect() }
}

fn example(program: &str, model: &[u8], frames: &Frames) -> Device {
    Device::new(&whole_library(Core::M4), program, model, frames, 0).unwrap()
}

#[test]
fn the_example_steadies_its_answers_and_says_where() {
    let printed =
        example("firmware-example", &MODELS[9].1, &video([0, 0, 0, 1, 0, 2, 2, 2])).run().unwrap();
    let ends = Vec::from_iter(printed.lines().map(|line| line.split_once("steadily ").unwrap().1));
    assert_eq!(
        [ends[3], ends[6], ends[7]],
        ["0 [1] [1] [1] [1]", "0 [2] [2] [2] [2]", "2 [2] [2] [2] [2]"]
    );
}

#[test]
fn the_example_enrols_a_class_that_outlives_a_restart() {
    let device = example("enrol", default_model(), &video([3, 3, 3, 3, 3, 0, 3, 1]));
    assert_eq!(device.run().unwrap(), "enrolled\n0\nnew\n1\n");
    assert_eq!(device.run().unwrap(), "new\n".repeat(5) + "0\nnew\n1\n");
}

#[test]
fn the_example_learns_what_is_normal() {
    let frames = video([1; LEAST_FRAMES].into_iter().chain([1, 2, 1, 0]));
    assert_eq!(
        example("normal", default_model(), &frames).run().unwrap(),
        "normal\nunknown\n".repeat(2)
    );
}

/// The default model, with frames enrolled into one of its classes and into two new ones.
pub fn enrolled_model() -> Vec<u8> {
    let (model, mut buffer) = (Model::load(default_model()).unwrap(), [0; 2048]);
    let mut enrolment = Enrolment::new(&model, &mut buffer).unwrap();
    for (index, frame) in video((0..60).map(|index| 2 + index % 3)).frames.iter().enumerate() {
        enrolment
            .learn(["2", "3", "4"][index % 3], &classify(default_model(), &RGB_CAMERA, frame))
            .unwrap();
    }
    let model =
        Model::new(model.header().view, Body { enrolled: enrolment.enrolled(), ..*model.body() })
            .unwrap();
    let mut bytes = vec![0; model.stored_len()];
    model.store(&mut bytes).unwrap();
    bytes
}

#[test]
fn classes_enrolled_into_a_model_give_the_hosts_bits_at_the_printed_cost() {
    let bytes = enrolled_model();
    assert_eq!(run(&whole_library(Core::M0), &bytes, &video(1..5), 0).guesses, [1, 2, 3, 4]);
    assert_printed_costs(&bytes, "enrolled");
}

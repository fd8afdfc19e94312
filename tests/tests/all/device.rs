//! The firmware, run under QEMU, gives the host's answers at the cost that the trainer prints.

use covarium::cost::{Cost, Dimensions, usual_camera};
use covarium_core::classifier::Effort;
use covarium_core::enrol::Enrolment;
use covarium_core::model::Body;
use covarium_core::normal::LEAST_FRAMES;
use covarium_core::{Camera, Model, PixelFormat};
use covarium_tests::scene::Scene;
use covarium_tests::{classify, model_bytes};
use xtask::cores::Core;
use xtask::emulator::{Device, Measurement, measure};
use xtask::firmware::Build;
use xtask::frames::{Frames, encode};

use crate::models::{
    DEFAULT, GREY, GRID, MODELS, POLYNOMIAL_GALLERY, RGB_CAMERA, default_model, scene,
};

/// A frame of each of the three classes, then a flat frame, from `camera` or the model's usual one.
pub fn frames(model: &[u8], camera: Option<Camera>) -> Frames {
    let camera = camera.unwrap_or(usual_camera(&Model::load(model).unwrap().header().view));
    let [width, height] = [camera.size().width, camera.size().height].map(usize::from);
    let scenes = (0..3)
        .map(|class| Scene::stripes(class, width, height, 1000))
        .chain([Scene::from_fn(width, height, |_, _| [9; 3])]);
    Frames { camera, frames: scenes.map(|scene| encode(&scene.pixels, &camera)).collect() }
}

/// One pixel format of each kind. The other formats of a kind run the same code.
pub fn kinds_of_format() -> impl Iterator<Item = PixelFormat> {
    let mut formats = PixelFormat::ALL.to_vec();
    formats.dedup_by_key(|format| std::mem::discriminant(format));
    formats.into_iter()
}

/// A build with every optional part of the library.
pub fn whole_library(core: Core) -> Build {
    Build { whole_library: true, ..core.into() }
}

/// Runs four frames on the device, and asserts that every answer has the host's bits.
fn run_and_compare(build: &Build, model: &[u8], frames: &Frames, offset: u8) -> Measurement {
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
        let fits = |variant: &str| core != Core::M0 || !variant.contains("gabor5");
        for (variant, model) in MODELS.iter().filter(|(variant, _)| fits(variant)) {
            let measured = run_and_compare(&whole_library(core), model, &frames(model, None), 0);
            assert_eq!(measured.guesses[..3], [0, 1, 2], "{variant}");
        }
    }
}

#[test]
fn every_kind_of_compute_kernel_gives_the_hosts_bits_for_every_camera() {
    // These sizes shrink by two, three and more pairs of columns, and their rows end part of the
    // way through a compute kernel's step. The last is binned.
    let sizes = [(47, 36), (101, 77), (147, 121), (319, 241), (176, 144)];
    for core in [Core::M4, Core::M55, Core::Rv32] {
        for (format, (width, height)) in
            kinds_of_format().flat_map(|format| sizes.map(|size| (format, size)))
        {
            let suitable: &[usize] = if format.has_colour() { &[DEFAULT, GREY] } else { &[GREY] };
            for &index in suitable {
                let (_, model) = &MODELS[index];
                let frames = frames(model, Some(Camera::new(format, width, height)));
                run_and_compare(&whole_library(core), model, &frames, 1);
            }
        }
    }
}

#[test]
fn a_cortex_m0_takes_model_rows_and_workspace_at_any_offset() {
    for (_, model) in [&MODELS[DEFAULT], &MODELS[POLYNOMIAL_GALLERY]] {
        for offset in 0..8 {
            run_and_compare(&whole_library(Core::M0), model, &frames(model, None), offset);
        }
    }
}

#[test]
fn the_printed_costs_are_close_and_sizes_are_upper_bounds() {
    MODELS.iter().for_each(|(variant, bytes)| assert_printed_costs(bytes, variant));
}

fn assert_printed_costs(bytes: &[u8], variant: &str) {
    let model = Model::load(bytes).unwrap();
    let mut frames = frames(bytes, None);
    frames.frames.truncate(3);
    let actual = measure(&Core::M4.into(), bytes, &frames, 0, true).unwrap();
    let printed = Cost::new(&model, &frames.camera).unwrap();
    // At best, a gallery's search stops after its first distance.
    let best_case = Dimensions { effort: Effort { mean: 1.0, most: 1 }, ..Dimensions::of(&model) };
    let best_cycles = Cost::planned(&best_case, &frames.camera).unwrap().cycles;
    let cycles = actual.profile.as_ref().unwrap().mean_cycles;
    let ram_is_close = (actual.ram_bytes..actual.ram_bytes + 700).contains(&printed.ram_bytes);
    let flash_is_close =
        (actual.flash_bytes..actual.flash_bytes + 2500).contains(&printed.flash_bytes);
    let cycles_are_close = (9 * best_cycles..=11 * printed.worst_cycles).contains(&(10 * cycles));
    assert!(
        ram_is_close && flash_is_close && cycles_are_close,
        "{variant}: {cycles} cycles, {actual}, {printed:?}"
    );
    let planned_bytes = Dimensions::of(&model).model_bytes();
    assert!((bytes.len()..bytes.len() + 80).contains(&planned_bytes), "{variant}");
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
fn the_example_smooths_its_answers_and_prints_each_cell() {
    let printed = example("firmware-example", &MODELS[GRID].1, &video([0, 0, 0, 1, 0, 2, 2, 2]))
        .run()
        .unwrap();
    let line_ends =
        Vec::from_iter(printed.lines().map(|line| line.split_once("steadily ").unwrap().1));
    assert_eq!(
        [line_ends[3], line_ends[6], line_ends[7]],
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
    let model = Model::load(default_model()).unwrap();
    let mut buffer = [0; 2048];
    let mut enrolment = Enrolment::new(&model, &mut buffer).unwrap();
    for (index, frame) in video((0..60).map(|index| 2 + index % 3)).frames.iter().enumerate() {
        let label = ["2", "3", "4"][index % 3];
        enrolment.learn(label, &classify(default_model(), &RGB_CAMERA, frame)).unwrap();
    }
    let body = Body { enrolled: enrolment.enrolled(), ..*model.body() };
    model_bytes(&Model::new(model.header().view, body).unwrap())
}

#[test]
fn classes_enrolled_into_a_model_give_the_hosts_bits_at_the_printed_cost() {
    let bytes = enrolled_model();
    let measured = run_and_compare(&whole_library(Core::M0), &bytes, &video(1..5), 0);
    assert_eq!(measured.guesses, [1, 2, 3, 4]);
    assert_printed_costs(&bytes, "enrolled");
}

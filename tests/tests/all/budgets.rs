//! Models keep to their budgets, and the costs that the trainer prints are accurate.

use std::sync::LazyLock;

use covarium::cost::{self, Cost, Pace, Timing, usual_camera};
use covarium::{Error, Preset, Resources};
use covarium_core::pixels::{BayerPattern, YuvRange};
use covarium_core::{Camera, Model, PixelFormat};
use covarium_tests::sample;
use covarium_tests::scene::Scene;
use xtask::cores::Core;
use xtask::emulator::measure;
use xtask::firmware::Build;

use crate::device::{frames, kinds_of_format, whole_library};
use crate::models::{folder_of, stripes, train};

/// Each preset, its model for the largest job that presets are meant for, and the most instructions
/// that a frame may take.
static PRESETS: LazyLock<[(Preset, Vec<u8>, u64); 3]> = LazyLock::new(|| {
    let scenes_of = |class| (0..14).map(|seed| Scene::stripes(class, 96, 96, seed)).collect();
    let folder = folder_of((0..10).map(scenes_of));
    let model =
        |name| train(folder.path(), &format!("--fixed-lighting --preset {name}")).unwrap().bytes;
    [
        (Preset::Fast, model("fast"), 420_000),
        (Preset::Default, model("default"), 850_000),
        (Preset::Accurate, model("accurate"), 8_600_000),
    ]
});

fn is_within(limits: Resources, cycles: u64, ram: usize, flash: usize) -> bool {
    let within = |limit: Option<usize>, used: usize| limit.is_none_or(|limit| used <= limit);
    within(limits.cycles, cycles as usize) && within(limits.ram, ram) && within(limits.flash, flash)
}

/// The estimated cycles of one frame under QEMU.
fn measure_cycles(build: &Build, model: &[u8], camera: Option<Camera>) -> u64 {
    let mut frames = frames(model, camera);
    frames.frames.truncate(1);
    measure(build, model, &frames, 0, true).unwrap().profile.unwrap().cycles
}

#[test]
fn each_preset_keeps_to_its_budget_on_a_cortex_m4() {
    for (preset, model, max_instructions) in &*PRESETS {
        let cost = measure(&Core::M4.into(), model, &frames(model, None), 0, false).unwrap();
        let cycles = measure_cycles(&Core::M4.into(), model, None);
        assert!(
            is_within(preset.limits(false), cycles, cost.ram_bytes, cost.flash_bytes)
                && (cost.instructions <= *max_instructions && cost.mismatches == 0),
            "{preset:?}: {cycles} cycles, {cost:?}"
        );
    }
}

#[test]
fn other_cores_keep_to_their_instruction_budgets_and_to_what_is_printed() {
    let [_, (_, default, _), _] = &*PRESETS;
    let frames = frames(default, None);
    for (core, max_instructions) in
        [(cost::Core::M55, 335_000), (cost::Core::M0, 3_500_000), (cost::Core::Rv32, 2_800_000)]
    {
        let measured = measure(&Core::from(core).into(), default, &frames, 0, false).unwrap();
        let cycles = Cost::on(core, &Model::load(default).unwrap(), &frames.camera).unwrap().cycles;
        let printed = cycles as f64 / core.cycles_per_instruction().unwrap();
        assert!(
            measured.instructions <= max_instructions
                && measured.mismatches == 0
                && (0.9..=1.1).contains(&(printed / measured.instructions as f64)),
            "{core:?}: {measured:?}, printed {printed}"
        );
    }
}

#[test]
fn a_model_for_a_real_sensor_keeps_to_its_cycles() {
    let scenes_of = |class| (0..2).map(|seed| Scene::stripes(class, 320, 240, seed)).collect();
    let folder = folder_of((0..10).map(scenes_of));
    let typed =
        "--features fine-spots --bandwidth 1.2 --scale standard --regulariser 0.003 --copies 0";
    let model = train(folder.path(), &format!("{typed} --camera rgb565be:320x240")).unwrap().bytes;
    for (format, max_cycles) in [
        (PixelFormat::Rgb565Be, 1_500_000),
        (PixelFormat::Yuyv(YuvRange::Full), 1_700_000),
        (PixelFormat::Bayer8(BayerPattern::Rggb), 2_500_000),
    ] {
        let camera = Camera::new(format, 320, 240);
        let cycles = measure_cycles(&Core::M4.into(), &model, Some(camera));
        let printed = Cost::new(&Model::load(&model).unwrap(), &camera).unwrap().cycles;
        assert!(
            cycles <= max_cycles && printed.abs_diff(cycles) <= cycles / 10,
            "{format:?}: {cycles}, printed {printed}"
        );
    }
}

#[test]
fn optimising_for_size_adds_at_most_a_quarter_to_the_cycles() {
    let [_, (_, default, _), _] = &*PRESETS;
    let for_size = Build::from(Core::M4);
    let for_speed = Build { opt_level: "3".into(), ..Core::M4.into() };
    assert!(
        4 * measure_cycles(&for_size, default, None)
            <= 5 * measure_cycles(&for_speed, default, None)
    );
}

#[test]
fn printed_cycles_are_close_for_any_camera() {
    let [(_, bytes, _), ..] = &*PRESETS;
    let build = whole_library(Core::M4);
    let colour_formats = kinds_of_format().filter(|format| format.has_colour());
    let large_cameras = [(320, 240), (400, 300)]
        .map(|(width, height)| Camera::new(PixelFormat::Rgb565Be, width, height));
    let small_cameras = |format| [Camera::new(format, 96, 96), Camera::new(format, 160, 120)];
    for camera in colour_formats.flat_map(small_cameras).chain(large_cameras) {
        let printed = Cost::new(&Model::load(bytes).unwrap(), &camera).unwrap().cycles;
        let ratio = printed as f64 / measure_cycles(&build, bytes, Some(camera)) as f64;
        // The estimate is for a build of only the needed parts, which is a little faster.
        assert!((0.85..=1.05).contains(&ratio), "{camera:?}: {ratio}");
    }
}

#[test]
fn a_model_fits_the_limits_that_are_typed() {
    let folder = stripes(25);
    let no_limits = Resources::default();
    let sensor = Camera::new(PixelFormat::Rgb565Le, 160, 120);
    for (typed, limits, camera) in [
        ("--cycles 0.3M", Resources { cycles: Some(300_000), ..no_limits }, None),
        (
            "--ram 6K --flash 36KB",
            Resources { ram: Some(6144), flash: Some(36_864), ..no_limits },
            None,
        ),
        (
            "--preset fast --ram 20K",
            Resources { ram: Some(20_480), ..Preset::Fast.limits(false) },
            None,
        ),
        (
            "--cycles 1M --classifier airm-nn",
            Resources { cycles: Some(1_000_000), ..no_limits },
            None,
        ),
        (
            "--ram 8K --cycles 900K --camera rgb565le:160x120",
            Resources { cycles: Some(900_000), ram: Some(8192), ..no_limits },
            Some(sensor),
        ),
    ] {
        let trained = train(folder.path(), &format!("--fixed-lighting {typed}")).unwrap();
        let model = Model::load(&trained.bytes).unwrap();
        let camera = camera.unwrap_or(usual_camera(&model.header().view));
        let cost = Cost::new(&model, &camera).unwrap();
        assert!(
            is_within(limits, cost.cycles, cost.ram_bytes, cost.flash_bytes),
            "{typed}: {cost:?}"
        );
        assert!(trained.estimate.accuracy().unwrap() > 0.9, "{typed}");
        let chosen_dim = trained.recipe.architecture.descriptor.dim;
        assert!(
            trained.trade_off.iter().any(|tried| tried.architecture.descriptor.dim == chosen_dim)
        );
    }
}

#[test]
fn the_smallest_limit_that_an_error_suggests_is_exact() {
    let folder = stripes(22);
    for option in ["--cycles", "--ram", "--flash", "--classifier airm-nn --flash"] {
        let train_within =
            |limit: usize| train(folder.path(), &format!("--fixed-lighting {option} {limit}"));
        let Err(Error::NothingFits { least, .. }) = train_within(1000) else {
            panic!("{option} cannot fit")
        };
        let least = least.cycles.or(least.ram).or(least.flash).unwrap();
        assert!(train_within(least).is_ok() && train_within(least - 1).is_err(), "{option}");
    }
}

#[test]
fn a_larger_job_than_presets_are_for_still_trains() {
    let folder = folder_of((0..70).map(|class| vec![Scene::stripes(class, 16, 16, 0)]));
    assert!(train(folder.path(), "--preset fast --fixed-lighting").is_ok());
    assert!(train(&sample("train"), "--preset fast --fixed-lighting --size 300x300").is_ok());
    let fine_grid =
        train(&sample("train"), "--grid 10x10 --copies 0 --features fine").unwrap().bytes;
    let model = Model::load(&fine_grid).unwrap();
    assert!(Cost::new(&model, &usual_camera(&model.header().view)).unwrap().cycles < 10_000_000);
}

#[test]
fn the_queue_grows_as_the_processor_slows() {
    let [_, (_, default, _), _] = &*PRESETS;
    let model = Model::load(default).unwrap();
    let camera = Camera::new(PixelFormat::Rgb565Be, 320, 240);
    let cycles = Cost::new(&model, &camera).unwrap().cycles as f64;
    // `speed` is the clock rate as a multiple of the rate that the frames need.
    let pace = |speed: f64, blanking| {
        let timing = Timing { clock: speed * cycles * 10.0, frame_rate: 10.0, blanking };
        Pace::new(&model, &camera, timing).unwrap()
    };
    let paces = [1000.0, 4.0, 1.2, 1.0, 0.001].map(|speed| pace(speed, 0.0));
    assert_eq!(paces.map(|pace| pace.keeps_up), [true, true, true, false, false]);
    assert!(paces[..3].is_sorted_by(|a, b| a.buffered_rows < b.buffered_rows), "{paces:?}");
    // The fastest processor reads one row while the camera fills another. The slowest must queue
    // the whole frame.
    assert_eq!((paces[0].buffered_rows, paces[4].buffered_rows), (2, 240));
    assert!(pace(1.2, 0.9).buffered_rows > 200);
}

//! Answers for the cells of a grid.

use covarium::Preset;
use covarium::cost::Cost;
use covarium_core::{Camera, Model, Orientation, PixelFormat};
use covarium_tests::scene::Scene;
use covarium_tests::with_pipeline;
use image::imageops;
use xtask::cores::Core;
use xtask::emulator::measure;

use crate::device::frames;
use crate::models::{camera_of, folder_of, image_of, train};

const WIDTH: usize = 96;
const HEIGHT: usize = 64;
const CAMERA: Camera = Camera::new(PixelFormat::Rgb888, WIDTH as u16, HEIGHT as u16);

/// Trains a model on a little over 64 pictures of stripes, shared equally between the classes.
fn train_on_stripes(classes: usize, height: usize, typed: &str) -> Vec<u8> {
    let per_class = 64 / classes as u64 + 1;
    let scenes_of =
        |class| (0..per_class).map(|seed| Scene::stripes(class, WIDTH, height, seed)).collect();
    train(folder_of((0..classes).map(scenes_of)).path(), typed).unwrap().bytes
}

#[test]
fn each_cell_names_what_is_in_it_however_the_camera_is_mounted() {
    let model = train_on_stripes(3, HEIGHT, "--grid 3x2 --fixed-lighting");
    let class_of_cell = [0, 1, 2, 2, 2, 0];
    let scenes = [0, 1, 2].map(|class| Scene::stripes(class, WIDTH, HEIGHT, 1000));
    let patchwork = Scene::from_fn(WIDTH, HEIGHT, |x, y| {
        let cell = y / 32 * 3 + x / 32;
        scenes[class_of_cell[cell]].at(x, y)
    });
    let cells = |camera: Camera, bytes: &[u8]| {
        with_pipeline(&model, &camera, |pipeline| {
            assert_eq!(pipeline.cells().count(), 0);
            let _frame = pipeline.classify(bytes).unwrap();
            let cells = Vec::from_iter(pipeline.cells());
            pipeline.push_bytes(&bytes[..9]).unwrap();
            assert_eq!(pipeline.cells().count(), 0);
            cells
        })
    };
    let upright = cells(CAMERA, patchwork.bytes());
    assert_eq!(Vec::from_iter(upright.iter().map(|cell| cell.best_guess().class)), class_of_cell);

    let image = image_of(&patchwork);
    for (orientation, sensed) in [
        (Orientation::Mirror, imageops::flip_horizontal(&image)),
        (Orientation::Flip, imageops::flip_vertical(&image)),
        (Orientation::Rotate90, imageops::rotate270(&image)),
        (Orientation::Rotate270, imageops::rotate90(&image)),
    ] {
        let camera = camera_of(&sensed).with_orientation(orientation);
        assert_eq!(cells(camera, &sensed), upright, "{orientation:?}");
    }
}

#[test]
fn a_strange_patch_makes_its_cell_and_the_frame_unknown() {
    let model = train_on_stripes(1, HEIGHT, "--grid 3x2 --fixed-lighting");
    let good = Scene::stripes(0, WIDTH, HEIGHT, 1000);
    let marked = Scene::from_fn(WIDTH, HEIGHT, |x, y| {
        if x / 16 == 5 && (8..24).contains(&y) { [0; 3] } else { good.at(x, y) }
    });
    with_pipeline(&model, &CAMERA, |pipeline| {
        assert!(pipeline.classify(good.bytes()).unwrap().is_known());
        assert!(!pipeline.classify(marked.bytes()).unwrap().is_known());
        assert_eq!(
            Vec::from_iter(pipeline.cells().map(|cell| cell.is_known())),
            [true, true, false, true, true, true]
        );

        let half_flat =
            Scene::from_fn(WIDTH, HEIGHT, |x, y| if y < 32 { [110; 3] } else { good.at(x, y) });
        let _frame = pipeline.classify(half_flat.bytes()).unwrap();
        assert!(pipeline.cells().take(3).all(|cell| !cell.with_max_novelty(7.0).is_known()));
    });
}

#[test]
fn sixteen_cells_of_ten_classes_keep_to_their_budget() {
    let bytes = train_on_stripes(10, 96, "--grid 4x4 --fixed-lighting");
    let frames = frames(&bytes, None);
    let limits = Preset::Default.limits(true);
    let actual = measure(&Core::M4.into(), &bytes, &frames, 0, true).unwrap();
    let cycles = actual.profile.as_ref().unwrap().cycles;
    let printed = Cost::new(&Model::load(&bytes).unwrap(), &frames.camera).unwrap();
    assert!(
        Some(cycles as usize) <= limits.cycles && Some(actual.ram_bytes) <= limits.ram,
        "{actual}"
    );
    assert!(
        actual.mismatches == 0 && printed.cycles.abs_diff(cycles) < cycles / 10,
        "{actual}, {printed:?}"
    );
}

//! Models that several tests use.

use std::path::Path;
use std::sync::LazyLock;

use clap::Parser;
use covarium::{Error, Folder, Options, Quiet, Trained, TrainingSet};
use covarium_core::{Camera, PixelFormat, Prediction};
use covarium_tests::scene::Scene;
use image::RgbImage;
use tempfile::TempDir;

pub const WIDTH: usize = 44;
pub const HEIGHT: usize = 36;
pub const RGB_CAMERA: Camera = Camera::new(PixelFormat::Rgb888, WIDTH as u16, HEIGHT as u16);

/// The command's own flags, so that tests can give options as users type them.
#[path = "../../../trainer/src/bin/covarium/flags"]
mod flags {
    pub mod training;
    #[allow(dead_code, reason = "the command uses the rest")]
    mod values;
}

/// Parses training options as they are typed on the command line.
pub fn options(typed: &str) -> Options {
    #[derive(Parser)]
    struct Typed {
        #[command(flatten)]
        flags: flags::training::TrainingFlags,
    }
    Typed::parse_from(["covarium"].into_iter().chain(typed.split_whitespace())).flags.options(None)
}

pub fn load(folder: &Path, typed: &str) -> Result<TrainingSet, Error> {
    TrainingSet::load(&Folder::open(&[folder], "train")?, &options(typed), &Quiet)
}

pub fn train(folder: &Path, typed: &str) -> Result<Trained, Error> {
    covarium::train(&load(folder, typed)?, &options(typed), &Quiet)
}

/// The scene as the `image` crate holds it.
pub fn image_of(scene: &Scene) -> RgbImage {
    let size = scene.size;
    RgbImage::from_raw(size.width.into(), size.height.into(), scene.bytes().to_vec()).unwrap()
}

/// An RGB camera whose frames have the size of `image`.
pub fn camera_of(image: &RgbImage) -> Camera {
    Camera::new(PixelFormat::Rgb888, image.width() as u16, image.height() as u16)
}

/// A data set with a class for each list of scenes, named `0`, `1` and so on.
pub fn folder_of(classes: impl IntoIterator<Item = Vec<Scene>>) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (class, scenes) in classes.into_iter().enumerate() {
        let class_folder = folder.path().join(class.to_string());
        std::fs::create_dir(&class_folder).unwrap();
        for (index, scene) in scenes.iter().enumerate() {
            image_of(scene).save(class_folder.join(format!("{index}.png"))).unwrap();
        }
    }
    folder
}

/// Stripes of the size of [`RGB_CAMERA`].
pub fn scene(class: usize, seed: u64) -> Scene {
    Scene::stripes(class, WIDTH, HEIGHT, seed)
}

/// A data set of three classes of stripes.
pub fn stripes(per_class: u64) -> TempDir {
    folder_of((0..3).map(|class| (0..per_class).map(|seed| scene(class, seed)).collect()))
}

/// Stripes that no model was trained on.
pub fn new_scene(class: usize) -> Scene {
    scene(class, 1000)
}

/// A prediction as the example firmware prints it, in Rust and in C.
pub fn as_printed(prediction: &Prediction) -> String {
    let label = prediction.label().unwrap_or("unknown");
    let per_cent = (100.0 * prediction.best_guess().confidence) as u32;
    format!("{label} ({per_cent}%)")
}

// Indices into `MODELS`, for tests that need one kind of model.
pub const DEFAULT: usize = 0;
pub const GREY: usize = 1;
pub const GALLERY: usize = 2;
pub const POLYNOMIAL_GALLERY: usize = 8;
pub const GRID: usize = 9;

/// Training options that together cover every feature set, map, kernel, classifier and embedding,
/// the paper's six methods, descriptor sizes of each remainder by four, and a grid.
const VARIANTS: [&str; 10] = [
    "--features invariant-spots",
    "--grey --features oriented --dim 10 --embedding log --fixed-lighting",
    "--features fine --classifier airm-nn --dim 9",
    "--features gradient",
    "--features gabor3 --classifier airm-nn --samples 9x7",
    "--features gabor5 --map rff --dim 16 --grey",
    "--features gradient --map rff --dim 8 --classifier airm-nn --flash 52K",
    "--features gabor5 --map nystrom --dim 12 --landmark-choice random --keep-mean true",
    "--features gradient --kernel polynomial --dim 7 --landmarks 13 --classifier airm-nn",
    "--grid 2x2 --dim 11 --samples 20x16 --fixed-lighting",
];

/// Each variant's options, and the model that they train on [`stripes`].
pub static MODELS: LazyLock<Vec<(&str, Vec<u8>)>> = LazyLock::new(|| {
    let folder = stripes(10);
    VARIANTS.map(|typed| (typed, train(folder.path(), typed).unwrap().bytes)).into()
});

pub fn default_model() -> &'static [u8] {
    &MODELS[DEFAULT].1
}

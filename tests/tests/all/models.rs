//! Models that several tests use.

use std::path::Path;
use std::sync::LazyLock;

use clap::Parser;
use covarium::{Error, Folder, Options, Quiet, Trained, TrainingSet};
use covarium_core::{Camera, PixelFormat};
use covarium_tests::scene::Scene;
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

/// Options as they are typed.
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

/// A data set with a class for each list of scenes, named `0`, `1` and so on.
pub fn folder_of(classes: impl IntoIterator<Item = Vec<Scene>>) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (class, scenes) in classes.into_iter().enumerate() {
        let class = folder.path().join(class.to_string());
        std::fs::create_dir(&class).unwrap();
        for (index, scene) in scenes.iter().enumerate() {
            let (path, size) = (class.join(format!("{index}.png")), scene.size);
            image::save_buffer(
                path,
                scene.bytes(),
                size.width.into(),
                size.height.into(),
                image::ColorType::Rgb8,
            )
            .unwrap();
        }
    }
    folder
}

pub fn stripes(per_class: u64) -> TempDir {
    folder_of((0..3).map(|class| {
        (0..per_class).map(|seed| Scene::stripes(class, WIDTH, HEIGHT, seed)).collect()
    }))
}

/// Stripes that no model was trained on.
pub fn new_scene(class: usize) -> Scene {
    Scene::stripes(class, WIDTH, HEIGHT, 1000)
}

/// Between them: every feature set, map, kernel, classifier and embedding, the paper's six methods,
/// and dimensions of each remainder by four, and a grid. The first is the usual kind.
const VARIANTS: [&str; 10] = [
    "--features invariant",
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

/// Each variant, and its model of [`stripes`].
pub static MODELS: LazyLock<Vec<(&str, Vec<u8>)>> = LazyLock::new(|| {
    let folder = stripes(10);
    VARIANTS.map(|typed| (typed, train(folder.path(), typed).unwrap().bytes)).into()
});

pub fn default_model() -> &'static [u8] {
    &MODELS[0].1
}

//! What the tests share: pictures, models, and textbook implementations to compare with.

pub mod oracle;
pub mod scene;

use std::path::{Path, PathBuf};

use covarium_core::{Camera, Model, Pipeline, Prediction, workspace_size};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

/// A seeded generator.
pub fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// The folder of a part of the sample data set: `train` or `test`.
pub fn sample(part: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../data/sample").join(part)
}

/// Runs `work` on a pipeline whose workspace has the exact size and starts full of junk.
pub fn with_pipeline<'m, R>(
    model: &'m [u8],
    camera: &Camera,
    work: impl FnOnce(&mut Pipeline<'m, '_>) -> R,
) -> R {
    let model = Model::load(model).unwrap();
    let mut workspace = vec![0xFF; workspace_size(model.header(), camera).unwrap()];
    work(&mut Pipeline::new(&model, camera, &mut workspace).unwrap())
}

/// The bytes of a model, as they are stored.
pub fn model_bytes(model: &Model) -> Vec<u8> {
    let mut bytes = vec![0; model.stored_len()];
    model.store(&mut bytes).unwrap();
    bytes
}

/// Classifies one frame.
pub fn classify<'m>(model: &'m [u8], camera: &Camera, frame: &[u8]) -> Prediction<'m> {
    with_pipeline(model, camera, |pipeline| pipeline.classify(frame).unwrap())
}

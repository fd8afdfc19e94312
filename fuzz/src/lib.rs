//! Hostile input for the runtime. Each module's `run` takes any bytes, and panics if a promise is
//! broken. `cargo xtask fuzz` steers those bytes by coverage; the tests draw them from a seed.

pub mod c_interface;
pub mod flash;
pub mod model;
pub mod rows;
pub mod store;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use covarium_core::{Camera, Model, Pipeline, PixelFormat, Prediction, workspace_size};

/// The program of a module. Outside cargo-fuzz it runs the files that it is given, as for a
/// debugger or valgrind.
#[macro_export]
macro_rules! target {
    ($module:ident) => {
        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_target!(|input: &[u8]| {
            $crate::$module::run(input);
        });

        #[cfg(not(fuzzing))]
        fn main() -> std::io::Result<()> {
            let run = |path| std::fs::read(path).map(|input| _ = $crate::$module::run(&input));
            std::env::args_os().skip(1).try_for_each(run)
        }
    };
}

/// The folder of the models that every release must read.
pub fn stored() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/stored/1")
}

/// Those models, by name.
pub static MODELS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let entries = stored().read_dir().expect("the stored models are in the checkout");
    let mut paths = Vec::from_iter(entries.flatten().map(|entry| entry.path()));
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "cova"));
    paths.sort();
    paths.iter().map(|path| std::fs::read(path).expect("they can be read")).collect()
});

/// Makes the length and the checksum of a model or of enrolled classes right, as
/// `docs/model-format.md` specifies them, so that what lies behind them is reached.
pub fn reseal(bytes: &mut [u8]) {
    if let len @ 12.. = bytes.len() {
        bytes[8..12].copy_from_slice(&(len as u32).to_le_bytes());
        seal(bytes);
    }
}

/// The same for the checksum alone, which a saved clustering has in the same place.
pub fn seal(bytes: &mut [u8]) {
    let checksum = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(&bytes[8..]);
    bytes[4..8].copy_from_slice(&checksum.to_le_bytes());
}

/// A frame's bytes: flat for seed 0, a stark pattern for 1, and otherwise noise of some strength.
fn frame(len: usize, seed: u8) -> Vec<u8> {
    let mut state = u32::from(seed);
    let level = |at: usize| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        match seed {
            0 | 1 => 255 * seed * (at % 2) as u8,
            _ => (state >> 24) as u8 >> (seed % 4),
        }
    };
    (0..len).map(level).collect()
}

/// Classifies such frames from a camera of the model's size.
fn classify<'m>(model: &Model<'m>, seeds: &[u8]) -> Vec<Prediction<'m>> {
    let size = model.header().view.size;
    let camera = Camera::new(PixelFormat::Rgb888, size.width, size.height);
    let mut workspace = vec![0xA5; workspace_size(model.header(), &camera).expect("it suits")];
    let mut pipeline = Pipeline::new(model, &camera, &mut workspace).expect("the size is exact");
    let classify = |&seed: &u8| {
        let prediction = pipeline.classify(&frame(3 * size.area(), seed)).expect("it is whole");
        pipeline.cells().for_each(|cell| assert_sane(&cell));
        assert_sane(&prediction);
        prediction
    };
    seeds.iter().map(classify).collect()
}

fn assert_sane(prediction: &Prediction) {
    let chances = Vec::from_iter(prediction.guesses().map(|guess| guess.confidence));
    assert!(prediction.novelty().is_finite() && prediction.novelty() >= 0.0, "{prediction:?}");
    assert!(chances.is_sorted_by(|a, b| a >= b) && !chances.is_empty(), "{prediction:?}");
    assert!(chances.iter().all(|&chance| chance >= 0.0), "{prediction:?}");
    assert!(chances.iter().sum::<f32>() <= 1.001, "{prediction:?}");
}

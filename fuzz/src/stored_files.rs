//! The files of format 1 in the checkout, which the targets start from.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// The folder of the models that every release must read.
pub fn stored_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/stored/1")
}

/// The bytes of every stored model, in the order of their file names.
pub static STORED_MODELS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let entries = stored_folder().read_dir().expect("the stored models are in the checkout");
    let mut paths = Vec::from_iter(entries.flatten().map(|entry| entry.path()));
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "cova"));
    paths.sort();
    paths.iter().map(|path| std::fs::read(path).expect("a stored model can be read")).collect()
});

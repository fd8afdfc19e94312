//! The project's own tools. The tests use the emulator too, so they are a library.

pub mod bench;
pub mod checks;
pub mod cores;
pub mod demo;
pub mod dist;
pub mod emulator;
pub mod firmware;
pub mod frames;
pub mod fuzz;
pub mod packages;
pub mod profile;
pub mod setup;

use std::fs::{self, File};
use std::path::Path;

/// The checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the checkout")
}

/// Keeps other builds out of a folder until it is dropped. They may have the same outputs.
pub(crate) fn lock(folder: &Path) -> anyhow::Result<File> {
    fs::create_dir_all(folder)?;
    let file = File::create(folder.join("lock"))?;
    file.lock()?;
    Ok(file)
}

/// Writes atomically, and only over a file of the same kind, as its first bytes show.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    let old = fs::read(path).unwrap_or_default();
    let is_alike = old.iter().zip(bytes).take(4).all(|(old, new)| old == new);
    anyhow::ensure!(
        is_alike,
        "{} is another kind of file, and will not be overwritten",
        path.display()
    );
    let unfinished = path.with_extension("unfinished");
    Ok(fs::write(&unfinished, bytes).and_then(|()| fs::rename(&unfinished, path))?)
}

/// A shell that stands in a folder of the checkout, and finds the programs that set-up unpacked.
pub fn shell(folder: &str) -> anyhow::Result<xshell::Shell> {
    let shell = xshell::Shell::new()?;
    shell.change_dir(root().join(folder));
    shell.set_var("PATH", setup::search_path());
    Ok(shell)
}

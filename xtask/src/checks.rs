//! Every check and test.

use anyhow::Result;
use covarium::{Folder, Options, Quiet, TrainingSet};
use xshell::cmd;

use crate::checkout;
use crate::cores::Core;
use crate::firmware::{Build, ONE_FRAME_INPUTS, one_frame_inputs};
use crate::frames::{Frames, at_most};

const DENY_WARNINGS: [&str; 3] = ["--", "--deny", "warnings"];

/// Sets up, then runs rustfmt, clippy on the host and on every core, rustdoc, the Python scripts'
/// checkers, and all tests.
pub fn run() -> Result<()> {
    crate::setup::ensure(&Core::ALL)?;
    crate::setup::ensure_c_tools()?;
    let workspace = checkout::shell("")?;
    let firmware = checkout::shell("firmware-example")?;
    cmd!(workspace, "cargo fmt --all --check").run()?;
    cmd!(firmware, "cargo fmt --check").run()?;
    let python = crate::setup::python_tools("checkers.txt")?;
    cmd!(workspace, "{python}/ruff check --quiet").run()?;
    cmd!(workspace, "{python}/ruff format --quiet --check").run()?;
    cmd!(workspace, "{python}/mypy").run()?;

    cmd!(workspace, "cargo clippy --quiet --locked --workspace --all-targets --all-features")
        .args(DENY_WARNINGS)
        .run()?;
    let mut targets = Core::ALL.map(|core| core.board().target).to_vec();
    targets.dedup();
    for target in targets {
        cmd!(workspace, "cargo clippy --quiet --locked --package covarium-core --package covarium-ffi --no-default-features --features defmt,nalgebra --target {target}").args(DENY_WARNINGS).run()?;
    }
    // The `one-frame` program cannot be compiled without a model.
    let (model, frames) = sample_model()?;
    let inputs = one_frame_inputs(&model, &frames)?;
    for core in Core::ALL {
        eprintln!("clippy on the firmware for {core:?}");
        Build::from(core)
            .cargo(&firmware, "clippy")
            .arg("--all-features")
            .env(ONE_FRAME_INPUTS, inputs.path())
            .args(DENY_WARNINGS)
            .run()?;
    }

    cmd!(workspace, "cargo doc --quiet --locked --workspace --lib --all-features --no-deps")
        .env("RUSTDOCFLAGS", "--deny warnings")
        .run()?;

    Ok(cmd!(workspace, "cargo test --locked --workspace").run()?)
}

/// A default model of the sample pictures, and some of them as frames.
pub fn sample_model() -> Result<(Vec<u8>, Frames)> {
    let options = Options::default();
    let folder = Folder::open(&[checkout::root().join("data/sample")], "train")?;
    let trained =
        covarium::train(&TrainingSet::load(&folder, &options, &Quiet)?, &options, &Quiet)?;
    let pictures =
        Vec::from_iter(at_most(10, &folder.pictures).into_iter().map(|picture| picture.source));
    Ok((trained.bytes, Frames::capture(&pictures, &trained.recipe.architecture.view, None)?))
}

//! Every check and test.

use anyhow::Result;
use covarium::{Folder, Options, Progress, TrainingSet};
use xshell::cmd;

use crate::cores::Core;
use crate::firmware::Build;
use crate::frames::Frames;

const DENY: [&str; 3] = ["--", "--deny", "warnings"];

/// Sets up, then runs rustfmt, clippy on the host and on every core, rustdoc, and all tests.
pub fn run() -> Result<()> {
    crate::setup::ensure(&Core::ALL)?;
    let (workspace, firmware) = (crate::shell("")?, crate::shell("firmware-example")?);
    cmd!(workspace, "cargo fmt --all --check").run()?;
    cmd!(firmware, "cargo fmt --check").run()?;

    cmd!(workspace, "cargo clippy --quiet --locked --workspace --all-targets --all-features")
        .args(DENY)
        .run()?;
    let mut targets = Core::ALL.map(|core| core.board().target).to_vec();
    targets.dedup();
    for target in targets {
        cmd!(workspace, "cargo clippy --quiet --locked --package covarium-core --features defmt,nalgebra --target {target}").args(DENY).run()?;
    }
    for core in Core::ALL {
        eprintln!("clippy on the firmware for {core:?}");
        Build::from(core).cargo(&firmware, "clippy").args(DENY).run()?;
    }
    lint_one_frame()?;
    cmd!(workspace, "cargo doc --quiet --locked --workspace --lib --all-features --no-deps")
        .env("RUSTDOCFLAGS", "--deny warnings")
        .run()?;

    Ok(cmd!(workspace, "cargo test --locked --workspace").run()?)
}

/// That image cannot be compiled without a model.
fn lint_one_frame() -> Result<()> {
    let (options, quiet) = (Options::default(), Progress::hidden());
    let folder = Folder::open(&[crate::root().join("data/sample")], "train")?;
    let trained =
        covarium::train(&TrainingSet::load(&folder, &options, &quiet)?, &options, &quiet)?;
    let frames = Frames::capture(&[&folder.pictures[0].0], &trained.recipe.view, None)?;
    Build::from(Core::M4).one_frame("clippy", &DENY, &trained.bytes, &frames).map(drop)
}

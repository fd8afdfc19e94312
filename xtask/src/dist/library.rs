//! The C SDK's static libraries.

use std::fs;
use std::io::Cursor;
use std::path::PathBuf;

use anyhow::{Context, Result};
use ar_archive_writer::{
    ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, write_archive_to_stream,
};
use xshell::cmd;

use crate::checkout;
use crate::cores::Core;

/// The library for one core and float ABI.
#[derive(Clone, Copy, Debug)]
pub struct Library {
    /// The name of the library's folder in the SDK.
    pub name: &'static str,
    /// The Rust target.
    pub target: &'static str,
    /// Flags for `rustc`. Naming a core lets it use that core's FPU, whatever the ABI.
    flags: &'static str,
    /// The emulated core that can run it from C.
    pub runs_on: Option<Core>,
    /// Where the Arduino library has it: `{build.mcu}`, and then any
    /// `{build.fpu}-{build.float-abi}`.
    pub arduino: &'static [&'static str],
}

const fn library(
    name: &'static str,
    target: &'static str,
    flags: &'static str,
    runs_on: Option<Core>,
    arduino: &'static [&'static str],
) -> Library {
    Library { name, target, flags, runs_on, arduino }
}

const V7EM: &str = "thumbv7em-none-eabi";
const V7EM_HARD: &str = "thumbv7em-none-eabihf";
const V8M: &str = "thumbv8m.main-none-eabi";
const V8M_HARD: &str = "thumbv8m.main-none-eabihf";
const M4: &str = "-Ctarget-cpu=cortex-m4";
/// Not every Cortex-M7 has double precision.
const M7: &str = "-Ctarget-cpu=cortex-m7 -Ctarget-feature=-fp64";
const M33: &str = "-Ctarget-cpu=cortex-m33";
const M55: &str = "-Ctarget-cpu=cortex-m55";
const DSP: &str = "-Ctarget-feature=+dsp";

/// Every library. The Cortex-M0's board has too little RAM for newlib, and an M4 runs its code.
#[rustfmt::skip]
pub const LIBRARIES: [Library; 17] = [
    library("cortex-m0plus-soft", "thumbv6m-none-eabi", "", Some(Core::M4), &["cortex-m0", "cortex-m0plus"]),
    library("cortex-m3-soft", "thumbv7m-none-eabi", "", Some(Core::M4), &["cortex-m3"]),
    library("cortex-m4-soft", V7EM, "", Some(Core::M4), &["cortex-m4"]),
    library("cortex-m4-softfp", V7EM, M4, Some(Core::M4), &["cortex-m4/fpv4-sp-d16-softfp"]),
    library("cortex-m4-hard", V7EM_HARD, M4, Some(Core::M4), &["cortex-m4/fpv4-sp-d16-hard"]),
    library("cortex-m7-soft", V7EM, "", Some(Core::M7), &["cortex-m7"]),
    library("cortex-m7-softfp", V7EM, M7, Some(Core::M7), &["cortex-m7/fpv5-d16-softfp", "cortex-m7/fpv5-sp-d16-softfp"]),
    library("cortex-m7-hard", V7EM_HARD, M7, Some(Core::M7), &["cortex-m7/fpv5-d16-hard", "cortex-m7/fpv5-sp-d16-hard", "cortex-m7/fpv4-sp-d16-hard", "imxrt1062/fpv5-d16-hard"]),
    library("cortex-m33-soft", V8M, DSP, Some(Core::M33), &["cortex-m33"]),
    library("cortex-m33-softfp", V8M, M33, Some(Core::M33), &["cortex-m33/fpv5-sp-d16-softfp", "cortex-m33/softfp"]),
    library("cortex-m33-hard", V8M_HARD, M33, Some(Core::M33), &["cortex-m33/fpv5-sp-d16-hard", "cortex-m33/fpv4-sp-d16-hard"]),
    library("cortex-m55-soft", V8M, DSP, Some(Core::M55), &[]),
    library("cortex-m55-softfp", V8M, M55, Some(Core::M55), &[]),
    library("cortex-m55-hard", V8M_HARD, M55, Some(Core::M55), &[]),
    library("rv32imc-ilp32", "riscv32imc-unknown-none-elf", "", None, &["esp32c2", "esp32c3"]),
    library("rv32imac-ilp32", "riscv32imac-unknown-none-elf", "", None, &["esp32c5", "esp32c6", "esp32h2"]),
    library("rv32imafc-ilp32f", "riscv32imafc-unknown-none-elf", "", None, &["esp32p4"]),
];

impl Library {
    /// The library of this name.
    pub fn named(name: &str) -> Result<Self> {
        let names = || LIBRARIES.map(|library| library.name).join(", ");
        LIBRARIES
            .into_iter()
            .find(|library| library.name == name)
            .with_context(|| format!("expected one of {}", names()))
    }

    /// The archive's bytes, with all of `covarium-core`'s parts or only those that are named.
    pub(super) fn build(&self, features: &[String], functions: &[String]) -> Result<Vec<u8>> {
        let shell = checkout::shell("")?;
        let target = self.target;
        let folder = checkout::root().join("target/sdk");
        crate::setup::ensure_target(&shell, target)?;
        let no_defaults = (!features.is_empty()).then_some("--no-default-features");
        let features = features.iter().map(|feature| format!("--features=covarium-core/{feature}"));
        // Stable Rust passes Arm's target features on, but warns of each.
        let flags =
            Vec::from_iter(self.flags.split_whitespace().chain(["-Awarnings"])).join("\x1f");

        let _lock = checkout::lock(&folder)?;
        cmd!(shell, "cargo rustc --quiet --locked --package covarium-ffi --profile firmware --crate-type staticlib --target {target} --target-dir {folder} {features...} {no_defaults...}")
            .env("CARGO_ENCODED_RUSTFLAGS", flags)
            .quiet()
            .run()?;
        seal(folder.join(target).join("firmware/libcovarium_ffi.a"), functions)
    }
}

/// Rust's archive also defines `memcpy`, float routines and the like, which would clash with a C
/// library's or replace them. So it is linked into one object that exports only `functions`.
fn seal(archive: PathBuf, functions: &[String]) -> Result<Vec<u8>> {
    let shell = checkout::shell("")?;
    let folder = tempfile::tempdir()?;
    let tools =
        PathBuf::from(cmd!(shell, "rustc --print target-libdir").read()?).with_file_name("bin");
    let object = folder.path().join("covarium.o");
    let for_each_function =
        |option: &'static str| functions.iter().map(move |name| format!("--{option}={name}"));
    let roots = for_each_function("undefined");
    let exported = for_each_function("keep-global-symbol");
    cmd!(shell, "{tools}/rust-lld -flavor gnu --relocatable --gc-sections --force-group-allocation {roots...} {archive} -o {object}").quiet().run()?;
    // With a stack note here, GNU's linker warns of every object of newlib's that lacks one.
    cmd!(shell, "{tools}/rust-objcopy --strip-debug --remove-section=.llvmbc --remove-section=.llvmcmd --remove-section=.note.GNU-stack {exported...} {object}").quiet().run()?;

    let member =
        NewArchiveMember::new(fs::read(object)?, &DEFAULT_OBJECT_READER, "covarium.o".into());
    let mut sealed = Cursor::new(Vec::new());
    write_archive_to_stream(&mut sealed, &[member], ArchiveKind::Gnu, false, Some(false))?;
    Ok(sealed.into_inner())
}

//! C programs built against the SDK, as a user would build them.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use covarium::{Export, Language, ModelFile};
use covarium_core::Camera;
use tempfile::TempDir;
use xshell::cmd;

use super::library::Library;
use crate::checkout;
use crate::cores::Core;
use crate::emulator::Device;
use crate::firmware::Image;
use crate::frames::Frames;

/// The example and the programs in `ffi/tests`, linked with one library.
#[derive(Debug)]
pub struct CFirmware {
    core: Core,
    folder: TempDir,
}

impl CFirmware {
    /// Configures CMake for the programs. Those that have a model built in get `model`.
    pub fn new(sdk: &Path, library: &Library, model: &[u8], camera: Camera) -> Result<Self> {
        let core = library.runs_on.context("only Arm's libraries are run from C")?;
        let shell = checkout::shell("")?;
        let folder = tempfile::tempdir()?;
        let build = folder.path();
        fs::write(build.join("model.cova"), model)?;
        Export::new(&ModelFile::read(&build.join("model.cova"))?, Some(camera))?.write(
            &build.join("model.h"),
            Language::C,
            "model",
        )?;

        let (cpu, abi) = library.name.rsplit_once('-').context("the name has no ABI")?;
        let (flash_start, ram_start) = match core {
            Core::M33 => ("0x10000000", "0x38000000"),
            Core::M55 => ("0x00000000", "0x21000000"),
            _ => ("0x00000000", "0x20000000"),
        };
        let flags = format!("-DCPU_FLAGS=-mcpu={cpu} -mfloat-abi={abi}");
        cmd!(shell, "cmake -S ffi/tests -B {build} --toolchain {sdk}/example/qemu.cmake -DCMAKE_PREFIX_PATH={sdk} {flags} -DFLASH_START={flash_start} -DRAM_START={ram_start}").quiet().read()?;

        Ok(Self { core, folder })
    }

    /// Builds one of the programs, and puts it on its board: `measure`, `misuse` or
    /// `example/example`.
    pub fn device(&self, program: &str, model: &[u8], frames: &Frames) -> Result<Device> {
        let shell = checkout::shell("")?;
        let build = self.folder.path();
        let target = program.trim_start_matches("example/");
        let _lock = checkout::lock(build)?;
        cmd!(shell, "cmake --build {build} --target {target}").quiet().read()?;
        let image = Image::read(self.folder.path().join(program))?;
        let device = Device::with_image(self.core, image, tempfile::tempdir()?, model, frames, 0)?;
        device.write("frames.raw", &frames.frames.concat())?;
        Ok(device)
    }
}

//! Building the firmware, and reading its sizes.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use covarium::ModelFile;
use object::{Object, ObjectSection, ObjectSymbol, SectionKind};
use xshell::{Cmd, Shell, cmd};

use crate::cores::Core;
use crate::frames::Frames;

/// How the firmware is compiled.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Build {
    /// The processor
    #[arg(long, default_value = "m4")]
    pub core: Core,
    /// Compile with opt-level = "s"
    #[arg(long)]
    pub small: bool,
}

impl From<Core> for Build {
    fn from(core: Core) -> Self {
        Self { core, small: false }
    }
}

impl Build {
    /// Boards that share a target still differ in flags, so each has a folder of its own.
    fn folder(self) -> PathBuf {
        crate::root().join("target/firmware").join(format!(
            "{}{}",
            self.core.board().machine,
            if self.small { "-small" } else { "" }
        ))
    }

    /// A Cargo command for the firmware. `shell` stands in its folder.
    pub fn cargo<'s>(self, shell: &'s Shell, command: &str) -> Cmd<'s> {
        let (board, folder) = (self.core.board(), self.folder());
        let target = board.target;
        cmd!(
            shell,
            "cargo {command} --quiet --release --locked --target {target} --target-dir {folder}"
        )
        .quiet()
        .env("BOARD", board.machine)
        .env("CARGO_ENCODED_RUSTFLAGS", format!("-Ctarget-cpu={}", board.cpu))
        .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", if self.small { "s" } else { "3" })
    }

    /// Builds `firmware-example` or `measure`.
    pub fn program(self, name: &str) -> Result<Image> {
        self.cargo(&crate::shell("firmware-example")?, "build").args(["--bin", name]).run()?;
        Image::read(self.output(name))
    }

    fn output(self, name: &str) -> PathBuf {
        self.folder().join(self.core.board().target).join("release").join(name)
    }

    /// Runs a Cargo command on the `one-frame` image of this model and frame.
    pub fn one_frame(
        self,
        command: &str,
        arguments: &[&str],
        model: &[u8],
        frames: &Frames,
    ) -> Result<PathBuf> {
        let (shell, inputs) = (crate::shell("firmware-example")?, tempfile::tempdir()?);
        let (size, source) = (frames.camera.size(), inputs.path().join("inputs.rs"));
        fs::write(inputs.path().join("model"), model)?;
        fs::write(
            inputs.path().join("frame"),
            frames.frames.first().context("there is no frame")?,
        )?;
        fs::write(
            &source,
            format!(
                "const MODEL: &[u8] = include_bytes!(\"model\");\n\
                 const FRAME: &[u8] = include_bytes!(\"frame\");\n\
                 const CAMERA: Camera = Camera::new(PixelFormat::{:?}, {}, {});\n",
                frames.format, size.width, size.height
            ),
        )?;
        self.cargo(&shell, command)
            .args(["--features", "one-frame", "--bin", "one-frame"])
            .args(arguments)
            .env("ONE_FRAME_INPUTS", source)
            .run()?;
        Ok(self.output("one-frame"))
    }
}

/// Writes a Cortex-M4 image that classifies one picture.
pub fn write_one_frame(model: &[u8], frames: &Frames, output: &Path) -> Result<()> {
    let built = Build::from(Core::M4).one_frame("build", &[], model, frames)?;
    Ok(ModelFile::write(output, &fs::read(built)?)?)
}

/// A linked firmware.
#[derive(Clone, Debug)]
pub struct Image {
    /// The ELF file.
    pub path: PathBuf,
    /// Bytes of code and constants.
    pub flash: usize,
    /// Bytes of static variables.
    pub statics: usize,
    /// The addresses of the model's region.
    pub model_region: std::ops::Range<u64>,
}

impl Image {
    fn read(path: PathBuf) -> Result<Self> {
        let bytes = fs::read(&path)?;
        let elf = object::File::parse(&*bytes)?;
        let size_of = |names: &[&str]| {
            names
                .iter()
                .filter_map(|name| elf.section_by_name(name))
                .map(|section| section.size() as usize)
                .sum()
        };
        let is_stored = |kind| {
            matches!(
                kind,
                SectionKind::Text
                    | SectionKind::ReadOnlyData
                    | SectionKind::ReadOnlyString
                    | SectionKind::Data
            )
        };
        let flash = elf
            .sections()
            .filter(|section| is_stored(section.kind()))
            .map(|section| section.size() as usize)
            .sum();
        let address = |name: &str| {
            elf.symbol_by_name(name)
                .map(|symbol| symbol.address())
                .with_context(|| format!("no symbol {name}"))
        };
        Ok(Self {
            flash,
            statics: size_of(&[".data", ".bss"]),
            model_region: address("_model_start")?..address("_model_end")?,
            path,
        })
    }
}

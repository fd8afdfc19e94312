//! Building the firmware, and reading its sizes.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use covarium::FileKind;
use covarium::cost::Cost;
use covarium_core::{Camera, Model};
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};
use tempfile::TempDir;
use xshell::{Cmd, Shell, cmd};

use crate::checkout;
use crate::cores::Core;
use crate::frames::{Frames, format_number};

const ELF: FileKind =
    FileKind { name: "an ELF file", recognises: |start| start.starts_with(&object::elf::ELFMAG) };

/// How the firmware is compiled.
#[derive(Clone, Debug, clap::Args)]
pub struct Build {
    /// The processor
    #[arg(long, default_value = "m4")]
    pub core: Core,
    /// The optimisation level
    #[arg(long, default_value = "s", value_parser = ["s", "z", "2", "3"], value_name = "LEVEL")]
    pub opt_level: String,
    /// Build the whole library, and not only the parts that the model needs
    #[arg(long)]
    pub whole_library: bool,
    /// Whether to leave out `-C target-cpu`. An M33 then gets the portable compute kernels.
    #[arg(skip)]
    pub generic_cpu: bool,
}

impl From<Core> for Build {
    fn from(core: Core) -> Self {
        Self { core, opt_level: "s".into(), whole_library: false, generic_cpu: false }
    }
}

impl Build {
    /// Cargo's target folder. All boards share it, so that procedural macros are compiled once.
    fn folder(&self) -> PathBuf {
        checkout::root().join("target/firmware")
    }

    /// A Cargo command for the firmware. `shell` must be in the firmware's folder.
    pub fn cargo<'s>(&self, shell: &'s Shell, command: &str) -> Cmd<'s> {
        let board = self.core.board();
        let folder = self.folder();
        let target = board.target;
        // The target is a Cortex-M4 already, and naming it makes the compiler pad loops.
        let is_smallest = self.opt_level == "z" && self.core == Core::M4;
        let flags = if is_smallest || self.generic_cpu {
            String::new()
        } else {
            format!("-Ctarget-cpu={}", board.cpu)
        };
        cmd!(
            shell,
            "cargo {command} --quiet --release --locked --target {target} --target-dir {folder}"
        )
        .quiet()
        .env("BOARD", board.machine)
        .env("CARGO_ENCODED_RUSTFLAGS", flags)
        .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", &self.opt_level)
    }

    /// The arguments that make Cargo build only the parts that the model and the camera need.
    fn feature_arguments(&self, model: &[u8], camera: &Camera) -> Result<Vec<String>> {
        if self.whole_library {
            return Ok(Vec::new());
        }
        let needed = Cost::new(&Model::load(model)?, camera)?.cargo_features;
        let needed =
            needed.into_iter().map(|feature| format!("--features=covarium-core/{feature}"));
        Ok(needed.chain(["--no-default-features".into()]).collect())
    }

    /// Builds a program and copies it to `to`.
    fn build(&self, cargo: Cmd, program: &str, to: &Path) -> Result<()> {
        let _lock = checkout::lock(&self.folder())?;
        cargo.args(["--bin", program]).run()?;
        let built = self.folder().join(self.core.board().target).join("release").join(program);
        Ok(ELF.write(to, &fs::read(built)?)?)
    }

    /// Builds a program that is able to run `model` with `camera`, into the file `to`.
    pub fn program(&self, name: &str, model: &[u8], camera: &Camera, to: PathBuf) -> Result<Image> {
        let shell = checkout::shell("firmware-example")?;
        let cargo = self.cargo(&shell, "build").args(self.feature_arguments(model, camera)?);
        self.build(cargo, name, &to)?;
        Image::read(to)
    }

    /// Builds a firmware image that classifies the first of `frames` and exits.
    pub fn one_frame(&self, model: &[u8], frames: &Frames, to: &Path) -> Result<()> {
        let shell = checkout::shell("firmware-example")?;
        let inputs = one_frame_inputs(model, frames)?;
        let cargo = self
            .cargo(&shell, "build")
            .args(self.feature_arguments(model, &frames.camera)?)
            .arg("--features=one-frame");
        self.build(cargo.env(ONE_FRAME_INPUTS, inputs.path()), "one-frame", to)
    }
}

/// The variable that tells the `one-frame` program where its inputs are.
pub(crate) const ONE_FRAME_INPUTS: &str = "ONE_FRAME_INPUTS";

/// A folder with the files that the `one-frame` program includes.
pub(crate) fn one_frame_inputs(model: &[u8], frames: &Frames) -> Result<TempDir> {
    let inputs = tempfile::tempdir()?;
    let format = format_number(&frames.camera);
    let size = frames.camera.size();
    fs::write(inputs.path().join("model"), model)?;
    fs::write(inputs.path().join("frame"), frames.frames.first().context("there is no frame")?)?;
    fs::write(
        inputs.path().join("camera.rs"),
        format!("Camera::new(PixelFormat::ALL[{format}], {}, {})", size.width, size.height),
    )?;
    Ok(inputs)
}

/// A linked firmware.
#[derive(Clone, Debug)]
pub struct Image {
    /// The ELF file.
    pub path: PathBuf,
    /// Bytes of code and constants, without the board's vector table.
    pub flash: usize,
    /// Bytes of code alone.
    pub code: usize,
    /// Bytes of static variables.
    pub statics: usize,
    /// The addresses of the model's region, if it has one.
    pub model_region: Option<std::ops::Range<u64>>,
    /// Each function's name, and its size in bytes.
    pub functions: Vec<(String, usize)>,
}

impl Image {
    /// Bytes of code without what every firmware has anyway: start-up, and the compiler's own
    /// routines such as `memcpy`.
    pub fn own_code(&self) -> usize {
        let prefixes = [
            "__aeabi_",
            "compiler_builtins::",
            "fmaxf",
            "fminf",
            "Reset",
            "Default",
            "HardFault",
            "semihosting::",
        ];
        let common = self
            .functions
            .iter()
            .filter(|(name, _)| prefixes.iter().any(|prefix| name.starts_with(prefix)));
        self.code - common.map(|(_, bytes)| bytes).sum::<usize>()
    }

    /// The functions that could panic or allocate.
    pub fn hazards(&self) -> Vec<&str> {
        let words = ["panic", "unwind", "_fail", "alloc", "sbrk"];
        let names = self.functions.iter().map(|(name, _)| name.as_str());
        names.filter(|name| words.iter().any(|word| name.contains(word))).collect()
    }

    /// An instruction's address, with the name of its function.
    pub fn place_of(&self, address: u64) -> Result<String> {
        let bytes = fs::read(&self.path)?;
        let symbols = object::File::parse(&*bytes)?.symbol_map();
        // The address of a Thumb function has its lowest bit set.
        let function = symbols.get(address | 1).context("no function is at that address")?;
        Ok(format!("{address:#x} in {:#}", rustc_demangle::demangle(function.name())))
    }

    /// Reads an ELF file.
    pub fn read(path: PathBuf) -> Result<Self> {
        let bytes = fs::read(&path)?;
        let elf = object::File::parse(&*bytes)?;
        let size_of = |names: &[&str]| {
            names
                .iter()
                .filter_map(|name| elf.section_by_name(name))
                .map(|section| section.size() as usize)
                .sum()
        };
        let address = |name: &str| elf.symbol_by_name(name).map(|symbol| symbol.address());
        let functions = elf.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text);
        let functions = functions.map(|symbol| {
            Ok((format!("{:#}", rustc_demangle::demangle(symbol.name()?)), symbol.size() as usize))
        });
        Ok(Self {
            code: size_of(&[".text"]),
            flash: size_of(&[".text", ".rodata", ".data"]),
            statics: size_of(&[".data", ".bss"]),
            model_region: address("_model_start")
                .zip(address("_model_end"))
                .map(|(start, end)| start..end),
            functions: functions.collect::<Result<_>>()?,
            path,
        })
    }
}

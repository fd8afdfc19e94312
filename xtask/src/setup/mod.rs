//! Fetches the tools that are missing. It never removes or replaces anything that the user has.
//!
//! System packages and Python tools are unpacked under `target/`, which needs no root. Only Rust's
//! bare-metal targets go elsewhere: they are added to the toolchain.

mod debian;

mod rust_targets;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

pub(crate) use self::rust_targets::ensure_target;
pub use crate::checkout::command;
use crate::checkout::{self, is_installed};
use crate::cores::Core;

/// Programs that come as system packages, and the packages' names under each manager.
struct Software {
    name: &'static str,
    apt: &'static str,
    dnf: &'static str,
    pacman: &'static str,
    brew: &'static str,
}

const QEMU_ARM: Software = Software {
    name: "QEMU for Arm",
    apt: "qemu-system-arm",
    dnf: "qemu-system-arm",
    pacman: "qemu-system-arm",
    brew: "qemu",
};
const QEMU_RISCV: Software = Software {
    name: "QEMU for RISC-V",
    apt: "qemu-system-misc",
    dnf: "qemu-system-riscv",
    pacman: "qemu-system-riscv",
    brew: "qemu",
};
const CMAKE: Software = Software {
    name: "CMake",
    apt: "cmake make",
    dnf: "cmake make",
    pacman: "cmake make",
    brew: "cmake",
};
const ARM_GCC: Software = Software {
    name: "GCC for Arm with newlib",
    apt: "gcc-arm-none-eabi binutils-arm-none-eabi libnewlib-arm-none-eabi libnewlib-dev",
    dnf: "arm-none-eabi-gcc-cs arm-none-eabi-gcc-cs-c++ arm-none-eabi-newlib",
    pacman: "arm-none-eabi-gcc arm-none-eabi-newlib",
    brew: "gcc-arm-embedded",
};

/// Makes these cores ready to build for and to run.
pub fn ensure(cores: &[Core]) -> Result<()> {
    let shell = checkout::shell("")?;
    for &core in cores {
        let board = core.board();
        let qemu = if core == Core::Rv32 { QEMU_RISCV } else { QEMU_ARM };
        qemu.ensure(&shell, || is_installed(&shell, board.qemu))?;
        ensure_target(&shell, board.target)?;
    }
    Ok(())
}

/// Fetches the tools that build C firmware, if they are missing.
pub fn ensure_c_tools() -> Result<()> {
    let shell = checkout::shell("")?;
    CMAKE.ensure(&shell, || is_installed(&shell, "cmake") && is_installed(&shell, "make"))?;
    ARM_GCC.ensure(&shell, || {
        // GCC prints a bare name for a file that it cannot find.
        let find_newlib = cmd!(shell, "arm-none-eabi-gcc -print-file-name=rdimon.specs");
        find_newlib.ignore_stderr().read().is_ok_and(|path| Path::new(&path).is_absolute())
    })
}

/// The `bin` folder of a Python environment with the packages that a file in `xtask/peer` lists.
pub(crate) fn python_tools(requirements: &str) -> Result<PathBuf> {
    let shell = checkout::shell("")?;
    let environment = checkout::root().join("target/python");
    let programs = environment.join("bin");
    if !programs.join("pip").exists() {
        cmd!(shell, "python3 -m venv {environment}")
            .run()
            .context("Python 3.11 or later is needed, with its venv module")?;
    }
    cmd!(shell, "{programs}/pip install --quiet --requirement xtask/peer/{requirements}")
        .quiet()
        .run()?;
    Ok(programs)
}

impl Software {
    fn ensure(&self, shell: &Shell, is_present: impl Fn() -> bool) -> Result<()> {
        if !is_present() && is_installed(shell, "apt-get") {
            eprintln!("{} is missing, so it is being unpacked under target/tools", self.name);
            debian::unpack(shell, self.apt).with_context(|| self.how_to_install())?;
        }
        ensure!(is_present(), self.how_to_install());
        Ok(())
    }

    fn how_to_install(&self) -> String {
        let Self { name, apt, dnf, pacman, brew } = self;
        format!(
            "{name} is missing. Install these packages, or their equivalents:\n  \
             apt:       {apt}\n  dnf:       {dnf}\n  pacman:    {pacman}\n  Homebrew:  {brew}\n"
        )
    }
}

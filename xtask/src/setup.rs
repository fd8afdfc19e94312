//! Installs QEMU, the C tools and the bare-metal Rust targets, leaving alone what is there.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use xshell::{Shell, cmd};

use crate::cores::Core;

/// Programs that come from the system's package manager.
struct Software {
    name: &'static str,
    /// Its packages under each of [`MANAGERS`].
    packages: [&'static str; 4],
}

const QEMU: Software = Software {
    name: "QEMU",
    packages: [
        "qemu-system-arm qemu-system-misc",
        "qemu-system-arm qemu-system-riscv",
        "qemu-system-arm qemu-system-riscv",
        "qemu",
    ],
};
const C_TOOLS: Software = Software {
    name: "CMake, or GCC for Arm with newlib,",
    packages: [
        "cmake make gcc-arm-none-eabi libnewlib-arm-none-eabi",
        "cmake make arm-none-eabi-gcc-cs arm-none-eabi-gcc-cs-c++ arm-none-eabi-newlib",
        "cmake make arm-none-eabi-gcc arm-none-eabi-newlib",
        "cmake gcc-arm-embedded",
    ],
};

/// Each package manager, and its commands, of which the last takes the packages.
const MANAGERS: [(&str, &[&str]); 4] = [
    ("apt-get", &["update -q", "install -y -q --no-install-recommends"]),
    ("dnf", &["install -y"]),
    ("pacman", &["-S --needed --noconfirm"]),
    ("brew", &["install"]),
];

/// Makes ready what builds C firmware.
pub fn ensure_c_tools() -> Result<()> {
    let shell = crate::shell("")?;
    let specs =
        cmd!(shell, "arm-none-eabi-gcc -print-file-name=rdimon.specs").ignore_stderr().read();
    let is_there =
        is_installed(&shell, "cmake") && specs.is_ok_and(|path| Path::new(&path).is_absolute());
    if is_there { Ok(()) } else { install(&shell, &C_TOOLS) }
}

/// Makes these cores ready to build for and to run.
pub fn ensure(cores: &[Core]) -> Result<()> {
    let shell = crate::shell("")?;
    for board in cores.iter().map(|core| core.board()) {
        if !is_installed(&shell, board.qemu) {
            install(&shell, &QEMU)?;
        }
        ensure_target(&shell, board.target)?;
    }
    Ok(())
}

/// The folder of programs of a Python environment that has what a file in `xtask/peer` lists.
pub(crate) fn python_tools(requirements: &str) -> Result<PathBuf> {
    let (shell, environment) = (crate::shell("")?, crate::root().join("target/python"));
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

fn is_installed(shell: &Shell, program: &str) -> bool {
    cmd!(shell, "{program} --version").quiet().ignore_stdout().ignore_stderr().run().is_ok()
}

fn install(shell: &Shell, Software { name, packages }: &Software) -> Result<()> {
    let found =
        MANAGERS.into_iter().zip(packages).find(|((manager, _), _)| is_installed(shell, manager));
    let ((manager, steps), packages) =
        found.with_context(|| format!("{name} is missing: install it"))?;
    let mut steps = Vec::from_iter(steps.iter().map(|step| step.to_string()));
    steps.last_mut().into_iter().for_each(|last| *last += &format!(" {packages}"));
    let needs_sudo = manager != "brew" && cmd!(shell, "id -u").read()? != "0";
    if needs_sudo {
        let commands = steps
            .iter()
            .map(|step| format!("sudo {manager} {step}"))
            .collect::<Vec<_>>()
            .join(" && ");
        let is_unattended_ci = std::env::var_os("CI").is_some() && !io::stdin().is_terminal();
        ensure!(
            is_unattended_ci || agrees(&format!("{name} is missing. Run `{commands}`?"))?,
            "{name} is needed: run `{commands}`"
        );
    }
    for step in steps {
        let words: Vec<_> = needs_sudo
            .then_some("sudo")
            .into_iter()
            .chain([manager])
            .chain(step.split(' '))
            .collect();
        let mut command = std::process::Command::new(words[0]);
        // Standard output is kept for results.
        let status = command
            .args(&words[1..])
            .env("DEBIAN_FRONTEND", "noninteractive")
            .stdout(io::stderr())
            .status()?;
        ensure!(status.success(), "`{}` failed", words.join(" "));
    }
    Ok(())
}

fn agrees(question: &str) -> Result<bool> {
    eprint!("{question} [y/N] ");
    Ok(io::stdin()
        .lines()
        .next()
        .transpose()?
        .is_some_and(|answer| answer.trim().to_lowercase().starts_with('y')))
}

pub(crate) fn ensure_target(shell: &Shell, target: &str) -> Result<()> {
    let libraries =
        PathBuf::from(cmd!(shell, "rustc --print target-libdir --target {target}").read()?);
    let has_core = shell
        .read_dir(&libraries)
        .is_ok_and(|files| files.iter().any(|file| is_library(file, &["core"])));
    if has_core || rustup(shell, &["target", "add", target]) {
        return Ok(());
    }
    eprintln!("rustup cannot supply {target}, so it is being built from rust-src");
    ensure_rust_source(shell)?;

    let stub = tempfile::tempdir()?;
    let _inside = shell.push_dir(stub.path());
    shell.write_file(
        "Cargo.toml",
        "[package]\nname = \"stub\"\nedition = \"2024\"\n[workspace]\n",
    )?;
    shell.write_file("src/lib.rs", "#![no_std]\n")?;
    cmd!(shell, "cargo build --quiet --release --target {target} --target-dir out -Zbuild-std=core,alloc -Zbuild-std-features=compiler-builtins-mem")
        .env("RUSTC_BOOTSTRAP", "1")
        .env("RUSTFLAGS", "-Cembed-bitcode=yes")
        .run()?;
    shell.create_dir(&libraries)?;
    let built = shell.read_dir(format!("out/{target}/release/deps"))?;
    // `core` comes last, as it is what marks the target as installed.
    for names in [&["alloc", "compiler_builtins"][..], &["core"]] {
        built
            .iter()
            .filter(|file| is_library(file, names))
            .try_for_each(|file| shell.copy_file(file, &libraries))?;
    }
    Ok(())
}

fn is_library(file: &Path, names: &[&str]) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    names.iter().any(|wanted| name.starts_with(&format!("lib{wanted}-")))
}

fn rustup(shell: &Shell, arguments: &[&str]) -> bool {
    cmd!(shell, "rustup {arguments...}").ignore_stderr().run().is_ok()
}

fn ensure_rust_source(shell: &Shell) -> Result<()> {
    let rustlib = PathBuf::from(cmd!(shell, "rustc --print sysroot").read()?).join("lib/rustlib");
    if rustlib.join("src/rust/library").is_dir() || rustup(shell, &["component", "add", "rust-src"])
    {
        return Ok(());
    }
    let Some(conda) =
        ["micromamba", "mamba", "conda"].into_iter().find(|program| is_installed(shell, program))
    else {
        bail!("rust-src is needed: install it from your system's packages, or install micromamba");
    };
    let version = cmd!(shell, "rustc --version").read()?;
    let version = version.split(' ').nth(1).context("rustc gave no version")?;
    let download = tempfile::tempdir()?;
    let prefix = download.path().join("rust-src");
    cmd!(shell, "{conda} create -q -y -p {prefix} -c conda-forge --no-deps rust-src={version}")
        .ignore_stdout()
        .run()?;
    Ok(cmd!(shell, "cp -RL {prefix}/lib/rustlib/src {rustlib}").run()?)
}

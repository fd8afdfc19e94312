//! Adds bare-metal targets to the Rust toolchain: from rustup, or else built from `rust-src`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use xshell::{Shell, cmd};

use crate::checkout::is_installed;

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

/// Runs rustup, and returns whether it succeeded.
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

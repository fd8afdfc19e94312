//! The checkout's folders, and running programs in it. A program is looked for first among those
//! that set-up unpacked, and then on the user's `PATH`.

use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use xshell::{Shell, cmd};

/// The top folder of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the checkout")
}

/// The folder into which set-up unpacks system packages.
pub(crate) fn tools_folder() -> PathBuf {
    root().join("target/tools")
}

/// The folder of scripts that start the unpacked programs.
pub(crate) fn launchers_folder() -> PathBuf {
    tools_folder().join("bin")
}

/// Keeps other processes out of a folder until the result is dropped, as their builds may write the
/// same files.
pub(crate) fn lock(folder: &Path) -> Result<File> {
    fs::create_dir_all(folder)?;
    let file = File::create(folder.join("lock"))?;
    file.lock()?;
    Ok(file)
}

/// `PATH`, with the unpacked programs in front.
fn search_path() -> OsString {
    let users_path = env::var_os("PATH").unwrap_or_default();
    let folders = [launchers_folder()].into_iter().chain(env::split_paths(&users_path));
    env::join_paths(folders).unwrap_or(users_path)
}

/// A shell that starts in a folder of the checkout, and finds the unpacked programs.
pub fn shell(folder: &str) -> Result<Shell> {
    let shell = Shell::new()?;
    shell.change_dir(root().join(folder));
    shell.set_var("PATH", search_path());
    Ok(shell)
}

/// A command that runs `program`, which may be one of the unpacked programs.
pub fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    command.env("PATH", search_path());
    command
}

pub(crate) fn is_installed(shell: &Shell, program: &str) -> bool {
    cmd!(shell, "{program} --version").quiet().ignore_stdout().ignore_stderr().run().is_ok()
}

//! Finding programs: first among those that set-up unpacked, then on the user's `PATH`.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use xshell::{Shell, cmd};

/// Where set-up unpacks system packages.
pub(super) fn tools_folder() -> PathBuf {
    crate::root().join("target/tools")
}

/// The folder of scripts that start the unpacked programs.
pub(super) fn launchers_folder() -> PathBuf {
    tools_folder().join("bin")
}

/// `PATH`, with the unpacked programs in front.
pub fn search_path() -> OsString {
    let users_path = env::var_os("PATH").unwrap_or_default();
    let folders = [launchers_folder()].into_iter().chain(env::split_paths(&users_path));
    env::join_paths(folders).unwrap_or(users_path)
}

/// A command that runs `program` from the [`search_path`].
pub fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    command.env("PATH", search_path());
    command
}

pub(super) fn is_installed(shell: &Shell, program: &str) -> bool {
    cmd!(shell, "{program} --version").quiet().ignore_stdout().ignore_stderr().run().is_ok()
}

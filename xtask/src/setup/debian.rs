//! Unpacks Debian packages under `target/tools`, without installing them.
//!
//! Installing could make apt remove or replace a package that conflicts. Here apt only resolves
//! and downloads, with package lists of its own, so the system is not changed.

use std::path::Path;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::checkout::{self, launchers_folder, tools_folder};

/// Symbolic links that newlib's install scripts would make, as `(link, target)`.
const NEWLIB_LINKS: [(&str, &str); 2] = [
    ("usr/lib/arm-none-eabi/lib", "newlib"),
    ("usr/lib/arm-none-eabi/include", "../../include/newlib"),
];

/// Unpacks `packages` (names with spaces between), and the dependencies that the system lacks.
pub fn unpack(shell: &Shell, packages: &str) -> Result<()> {
    let _lock = checkout::lock(&tools_folder())?;
    let root = shell.create_dir(tools_folder().join("root"))?;
    let downloads = tempfile::tempdir_in(tools_folder())?;
    download(shell, packages, downloads.path())?;
    for package in shell.read_dir(downloads.path())? {
        cmd!(shell, "dpkg-deb --extract {package} {root}").quiet().run()?;
    }
    for (link, target) in NEWLIB_LINKS {
        let link = root.join(link);
        if link.with_file_name(target).exists() {
            cmd!(shell, "ln -sfn {target} {link}").quiet().run()?;
        }
    }
    write_launchers(shell, &root)
}

fn download(shell: &Shell, packages: &str, folder: &Path) -> Result<()> {
    let state = tools_folder().join("apt");
    shell.create_dir(state.join("lists/partial"))?;
    shell.create_dir(state.join("archives/partial"))?;
    let apt = || {
        cmd!(shell, "apt-get -q -o Dir::State::Lists={state}/lists -o Dir::Cache={state}")
            // Run as root, apt would download as a user that cannot write here.
            .args(["-o", "APT::Sandbox::User=root"])
            .quiet()
    };
    apt().arg("update").ignore_stdout().run()?;
    let plan = apt()
        .args(["install", "--simulate", "--reinstall", "--no-install-recommends"])
        .args(packages.split(' '))
        .read()?;
    let _inside = shell.push_dir(folder);
    Ok(apt().arg("download").args(planned_packages(&plan)).ignore_stdout().run()?)
}

/// The packages that a simulated `apt-get install` would unpack.
fn planned_packages(plan: &str) -> Vec<&str> {
    plan.lines().filter_map(|line| line.strip_prefix("Inst ")?.split(' ').next()).collect()
}

/// Writes a script that starts each unpacked program. Only programs that are started so see the
/// unpacked libraries.
fn write_launchers(shell: &Shell, root: &Path) -> Result<()> {
    let libraries = format!("lib/{}-linux-gnu", std::env::consts::ARCH);
    let script = format!(
        "#!/bin/sh\n\
         root=$(dirname \"$(readlink -f \"$0\")\")/../root\n\
         export LD_LIBRARY_PATH=\"$root/usr/{libraries}:$root/{libraries}\"\n\
         exec \"$root/usr/bin/${{0##*/}}\" \"$@\"\n"
    );
    for program in shell.read_dir(root.join("usr/bin"))? {
        let launcher = launchers_folder().join(program.file_name().unwrap_or_default());
        if !launcher.exists() {
            shell.write_file(&launcher, &script)?;
            cmd!(shell, "chmod +x {launcher}").quiet().run()?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_package_that_apt_would_remove_is_no_part_of_the_plan() {
        let plan = "Reading package lists...\n\
                    Remv qemu-utils [1:10.0.2]\n\
                    Inst libfdt1 (1.6.1-4 Debian:12 [amd64])\n\
                    Inst qemu-system-arm [1:7.1] (1:7.2 Debian:12 [amd64])\n\
                    Conf libfdt1 (1.6.1-4 Debian:12 [amd64])\n";
        assert_eq!(super::planned_packages(plan), ["libfdt1", "qemu-system-arm"]);
    }
}

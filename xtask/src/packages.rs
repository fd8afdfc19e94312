//! The crates as a user gets them: packaged, and unpacked outside the checkout.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use tempfile::TempDir;
use xshell::{Shell, cmd};

use crate::checkout;
use crate::cores::Core;

const CRATES: [&str; 3] = ["covarium-core", "covarium-cluster", "covarium"];
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A temporary folder with the unpacked crates.
pub struct Packages {
    folder: TempDir,
    shell: Shell,
}

impl Packages {
    /// Packages the working tree.
    pub fn new() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let shell = checkout::shell("")?;
        let place = folder.path();
        let names = CRATES.map(|name| format!("--package={name}"));
        cmd!(shell, "cargo package --quiet --no-verify --allow-dirty --exclude-lockfile --target-dir {place} {names...}").quiet().run()?;
        shell.change_dir(place);
        for name in CRATES {
            cmd!(shell, "tar -xzf package/{name}-{VERSION}.crate").quiet().run()?;
            ensure!(
                shell.path_exists(format!("{name}-{VERSION}/LICENSE-MIT")),
                "{name} lacks its licence"
            );
        }
        Ok(Self { folder, shell })
    }

    fn unpacked(&self, name: &str) -> PathBuf {
        self.folder.path().join(format!("{name}-{VERSION}"))
    }

    /// Builds a copy of the example firmware against the packaged core, and gives its ELF file.
    pub fn firmware(&self) -> Result<Vec<u8>> {
        let shell = &self.shell;
        let example = checkout::root().join("firmware-example");
        let files =
            [".cargo", "Cargo.lock", "build.rs", "memory", "src"].map(|it| example.join(it));
        let _inside = shell.push_dir(shell.create_dir("firmware")?);
        cmd!(shell, "cp -R {files...} .").quiet().run()?;
        let manifest = shell.read_file(example.join("Cargo.toml"))?;
        let core = format!("../covarium-core-{VERSION}");
        ensure!(manifest.contains("../core"), "the example does not name the core by its path");
        shell.write_file("Cargo.toml", manifest.replace("../core", &core))?;

        // This folder is kept, so that the dependencies are built only once.
        let built = checkout::root().join("target/packaged");
        let target = Core::M4.board().target;
        cmd!(shell, "cargo build --quiet --release --bin firmware-example --target {target} --target-dir {built}").quiet().run()?;
        Ok(shell.read_binary_file(built.join(target).join("release/firmware-example"))?)
    }

    /// Installs the command from the checkout's last commit and from the packages, and trains with
    /// each.
    pub fn install(&self) -> Result<()> {
        let shell = &self.shell;
        let built = checkout::root().join("target/packaged");
        let url = format!("file://{}", checkout::root().display());
        cmd!(shell, "cargo install --quiet --locked --git {url} covarium --root from-git --target-dir {built}").run()?;
        self.try_out(Path::new("from-git"))?;

        // The libraries are not published, so Cargo is pointed to the unpacked ones.
        let patches = CRATES[..2].iter().map(|name| {
            format!("--config=patch.crates-io.{name}.path='{}'", self.unpacked(name).display())
        });
        let trainer = self.unpacked("covarium");
        cmd!(shell, "cargo install --quiet --path {trainer} {patches...} --root from-packages --target-dir {built}").run()?;
        self.try_out(Path::new("from-packages"))
    }

    /// Trains and evaluates with the command that is installed in this folder.
    fn try_out(&self, installed: &Path) -> Result<()> {
        let program = self.folder.path().join(installed).join("bin/covarium");
        let sample = checkout::root().join("data/sample");
        cmd!(self.shell, "{program} train {sample} -o model.cova --report report.html")
            .ignore_stdout()
            .run()?;
        let printed = cmd!(self.shell, "{program} eval model.cova {sample} --json").read()?;
        let accuracy = serde_json::from_str::<serde_json::Value>(&printed)?["accuracy"].as_f64();
        ensure!(accuracy > Some(0.9), "the installed command gave {printed}");
        Ok(())
    }
}

//! A place to run the command in.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use image::{GrayImage, ImageFormat};
use serde_json::Value;
use tempfile::TempDir;

pub const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../data/sample");
/// Flags that make training quick.
pub const QUICK: &str = "--fixed-lighting --dim 11";

/// A folder to work in, with four pictures each of two classes under `set`.
pub struct Desk(pub TempDir);

impl Desk {
    pub fn new(labels: [&str; 2]) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        for (label, source) in labels.into_iter().zip(["brick", "grass"]) {
            for index in 0..4 {
                desk.write(
                    &format!("set/{label}/{index}.png"),
                    &fs::read(format!("{SAMPLE}/train/{source}/{source}-{index}0.png")).unwrap(),
                );
            }
        }
        desk
    }

    /// A desk of the classes `a` and `b`, with `model` trained on them.
    pub fn with_model() -> Self {
        let desk = Self::new(["a", "b"]);
        desk.succeed(&format!("train set -o model {QUICK}"));
        desk
    }

    pub fn write(&self, path: &str, bytes: &[u8]) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> Vec<u8> {
        fs::read(self.0.path().join(path)).unwrap()
    }

    /// Runs the command with these arguments, in which `SAMPLE` stands for the sample pictures.
    pub fn run(&self, typed: &str) -> Output {
        let words = typed.split(' ').map(|word| word.replace("SAMPLE", SAMPLE));
        Command::new(env!("CARGO_BIN_EXE_covarium"))
            .args(words)
            .current_dir(&self.0)
            .output()
            .unwrap()
    }

    /// Runs a line in a shell that has the command on its path.
    pub fn shell(&self, line: &str) -> Output {
        let own = Path::new(env!("CARGO_BIN_EXE_covarium")).parent().unwrap();
        let path = format!("{}:{}", own.display(), env!("PATH"));
        Command::new("sh")
            .args(["-c", line])
            .env("PATH", path)
            .current_dir(&self.0)
            .output()
            .unwrap()
    }

    /// What a command that succeeds prints: results, then notes.
    pub fn succeed(&self, typed: &str) -> (String, String) {
        let Output { status, stdout, stderr } = self.run(typed);
        let notes = String::from_utf8(stderr).unwrap();
        assert!(status.success(), "{typed}: {notes}");
        (String::from_utf8(stdout).unwrap(), notes)
    }

    pub fn json(&self, typed: &str) -> Value {
        serde_json::from_str(&self.succeed(&format!("{typed} --json")).0).unwrap()
    }

    pub fn assert_fails(&self, typed: &str, cause: &str) {
        let Output { status, stderr, .. } = self.run(typed);
        let message = String::from_utf8(stderr).unwrap();
        assert!(
            matches!(status.code(), Some(1 | 2)) && message.contains(cause),
            "{typed}: {message}"
        );
    }

    /// One of the desk's pictures in grey, changed by `change` and encoded in `format`.
    pub fn encoded(
        &self,
        picture: &str,
        format: ImageFormat,
        change: impl Fn(GrayImage) -> GrayImage,
    ) -> Vec<u8> {
        let mut bytes = std::io::Cursor::new(Vec::new());
        change(image::load_from_memory(&self.read(picture)).unwrap().into_luma8())
            .write_to(&mut bytes, format)
            .unwrap();
        bytes.into_inner()
    }
}

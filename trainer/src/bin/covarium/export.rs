//! The `export` command.

use std::path::{Path, PathBuf};

use covarium::parse::parse_camera;
use covarium::{Language, ModelFile};
use covarium_core::Camera;
use serde::Serialize;

use crate::failure::Failure;
use crate::flags::values::described;
use crate::printing::{Printed, print, printable};
use crate::terminal::note;

const LANGUAGES: [(Language, &str, &str); 2] =
    [(Language::C, "c", "A header for C99 or C++"), (Language::Rust, "rust", "A module")];

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  covarium export model.cova -o model.h --camera rgb565be:320x240
  covarium export model.cova -o model.rs --camera grey8:160x120")]
pub struct Export {
    /// The model's file
    model: PathBuf,
    /// Where to write the source, such as model.h or model.rs [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The language [default: by the file's extension]
    #[arg(long, value_name = "LANGUAGE", value_parser = described(LANGUAGES))]
    format: Option<Language>,
    /// The device's camera, such as rgb565be:320x240 [default: one of the model's size]
    #[arg(long, value_name = "FORMAT:WxH", value_parser = parse_camera)]
    camera: Option<Camera>,
    /// What the names in a C header start with [default: the file's name]
    #[arg(long)]
    name: Option<String>,
}

#[derive(Serialize)]
struct Exported<'a> {
    /// The source code, if it was not written to a file.
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    workspace_bytes: usize,
    classes: &'a [(&'a str, String)],
}

impl Export {
    pub fn run(&self, json: bool) -> Result<(), Failure> {
        let language = self.format.or(self.output.as_deref().and_then(Language::of_file));
        let language = language.ok_or_else(|| {
            Failure::usage("give -o a .h or a .rs file, or give --format c or rust")
        })?;
        let stem = self.output.as_deref().and_then(Path::file_stem).unwrap_or_default();
        let stem = stem.to_string_lossy();
        let name = self.name.as_deref().unwrap_or(&stem);
        let file = ModelFile::read(&self.model)?;
        let export = covarium::Export::new(&file, self.camera)?;
        let source = match &self.output {
            Some(path) => {
                export.write(path, language, name)?;
                None
            }
            None => Some(export.source(language, name)),
        };
        if self.camera.is_none() {
            note(
                "the camera and the workspace are for a sensor of the model's own size; for yours, give --camera",
            );
        }
        let workspace_bytes = export.cost.workspace_bytes;
        print(&Exported { source, workspace_bytes, classes: &export.classes }, json)
    }
}

impl Printed for Exported<'_> {
    fn text(&self) -> String {
        if let Some(source) = &self.source {
            return source.trim_end().to_owned();
        }
        let classes =
            self.classes.iter().map(|(label, name)| format!("\n{name:30} {}", printable(label)));
        format!("Workspace  {} bytes{}", self.workspace_bytes, String::from_iter(classes))
    }
}

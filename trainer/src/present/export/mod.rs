//! A model as source code, to be built into a firmware.

mod c;
mod identifiers;
mod rust;

use std::path::Path;

use covarium_core::{Camera, Model};

use crate::base::error::Error;
use crate::cost::{Cost, usual_camera};
use crate::io::model_file::ModelFile;
use crate::io::output;

/// Every export starts with this mark, which tells it from a file that someone wrote.
const FIRST_LINE: &str =
    "/* Written by `covarium export`. Exporting again replaces this file. */\n";
const KIND: output::FileKind = output::FileKind {
    name: "an export",
    recognises: |start| start.starts_with(FIRST_LINE.trim_end().as_bytes()),
};

/// The language of an export.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// A header for C99 or C++.
    C,
    /// A Rust module.
    Rust,
}

impl Language {
    /// The language that a file's extension stands for.
    pub fn of_file(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "h" | "hh" | "hpp" | "hxx" => Some(Self::C),
            "rs" => Some(Self::Rust),
            _ => None,
        }
    }
}

/// A model's bytes, its workspace's size and its classes, ready to be written out.
#[derive(Clone, Debug)]
pub struct Export<'m> {
    bytes: &'m [u8],
    model: Model<'m>,
    camera: Camera,
    /// What the model needs with the camera that it is exported for.
    pub cost: Cost,
    /// Each class's label, and the name of its constant after any prefix.
    pub classes: Vec<(&'m str, String)>,
}

impl<'m> Export<'m> {
    /// Prepares an export for `camera`, or else for the model's [usual one](usual_camera).
    pub fn new(file: &'m ModelFile, camera: Option<Camera>) -> Result<Self, Error> {
        let model = file.model()?;
        let camera = camera.unwrap_or(usual_camera(&model.header().view));
        let labels = Vec::from_iter(model.labels());
        Ok(Self {
            bytes: &file.bytes()[..model.stored_len()],
            model,
            camera,
            cost: Cost::new(&model, &camera)?,
            classes: labels.iter().copied().zip(identifiers::of_classes(&labels)).collect(),
        })
    }

    /// The source code, which is all ASCII. In C, every name starts with a form of `name`.
    pub fn source(&self, language: Language, name: &str) -> String {
        let body = match language {
            Language::C => c::header(self, &identifiers::prefix(name)),
            Language::Rust => rust::module(self),
        };
        format!("{FIRST_LINE}{body}")
    }

    /// Writes the source atomically. An existing file is replaced only if it is another export.
    pub fn write(&self, path: &Path, language: Language, name: &str) -> Result<(), Error> {
        KIND.write(path, self.source(language, name).as_bytes())
    }

    /// The model's bytes as the inside of an array, which is the same in both languages.
    fn byte_lines(&self) -> String {
        let line =
            |bytes: &[u8]| String::from_iter(bytes.iter().map(|byte| format!(" 0x{byte:02x},")));
        self.bytes.chunks(16).map(|bytes| format!("   {}\n", line(bytes))).collect()
    }

    /// The comment that opens the source in both languages.
    fn summary(&self) -> String {
        let view = self.model.header().view;
        let colour = if view.colour { "colour" } else { "grey" };
        let features = self.cost.cargo_features.join(",");
        format!(
            "/* A {} {colour} model. With its camera it needs the features\n * {features} */",
            view.size
        )
    }
}

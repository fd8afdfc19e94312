//! The `enrol` and `forget` commands.

use std::path::{Path, PathBuf};

use covarium::{Error, ModelFile, ModelOutput};
use covarium_core::Model;

use crate::failure::Failure;
use crate::flags::files::FileFlags;
use crate::inspect::Summary;
use crate::printing::print;
use crate::terminal::TERMINAL;

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  covarium enrol model.cova cork cork/*.jpg -o model.cova")]
pub struct Enrol {
    /// The model's file
    model: PathBuf,
    /// The class's name
    label: String,
    /// About five pictures of the class
    #[arg(required = true)]
    images: Vec<PathBuf>,
    #[command(flatten)]
    files: FileFlags,
    /// Where to write the model; it may be the same file
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
}

impl Enrol {
    pub fn run(&self, json: bool) -> Result<(), Failure> {
        let decoding = self.files.decoding()?;
        rewrite(&self.model, &self.output, json, |model| {
            let files = self.images.iter().map(|path| decoding.sources(path));
            let sources = files.collect::<Result<Vec<_>, _>>()?.concat();
            covarium::enrol(model, &self.label, &sources, &TERMINAL)
        })
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  covarium forget model.cova cork -o model.cova")]
pub struct Forget {
    /// The model's file
    model: PathBuf,
    /// The class's name
    label: String,
    /// Where to write the model; it may be the same file
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
}

impl Forget {
    pub fn run(&self, json: bool) -> Result<(), Failure> {
        rewrite(&self.model, &self.output, json, |model| covarium::forget(model, &self.label))
    }
}

/// Reads the model `input`, writes what `change` makes of it to `output`, and prints its summary.
fn rewrite(
    input: &Path,
    output: &Path,
    json: bool,
    change: impl FnOnce(&Model) -> Result<Vec<u8>, Error>,
) -> Result<(), Failure> {
    let output = ModelOutput::open(output)?;
    let file = ModelFile::read(input)?;
    let model = file.model()?;
    let bytes = change(&model)?;
    let changed = Model::load(&bytes)?;
    // Frames that only `model` holds were dropped on purpose, or are still in its own file.
    output.check_enrolled_frames_are_in(&[&model, &changed])?;
    output.write(&bytes)?;
    print(&Summary::new(&changed, None, covarium::cost::Core::M4, None)?, json)
}

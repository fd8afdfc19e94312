//! The `enrol` and `forget` commands.

use std::path::{Path, PathBuf};

use covarium::{Error, ModelFile};
use covarium_core::Model;

use crate::PROGRESS;
use crate::arguments::Dumps;
use crate::inspect::Summary;
use crate::printing::print;

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  covarium enrol model.cova cork cork/*.jpg -o model.cova")]
pub struct Enrol {
    /// The model's file
    model: PathBuf,
    /// The class's name
    label: String,
    /// About five pictures of it
    #[arg(required = true)]
    images: Vec<PathBuf>,
    #[command(flatten)]
    dumps: Dumps,
    /// Where to write the model; it may be the same file
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
}

impl Enrol {
    pub fn run(&self, json: bool) -> Result<(), Error> {
        rewrite(&self.model, &self.label, &self.output, json, |model| {
            covarium::enrol(model, &self.label, &self.images, self.dumps.raw.as_ref(), &PROGRESS)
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
    pub fn run(&self, json: bool) -> Result<(), Error> {
        rewrite(&self.model, &self.label, &self.output, json, |model| {
            covarium::forget(model, &self.label)
        })
    }
}

fn rewrite(
    input: &Path,
    label: &str,
    output: &Path,
    json: bool,
    change: impl FnOnce(&Model) -> Result<Vec<u8>, Error>,
) -> Result<(), Error> {
    ModelFile::check_destination(output)?;
    let file = ModelFile::read(input)?;
    let model = file.model()?;
    ModelFile::check_nothing_is_lost(output, Some(&model), Some(label.trim()))?;
    let bytes = change(&model)?;
    ModelFile::write(output, &bytes)?;
    print(&Summary::new(&Model::load(&bytes)?, None, None)?, json)
}

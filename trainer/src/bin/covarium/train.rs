//! The `train` command.

use std::path::PathBuf;

use covarium::figures::{millions, percent};
use covarium::{Alternative, Error, ModelFile, ModelOutput, Options, Report, Trained, TrainingSet};
use covarium_core::Model;
use serde::Serialize;

use crate::PROGRESS;
use crate::arguments::{Dumps, ReportFile};
use crate::inspect::Summary;
use crate::printing::{Printed, print};

#[derive(clap::Args)]
#[command(after_help = "\
Examples, with the pictures of each class in pictures/CLASS/:
  covarium train pictures -o model.cova --report report.html
  covarium train pictures -o model.cova --ram 12K --camera rgb565be:320x240")]
pub struct Train {
    /// The folder of classes
    dir: PathBuf,
    /// Where to write the model
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    report: ReportFile,
    /// Keep this model's descriptor, so that classes enrolled under it stay valid
    #[arg(long, value_name = "OLD", conflicts_with_all = SETTLED_BY_DESCRIPTOR)]
    keep_descriptor: Option<PathBuf>,
    #[command(flatten)]
    dumps: Dumps,
    #[command(flatten)]
    options: Options,
}

const SETTLED_BY_DESCRIPTOR: [&str; 20] = [
    "size",
    "grey",
    "grid",
    "preset",
    "cycles",
    "ram",
    "flash",
    "features",
    "samples",
    "map",
    "dim",
    "classifier",
    "keep_mean",
    "embedding",
    "scale",
    "bandwidth",
    "regulariser",
    "kernel",
    "landmarks",
    "landmark_choice",
];

impl Train {
    pub fn run(self, json: bool) -> Result<(), Error> {
        let options = self.dumps.camera_in(self.options)?;
        let output = ModelOutput::open(&self.output)?;
        self.report.check(&self.output)?;
        let kept = self.keep_descriptor.as_deref().map(ModelFile::read).transpose()?;
        let old = kept.as_ref().map(ModelFile::model).transpose()?;
        output.check_enrolled_frames_are_in(old.as_ref().as_slice())?;

        let folder = self.dumps.open(&[self.dir], "train")?;
        let set;
        let trained = if let Some(old) = old {
            set = TrainingSet::load_for(&old.header().view, &folder, &PROGRESS)?;
            covarium::retrain(&set, &old, &options, &PROGRESS)?
        } else {
            set = TrainingSet::load(&folder, &options, &PROGRESS)?;
            covarium::train(&set, &options, &PROGRESS)?
        };
        self.report
            .write(|| Report::of_training(&trained, &folder, &set, options.camera, &PROGRESS))?;
        // Last, so that a failure leaves the old model.
        output.write(&trained.bytes)?;
        let summary = Summary::new(&Model::load(&trained.bytes)?, options.camera, None)?;
        print(&Training::new(&trained, set.count(), summary), json)
    }
}

/// A size of model that the search tried.
#[derive(Serialize)]
struct Tried {
    chosen: bool,
    dim: usize,
    samples: usize,
    accuracy: f32,
    cycles: u64,
    ram_bytes: usize,
    flash_bytes: usize,
}

fn trade_off(tried: &[Tried]) -> String {
    let mut text = String::from(
        "Sizes tried, in quick trials that are good only for comparing them:\n   \
         D  samples    cycles     RAM    flash  accuracy\n",
    );
    for Tried { chosen, dim, samples, accuracy, cycles, ram_bytes, flash_bytes } in tried {
        let (cycles, accuracy, mark) =
            (millions(*cycles), percent(*accuracy), if *chosen { "  chosen" } else { "" });
        text += &format!(
            "{dim:4} {samples:8} {cycles:>9} {ram_bytes:7} {flash_bytes:8} {accuracy:>9}{mark}\n"
        );
    }
    if tried.len() > 1 { text + "\n" } else { String::new() }
}

#[derive(Serialize)]
struct Training<'m> {
    accuracy: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    uncondensed_accuracy: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cell_accuracy: Option<f32>,
    images: usize,
    tested: usize,
    bandwidth: f32,
    regulariser: f32,
    penalty: Option<f64>,
    mirrors: bool,
    trade_off: Vec<Tried>,
    #[serde(flatten)]
    summary: Summary<'m>,
}

impl<'m> Training<'m> {
    fn new(trained: &Trained, images: usize, summary: Summary<'m>) -> Self {
        let Trained { accuracy, tested, uncondensed_accuracy, penalty, recipe, .. } = *trained;
        let tried = |other: &Alternative| Tried {
            chosen: other.is_chosen,
            dim: other.recipe.dim,
            samples: other.recipe.view.samples.area(),
            accuracy: other.accuracy,
            cycles: other.cost.cycles,
            ram_bytes: other.cost.ram_bytes,
            flash_bytes: other.cost.flash_bytes,
        };
        Self {
            accuracy,
            uncondensed_accuracy,
            cell_accuracy: trained.cell_accuracy,
            images,
            tested,
            bandwidth: recipe.bandwidth,
            regulariser: recipe.regulariser,
            penalty,
            mirrors: recipe.mirrors,
            trade_off: trained.trade_off.iter().map(tried).collect(),
            summary,
        }
    }
}

impl Printed for Training<'_> {
    fn text(&self) -> String {
        let accuracy = match self.accuracy {
            Some(accuracy) => {
                format!("{}, cross-validated on {} pictures", percent(accuracy), self.tested)
            }
            None if self.summary.labels.len() == 1 => {
                "none to give: with one class, the answer is whether a frame is known".into()
            }
            None => "unknown: no class has two different pictures".into(),
        };
        let accuracy = accuracy
            + &self
                .cell_accuracy
                .map(|cells| format!("; {} of their cells", percent(cells)))
                .unwrap_or_default();
        let condensed = self.uncondensed_accuracy.map(|whole| {
            format!(
                "\n           The gallery was condensed to fit the flash; whole, it has {}",
                percent(whole)
            )
        });
        format!(
            "{}Accuracy   {accuracy}{}\n{}",
            trade_off(&self.trade_off),
            condensed.unwrap_or_default(),
            self.summary.text()
        )
    }
}

//! The `train` command.

use std::path::PathBuf;

use covarium::figures::{millions, percent};
use covarium::{Alternative, Details, ModelFile, ModelOutput, Report, Trained, TrainingSet};
use covarium_core::Model;
use serde::Serialize;

use crate::failure::Failure;
use crate::flags::files::FileFlags;
use crate::flags::report::{CONTROLS, ReportFlag};
use crate::flags::training::TrainingFlags;
use crate::inspect::Summary;
use crate::outcomes::Outcomes;
use crate::printing::{Printed, print};
use crate::terminal::TERMINAL;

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
    /// A folder of pictures that the camera will also see, and the model should call unknown
    #[arg(long, value_name = "DIR")]
    unknown: Option<PathBuf>,
    #[command(flatten)]
    report: ReportFlag,
    /// Keep this model's descriptor, so that classes enrolled under it stay valid
    #[arg(long, value_name = "OLD", conflicts_with = "architecture")]
    keep_descriptor: Option<PathBuf>,
    #[command(flatten)]
    files: FileFlags,
    #[command(flatten)]
    training: TrainingFlags,
}

impl Train {
    pub fn run(self, json: bool) -> Result<(), Failure> {
        let options = self.training.options(self.files.decoding()?.raw);
        options.check()?;
        let output = ModelOutput::open(&self.output)?;
        self.report.check(&self.output)?;
        let old_file = self.keep_descriptor.as_deref().map(ModelFile::read).transpose()?;
        let old = old_file.as_ref().map(ModelFile::model).transpose()?;
        output.check_enrolled_frames_are_in(old.as_ref().as_slice())?;

        let folder = self.files.open(&[self.dir], self.unknown.as_deref(), "train")?;
        let set;
        let trained = if let Some(old) = old {
            set = TrainingSet::load(&folder, &old.header().view, &TERMINAL)?;
            covarium::retrain(&set, &old, &options.conditions(), &TERMINAL)?
        } else {
            set = TrainingSet::load(&folder, &options, &TERMINAL)?;
            covarium::train(&set, &options, &TERMINAL)?
        };
        let camera = options.camera;
        self.report
            .write(|| Report::of_training(&trained, &folder, &set, camera, CONTROLS, &TERMINAL))?;
        // The model is written last, so that a failure leaves the old one.
        output.write(&trained.bytes)?;
        let summary =
            Summary::new(&Model::load(&trained.bytes)?, camera, covarium::cost::Core::M4, None)?;
        print(&Training::new(&trained, &set, summary), json)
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

/// The table of the sizes that were compared, or nothing if there was only one.
fn trade_off_table(tried: &[Tried]) -> String {
    if tried.len() < 2 {
        return String::new();
    }
    let mut text = String::from(
        "\n\nSizes tried, in quick trials that are good only for comparing them:\n   \
         D  samples    cycles     RAM    flash  accuracy\n",
    );
    for Tried { chosen, dim, samples, accuracy, cycles, ram_bytes, flash_bytes } in tried {
        let cycles = millions(*cycles);
        let accuracy = percent(*accuracy);
        let mark = if *chosen { "  chosen" } else { "" };
        text += &format!(
            "{dim:4} {samples:8} {cycles:>9} {ram_bytes:7} {flash_bytes:8} {accuracy:>9}{mark}\n"
        );
    }
    text.trim_end().to_owned()
}

/// What `train` prints. The fields' names are the JSON keys.
#[derive(Serialize)]
struct Training<'m> {
    #[serde(flatten)]
    outcomes: Outcomes,
    accuracy: Option<f64>,
    accuracy_range: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    uncondensed_accuracy: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cell_accuracy: Option<f64>,
    images: usize,
    tested: usize,
    bandwidth: f32,
    regulariser: f32,
    penalty: Option<f64>,
    mirrors: bool,
    #[serde(skip)]
    is_one_class: bool,
    trade_off: Vec<Tried>,
    #[serde(flatten)]
    summary: Summary<'m>,
}

impl<'m> Training<'m> {
    fn new(trained: &Trained, set: &TrainingSet, summary: Summary<'m>) -> Self {
        let Details { cell_accuracy, uncondensed_accuracy, penalty } = trained.details;
        let descriptor = trained.recipe.architecture.descriptor;
        let tried = |other: &Alternative| Tried {
            chosen: other.is_chosen,
            dim: other.architecture.descriptor.dim,
            samples: other.architecture.view.samples.area(),
            accuracy: other.accuracy,
            cycles: other.cost.cycles,
            ram_bytes: other.cost.ram_bytes,
            flash_bytes: other.cost.flash_bytes,
        };
        Self {
            outcomes: Outcomes::new(&trained.estimate),
            accuracy: trained.accuracy(),
            accuracy_range: trained.accuracy_range(),
            uncondensed_accuracy,
            cell_accuracy,
            images: set.count(),
            is_one_class: set.has_one_class(),
            tested: trained.estimate.taught().pictures(),
            bandwidth: descriptor.bandwidth,
            regulariser: descriptor.regulariser,
            penalty,
            mirrors: trained.recipe.augmentation.mirrors,
            trade_off: trained.trade_off.iter().map(tried).collect(),
            summary,
        }
    }
}

impl Printed for Training<'_> {
    fn text(&self) -> String {
        let mut accuracy = match self.accuracy.zip(self.accuracy_range) {
            Some((accuracy, [low, high])) => {
                let [accuracy, low, high] = [accuracy, low, high].map(percent);
                format!(
                    "{accuracy} of {} held-out pictures; on later ones, likely {low} to {high}",
                    self.tested
                )
            }
            None if self.is_one_class => {
                "none to give: with one class, the answer is whether a frame is known".into()
            }
            None => "unknown: no class has two different pictures".into(),
        };
        if let Some(cells) = self.cell_accuracy {
            accuracy += &format!("; {} of their cells", percent(cells));
        }
        if let Some(whole) = self.uncondensed_accuracy {
            accuracy += &format!(
                "\n           The gallery was condensed to fit the flash; whole, it has {}",
                percent(whole)
            );
        }
        let table = trade_off_table(&self.trade_off);
        format!("{}Accuracy   {accuracy}\n{}{table}", self.outcomes.lines(), self.summary.text())
    }
}

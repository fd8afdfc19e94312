//! The `cv` and `eval` commands.

use std::path::PathBuf;

use covarium::figures::percent;
use covarium::parse::parse_camera;
use covarium::{Evaluation, ModelFile, Report, Split, TrainingSet};
use covarium_core::Camera;
use serde::Serialize;

use crate::failure::Failure;
use crate::flags::Threshold;
use crate::flags::files::FileFlags;
use crate::flags::report::{CONTROLS, ReportFlag};
use crate::flags::training::TrainingFlags;
use crate::outcomes::Outcomes;
use crate::printing::{Printed, print, printable};
use crate::terminal::TERMINAL;

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  covarium cv pictures --folds 3 --preset fast")]
pub struct Cv {
    /// Folders of classes; classes of the same name are joined
    #[arg(required = true)]
    dirs: Vec<PathBuf>,
    /// Number of folds
    #[arg(long, value_name = "K", default_value_t = 5)]
    folds: usize,
    /// Deal the pictures into folds at random, as papers do, and not in runs. This flatters unless
    /// they are independent of each other
    #[arg(long)]
    shuffle: bool,
    #[command(flatten)]
    files: FileFlags,
    #[command(flatten)]
    training: TrainingFlags,
}

impl Cv {
    pub fn run(self, json: bool) -> Result<(), Failure> {
        let options = self.training.options(self.files.decoding()?.raw);
        options.check()?;
        let set =
            TrainingSet::load(&self.files.open(&self.dirs, None, "train")?, &options, &TERMINAL)?;
        let split = if self.shuffle { Split::Shuffled } else { Split::Runs };
        let validation = covarium::cross_validate(&set, &options, self.folds, split, &TERMINAL)?;
        let pooled = validation.pooled();
        let result = Validated {
            outcomes: Outcomes::new(&pooled),
            accuracy: pooled.accuracy().unwrap_or(0.0),
            deviation: validation.deviation(),
            images: pooled.pictures(),
            folds: validation.accuracies(),
        };
        print(&result, json)
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
Example, with pictures that the model was not trained on in later/CLASS/:
  covarium eval model.cova later --report report.html")]
pub struct Eval {
    /// The model's file
    model: PathBuf,
    /// The folder of classes
    dir: PathBuf,
    /// A folder of pictures that the model should call unknown
    #[arg(long, value_name = "DIR")]
    unknown: Option<PathBuf>,
    #[command(flatten)]
    report: ReportFlag,
    /// The device's camera, for the report's costs [default: one of the model's size]
    #[arg(long, value_name = "FORMAT:WxH", requires = "report", value_parser = parse_camera)]
    camera: Option<Camera>,
    #[command(flatten)]
    files: FileFlags,
    #[command(flatten)]
    threshold: Threshold,
}

impl Eval {
    pub fn run(self, json: bool) -> Result<(), Failure> {
        self.report.check(&self.model)?;
        let file = ModelFile::read(&self.model)?;
        let model = file.model()?;
        let folder = self.files.open(&[self.dir], self.unknown.as_deref(), "test")?;
        let max_novelty = self.threshold.max_novelty();
        let evaluation = covarium::evaluate(&model, &folder, max_novelty, &TERMINAL)?;
        let camera = self.camera.or(folder.decoding.raw);
        self.report.write(|| {
            Report::of_evaluation(
                &evaluation,
                max_novelty,
                &folder,
                &model,
                camera,
                CONTROLS,
                &TERMINAL,
            )
        })?;
        print(&Evaluated::new(&evaluation, &folder.labels), json)
    }
}

/// What `cv` prints.
#[derive(Serialize)]
struct Validated {
    #[serde(flatten)]
    outcomes: Outcomes,
    accuracy: f64,
    deviation: f64,
    images: usize,
    folds: Vec<f64>,
}

/// What `eval` prints.
#[derive(Serialize)]
struct Evaluated<'a> {
    #[serde(flatten)]
    outcomes: Outcomes,
    accuracy: f64,
    unknown_rate: f64,
    images: usize,
    classes: Vec<ClassCounts<'a>>,
}

#[derive(Serialize)]
struct ClassCounts<'a> {
    label: &'a str,
    images: usize,
    right: usize,
    unknown: usize,
}

impl<'a> Evaluated<'a> {
    fn new(evaluation: &Evaluation, labels: &'a [String]) -> Self {
        let counts = |(class, label): (usize, &'a String)| {
            let of_class = evaluation.filter(|attempt| attempt.class == class);
            ClassCounts {
                label,
                images: of_class.pictures(),
                right: of_class.count(|attempt| attempt.is_right),
                unknown: of_class.count(|attempt| !attempt.is_known),
            }
        };
        Self {
            outcomes: Outcomes::new(evaluation),
            accuracy: evaluation.accuracy().unwrap_or(0.0),
            unknown_rate: evaluation.unknown_rate().unwrap_or(0.0),
            images: evaluation.pictures(),
            classes: labels.iter().enumerate().map(counts).collect(),
        }
    }
}

impl Printed for Validated {
    fn text(&self) -> String {
        format!(
            "{}Accuracy   {} ± {:.1} over {} folds of {} pictures",
            self.outcomes.lines(),
            percent(self.accuracy),
            100.0 * self.deviation,
            self.folds.len(),
            self.images
        )
    }
}

impl Printed for Evaluated<'_> {
    fn text(&self) -> String {
        let mut text = format!(
            "{}Accuracy   {} of {} pictures\n\npictures   right  unknown  class",
            self.outcomes.lines(),
            percent(self.accuracy),
            self.images
        );
        for &ClassCounts { label, images, right, unknown } in &self.classes {
            text += &format!("\n{images:8} {right:7} {unknown:8}  {}", printable(label));
        }
        text
    }
}

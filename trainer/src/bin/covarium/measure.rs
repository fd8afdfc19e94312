//! The `cv` and `eval` commands.

use std::path::PathBuf;

use covarium::figures::percent;
use covarium::parse::parse_camera;
use covarium::{CrossValidation, Error, Evaluation, ModelFile, Options, Report, TrainingSet};
use covarium_core::Camera;

use crate::PROGRESS;
use crate::arguments::{Dumps, ReportFile, Threshold};
use crate::printing::{Printed, print, printable};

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
    #[command(flatten)]
    dumps: Dumps,
    #[command(flatten)]
    options: Options,
}

impl Cv {
    pub fn run(self, json: bool) -> Result<(), Error> {
        let options = self.dumps.camera_in(self.options)?;
        let set = TrainingSet::load(&self.dumps.open(&self.dirs, "train")?, &options, &PROGRESS)?;
        print(&covarium::cross_validate(&set, &options, self.folds, &PROGRESS)?, json)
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
    #[command(flatten)]
    report: ReportFile,
    /// The device's camera, for the report's costs [default: one of the model's size]
    #[arg(long, value_name = "FORMAT:WxH", requires = "report", value_parser = parse_camera)]
    camera: Option<Camera>,
    #[command(flatten)]
    dumps: Dumps,
    #[command(flatten)]
    threshold: Threshold,
}

impl Eval {
    pub fn run(self, json: bool) -> Result<(), Error> {
        self.report.check(&self.model)?;
        let camera = self.camera.or(self.dumps.decoding()?.raw);
        let file = ModelFile::read(&self.model)?;
        let (model, folder) = (file.model()?, self.dumps.open(&[self.dir], "test")?);
        let evaluation =
            covarium::evaluate(&model, &folder, self.threshold.max_novelty as f32, &PROGRESS)?;
        self.report
            .write(|| Report::of_evaluation(&evaluation, &folder, &model, camera, &PROGRESS))?;
        print(&evaluation, json)
    }
}

impl Printed for CrossValidation {
    fn text(&self) -> String {
        format!(
            "Accuracy   {} ± {:.1} over {} folds of {} pictures",
            percent(self.accuracy),
            100.0 * self.deviation,
            self.folds.len(),
            self.images
        )
    }
}

impl Printed for Evaluation {
    fn text(&self) -> String {
        let (accuracy, unknown) = (percent(self.accuracy), percent(self.unknown_rate));
        let mut text = format!(
            "Accuracy   {accuracy} of {} pictures\nUnknown    {unknown}\n\npictures   right  unknown  class",
            self.images
        );
        for class in &self.classes {
            text += &format!(
                "\n{:8} {:7} {:8}  {}",
                class.images,
                class.right,
                class.unknown,
                printable(&class.label)
            );
        }
        text
    }
}

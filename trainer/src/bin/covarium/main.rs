//! The `covarium` command.

mod cluster;
mod export;
mod predict;
mod report;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use covarium::cost::Timing;
use covarium::{
    Error, Folder, ModelFile, Options, Progress, TrainingSet, parse_camera, parse_clock, parse_size,
};
use covarium_core::{Camera, Model, Size};

use cluster::Cluster;
use export::ExportCommand;
use predict::Predict;
use report::{Peeked, Report, Summary, Training};

/// Image classification for microcontroller cameras
#[derive(Parser)]
#[command(version, after_help = EXAMPLE)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print the results as JSON, and nothing else, on standard output
    #[arg(long, global = true)]
    json: bool,
}

const EXAMPLE: &str = "\
Example, with the pictures of each class in pictures/CLASS/:
  covarium train pictures -o model.cova
  covarium predict model.cova new.jpg
  covarium inspect model.cova --camera rgb565be:320x240 --clock 80MHz --fps 15";

#[derive(Subcommand)]
enum Command {
    /// Fit a model to a folder that has a sub-folder of pictures for each class
    Train {
        /// The folder of classes
        dir: PathBuf,
        /// Where to write the model
        #[arg(short, long, value_name = "MODEL")]
        output: PathBuf,
        /// Keep this model's descriptor, so that classes enrolled under it stay valid
        #[arg(long, value_name = "OLD", conflicts_with_all = SETTLED_BY_DESCRIPTOR)]
        keep_descriptor: Option<PathBuf>,
        #[command(flatten)]
        dumps: Dumps,
        #[command(flatten)]
        options: Options,
    },
    /// Measure a way of training by cross-validation
    Cv {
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
    },
    /// Measure a model on a folder that has a sub-folder of pictures for each class
    Eval {
        /// The model's file
        model: PathBuf,
        /// The folder of classes
        dir: PathBuf,
        #[command(flatten)]
        dumps: Dumps,
        #[command(flatten)]
        threshold: Threshold,
    },
    /// Classify pictures: path, label, confidence, whether known, and novelty
    Predict(Predict),
    /// Teach a model a new class, or more examples of one that it has, without retraining
    #[command(alias = "enroll")]
    Enrol {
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
    },
    /// Drop what was enrolled under a name
    Forget {
        /// The model's file
        model: PathBuf,
        /// The class's name
        label: String,
        /// Where to write the model; it may be the same file
        #[arg(short, long, value_name = "MODEL")]
        output: PathBuf,
    },
    /// Show a model's classes, the memory and cycles that it needs, and whether it keeps up
    Inspect {
        /// The model's file
        model: PathBuf,
        /// The camera, such as rgb565be:320x240 [default: one of the model's size]
        #[arg(long, value_name = "FORMAT:WxH", value_parser = parse_camera)]
        camera: Option<Camera>,
        /// The processor's clock, such as 80MHz
        #[arg(long, value_name = "HZ", requires = "fps", value_parser = parse_clock)]
        clock: Option<f64>,
        /// The camera's frames a second
        #[arg(long, value_name = "N", requires = "clock", value_parser = within(0.001, 100_000.0))]
        fps: Option<f64>,
        /// The share of each frame's period in which the camera sends no rows
        #[arg(long, value_name = "PERCENT", default_value_t = 0.0, requires = "clock", value_parser = parse_percent)]
        blanking: f64,
    },
    /// Sort unlabelled pictures, or the rows of a table, into groups
    Cluster(Box<Cluster>),
    /// Write a model as a C header or a Rust module, with its workspace's size and its classes
    Export(ExportCommand),
    /// Draw a sensor's raw dump under every pixel format, to see which one is right
    Peek {
        /// The file with one frame's bytes
        dump: PathBuf,
        /// The frame's width and height
        #[arg(long, value_name = "WxH", value_parser = parse_size)]
        size: Size,
        /// Where to write the sheet [default: DUMP's name and -formats.png, in this folder]
        #[arg(short, long, value_name = "PNG")]
        output: Option<PathBuf>,
    },
}

#[derive(clap::Args)]
struct Dumps {
    /// The files are this camera's raw dumps, such as rgb565be:320x240, and not pictures
    #[arg(long, value_name = "FORMAT:WxH", value_parser = parse_camera)]
    raw: Option<Camera>,
}

impl Dumps {
    fn open(&self, dirs: &[PathBuf], part: &str) -> Result<Folder, Error> {
        let folder = Folder::open_as(dirs, part, self.raw)?;
        folder.notes.iter().for_each(|note| PROGRESS.note(note));
        Ok(folder)
    }

    /// The sensor that made the dumps is the device's too, unless another is named.
    fn camera_in(&self, options: Options) -> Options {
        Options { camera: options.camera.or(self.raw), ..options }
    }
}

#[derive(clap::Args)]
struct Threshold {
    /// The greatest novelty that counts as known
    #[arg(long, value_name = "X", default_value_t = 1.0, value_parser = within(0.0, 1e6))]
    max_novelty: f64,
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

fn parse_percent(text: &str) -> Result<f64, String> {
    match within(0.0, 99.0)(text.trim_end_matches('%'))? {
        share if share > 0.0 && share < 1.0 && !text.ends_with('%') => {
            Err(format!("this is in per cent: write {}% or {share}%", (100.0 * share).round()))
        }
        percent => Ok(percent),
    }
}

fn within(least: f64, most: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| (least..=most).contains(number));
        number.ok_or(format!("expected a number from {least} to {most}"))
    }
}

const PROGRESS: Progress = Progress::on_stderr();

fn main() -> ExitCode {
    let Cli { command, json } = Cli::parse();
    match run(command, json) {
        Ok(code) => code,
        // The reader has all that it wants, as `head` does.
        Err(Error::Io { cause, .. }) if cause.kind() == io::ErrorKind::BrokenPipe => {
            ExitCode::SUCCESS
        }
        Err(error) => fail(&error),
    }
}

fn fail(error: &Error) -> ExitCode {
    let _nowhere_to_say_so = writeln!(io::stderr(), "error: {error}");
    // As clap does for wrong usage.
    if matches!(error, Error::Option(_)) { ExitCode::from(2) } else { ExitCode::FAILURE }
}

fn run(command: Command, json: bool) -> Result<ExitCode, Error> {
    match command {
        Command::Train { dir, output, keep_descriptor, dumps, options } => {
            let options = dumps.camera_in(options);
            ModelFile::check_destination(&output)?;
            let kept = keep_descriptor.as_deref().map(ModelFile::read).transpose()?;
            ModelFile::check_nothing_is_lost(&output, kept.as_ref())?;
            let set;
            let folder = dumps.open(&[dir], "train")?;
            let trained = if let Some(file) = kept {
                let old = file.model()?;
                set = TrainingSet::load_for(&old.header().view, &folder, &PROGRESS)?;
                covarium::retrain(&set, &old, &options, &PROGRESS)?
            } else {
                set = TrainingSet::load(&folder, &options, &PROGRESS)?;
                covarium::train(&set, &options, &PROGRESS)?
            };
            ModelFile::write(&output, &trained.bytes)?;
            print(
                &Training::new(
                    &trained,
                    set.count(),
                    Summary::new(&Model::load(&trained.bytes)?, options.camera, None)?,
                ),
                json,
            )?;
        }
        Command::Cv { dirs, folds, dumps, options } => {
            let options = dumps.camera_in(options);
            let set = TrainingSet::load(&dumps.open(&dirs, "train")?, &options, &PROGRESS)?;
            print(&covarium::cross_validate(&set, &options, folds, &PROGRESS)?, json)?;
        }
        Command::Eval { model, dir, dumps, threshold } => {
            print(
                &covarium::evaluate(
                    &ModelFile::read(&model)?.model()?,
                    &dumps.open(&[dir], "test")?,
                    threshold.max_novelty as f32,
                    &PROGRESS,
                )?,
                json,
            )?;
        }
        Command::Cluster(cluster) => cluster.run(json)?,
        Command::Export(export) => export.run(json)?,
        Command::Peek { dump, size, output } => {
            let stem = dump.file_stem().unwrap_or_default().to_string_lossy();
            let sheet = output.unwrap_or_else(|| format!("{stem}-formats.png").into());
            if !sheet.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
                return Err(Error::Option(
                    "the sheet is a PNG picture, so end its name in .png".into(),
                ));
            }
            let found = covarium::peek(&dump, size, &sheet)?;
            print(&Peeked { sheet: sheet.to_string_lossy().into_owned(), found }, json)?
        }
        Command::Predict(predict) => return predict.run(json),
        Command::Enrol { model, label, images, dumps, output } => {
            ModelFile::check_destination(&output)?;
            rewrite(
                &output,
                &covarium::enrol(
                    &ModelFile::read(&model)?.model()?,
                    &label,
                    &images,
                    dumps.raw.as_ref(),
                    &PROGRESS,
                )?,
                json,
            )?
        }
        Command::Forget { model, label, output } => {
            ModelFile::check_destination(&output)?;
            rewrite(&output, &covarium::forget(&ModelFile::read(&model)?.model()?, &label)?, json)?
        }
        Command::Inspect { model, camera, clock, fps, blanking } => {
            let timing = clock.zip(fps).map(|(clock, frame_rate)| Timing {
                clock,
                frame_rate,
                blanking: blanking / 100.0,
            });
            print(&Summary::new(&ModelFile::read(&model)?.model()?, camera, timing)?, json)?
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn rewrite(output: &Path, bytes: &[u8], json: bool) -> Result<(), Error> {
    ModelFile::write(output, bytes)?;
    print(&Summary::new(&Model::load(bytes)?, None, None)?, json)
}

fn print(report: &impl Report, json: bool) -> Result<(), Error> {
    let text = if json {
        serde_json::to_string(report).map_err(io::Error::from)
    } else {
        Ok(report.text())
    };
    let written = text.and_then(|text| writeln!(io::stdout(), "{text}"));
    written.map_err(on_stdout)
}

fn on_stdout(cause: io::Error) -> Error {
    Error::Io { path: "standard output".into(), cause }
}

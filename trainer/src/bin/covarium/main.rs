//! The `covarium` command.

mod report;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use covarium::cost::Timing;
use covarium::{
    Error, Folder, ModelFile, Options, Progress, TrainingSet, parse_camera, parse_count,
};
use covarium_core::{Camera, Model};
use rayon::prelude::*;

use report::{Answer, Report, Summary, Training};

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
        options: Options,
    },
    /// Measure a model on a folder that has a sub-folder of pictures for each class
    Eval {
        /// The model's file
        model: PathBuf,
        /// The folder of classes
        dir: PathBuf,
    },
    /// Classify pictures: path, label, confidence, whether known, and novelty
    Predict {
        /// The model's file
        model: PathBuf,
        /// The pictures
        #[arg(required = true)]
        images: Vec<PathBuf>,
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
        #[arg(long, value_name = "PERCENT", default_value_t = 0.0, requires = "clock", value_parser = within(0.0, 99.0))]
        blanking: f64,
    },
}

fn parse_clock(text: &str) -> Result<f64, String> {
    match parse_count(text)? {
        ..10_000 => Err("the clock is in hertz: write 80MHz, for example".into()),
        hertz => Ok(hertz as f64),
    }
}

fn within(least: f64, most: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text
            .trim_end_matches('%')
            .parse()
            .ok()
            .filter(|number| (least..=most).contains(number));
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
        Command::Train { dir, output, options } => {
            ModelFile::check_destination(&output)?;
            let set = TrainingSet::load(&open(&[dir], "train")?, &options, &PROGRESS)?;
            let trained = covarium::train(&set, &options, &PROGRESS)?;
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
        Command::Cv { dirs, folds, options } => {
            let set = TrainingSet::load(&open(&dirs, "train")?, &options, &PROGRESS)?;
            print(&covarium::cross_validate(&set, &options, folds, &PROGRESS)?, json)?;
        }
        Command::Eval { model, dir } => {
            print(
                &covarium::evaluate(
                    &ModelFile::read(&model)?.model()?,
                    &open(&[dir], "test")?,
                    &PROGRESS,
                )?,
                json,
            )?;
        }
        Command::Predict { model, images } => {
            return predict(&ModelFile::read(&model)?.model()?, &images, json);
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

fn open(dirs: &[PathBuf], part: &str) -> Result<Folder, Error> {
    let folder = Folder::open(dirs, part)?;
    folder.notes.iter().for_each(|note| PROGRESS.note(note));
    Ok(folder)
}

/// A picture that cannot be read is named and fails the command, but the others still get answers.
fn predict(model: &Model, images: &[PathBuf], json: bool) -> Result<ExitCode, Error> {
    let mut code = ExitCode::SUCCESS;
    for batch in images.chunks(256) {
        let predictions: Vec<_> =
            batch.par_iter().map(|path| covarium::predict(model, path, &PROGRESS)).collect();
        for (path, prediction) in batch.iter().zip(predictions) {
            match prediction {
                Ok(prediction) => print(&Answer::new(path, &prediction), json)?,
                Err(error) => code = fail(&error),
            }
        }
    }
    Ok(code)
}

fn print(report: &impl Report, json: bool) -> Result<(), Error> {
    let text = if json {
        serde_json::to_string(report).map_err(io::Error::from)
    } else {
        Ok(report.text())
    };
    let written = text.and_then(|text| writeln!(io::stdout(), "{text}"));
    written.map_err(|cause| Error::Io { path: Path::new("standard output").to_owned(), cause })
}

//! Options that several commands share.

use std::path::{Path, PathBuf, absolute};

use covarium::parse::parse_camera;
use covarium::{Error, Folder, Options, Report};
use covarium_core::Camera;

use crate::PROGRESS;

#[derive(clap::Args)]
pub struct Dumps {
    /// The files are this camera's raw dumps, such as rgb565be:320x240, and not pictures
    #[arg(long, value_name = "FORMAT:WxH", value_parser = parse_camera)]
    pub raw: Option<Camera>,
}

impl Dumps {
    pub fn open(&self, dirs: &[PathBuf], part: &str) -> Result<Folder, Error> {
        let folder = Folder::open_as(dirs, part, self.raw)?;
        folder.notes.iter().for_each(|note| PROGRESS.note(note));
        Ok(folder)
    }

    /// The sensor that made the dumps is the device's too, unless another is named.
    pub fn camera_in(&self, options: Options) -> Options {
        Options { camera: options.camera.or(self.raw), ..options }
    }
}

#[derive(clap::Args)]
pub struct Threshold {
    /// The greatest novelty that counts as known
    #[arg(long, value_name = "X", default_value_t = 1.0, value_parser = within(0.0, 1e6))]
    pub max_novelty: f64,
}

#[derive(clap::Args)]
pub struct ReportFile {
    /// Write an HTML page with the mistakes, the costs and what to do next
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

impl ReportFile {
    /// Before any work is done. `model` is the command's other file.
    pub fn check(&self, model: &Path) -> Result<(), Error> {
        let Some(path) = &self.report else { return Ok(()) };
        if path.as_os_str() == "-" || absolute(path).ok() == absolute(model).ok() {
            return Err(Error::Option(
                "--report needs a file of its own, such as report.html".into(),
            ));
        }
        Report::check_destination(path)
    }

    pub fn write(&self, report: impl FnOnce() -> Result<Report, Error>) -> Result<(), Error> {
        self.report.as_ref().map_or(Ok(()), |path| report()?.write(path))
    }
}

pub fn within(least: f64, most: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| (least..=most).contains(number));
        number.ok_or(format!("expected a number from {least} to {most}"))
    }
}

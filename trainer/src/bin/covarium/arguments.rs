//! Options that several commands share.

use std::path::{Path, PathBuf, absolute};

use covarium::parse::parse_camera;
use covarium::{Decoding, Error, Folder, Options, Report};
use covarium_core::Camera;

use crate::PROGRESS;

#[derive(clap::Args)]
pub struct Dumps {
    /// The files are this camera's raw dumps, such as rgb565be:320x240, and not pictures
    #[arg(long, value_name = "FORMAT:WxH", value_parser = parse_camera)]
    pub raw: Option<Camera>,
    /// A dump holds several frames, even if its length also fits one frame of another format
    #[arg(long, requires = "raw", hide_short_help = true)]
    multi_frame: bool,
    /// The bits that 16-bit files use, such as 10 or 12
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(8..=16))]
    bits: Option<u8>,
}

impl Dumps {
    pub fn decoding(&self) -> Result<Decoding, Error> {
        let raw = match (self.raw, self.bits) {
            (Some(camera), Some(bits)) => Some(with_bits(camera, bits)?),
            (raw, _) => raw,
        };
        Ok(Decoding { raw, is_multi_frame: self.multi_frame, bits: self.bits })
    }

    pub fn open(&self, dirs: &[PathBuf], part: &str) -> Result<Folder, Error> {
        let folder = Folder::open_as(dirs, part, self.decoding()?)?;
        folder.notes.iter().for_each(|note| PROGRESS.note(note));
        Ok(folder)
    }

    /// The sensor that made the dumps is the device's too, unless another is named.
    pub fn camera_in(&self, options: Options) -> Result<Options, Error> {
        Ok(Options { camera: options.camera.or(self.decoding()?.raw), ..options })
    }
}

/// With `--raw`, `--bits N` is another way to write the camera's `bits=N`.
fn with_bits(camera: Camera, bits: u8) -> Result<Camera, Error> {
    let narrowed = camera.with_bits(bits);
    let fault = match camera.format().raw_bits() {
        _ if narrowed.format().raw_bits() != Some(bits) => {
            format!(
                "--bits is for 16-bit files, and {} has no 16-bit levels",
                camera.format().name()
            )
        }
        Some(own) if own != 16 && own != bits => format!("--bits {bits} contradicts bits={own}"),
        _ => return Ok(narrowed.check().map(|()| narrowed)?),
    };
    Err(Error::Option(fault))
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

//! The flag that asks for a report.

use std::path::{Path, PathBuf, absolute};

use covarium::{Controls, Error, Report};

use crate::failure::Failure;

/// What a report's advice tells the user to type.
pub const CONTROLS: Controls = Controls {
    camera: "--camera",
    size: "--size",
    cycles: "--cycles",
    max_novelty: "--max-novelty",
    unknown: "--unknown DIR",
    accurate_preset: "--preset accurate",
    enrol: "covarium enrol",
    evaluate: "covarium eval",
    export: "covarium export",
};

#[derive(clap::Args)]
pub struct ReportFlag {
    /// Write an HTML page with the mistakes, the costs and what to do next
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

impl ReportFlag {
    /// Checks the destination before any work is done. `model` is the command's other file.
    pub fn check(&self, model: &Path) -> Result<(), Failure> {
        let Some(path) = &self.report else { return Ok(()) };
        if path.as_os_str() == "-" || absolute(path).ok() == absolute(model).ok() {
            return Err(Failure::usage("--report needs a file of its own, such as report.html"));
        }
        Ok(Report::check_destination(path)?)
    }

    /// Makes and writes the report, if one was asked for.
    pub fn write(&self, report: impl FnOnce() -> Result<Report, Error>) -> Result<(), Error> {
        self.report.as_ref().map_or(Ok(()), |path| report()?.write(path))
    }
}

//! The `predict` command.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use covarium::{Answer, Error, ModelFile, Source};
use covarium_core::{Model, Prediction, Smoother};
use rayon::prelude::*;
use serde::Serialize;

use crate::failure::Failure;
use crate::flags::Threshold;
use crate::flags::files::FileFlags;
use crate::printing::{Printed, as_field, print};
use crate::terminal::TERMINAL;

/// Frames that are classified in parallel before their answers are printed.
const BATCH_FRAMES: usize = 256;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  covarium predict model.cova new.jpg
  covarium predict model.cova cork/*.jpg --json")]
pub struct Predict {
    /// The model's file
    model: PathBuf,
    /// The pictures
    #[arg(required = true)]
    images: Vec<PathBuf>,
    #[command(flatten)]
    files: FileFlags,
    #[command(flatten)]
    threshold: Threshold,
    /// Take the pictures as a video's frames, and add the label that most of the last five agree on
    #[arg(long)]
    smooth: bool,
    /// Draw each picture with its answer, or its grid's, into an SVG file in this folder
    #[arg(long, value_name = "DIR")]
    draw: Option<PathBuf>,
}

impl Predict {
    /// A picture that cannot be read is named and fails the command, but the others still get
    /// answers.
    pub fn run(&self, json: bool) -> Result<ExitCode, Failure> {
        if let Some(file) = self.draw.as_ref().filter(|folder| folder.is_file()) {
            return Err(Failure::usage(format!(
                "--draw takes a folder for the drawings, and {} is a file",
                file.display()
            )));
        }
        let file = ModelFile::read(&self.model)?;
        let model = file.model()?;
        let mut exit_code = ExitCode::SUCCESS;
        let decoding = self.files.decoding()?;
        let mut sources = Vec::new();
        for path in &self.images {
            match decoding.sources(path) {
                Ok(frames) => sources.extend(frames),
                Err(error) => exit_code = Failure::from(error).report(),
            }
        }

        let mut smoother = Smoother::new();
        let mut drawn_names = HashSet::new();
        let classify = |source: &Source| covarium::predict(&model, source, &TERMINAL);
        for batch in sources.chunks(BATCH_FRAMES) {
            let answers: Vec<_> = batch.par_iter().map(classify).collect();
            for (source, answer) in batch.iter().zip(answers) {
                let answer = match answer {
                    Ok(answer) => answer.with_max_novelty(self.threshold.max_novelty()),
                    Err(error) => {
                        exit_code = Failure::from(error).report();
                        continue;
                    }
                };
                let mut line = Line::new(&model, source, &answer);
                if self.smooth {
                    line.steady = Some(smoother.update(answer.frame.label()));
                }
                if let Some(folder) = &self.draw {
                    line.drawing = Some(draw(&model, &answer, source, folder, &mut drawn_names)?);
                }
                print(&line, json)?;
            }
        }
        Ok(exit_code)
    }
}

/// Draws an answer into `folder`, and gives the drawing's path. The drawing is named after its
/// picture, with a number if an earlier picture had that name.
fn draw(
    model: &Model,
    answer: &Answer,
    source: &Source,
    folder: &Path,
    drawn_names: &mut HashSet<String>,
) -> Result<String, Error> {
    let mut stem = source.path().file_name().unwrap_or_default().to_string_lossy().into_owned();
    stem.extend(source.number().map(|number| format!("-frame-{number}")));
    let mut name = format!("{stem}.svg");
    let mut namesakes = 1;
    while !drawn_names.insert(name.to_lowercase()) {
        namesakes += 1;
        name = format!("{stem}-{namesakes}.svg");
    }
    let path = folder.join(name);
    std::fs::create_dir_all(folder)
        .map_err(|cause| Error::Io { path: folder.to_owned(), cause })?;
    covarium::draw(&model.header().view, answer, &path)?;
    Ok(path.to_string_lossy().into_owned())
}

/// The answer for a frame, or for one cell of its grid.
#[derive(Serialize)]
struct Verdict<'m> {
    label: &'m str,
    confidence: f32,
    known: bool,
    novelty: f32,
}

impl<'m> Verdict<'m> {
    fn new(prediction: &Prediction<'m>) -> Self {
        let best = prediction.best_guess();
        Self {
            label: best.label,
            confidence: best.confidence,
            known: prediction.is_known(),
            novelty: prediction.novelty(),
        }
    }
}

/// What is printed for one frame.
#[derive(Serialize)]
struct Line<'a> {
    path: Cow<'a, str>,
    /// The frame's number in a dump of several frames.
    #[serde(skip_serializing_if = "Option::is_none")]
    frame: Option<usize>,
    #[serde(skip)]
    name: String,
    #[serde(flatten)]
    verdict: Verdict<'a>,
    /// With `--smooth`, the steady label or else null.
    #[serde(skip_serializing_if = "Option::is_none")]
    steady: Option<Option<&'a str>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    cells: Vec<Vec<Verdict<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    drawing: Option<String>,
}

impl<'a> Line<'a> {
    fn new(model: &Model, source: &'a Source, answer: &Answer<'a>) -> Self {
        let rows = answer.cells.chunks(model.header().view.cells.width.into());
        Self {
            path: source.path().to_string_lossy(),
            frame: source.number(),
            name: source.to_string(),
            verdict: Verdict::new(&answer.frame),
            steady: None,
            cells: rows.map(|row| row.iter().map(Verdict::new).collect()).collect(),
            drawing: None,
        }
    }
}

impl Printed for Line<'_> {
    fn text(&self) -> String {
        let Verdict { label, confidence, known, novelty } = self.verdict;
        let path = as_field(&self.name);
        let label = as_field(label);
        let known = if known { "known" } else { "unknown" };
        let name = |label: Option<&str>| as_field(label.unwrap_or("?"));
        let mut text = format!("{path}\t{label}\t{confidence:.3}\t{known}\t{novelty:.2}");
        text.extend(self.steady.map(|steady| format!("\t{}", name(steady))));
        if !self.cells.is_empty() {
            let row = |row: &Vec<Verdict>| {
                let labels = row.iter().map(|cell| name(cell.known.then_some(cell.label)));
                Vec::from_iter(labels).join(", ")
            };
            text += &format!("\t{}", Vec::from_iter(self.cells.iter().map(row)).join(" / "));
        }
        text
    }
}

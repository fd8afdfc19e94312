//! The `inspect` command.

use std::path::PathBuf;

use covarium::cost::{Core, Cost, Pace, Timing, usual_camera};
use covarium::figures::millions;
use covarium::parse::{parse_camera, parse_clock};
use covarium::{Error, ModelFile};
use covarium_core::{Camera, Model};
use serde::Serialize;

use crate::failure::Failure;
use crate::flags::values::{named, within};
use crate::printing::{Printed, print, printable};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  covarium inspect model.cova
  covarium inspect model.cova --camera rgb565be:320x240 --clock 80MHz --fps 15
  covarium inspect model.cova --core m0 --clock 133MHz --fps 10")]
pub struct Inspect {
    /// The model's file
    model: PathBuf,
    /// The camera, such as rgb565be:320x240 [default: one of the model's size]
    #[arg(long, value_name = "FORMAT:WxH", value_parser = parse_camera)]
    camera: Option<Camera>,
    /// The processor's core, which the cycles and the pace are estimated for
    #[arg(long, default_value = "m4", value_parser = named(Core::ALL, Core::name))]
    core: Core,
    /// The processor's clock, such as 80MHz
    #[arg(long, value_name = "HZ", requires = "fps", value_parser = parse_clock)]
    clock: Option<f64>,
    /// The camera's frames a second
    #[arg(long, value_name = "N", requires = "clock", value_parser = within(0.001, 100_000.0))]
    fps: Option<f64>,
    /// The share of each frame's period in which the camera sends no rows
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0, requires = "clock", value_parser = parse_percent)]
    blanking: f64,
}

impl Inspect {
    pub fn run(&self, json: bool) -> Result<(), Failure> {
        let blanking = self.blanking / 100.0;
        let timing = self.clock.zip(self.fps).map(|(clock, frame_rate)| Timing {
            clock,
            frame_rate,
            blanking,
        });
        let file = ModelFile::read(&self.model)?;
        print(&Summary::new(&file.model()?, self.camera, self.core, timing)?, json)
    }
}

/// Parses a percentage. A bare number under 1 is refused, as it may have been meant as a share.
fn parse_percent(text: &str) -> Result<f64, String> {
    match within(0.0, 99.0)(text.trim_end_matches('%'))? {
        share if share > 0.0 && share < 1.0 && !text.ends_with('%') => {
            Err(format!("this is in per cent: write {}% or {share}%", (100.0 * share).round()))
        }
        percent => Ok(percent),
    }
}

/// A model's classes, method and costs. The fields' names are the JSON keys.
#[derive(Serialize)]
pub struct Summary<'m> {
    pub labels: Vec<&'m str>,
    width: u16,
    height: u16,
    colour: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    grid: Option<[u16; 2]>,
    /// Each enrolled class, and its number of frames.
    enrolled: Vec<(&'m str, usize)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    descriptor: Option<String>,
    features: &'static str,
    samples: usize,
    map: &'static str,
    dim: usize,
    classifier: &'static str,
    references: usize,
    #[serde(serialize_with = "core_name")]
    core: Core,
    /// For a core whose cycles are worked out from its instructions.
    #[serde(skip_serializing_if = "Option::is_none")]
    instructions: Option<u64>,
    #[serde(flatten)]
    cost: Cost,
    #[serde(skip)]
    camera: String,
    #[serde(flatten)]
    pace: Option<Pace>,
}

impl<'m> Summary<'m> {
    pub fn new(
        model: &Model<'m>,
        camera: Option<Camera>,
        core: Core,
        timing: Option<Timing>,
    ) -> Result<Self, Error> {
        let header = model.header();
        let view = header.view;
        let camera_hint =
            if camera.is_some() { "" } else { "; for the costs with another, give --camera" };
        let camera = camera.unwrap_or(usual_camera(&view));
        let cost = Cost::on(core, model, &camera)?;
        let enrolled = model.body().enrolled.classes();
        Ok(Self {
            labels: model.labels().collect(),
            width: view.size.width,
            height: view.size.height,
            colour: view.colour,
            grid: view.has_grid().then_some([view.cells.width, view.cells.height]),
            enrolled: enrolled.map(|class| (class.label, class.frames.len())).collect(),
            descriptor: model.fingerprint().map(|fingerprint| format!("{fingerprint:08x}")),
            features: view.features.name(),
            samples: view.samples.area(),
            map: header.descriptor.map.name(),
            dim: header.descriptor.dim,
            classifier: header.classifier.kind.name(),
            references: header.classifier.references,
            core,
            instructions: core
                .cycles_per_instruction()
                .map(|each| (cost.cycles as f64 / each) as u64),
            cost,
            pace: timing.map(|timing| Pace::on(core, model, &camera, timing)).transpose()?,
            camera: format!("{}:{}{camera_hint}", camera.format().name(), camera.size()),
        })
    }
}

impl Printed for Summary<'_> {
    fn text(&self) -> String {
        let Self {
            width, height, features, samples, map, dim, classifier, references, camera, ..
        } = self;
        let Cost { workspace_bytes, ram_bytes, model_bytes, flash_bytes, cargo_features, .. } =
            &self.cost;
        let labels =
            self.labels.iter().map(|label| printable(label)).collect::<Vec<_>>().join(", ");
        let cycles = cycles_text(&self.cost, self.core, self.instructions);
        let pace = self.pace.as_ref().map(pace_text).unwrap_or_default();
        let cargo_features = cargo_features.join(",");
        let colour = if self.colour { "colour" } else { "grey" };
        let grid = match self.grid {
            Some([columns, rows]) => format!(", in {columns}x{rows} cells"),
            None => String::new(),
        };
        let enrolled: String = self
            .enrolled
            .iter()
            .map(|(label, frames)| format!("\nEnrolled   {}, pictures: {frames}", printable(label)))
            .collect();
        let descriptor =
            self.descriptor.as_ref().map(|code| format!("\nDescriptor {code}")).unwrap_or_default();
        format!(
            "Classes    {labels}{enrolled}\n\
             Frame      {width}x{height}, {colour}{grid}\n\
             Method     {features} features at {samples} pixels, map {map} (D = {dim}), {classifier} with {references} references{descriptor}\n\
             Camera     {camera}\n\
             Cycles     {cycles}\n\
             Workspace  {workspace_bytes} bytes\n\
             RAM        {ram_bytes} bytes at most, with the stack\n\
             Model      {model_bytes} bytes\n\
             Flash      {flash_bytes} bytes at most, with the library on a Cortex-M4 and only these features\n\
             Features   {cargo_features}\
             {pace}"
        )
    }
}

fn core_name<S: serde::Serializer>(core: &Core, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(core.name())
}

fn cycles_text(cost: &Cost, core: Core, instructions: Option<u64>) -> String {
    let basis = instructions.map(|count| format!(", from {} instructions", millions(count)));
    let typical = format!(
        "{} a frame, estimated for the {} without wait states{}",
        millions(cost.cycles),
        core.title(),
        basis.unwrap_or_default()
    );
    match cost.exhaustive_cycles {
        None => typical,
        Some(exhaustive) => format!(
            "{typical}\n           The search varies: {} at worst in training, and never over {}",
            millions(cost.worst_cycles),
            millions(exhaustive)
        ),
    }
}

fn pace_text(pace: &Pace) -> String {
    let Pace { max_fps, buffered_rows, buffered_bytes, .. } = pace;
    let verdict = if pace.keeps_up { "keeps up" } else { "does NOT keep up" };
    let skipping = if pace.keeps_up { "" } else { ", skipping frames" };
    format!(
        "\nPace       {verdict}: {:.0}% of the processor, and {max_fps:.1} frames a second at most\n\
         Buffer     {buffered_rows} rows, or {buffered_bytes} bytes besides the RAM above{skipping}",
        100.0 * pace.load
    )
}

//! The commands' results, for people and as JSON.

use covarium::cost::{Cost, Pace, Timing, usual_camera};
use covarium::{Alternative, CrossValidation, Error, Evaluation, Peek, Recipe, Trained};
use covarium_core::{Camera, Model};
use serde::Serialize;

pub trait Report: Serialize {
    fn text(&self) -> String;
}

pub fn percent(share: impl Into<f64>) -> String {
    format!("{:.1}%", 100.0 * share.into())
}

/// A name that cannot break a line, add a column or command the terminal.
pub fn printable(name: &str) -> String {
    name.chars()
        .map(|character| {
            if character.is_control() {
                character.escape_default().to_string()
            } else {
                character.to_string()
            }
        })
        .collect()
}

#[derive(Serialize)]
pub struct Summary<'m> {
    labels: Vec<&'m str>,
    width: u16,
    height: u16,
    colour: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    grid: Option<[u16; 2]>,
    /// Each enrolled class, and its frames.
    enrolled: Vec<(&'m str, usize)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    descriptor: Option<String>,
    features: &'static str,
    samples: usize,
    map: &'static str,
    dim: usize,
    classifier: &'static str,
    references: usize,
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
        timing: Option<Timing>,
    ) -> Result<Self, Error> {
        let header = model.header();
        let view = header.view;
        let used = camera.unwrap_or(usual_camera(&view));
        Ok(Self {
            labels: model.labels().collect(),
            width: view.size.width,
            height: view.size.height,
            colour: view.colour,
            grid: view.has_grid().then_some([view.cells.width, view.cells.height]),
            enrolled: model
                .body()
                .enrolled
                .classes()
                .map(|class| (class.label, class.frames.len()))
                .collect(),
            descriptor: model.fingerprint().map(|fingerprint| format!("{fingerprint:08x}")),
            features: view.features.name(),
            samples: view.samples.area(),
            map: header.descriptor.map.name(),
            dim: header.descriptor.dim,
            classifier: header.classifier.kind.name(),
            references: header.classifier.references,
            cost: Cost::new(model, &used)?,
            pace: timing.map(|timing| Pace::new(model, &used, timing)).transpose()?,
            camera: format!(
                "{}:{}{}",
                used.format().name(),
                used.size(),
                if camera.is_some() { "" } else { "; for the costs with another, give --camera" }
            ),
        })
    }
}

impl Report for Summary<'_> {
    fn text(&self) -> String {
        let Self {
            width, height, features, samples, map, dim, classifier, references, camera, ..
        } = self;
        let Cost { workspace_bytes, ram_bytes, model_bytes, flash_bytes, cargo_features, .. } =
            &self.cost;
        let labels =
            self.labels.iter().map(|label| printable(label)).collect::<Vec<_>>().join(", ");
        let (cycles, pace) = (cycles(&self.cost), self.pace.as_ref().map(pace).unwrap_or_default());
        let cargo_features = cargo_features.join(",");
        let colour = if self.colour { "colour" } else { "grey" };
        let grid = self
            .grid
            .map(|[columns, rows]| format!(", in {columns}x{rows} cells"))
            .unwrap_or_default();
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

fn millions(cycles: u64) -> String {
    format!("{:.2} M", cycles as f64 / 1e6)
}

fn cycles(cost: &Cost) -> String {
    let typical = format!(
        "{} a frame, estimated for a Cortex-M4F without wait states",
        millions(cost.cycles)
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

fn pace(pace: &Pace) -> String {
    let Pace { max_fps, buffered_rows, buffered_bytes, .. } = pace;
    let (verdict, how) =
        if pace.keeps_up { ("keeps up", "") } else { ("does NOT keep up", ", skipping frames") };
    format!(
        "\nPace       {verdict}: {:.0}% of the processor, and {max_fps:.1} frames a second at most\n\
         Buffer     {buffered_rows} rows, or {buffered_bytes} bytes besides the RAM above{how}",
        100.0 * pace.load
    )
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

fn trade_off(tried: &[Tried]) -> String {
    let mut text = String::from(
        "Sizes tried, in quick trials that are good only for comparing them:\n   \
         D  samples    cycles     RAM    flash  accuracy\n",
    );
    for Tried { chosen, dim, samples, accuracy, cycles, ram_bytes, flash_bytes } in tried {
        let (cycles, accuracy, mark) =
            (millions(*cycles), percent(*accuracy), if *chosen { "  chosen" } else { "" });
        text += &format!(
            "{dim:4} {samples:8} {cycles:>9} {ram_bytes:7} {flash_bytes:8} {accuracy:>9}{mark}\n"
        );
    }
    if tried.len() > 1 { text + "\n" } else { String::new() }
}

#[derive(Serialize)]
pub struct Training<'m> {
    accuracy: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    uncondensed_accuracy: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cell_accuracy: Option<f32>,
    images: usize,
    tested: usize,
    bandwidth: f32,
    regulariser: f32,
    penalty: Option<f64>,
    mirrors: bool,
    trade_off: Vec<Tried>,
    #[serde(flatten)]
    summary: Summary<'m>,
}

impl<'m> Training<'m> {
    pub fn new(trained: &Trained, images: usize, summary: Summary<'m>) -> Self {
        let Trained { accuracy, tested, uncondensed_accuracy, penalty, recipe, .. } = *trained;
        let shape = |recipe: &Recipe| (recipe.dim, recipe.view.samples);
        let tried = |other: &Alternative| Tried {
            chosen: shape(&other.recipe) == shape(&recipe),
            dim: other.recipe.dim,
            samples: other.recipe.view.samples.area(),
            accuracy: other.accuracy,
            cycles: other.cost.cycles,
            ram_bytes: other.cost.ram_bytes,
            flash_bytes: other.cost.flash_bytes,
        };
        Self {
            accuracy,
            uncondensed_accuracy,
            cell_accuracy: trained.cell_accuracy,
            images,
            tested,
            bandwidth: recipe.bandwidth,
            regulariser: recipe.regulariser,
            penalty,
            mirrors: recipe.mirrors,
            trade_off: trained.trade_off.iter().map(tried).collect(),
            summary,
        }
    }
}

impl Report for Training<'_> {
    fn text(&self) -> String {
        let accuracy = match self.accuracy {
            Some(accuracy) => {
                format!("{}, cross-validated on {} pictures", percent(accuracy), self.tested)
            }
            None if self.summary.labels.len() == 1 => {
                "none to give: with one class, the answer is whether a frame is known".into()
            }
            None => "unknown: no class has two different pictures".into(),
        };
        let accuracy = accuracy
            + &self
                .cell_accuracy
                .map(|cells| format!("; {} of their cells", percent(cells)))
                .unwrap_or_default();
        let condensed = self.uncondensed_accuracy.map(|whole| {
            format!(
                "\n           The gallery was condensed to fit the flash; whole, it has {}",
                percent(whole)
            )
        });
        format!(
            "{}Accuracy   {accuracy}{}\n{}",
            trade_off(&self.trade_off),
            condensed.unwrap_or_default(),
            self.summary.text()
        )
    }
}

#[derive(Serialize)]
pub struct Peeked {
    pub sheet: String,
    #[serde(flatten)]
    pub found: Peek,
}

impl Report for Peeked {
    fn text(&self) -> String {
        let sheet = printable(&self.sheet);
        match &self.found.advice {
            Some(advice) => {
                format!("Drew {sheet}, but no format fits the dump's length. {advice}.")
            }
            None => format!(
                "Open {sheet}, and give --raw the one of these that looks right:\n  {}",
                self.found.fitting.join("\n  ")
            ),
        }
    }
}

impl Report for CrossValidation {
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

impl Report for Evaluation {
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

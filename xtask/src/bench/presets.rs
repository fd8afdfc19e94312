//! What each preset reaches and costs, beside the networks that users would otherwise run.

use std::time::Instant;

use anyhow::Result;
use covarium::{Options, Preset, Quiet, Trained, cross_validate};

use super::costs::{COST_COLUMNS, PRESETS, profile, summary, test_frames};
use super::plot::{self, Panel, Point};
use super::{Data, SEEDS, heading, percent};
use crate::checkout;
use crate::cores::Core;

const SETS: [&str; 6] = ["virus", "neu", "kth-tips", "eurosat", "beans", "cifar10"];
/// The sets that an ordinary camera could have taken.
pub(super) const CAMERA_SETS: [&str; 3] = ["neu", "kth-tips", "eurosat"];
/// The sets of the README's plot, for which several networks were measured.
const PLOTTED_SETS: [&str; 4] = ["virus", "kth-tips", "eurosat", "beans"];

/// Each network's estimated cycles, and its accuracy on the plotted sets. `docs/performance.md`
/// says how these were measured.
const NETWORKS: [(&str, f64, [Option<f64>; 4]); 4] = [
    ("ResNet-8", 35.3e6, [Some(88.7), Some(97.5), Some(89.9), Some(89.5)]),
    ("MobileNetV1", 28.8e6, [None, Some(95.0), Some(79.7), None]),
    ("MobileNetV3", MOBILENET_V3_CYCLES, [Some(80.3), None, Some(90.2), Some(83.3)]),
    ("Tiny CNN", TINY_CNN_CYCLES, [Some(71.1), None, Some(79.5), Some(84.7)]),
];
/// Neither was run on a Cortex-M4. Each is its products, at the 2.8 cycles that ResNet-8 takes for
/// one under CMSIS-NN. That flatters both.
const MOBILENET_V3_CYCLES: f64 = 2.8 * 4.6e6;
const TINY_CNN_CYCLES: f64 = 2.8 * 0.56e6;

/// The most test pictures of a set that the device is compared with the host on.
const COMPARED_FRAMES: usize = 200;

/// Trains a model for each seed, and prints their row of the table. Returns their mean accuracy and
/// the first model.
fn row(
    data: &Data,
    name: &str,
    set: &str,
    part: &str,
    options: &Options,
) -> Result<(f64, Trained)> {
    let start = Instant::now();
    let mut models = data.train_seeds(set, part, options)?;
    let seconds = start.elapsed().as_secs_f64() / SEEDS.len() as f64;
    let (accuracy, unknown) = data.test_all(set, &models)?;
    let estimate = percent(models.iter().map(|trained| trained.accuracy().unwrap_or(f64::NAN)));
    let lighting = if options.fixed_lighting { "fixed" } else { "any" };
    println!(
        "| {name} | {set} | {lighting} | {accuracy:.1} | {estimate:.1} | {unknown:.1} | {seconds:.1} s |"
    );
    Ok((accuracy, models.swap_remove(0)))
}

const COLUMNS: [&str; 7] =
    ["Preset", "Set", "Lighting", "Accuracy", "Its estimate", "Unknown", "Training"];

fn options(preset: Preset, fixed_lighting: bool) -> Options {
    Options { preset: Some(preset), fixed_lighting, ..Options::default() }
}

/// With fixed lighting. This also draws the README's plot.
pub fn fixed_lighting(data: &Data) -> Result<()> {
    crate::setup::ensure(&[Core::M4])?;
    heading(&COLUMNS);
    let mut panels = Vec::new();
    let mut cost_rows = Vec::new();
    for set in SETS {
        let mut presets = Vec::new();
        for (name, preset) in PRESETS {
            let (accuracy, trained) = row(data, name, set, "train", &options(preset, true))?;
            let frames = test_frames(data, set, &trained, None, Some(COMPARED_FRAMES))?;
            let cost = profile(&Core::M4.into(), &trained, frames)?;
            presets.push(Point { name, cycles: cost.worst_cycles as f64, accuracy });
            cost_rows.push(format!(
                "| {name} | {set} | {} | {} |",
                summary(&trained),
                cost.columns()
            ));
        }
        let Some(index) = PLOTTED_SETS.iter().position(|plotted| *plotted == set) else { continue };
        let networks = NETWORKS.iter().filter_map(|&(name, cycles, accuracies)| {
            Some(Point { name, cycles, accuracy: accuracies[index]? })
        });
        panels.push(Panel { set, presets, networks: networks.collect() });
    }
    heading(&[&["Preset", "Set", "Features, D, samples"], &COST_COLUMNS[..]].concat());
    println!("{}", cost_rows.join("\n"));
    plot::draw(&panels, &checkout::root().join("docs/accuracy-against-cycles.svg"))
}

/// With the default augmentation, which a real camera needs.
pub fn any_lighting(data: &Data) -> Result<()> {
    heading(&COLUMNS);
    for set in CAMERA_SETS.into_iter().chain(["beans"]) {
        row(data, "default", set, "train", &options(Preset::Default, false))?;
    }
    Ok(())
}

pub fn few(data: &Data) -> Result<()> {
    heading(&COLUMNS);
    for set in &SETS[..4] {
        for fixed_lighting in [true, false] {
            row(data, "default", set, "few", &options(Preset::Default, fixed_lighting))?;
        }
    }
    Ok(())
}

pub fn virus_ten_fold(data: &Data) -> Result<()> {
    let options = options(Preset::Accurate, true);
    let result = cross_validate(
        &data.load("virus", &["train", "test"], &options)?,
        &options,
        10,
        covarium::Split::Shuffled,
        &Quiet,
    )?;
    heading(&["Preset", "Virus, ten folds"]);
    println!(
        "| accurate | {:.1} ± {:.1} |",
        100.0 * result.pooled().accuracy().unwrap_or(f64::NAN),
        100.0 * result.deviation()
    );
    Ok(())
}

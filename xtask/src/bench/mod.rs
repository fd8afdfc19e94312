//! The benchmarks behind `docs/performance.md`. Each prints a Markdown table.

mod cameras;
mod clustering;
mod costs;
mod device;
mod files;
mod grid;
mod memory;
mod novelty;
mod paper;
mod peer;
mod plot;
mod presets;
mod tomorrow;

use std::path::PathBuf;

use anyhow::{Context, Result};
use covarium::{Evaluation, Folder, Options, Quiet, Trained, TrainingSet};
use covarium_core::Model;

use crate::checkout;

const SEEDS: [u64; 3] = [0, 1, 2];

/// A group of benchmarks.
#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Section {
    /// Each preset's accuracy and cost with fixed lighting, and the plot of them
    Presets,
    /// The default preset's accuracy without fixed lighting
    Lighting,
    /// Accuracy from five pictures a class
    Few,
    /// The accurate preset on Virus, over ten folds
    TenFold,
    /// What firmware gets on the later frames of real microcontroller cameras
    Tomorrow,
    /// Accuracy under a real camera's faults
    Cameras,
    /// How often a class that was left out of training is unknown, and recalled once enrolled
    Untaught,
    /// How often such a class is unknown, given ten pictures of it as unknown
    Unknown,
    /// Calibration, and frames that show nothing
    Confidence,
    /// Models of one class, trained on the host or learnt on the device
    OneClass,
    /// Cells of a grid, and small defects
    Grid,
    /// Cycles, RAM and flash of a 96x96 colour model, by build, camera and core
    Device,
    /// AIRM galleries, whole and condensed
    Gallery,
    /// Training and search beside numpy, scikit-learn and pyRiemann
    Peer,
    /// Clustering beside scikit-learn, faiss and tslearn; this takes about 20 minutes
    Clustering,
    /// Clustering millions of rows
    Millions,
    /// Sorting unlabelled pictures
    Captures,
    /// Every variant of every picture format, beside Pillow
    Formats,
    /// Training on 500 photographs of twelve megapixels
    Photographs,
    /// The Virus column of the paper's Table 1
    Virus,
    /// The paper's other two experiments, on stand-ins; this takes long
    StandIns,
}

/// Runs the sections. If none is named, it runs all but the paper's experiments.
pub fn run(sections: &[Section]) -> Result<()> {
    let data = Data(
        std::env::var_os("COVARIUM_DATA")
            .context("set COVARIUM_DATA to the folder of data sets; see docs/performance.md")?
            .into(),
    );
    let usual = [
        Section::Presets,
        Section::Lighting,
        Section::Few,
        Section::TenFold,
        Section::Tomorrow,
        Section::Cameras,
        Section::Untaught,
        Section::Unknown,
        Section::Confidence,
        Section::OneClass,
        Section::Grid,
        Section::Device,
        Section::Gallery,
        Section::Peer,
        Section::Clustering,
        Section::Millions,
        Section::Captures,
        Section::Formats,
        Section::Photographs,
    ];
    for section in if sections.is_empty() { &usual } else { sections } {
        match section {
            Section::Presets => presets::fixed_lighting(&data),
            Section::Lighting => presets::any_lighting(&data),
            Section::Few => presets::few(&data),
            Section::TenFold => presets::virus_ten_fold(&data),
            Section::Tomorrow => tomorrow::run(&data),
            Section::Cameras => cameras::run(&data),
            Section::Untaught => novelty::untaught(&data),
            Section::Unknown => novelty::given_unknown(&data),
            Section::Confidence => novelty::confidence(&data),
            Section::OneClass => novelty::one_class(&data),
            Section::Grid => grid::run(&data),
            Section::Device => device::costs(&data),
            Section::Gallery => device::galleries(&data),
            Section::Peer => peer::run(&data),
            Section::Clustering => clustering::beside_peers(&data),
            Section::Millions => clustering::millions(),
            Section::Captures => clustering::captures(&data),
            Section::Formats => files::formats(&data),
            Section::Photographs => files::photographs(&data),
            Section::Virus => paper::virus(&data),
            Section::StandIns => paper::stand_ins(&data),
        }?;
    }
    Ok(())
}

/// The folder of data sets, laid out as `SET/PART/CLASS/PICTURE`. A part is `train`, for example.
struct Data(PathBuf);

impl Data {
    fn folder(&self, set: &str, parts: &[&str]) -> Result<Folder> {
        let roots = Vec::from_iter(parts.iter().map(|part| self.0.join(set).join(part)));
        Ok(Folder::open(&roots, "")?)
    }

    fn load(&self, set: &str, parts: &[&str], options: &Options) -> Result<TrainingSet> {
        Ok(TrainingSet::load(&self.folder(set, parts)?, options, &Quiet)?)
    }

    fn train(&self, set: &str, part: &str, options: &Options) -> Result<Trained> {
        Ok(covarium::train(&self.load(set, &[part], options)?, options, &Quiet)?)
    }

    fn test(&self, set: &str, trained: &Trained) -> Result<Evaluation> {
        let model = Model::load(&trained.bytes)?;
        Ok(covarium::evaluate(&model, &self.folder(set, &["test"])?, 1.0, &Quiet)?)
    }

    /// A model for each seed.
    fn train_seeds(&self, set: &str, part: &str, options: &Options) -> Result<Vec<Trained>> {
        SEEDS
            .into_iter()
            .map(|seed| self.train(set, part, &Options { seed, ..options.clone() }))
            .collect()
    }

    /// The models' mean accuracy and unknown rate on `test`, in per cent.
    fn test_all(&self, set: &str, models: &[Trained]) -> Result<(f64, f64)> {
        let tests =
            models.iter().map(|trained| self.test(set, trained)).collect::<Result<Vec<_>>>()?;
        Ok((
            percent(tests.iter().map(|test| test.accuracy().unwrap_or(f64::NAN))),
            percent(tests.iter().map(|test| test.unknown_rate().unwrap_or(f64::NAN))),
        ))
    }
}

/// Builds the optimised `covarium` program, and returns its path.
fn command() -> Result<PathBuf> {
    let shell = checkout::shell("")?;
    // Naming xtask too gives the dependencies the same features, so they are not built again.
    xshell::cmd!(shell, "cargo build --quiet --release --package covarium --package xtask")
        .quiet()
        .run()?;
    Ok(checkout::root().join("target/release/covarium"))
}

/// The mean of some shares, in per cent.
fn percent(shares: impl ExactSizeIterator<Item = f64>) -> f64 {
    100.0 / shares.len() as f64 * shares.sum::<f64>()
}

/// The area under the ROC curve: the chance that a positive's score is above a negative's, with
/// ties counting half. Each score comes with whether it is a positive's.
fn auroc(scores: impl Iterator<Item = (f32, bool)>) -> f64 {
    let (positives, negatives): (Vec<_>, Vec<_>) =
        scores.partition(|(_, is_positive)| *is_positive);
    let signs = |score: f32| {
        negatives.iter().map(move |(other, _)| f64::from(score.total_cmp(other) as i8))
    };
    let wins_less_losses: f64 = positives.iter().flat_map(|&(score, _)| signs(score)).sum();
    0.5 + 0.5 * wins_less_losses / (positives.len() * negatives.len()) as f64
}

/// Prints the head of a Markdown table.
fn heading(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

//! Measuring a trained model on the Cortex-M4, for the tables that have columns of costs.

use anyhow::{Context, Result, ensure};
use covarium::cost::Cost;
use covarium::{Preset, Trained};
use covarium_core::classifier::ClassifierKind;
use covarium_core::{Camera, Model};

use super::Data;
use crate::emulator::{Measurement, measure};
use crate::firmware::Build;
use crate::frames::{Frames, at_most};

pub const PRESETS: [(&str, Preset); 3] =
    [("fast", Preset::Fast), ("default", Preset::Default), ("accurate", Preset::Accurate)];
/// The most frames that are traced for cycles. All are run for instructions and mismatches.
pub const TRACED_FRAMES: usize = 40;
/// The headings of [`Profiled::columns`].
pub const COST_COLUMNS: [&str; 5] = ["Worst cycles", "As printed", "RAM", "Flash", "Mismatches"];

/// Up to `limit` of a set's test pictures, as frames of `camera` or else of the usual camera.
pub fn test_frames(
    data: &Data,
    set: &str,
    trained: &Trained,
    camera: Option<Camera>,
    limit: Option<usize>,
) -> Result<Frames> {
    let pictures = at_most(limit.unwrap_or(usize::MAX), &data.folder(set, &["test"])?.pictures);
    let sources = Vec::from_iter(pictures.into_iter().map(|picture| picture.source));
    Frames::capture(&sources, &trained.recipe.architecture.view, camera)
}

/// What a model costs on the Cortex-M4.
pub struct Profiled {
    all_frames: Measurement,
    pub mean_cycles: u64,
    pub worst_cycles: u64,
    /// The trainer's own estimate.
    pub printed: Cost,
}

/// Runs every frame. Traces the one with the most instructions and, for a gallery, an even sample.
pub fn profile(build: &Build, trained: &Trained, frames: Frames) -> Result<Profiled> {
    let model = Model::load(&trained.bytes)?;
    let all_frames = measure(build, &trained.bytes, &frames, 0, false)?;
    let mismatches = all_frames.mismatches;
    ensure!(mismatches == 0, "the device and the host disagree on {mismatches} frames");
    let trace = |chosen: Vec<Vec<u8>>| {
        let chosen = Frames { frames: chosen, ..frames };
        measure(build, &trained.bytes, &chosen, 0, true)?.profile.context("no frame was traced")
    };
    let worst_cycles = trace(vec![frames.frames[all_frames.worst_frame].clone()])?.cycles;
    let mean_cycles = match model.header().classifier.kind {
        ClassifierKind::Cdl => worst_cycles,
        ClassifierKind::AirmNearest => trace(at_most(TRACED_FRAMES, &frames.frames))?.mean_cycles,
    };
    let printed = Cost::new(&model, &frames.camera)?;
    Ok(Profiled { all_frames, mean_cycles, worst_cycles, printed })
}

impl Profiled {
    /// The part of a table's row that goes under [`COST_COLUMNS`].
    pub fn columns(&self) -> String {
        let actual = millions(self.worst_cycles);
        let printed = millions(self.printed.worst_cycles);
        let Measurement { ram_bytes, flash_bytes, mismatches, frames, .. } = self.all_frames;
        format!("{actual} | {printed} | {ram_bytes} | {flash_bytes} | {mismatches} of {frames}")
    }
}

pub fn millions(count: u64) -> String {
    format!("{:.2} M", count as f64 / 1e6)
}

/// A model's features, its dimension D and its number of samples.
pub fn summary(trained: &Trained) -> String {
    let architecture = &trained.recipe.architecture;
    let view = architecture.view;
    format!("{}, {}, {}", view.features.name(), architecture.descriptor.dim, view.samples.area())
}

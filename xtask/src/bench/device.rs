//! Costs under QEMU.

use anyhow::{Context, Result, ensure};
use covarium::cost::Cost;
use covarium::parse::parse_camera;
use covarium::research::Observations;
use covarium::{Options, Preset, Trained};
use covarium_core::classifier::{Classifier, ClassifierKind, Gallery};
use covarium_core::features::FeatureSet;
use covarium_core::spd::Matrix;
use covarium_core::{Camera, Model, Size};
use rayon::prelude::*;

use super::presets::{PRESETS, method};
use super::{Data, heading};
use crate::cores::Core;
use crate::emulator::{Device, Measurement, measure};
use crate::firmware::Build;
use crate::frames::{Frames, spread};

/// Frames that are traced for cycles. All are run for instructions and mismatches.
const TRACED: usize = 40;

pub(super) fn frames(
    data: &Data,
    set: &str,
    trained: &Trained,
    sensor: Option<Camera>,
    limit: Option<usize>,
) -> Result<Frames> {
    let pictures: Vec<_> = spread(&data.folder(set, &["test"])?.pictures, limit)
        .into_iter()
        .map(|picture| picture.source)
        .collect();
    Frames::capture(&pictures, &trained.recipe.architecture.view, sensor)
}

/// What a model costs on the M4.
pub(super) struct Profiled {
    all: Measurement,
    mean_cycles: u64,
    pub worst_cycles: u64,
    printed: Cost,
}

/// Runs every frame, and traces an even sample and the one with the most instructions.
pub(super) fn profile(build: &Build, trained: &Trained, frames: Frames) -> Result<Profiled> {
    let all = measure(build, &trained.bytes, &frames, 0, false)?;
    ensure!(all.mismatches == 0, "the device and the host disagree on {} frames", all.mismatches);
    let trace = |chosen: Vec<Vec<u8>>| {
        measure(build, &trained.bytes, &Frames { frames: chosen, ..frames }, 0, true)?
            .profile
            .context("no profile")
    };
    let worst_cycles = trace(vec![frames.frames[all.worst_frame].clone()])?.cycles;
    let mean_cycles = match Model::load(&trained.bytes)?.header().classifier.kind {
        ClassifierKind::Cdl => worst_cycles,
        ClassifierKind::AirmNearest => trace(spread(&frames.frames, Some(TRACED)))?.mean_cycles,
    };
    let printed = Cost::new(&Model::load(&trained.bytes)?, &frames.camera)?;
    Ok(Profiled { all, mean_cycles, worst_cycles, printed })
}

pub(super) const COST_COLUMNS: [&str; 5] =
    ["Worst cycles", "As printed", "RAM", "Flash", "Mismatches"];

pub(super) fn cost_cells(Profiled { all, worst_cycles, printed, .. }: &Profiled) -> String {
    let (actual, printed) = (millions(*worst_cycles), millions(printed.worst_cycles));
    let Measurement { ram_bytes, flash_bytes, mismatches, frames, .. } = all;
    format!("{actual} | {printed} | {ram_bytes} | {flash_bytes} | {mismatches} of {frames}")
}

fn millions(count: u64) -> String {
    format!("{:.2} M", count as f64 / 1e6)
}

pub fn costs(data: &Data) -> Result<()> {
    crate::setup::ensure(&Core::ALL)?;
    let (m4, mut models) = (Build::from(Core::M4), Vec::new());
    let row = |name: &str, build: &Build, trained: &Trained, camera| -> Result<()> {
        let frames = frames(data, "eurosat", trained, camera, Some(TRACED))?;
        println!("| {name} | {} |", cost_cells(&profile(build, trained, frames)?));
        Ok(())
    };
    heading(&[&["Model, build and camera"], &COST_COLUMNS[..]].concat());
    for (name, preset) in PRESETS {
        let size = Some(Size::new(96, 96));
        let options =
            Options { preset: Some(preset), size, fixed_lighting: true, ..Options::default() };
        let trained = data.train("eurosat", "train", &options)?;
        row(&format!("{name} ({})", method(&trained)), &m4, &trained, None)?;
        models.push(trained);
    }
    let default = &models[1];
    row("default, whole library", &Build { whole_library: true, ..m4.clone() }, default, None)?;
    row("default, `opt-level = 3`", &Build { opt_level: "3".into(), ..m4.clone() }, default, None)?;
    row(
        "default, `opt-level = \"z\"`",
        &Build { opt_level: "z".into(), ..m4.clone() },
        default,
        None,
    )?;
    for camera in [
        "rgb565be:160x120",
        "rgb565be:320x240",
        "rgb565be:640x480",
        "yuyv:320x240",
        "bayer8-rggb:320x240",
        "bayer16le-rggb:320x240",
    ] {
        row(&format!("default, {camera}"), &m4, default, parse_camera(camera).ok())?;
    }

    smallest(data)?;
    heading(&["Core", "fast", "default", "Mismatches"]);
    for core in Core::ALL {
        let run = |trained: &Trained| {
            measure(
                &core.into(),
                &trained.bytes,
                &frames(data, "eurosat", trained, None, Some(TRACED))?,
                0,
                false,
            )
        };
        let (fast, default) = (run(&models[0])?, run(default)?);
        let (mismatches, frames) =
            (fast.mismatches + default.mismatches, fast.frames + default.frames);
        println!(
            "| {core:?} | {} | {} | {mismatches} of {frames} |",
            millions(fast.instructions),
            millions(default.instructions)
        );
    }
    Ok(())
}

/// The `minimal` firmware for a grey `fast` model.
fn smallest(data: &Data) -> Result<()> {
    let options = Options {
        preset: Some(Preset::Fast),
        features: Some(FeatureSet::Fine),
        fixed_lighting: true,
        ..Options::default()
    };
    let trained = data.train("neu", "train", &options)?;
    let frames = frames(data, "neu", &trained, None, Some(1))?;
    heading(&["Smallest build", "The library's code", "All code", "With tables", "Cycles"]);
    for opt_level in ["z", "s"] {
        let build = Build { opt_level: opt_level.into(), ..Core::M4.into() };
        let device = Device::new(&build, "minimal", &trained.bytes, &frames, 0)?;
        let (image, cycles) =
            (device.image(), profile(&build, &trained, frames.clone())?.worst_cycles);
        println!(
            "| `opt-level = \"{opt_level}\"` | {} | {} | {} | {} |",
            image.own_code(),
            image.code,
            image.flash,
            millions(cycles)
        );
    }
    Ok(())
}

pub fn galleries(data: &Data) -> Result<()> {
    crate::setup::ensure(&[Core::M4])?;
    heading(
        &[
            &["Gallery", "Accuracy", "Distances a query", "Mean cycles", "As printed"],
            &COST_COLUMNS[..],
        ]
        .concat(),
    );
    for (set, dim, flash) in [
        ("virus", Some(24), None),
        ("kth-tips", None, None),
        ("neu", None, Some(64 * 1024)),
        ("kth-tips", None, Some(64 * 1024)),
    ] {
        let models = data.train_seeds(
            set,
            "train",
            &Options {
                classifier: Some(ClassifierKind::AirmNearest),
                dim,
                flash,
                ..Options::default()
            },
        )?;
        let (trained, header) = (&models[0], *Model::load(&models[0].bytes)?.header());
        let (visits, unlike) = check_pruning(data, set, trained)?;
        ensure!(
            unlike == 0,
            "the pruned search missed the nearest entry for {unlike} frames of {set}"
        );
        let cost = profile(&Core::M4.into(), trained, frames(data, set, trained, None, None)?)?;
        println!(
            "| {set}, {} entries, D = {} | {:.1} | {:.1}, at most {} | {} | {} | {} |",
            header.classifier.references,
            header.descriptor.dim,
            data.test_all(set, &models)?.0,
            visits.iter().sum::<usize>() as f64 / visits.len() as f64,
            visits.iter().max().unwrap_or(&0),
            millions(cost.mean_cycles),
            millions(cost.printed.cycles),
            cost_cells(&cost),
        );
    }
    Ok(())
}

/// The matrices of a part's frames under a model.
pub(super) fn matrices(data: &Data, set: &str, part: &str, model: &Model) -> Result<Vec<Vec<f32>>> {
    let view = model.header().view;
    let frames =
        data.load(set, &[part], &Options { size: Some(view.size), ..Options::default() })?;
    frames
        .frames()
        .map(|(frame, _)| Ok(Observations::new(&view, frame).describe(model.body().descriptor, 0)?))
        .collect()
}

pub(super) fn gallery<'m>(model: &Model<'m>) -> Result<Gallery<'m>> {
    match model.body().classifier {
        Classifier::AirmNearest(gallery) => Ok(gallery),
        Classifier::Cdl(_) => anyhow::bail!("the model has no gallery"),
    }
}

/// The AIRM distances that each test frame took, and the frames for which trying all finds another
/// entry.
fn check_pruning(data: &Data, set: &str, trained: &Trained) -> Result<(Vec<usize>, usize)> {
    let model = Model::load(&trained.bytes)?;
    let gallery = gallery(&model)?;
    let search = |mut values: Vec<f32>| {
        let mut matrix = Matrix::new(&mut values);
        let mut memory = vec![0; Gallery::words(matrix.order(), gallery.entries())];
        let mut query = gallery.query(&mut matrix, &mut memory);
        let exhaustive = (0..gallery.entries())
            .map(|entry| (query.distance(entry), entry))
            .min_by(|a, b| a.0.total_cmp(&b.0))?;
        query.nearest().map(|nearest| (nearest.visited, nearest.entry != exhaustive.1))
    };
    let searches: Vec<_> =
        matrices(data, set, "test", &model)?.into_par_iter().filter_map(search).collect();
    Ok((
        searches.iter().map(|search| search.0).collect(),
        searches.iter().filter(|search| search.1).count(),
    ))
}

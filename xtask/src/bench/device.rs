//! Costs under QEMU.

use anyhow::{Result, ensure};
use covarium::parse::parse_camera;
use covarium::research::Observations;
use covarium::{Options, Preset, Trained};
use covarium_core::classifier::{Classifier, ClassifierKind, Gallery};
use covarium_core::features::FeatureSet;
use covarium_core::spd::Matrix;
use covarium_core::{Model, Size};
use rayon::prelude::*;

use super::costs::{COST_COLUMNS, PRESETS, TRACED_FRAMES, millions, profile, summary, test_frames};
use super::{Data, heading};
use crate::cores::Core;
use crate::emulator::{Device, measure};
use crate::firmware::Build;

pub fn costs(data: &Data) -> Result<()> {
    crate::setup::ensure(&Core::ALL)?;
    let m4 = Build::from(Core::M4);
    let row = |name: &str, build: &Build, trained: &Trained, camera| -> Result<()> {
        let frames = test_frames(data, "eurosat", trained, camera, Some(TRACED_FRAMES))?;
        println!("| {name} | {} |", profile(build, trained, frames)?.columns());
        Ok(())
    };
    heading(&[&["Model, build and camera"], &COST_COLUMNS[..]].concat());
    let mut models = Vec::new();
    for (name, preset) in PRESETS {
        let size = Some(Size::new(96, 96));
        let options =
            Options { preset: Some(preset), size, fixed_lighting: true, ..Options::default() };
        let trained = data.train("eurosat", "train", &options)?;
        row(&format!("{name} ({})", summary(&trained)), &m4, &trained, None)?;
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
    for camera in ["rgb565be:320x240", "bayer8-rggb:320x240"] {
        row(&format!("default, {camera}"), &m4, default, parse_camera(camera).ok())?;
    }

    sensors(data)?;
    smallest(data)?;
    heading(&["Core", "fast", "default", "Mismatches"]);
    for core in Core::ALL {
        let run = |trained: &Trained| {
            let frames = test_frames(data, "eurosat", trained, None, Some(TRACED_FRAMES))?;
            measure(&core.into(), &trained.bytes, &frames, 0, false)
        };
        let fast = run(&models[0])?;
        let default = run(default)?;
        let mismatches = fast.mismatches + default.mismatches;
        let frames = fast.frames + default.frames;
        println!(
            "| {core:?} | {} | {} | {mismatches} of {frames} |",
            millions(fast.instructions),
            millions(default.instructions)
        );
    }
    Ok(())
}

/// Default models that were trained for their cameras.
fn sensors(data: &Data) -> Result<()> {
    const SET: &str = "cameras/openmv-rubbish";
    heading(&[&["Trained for"], &COST_COLUMNS[..]].concat());
    for typed in ["rgb565be:320x240", "yuyv:320x240", "bayer8-rggb:320x240", "rgb565be:640x480"] {
        let camera = parse_camera(typed).ok();
        let trained = data.train(SET, "train", &Options { camera, ..Options::default() })?;
        let frames = test_frames(data, SET, &trained, camera, Some(TRACED_FRAMES))?;
        let cost = profile(&Core::M4.into(), &trained, frames)?;
        println!("| {typed} ({}) | {} |", summary(&trained), cost.columns());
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
    let frames = test_frames(data, "neu", &trained, None, Some(1))?;
    heading(&["Smallest build", "The library's code", "All code", "With tables", "Cycles"]);
    for opt_level in ["z", "s"] {
        let build = Build { opt_level: opt_level.into(), ..Core::M4.into() };
        let device = Device::new(&build, "minimal", &trained.bytes, &frames, 0)?;
        let image = device.image();
        let cycles = profile(&build, &trained, frames.clone())?.worst_cycles;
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
        let classifier = Some(ClassifierKind::AirmNearest);
        let options = Options { classifier, dim, flash, ..Options::default() };
        let models = data.train_seeds(set, "train", &options)?;
        let trained = &models[0];
        let header = *Model::load(&trained.bytes)?.header();
        let (distances, misses) = check_pruning(data, set, trained)?;
        ensure!(
            misses == 0,
            "the pruned search missed the nearest entry for {misses} frames of {set}"
        );
        let cost =
            profile(&Core::M4.into(), trained, test_frames(data, set, trained, None, None)?)?;
        println!(
            "| {set}, {} entries, D = {} | {:.1} | {:.1}, at most {} | {} | {} | {} |",
            header.classifier.references,
            header.descriptor.dim,
            data.test_all(set, &models)?.0,
            distances.iter().sum::<usize>() as f64 / distances.len() as f64,
            distances.iter().max().unwrap_or(&0),
            millions(cost.mean_cycles),
            millions(cost.printed.cycles),
            cost.columns(),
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

/// The AIRM distances that each test frame's search took, and the number of frames for which an
/// exhaustive search finds another entry.
fn check_pruning(data: &Data, set: &str, trained: &Trained) -> Result<(Vec<usize>, usize)> {
    let model = Model::load(&trained.bytes)?;
    let gallery = gallery(&model)?;
    let search = |mut values: Vec<f32>| {
        let mut matrix = Matrix::new(&mut values);
        let mut buffer = vec![0; Gallery::words(matrix.order(), gallery.entries())];
        let mut query = gallery.query(&mut matrix, &mut buffer);
        let (_, best_entry) = (0..gallery.entries())
            .map(|entry| (query.distance(entry), entry))
            .min_by(|a, b| a.0.total_cmp(&b.0))?;
        query.nearest().map(|nearest| (nearest.visited, nearest.entry != best_entry))
    };
    let searches: Vec<_> =
        matrices(data, set, "test", &model)?.into_par_iter().filter_map(search).collect();
    let distances = searches.iter().map(|&(visited, _)| visited).collect();
    let misses = searches.iter().filter(|&&(_, is_miss)| is_miss).count();
    Ok((distances, misses))
}

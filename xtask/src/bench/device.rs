//! Costs under QEMU.

use anyhow::{Context, Result, ensure};
use covarium::stages::Observations;
use covarium::{Options, Trained};
use covarium_core::classifier::{Classifier, ClassifierKind, Gallery};
use covarium_core::spd::Matrix;
use covarium_core::{Camera, Model, PixelFormat, Size};
use rayon::prelude::*;

use super::{Data, heading};
use crate::cores::Core;
use crate::emulator::{Measurement, measure};
use crate::firmware::Build;
use crate::frames::{Frames, spread};

/// Frames that are traced for cycles. All are run for instructions and mismatches.
const TRACED: usize = 40;

fn frames(
    data: &Data,
    set: &str,
    trained: &Trained,
    sensor: Option<Camera>,
    limit: Option<usize>,
) -> Result<Frames> {
    let pictures: Vec<_> = spread(&data.folder(set, &["test"])?.pictures, limit)
        .into_iter()
        .map(|(path, _)| path)
        .collect();
    Frames::capture(&pictures, &trained.recipe.view, sensor)
}

/// Runs every frame, and traces an even sample and the one with the most instructions.
fn on_m4(build: &Build, trained: &Trained, frames: Frames) -> Result<String> {
    let all = measure(build, &trained.bytes, &frames, 0, false)?;
    ensure!(all.mismatches == 0, "the device and the host disagree on {} frames", all.mismatches);
    let trace = |chosen: Vec<Vec<u8>>| {
        measure(build, &trained.bytes, &Frames { frames: chosen, ..frames }, 0, true)?
            .profile
            .context("no profile")
    };
    let (mean, worst) = (
        trace(spread(&frames.frames, Some(TRACED)))?.mean_cycles,
        trace(vec![frames.frames[all.worst_frame].clone()])?.cycles,
    );
    let cells = format!(
        "{} | {} | {} | {} | {} of {}",
        millions(mean),
        millions(worst),
        all.ram_bytes,
        all.flash_bytes,
        all.mismatches,
        all.frames
    );
    Ok(cells)
}

const COST_COLUMNS: [&str; 5] = ["Mean cycles", "Worst cycles", "RAM", "Flash", "Mismatches"];

fn millions(count: u64) -> String {
    format!("{:.2} M", count as f64 / 1e6)
}

pub fn costs(data: &Data) -> Result<()> {
    crate::setup::ensure(&Core::ALL)?;
    let m4 = Build::from(Core::M4);
    heading(&[&["Model and camera"], &COST_COLUMNS[..]].concat());
    for set in ["virus", "neu", "kth-tips", "eurosat"] {
        let trained = data.train(set, "train", &Options::default())?;
        let (frames, view) = (frames(data, set, &trained, None, None)?, trained.recipe.view);
        println!(
            "| {set}, {} {} | {} |",
            view.size,
            if view.colour { "RGB565" } else { "grey" },
            on_m4(&m4, &trained, frames)?
        );
    }

    let trained = data.train(
        "eurosat",
        "train",
        &Options { size: Some(Size::new(96, 96)), ..Options::default() },
    )?;
    for (name, build, sensor, limit) in [
        ("eurosat, 96x96 RGB565", m4.clone(), None, None),
        (
            "the same, whole library",
            Build { whole_library: true, ..m4.clone() },
            None,
            Some(TRACED),
        ),
        (
            "the same, `opt-level = 3`",
            Build { opt_level: "3".into(), ..m4.clone() },
            None,
            Some(TRACED),
        ),
        (
            "the same, 320x240 sensor",
            m4.clone(),
            Some(Camera::new(PixelFormat::Rgb565Be, 320, 240)),
            Some(TRACED),
        ),
    ] {
        println!(
            "| {name} | {} |",
            on_m4(&build, &trained, frames(data, "eurosat", &trained, sensor, limit)?)?
        );
    }

    heading(&["Core", "Instructions", "Mismatches"]);
    let frames = frames(data, "eurosat", &trained, None, Some(TRACED))?;
    for core in Core::ALL {
        let Measurement { instructions, mismatches, frames, .. } =
            measure(&core.into(), &trained.bytes, &frames, 0, false)?;
        println!("| {core:?} | {} | {mismatches} of {frames} |", millions(instructions));
    }
    Ok(())
}

pub fn galleries(data: &Data) -> Result<()> {
    crate::setup::ensure(&[Core::M4])?;
    heading(&[&["Gallery", "Accuracy", "Distances a query"], &COST_COLUMNS[..]].concat());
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
        println!(
            "| {set}, {} entries, D = {} | {:.1} | {:.1}, at most {} | {} |",
            header.classifier.references,
            header.descriptor.dim,
            data.test_all(set, &models)?.0,
            visits.iter().sum::<usize>() as f64 / visits.len() as f64,
            visits.iter().max().unwrap_or(&0),
            on_m4(&Core::M4.into(), trained, frames(data, set, trained, None, None)?)?,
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
        .map(|(frame, _)| Ok(Observations::new(&view, frame).describe(model.body().descriptor)?))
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

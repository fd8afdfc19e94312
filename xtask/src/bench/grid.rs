//! Saying where: the cells of a grid, and small defects.

use anyhow::{Context, Result};
use covarium::research::one_against_rest;
use covarium::{Options, Preset, Quiet, classify_frame};
use covarium_core::{Model, Size};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::device::{COST_COLUMNS, cost_cells, frames, profile};
use super::presets::method;
use super::{Data, auroc, heading, percent};
use crate::cores::Core;

const SIDE: usize = 96;
const CELLS: usize = 4;
const MOSAICS: usize = 400;
const DEFECT_SIDES: [usize; 7] = [0, 2, 4, 8, 16, 24, 48];

fn with_grid() -> Options {
    Options { grid: Some(Size::new(CELLS as u16, CELLS as u16)), ..Options::default() }
}

pub fn run(data: &Data) -> Result<()> {
    crate::setup::ensure(&[Core::M4])?;
    mosaics(data)?;
    magnetic_tile(data)?;
    defect_sizes()
}

/// Frames whose parts come from different test pictures.
fn mosaics(data: &Data) -> Result<()> {
    let (models, test) = (
        data.train_seeds("kth-tips", "train", &with_grid())?,
        data.load("kth-tips", &["test"], &with_grid())?,
    );
    let (pictures, mut rng) = (Vec::from_iter(test.frames()), ChaCha8Rng::seed_from_u64(0));
    heading(&["Pictures in a frame", "Cells right", "Cells unknown"]);
    for parts in [1, 2, CELLS] {
        let (mut right, mut unknown) = (Vec::new(), Vec::new());
        for trained in &models {
            let model = Model::load(&trained.bytes)?;
            for _ in 0..MOSAICS {
                let chosen: Vec<_> = pictures.sample(&mut rng, parts * parts).collect();
                let source = |at: usize, side: usize| {
                    chosen[at / side * parts / side * parts + at % side * parts / side]
                };
                let frame: Vec<_> = (0..SIDE * SIDE).map(|at| source(at, SIDE).0[at]).collect();
                for (at, cell) in classify_frame(&model, &frame)?.cells.iter().enumerate() {
                    right.push(f64::from(cell.best_guess().class == source(at, CELLS).1));
                    unknown.push(f64::from(!cell.is_known()));
                }
            }
        }
        println!(
            "| {} | {:.1} | {:.1} |",
            parts * parts,
            percent(right.into_iter()),
            percent(unknown.into_iter())
        );
    }

    heading(&[&["4x4 grid"], &COST_COLUMNS[..]].concat());
    let in_colour =
        data.train("eurosat", "train", &Options { size: Some(test.size), ..with_grid() })?;
    for (set, trained) in [("kth-tips", &models[0]), ("eurosat", &in_colour)] {
        let cost = profile(&Core::M4.into(), trained, frames(data, set, trained, None, Some(40))?)?;
        println!("| {set} at 96x96 ({}) | {} |", method(trained), cost_cells(&cost));
    }
    Ok(())
}

/// Defective against `free`, by the confidence that a frame is `free`.
fn magnetic_tile(data: &Data) -> Result<()> {
    heading(&["magnetic-tile, `accurate`", "AUROC"]);
    let test = data.folder("magnetic-tile", &["test"])?;
    let free =
        test.labels.iter().position(|label| label == "free").context("no class is named free")?;
    let accurate = |options| Options { preset: Some(Preset::Accurate), ..options };
    for (name, options) in
        [("Whole frame", accurate(Options::default())), ("4x4 grid", accurate(with_grid()))]
    {
        let set =
            one_against_rest(data.load("magnetic-tile", &["train"], &options)?, free, "defective");
        let mut areas = Vec::new();
        for seed in super::SEEDS {
            let trained = covarium::train(&set, &Options { seed, ..options.clone() }, &Quiet)?;
            let (model, mut scored) = (Model::load(&trained.bytes)?, Vec::new());
            for covarium::LabelledSource { source, class, .. } in &test.pictures {
                let answer = covarium::predict(&model, source, &Quiet)?.frame;
                let defective =
                    answer.guesses().find(|guess| guess.label == "defective").unwrap_or_default();
                scored.push((defective.confidence, *class != free));
            }
            areas.push(auroc(scored.into_iter()));
        }
        println!("| {name} | {:.3} |", percent(areas.into_iter()) / 100.0);
    }
    Ok(())
}

/// Each class of the sample pictures is the only one in turn, and gets a square of another, or a
/// white one.
fn defect_sizes() -> Result<()> {
    let sample = Data(crate::root().join("data"));
    let [train, test] = ["train", "test"].map(|part| sample.load("sample", &[part], &with_grid()));
    let (train, test, mut rng) = (train?, test?, ChaCha8Rng::seed_from_u64(0));
    let mut unknown = DEFECT_SIDES.map(|_| [Vec::new(), Vec::new()]);
    for normal in 0..train.labels.len() {
        let trained = covarium::train(
            &train.of_classes(&[normal]),
            &Options { fixed_lighting: true, ..with_grid() },
            &Quiet,
        )?;
        let model = Model::load(&trained.bytes)?;
        let (own, others): (Vec<_>, Vec<_>) =
            test.frames().partition(|(_, class)| *class == normal);
        for (frame, (size, side)) in own.iter().flat_map(|(frame, _)| {
            DEFECT_SIDES.into_iter().enumerate().map(move |size| (frame, size))
        }) {
            let (other, _) = others.choose(&mut rng).context("there is one class")?;
            let [left, top] = [(); 2].map(|()| rng.random_range(0..=SIDE - side));
            for (source, unknown) in
                [*other, &[u8::MAX; SIDE * SIDE][..]].into_iter().zip(&mut unknown[size])
            {
                let mut frame = frame.to_vec();
                for start in (top..top + side).map(|y| y * SIDE + left) {
                    frame[start..start + side].copy_from_slice(&source[start..start + side]);
                }
                unknown.push(f64::from(!classify_frame(&model, &frame)?.frame.is_known()));
            }
        }
    }
    heading(&["Side of the square, pixels", "Another material", "White"]);
    for (side, unknown) in DEFECT_SIDES.into_iter().zip(unknown) {
        let [material, white] = unknown.map(|unknown| percent(unknown.into_iter()));
        println!("| {side} | {material:.0} | {white:.0} |");
    }
    Ok(())
}

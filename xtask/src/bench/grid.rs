//! Locating things in a frame: the cells of a grid, and small defects.

use anyhow::{Context, Result};
use covarium::research::one_against_rest;
use covarium::{Options, Preset, Quiet, classify_frame};
use covarium_core::{Model, Size};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::costs::{COST_COLUMNS, TRACED_FRAMES, profile, summary, test_frames};
use super::{Data, auroc, heading, percent};
use crate::checkout;
use crate::cores::Core;

const SIDE: usize = 96;
const GRID_SIDE: usize = 4;
const MOSAICS: usize = 400;
const DEFECT_SIDES: [usize; 7] = [0, 2, 4, 8, 16, 24, 48];

fn with_grid() -> Options {
    Options { grid: Some(Size::new(GRID_SIDE as u16, GRID_SIDE as u16)), ..Options::default() }
}

pub fn run(data: &Data) -> Result<()> {
    crate::setup::ensure(&[Core::M4])?;
    mosaics(data)?;
    magnetic_tile(data)?;
    defect_sizes()
}

/// Frames whose tiles come from different test pictures.
fn mosaics(data: &Data) -> Result<()> {
    let models = data.train_seeds("kth-tips", "train", &with_grid())?;
    let test = data.load("kth-tips", &["test"], &with_grid())?;
    let pictures = Vec::from_iter(test.frames());
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    heading(&["Pictures in a frame", "Cells right", "Cells unknown"]);
    for tiles_across in [1, 2, GRID_SIDE] {
        let mut right = Vec::new();
        let mut unknown = Vec::new();
        for trained in &models {
            let model = Model::load(&trained.bytes)?;
            for _ in 0..MOSAICS {
                let chosen: Vec<_> =
                    pictures.sample(&mut rng, tiles_across * tiles_across).collect();
                // The frame and the class at an index into a square of `side` by `side`.
                let tile_at = |index: usize, side: usize| {
                    let row = index / side * tiles_across / side;
                    let column = index % side * tiles_across / side;
                    *chosen[row * tiles_across + column]
                };
                let frame: Vec<_> =
                    (0..SIDE * SIDE).map(|pixel| tile_at(pixel, SIDE).0[pixel]).collect();
                for (index, cell) in classify_frame(&model, &frame)?.cells.iter().enumerate() {
                    let (_, class) = tile_at(index, GRID_SIDE);
                    right.push(f64::from(cell.best_guess().class == class));
                    unknown.push(f64::from(!cell.is_known()));
                }
            }
        }
        println!(
            "| {} | {:.1} | {:.1} |",
            tiles_across * tiles_across,
            percent(right.into_iter()),
            percent(unknown.into_iter())
        );
    }

    heading(&[&["4x4 grid"], &COST_COLUMNS[..]].concat());
    let in_colour =
        data.train("eurosat", "train", &Options { size: Some(test.size), ..with_grid() })?;
    for (set, trained) in [("kth-tips", &models[0]), ("eurosat", &in_colour)] {
        let frames = test_frames(data, set, trained, None, Some(TRACED_FRAMES))?;
        let cost = profile(&Core::M4.into(), trained, frames)?;
        println!("| {set} at 96x96 ({}) | {} |", summary(trained), cost.columns());
    }
    Ok(())
}

/// How well the confidence tells defective tiles from those of the class `free`.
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
        let mut aurocs = Vec::new();
        for seed in super::SEEDS {
            let trained = covarium::train(&set, &Options { seed, ..options.clone() }, &Quiet)?;
            let model = Model::load(&trained.bytes)?;
            let mut scored = Vec::new();
            for covarium::LabelledSource { source, class, .. } in &test.pictures {
                let answer = covarium::predict(&model, source, &Quiet)?.frame;
                let defective =
                    answer.guesses().find(|guess| guess.label == "defective").unwrap_or_default();
                scored.push((defective.confidence, *class != free));
            }
            aurocs.push(auroc(scored.into_iter()));
        }
        println!("| {name} | {:.3} |", percent(aurocs.into_iter()) / 100.0);
    }
    Ok(())
}

/// Trains a model of each class of the sample pictures alone. Its test frames then get a defect: a
/// square of another class, or a white one.
fn defect_sizes() -> Result<()> {
    let sample = Data(checkout::root().join("data"));
    let train = sample.load("sample", &["train"], &with_grid())?;
    let test = sample.load("sample", &["test"], &with_grid())?;
    let mut rng = ChaCha8Rng::seed_from_u64(0);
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
        for (frame, _) in own {
            for (side, unknown) in DEFECT_SIDES.into_iter().zip(&mut unknown) {
                let (other, _) =
                    others.choose(&mut rng).context("the sample pictures have only one class")?;
                let [left, top] = [(); 2].map(|()| rng.random_range(0..=SIDE - side));
                for (source, unknown) in
                    [*other, &[u8::MAX; SIDE * SIDE][..]].into_iter().zip(unknown)
                {
                    let mut frame = frame.to_vec();
                    for start in (top..top + side).map(|y| y * SIDE + left) {
                        frame[start..start + side].copy_from_slice(&source[start..start + side]);
                    }
                    unknown.push(f64::from(!classify_frame(&model, &frame)?.frame.is_known()));
                }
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

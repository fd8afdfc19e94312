//! Accuracy with default options, through a faulty camera.

use anyhow::Result;
use covarium::research::Distortion;
use covarium::{Options, Trained, TrainingSet, classify_frame};
use covarium_core::Model;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::presets::CAMERA_SETS;
use super::{Data, heading, percent};

/// Each fault at a multiple of its stated strength.
fn faults(times: f32) -> [(&'static str, Distortion); 10] {
    let (none, factor) = (Distortion::NONE, |once: f32| once.powf(times));
    [
        ("Brightness x 0.6", Distortion { gains: [factor(0.6); 3], ..none }),
        ("Brightness x 1.25", Distortion { gains: [factor(1.25); 3], ..none }),
        ("Red and blue x 0.85", Distortion { gains: [factor(0.85), 1.0, factor(0.85)], ..none }),
        ("Gamma 0.8", Distortion { gamma: factor(0.8), ..none }),
        ("Gamma 1.25", Distortion { gamma: factor(1.25), ..none }),
        ("Blur of 0.7 pixels", Distortion { blur: 0.7 * times, ..none }),
        ("Noise of 3 levels", Distortion { noise: 3.0 * times, ..none }),
        ("RGB565", Distortion { rgb565: true, ..none }),
        ("Vignette of 30%", Distortion { vignette: 0.3 * times, ..none }),
        ("Zoom x 1.15", Distortion { zoom: factor(1.15), ..none }),
    ]
}

pub fn run(data: &Data) -> Result<()> {
    let sets = CAMERA_SETS;
    let mut rows: Vec<_> = faults(1.0).map(|(name, _)| format!("| {name} |")).into();
    for set in sets {
        let models = data.train_seeds(set, "train", &Options::default())?;
        let test = data.load(
            set,
            &["test"],
            &Options { size: Some(models[0].recipe.architecture.view.size), ..Options::default() },
        )?;
        let (clean, clean_misled) = outcome(&models, &test, Distortion::NONE)?;
        for ((row, (_, once)), (_, twice)) in rows.iter_mut().zip(faults(1.0)).zip(faults(2.0)) {
            let (accuracy, misled) =
                (outcome(&models, &test, once)?.0, outcome(&models, &test, twice)?.1);
            *row += &format!(" {:+.1} / {:+.1} |", accuracy - clean, misled - clean_misled);
        }
    }
    heading(&[&["Fault"], &sets[..]].concat());
    println!("{}", rows.join("\n"));
    Ok(())
}

/// The percentages of frames that are right, and that are wrong and yet known.
fn outcome(models: &[Trained], test: &TrainingSet, fault: Distortion) -> Result<(f64, f64)> {
    let (frames, mut answers) = (test.frames().collect::<Vec<_>>(), Vec::new());
    for trained in models {
        let model = Model::load(&trained.bytes)?;
        let answer = |(index, &(frame, class)): (usize, &(&[u8], usize))| {
            let prediction = classify_frame(
                &model,
                &fault.apply(frame, test.size, &mut ChaCha8Rng::seed_from_u64(index as u64)),
            )?
            .frame;
            Ok((prediction.best_guess().label == test.labels[class], prediction.is_known()))
        };
        answers.extend(frames.par_iter().enumerate().map(answer).collect::<Result<Vec<_>>>()?);
    }
    Ok((
        percent(answers.iter().map(|&(right, _)| right.into())),
        percent(answers.iter().map(|&(right, known)| (known && !right).into())),
    ))
}

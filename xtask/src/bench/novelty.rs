//! What a model does not know, and learning it on the spot.

use anyhow::Result;
use covarium::{Options, Quiet, TrainingSet, classify_frame};
use covarium_core::enrol::Enrolment;
use covarium_core::normal::{LEAST_FRAMES, NormalLearner};
use covarium_core::{Camera, Model, PixelFormat, Prediction};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::presets::CAMERA_SETS;
use super::{Data, SEEDS, auroc, heading, percent};

const ENROLLED_FRAMES: usize = 5;
/// Different choices of those frames that are averaged over.
const DRAWS: usize = 4;
const UNKNOWN_PICTURES: usize = 10;
const CONFIDENCE_BINS: usize = 10;

/// Each frame's answer and its class.
fn answers<'m>(model: &Model<'m>, set: &TrainingSet) -> Result<Vec<(Prediction<'m>, usize)>> {
    let frames: Vec<_> = set.frames().collect();
    frames
        .par_iter()
        .map(|&(frame, class)| Ok((classify_frame(model, frame)?.frame, class)))
        .collect()
}

fn share(flags: impl Iterator<Item = bool>) -> f64 {
    percent(Vec::from_iter(flags.map(f64::from)).into_iter())
}

fn means<const N: usize>(rows: &[[f64; N]]) -> [f64; N] {
    std::array::from_fn(|column| {
        rows.iter().map(|row| row[column]).sum::<f64>() / rows.len() as f64
    })
}

/// The AUROC of novelty for the strange classes, and the percentages of their frames and of the
/// others' that are unknown.
fn separation(answers: &[(Prediction, usize)], is_strange: impl Fn(usize) -> bool) -> [f64; 3] {
    let unknown = |strange: bool| {
        share(
            answers
                .iter()
                .filter(|(_, class)| is_strange(*class) == strange)
                .map(|(answer, _)| !answer.is_known()),
        )
    };
    let novelties = answers.iter().map(|(answer, class)| (answer.novelty(), is_strange(*class)));
    [auroc(novelties), unknown(true), unknown(false)]
}

fn both_parts(data: &Data, set: &str) -> Result<(TrainingSet, TrainingSet)> {
    let train = data.load(set, &["train"], &Options::default())?;
    let test =
        data.load(set, &["test"], &Options { size: Some(train.size), ..Options::default() })?;
    Ok((train, test))
}

/// Leaves each class out of training in turn, and then enrols it.
pub fn untaught(data: &Data) -> Result<()> {
    heading(&["Set", "AUROC", "Unknown", "Recalled when enrolled", "Old classes lose"]);
    for name in CAMERA_SETS {
        let (train, test) = both_parts(data, name)?;
        let mut rows = Vec::new();
        let classes: Vec<_> = train.frames().map(|(_, class)| class).collect();
        for left_out in 0..train.labels.len() {
            let seed = SEEDS[left_out % SEEDS.len()];
            let trained = covarium::train(
                &train.filter(|index| classes[index] != left_out),
                &Options { seed, ..Options::default() },
                &Quiet,
            )?;
            let model = Model::load(&trained.bytes)?;
            let examples = answers(&model, &train.filter(|index| classes[index] == left_out))?;
            let before = answers(&model, &test)?;
            let [auroc, unknown, _] = separation(&before, |class| class == left_out);
            let (new, old): (Vec<_>, Vec<_>) =
                before.iter().partition(|(_, class)| *class == left_out);
            let is_right =
                |answer: &Prediction, class: usize| answer.best_guess().label == test.labels[class];

            let mut rng = ChaCha8Rng::seed_from_u64(seed);
            let mut buffer = [0; 512];
            let learnable: Vec<_> =
                examples.iter().filter(|(example, _)| example.has_signature()).collect();
            for _ in 0..DRAWS {
                let mut enrolment = Enrolment::new(&model, &mut buffer)?;
                for (example, _) in learnable.sample(&mut rng, ENROLLED_FRAMES) {
                    enrolment.learn("new", example)?;
                }
                let recall =
                    share(new.iter().map(|(answer, _)| {
                        enrolment.revise(answer.clone()).label() == Some("new")
                    }));
                let loss = share(old.iter().map(|(answer, class)| is_right(answer, *class)))
                    - share(old.iter().map(|(answer, class)| {
                        is_right(&enrolment.revise(answer.clone()), *class)
                    }));
                rows.push([auroc, unknown, recall, loss]);
            }
        }
        let [auroc, unknown, recall, loss] = means(&rows);
        println!("| {name} | {auroc:.3} | {unknown:.0} | {recall:.1} | {loss:.1} |");
    }
    Ok(())
}

/// Leaves each class out of training in turn, but for a few of its pictures that are given as unknown.
pub fn given_unknown(data: &Data) -> Result<()> {
    heading(&["Set", "The class's other frames unknown", "Ordinary frames unknown"]);
    for name in CAMERA_SETS {
        let (train, test) = both_parts(data, name)?;
        let mut rows = Vec::new();
        for left_out in 0..train.labels.len() {
            let seed = SEEDS[left_out % SEEDS.len()];
            let others = Vec::from_iter((0..train.labels.len()).filter(|&class| class != left_out));
            let own = train.of_classes(&[left_out]);
            let mut rng = ChaCha8Rng::seed_from_u64(seed);
            let given =
                rand::seq::index::sample(&mut rng, own.count(), UNKNOWN_PICTURES).into_vec();
            let set =
                train.of_classes(&others).with_unknown(own.filter(|it| given.contains(&it)))?;
            let trained = covarium::train(&set, &Options { seed, ..Options::default() }, &Quiet)?;
            let answers = answers(&Model::load(&trained.bytes)?, &test)?;
            rows.push(separation(&answers, |class| class == left_out));
        }
        let [_, of_class, of_ordinary] = means(&rows);
        println!("| {name} | {of_class:.0} | {of_ordinary:.1} |");
    }
    Ok(())
}

/// The gap between confidence and accuracy, over bins of confidence.
fn calibration_error(answers: &[(Prediction, usize)]) -> f64 {
    let mut gaps = [0.0; CONFIDENCE_BINS];
    for (best, class) in answers.iter().map(|(answer, class)| (answer.best_guess(), *class)) {
        let bin = ((best.confidence * CONFIDENCE_BINS as f32) as usize).min(CONFIDENCE_BINS - 1);
        gaps[bin] += f64::from(best.confidence) - f64::from(best.class == class);
    }
    gaps.iter().map(|gap| gap.abs()).sum::<f64>() / answers.len() as f64
}

pub fn confidence(data: &Data) -> Result<()> {
    heading(&[
        "Set",
        "Calibration error",
        "Covered lens unknown",
        "White unknown",
        "Noise unknown",
    ]);
    for name in CAMERA_SETS {
        let (_, test) = both_parts(data, name)?;
        let mut rows = Vec::new();
        let len = test.frames().next().map_or(0, |(frame, _)| frame.len());
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        for trained in data.train_seeds(name, "train", &Options::default())? {
            let model = Model::load(&trained.bytes)?;
            let mut unknown = |levels: std::ops::RangeInclusive<u8>| -> Result<f64> {
                let frames = (0..20)
                    .map(|_| Vec::from_iter((0..len).map(|_| rng.random_range(levels.clone()))));
                let known: Result<Vec<_>> = frames
                    .map(|frame| Ok(classify_frame(&model, &frame)?.frame.is_known()))
                    .collect();
                Ok(100.0 - share(known?.into_iter()))
            };
            rows.push([
                calibration_error(&answers(&model, &test)?),
                unknown(0..=12)?,
                unknown(255..=255)?,
                unknown(0..=255)?,
            ]);
        }
        let [error, covered, white, noise] = means(&rows);
        println!("| {name} | {error:.3} | {covered:.0} | {white:.0} | {noise:.0} |");
    }
    Ok(())
}

/// Takes each class of neu as the only one.
pub fn one_class(data: &Data) -> Result<()> {
    heading(&["Learnt", "AUROC", "Other classes unknown", "Own class unknown"]);
    let (train, test) = both_parts(data, "neu")?;
    let camera = Camera::new(PixelFormat::Grey8, train.size.width, train.size.height);
    let mut on_host = Vec::new();
    let mut on_device = Vec::new();
    let mut workspace = vec![0; 16 * 1024];
    for (normal, seed) in (0..train.labels.len()).flat_map(|class| SEEDS.map(|seed| (class, seed)))
    {
        let own = train.of_classes(&[normal]);
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let trained = covarium::train(&own, &Options { seed, ..Options::default() }, &Quiet)?;
        on_host.push(separation(&answers(&Model::load(&trained.bytes)?, &test)?, |class| {
            class != normal
        }));

        let mut learner = NormalLearner::new(&mut rng, train.size, false)?;
        for (frame, _) in Vec::from_iter(own.frames()).sample(&mut rng, 2 * LEAST_FRAMES) {
            learner.learn(&camera, &mut workspace, |pipeline| pipeline.push_bytes(frame))?;
        }
        on_device.push(separation(&answers(&learner.model()?, &test)?, |class| class != normal));
    }
    for (name, rows) in [
        ("By the trainer".into(), on_host),
        (format!("On the device, from {} frames", 2 * LEAST_FRAMES), on_device),
    ] {
        let [auroc, others, own] = means(&rows);
        println!("| {name} | {auroc:.3} | {others:.0} | {own:.1} |");
    }
    Ok(())
}

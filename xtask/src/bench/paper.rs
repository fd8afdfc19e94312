//! The experiments of Faraki, Harandi and Porikli: six methods, with settings chosen inside each
//! training fold.

use std::time::Instant;

use anyhow::Result;
use covarium::research::hold_out;
use covarium::{CrossValidation, Options, Quiet, TrainingSet, cross_validate};
use covarium_core::classifier::ClassifierKind::{self, AirmNearest, Cdl};
use covarium_core::features::FeatureSet;
use covarium_core::map::MapKind::{self, Fourier, Identity, Nystrom};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::{Data, heading};

/// Each method, with the mean and deviation of its accuracy on Virus in the paper's Table 1.
const METHODS: [(&str, ClassifierKind, MapKind, &str); 6] = [
    ("NN", AirmNearest, Identity, "58.8 ± 5.4"),
    ("NN_F", AirmNearest, Fourier, "67.1 ± 4.2"),
    ("NN_N", AirmNearest, Nystrom, "69.5 ± 4.8"),
    ("CDL", Cdl, Identity, "75.5 ± 2.5"),
    ("CDL_F", Cdl, Fourier, "82.5 ± 2.9"),
    ("CDL_N", Cdl, Nystrom, "81.4 ± 3.1"),
];
const ROUNDS: usize = 10;
/// The paper gives no D. These were fixed beforehand, by what the sets' sizes make affordable.
const VIRUS_DIM: usize = 128;
const STAND_IN_DIM: usize = 64;

fn options(features: FeatureSet, classifier: ClassifierKind, map: MapKind, dim: usize) -> Options {
    Options {
        features: Some(features),
        classifier: Some(classifier),
        map: Some(map),
        dim: (map != Identity).then_some(dim),
        ..Options::default()
    }
}

fn mean_and_deviation(result: &CrossValidation) -> String {
    format!(
        "{:.1} ± {:.1}",
        100.0 * result.pooled().accuracy().unwrap_or(f64::NAN),
        100.0 * result.deviation()
    )
}

pub fn virus(data: &Data) -> Result<()> {
    let set = data.load("virus", &["train", "test"], &Options::default())?;
    heading(&["Method", "Covarium", "Paper", "Ten folds take"]);
    for (name, classifier, map, published) in METHODS {
        let start = Instant::now();
        let options = options(FeatureSet::Gabor5, classifier, map, VIRUS_DIM);
        let result = cross_validate(&set, &options, ROUNDS, covarium::Split::Shuffled, &Quiet)?;
        println!(
            "| {name} | {} | {published} | {:.0} s |",
            mean_and_deviation(&result),
            start.elapsed().as_secs_f64()
        );
    }
    Ok(())
}

pub fn stand_ins(data: &Data) -> Result<()> {
    let materials = data.load("kth-tips", &["train", "test"], &Options::default())?;
    heading(&["Method", "kth-tips, `gabor3`", "cifar10, `gradient`"]);
    for (name, classifier, map, _) in METHODS {
        let on_materials = options(FeatureSet::Gabor3, classifier, map, STAND_IN_DIM);
        let split = |round: usize| {
            let held_out = random_half(&materials, round as u64);
            hold_out(&materials, &on_materials, |index| held_out[index], &Quiet)
        };
        let halves = CrossValidation { folds: (0..ROUNDS).map(split).collect::<Result<_, _>>()? };
        let on_scenes = options(FeatureSet::Gradient, classifier, map, STAND_IN_DIM);
        let scenes = data.test("cifar10", &data.train("cifar10", "train", &on_scenes)?)?;
        println!(
            "| {name} | {} | {:.1} |",
            mean_and_deviation(&halves),
            100.0 * scenes.accuracy().unwrap_or(f64::NAN)
        );
    }
    Ok(())
}

/// For each frame, whether it is in a random half of its class.
fn random_half(set: &TrainingSet, seed: u64) -> Vec<bool> {
    let mut order: Vec<_> = set.frames().map(|(_, class)| class).enumerate().collect();
    order.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    let mut is_chosen = vec![false; set.count()];
    let mut chooses_next = vec![false; set.labels.len()];
    for (index, class) in order {
        is_chosen[index] = chooses_next[class];
        chooses_next[class] ^= true;
    }
    is_chosen
}

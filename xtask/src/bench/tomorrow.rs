//! What firmware gets on the later frames of real microcontroller cameras, with default options.

use anyhow::Result;
use covarium::research::spread;
use covarium::{Evaluation, Options, Quiet, Trained};
use covarium_core::Model;

use super::{Data, heading, percent};

const SETS: [&str; 6] = [
    "esp32cam-fingers",
    "esp32cam-gestures",
    "openmv-components",
    "openmv-cube",
    "openmv-rubbish",
    "ov7670-parts",
];
/// The sets whose test pictures are foreign to those, and how many of each are shown.
const FOREIGN_SETS: [&str; 3] = ["beans", "eurosat", "cifar10"];
const FOREIGN_PICTURES: usize = 500;

pub fn run(data: &Data) -> Result<()> {
    heading(&[
        "Set",
        "Right and known",
        "Right but unknown",
        "Wrong and known",
        "Foreign known",
        "Accuracy",
        "Its estimate",
        "Printed range",
    ]);
    for name in SETS {
        let set = format!("cameras/{name}");
        let models = data.train_seeds(&set, "train", &Options::default())?;
        let tests = models.iter().map(|it| data.test(&set, it)).collect::<Result<Vec<_>>>()?;
        let tested = |share: fn(&Evaluation) -> Option<f64>| {
            percent(tests.iter().map(|test| share(test).unwrap_or(f64::NAN)))
        };
        let right = tested(Evaluation::right_and_known);
        let accuracy = tested(Evaluation::accuracy);
        let wrong = tested(Evaluation::wrong_and_known);
        let foreign = foreign_known(data, &models, &FOREIGN_SETS)?;
        let estimate = percent(models.iter().map(|it| it.accuracy().unwrap_or(f64::NAN)));
        let [low, high] = [0, 1].map(|end| {
            percent(
                models.iter().map(|it| it.accuracy_range().map_or(f64::NAN, |range| range[end])),
            )
        });
        println!(
            "| {name} | {right:.1} | {:.1} | {wrong:.1} | {foreign:.1} | {accuracy:.1} | {estimate:.1} | {low:.0} to {high:.0} |",
            accuracy - right
        );
    }
    let of_steel = data.train_seeds("neu", "train", &Options::default())?;
    println!(
        "\nA model of neu knows {:.1}% of cifar10.",
        foreign_known(data, &of_steel, &["cifar10"])?
    );
    Ok(())
}

/// The percentage of other sets' test pictures that the models know.
fn foreign_known(data: &Data, models: &[Trained], sets: &[&str]) -> Result<f64> {
    let mut shares = Vec::new();
    for set in sets {
        let mut folder = data.folder(set, &["test"])?;
        let shown = spread(folder.pictures.len(), FOREIGN_PICTURES.min(folder.pictures.len()));
        folder.pictures = shown.map(|index| folder.pictures[index].clone()).collect();
        for trained in models {
            let test = covarium::evaluate(&Model::load(&trained.bytes)?, &folder, 1.0, &Quiet)?;
            shares.extend(test.unknown_accepted());
        }
    }
    Ok(percent(shares.into_iter()))
}

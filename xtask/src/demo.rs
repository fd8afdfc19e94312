//! From the sample pictures to an emulated Cortex-M4's answers.

use anyhow::{Result, ensure};
use covarium::{Folder, ModelOutput, Options, Quiet, TrainingSet};
use covarium_core::classifier::ClassifierKind;

use crate::checkout;
use crate::cores::Core;
use crate::emulator::{self, Device};
use crate::frames::{Frames, at_most};

const SHOWN_PICTURES: usize = 10;

/// Sets up, trains both classifiers and runs them under QEMU.
pub fn run() -> Result<()> {
    crate::setup::ensure(&[Core::M4])?;
    let sample = [checkout::root().join("data/sample")];
    let set = TrainingSet::load(&Folder::open(&sample, "train")?, &Options::default(), &Quiet)?;
    let test = Folder::open(&sample, "test")?;
    let shown = at_most(SHOWN_PICTURES, &test.pictures);

    for classifier in ClassifierKind::ALL {
        let options = Options { classifier: Some(classifier), ..Options::default() };
        let trained = covarium::train(&set, &options, &Quiet)?;
        let path = format!("target/sample-{}.cova", classifier.name());
        checkout::shell("")?.create_dir("target")?;
        ModelOutput::open(&checkout::root().join(&path))?.write(&trained.bytes)?;
        println!("\n{path}: trained on {} pictures, {} bytes", set.count(), trained.bytes.len());

        let sources = Vec::from_iter(shown.iter().map(|picture| &picture.source));
        let frames = Frames::capture(&sources, &trained.recipe.architecture.view, None)?;
        let answers =
            Device::new(&Core::M4.into(), "firmware-example", &trained.bytes, &frames, 0)?.run()?;
        println!("\nPicture           The emulated Cortex-M4 says");
        for (picture, answer) in shown.iter().zip(answers.lines()) {
            // The pictures are not a video, so the smoothed label means nothing here.
            let answer = answer.split(", steadily").next().unwrap_or(answer);
            println!(
                "{:17} {answer}",
                picture.source.path().file_name().unwrap_or_default().to_string_lossy()
            );
        }
        let measurement = emulator::measure(&Core::M4.into(), &trained.bytes, &frames, 0, true)?;
        println!("\n{measurement}");
        ensure!(measurement.mismatches == 0, "the device and the host disagree");
    }
    Ok(())
}

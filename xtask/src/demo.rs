//! From the sample pictures to an emulated Cortex-M4's answers.

use anyhow::{Result, ensure};
use covarium::{Folder, ModelOutput, Options, Quiet, TrainingSet};
use covarium_core::classifier::ClassifierKind;

use crate::cores::Core;
use crate::emulator::{self, Device};
use crate::frames::{Frames, spread};

const SHOWN: usize = 10;

/// Sets up, trains both classifiers and runs them under QEMU.
pub fn run() -> Result<()> {
    crate::setup::ensure(&[Core::M4])?;
    let (sample, progress) = ([crate::root().join("data/sample")], Quiet);
    let set = TrainingSet::load(&Folder::open(&sample, "train")?, &Options::default(), &progress)?;
    let test = Folder::open(&sample, "test")?;
    let shown = spread(&test.pictures, Some(SHOWN));

    for classifier in ClassifierKind::ALL {
        let trained = covarium::train(
            &set,
            &Options { classifier: Some(classifier), ..Options::default() },
            &progress,
        )?;
        let path = format!("target/sample-{}.cova", classifier.name());
        crate::shell("")?.create_dir("target")?;
        ModelOutput::open(&crate::root().join(&path))?.write(&trained.bytes)?;
        println!("\n{path}: trained on {} pictures, {} bytes", set.count(), trained.bytes.len());

        let frames = Frames::capture(
            &shown.iter().map(|picture| &picture.source).collect::<Vec<_>>(),
            &trained.recipe.architecture.view,
            None,
        )?;
        let answers =
            Device::new(&Core::M4.into(), "firmware-example", &trained.bytes, &frames, 0)?.run()?;
        println!("\nPicture           The emulated Cortex-M4 says");
        for (picture, answer) in shown.iter().zip(answers.lines()) {
            // The pictures are no video, so the steadied label means nothing here.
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

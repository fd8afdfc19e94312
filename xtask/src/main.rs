//! `cargo xtask`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;
use covarium::parse::parse_camera;
use covarium::{Folder, ModelFile};
use covarium_core::Camera;
use xtask::bench::{self, Section};
use xtask::cores::Core;
use xtask::firmware::Build;
use xtask::frames::{Frames, at_most};
use xtask::packages::Packages;
use xtask::{checks, demo, dist, emulator, fuzz, refit, setup};

/// The slowest functions that `qemu --cycles` lists.
const LISTED_FUNCTIONS: usize = 25;

/// The project's tasks. Each installs what it needs.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Train on the sample pictures and classify under QEMU
    Demo,
    /// Run every check and test
    Test,
    /// Stream a folder through the firmware under QEMU, and compare every frame with the host
    Qemu(Qemu),
    /// Measure the figures in docs/performance.md, on the data sets in $COVARIUM_DATA
    Bench {
        /// The sections to run [default: all but the paper's experiments]
        sections: Vec<Section>,
    },
    /// Fit the cost model's constants to the firmware under QEMU; this takes a few minutes
    Refit {
        /// Put the new constants in trainer/src/cost/constants.rs
        #[arg(long)]
        write: bool,
    },
    /// Build the C SDK into target/dist
    Dist {
        #[command(flatten)]
        contents: dist::Contents,
        /// Also link each of Arm's libraries into a C firmware, and compare that with the host
        #[arg(long, conflicts_with = "features")]
        check: bool,
    },
    /// Package the crates, and install and use them outside the checkout
    Package,
    /// Fuzz the runtime: model, store, rows and c_interface
    Fuzz {
        /// The targets to fuzz [default: all]
        targets: Vec<String>,
        /// The minutes to spend on each target
        #[arg(long, default_value_t = 10.0)]
        minutes: f64,
    },
    /// Build a Cortex-M4 firmware image that classifies one picture and exits, for profilers
    Firmware {
        /// The model's file
        model: PathBuf,
        /// The picture
        #[arg(value_name = "IMAGE")]
        picture: PathBuf,
        /// Where to write the firmware image
        #[arg(short, long, value_name = "ELF")]
        output: PathBuf,
        /// The camera, such as rgb565be:320x240 [default: one of the model's size]
        #[arg(long, value_name = "FORMAT:WxH", value_parser = parse_camera)]
        camera: Option<Camera>,
    },
}

#[derive(clap::Args)]
struct Qemu {
    /// The model's file
    model: PathBuf,
    /// A folder with a sub-folder of pictures for each class
    dir: PathBuf,
    #[command(flatten)]
    build: Build,
    /// Use at most this many pictures, spread over the classes
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// The camera, such as rgb565be:320x240 [default: one of the model's size]
    #[arg(long, value_name = "FORMAT:WxH", value_parser = parse_camera)]
    camera: Option<Camera>,
    /// Also estimate Cortex-M4 cycles, by function; this is slow, so give a limit
    #[arg(long)]
    cycles: bool,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Demo => demo::run(),
        Task::Test => checks::run(),
        Task::Bench { .. } if cfg!(debug_assertions) => rerun_optimised(),
        Task::Bench { sections } => bench::run(&sections),
        Task::Refit { write } => refit::run(write),
        Task::Dist { contents, check } => build_sdk(&contents, check),
        Task::Package => try_packages(),
        Task::Fuzz { targets, minutes } => fuzz::run(&targets, minutes),
        Task::Qemu(task) => qemu(&task),
        Task::Firmware { model, picture, output, camera } => {
            one_frame(&model, &picture, &output, camera)
        }
    };
    result
        .inspect_err(|error| eprintln!("error: {error:#}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// Runs the same task again from a release build, so that its timings mean something.
fn rerun_optimised() -> Result<()> {
    let shell = xshell::Shell::new()?;
    let arguments = std::env::args_os().skip(1);
    Ok(xshell::cmd!(shell, "cargo run --quiet --release --package xtask -- {arguments...}")
        .quiet()
        .run()?)
}

fn qemu(task: &Qemu) -> Result<()> {
    let file = ModelFile::read(&task.model)?;
    let model = file.model()?;
    let folder = Folder::open(&[&task.dir], "test")?;
    let pictures = at_most(task.limit.map_or(usize::MAX, usize::from), &folder.pictures);
    let sources = Vec::from_iter(pictures.iter().map(|picture| &picture.source));
    let frames = Frames::capture(&sources, &model.header().view, task.camera)?;
    setup::ensure(&[task.build.core])?;
    let measurement = emulator::measure(&task.build, file.bytes(), &frames, 0, task.cycles)?;

    let is_right = |(guess, picture): &(&usize, &covarium::LabelledSource)| {
        model.labels().nth(**guess) == Some(&folder.labels[picture.class])
    };
    let right = measurement.guesses.iter().zip(&pictures).filter(is_right).count();
    let accuracy = right as f64 / pictures.len() as f64;
    if task.json {
        let mut report = serde_json::to_value(&measurement)?;
        report["accuracy"] = accuracy.into();
        println!("{report}");
    } else {
        println!("Accuracy          {:.1}%\n{measurement}", 100.0 * accuracy);
        let functions = measurement.profile.iter().flat_map(|profile| &profile.functions);
        for (function, cycles) in functions.take(LISTED_FUNCTIONS) {
            println!("{cycles:>16}  {function}");
        }
    }
    ensure!(measurement.mismatches == 0, "the device and the host disagree");
    Ok(())
}

fn build_sdk(contents: &dist::Contents, check: bool) -> Result<()> {
    xtask::shell("")?.write_file(dist::HEADER, dist::header()?)?;
    let sdk = dist::build(contents, &xtask::root().join("target/dist"))?;
    println!("The SDK is in target/dist/covarium, and the Arduino library in target/dist/arduino");
    if check {
        setup::ensure(&Core::ALL)?;
        setup::ensure_c_tools()?;
        let (model, frames) = checks::sample_model()?;
        for library in contents.libraries().iter().filter(|library| library.runs_on.is_some()) {
            let firmware = dist::CFirmware::new(&sdk, library, &model, frames.camera)?;
            let device = firmware.device("measure", &model, &frames)?;
            ensure!(
                emulator::compare(&device, &model, &frames, false)?.mismatches == 0,
                "{} and the host disagree",
                library.name
            );
            println!("{} gives the host's bits", library.name);
        }
    }
    Ok(())
}

fn try_packages() -> Result<()> {
    setup::ensure(&[Core::M4])?;
    let packages = Packages::new()?;
    packages.firmware()?;
    packages.install()?;
    println!("A firmware builds against the packaged core, and both ways of installing work");
    Ok(())
}

fn one_frame(model: &Path, picture: &Path, output: &Path, camera: Option<Camera>) -> Result<()> {
    let file = ModelFile::read(model)?;
    let header = *file.model()?.header();
    let frames = Frames::capture(&[picture], &header.view, camera)?;

    setup::ensure(&[Core::M4])?;
    Build::from(Core::M4).one_frame(file.bytes(), &frames, output)
}

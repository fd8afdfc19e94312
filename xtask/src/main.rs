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
use xtask::frames::{Frames, spread};
use xtask::packages::Packages;
use xtask::{checks, demo, dist, emulator, fuzz, setup};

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
        /// Which [default: all but the paper's experiments]
        sections: Vec<Section>,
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
        /// Which [default: all]
        targets: Vec<String>,
        /// For each
        #[arg(long, default_value_t = 10.0)]
        minutes: f64,
    },
    /// Build a Cortex-M4 image that classifies one picture and exits, for profilers
    Firmware {
        /// The model's file
        model: PathBuf,
        /// The picture
        image: PathBuf,
        /// Where to write the image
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
    let done = match Task::parse() {
        Task::Demo => demo::run(),
        Task::Test => checks::run(),
        Task::Bench { .. } if cfg!(debug_assertions) => rerun_optimised(),
        Task::Bench { sections } => bench::run(&sections),
        Task::Dist { contents, check } => build_sdk(&contents, check),
        Task::Package => try_packages(),
        Task::Fuzz { targets, minutes } => fuzz::run(&targets, minutes),
        Task::Qemu(task) => qemu(&task),
        Task::Firmware { model, image, output, camera } => {
            one_frame(&model, &image, &output, camera)
        }
    };
    done.inspect_err(|error| eprintln!("error: {error:#}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn rerun_optimised() -> Result<()> {
    let (shell, arguments) = (xshell::Shell::new()?, std::env::args_os().skip(1));
    Ok(xshell::cmd!(shell, "cargo run --quiet --release --package xtask -- {arguments...}")
        .quiet()
        .run()?)
}

fn qemu(task: &Qemu) -> Result<()> {
    let (file, folder) = (ModelFile::read(&task.model)?, Folder::open(&[&task.dir], "test")?);
    let (model, pictures) = (file.model()?, spread(&folder.pictures, task.limit.map(usize::from)));
    let frames = Frames::capture(
        &pictures.iter().map(|picture| &picture.source).collect::<Vec<_>>(),
        &model.header().view,
        task.camera,
    )?;
    setup::ensure(&[task.build.core])?;
    let measurement = emulator::measure(&task.build, file.bytes(), &frames, 0, task.cycles)?;

    let is_right = |(guess, picture): &(&usize, &covarium::LabelledSource)| {
        model.labels().nth(**guess) == Some(&folder.labels[picture.class])
    };
    let accuracy = measurement.guesses.iter().zip(&pictures).filter(is_right).count() as f64
        / pictures.len() as f64;
    if task.json {
        let mut report = serde_json::to_value(&measurement)?;
        report["accuracy"] = accuracy.into();
        println!("{report}");
    } else {
        println!("Accuracy          {:.1}%\n{measurement}", 100.0 * accuracy);
        for (function, cycles) in
            measurement.profile.iter().flat_map(|profile| profile.functions.iter().take(25))
        {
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

fn one_frame(model: &Path, image: &Path, output: &Path, camera: Option<Camera>) -> Result<()> {
    let file = ModelFile::read(model)?;
    let header = *file.model()?.header();
    let frames = Frames::capture(&[image], &header.view, camera)?;

    setup::ensure(&[Core::M4])?;
    Build::from(Core::M4).one_frame(file.bytes(), &frames, output)
}

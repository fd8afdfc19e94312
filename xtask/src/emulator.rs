//! Running the firmware under QEMU, and comparing every answer with the host's.

#[path = "../../firmware-example/src/bin/measure/answer.rs"]
mod answer;

use std::fs;
use std::io::BufReader;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use covarium_core::{Model, Pipeline, workspace_size};
use serde::Serialize;
use tempfile::TempDir;

use crate::checkout;
use crate::cores::Core;
use crate::firmware::{Build, Image};
use crate::frames::Frames;
use crate::profile::Profile;

/// A firmware on its board, with a model in flash and frames for its camera to deliver.
#[derive(Debug)]
pub struct Device {
    core: Core,
    image: Image,
    files: TempDir,
    offset: u8,
}

/// How a sensor that does not wait delivers its rows.
#[derive(Clone, Copy, Debug)]
pub struct RowPace {
    /// The time from one row to the next, in instructions.
    pub row_instructions: f64,
    /// The idle time between frames, in row periods.
    pub idle_rows: u32,
    /// The row buffers that the firmware has.
    pub buffers: usize,
}

impl RowPace {
    /// Slow enough for any model. The emulator skips the time in which the processor sleeps.
    const LEISURELY: Self = Self { row_instructions: 4e8, idle_rows: 0, buffers: 3 };
}

/// What running frames on a device showed. Costs are those of the worst frame.
#[derive(Clone, Debug, Serialize)]
pub struct Measurement {
    /// Frames classified.
    pub frames: usize,
    /// Frames for which any bit of the answer differs from the host's.
    pub mismatches: usize,
    /// Instructions from the camera's bytes to the answer, to within a tick of the board's clock.
    pub instructions: u64,
    /// The mean of those instructions over all frames.
    pub mean_instructions: u64,
    /// The workspace, the statics and the stack.
    pub ram_bytes: usize,
    /// The stack alone, found by filling it with a pattern beforehand.
    pub stack_bytes: usize,
    /// The model and the whole measuring firmware.
    pub flash_bytes: usize,
    /// Estimated cycles, if they were asked for.
    #[serde(flatten)]
    pub profile: Option<Profile>,
    /// The index of the frame with the most instructions.
    #[serde(skip)]
    pub worst_frame: usize,
    /// The device's best guess for each frame.
    #[serde(skip)]
    pub guesses: Vec<usize>,
}

impl Device {
    /// Builds `program` and gets it ready to run. Only `measure` can take an `offset` other than 0,
    /// which moves the model, the rows and the workspace by that many bytes.
    pub fn new(
        build: &Build,
        program: &str,
        model: &[u8],
        frames: &Frames,
        offset: u8,
    ) -> Result<Self> {
        let files = tempfile::tempdir()?;
        let image =
            build.program(program, model, &frames.camera, files.path().join("firmware.elf"))?;
        Self::with_image(build.core, image, files, model, frames, offset)
    }

    /// Gets a firmware that is already linked ready to run, with its inputs in `files`.
    pub(crate) fn with_image(
        core: Core,
        image: Image,
        files: TempDir,
        model: &[u8],
        frames: &Frames,
        offset: u8,
    ) -> Result<Self> {
        let device = Self { core, image, files, offset };
        device.write("offset.bin", &[offset])?;
        device.write("storage.bin", &[0xFF; 4096])?;
        device.with_inputs(model, frames)?.paced(RowPace::LEISURELY)
    }

    /// Replaces the model in flash and the frames, and keeps the program.
    pub fn with_inputs(self, model: &[u8], frames: &Frames) -> Result<Self> {
        if let Some(region) = &self.image.model_region {
            let room = region.end - region.start - u64::from(self.offset);
            ensure!(
                model.len() as u64 <= room,
                "the model has {} bytes and this board has room for {room}",
                model.len()
            );
        }
        self.write("model.bin", model)?;
        self.write("frames.bin", &frames.file())?;
        Ok(self)
    }

    /// Sets the pace of the example's sensor.
    pub fn paced(self, pace: RowPace) -> Result<Self> {
        // RISC-V's clock counts instructions, and its timer has 10 MHz.
        let instructions_per_tick =
            if self.core == Core::Rv32 { 100.0 } else { self.core.board().instructions_per_tick };
        let words = [
            (pace.row_instructions / instructions_per_tick).round() as u32,
            pace.idle_rows,
            pace.buffers as u32,
        ];
        self.write("pace.bin", words.map(u32::to_le_bytes).as_flattened())?;
        Ok(self)
    }

    /// The linked program.
    pub fn image(&self) -> &Image {
        &self.image
    }

    /// Writes a file that the firmware can open.
    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        Ok(fs::write(self.files.path().join(name), bytes)?)
    }

    fn qemu(&self) -> Command {
        let board = self.core.board();
        let mut qemu = checkout::command(board.qemu);
        qemu.current_dir(&self.files).stdin(Stdio::null());
        qemu.args(["-machine", board.machine]);
        qemu.args(["-display", "none", "-monitor", "none", "-serial", "none"]);
        qemu.args(["-semihosting-config", "enable=on,target=native", "-kernel"])
            .arg(&self.image.path);
        if let Some(region) = &self.image.model_region {
            let address = region.start + u64::from(self.offset);
            qemu.args(["-device", &format!("loader,file=model.bin,addr={address},force-raw=on")]);
        }
        if self.core == Core::Rv32 {
            qemu.args(["-bios", "none"]);
        }
        qemu
    }

    /// Runs to the end, and returns what the firmware printed. If it fails, the error also has
    /// QEMU's own messages.
    pub fn run(&self) -> Result<String> {
        let output = self
            .qemu()
            .args(["-icount", "shift=0,sleep=off"])
            .output()
            .context("cannot start QEMU")?;
        let printed = String::from_utf8_lossy(&output.stdout);
        let qemu_errors = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "the firmware failed; do the workspace and a row fit in this board's RAM?\n{printed}{qemu_errors}"
        );
        Ok(printed.into_owned())
    }

    fn profile(&self) -> Result<Profile> {
        ensure!(self.core == Core::M4, "cycles can be estimated for the Cortex-M4 only");
        let mut qemu = self
            .qemu()
            .args(["-d", "in_asm,exec,nochain", "-D", "/dev/stdout"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let trace = qemu.stdout.take().context("QEMU has no output")?;
        let profile = Profile::from_trace(BufReader::with_capacity(1 << 16, trace));
        ensure!(qemu.wait()?.success(), "the firmware failed while it was being traced");
        profile
    }
}

/// Runs the frames through the measuring firmware and through the host.
pub fn measure(
    build: &Build,
    model_bytes: &[u8],
    frames: &Frames,
    offset: u8,
    with_cycles: bool,
) -> Result<Measurement> {
    let device = Device::new(build, "measure", model_bytes, frames, offset)?;
    compare(&device, model_bytes, frames, with_cycles)
}

/// Like [`measure`], on a device that already has a measuring firmware, the model and the frames.
pub fn compare(
    device: &Device,
    model_bytes: &[u8],
    frames: &Frames,
    with_cycles: bool,
) -> Result<Measurement> {
    let model = Model::load(model_bytes)?;
    let workspace_bytes = workspace_size(model.header(), &frames.camera)?;
    device.run()?;
    let results = fs::read(device.files.path().join("results.bin"))?;
    let mut words = results.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));

    let mut workspace = vec![0; workspace_bytes];
    let mut host = Pipeline::new(&model, &frames.camera, &mut workspace)?;
    let mut instructions = Vec::new();
    let mut guesses = Vec::new();
    let mut mismatches = 0;
    for frame in &frames.frames {
        let prediction = host.classify(frame)?;
        let mut expected = Vec::new();
        for answer in std::iter::once(prediction).chain(host.cells()) {
            answer::write_words(&answer, |word| {
                expected.push(word);
                Some(())
            });
        }
        let ticks = words.next().context("the firmware's results are cut short")?;
        let actual: Vec<_> = words.by_ref().take(expected.len()).collect();
        instructions.push((f64::from(ticks) * device.core.board().instructions_per_tick) as u64);
        // The best guess follows the novelty.
        guesses.extend(actual.get(1).map(|&class| class as usize));
        mismatches += usize::from(actual != expected);
    }
    let stack_bytes = words.next().context("the firmware's results are cut short")? as usize;
    Ok(Measurement {
        frames: instructions.len(),
        mismatches,
        instructions: instructions.iter().copied().max().context("there are no frames")?,
        mean_instructions: instructions.iter().sum::<u64>() / instructions.len() as u64,
        ram_bytes: workspace_bytes + device.image.statics + stack_bytes,
        stack_bytes,
        flash_bytes: model.stored_len() + device.image.flash,
        profile: with_cycles.then(|| device.profile()).transpose()?,
        worst_frame: (0..instructions.len()).max_by_key(|&frame| instructions[frame]).unwrap_or(0),
        guesses,
    })
}

impl std::fmt::Display for Measurement {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(
            f,
            "Frames            {}, of which {} differ from the host",
            self.frames, self.mismatches
        )?;
        writeln!(
            f,
            "Instructions      {} at worst, {} on average",
            self.instructions, self.mean_instructions
        )?;
        if let Some(profile) = &self.profile {
            writeln!(
                f,
                "Estimated cycles  {} at worst, {} on average",
                profile.cycles, profile.mean_cycles
            )?;
        }
        writeln!(
            f,
            "RAM               {} bytes, of which {} are stack",
            self.ram_bytes, self.stack_bytes
        )?;
        write!(f, "Flash             {} bytes", self.flash_bytes)
    }
}

//! Training each case's model, and measuring it under QEMU.

use anyhow::{Context, Result, ensure};
use covarium::cost::{self, Constant, Dimensions, Quantity};
use covarium::research::Observations;
use covarium::{Folder, LabelledFrame, Picture, Quiet, Source, TrainingSet};
use covarium_core::classifier::{Classifier, Gallery};
use covarium_core::spd::Matrix;
use covarium_core::{Camera, Model, Orientation, View, workspace_size};
use rayon::prelude::*;

use super::cases::{self, Case};
use crate::checkout::root;
use crate::cores::Core;
use crate::emulator::{Device, Measurement, compare};
use crate::firmware::Build;
use crate::frames::{Frames, at_most};

/// One quantity, measured for one model and camera.
#[derive(Clone, Debug)]
pub struct Reading {
    pub quantity: Quantity,
    pub core: cost::Core,
    pub value: f64,
    /// Whether the build had every optional part, which makes each row and run dearer.
    pub is_whole_library: bool,
    dimensions: Dimensions,
    camera: Camera,
}

impl Reading {
    /// How many times the reading includes a constant, according to the cost model.
    pub fn count(&self, constant: Constant) -> Result<f64> {
        Ok(constant.count(&self.dimensions, &self.camera)?)
    }
}

impl std::fmt::Display for Reading {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let header = &self.dimensions.header;
        let parts = Vec::from_iter(self.dimensions.parts().iter().map(|part| part.feature()));
        write!(f, "{} of {}, ", parts.join("+"), header.view.size)?;
        write!(f, "D = {}, {} samples, ", header.descriptor.dim, header.view.samples)?;
        write!(f, "camera {}:{}", self.camera.format().name(), self.camera.size())
    }
}

/// Measures every case: its cycles or instructions on each core, and its bytes on the Cortex-M4.
pub fn all_cases() -> Result<Vec<Reading>> {
    let pictures = Pictures::open()?;
    let mut readings = cycles_with_whole_library(&pictures)?;
    let cases = [cases::for_parts(), cases::like_presets()].concat();
    for (index, case) in cases.iter().enumerate() {
        eprintln!("flash and stack: build {} of {}", index + 1, cases.len());
        let model = pictures.train(case)?;
        for &camera in &case.cameras {
            readings.extend(with_own_build(&model, &pictures.frame_for(&model, camera)?, camera)?);
        }
    }
    Ok(readings)
}

fn cycles_with_whole_library(pictures: &Pictures) -> Result<Vec<Reading>> {
    let mut inputs = Vec::new();
    for case in [cases::for_cycles(), cases::like_presets()].concat() {
        let model = pictures.train(&case)?;
        for &camera in &case.cameras {
            inputs.push((pictures.frame_for(&model, camera)?, model.clone()));
        }
    }
    let of_core = |core: cost::Core| {
        eprintln!("cycles: {} cases on {core:?}", inputs.len());
        let build = Build { whole_library: true, ..Core::from(core).into() };
        let mut device = Device::new(&build, "measure", &inputs[0].1, &inputs[0].0, 0)?;
        let mut readings = Vec::new();
        for (frames, model) in &inputs {
            if build.core.has_room_for(&Model::load(model)?, &frames.camera) {
                device = device.with_inputs(model, frames)?;
                let reading = run(core, &device, model, frames)?.0;
                readings.push(Reading { is_whole_library: true, ..reading });
            }
        }
        Ok(readings)
    };
    let readings: Result<Vec<_>> = cost::Core::MEASURED.into_par_iter().map(of_core).collect();
    Ok(readings?.concat())
}

/// Readings of a build with only the parts that the model and `camera` need.
fn with_own_build(model_bytes: &[u8], frames: &Frames, camera: Camera) -> Result<Vec<Reading>> {
    let model = Model::load(model_bytes)?;
    let of_camera = Frames { camera, ..frames.clone() };
    let device = Device::new(&Core::M4.into(), "measure", model_bytes, &of_camera, 0)?;
    let dimensions = Dimensions::of(&model);
    let bytes = |quantity, bytes| Reading {
        quantity,
        core: cost::Core::M4,
        is_whole_library: false,
        value: bytes as f64,
        dimensions,
        camera,
    };
    let mut readings = vec![bytes(Quantity::FlashBytes, device.image().flash)];
    // The emulated camera cannot be turned, so a build for one that is gives only its flash.
    if camera == frames.camera {
        let (cycles, measurement) = run(cost::Core::M4, &device, model_bytes, frames)?;
        let stack_bytes = measurement.ram_bytes - workspace_size(model.header(), &camera)?;
        readings.extend([cycles, bytes(Quantity::StackBytes, stack_bytes)]);
    }
    Ok(readings)
}

/// Classifies one frame on the device. Returns its cycles or instructions, and all else that was measured.
fn run(
    core: cost::Core,
    device: &Device,
    model_bytes: &[u8],
    frames: &Frames,
) -> Result<(Reading, Measurement)> {
    let measurement = compare(device, model_bytes, frames, core == cost::Core::M4)?;
    ensure!(measurement.mismatches == 0, "the device and the host disagree");
    let model = Model::load(model_bytes)?;
    let mut dimensions = Dimensions::of(&model);
    if let Classifier::AirmNearest(gallery) = model.body().classifier {
        dimensions.effort.mean = distances_taken(&model, gallery, &frames.frames[0])? as f32;
    }
    let value =
        measurement.profile.as_ref().map_or(measurement.instructions, |it| it.cycles) as f64;
    let reading = Reading {
        quantity: Quantity::Cycles,
        core,
        value,
        is_whole_library: false,
        dimensions,
        camera: frames.camera,
    };
    Ok((reading, measurement))
}

/// The AIRM distances that a search takes, for a grey frame of the model's size.
fn distances_taken(model: &Model, gallery: Gallery, frame: &[u8]) -> Result<usize> {
    let observations = Observations::new(&model.header().view, frame);
    let mut values = observations.describe(model.body().descriptor, 0)?;
    let mut matrix = Matrix::new(&mut values);
    let mut buffer = vec![0; Gallery::words(matrix.order(), gallery.entries())];
    let nearest = gallery.query(&mut matrix, &mut buffer).nearest();
    Ok(nearest.context("the gallery is empty")?.visited)
}

/// The sample pictures, which are grey.
struct Pictures {
    /// Sorted by class.
    train: Vec<Picture>,
    test: Vec<Source>,
}

impl Pictures {
    fn open() -> Result<Self> {
        let sources = |part| -> Result<Vec<Source>> {
            let folder = Folder::open(&[root().join("data/sample")], part)?;
            Ok(folder.pictures.into_iter().map(|picture| picture.source).collect())
        };
        let train = sources("train")?.into_iter().map(|source| Picture::open(source.path()));
        Ok(Self { train: train.collect::<Result<_, _>>()?, test: sources("test")? })
    }

    /// The bytes of a case's model. Its cost depends on how many classes it has and not on what
    /// they show, so the pictures are simply cut into that many runs.
    fn train(&self, case: &Case) -> Result<Vec<u8>> {
        let view = View::whole(case.size, false);
        let grey = self.train.iter().map(|picture| picture.frame(&view));
        let grey = grey.collect::<Result<Vec<_>, _>>()?;
        let frames = grey.iter().enumerate().map(|(index, frame)| LabelledFrame {
            pixels: if case.colour { tinted(frame) } else { frame.clone() },
            label: (index * case.classes / grey.len()).to_string(),
            capture: None,
        });
        let set = TrainingSet::from_frames(case.size, case.colour, frames)?;
        let model = covarium::train(&set, &case.options, &Quiet)?.bytes;
        if case.enrolled_pictures == 0 {
            return Ok(model);
        }
        let examples = at_most(case.enrolled_pictures, &self.test);
        Ok(covarium::enrol(&Model::load(&model)?, "enrolled", &examples, &Quiet)?)
    }

    /// One picture that no model was trained on, as the camera would deliver it if it were upright.
    fn frame_for(&self, model: &[u8], camera: Camera) -> Result<Frames> {
        let upright = camera.with_orientation(Orientation::Upright);
        Frames::capture(&self.test[1..2], &Model::load(model)?.header().view, Some(upright))
    }
}

/// A colour frame whose channels differ, made from a grey one.
fn tinted(grey: &[u8]) -> Vec<u8> {
    let pixels = grey.iter().zip(grey.iter().rev());
    pixels.flat_map(|(&level, &opposite)| [level, level, level.midpoint(opposite)]).collect()
}

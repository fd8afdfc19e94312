//! What a model costs on a Cortex-M4F, with the library built at `opt-level = "s"`.
//!
//! The constants here are measured, and tests under QEMU hold the firmware to them.

mod cycles;
mod dimensions;
mod pace;

use covarium_core::classifier::ClassifierKind;
use covarium_core::{Camera, Model, Part, Parts, PixelFormat, View, workspace_size};

use crate::base::error::Error;
use cycles::Work;
pub use dimensions::Dimensions;
pub use pace::{Pace, Timing};

/// Stack that loading a model and classifying take with these optional parts, rounded up.
fn stack(parts: Parts) -> usize {
    let of_part = |part| match part {
        Part::Gabor => 1300,
        Part::Grid | Part::Enrolment => 300,
        _ => 0,
    };
    2000 + parts.iter().map(of_part).sum::<usize>()
}

/// Flash that the library takes with only these optional parts, rounded up.
fn library_flash(parts: Parts) -> usize {
    let of_part = |part| match part {
        Part::Fine | Part::LogCholesky => 0,
        Part::Colour => 750,
        Part::Invariant => 500,
        Part::Oriented => 100,
        Part::Gabor => 3600,
        Part::Plain => 1400,
        Part::Fourier => 1550,
        Part::Nystrom => 4800,
        Part::Wide => 900,
        Part::Logarithm => 1800,
        Part::Airm => 3600,
        Part::Grid => 1950,
        Part::Enrolment => 2350,
        Part::Rgb565 => 1600,
        Part::Rgb888 => 1250,
        Part::Yuv => 1550,
        Part::Raw if parts.contains(Part::Colour) => 4800,
        Part::Raw => 3700,
        Part::Shrink if !parts.contains(Part::Colour) => 2250,
        Part::Shrink if parts.contains(Part::Rgb565) => 5300,
        Part::Shrink => 3500,
        Part::Turned => 300,
    };
    24_700 + parts.iter().map(of_part).sum::<usize>()
}

/// What a model needs with a camera. Sizes are in bytes.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Cost {
    /// Estimated cycles from the camera's bytes to the label. For a gallery, of a typical frame.
    pub cycles: u64,
    /// The same, or for a gallery those of the dearest held-out training frame.
    pub worst_cycles: u64,
    /// For a gallery, those of a frame so strange that every entry has to be tried.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exhaustive_cycles: Option<u64>,
    /// Exactly what the pipeline must be given.
    pub workspace_bytes: usize,
    /// The workspace and the stack.
    pub ram_bytes: usize,
    /// The model's file.
    pub model_bytes: usize,
    /// The model and the library's code and tables.
    pub flash_bytes: usize,
    /// The Cargo features of `covarium-core` that must be on.
    pub cargo_features: Vec<&'static str>,
}

impl Cost {
    /// Fails if the camera does not suit the model.
    pub fn new(model: &Model, camera: &Camera) -> Result<Self, Error> {
        Self::with_model_bytes(&Dimensions::of(model), camera, model.stored_len())
    }

    /// The same before there is a model. Its bytes may come out a little fewer.
    pub fn planned(dimensions: &Dimensions, camera: &Camera) -> Result<Self, Error> {
        Self::with_model_bytes(dimensions, camera, dimensions.model_bytes())
    }

    fn with_model_bytes(
        dimensions: &Dimensions,
        camera: &Camera,
        model_bytes: usize,
    ) -> Result<Self, Error> {
        let Dimensions { header, effort, .. } = dimensions;
        let (workspace_bytes, work) =
            (workspace_size(header, camera)?, Work::new(dimensions, camera)?);
        let parts = dimensions.parts().union(camera.parts()).with_if(work.shrinks, Part::Shrink);
        let is_gallery = header.classifier.kind == ClassifierKind::AirmNearest;
        Ok(Self {
            cycles: work.total(effort.mean.into()),
            worst_cycles: work.total(effort.most.into()),
            exhaustive_cycles: is_gallery.then(|| work.total(header.classifier.references as f64)),
            workspace_bytes,
            ram_bytes: workspace_bytes + stack(parts),
            model_bytes,
            flash_bytes: model_bytes + library_flash(parts),
            cargo_features: parts.iter().map(Part::feature).collect(),
        })
    }
}

/// The camera for which costs are given unless one is named: of the model's size, and RGB565 or,
/// for a grey model, grey.
pub const fn usual_camera(view: &View) -> Camera {
    let format = if view.colour { PixelFormat::Rgb565Be } else { PixelFormat::Grey8 };
    Camera::new(format, view.size.width, view.size.height)
}

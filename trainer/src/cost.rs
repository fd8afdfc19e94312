//! What a model costs on the device.

use covarium_core::{Camera, Model, Part, PixelFormat, View, workspace_size};

use crate::Error;

/// Stack that loading a model and classifying take on a Cortex-M4F, rounded up. A test under QEMU
/// holds the firmware to it.
pub const STACK: usize = 3200;

/// Flash that the library takes there with `opt-level = "s"` and only these optional parts, rounded
/// up and tested likewise.
pub fn library_flash(parts: impl Iterator<Item = Part>) -> usize {
    let of_part = |part| match part {
        Part::Oriented => 1900,
        Part::Gabor => 6200,
        Part::Nystrom => 3600,
        Part::Logarithm => 2700,
        Part::Airm => 4900,
        Part::Yuv => 600,
        Part::Raw => 2600,
    };
    40_300 + parts.map(of_part).sum::<usize>()
}

/// What a model needs with a camera. Sizes are in bytes.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Cost {
    /// Exactly what the pipeline must be given.
    pub workspace_bytes: usize,
    /// The workspace and [`STACK`].
    pub ram_bytes: usize,
    /// The model's file.
    pub model_bytes: usize,
    /// The model and [`library_flash`].
    pub flash_bytes: usize,
    /// The Cargo features of `covarium-core` that must be on.
    pub cargo_features: Vec<&'static str>,
}

impl Cost {
    /// Fails if the camera does not suit the model.
    pub fn new(model: &Model, camera: &Camera) -> Result<Self, Error> {
        let (workspace_bytes, model_bytes) =
            (workspace_size(model.header(), camera)?, model.stored_len());
        let parts = || model.parts().chain(camera.format().part());
        Ok(Self {
            workspace_bytes,
            ram_bytes: workspace_bytes + STACK,
            model_bytes,
            flash_bytes: model_bytes + library_flash(parts()),
            cargo_features: parts().map(Part::feature).collect(),
        })
    }
}

/// The format for which costs are given unless a camera is named: RGB565, or grey for a grey model.
pub const fn usual_format(view: &View) -> PixelFormat {
    if view.colour { PixelFormat::Rgb565Be } else { PixelFormat::Grey8 }
}

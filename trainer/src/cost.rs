//! What a model costs on the device.

use covarium_core::{Camera, Header, PixelFormat, View, workspace_size};

use crate::Error;

/// Flash that the library's code and tables take on a Cortex-M4F, rounded up. A test under QEMU
/// holds the example firmware to it.
pub const LIBRARY_FLASH: usize = 36 * 1024;
/// Stack that loading a model and classifying take there, rounded up and tested likewise.
pub const STACK: usize = 3 * 1024;

/// The memory that a model needs with a camera, in bytes.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Cost {
    /// Exactly what the pipeline must be given.
    pub workspace_bytes: usize,
    /// The workspace and [`STACK`].
    pub ram_bytes: usize,
    /// The model's file.
    pub model_bytes: usize,
    /// The model and [`LIBRARY_FLASH`].
    pub flash_bytes: usize,
}

impl Cost {
    /// For a model of `model_bytes` with this header.
    pub fn new(header: &Header, model_bytes: usize, camera: &Camera) -> Result<Self, Error> {
        let workspace_bytes = workspace_size(header, camera)?;
        Ok(Self {
            workspace_bytes,
            ram_bytes: workspace_bytes + STACK,
            model_bytes,
            flash_bytes: model_bytes + LIBRARY_FLASH,
        })
    }
}

/// The format for which costs are given unless a camera is named: RGB565, or grey for a grey model.
pub const fn usual_format(view: &View) -> PixelFormat {
    if view.colour { PixelFormat::Rgb565Be } else { PixelFormat::Grey8 }
}

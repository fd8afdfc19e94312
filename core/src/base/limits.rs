//! The largest model and camera that the library accepts. The integer stages rely on these limits
//! to rule out overflow.

/// Shortest side of a model's frame, in pixels.
pub const MIN_SIDE: u16 = 8;
/// Longest side of a model's frame, in pixels.
pub const MAX_SIDE: u16 = 512;
/// Longest side of a camera's frame, in pixels.
pub const MAX_CAMERA_SIDE: u16 = 16_384;
/// Most values in one observation.
pub const MAX_INPUTS: usize = 32;
/// Largest dimension D of a map.
pub const MAX_DIM: usize = 256;
/// Most landmarks of a Nyström map.
pub const MAX_LANDMARKS: usize = 512;
/// Most observations in one descriptor: every pixel of the largest frame.
pub const MAX_OBSERVATIONS: usize = MAX_SIDE as usize * MAX_SIDE as usize;
/// Most classes.
pub const MAX_CLASSES: usize = 256;
/// Longest label, in bytes of UTF-8.
pub const MAX_LABEL_BYTES: usize = 255;
/// Most matrices in a gallery, and most novelty prototypes.
pub const MAX_REFERENCES: usize = u16::MAX as usize;
/// Most coordinates of a signature.
pub const MAX_DIRECTIONS: usize = 32;
/// Most exclusions and rejectors together: linear functions that mark frames as never known.
pub const MAX_EXCLUSIONS: usize = 8;
/// Most classes that can be enrolled.
pub const MAX_ENROLLED_CLASSES: usize = 256;
/// Most columns, and most rows, of a grid.
pub const MAX_GRID_SIDE: u16 = 16;
/// Largest magnitude of a float in a model. Scores then stay far from overflow.
pub const MAX_MAGNITUDE: f32 = 1e12;

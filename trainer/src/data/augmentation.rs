//! Augmentation: training on randomly varied images of each frame, as well as on the frame.

use covarium_core::Size;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::distortion::Distortion;

/// An image is shifted by up to this many pixels, so that other pixels are sampled.
const MAX_SHIFT: i32 = 2;
/// The share of images that stay undistorted. With few samples, one image of a frame as it was
/// taken says too little about it.
pub const UNDISTORTED_SHARE: f64 = 0.4;
/// No distortion brightens a frame past this mean level, or a white frame would look known.
const MAX_MEAN_LEVEL: f32 = 240.0;

/// How augmented images differ from their frames. Each is at least shifted by up to two pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Augmentation {
    /// Whether most of them get a camera's faults, such as blur, noise and a change of exposure.
    pub distorts: bool,
    /// Whether half of them are mirrored.
    pub mirrors: bool,
    /// The share of the undistorted ones that is rounded to RGB565.
    pub rgb565_share: f64,
    /// The most images of each frame, where the user has set that.
    pub max_per_frame: Option<usize>,
}

/// One augmented image's random choices.
#[derive(Clone, Copy, Debug)]
pub struct Variation {
    pub augmentation: Augmentation,
    pub seed: u64,
}

impl Variation {
    /// Draws the image of a frame.
    pub fn apply(self, frame: &[u8], size: Size) -> Vec<u8> {
        let Augmentation { distorts, mirrors, rgb565_share, .. } = self.augmentation;
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let shift = [(); 2].map(|()| rng.random_range(-MAX_SHIFT..=MAX_SHIFT) as isize);
        let is_mirrored = rng.random_bool(0.5) && mirrors;
        let moved = shifted(frame, size, shift, is_mirrored);

        if distorts && !rng.random_bool(UNDISTORTED_SHARE) {
            let mut distortion = Distortion::random(&mut rng);
            let sum: u32 = frame.iter().map(|&level| u32::from(level)).sum();
            let max_gain = (MAX_MEAN_LEVEL / (sum as f32 / frame.len() as f32)).max(1.0);
            distortion.gains = distortion.gains.map(|gain| gain.min(max_gain));
            distortion.apply(&moved, size, &mut rng)
        } else if rng.random_bool(rgb565_share) {
            Distortion { rgb565: true, ..Distortion::NONE }.apply(&moved, size, &mut rng)
        } else {
            moved
        }
    }
}

/// The frame is reflected at its edges, which keeps the texture there.
fn shifted(frame: &[u8], size: Size, [right, down]: [isize; 2], is_mirrored: bool) -> Vec<u8> {
    let [width, height] = [size.width, size.height].map(usize::from);
    let channels = frame.len() / size.area();
    let source = |at: usize, shift: isize, len: usize| {
        (len - 1) - (len - 1).abs_diff((at as isize + shift).unsigned_abs())
    };
    let columns =
        (0..width).map(|x| source(if is_mirrored { width - 1 - x } else { x }, right, width));
    let offsets = Vec::from_iter(columns.flat_map(|x| x * channels..(x + 1) * channels));
    let mut moved = Vec::with_capacity(frame.len());
    for y in 0..height {
        let row = &frame[source(y, down, height) * offsets.len()..];
        moved.extend(offsets.iter().map(|&offset| row[offset]));
    }
    moved
}

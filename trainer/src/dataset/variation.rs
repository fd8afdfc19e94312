//! The random differences between a training frame and its copies.

use covarium_core::Size;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::Distortion;

/// A copy is moved by up to this many pixels, so that other pixels are sampled.
const MOST_SHIFT: i32 = 1;
/// No distortion brightens a frame past this mean level.
const BRIGHTEST_MEAN: f32 = 240.0;

#[derive(Clone, Copy, Debug)]
pub struct Variation {
    pub seed: u64,
    pub may_mirror: bool,
    pub rounded_share: f64,
    pub distorts: bool,
}

impl Variation {
    pub fn apply(self, frame: &[u8], size: Size) -> Vec<u8> {
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let (width, height) = (usize::from(size.width), usize::from(size.height));

        let [right, down] = [(); 2].map(|()| rng.random_range(-MOST_SHIFT..=MOST_SHIFT) as isize);
        let (is_mirrored, channels) =
            (rng.random_bool(0.5) && self.may_mirror, frame.len() / size.area());
        // Reflected at the edges, which keeps the texture there.
        let source = |at: usize, shift: isize, len: usize| {
            (len - 1) - (len - 1).abs_diff((at as isize + shift).unsigned_abs())
        };
        let columns =
            (0..width).map(|x| source(if is_mirrored { width - 1 - x } else { x }, right, width));
        let places: Vec<_> = columns.flat_map(|x| x * channels..(x + 1) * channels).collect();
        let mut moved = Vec::with_capacity(frame.len());
        for y in 0..height {
            let row = &frame[source(y, down, height) * places.len()..];
            moved.extend(places.iter().map(|&place| row[place]));
        }
        if !self.distorts {
            return if rng.random_bool(self.rounded_share) {
                Distortion { rgb565: true, ..Distortion::NONE }.apply(&moved, size, &mut rng)
            } else {
                moved
            };
        }

        let mut distortion = Distortion::random(&mut rng);
        // Washed-out copies would make a white frame look known.
        let mean =
            frame.iter().map(|&level| u32::from(level)).sum::<u32>() as f32 / frame.len() as f32;
        distortion.gains = distortion.gains.map(|gain| gain.min((BRIGHTEST_MEAN / mean).max(1.0)));
        distortion.apply(&moved, size, &mut rng)
    }
}

//! What a real camera does to a picture.
//!
//! A model that has seen only clean pictures collapses under a slight blur or a change of exposure,
//! and is confident about it. So the trainer also shows it distorted images.

use covarium_core::Size;
use covarium_core::pixels::{brightness, expand_565, pack_565};
use rand::{Rng, RngExt};

/// Changes to a frame, in the order in which a camera makes them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Distortion {
    /// Enlargement about the centre, from 1 up.
    pub zoom: f32,
    /// The deviation of a Gaussian blur, in pixels.
    pub blur: f32,
    /// The share of light lost in the corners.
    pub vignette: f32,
    /// Factors on red, green and blue. A grey frame gets their brightness.
    pub gains: [f32; 3],
    /// The power to which levels from 0 to 1 are raised.
    pub gamma: f32,
    /// The deviation of the noise, in levels.
    pub noise: f32,
    /// Whether the frame passes through RGB565.
    pub rgb565: bool,
}

impl Distortion {
    /// Changes nothing.
    pub const NONE: Self = Self {
        zoom: 1.0,
        blur: 0.0,
        vignette: 0.0,
        gains: [1.0; 3],
        gamma: 1.0,
        noise: 0.0,
        rgb565: false,
    };

    /// A few faults at once, each usually up to somewhat more than a cheap camera module shows, and
    /// now and then well past that.
    pub(super) fn random(rng: &mut impl Rng) -> Self {
        let mut sometimes = |chance: f64, range: std::ops::Range<f32>| {
            let severity = if rng.random_bool(0.3) { 1.6 } else { 1.0 };
            if rng.random_bool(chance) { severity * rng.random_range(range) } else { 0.0 }
        };
        let exposure = sometimes(0.45, -0.7..0.35).exp();
        let cast = sometimes(0.3, -0.22..0.15);
        let warmth = sometimes(0.35, -0.16..0.16);
        Self {
            zoom: 1.0 + sometimes(0.2, 0.02..0.25),
            blur: sometimes(0.3, 0.3..0.95),
            vignette: sometimes(0.2, 0.0..0.4),
            gains: [cast + warmth, 0.0, cast - warmth].map(|tint| exposure * tint.exp()),
            gamma: sometimes(0.3, -0.3..0.3).exp(),
            noise: sometimes(0.3, 0.5..4.0),
            rgb565: rng.random_bool(0.25),
        }
    }

    /// Distorts a grey or RGB frame. `rng` makes the noise.
    pub fn apply(&self, frame: &[u8], size: Size, rng: &mut impl Rng) -> Vec<u8> {
        let channels = frame.len() / size.area();
        let [width, height] = [size.width, size.height].map(usize::from);
        let mut levels: Vec<_> = frame.iter().map(|&level| f32::from(level)).collect();
        if self.zoom > 1.0 {
            levels = resample(&levels, width, height, |at, len| self.zoom_taps(at, len));
        }
        if self.blur > 0.0 {
            levels = resample(&levels, width, height, |at, len| self.blur_taps(at, len));
        }
        if self.vignette > 0.0 {
            let off_centre =
                |at: usize, len: usize| (2.0 * at as f32 / (len - 1) as f32 - 1.0).powi(2) / 2.0;
            for (y, row) in levels.chunks_exact_mut(width * channels).enumerate() {
                for (x, pixel) in row.chunks_exact_mut(channels).enumerate() {
                    let light =
                        1.0 - self.vignette * (off_centre(x, width) + off_centre(y, height));
                    pixel.iter_mut().for_each(|level| *level *= light);
                }
            }
        }

        let curves: Vec<_> = if channels == 3 {
            self.gains.to_vec()
        } else {
            vec![0.299 * self.gains[0] + 0.587 * self.gains[1] + 0.114 * self.gains[2]]
        }
        .into_iter()
        .map(|gain| self.curve(gain))
        .collect();
        // The sum of four bytes is nearly Gaussian, with this mean and deviation.
        let mut noise = || {
            if self.noise > 0.0 {
                (rng.next_u32().to_le_bytes().map(u32::from).iter().sum::<u32>() as f32 - 510.0)
                    / 147.8
                    * self.noise
            } else {
                0.0
            }
        };
        let develop = |(level, curve): (&f32, &Vec<f32>)| {
            (curve[((level * 4.0 + 0.5) as usize).min(curve.len() - 1)] + noise() + 0.5) as u8
        };
        let mut frame: Vec<_> = levels.iter().zip(curves.iter().cycle()).map(develop).collect();
        if self.rgb565 && channels == 3 {
            frame.as_chunks_mut().0.iter_mut().for_each(|pixel| *pixel = through_rgb565(*pixel));
        } else if self.rgb565 {
            frame.iter_mut().for_each(|level| *level = brightness(through_rgb565([*level; 3])));
        }
        frame
    }

    /// Gain and gamma for each quarter level.
    fn curve(&self, gain: f32) -> Vec<f32> {
        let curved = |light: f32| if self.gamma == 1.0 { light } else { light.powf(self.gamma) };
        (0..=1020)
            .map(|quarters| 255.0 * curved((gain * quarters as f32 / 1020.0).min(1.0)))
            .collect()
    }

    fn zoom_taps(&self, at: usize, len: usize) -> Taps {
        let centre = (len - 1) as f32 / 2.0;
        let source = centre + (at as f32 - centre) / self.zoom;
        vec![
            (source as usize, 1.0 - source.fract()),
            ((source as usize + 1).min(len - 1), source.fract()),
        ]
    }

    fn blur_taps(&self, at: usize, len: usize) -> Taps {
        let reach = (2.5 * self.blur).ceil() as isize;
        let weight = |offset: isize| (-0.5 * (offset as f32 / self.blur).powi(2)).exp();
        let total: f32 = (-reach..=reach).map(weight).sum();
        (-reach..=reach)
            .map(|offset| (at.saturating_add_signed(offset).min(len - 1), weight(offset) / total))
            .collect()
    }
}

/// The places along an axis that make up one output, and their weights.
type Taps = Vec<(usize, f32)>;

/// Filters down the columns and transposes, twice, so that the inner loop always runs along a row.
fn resample(
    levels: &[f32],
    width: usize,
    height: usize,
    taps: impl Fn(usize, usize) -> Taps,
) -> Vec<f32> {
    let channels = levels.len() / (width * height);
    let pass = |levels: &[f32], width: usize, height: usize| {
        let mut transposed = vec![0.0; levels.len()];
        let mut row = vec![0.0; width * channels];
        for y in 0..height {
            row.fill(0.0);
            for (source, weight) in taps(y, height) {
                row.iter_mut()
                    .zip(&levels[source * width * channels..])
                    .for_each(|(sum, level)| *sum += weight * level);
            }
            for channel in 0..channels {
                (0..width).for_each(|x| {
                    transposed[(x * height + y) * channels + channel] = row[x * channels + channel]
                });
            }
        }
        transposed
    };
    pass(&pass(levels, width, height), height, width)
}

fn through_rgb565(pixel: [u8; 3]) -> [u8; 3] {
    expand_565(pack_565(pixel))
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::*;

    const SIZE: Size = Size::new(41, 31);

    fn apply(distortion: Distortion, level: impl Fn(usize) -> u8) -> Vec<f32> {
        let frame: Vec<_> = (0..SIZE.area()).map(level).collect();
        distortion
            .apply(&frame, SIZE, &mut ChaCha8Rng::seed_from_u64(0))
            .into_iter()
            .map(f32::from)
            .collect()
    }

    #[test]
    fn each_fault_has_the_strength_that_it_states() {
        let none = Distortion::NONE;
        let centre = SIZE.area() / 2;
        assert!(
            apply(none, |at| at as u8)
                .iter()
                .enumerate()
                .all(|(at, &level)| level == f32::from(at as u8))
        );
        assert_eq!(apply(Distortion { gains: [0.6; 3], ..none }, |_| 200)[0], 120.0);
        assert_eq!(apply(Distortion { gamma: 2.0, ..none }, |_| 51)[0], 10.0);
        assert_eq!(apply(Distortion { vignette: 0.3, ..none }, |_| 200)[0], 140.0);
        assert_eq!(
            apply(Distortion { zoom: 2.0, ..none }, |at| (at % 41) as u8)[..3],
            [10.0, 11.0, 11.0]
        );

        let peak = apply(Distortion { blur: 1.0, ..none }, |at| if at == centre { 255 } else { 0 })
            [centre];
        assert_eq!(peak, (255.0 / std::f32::consts::TAU).round());
        let noisy = apply(Distortion { noise: 3.0, ..none }, |_| 100);
        let variance =
            noisy.iter().map(|level| (level - 100.0).powi(2)).sum::<f32>() / noisy.len() as f32;
        assert!((variance.sqrt() - 3.0).abs() < 0.2);
    }
}

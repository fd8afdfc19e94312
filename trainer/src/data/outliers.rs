//! Made-up frames of what a model must not know.
//!
//! A model that has seen only its own classes puts everything else among them, often with
//! confidence. Users have no pictures of "everything else", so the trainer draws some.

use covarium_core::View;
use covarium_core::pixels::{brightness, expand_565, pack_565};
use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::distortion::Distortion;
use super::training_set::TrainingSet;

const MAX_SHAPES: f32 = 300.0;

/// A kind of frame that is never one of the classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlier {
    /// Independent pixels, from a sensor that has lost its clock.
    Noise,
    /// A training frame in RGB565 with its bytes swapped, as a wrongly described camera gives it.
    SwappedBytes,
    /// A training frame with so much gain that most of it is clipped to white.
    Overexposed,
    /// Dark blotches, from a covered lens at high gain.
    CoveredLens,
    /// Overlapping shapes of all sizes. Such "dead leaves" have the statistics of photographs.
    Scene,
}

impl Outlier {
    /// Draws frame number `index` of this kind, at the size and in the colours of `view`.
    pub fn draw(self, view: &View, set: &TrainingSet, seed: u64, index: usize) -> Vec<u8> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream((index as u64) << 8 | self as u64);
        let mut canvas = Canvas::new(view);
        let frame = &set.examples[rng.random_range(0..set.count())].frame;
        match self {
            Self::Noise => canvas.fill_with_noise(&mut rng),
            Self::SwappedBytes => canvas.fill_with_swapped_bytes(frame, &mut rng),
            Self::Overexposed => {
                let gain = rng.random_range(1.1..2.5) * 255.0 / median(frame).max(1.0);
                canvas.fill_from(frame, |pixel| pixel.map(|level| gain * f32::from(level)));
            }
            Self::CoveredLens => canvas.fill_with_blotches(&mut rng),
            Self::Scene => canvas.fill_with_scene(&mut rng),
        }
        let frame = canvas.into_frame(view.colour);
        match self {
            Self::Noise | Self::SwappedBytes | Self::Overexposed => frame,
            Self::CoveredLens | Self::Scene => optics(&mut rng).apply(&frame, view.size, &mut rng),
        }
    }
}

/// A camera's faults, with any amount of blur: foreign things are seldom in focus.
fn optics(rng: &mut impl Rng) -> Distortion {
    let blur = log_uniform(rng, 0.3, 3.0);
    Distortion { blur, zoom: 1.0, ..Distortion::random(rng) }
}

fn median(frame: &[u8]) -> f32 {
    f32::from(*frame.to_vec().select_nth_unstable(frame.len() / 2).1)
}

/// A number whose logarithm is uniform, so that each order of magnitude is as likely.
fn log_uniform(rng: &mut impl Rng, min: f32, max: f32) -> f32 {
    rng.random_range(min.ln()..max.ln()).exp()
}

struct Canvas {
    width: usize,
    height: usize,
    pixels: Vec<[f32; 3]>,
}

impl Canvas {
    fn new(view: &View) -> Self {
        let [width, height] = [view.size.width, view.size.height].map(usize::from);
        Self { width, height, pixels: vec![[0.0; 3]; width * height] }
    }

    fn into_frame(self, colour: bool) -> Vec<u8> {
        let pixels = self.pixels.into_iter().map(|pixel| pixel.map(|level| (level + 0.5) as u8));
        if colour { pixels.flatten().collect() } else { pixels.map(brightness).collect() }
    }

    /// From faint noise to the full range, in colour or grey.
    fn fill_with_noise(&mut self, rng: &mut impl Rng) {
        let reach = rng.random_range(24.0..180.0f32).min(127.0);
        let middle = rng.random_range(reach..=255.0 - reach);
        let is_grey = rng.random_bool(0.5);
        for pixel in &mut self.pixels {
            let levels = [(); 3].map(|()| middle + rng.random_range(-reach..=reach));
            *pixel = if is_grey { [levels[0]; 3] } else { levels };
        }
    }

    /// Fills with what `change` makes of each pixel of a grey or RGB frame.
    fn fill_from(&mut self, frame: &[u8], mut change: impl FnMut([u8; 3]) -> [f32; 3]) {
        let channels = frame.len() / self.pixels.len();
        for (pixel, levels) in self.pixels.iter_mut().zip(frame.chunks_exact(channels)) {
            *pixel = change(levels.try_into().unwrap_or([levels[0]; 3]));
        }
    }

    /// A larger sensor's pixels are swapped before they are averaged. Their detail is made up.
    fn fill_with_swapped_bytes(&mut self, frame: &[u8], rng: &mut impl Rng) {
        let sensor_pixels = [1u8, 4, 9][rng.random_range(0..3)];
        let detail = log_uniform(rng, 1.0, 24.0);
        self.fill_from(frame, |pixel| {
            let mut mean = [0.0; 3];
            for _ in 0..sensor_pixels {
                let change = rng.random_range(-detail..=detail);
                let sensed = pixel.map(|level| (f32::from(level) + change) as u8);
                for (mean, level) in mean.iter_mut().zip(expand_565(pack_565(sensed).swap_bytes()))
                {
                    *mean += f32::from(level) / f32::from(sensor_pixels);
                }
            }
            mean
        });
    }

    fn fill_with_blotches(&mut self, rng: &mut impl Rng) {
        let mean = rng.random_range(8.0..48.0);
        let deviation = mean * rng.random_range(0.08..0.35);
        let tint = rng.random_range(0.0..1.0f32).powi(2);
        let coarsest = log_uniform(rng, 1.0, 12.0);
        let [common, red, green, blue] = [(); 4].map(|()| self.fractal_noise(rng, coarsest, 0.6));
        for (at, pixel) in self.pixels.iter_mut().enumerate() {
            let level = |own: f32| mean + deviation * ((1.0 - tint) * common[at] + tint * own);
            *pixel = [red[at], green[at], blue[at]].map(level);
        }
    }

    fn fill_with_scene(&mut self, rng: &mut impl Rng) {
        let palette = Palette::random(rng);
        self.pixels.fill(palette.colour(rng));
        let side = (self.pixels.len() as f32).sqrt();
        let count = log_uniform(rng, 2.0, MAX_SHAPES);
        // The more shapes there are, the smaller they start.
        let min_radius = side * log_uniform(rng, 0.3, 1.0) / count.sqrt();
        for _ in 0..count as usize {
            // A power law, which makes a scene look alike at every scale.
            let radius = (min_radius / rng.random_range(0.0..1.0f32).sqrt()).min(side / 2.0);
            self.paint_shape(radius, palette.colour(rng), rng);
        }
        let strength = log_uniform(rng, 0.01, 0.4);
        let coarsest = log_uniform(rng, side / 8.0, side);
        let roughness = rng.random_range(0.4..1.1);
        let shading = self.fractal_noise(rng, coarsest, roughness);
        for (pixel, shade) in self.pixels.iter_mut().zip(shading) {
            *pixel = pixel.map(|level| level * (1.0 + strength * shade));
        }
    }

    /// Paints an ellipse, a rectangle or a line, anywhere and at any angle.
    fn paint_shape(&mut self, radius: f32, colour: [f32; 3], rng: &mut impl Rng) {
        let [centre_x, centre_y] =
            [self.width, self.height].map(|len| rng.random_range(0.0..len as f32));
        let (sine, cosine) = rng.random_range(0.0..std::f32::consts::PI).sin_cos();
        let is_round = rng.random_bool(0.5);
        let is_line = rng.random_bool(0.25);
        let length = if is_line { 2.0 * radius } else { radius };
        let breadth =
            if is_line { rng.random_range(0.4..1.5) } else { radius * rng.random_range(0.3..1.0) };
        let around = |centre: f32, reach: f32, len: usize| {
            (centre - reach) as usize..len.min((centre + reach) as usize + 1)
        };
        for y in around(centre_y, length * sine + breadth * cosine.abs(), self.height) {
            for x in around(centre_x, length * cosine.abs() + breadth * sine, self.width) {
                let [right, down] = [x as f32 - centre_x, y as f32 - centre_y];
                let along = ((right * cosine + down * sine) / length).powi(2);
                let across = ((down * cosine - right * sine) / breadth).powi(2);
                let from_centre = if is_round { along + across } else { along.max(across) };
                if from_centre <= 1.0 {
                    self.pixels[y * self.width + x] = colour;
                }
            }
        }
    }

    /// Smooth noise at every scale from `coarsest` pixels down to one, with a deviation of about 1.
    /// Each scale has `roughness` times the amplitude of the one above.
    fn fractal_noise(&self, rng: &mut impl Rng, coarsest: f32, roughness: f32) -> Vec<f32> {
        let mut noise = vec![0.0; self.pixels.len()];
        let octaves = coarsest.max(1.0).log2() as i32 + 1;
        let total: f32 = (0..octaves).map(|octave| roughness.powi(2 * octave)).sum();
        for octave in 0..octaves {
            // Interpolated uniform noise of this reach has a deviation of 1.
            let reach = 2.6 * roughness.powi(octave) / total.sqrt();
            let spacing = coarsest / 2f32.powi(octave);
            let [columns, rows] =
                [self.width, self.height].map(|len| (len as f32 / spacing) as usize + 2);
            let knots =
                Vec::from_iter((0..columns * rows).map(|_| rng.random_range(-reach..=reach)));
            // Each pixel's knot, and how far the pixel is from there to the next.
            let places = |len: usize| {
                let place = |at: f32| (at as usize, at.fract());
                Vec::from_iter((0..len).map(|pixel| place(pixel as f32 / spacing)))
            };
            let across = places(self.width);
            let between = |from: f32, to: f32, share: f32| from + share * (to - from);
            for (row, (knot, down)) in noise.chunks_exact_mut(self.width).zip(places(self.height)) {
                let above = &knots[knot * columns..];
                let line = (0..columns).map(|x| between(above[x], above[columns + x], down));
                let line = Vec::from_iter(line);
                for (value, &(knot, right)) in row.iter_mut().zip(&across) {
                    *value += between(line[knot], line[knot + 1], right);
                }
            }
        }
        noise
    }
}

/// The colours of one scene, which scatter about a base colour.
struct Palette {
    base: [f32; 3],
    /// How far brightness varies, in levels.
    contrast: f32,
    /// How far each channel varies by itself, in levels.
    colourfulness: f32,
}

impl Palette {
    fn random(rng: &mut impl Rng) -> Self {
        let level = rng.random_range(40.0..200.0);
        let tint = rng.random_range(0.0..0.5);
        let contrast = log_uniform(rng, 8.0, 160.0);
        Self {
            base: [(); 3].map(|()| level * (1.0 + tint * rng.random_range(-1.0..1.0))),
            contrast,
            colourfulness: contrast * log_uniform(rng, 0.05, 0.8),
        }
    }

    fn colour(&self, rng: &mut impl Rng) -> [f32; 3] {
        let lighter = self.contrast * rng.random_range(-1.0..1.0);
        let level = |base: f32| base + lighter + self.colourfulness * rng.random_range(-1.0..1.0);
        self.base.map(level).map(|level| level.clamp(0.0, 255.0))
    }
}

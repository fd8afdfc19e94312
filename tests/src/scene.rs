//! Synthetic RGB scenes, to use as pictures and as frames.

use covarium_core::Size;
use covarium_core::pixels::brightness;
use rand::RngExt;

/// RGB pixels, row after row.
#[derive(Clone, Debug)]
pub struct Scene {
    /// The width and height in pixels.
    pub size: Size,
    /// The pixels.
    pub pixels: Vec<[u8; 3]>,
}

impl Scene {
    /// Builds a scene from a function of column and row, called row after row.
    pub fn from_fn(
        width: usize,
        height: usize,
        mut pixel: impl FnMut(usize, usize) -> [u8; 3],
    ) -> Self {
        let pixels = (0..width * height).map(|at| pixel(at % width, at / width)).collect();
        Self { size: Size::new(width as u16, height as u16), pixels }
    }

    /// Noisy slanted stripes, whose direction, frequency and tint depend on the class.
    pub fn stripes(class: usize, width: usize, height: usize, seed: u64) -> Self {
        let mut rng = crate::rng(seed);
        let phase = rng.random_range(0.0..6.0);
        let frequency = 0.3 + 0.35 * class as f32;
        let slant = class as f32 - 0.6;
        Self::from_fn(width, height, |x, y| {
            let wave = 60.0 * (phase + frequency * (x as f32 + slant * y as f32)).sin();
            std::array::from_fn(|channel| {
                let mean = if channel == class % 3 { 140.0 } else { 105.0 };
                let noise = rng.random_range(-20.0..20.0);
                (mean + wave + noise) as u8
            })
        })
    }

    /// The pixel at a column and row.
    pub fn at(&self, x: usize, y: usize) -> [u8; 3] {
        self.pixels[y * usize::from(self.size.width) + x]
    }

    /// The scene as an RGB888 frame.
    pub fn bytes(&self) -> &[u8] {
        self.pixels.as_flattened()
    }

    /// The scene as a grey frame.
    pub fn grey(&self) -> Vec<u8> {
        self.pixels.iter().map(|&pixel| brightness(pixel)).collect()
    }
}

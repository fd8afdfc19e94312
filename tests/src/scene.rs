//! Made-up RGB pictures.

use covarium_core::Size;
use covarium_core::pixels::brightness;
use rand::RngExt;

/// RGB pixels, row after row.
#[derive(Clone, Debug)]
pub struct Scene {
    /// Columns and rows.
    pub size: Size,
    /// The pixels.
    pub pixels: Vec<[u8; 3]>,
}

impl Scene {
    /// From a function of column and row.
    pub fn from_fn(
        width: usize,
        height: usize,
        mut pixel: impl FnMut(usize, usize) -> [u8; 3],
    ) -> Self {
        let pixels = (0..width * height).map(|at| pixel(at % width, at / width)).collect();
        Self { size: Size::new(width as u16, height as u16), pixels }
    }

    /// Noisy slanted stripes, whose direction, pitch and tint depend on the class.
    pub fn stripes(class: usize, width: usize, height: usize, seed: u64) -> Self {
        let mut rng = crate::rng(seed);
        let (phase, pitch) = (rng.random_range(0.0..6.0), 0.3 + 0.35 * class as f32);
        Self::from_fn(width, height, |x, y| {
            let wave = 60.0 * (phase + pitch * (x as f32 + (class as f32 - 0.6) * y as f32)).sin();
            std::array::from_fn(|channel| {
                (if channel == class % 3 { 140.0 } else { 105.0 }
                    + wave
                    + rng.random_range(-20.0..20.0)) as u8
            })
        })
    }

    /// The pixel at a column and row.
    pub fn at(&self, x: usize, y: usize) -> [u8; 3] {
        self.pixels[y * usize::from(self.size.width) + x]
    }

    /// As RGB888.
    pub fn bytes(&self) -> &[u8] {
        self.pixels.as_flattened()
    }

    /// As a grey frame.
    pub fn grey(&self) -> Vec<u8> {
        self.pixels.iter().map(|&pixel| brightness(pixel)).collect()
    }
}

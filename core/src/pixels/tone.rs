//! From a raw sensor's linear light to the levels of an ordinary picture.

use crate::base::const_math::{power, root};
use crate::base::slices::{Slice, divisor};

/// How raw values become picture levels: black level, then white balance, then the curve.
///
/// ```
/// use covarium_core::pixels::{BayerPattern, Tone};
/// use covarium_core::{Camera, PixelFormat};
///
/// // A 10-bit sensor that reads 64 in the dark, and needs 1.75 times its red and 1.5 its blue.
/// const TONE: Tone = Tone { black_level: 64, white_balance: [448, 256, 384], ..Tone::LINEAR };
/// let format = PixelFormat::Bayer16Le { pattern: BayerPattern::Rggb, bits: 10 };
/// assert_eq!(Camera::new(format, 320, 240).with_tone(TONE).check(), Ok(()));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Tone {
    /// What the sensor reads in the dark, in its own units.
    pub black_level: u16,
    /// Gains of red, green and blue, where 256 is 1. A grey sensor uses the green one.
    pub white_balance: [u16; 3],
    /// Whether raw values are proportional to light, and so need the sRGB curve that pictures have.
    pub linear: bool,
}

impl Tone {
    /// Raw values proportional to light. The default, as raw sensors deliver that.
    pub const LINEAR: Self = Self { black_level: 0, white_balance: [256; 3], linear: true };
    /// Raw values that the sensor has already given a picture's curve.
    pub const ENCODED: Self = Self { linear: false, ..Self::LINEAR };
}

/// Bits of light between two knots of the curve.
const SEGMENT_BITS: u32 = 8;
const FULL_LIGHT: u64 = 1 << 16;

/// The sRGB curve at 256 even steps of light, in 1/256 levels, with the last knot repeated so that
/// full light has a segment too. Straight lines between the knots are within one level of it.
static SRGB: [u16; 258] = {
    let mut knots = [255 * 256; 258];
    knots[0] = 0;
    let mut step = 1;
    while step < 256 {
        let level = 1.055 * root(power(step as f64 / 256.0, 5), 12) - 0.055;
        knots[step] = (level * 255.0 * 256.0 + 0.5) as u16;
        step += 1;
    }
    knots
};

/// A channel's gain, limited to the one that takes a raw value of 1 to full light.
const fn gain(unit: u64, balance: u16) -> u32 {
    let gain = (unit * balance as u64) >> 8;
    let most = FULL_LIGHT << 12;
    (if gain < most { gain } else { most }) as u32
}

/// A [`Tone`] prepared for one bit depth.
#[derive(Clone, Copy, Debug)]
pub(super) struct Developer {
    black_level: u16,
    /// Each channel's factor from a raw value above black to light, with 12 fractional bits.
    gains: [u32; 3],
    linear: bool,
}

impl Developer {
    pub const fn new(tone: Tone, bits: u8) -> Self {
        let range = (1 << bits) - 1 - tone.black_level as u32;
        let unit = ((FULL_LIGHT as usize) << 12).div_ceil(divisor(range as usize)) as u64;
        let [red, green, blue] = tone.white_balance;
        let gains = [gain(unit, red), gain(unit, green), gain(unit, blue)];
        Self { black_level: tone.black_level, gains, linear: tone.linear }
    }

    /// Makes levels of a row of raw values. `sites` are the channels of its even and odd columns.
    #[inline(never)]
    pub fn develop(
        self,
        words: &[[u8; 2]],
        is_big_endian: bool,
        sites: [usize; 2],
        levels: &mut [u8],
    ) {
        let mut gain = self.gains.at(sites[0]);
        let to_other_gain = gain ^ self.gains.at(sites[1]);
        let shift = 8 * u32::from(is_big_endian);
        for (level, &word) in levels.iter_mut().zip(words) {
            let twice = u32::from(u16::from_le_bytes(word)) * 0x1_0001;
            *level = self.level((twice >> shift) as u16, gain);
            gain ^= to_other_gain;
        }
    }

    /// Writes, for each channel, the level of every 8-bit raw value.
    #[inline(never)]
    pub fn tabulate(self, tables: &mut [[u8; 256]]) {
        for (table, gain) in tables.iter_mut().zip(self.gains) {
            (0..).zip(table).for_each(|(raw, level)| *level = self.level(raw, gain));
        }
    }

    #[inline(always)]
    fn level(self, raw: u16, gain: u32) -> u8 {
        let above_black = u32::from(raw.saturating_sub(self.black_level));
        let light = (above_black.saturating_mul(gain) >> 12).min(FULL_LIGHT as u32);
        let fine = if self.linear {
            let knot = (light >> SEGMENT_BITS) as usize;
            let along = light % (1 << SEGMENT_BITS);
            u32::from(SRGB[knot]) * ((1 << SEGMENT_BITS) - along)
                + u32::from(SRGB[knot + 1]) * along
        } else {
            light * 255
        };
        ((fine + (1 << 15)) >> 16) as u8
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn linear_light_follows_srgb_within_a_level() {
        for bits in [8, 10, 12, 16] {
            let developer = Developer::new(Tone::LINEAR, bits);
            let white = u16::MAX >> (16 - bits);
            for raw in 0..=white {
                let light = f64::from(raw) / f64::from(white);
                let exact = if light <= 0.003_130_8 {
                    12.92 * light
                } else {
                    1.055 * libm::pow(light, 1.0 / 2.4) - 0.055
                };
                assert!(
                    (f64::from(developer.level(raw, developer.gains[1])) - 255.0 * exact).abs()
                        < 1.0
                );
            }
        }
    }

    #[test]
    fn encoded_bytes_are_unchanged() {
        let developer = Developer::new(Tone::ENCODED, 8);
        assert!((0..=255).all(|level| developer.level(level.into(), developer.gains[0]) == level));
    }
}

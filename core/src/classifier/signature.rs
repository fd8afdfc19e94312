//! Where a frame lies among the classes, in a few bytes.

use super::EMBEDDING_UNIT;
use crate::base::limits::MAX_DIRECTIONS;
use crate::kernels::float::sqrt;

/// The number of a coordinate's low bits that are dropped. The rest still resolves a quarter of a
/// class's standard deviation.
const DROPPED_BITS: u32 = 5;
/// Steps in an excess of 1. Pure noise has an excess of about a half, and that many steps are
/// beyond any threshold.
const EXCESS_STEPS: f32 = 160.0;

/// Bytes in a signature: its coordinates, and its likeness to noise.
pub(crate) const SIGNATURE_LEN: usize = MAX_DIRECTIONS + 1;

/// A frame's coordinates along the few directions in which the classes differ.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(crate) struct Signature {
    /// The coordinates, padded with zeros, and last how much the frame is like noise. That last
    /// value keeps noise from passing for an enrolled class that merely resembles it.
    pub values: [i8; SIGNATURE_LEN],
    /// The distance to the nearest prototype, or to a nearer enrolled frame.
    pub distance: f32,
}

impl Signature {
    pub fn new(coordinates: &[i16], excess: f32, distance: f32) -> Self {
        let mut values = [0; SIGNATURE_LEN];
        values[MAX_DIRECTIONS] = (EXCESS_STEPS * excess) as i8;
        for (value, &coordinate) in values.iter_mut().zip(coordinates) {
            let rounded = (i32::from(coordinate) + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS;
            *value = rounded.clamp(i8::MIN.into(), i8::MAX.into()) as i8;
        }
        Self { values, distance }
    }

    pub fn distance_to(&self, other: [i8; SIGNATURE_LEN]) -> f32 {
        let squares =
            self.values.iter().zip(&other).map(|(&a, &b)| (i32::from(a) - i32::from(b)).pow(2));
        sqrt(squares.sum::<i32>() as f32) * ((1 << DROPPED_BITS) as f32 / EMBEDDING_UNIT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distances_are_those_of_the_coordinates_which_saturate() {
        let origin = [0; SIGNATURE_LEN];
        assert_eq!(Signature::new(&[3 * 512, -4 * 512], 0.0, 0.0).distance_to(origin), 5.0);
        assert_eq!(Signature::new(&[8191, -8191], 0.0, 0.0).values[..3], [127, -128, 0]);
        assert_eq!(Signature::new(&[], 0.5, 0.0).distance_to(origin), 5.0);
    }
}

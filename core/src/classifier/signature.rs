//! Where a frame lies among the classes, in a few bytes.

use super::EMBEDDING_UNIT;
use crate::base::limits::MAX_DIRECTIONS;
use crate::kernels::float::sqrt;

/// Low bits of a coordinate that are dropped. What is left still resolves a quarter of a class's
/// deviation.
const DROPPED_BITS: u32 = 5;
/// Pure noise has an excess of about a half, which is then beyond any threshold.
const EXCESS_STEPS: f32 = 160.0;

pub(crate) const SIGNATURE_LEN: usize = MAX_DIRECTIONS + 1;

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(crate) struct Signature {
    /// The coordinates, zero beyond the model's directions, and last how much the frame is like
    /// noise. That keeps noise from passing for an enrolled class that merely resembles it.
    pub values: [i8; SIGNATURE_LEN],
    /// To the nearest prototype.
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

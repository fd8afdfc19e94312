//! The integer compute kernels in plain Rust. They serve every processor that has no faster ones,
//! and define what those must compute.

mod features;
mod pixels;

pub use features::*;
pub use pixels::*;

use super::{BLOCK, CURVE_LEN, CURVE_SHIFT, Couple, Curve, Lane, PairLane, Tile};
use crate::base::slices::Slice;

/// Runs `work`, compiled for the best vector instructions that the processor has.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// Sets each output lane to `curve(bias + weights . inputs)`. The sum wraps at 32 bits.
pub fn project(inputs: &[PairLane], couples: &[Couple], curve: Curve, outputs: &mut [[Lane; 2]]) {
    for (couple, outputs) in couples.pieces(inputs.len() + 1).zip(outputs) {
        for (which, output) in outputs.iter_mut().enumerate() {
            let mut sums = [couple.at(0)[which]; BLOCK];
            for (weights, input) in couple.part(1..).iter().zip(inputs) {
                let [first, second] =
                    [weights[which] as i16, (weights[which] >> 16) as i16].map(i32::from);
                for (sum, &[a, b]) in sums.iter_mut().zip(&input.0) {
                    *sum =
                        sum.wrapping_add(first * i32::from(a)).wrapping_add(second * i32::from(b));
                }
            }
            look_up(&sums, curve, output);
        }
    }
}

/// Sets each value of `output` to the curve at its sum.
#[inline(always)]
pub fn look_up(sums: &[i32; BLOCK], curve: Curve, output: &mut Lane) {
    for (value, sum) in output.0.iter_mut().zip(sums) {
        *value = match curve {
            Curve::Periodic(table) => table[usize::from((sum >> 8) as u8)],
            Curve::Clamped(table) => {
                table[(sum >> CURVE_SHIFT).clamp(0, CURVE_LEN as i32 - 1) as usize]
            }
        };
    }
}

/// Adds the products of two lanes with each group of four, a tile a group.
pub fn add_products(pair: &[Lane; 2], groups: &[[Lane; 4]], tiles: &mut [Tile]) {
    for (group, tile) in groups.iter().zip(tiles) {
        for (a, sums) in pair.iter().zip(tile) {
            for (b, sum) in group.iter().zip(sums) {
                *sum +=
                    a.0.iter().zip(&b.0).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum::<i32>();
            }
        }
    }
}

/// The dot product with a row of signed bytes, which may lie at any address.
#[inline(always)]
pub fn dot_bytes(values: &[i16], row: &[i8]) -> i32 {
    values.iter().zip(row).map(|(&value, &byte)| i32::from(value) * i32::from(byte)).sum()
}

//! The integer compute kernels in plain Rust. They serve every processor that has no faster ones,
//! and define what those must compute.

mod bins;
mod corners;
mod features;
mod pixels;

pub use bins::*;
pub use corners::*;
pub use features::*;
pub use pixels::*;

use super::{BLOCK, CURVE_LEN, CURVE_SHIFT, Couple, Curve, Lane, PairLane, Tile, unrolled};
use crate::base::slices::Slice;

/// Runs `work`, compiled for the best vector instructions that the processor has.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// Sets each output lane to `curve(bias + weights . inputs)`. The sum wraps at 32 bits.
#[inline(always)]
pub fn project(inputs: &[PairLane], couples: &[Couple], curve: Curve, outputs: &mut [[Lane; 2]]) {
    for (couple, outputs) in couples.pieces(inputs.len() + 1).zip(outputs) {
        for (which, output) in outputs.iter_mut().enumerate() {
            let mut sums = [0; BLOCK];
            weigh(inputs, couple, which, &mut sums);
            look_up(&sums, curve, output);
        }
    }
}

/// Writes `bias + weights . inputs` for one of a couple's projections. Four samples share each load
/// of a weight, which is as many sums as a Cortex-M0 has registers for.
#[inline(never)]
fn weigh(inputs: &[PairLane], couple: &[Couple], which: usize, sums: &mut [i32; BLOCK]) {
    let Some((biases, weights)) = couple.split_first() else { return };
    for (group, sums) in sums.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        let mut totals = [biases[which % 2]; 4];
        for (weights, input) in weights.iter().zip(inputs) {
            let samples = &input.0.as_chunks::<4>().0[group];
            let weights: &[i16; 2] = bytemuck::must_cast_ref(&weights[which % 2]);
            unrolled!(step < 8 => {
                let product = i32::from(weights[step / 4]) * i32::from(samples[step % 4][step / 4]);
                totals[step % 4] = totals[step % 4].wrapping_add(product);
            });
        }
        *sums = totals;
    }
}

/// Sets each value of `output` to the curve at its sum.
#[inline(always)]
pub fn look_up(sums: &[i32; BLOCK], curve: Curve, output: &mut Lane) {
    let value = |sum: i32| match curve {
        Curve::Periodic(table) => table[usize::from((sum >> 8) as u8)],
        Curve::Clamped(table) => {
            table[(sum >> CURVE_SHIFT).clamp(0, CURVE_LEN as i32 - 1) as usize]
        }
    };
    for (values, sums) in output.0.as_chunks_mut::<4>().0.iter_mut().zip(sums.as_chunks::<4>().0) {
        unrolled!(at < 4 => values[at] = value(sums[at]));
    }
}

/// Adds the products of two lanes with each group of four, a tile a group.
#[inline(never)]
pub fn add_products(pair: &[Lane; 2], groups: &[[Lane; 4]], tiles: &mut [Tile]) {
    let [first, second] = [pair[0].0.as_chunks::<8>().0, pair[1].0.as_chunks::<8>().0];
    for (group, [first_sums, second_sums]) in groups.iter().zip(tiles) {
        for (index, lane) in group.iter().enumerate() {
            let mut sums = [first_sums[index], second_sums[index]];
            for (step, values) in lane.0.as_chunks::<8>().0.iter().enumerate() {
                unrolled!(at < 8 => {
                    sums[0] += i32::from(values[at]) * i32::from(first[step][at]);
                    sums[1] += i32::from(values[at]) * i32::from(second[step][at]);
                });
            }
            [first_sums[index], second_sums[index]] = sums;
        }
    }
}

/// The dot product with a row of signed bytes, which may lie at any address.
#[inline(always)]
pub fn dot_bytes(values: &[i16], row: &[i8]) -> i32 {
    values.iter().zip(row).map(|(&value, &byte)| i32::from(value) * i32::from(byte)).sum()
}

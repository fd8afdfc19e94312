//! The integer kernels in plain Rust: the fallback, and the definition of the others.

use super::{BLOCK, CURVE_LEN, CURVE_SHIFT, Couple, Curve, Lane, PairLane, Tile};

/// Sets each output lane to `curve(bias + weights . inputs)`. The sum wraps at 32 bits.
pub fn project(inputs: &[PairLane], couples: &[Couple], curve: Curve, outputs: &mut [[Lane; 2]]) {
    for (couple, outputs) in couples.chunks_exact(inputs.len() + 1).zip(outputs) {
        for (which, output) in outputs.iter_mut().enumerate() {
            let mut sums = [couple[0][which]; BLOCK];
            for (weights, input) in couple[1..].iter().zip(inputs) {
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

#[inline(always)]
pub fn look_up(sums: &[i32; BLOCK], curve: Curve, output: &mut Lane) {
    let mut places = [0; BLOCK];
    for (place, sum) in places.iter_mut().zip(sums) {
        let step = sum >> CURVE_SHIFT;
        *place = if curve.periodic { step } else { step.clamp(0, CURVE_LEN as i32 - 1) };
    }
    for (value, place) in output.0.iter_mut().zip(places) {
        *value = curve.table[place as usize % CURVE_LEN];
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

/// The dot product with a row of signed bytes, which may have any alignment.
#[inline(always)]
pub fn dot_bytes(values: &[i16], row: &[i8]) -> i32 {
    values.iter().zip(row).map(|(&value, &byte)| i32::from(value) * i32::from(byte)).sum()
}

/// Of three boxes in a line, from the running sums at their edges: the middle one, the last less
/// the first, and all three together.
#[inline(always)]
pub fn three_boxes([a, b, c, d]: [i32; 4]) -> [i32; 3] {
    [c - b, (d + a) - (c + b), d - a]
}

/// [`three_boxes`] of `BOX` entries each, from `start` on. `None` if the row ends before they do.
#[inline(always)]
pub fn boxes_in_row<const BOX: usize>(row: &[u16], start: usize) -> Option<[i32; 3]> {
    let last = *row.get(start + 3 * BOX)?;
    Some(three_boxes([
        row[start].into(),
        row[start + BOX].into(),
        row[start + 2 * BOX].into(),
        last.into(),
    ]))
}

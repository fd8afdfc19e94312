//! From rows of brightness to derivatives.

use crate::base::slices::Slice;
use crate::kernels::{
    BLOCK, COMPRESSOR_LEN, Compressor, GAIN_BITS, Jets, Lane, jet_shift, unrolled,
};

/// Makes the next row of a summed-area table, which wraps at 16 bits.
#[inline(never)]
pub fn integrate(levels: &[[u8; 4]], above: &[[u16; 4]], row: &mut [[u16; 4]]) {
    let mut along = 0u16;
    for ((entries, above), levels) in row.iter_mut().zip(above).zip(levels) {
        unrolled!(at < 4 => {
            along = along.wrapping_add(levels[at].into());
            entries[at] = above[at].wrapping_add(along);
        });
    }
}

/// Sets the jets of three by three boxes of `BOX` pixels a side, from four rows of a summed-area
/// table between which they lie. `columns` has each sample's first edge.
#[inline(never)]
pub fn differentiate<const BOX: usize>(rows: [&[u16]; 4], columns: &[u16], jets: &mut Jets) {
    differentiate_boxes(BOX, rows, columns, jets)
}

#[cfg_attr(small, inline(never))]
#[cfg_attr(not(small), inline(always))]
fn differentiate_boxes(size: usize, rows: [&[u16]; 4], columns: &[u16], jets: &mut Jets) {
    // From the four edges of three boxes in a line: the middle box, the last less the first, and
    // the sum of all three.
    #[inline(always)]
    fn three_boxes([a, b, c, d]: [i32; 4]) -> [i32; 3] {
        [c - b, (d + a) - (c + b), d - a]
    }
    for (sample, &column) in (0..BLOCK).zip(columns) {
        let mut boxes = [[0; 3]; 4];
        unrolled!(row < 4 => {
            let Some(edges) = rows[row].get(column.into()..usize::from(column) + 3 * size + 1) else { return };
            boxes[row] = three_boxes([edges.at(0).into(), edges.at(size).into(), edges.at(2 * size).into(), edges.at(3 * size).into()]);
        });
        let [a, b, c, d] = boxes;
        let [centre, dy, down] = three_boxes([a[0], b[0], c[0], d[0]]);
        let [dx, dxy, _] = three_boxes([a[1], b[1], c[1], d[1]]);
        let scaled = |difference: i32| (difference << jet_shift(size)) as i16;
        jets.dx.0[sample] = scaled(dx);
        jets.dy.0[sample] = scaled(dy);
        jets.dxx.0[sample] = scaled((c[2] - b[2]) - 3 * centre);
        jets.dyy.0[sample] = scaled(down - 3 * centre);
        jets.dxy.0[sample] = scaled(dxy);
        jets.total.0[sample] = (d[2] - a[2]) as i16;
    }
}

/// The table's entry for a value times its gain.
#[inline(always)]
pub fn compressed(value: i32, gain: i16, table: &Compressor) -> i16 {
    table[compressor_place(value, gain)].into()
}

/// The index of that entry. A lane past its samples holds any numbers, so this may wrap.
#[inline(always)]
pub fn compressor_place(value: i32, gain: i16) -> usize {
    const HALF: i32 = COMPRESSOR_LEN as i32 / 2;
    let step = value.wrapping_mul(gain.into()).wrapping_add(1 << (GAIN_BITS - 1)) >> GAIN_BITS;
    (step + HALF).clamp(0, 2 * HALF - 1) as usize
}

/// Sets one `half` of each output to the table's entry for a value times its gain.
#[inline(never)]
pub fn compress(
    values: &Lane,
    gains: &Lane,
    table: &Compressor,
    outputs: &mut [[i16; 2]],
    half: usize,
) {
    for ((output, &value), &gain) in outputs.iter_mut().zip(&values.0).zip(&gains.0) {
        output[half % 2] = compressed(value.into(), gain, table);
    }
}

/// [`compress`]es the gradient's size and the Laplacian into `first`, and the anisotropy into one
/// `half` of `second`. This may overwrite the differences in `jets`.
#[inline(never)]
pub fn invariants(
    jets: &mut Jets,
    table: &Compressor,
    first: &mut [[i16; 2]],
    second: &mut [[i16; 2]],
    half: usize,
) {
    let count = first.len().min(second.len()).min(BLOCK);
    for sample in 0..count {
        let gain = jets.gain.0[sample];
        let [gradient, laplacian, anisotropy] = invariants_of(jets, sample);
        first[sample][0] = compressed(gradient, gain, table);
        first[sample][1] = compressed(laplacian, gain, table);
        second[sample][half % 2] = compressed(anisotropy, gain, table);
    }
}

/// One sample's gradient size, Laplacian and anisotropy.
#[inline(always)]
pub fn invariants_of(jets: &Jets, sample: usize) -> [i32; 3] {
    // Approximates a vector's length, to within -1% and +8%.
    let length = |x: i32, y: i32| {
        let shorter = x.abs().min(y.abs());
        x.abs() + y.abs() - shorter + ((13 * shorter) >> 5)
    };
    let at = |lane: &Lane| i32::from(lane.0[sample]);
    let dxx = at(&jets.dxx);
    let dyy = at(&jets.dyy);
    [length(at(&jets.dx), at(&jets.dy)), dxx + dyy, length(dxx - dyy, at(&jets.dxy) / 2)]
}

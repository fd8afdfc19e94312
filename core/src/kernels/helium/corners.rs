//! The tints around each sample, and the sample against them.

use super::compress;
use crate::kernels::{BLOCK, CORNER_REACH, Compressor, Lane, SPOT_SHIFTS};

/// Leaves in `$sum` one field of the pixels in q0 and q1 together, each expanded to a byte. The
/// field has `$bits` bits, with `$above` bits above it. It overwrites q2 and q3.
#[rustfmt::skip]
macro_rules! field_sum {
    ($sum:literal, $above:literal, $bits:literal) => {
        concat!(
            "vshl.i16 q2, q0, #", $above, "\n",
            "vshl.i16 q3, q1, #", $above, "\n",
            "vsri.16 q2, q2, #", $bits, "\n",
            "vsri.16 q3, q3, #", $bits, "\n",
            "vshr.u16 q2, q2, #8\n",
            "vshr.u16 q3, q3, #8\n",
            "vadd.i16 ", $sum, ", q2, q3\n",
        )
    };
}

#[inline(never)]
pub fn add_corners_565(
    pixels: &[[u8; 2]],
    is_big_endian: bool,
    columns: &[u16],
    surrounds: &mut [[i16; 2]],
) {
    let Some(last) = pixels.len().checked_sub(1) else { return };
    // SAFETY: the loop's predicate keeps it within `columns` and `surrounds`, and the pixels' places
    // are clamped to `last`.
    unsafe {
        vector_asm!(
            "vidup.u16 q7, r0, #2",
            "wlstp.16 lr, {other}, 3f",
            "2:",
            "vldrh.u16 q2, [{columns}], #16",
            "vqadd.u16 q3, q2, {reach}",
            "vqsub.u16 q2, q2, {reach}",
            "vdup.16 q4, {last}",
            "vmin.u16 q2, q2, q4",
            "vmin.u16 q3, q3, q4",
            "vldrh.u16 q0, [{pixels}, q2, uxtw #1]",
            "vldrh.u16 q1, [{pixels}, q3, uxtw #1]",
            "cmp {order}, #0",
            "beq 4f",
            "vrev16.8 q0, q0",
            "vrev16.8 q1, q1",
            "4:",
            field_sum!("q4", 0, 5),
            field_sum!("q5", 5, 6),
            field_sum!("q6", 11, 5),
            "vadd.i16 q0, q4, q5",
            "vadd.i16 q6, q6, q6",
            "vsub.i16 q4, q4, q5",
            "vsub.i16 q6, q6, q0",
            "add {other}, {surrounds}, #2",
            "vldrh.u16 q0, [{surrounds}, q7, uxtw #1]",
            "vldrh.u16 q1, [{other}, q7, uxtw #1]",
            "vadd.i16 q0, q0, q4",
            "vadd.i16 q1, q1, q6",
            "vstrh.16 q0, [{surrounds}, q7, uxtw #1]",
            "vstrh.16 q1, [{other}, q7, uxtw #1]",
            "add {surrounds}, #32",
            "letp lr, 2b",
            "3:",
            other = inout(reg) columns.len().min(surrounds.len()) => _,
            columns = inout(reg) columns.as_ptr() => _,
            surrounds = inout(reg) surrounds.as_mut_ptr() => _,
            pixels = in(reg) pixels.as_ptr(),
            last = in(reg) last.min(u16::MAX.into()),
            reach = in(reg) CORNER_REACH,
            order = in(reg) u32::from(is_big_endian),
            inout("r0") 0 => _,
            out("lr") _,
        );
    }
}

#[inline(never)]
pub fn spots(
    pixels: &[[u8; 3]],
    surrounds: &[[i16; 2]],
    gains: &Lane,
    table: &Compressor,
    outputs: &mut [[i16; 2]],
) {
    let mut differences = [Lane([0; BLOCK]); 2];
    // SAFETY: the loop's predicate keeps it within `pixels`, `surrounds` and the lanes.
    unsafe {
        vector_asm!(
            "vidup.u16 q6, r0, #1",
            "vadd.i16 q7, q6, q6",
            "vadd.i16 q6, q6, q7",
            "wlstp.16 lr, {other}, 3f",
            "2:",
            ".irp channel, 0, 1, 2",
            "vldrb.u16 q\\channel, [{pixels}, q6]",
            "add {pixels}, #1",
            ".endr",
            "add {pixels}, #21",
            "vadd.i16 q3, q0, q1",
            "vsub.i16 q0, q0, q1",
            "vshl.i16 q0, q0, #2",
            "vshl.i16 q2, q2, #1",
            "vsub.i16 q2, q2, q3",
            "vshl.i16 q2, q2, #2",
            "add {other}, {surrounds}, #2",
            "vldrh.u16 q1, [{surrounds}, q7, uxtw #1]",
            "vldrh.u16 q3, [{other}, q7, uxtw #1]",
            "add {surrounds}, #32",
            "vsub.i16 q0, q0, q1",
            "vsub.i16 q2, q2, q3",
            "vshl.i16 q0, q0, #{red_shift}",
            "vshl.i16 q2, q2, #{blue_shift}",
            "vstrh.16 q2, [{differences}, #64]",
            "vstrh.16 q0, [{differences}], #16",
            "letp lr, 2b",
            "3:",
            red_shift = const SPOT_SHIFTS[0],
            blue_shift = const SPOT_SHIFTS[1],
            other = inout(reg) pixels.len().min(surrounds.len()).min(BLOCK) => _,
            pixels = inout(reg) pixels.as_ptr() => _,
            surrounds = inout(reg) surrounds.as_ptr() => _,
            differences = inout(reg) differences.as_mut_ptr() => _,
            inout("r0") 0 => _,
            out("lr") _,
        );
    }
    compress(&differences[0], gains, table, outputs, 0);
    compress(&differences[1], gains, table, outputs, 1);
}

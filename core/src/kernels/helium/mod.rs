//! The compute kernels for Cortex-M cores with Helium, eight 16-bit lanes at a time.
//!
//! Stable Rust has no intrinsics for it, and does not vectorise under `opt-level = "s"`. None of
//! these functions is inlined, so the predicate register, which `asm!` cannot name, is theirs.

#![allow(unsafe_code, reason = "stable Rust reaches Helium only through assembly")]

pub use corners::{add_corners_565, spots};
pub use features::{compress, differentiate, integrate, invariants};

pub use super::arm_dsp::*;
use super::{Couple, Curve, Lane, PERIOD_LEN, PairLane, Tile, arm_dsp};

/// `asm!` that may use every vector register.
macro_rules! vector_asm {
    ($($arguments:tt)*) => {
        core::arch::asm!(
            $($arguments)*
            out("d0") _, out("d1") _, out("d2") _, out("d3") _,
            out("d4") _, out("d5") _, out("d6") _, out("d7") _,
            out("d8") _, out("d9") _, out("d10") _, out("d11") _,
            out("d12") _, out("d13") _, out("d14") _, out("d15") _,
        )
    };
}

mod corners;
mod features;

#[inline(always)]
pub fn project(inputs: &[PairLane], couples: &[Couple], curve: Curve, outputs: &mut [[Lane; 2]]) {
    match curve {
        Curve::Periodic(table) => project_periodic(inputs, couples, table, outputs),
        Curve::Clamped(_) => arm_dsp::project(inputs, couples, curve, outputs),
    }
}

/// Only a sum's low 16 bits matter on a periodic curve. q0 to q3 hold two outputs of half a block.
#[inline(never)]
fn project_periodic(
    inputs: &[PairLane],
    couples: &[Couple],
    table: &[i16; PERIOD_LEN],
    outputs: &mut [[Lane; 2]],
) {
    let count = outputs.len().min(couples.len() / (inputs.len() + 1));
    if count == 0 || inputs.is_empty() {
        return;
    }
    // SAFETY: goes through `count` couples and outputs, reading every input for each. It indexes
    // the table with eight bits.
    unsafe {
        vector_asm!(
            "2:",
            ".irp half, 0, 1",
            "ldrd {a}, {b}, [{couple}], #8",
            "vdup.16 q0, {a}", "vdup.16 q1, {a}", "vdup.16 q2, {b}", "vdup.16 q3, {b}",
            "dls lr, {pairs}",
            "3:",
            "ldrd {a}, {b}, [{couple}], #8",
            "vld20.16 {{q4, q5}}, [{input}]",
            "vld21.16 {{q4, q5}}, [{input}]!",
            "vld20.16 {{q6, q7}}, [{input}]",
            "vld21.16 {{q6, q7}}, [{input}]",
            "add {input}, #96",
            "vmla.i16 q0, q4, {a}", "vmla.i16 q1, q6, {a}",
            "vmla.i16 q2, q4, {b}", "vmla.i16 q3, q6, {b}",
            "lsr {a}, #16", "lsr {b}, #16",
            "vmla.i16 q0, q5, {a}", "vmla.i16 q1, q7, {a}",
            "vmla.i16 q2, q5, {b}", "vmla.i16 q3, q7, {b}",
            "le lr, 3b",
            ".irp sum, 0, 1, 2, 3",
            "vshr.u16 q\\sum, q\\sum, #8",
            "vldrh.u16 q4, [{table}, q\\sum, uxtw #1]",
            "vstrh.16 q4, [{output}, #32 * \\half + 16 * (\\sum % 2) + 64 * (\\sum / 2)]",
            ".endr",
            "sub {input}, {input}, {pairs}, lsl #7",
            ".if \\half == 0",
            "add {input}, #64",
            "sub {couple}, {couple}, {pairs}, lsl #3",
            "sub {couple}, #8",
            ".endif",
            ".endr",
            "sub {input}, #64",
            "add {output}, #128",
            "subs {count}, #1",
            "bne 2b",
            couple = inout(reg) couples.as_ptr() => _,
            input = inout(reg) inputs.as_ptr() => _,
            output = inout(reg) outputs.as_mut_ptr() => _,
            count = inout(reg) count => _,
            pairs = in(reg) inputs.len(),
            table = in(reg) table,
            a = out(reg) _,
            b = out(reg) _,
            out("lr") _,
        );
    }
}

/// `VMLADAVA` sums into even registers only, so a tile takes all eight of them.
#[inline(never)]
pub fn add_products(pair: &[Lane; 2], groups: &[[Lane; 4]], tiles: &mut [Tile]) {
    let count = groups.len().min(tiles.len());
    if count == 0 {
        return;
    }
    // SAFETY: reads a group and updates a tile `count` times, and the saved registers are restored.
    // It keeps to the vector registers that it names.
    unsafe {
        core::arch::asm!(
            "push {{r4-r10, lr}}",
            "mov r5, r0",
            "mov r7, r2",
            "2:",
            "ldm r7, {{r0, r2, r4, r6, r8, r10, r12, lr}}",
            ".irp at, 0, 16, 32, 48",
            "vldrh.u16 q0, [r5, #\\at]",
            "vldrh.u16 q1, [r5, #\\at + 64]",
            "vldrh.u16 q2, [r1, #\\at]",
            "vmladava.s16 r0, q0, q2", "vmladava.s16 r8, q1, q2",
            "vldrh.u16 q3, [r1, #\\at + 64]",
            "vmladava.s16 r2, q0, q3", "vmladava.s16 r10, q1, q3",
            "vldrh.u16 q2, [r1, #\\at + 128]",
            "vmladava.s16 r4, q0, q2", "vmladava.s16 r12, q1, q2",
            "vldrh.u16 q3, [r1, #\\at + 192]",
            "vmladava.s16 r6, q0, q3", "vmladava.s16 lr, q1, q3",
            ".endr",
            "stm r7!, {{r0, r2, r4, r6, r8, r10, r12, lr}}",
            "add r1, #256",
            "subs r3, #1",
            "bne 2b",
            "pop {{r4-r10, lr}}",
            inout("r0") pair => _,
            inout("r1") groups.as_ptr() => _,
            inout("r2") tiles.as_mut_ptr() => _,
            inout("r3") count => _,
            out("r12") _,
            out("d0") _, out("d1") _, out("d2") _, out("d3") _,
            out("d4") _, out("d5") _, out("d6") _, out("d7") _,
        );
    }
}

#[inline(never)]
pub fn dot_bytes(values: &[i16], row: &[i8]) -> i32 {
    let mut sum = 0;
    // SAFETY: the loop's predicate keeps both loads within the shorter slice.
    unsafe {
        vector_asm!(
            "wlstp.16 lr, {len}, 3f",
            "2:",
            "vldrh.u16 q0, [{values}], #16",
            "vldrb.s16 q1, [{row}], #8",
            "vmladava.s16 r0, q0, q1",
            "letp lr, 2b",
            "3:",
            len = in(reg) values.len().min(row.len()),
            values = inout(reg) values.as_ptr() => _,
            row = inout(reg) row.as_ptr() => _,
            inout("r0") sum,
            out("lr") _,
        );
    }
    sum
}

#[inline(never)]
pub fn brightness_565(pixels: &[[u8; 2]], is_big_endian: bool, levels: &mut [u8]) {
    let [red, green, blue] = BRIGHTNESS_565;
    // SAFETY: the loop's predicate keeps the load and the store within the shorter slice. Both are
    // of bytes, and so take any alignment.
    unsafe {
        vector_asm!(
            "vmov.i16 q3, #31",
            "vmov.i16 q4, #63",
            ".irp swap, 0, 1",
            "cmp {order}, #\\swap",
            "bne 3f",
            "wlstp.16 lr, {len}, 3f",
            "2:",
            "vldrb.u8 q0, [{pixels}], #16",
            ".if \\swap", "vrev16.8 q0, q0", ".endif",
            "vshr.u16 q1, q0, #11",
            "vmul.i16 q1, q1, {red}",
            "vshr.u16 q2, q0, #5",
            "vand q2, q2, q4",
            "vmla.i16 q1, q2, {green}",
            "vand q2, q0, q3",
            "vmla.i16 q1, q2, {blue}",
            "vrshr.u16 q1, q1, #8",
            "vstrb.16 q1, [{levels}], #8",
            "letp lr, 2b",
            "3:",
            ".endr",
            order = in(reg) u32::from(is_big_endian),
            len = in(reg) pixels.len().min(levels.len()),
            pixels = inout(reg) pixels.as_ptr() => _,
            levels = inout(reg) levels.as_mut_ptr() => _,
            red = in(reg) red,
            green = in(reg) green,
            blue = in(reg) blue,
            out("lr") _,
        );
    }
}

/// `target += factor * source`, rounding the product too. Helium flushes subnormal numbers to zero,
/// which are far too small to reach a score.
#[inline(never)]
pub fn add_scaled(target: &mut [f32], factor: f32, source: &[f32]) {
    // SAFETY: the loop's predicate keeps it within the shorter slice.
    unsafe {
        core::arch::asm!(
            "wlstp.32 lr, {len}, 3f",
            "2:",
            "vldrw.u32 q0, [{source}], #16",
            "vmul.f32 q0, q0, {factor}",
            "vldrw.u32 q1, [{target}]",
            "vadd.f32 q1, q1, q0",
            "vstrw.32 q1, [{target}], #16",
            "letp lr, 2b",
            "3:",
            len = in(reg) target.len().min(source.len()),
            factor = in(reg) factor.to_bits(),
            source = inout(reg) source.as_ptr() => _,
            target = inout(reg) target.as_mut_ptr() => _,
            out("lr") _,
            out("d0") _, out("d1") _, out("d2") _, out("d3") _,
        );
    }
}

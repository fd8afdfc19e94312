//! The integer compute kernels for the Cortex-M0, M0+ and M23.
//!
//! Only eight registers can be loaded or multiplied there, and the compiler spills most of a loop's
//! values. The other registers can still be added to, so the assembly keeps its sums in those.

#![allow(unsafe_code, reason = "the compiler takes twice the instructions")]

use core::arch::asm;

pub use super::portable::*;
use super::{BLOCK, Couple, Curve, Lane, PairLane, Tile, portable};
use crate::base::slices::Slice;

/// `asm!` that may use r4 to r11, which it saves and restores.
macro_rules! saving_asm {
    ($($line:literal),*; $($operands:tt)*) => {
        asm!(
            "push {{r4-r7}}",
            "mov r4, r8", "mov r5, r9", "mov r6, r10", "mov r7, r11",
            "push {{r4-r7}}",
            $($line,)*
            "pop {{r4-r7}}",
            "mov r8, r4", "mov r9, r5", "mov r10, r6", "mov r11, r7",
            "pop {{r4-r7}}",
            $($operands)*
        )
    };
}

#[inline(always)]
pub fn project(inputs: &[PairLane], couples: &[Couple], curve: Curve, outputs: &mut [[Lane; 2]]) {
    if matches!(curve, Curve::Clamped(_)) {
        return portable::project(inputs, couples, curve, outputs);
    }
    for (couple, outputs) in couples.pieces(inputs.len() + 1).zip(outputs) {
        for (which, output) in outputs.iter_mut().enumerate() {
            let mut phases = [0; BLOCK];
            weigh_phases(inputs, couple, which, &mut phases);
            look_up(&phases, curve, output);
        }
    }
}

/// Writes `bias + weights . inputs` for one of a couple's projections, four samples a turn. Only
/// the low 16 bits are right, as they alone matter on a periodic curve.
#[inline(never)]
fn weigh_phases(inputs: &[PairLane], couple: &[Couple], which: usize, phases: &mut [i32; BLOCK]) {
    let steps @ 1.. = inputs.len().min(couple.len().saturating_sub(1)) else { return };
    // SAFETY: reads the bias, and `steps` weights and inputs, for each four of the phases.
    unsafe {
        saving_asm!(
            // r8 is the bias's address, r9 the first input's, r10 the last weight's, and r11 the
            // end of the phases.
            "mov r8, r0", "mov r9, r1",
            "lsls r3, r3, #3", "adds r3, r0", "mov r10, r3",
            "mov r12, r2", "adds r2, #128", "mov r11, r2",
            "2:",
            "mov r0, r8", "mov r1, r9",
            "ldr r4, [r0]", "movs r5, r4", "movs r6, r4", "movs r7, r4",
            "3:",
            "adds r0, #8",
            ".irp half, 0, 2",
            "ldrh r2, [r0, #\\half]",
            ".irp sum, 4, 5, 6, 7",
            "ldrh r3, [r1, #4 * (\\sum - 4) + \\half]", "muls r3, r2, r3", "adds r\\sum, r3",
            ".endr",
            ".endr",
            "adds r1, #128", "cmp r0, r10", "bne 3b",
            "mov r2, r12", "stm r2!, {{r4-r7}}", "mov r12, r2",
            "movs r3, #16", "add r9, r3",
            "cmp r2, r11", "bne 2b";
            inout("r0") couple.as_ptr().cast::<i32>().wrapping_add(which % 2) => _,
            inout("r1") inputs.as_ptr() => _,
            inout("r2") phases => _,
            inout("r3") steps => _,
            out("r12") _,
        );
    }
}

pub fn add_products(pair: &[Lane; 2], groups: &[[Lane; 4]], tiles: &mut [Tile]) {
    for (group, [first, second]) in groups.iter().zip(tiles) {
        for (half, others) in group.as_chunks().0.iter().enumerate() {
            let [a, b, c, d] = four_dot_products(pair, others);
            first[2 * half] += a;
            first[2 * half + 1] += b;
            second[2 * half] += c;
            second[2 * half + 1] += d;
        }
    }
}

/// The first of `pair` with each of `others`, and then the second.
#[inline(never)]
fn four_dot_products(pair: &[Lane; 2], others: &[Lane; 2]) -> [i32; 4] {
    let mut sums = [0; 4];
    // SAFETY: reads the four lanes, a word of each at a time.
    unsafe {
        saving_asm!(
            "movs r2, #64", "adds r2, r0", "mov r12, r2",
            "movs r2, #0", "mov r8, r2", "mov r9, r2", "mov r10, r2", "mov r11, r2",
            "2:",
            ".irp at, 0, 4, 8, 12",
            "ldr r2, [r0, #\\at]", "ldr r3, [r0, #\\at + 64]",
            "ldr r4, [r1, #\\at]", "ldr r5, [r1, #\\at + 64]",
            // A product overwrites a factor, so one value is unpacked twice.
            "sxth r6, r2", "sxth r7, r4", "muls r6, r7, r6", "add r8, r6",
            "sxth r6, r3", "muls r7, r6, r7", "add r10, r7",
            "sxth r7, r5", "muls r6, r7, r6", "add r11, r6",
            "sxth r6, r2", "muls r6, r7, r6", "add r9, r6",
            ".irp word, r2, r3, r4, r5", "asrs \\word, \\word, #16", ".endr",
            "movs r6, r2", "muls r6, r4, r6", "add r8, r6",
            "muls r4, r3, r4", "add r10, r4",
            "muls r3, r5, r3", "add r11, r3",
            "muls r2, r5, r2", "add r9, r2",
            ".endr",
            "adds r0, #16", "adds r1, #16", "cmp r0, r12", "beq 3f", "b 2b",
            "3:",
            "mov r0, r8", "mov r1, r9", "mov r2, r10", "mov r3, r11";
            inout("r0") pair.as_ptr().expose_provenance() as i32 => sums[0],
            inout("r1") others.as_ptr().expose_provenance() as i32 => sums[1],
            out("r2") sums[2],
            out("r3") sums[3],
            out("r12") _,
        );
    }
    sums
}

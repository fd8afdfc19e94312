//! The integer compute kernels for Cortex-M cores with the DSP extension.
//!
//! Loads cost as much as `SMLAD`s there, so [`project`] and [`add_products`] keep two by four sums
//! in registers: six loads feed eight `SMLAD`s. That takes all fourteen registers, so the assembly
//! saves and restores them itself. Assembly is also as fast under `opt-level = "s"` as under 3.
//! Under `"z"` the loops are rolled up.

#![allow(unsafe_code, reason = "stable Rust reaches SMLAD only through assembly")]

mod features;
mod pixels;

use core::arch::asm;

#[cfg(not(small))]
pub use features::differentiate;
pub use features::{integrate, invariants};
pub use pixels::{
    add_down_565, add_down_grey, add_down_rgb, add_down_yuv, brightness_565, brightness_rgb,
    sum_across,
};

pub use super::portable::*;
use super::{CURVE_LEN, CURVE_SHIFT, Couple, Curve, Lane, MAX_PAIRS, PairLane, Tile, portable};
use crate::base::part::Part;
use crate::base::slices::Slice;

/// One step of a tile: r4 to r11 gain the products of two words at `r0 + .La` with four words at
/// `r1 + .Lb`. In both places, the words are `.Lgap` bytes apart.
macro_rules! tile_step {
    () => {
        "ldr.w r2, [r0, #.La]
         ldr.w r3, [r0, #.La + .Lgap]
         ldr.w r12, [r1, #.Lb]
         ldr.w lr, [r1, #.Lb + .Lgap]
         smlad r4, r2, r12, r4
         smlad r5, r2, lr, r5
         smlad r8, r3, r12, r8
         smlad r9, r3, lr, r9
         ldr.w r12, [r1, #.Lb + 2 * .Lgap]
         ldr.w lr, [r1, #.Lb + 3 * .Lgap]
         smlad r6, r2, r12, r6
         smlad r7, r2, lr, r7
         smlad r10, r3, r12, r10
         smlad r11, r3, lr, r11"
    };
}

const PERIODIC_PAIRS: usize =
    if Part::Wide.is_built() { MAX_PAIRS } else { super::NARROW_INPUTS / 2 };

/// Defines a function that projects a block onto one couple. `$place` turns the sum in the register
/// `\sum` into a place in the table.
///
/// The loop over input pairs is unrolled from the last to the first, and entered part of the way
/// through, as no register is left to count with. A step is 56 bytes of code.
macro_rules! project_couple {
    ($name:ident, $place:literal, $shift:expr, $len:expr, $pairs:expr) => {
        #[inline(never)]
        unsafe fn $name(
            couple: *const Couple,
            inputs: *const PairLane,
            outputs: *mut [Lane; 2],
            job: *const Job,
        ) {
            // SAFETY: the caller vouches for the pointers, and the saved registers are restored.
            unsafe {
                asm!(
                    "push {{r4-r11, lr}}",
                    "ldm r3, {{r3, r4}}",
                    ".if {rolled}",
                    "add r4, r0, r4, lsl #3",
                    ".else",
                    "adr r5, 3f",
                    "rsb r4, r4, r4, lsl #3",
                    "sub r4, r5, r4, lsl #3",
                    "orr r4, r4, #1",
                    ".endif",
                    "add r5, r2, #64",
                    // The stack holds: output, table, entry into the steps or else the couple's
                    // last word, end of the output.
                    "push {{r2-r5}}",
                    "2:",
                    "ldr r4, [r0]",
                    "ldr r8, [r0, #4]",
                    ".if !{rolled}", "ldr r2, [sp, #8]", ".endif",
                    ".irp sum, r5, r6, r7", "mov \\sum, r4", ".endr",
                    ".irp sum, r9, r10, r11", "mov \\sum, r8", ".endr",
                    ".set .Lgap, 4",
                    ".if {rolled}",
                    "push {{r0, r1}}",
                    ".set .La, 8",
                    ".set .Lb, 0",
                    "4:",
                    tile_step!(),
                    "adds r0, #8", "adds r1, #128", "ldr r2, [sp, #16]", "cmp r0, r2", "bne 4b",
                    "pop {{r0, r1}}",
                    ".else",
                    "bx r2",
                    ".balign 4",
                    ".set .La, 8 + 8 * {pairs}",
                    ".set .Lb, 128 * {pairs}",
                    ".rept {pairs}",
                    ".set .La, .La - 8",
                    ".set .Lb, .Lb - 128",
                    tile_step!(),
                    ".endr",
                    ".endif",
                    "3:",
                    ".irp sum, r4, r5, r6, r7, r8, r9, r10, r11", $place, ".endr",
                    "ldr r3, [sp, #4]",
                    "ldr r2, [sp]",
                    "ldr r12, [sp, #12]",
                    ".irp sum, r4, r5, r6, r7, r8, r9, r10, r11",
                    "ldrh \\sum, [r3, \\sum, lsl #1]",
                    ".endr",
                    "strh r4, [r2]",
                    "strh r5, [r2, #2]",
                    "strh r6, [r2, #4]",
                    "strh r7, [r2, #6]",
                    "strh r8, [r2, #64]",
                    "strh r9, [r2, #66]",
                    "strh r10, [r2, #68]",
                    "strh r11, [r2, #70]",
                    "adds r2, #8",
                    "adds r1, #16",
                    "str r2, [sp]",
                    "cmp r2, r12",
                    "bne 2b",
                    "add sp, #16",
                    "pop {{r4-r11, lr}}",
                    pairs = const $pairs,
                    rolled = const cfg!(small) as u8,
                    shift = const $shift,
                    bits = const $len.ilog2(),
                    inout("r0") couple => _,
                    inout("r1") inputs => _,
                    inout("r2") outputs => _,
                    inout("r3") job => _,
                    out("r12") _,
                    out("lr") _,
                )
            }
        }
    };
}

project_couple!(
    project_periodic,
    "ubfx \\sum, \\sum, #{shift}, #{bits}",
    8,
    super::PERIOD_LEN,
    PERIODIC_PAIRS
);
project_couple!(
    project_clamped,
    "usat \\sum, #{bits}, \\sum, asr #{shift}",
    CURVE_SHIFT,
    CURVE_LEN,
    MAX_PAIRS
);

/// The arguments of a projection that do not fit in registers.
#[repr(C)]
struct Job {
    table: *const i16,
    steps: usize,
}

#[inline(always)]
pub fn project(inputs: &[PairLane], couples: &[Couple], curve: Curve, outputs: &mut [[Lane; 2]]) {
    let (is_clamped, table) = match curve {
        Curve::Periodic(table) => (false, table.as_ptr()),
        Curve::Clamped(table) => (Part::Nystrom.is_built(), table.as_ptr()),
    };
    let project_couple: unsafe fn(_, _, _, _) =
        if is_clamped { project_clamped } else { project_periodic };
    let most_steps = if is_clamped { MAX_PAIRS } else { PERIODIC_PAIRS };
    let steps @ 1.. = inputs.len().min(most_steps) else { return };
    let job = Job { table, steps };
    for (couple, outputs) in couples.pieces(inputs.len() + 1).zip(outputs) {
        // SAFETY: the assembly runs at most one step per input, each reading that input and its
        // word of `couple`. It indexes the table with no more bits than that has, and writes only
        // `outputs`.
        unsafe {
            project_couple(couple.as_ptr(), inputs.as_ptr(), &raw mut *outputs, &raw const job)
        };
    }
}

#[inline(never)]
unsafe fn add_tiles(pair: &[Lane; 2], groups: *const [Lane; 4], tiles: *mut Tile, end: *mut Tile) {
    // SAFETY: the caller vouches for the pointers, and the saved registers are restored.
    unsafe {
        asm!(
            "push {{r2-r11, lr}}",
            "2:",
            "ldm r2, {{r4-r11}}",
            ".if {steps} < 16", "add r2, r0, #64", "push {{r2}}", ".endif",
            "3:",
            ".set .Lgap, 64",
            ".set .La, 0",
            ".set .Lb, 0",
            ".rept {steps}",
            tile_step!(),
            ".set .La, .La + 4",
            ".set .Lb, .Lb + 4",
            ".endr",
            ".if {steps} < 16",
            "adds r0, #.La", "adds r1, #.Lb", "ldr r2, [sp]", "cmp r0, r2", "bne 3b",
            "add sp, #4", "subs r0, #64", "subs r1, #64",
            ".endif",
            "ldrd r2, r3, [sp]",
            "stm r2!, {{r4-r11}}",
            "str r2, [sp]",
            "add r1, r1, #256",
            "cmp r2, r3",
            "bne 2b",
            "pop {{r2-r11, lr}}",
            steps = const if cfg!(small) { 2 } else { 16 },
            inout("r0") pair => _,
            inout("r1") groups => _,
            inout("r2") tiles => _,
            inout("r3") end => _,
            out("r12") _,
            out("lr") _,
        )
    }
}

pub fn add_products(pair: &[Lane; 2], groups: &[[Lane; 4]], tiles: &mut [Tile]) {
    let count = groups.len().min(tiles.len());
    if count > 0 {
        let tiles = tiles[..count].as_mut_ptr_range();
        // SAFETY: `add_tiles` reads a group and updates a tile `count` times, and `count` is not
        // zero.
        unsafe { add_tiles(pair, groups.as_ptr(), tiles.start, tiles.end) };
    }
}

/// The row lies in the model, at any address, and so is loaded as bytes.
#[inline(always)]
pub fn dot_bytes(values: &[i16], row: &[i8]) -> i32 {
    if cfg!(small) {
        return portable::dot_bytes(values, row);
    }
    let len = values.len().min(row.len());
    let mut values = &values[..len];
    let mut row = &row[..len];
    let mut sum = 0;
    // The loops take the values in words. If they start in the middle of one, the first goes alone.
    if let ([value, later_values @ ..], [byte, later_bytes @ ..]) = (values, row)
        && values.as_ptr().addr() & 2 != 0
    {
        sum = i32::from(*value) * i32::from(*byte);
        (values, row) = (later_values, later_bytes);
    }
    let whole = values.len() / 4 * 4;
    sum += portable::dot_bytes(values.part(whole..), row.part(whole..));
    if whole > 0 {
        // SAFETY: reads the first `whole` elements of both slices: 16 a turn, and then four a turn.
        unsafe {
            asm!(
                ".irp turn, 16, 4",
                "subs {left}, #\\turn",
                "blo 3f",
                "2:",
                ".rept \\turn / 4",
                "ldr {low}, [{values}], #4",
                "ldr {high}, [{values}], #4",
                "ldrsb {b}, [{row}, #1]",
                "ldrsb {c}, [{row}, #2]",
                "ldrsb {d}, [{row}, #3]",
                "ldrsb {a}, [{row}], #4",
                "smlabb {sum}, {a}, {low}, {sum}",
                "smlabt {sum}, {b}, {low}, {sum}",
                "smlabb {sum}, {c}, {high}, {sum}",
                "smlabt {sum}, {d}, {high}, {sum}",
                ".endr",
                "subs {left}, #\\turn",
                "bhs 2b",
                "3:",
                "adds {left}, #\\turn",
                ".endr",
                row = inout(reg) row.as_ptr() => _,
                values = inout(reg) values.as_ptr() => _,
                left = inout(reg) whole => _,
                sum = inout(reg) sum,
                low = out(reg) _,
                high = out(reg) _,
                a = out(reg) _,
                b = out(reg) _,
                c = out(reg) _,
                d = out(reg) _,
                options(readonly, nostack),
            );
        }
    }
    sum
}

//! Brightness and shrinking. RGB565 goes two pixels to a word, as its fields are narrow enough not
//! to carry.
//!
//! A crop may start at any column, so grey and RGB888 pixels are loaded as bytes. RGB565 rows that
//! start in the middle of a word have code of their own.

use core::arch::asm;

use crate::base::slices::Slice;
use crate::kernels::portable::{self, BRIGHTNESS, BRIGHTNESS_565};
use crate::kernels::{EMPTY_SUM, FULL_WEIGHT, Sums, Taps};

/// Splits the two pixels in a register into their fields: red in r4, green in r5, and blue in that
/// register. r10 and r11 hold the masks. A `$rotation` of 16 exchanges the two pixels.
#[rustfmt::skip]
macro_rules! fields {
    ($word:literal, $rotation:literal) => {
        concat!(
            ".if \\swap\n",
            "rev16 ", $word, ", ", $word, "\n",
            ".endif\n",
            "and r4, r10, ", $word, ", ror #11 + ", $rotation, "\n",
            "and r5, r11, ", $word, ", ror #5 + ", $rotation, "\n",
            ".if ", $rotation, "\n",
            "and ", $word, ", r10, ", $word, ", ror #16\n",
            ".else\n",
            "and ", $word, ", r10\n",
            ".endif\n",
        )
    };
}

/// Starts a loop that has two steps a turn, with the label `4` between them. It changes r2 from
/// steps to turns, and skips the first step if their number is odd.
macro_rules! enter_double_loop {
    () => {
        "lsrs r2, #1
         adc r2, r2, #0
         bcs 4f"
    };
}

#[inline(never)]
pub fn brightness_rgb(pixels: &[[u8; 3]], levels: &mut [u8]) {
    let whole = pixels.len().min(levels.len()) / 4 * 4;
    portable::brightness_rgb(pixels.part(whole..), levels.part_mut(whole..));
    if whole == 0 {
        return;
    }
    // SAFETY: goes through the first `whole` elements of both slices, four a turn.
    unsafe {
        asm!(
            "2:",
            ".rept 4",
            "ldrb {b}, [{pixels}, #1]",
            "ldrb {c}, [{pixels}, #2]",
            "ldrb {a}, [{pixels}], #3",
            "smlabb {a}, {a}, {red_green}, {half}",
            "smlabt {a}, {b}, {red_green}, {a}",
            "smlabb {a}, {c}, {blue}, {a}",
            "lsrs {a}, #8",
            "strb {a}, [{levels}], #1",
            ".endr",
            "subs {left}, #4",
            "bne 2b",
            pixels = inout(reg) pixels.as_ptr() => _,
            levels = inout(reg) levels.as_mut_ptr() => _,
            left = inout(reg) whole => _,
            red_green = in(reg) BRIGHTNESS[0] | BRIGHTNESS[1] << 16,
            blue = in(reg) BRIGHTNESS[2],
            half = in(reg) 128,
            a = out(reg) _,
            b = out(reg) _,
            c = out(reg) _,
            options(nostack),
        );
    }
}

/// Makes levels of the pixels in the halves of r3 and r6, and leaves them in the low bytes of r3,
/// r4, r6 and r5. r7, r8 and r9 hold the channels' shares, and lr the rounding.
#[rustfmt::skip]
macro_rules! four_levels {
    () => {
        concat!(
            ".irp word, r3, r6\n",
            fields!("\\word", 0),
            "mla \\word, \\word, r9, lr\n",
            "mla \\word, r5, r8, \\word\n",
            "mla \\word, r4, r7, \\word\n",
            ".endr\n",
            "lsrs r4, r3, #24\n",
            "lsrs r5, r6, #24\n",
            "lsrs r3, #8\n",
            "lsrs r6, #8\n",
        )
    };
}

#[inline(never)]
pub fn brightness_565(pixels: &[[u8; 2]], is_big_endian: bool, levels: &mut [u8]) {
    let whole = pixels.len().min(levels.len()) / 4 * 4;
    if whole < pixels.len() {
        portable::brightness_565_singly(
            pixels.part(whole..),
            is_big_endian,
            levels.part_mut(whole..),
        );
    }
    if whole == 0 {
        return;
    }
    // SAFETY: goes through the first `whole` elements of both slices, four a step, and restores the
    // saved registers.
    unsafe {
        asm!(
            "push {{r4-r11, lr}}",
            "mov r10, #0x001F001F",
            "mov r11, #0x003F003F",
            "mov r7, #{red}",
            "mov r8, #{green}",
            "mov r9, #{blue}",
            "mov lr, #0x00800080",
            ".irp swap, 0, 1",
            "cmp r12, #\\swap",
            "bne 3f",
            "tst r0, #2",
            "beq 6f",
            // The pixels start in the middle of a word. One step takes the first and the last of
            // them with the first whole word, which leaves only whole words.
            "add r4, r0, r2, lsl #3",
            "ldrh r4, [r4, #-2]",
            "ldr r6, [r0, #2]",
            "ldrh r3, [r0], #6",
            "pkhbt r3, r3, r4, lsl #16",
            four_levels!(),
            "strb r6, [r1, #1]",
            "strb r5, [r1, #2]",
            "add r5, r1, r2, lsl #2",
            "strb r4, [r5, #-1]",
            "strb r3, [r1], #3",
            "subs r2, #1",
            "beq 3f",
            "6:",
            enter_double_loop!(),
            "2:",
            ".rept 2",
            "ldr r6, [r0, #4]",
            "ldr r3, [r0], #8",
            four_levels!(),
            // Levels follow a margin of any width, and so are stored as bytes.
            "strb r4, [r1, #1]",
            "strb r6, [r1, #2]",
            "strb r5, [r1, #3]",
            "strb r3, [r1], #4",
            "4:",
            ".endr",
            "subs r2, #1",
            "bne 2b",
            "3:",
            ".endr",
            "pop {{r4-r11, lr}}",
            red = const BRIGHTNESS_565[0],
            green = const BRIGHTNESS_565[1],
            blue = const BRIGHTNESS_565[2],
            inout("r0") pixels.as_ptr() => _,
            inout("r1") levels.as_mut_ptr() => _,
            inout("r2") whole / 4 => _,
            out("r3") _,
            in("r12") u32::from(is_big_endian),
        );
    }
}

/// Adds the two pixels in r6 to their sums. In the middle of a word, `$join` first puts them there,
/// with the first pixel in the high half.
#[rustfmt::skip]
macro_rules! add_pair_565 {
    ($join:literal) => {
        concat!(
            ".if !\\starts\n",
            "ldr r7, [r1]\n",
            "ldr r8, [r1, #4]\n",
            "ldr r9, [r1, #8]\n",
            ".endif\n",
            $join, "\n",
            fields!("r6", "16 * \\mid_word"),
            "mla r4, r4, r3, r7\n",
            "mla r5, r5, r3, r8\n",
            "mla r6, r6, r3, r9\n",
            "str r5, [r1, #4]\n",
            "str r6, [r1, #8]\n",
            "str r4, [r1], #12\n",
        )
    };
}

#[inline(never)]
pub fn add_down_565(
    pixels: &[[u8; 2]],
    is_big_endian: bool,
    weight: u16,
    starts: bool,
    sums: &mut [Sums<3>],
) {
    let eights = (pixels.len() / 8).min(sums.len() / 4);
    if 8 * eights < pixels.len() {
        let pixels = pixels.part(8 * eights..);
        let sums = sums.part_mut(4 * eights..);
        portable::add_down_565(pixels, is_big_endian, weight, starts, sums);
    }
    if eights == 0 {
        return;
    }
    let is_mid_word = pixels.as_ptr().addr() & 2 != 0;
    let variant = 4 * u32::from(is_mid_word) + 2 * u32::from(is_big_endian) + u32::from(starts);
    // SAFETY: goes through eight pixels and four sums `eights` times, and restores the saved
    // registers.
    unsafe {
        asm!(
            "push {{r4-r11, lr}}",
            "mov r10, #0x001F001F",
            "mov r11, #0x003F003F",
            ".irp sum, r7, r8, r9", "mov \\sum, #{empty}", ".endr",
            // There is a loop for each layout, with the old sums and without.
            ".irp mid_word, 0, 1",
            ".irp swap, 0, 1",
            ".irp starts, 0, 1",
            "cmp r12, #4 * \\mid_word + 2 * \\swap + \\starts",
            "bne 3f",
            "2:",
            ".if \\mid_word",
            // A word holds the second pixel of one pair and the first of the next.
            "ldrh r12, [r0], #2",
            "ldr lr, [r0], #4",
            add_pair_565!("pkhbt r6, lr, r12, lsl #16"),
            "ldr r12, [r0], #4",
            add_pair_565!("pkhbt r6, r12, lr"),
            "ldr lr, [r0], #4",
            add_pair_565!("pkhbt r6, lr, r12"),
            "ldrh r12, [r0], #2",
            add_pair_565!("pkhbt r6, r12, lr"),
            ".else",
            ".rept 4", "ldr r6, [r0], #4", add_pair_565!(""), ".endr",
            ".endif",
            "subs r2, #1",
            "bne 2b",
            "b 5f",
            "3:",
            ".endr",
            ".endr",
            ".endr",
            "5:",
            "pop {{r4-r11, lr}}",
            empty = const EMPTY_SUM as u16 as u32 * 0x1_0001,
            inout("r0") pixels.as_ptr() => _,
            inout("r1") sums.as_mut_ptr() => _,
            inout("r2") eights => _,
            in("r3") u32::from(weight),
            inout("r12") variant => _,
        );
    }
}

/// Updates three words of sums a step. For each `variant`, `load` moves r0 past a step's pixels,
/// and leaves the two levels for each word in the halves of r4, r5 and r6. It may use r10, r11 and
/// lr.
macro_rules! add_down_steps {
    ($pixels:expr, $steps:expr, $variants:literal, $variant:expr, $weight:expr, $starts:expr, $sums:expr; $($load:literal),*) => {
        asm!(
            "push {{r4-r11, lr}}",
            ".irp sum, r7, r8, r9", "mov \\sum, #{empty}", ".endr",
            concat!(".irp variant, ", $variants),
            ".irp starts, 0, 1",
            "cmp r12, #2 * \\variant + \\starts",
            "bne 3f",
            enter_double_loop!(),
            "2:",
            ".rept 2",
            ".if !\\starts", "ldr r7, [r1]", "ldr r8, [r1, #4]", "ldr r9, [r1, #8]", ".endif",
            $($load,)*
            ".irp level, r4, r5, r6", "muls \\level, r3, \\level", ".endr",
            "uadd16 r4, r4, r7",
            "uadd16 r5, r5, r8",
            "uadd16 r6, r6, r9",
            "str r5, [r1, #4]",
            "str r6, [r1, #8]",
            "str r4, [r1], #12",
            "4:",
            ".endr",
            "subs r2, #1",
            "bne 2b",
            "3:",
            ".endr",
            ".endr",
            "pop {{r4-r11, lr}}",
            empty = const EMPTY_SUM as u16 as u32 * 0x1_0001,
            inout("r0") $pixels.as_ptr() => _,
            inout("r1") $sums.as_mut_ptr() => _,
            inout("r2") $steps => _,
            in("r3") u32::from($weight),
            in("r12") 2 * $variant + u32::from($starts),
        )
    };
}

#[inline(never)]
pub fn add_down_rgb(pixels: &[[u8; 3]], weight: u16, starts: bool, sums: &mut [Sums<3>]) {
    let count = (pixels.len() / 2).min(sums.len());
    if 2 * count < pixels.len() {
        portable::add_down_rgb(pixels.part(2 * count..), weight, starts, sums.part_mut(count..));
    }
    if count == 0 {
        return;
    }
    // SAFETY: goes through two pixels and one sum `count` times, and restores the saved registers.
    unsafe {
        add_down_steps!(pixels, count, "0", 0, weight, starts, sums;
            "ldrb r5, [r0, #1]",
            "ldrb r6, [r0, #2]",
            "ldrb r10, [r0, #3]",
            "ldrb r11, [r0, #4]",
            "ldrb lr, [r0, #5]",
            "ldrb r4, [r0], #6",
            "pkhbt r4, r4, r10, lsl #16",
            "pkhbt r5, r5, r11, lsl #16",
            "pkhbt r6, r6, lr, lsl #16"
        );
    }
}

#[inline(never)]
pub fn add_down_yuv(
    pairs: &[[u8; 4]],
    is_y_first: bool,
    weight: u16,
    starts: bool,
    sums: &mut [Sums<3>],
) {
    let count = pairs.len().min(sums.len());
    if count == 0 {
        return;
    }
    // SAFETY: goes through the first `count` elements of both slices, and restores the saved
    // registers.
    unsafe {
        add_down_steps!(pairs, count, "0, 1", u32::from(is_y_first), weight, starts, sums;
            "ldr r4, [r0], #4",
            "uxtb16 r6, r4, ror #8 * \\variant",
            "uxtb16 r4, r4, ror #8 - 8 * \\variant",
            "pkhbt r5, r6, r6, lsl #16",
            "pkhtb r6, r6, r6, asr #16"
        );
    }
}

#[inline(never)]
pub fn add_down_grey(levels: &[u8], weight: u16, starts: bool, sums: &mut [Sums<1>]) {
    let sixes = (levels.len() / 6).min(sums.len() / 3);
    if 6 * sixes < levels.len() {
        let sums = sums.part_mut(3 * sixes..);
        portable::add_down_grey(levels.part(6 * sixes..), weight, starts, sums);
    }
    if sixes == 0 {
        return;
    }
    // SAFETY: goes through six levels and three sums `sixes` times, and restores the saved
    // registers.
    unsafe {
        add_down_steps!(levels, sixes, "0", 0, weight, starts, sums;
            "ldrb r10, [r0, #1]",
            "ldrb r5, [r0, #2]",
            "ldrb r11, [r0, #3]",
            "ldrb r6, [r0, #4]",
            "ldrb lr, [r0, #5]",
            "ldrb r4, [r0], #6",
            "pkhbt r4, r4, r10, lsl #16",
            "pkhbt r5, r5, r11, lsl #16",
            "pkhbt r6, r6, lr, lsl #16"
        );
    }
}

/// Only narrow filters have assembly. A wide one spreads the portable loop's overhead over more of
/// the sensor's pixels.
#[inline(always)]
pub fn sum_across<const CHANNELS: usize>(
    sums: &[Sums<CHANNELS>],
    taps: Taps,
    gains: [u32; 2],
    outputs: &mut [[u8; CHANNELS]],
) {
    match taps.pairs {
        2 => sum_pairs::<2, CHANNELS>(sums, taps.words, gains, outputs),
        3 => sum_pairs::<3, CHANNELS>(sums, taps.words, gains, outputs),
        _ => portable::sum_across(sums, taps, gains, outputs),
    }
}

#[inline(never)]
fn sum_pairs<const PAIRS: usize, const CHANNELS: usize>(
    sums: &[Sums<CHANNELS>],
    taps: &[[u16; 2]],
    gains: [u32; 2],
    outputs: &mut [[u8; CHANNELS]],
) {
    const { assert!(CHANNELS == 1 || CHANNELS == 3) };
    let count @ 1.. = outputs.len().min(taps.len() / (1 + PAIRS)) else { return };
    let Some(last) = sums.len().checked_sub(PAIRS) else { return };
    let job = [gains[0] << 8, gains[1] << 8, last as u32];
    // SAFETY: goes through `count` outputs and their taps, and stops at a first pair past `last`.
    // The saved registers are restored.
    unsafe {
        asm!(
            "push {{r4-r11, lr}}",
            "ldm r12, {{r10, r11, r12}}",
            "push {{r0}}",
            "2:",
            "ldrh r0, [r1], #4",
            "ldr r7, [sp]",
            "cmp r0, r12",
            "bhi 3f",
            "mov r6, #{bias}",
            ".if {channels} == 3", "add r0, r0, r0, lsl #1", ".endif",
            "add r0, r7, r0, lsl #2",
            ".set .Lat, 0",
            ".rept {pairs}",
            "ldr lr, [r1], #4",
            "ldr r9, [r0, #.Lat + 4 * {channels} - 4]",
            ".if {channels} == 3",
            "ldr r7, [r0, #.Lat]",
            "ldr r8, [r0, #.Lat + 4]",
            ".if .Lat", "smlad r4, r7, lr, r4", "smlad r5, r8, lr, r5",
            ".else", "smlad r4, r7, lr, r6", "smlad r5, r8, lr, r6",
            ".endif",
            ".endif",
            "smlad r6, r9, lr, r6",
            ".set .Lat, .Lat + 4 * {channels}",
            ".endr",
            // The gains are scaled so that the rounded high word of each product is a level.
            "smmulr r6, r6, r10",
            ".if {channels} == 3",
            "smmulr r4, r4, r10",
            "smmulr r5, r5, r11",
            "strb r4, [r2], #1",
            "strb r5, [r2], #1",
            ".endif",
            "strb r6, [r2], #1",
            "subs r3, #1",
            "bne 2b",
            "3:",
            "add sp, #4",
            "pop {{r4-r11, lr}}",
            pairs = const PAIRS,
            channels = const CHANNELS,
            bias = const -(EMPTY_SUM as i32) * FULL_WEIGHT as i32,
            inout("r0") sums.as_ptr() => _,
            inout("r1") taps.as_ptr() => _,
            inout("r2") outputs.as_mut_ptr() => _,
            inout("r3") count => _,
            inout("r12") &job => _,
        );
    }
}

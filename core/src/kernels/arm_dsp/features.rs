//! From rows of brightness to derivatives. These loops are assembly because the compiler would
//! spill most of their values to the stack.

use core::arch::asm;

use crate::kernels::{BLOCK, COMPRESSOR_LEN, Compressor, GAIN_BITS, Jets, jet_shift};

#[inline(never)]
pub fn integrate(levels: &[[u8; 4]], above: &[[u16; 4]], row: &mut [[u16; 4]]) {
    let groups = levels.len().min(above.len()).min(row.len());
    if groups == 0 {
        return;
    }
    // SAFETY: goes through `groups` elements of each slice.
    unsafe {
        asm!(
            "2:",
            "ldr {four}, [{levels}], #4",
            "ldr {low}, [{above}], #4",
            "ldr {high}, [{above}], #4",
            "uxtab {pair}, {along}, {four}",
            "uxtab {along}, {pair}, {four}, ror #8",
            "pkhbt {pair}, {pair}, {along}, lsl #16",
            "uadd16 {low}, {low}, {pair}",
            "uxtab {pair}, {along}, {four}, ror #16",
            "uxtab {along}, {pair}, {four}, ror #24",
            "pkhbt {pair}, {pair}, {along}, lsl #16",
            "uadd16 {high}, {high}, {pair}",
            "str {low}, [{row}], #4",
            "str {high}, [{row}], #4",
            "cmp {levels}, {end}",
            "bne 2b",
            levels = inout(reg) levels.as_ptr() => _,
            end = in(reg) levels[..groups].as_ptr_range().end,
            above = inout(reg) above.as_ptr() => _,
            row = inout(reg) row.as_mut_ptr() => _,
            along = inout(reg) 0 => _,
            four = out(reg) _,
            pair = out(reg) _,
            low = out(reg) _,
            high = out(reg) _,
            options(nostack),
        );
    }
}

/// Loads the four edges at column r2 of the row whose address is in that slot of the stack, and
/// leaves the middle box, the last less the first, and all three together. It overwrites lr.
#[rustfmt::skip]
macro_rules! boxes {
    ($slot:literal => $middle:literal, $slope:literal, $total:literal) => {
        concat!(
            "ldr ", $slope, ", [sp, #4 * ", $slot, "]\n",
            "add ", $slope, ", ", $slope, ", r2, lsl #1\n",
            "ldrh lr, [", $slope, ", #2 * {size}]\n",
            "ldrh ", $middle, ", [", $slope, ", #4 * {size}]\n",
            "ldrh ", $total, ", [", $slope, ", #6 * {size}]\n",
            "ldrh ", $slope, ", [", $slope, "]\n",
            "sub ", $total, ", ", $total, ", ", $slope, "\n",
            "sub ", $middle, ", ", $middle, ", lr\n",
            // The last box is what the first and the middle one leave of the total.
            "sub lr, lr, ", $slope, "\n",
            "sub ", $slope, ", ", $total, ", ", $middle, "\n",
            "sub ", $slope, ", ", $slope, ", lr, lsl #1\n",
        )
    };
}

#[inline(never)]
#[cfg_attr(small, allow(dead_code, reason = "the portable one serves every box size"))]
pub fn differentiate<const BOX: usize>(rows: [&[u16]; 4], columns: &[u16], jets: &mut Jets) {
    let [a, b, c, d] = rows;
    let len = a.len().min(b.len()).min(c.len()).min(d.len());
    let Some(last) = len.checked_sub(3 * BOX + 1) else { return };
    let count @ 1.. = columns.len().min(BLOCK) else { return };
    let job = [a.as_ptr(), b.as_ptr(), c.as_ptr(), d.as_ptr(), columns[..count].as_ptr_range().end];
    // SAFETY: reads `count` columns and stops at one past `last`, so every edge is in its row. It
    // writes `count` places of six lanes, and the saved registers are restored.
    unsafe {
        asm!(
            "push {{r4-r11, lr}}",
            "ldm r2, {{r4-r7, r12}}",
            "push {{r4-r7}}",
            "2:",
            "ldrh r2, [r0], #2",
            "cmp r2, r3",
            "bhi 3f",
            boxes!(1 => "r4", "r5", "r6"),
            boxes!(2 => "r7", "r8", "r9"),
            // r10 is three times the centre box, r6 dxx and r9 dx.
            "sub r10, r7, r4",
            "add r10, r10, r10, lsl #1",
            "sub r6, r9, r6",
            "sub r6, r6, r10",
            "sub r9, r8, r5",
            ".if {shift}", "lsl r6, #{shift}", "lsl r9, #{shift}", ".endif",
            "add r4, r7",
            "add r5, r8",
            "strh r9, [r1], #2",
            "strh r6, [r1, #126]",
            boxes!(0 => "r7", "r8", "r9"),
            "sub r4, r7, r4",
            "sub r5, r8, r5",
            "add r10, r7",
            boxes!(3 => "r7", "r8", "r6"),
            // r4 is dy, r5 dxy, r7 dyy and r6 the total.
            "add r4, r7",
            "add r5, r8",
            "sub r7, r7, r10",
            "sub r6, r6, r9",
            ".if {shift}", "lsl r4, #{shift}", "lsl r5, #{shift}", "lsl r7, #{shift}", ".endif",
            "strh r4, [r1, #62]",
            "strh r7, [r1, #190]",
            "strh r5, [r1, #254]",
            "strh r6, [r1, #318]",
            "cmp r0, r12",
            "bne 2b",
            "3:",
            "add sp, #16",
            "pop {{r4-r11, lr}}",
            size = const BOX,
            shift = const jet_shift(BOX),
            inout("r0") columns.as_ptr() => _,
            inout("r1") jets => _,
            inout("r2") &job => _,
            inout("r3") last => _,
            out("r12") _,
        );
    }
}

/// Leaves the length of the vector of two registers in the first. It overwrites the second and lr.
#[rustfmt::skip]
macro_rules! length {
    ($x:literal, $y:literal) => {
        concat!(
            "eor lr, ", $x, ", ", $x, ", asr #31\n",
            "sub ", $x, ", lr, ", $x, ", asr #31\n",
            "eor lr, ", $y, ", ", $y, ", asr #31\n",
            "sub ", $y, ", lr, ", $y, ", asr #31\n",
            // If the difference is negative, it exchanges the two: the longer comes first.
            "sub lr, ", $x, ", ", $y, "\n",
            "and lr, lr, lr, asr #31\n",
            "sub ", $x, ", ", $x, ", lr\n",
            "add ", $y, ", ", $y, ", lr\n",
            "mul ", $y, ", ", $y, ", r11\n",
            "add ", $x, ", ", $x, ", ", $y, ", lsr #5\n",
        )
    };
}

#[inline(never)]
pub fn invariants(
    jets: &mut Jets,
    table: &Compressor,
    first: &mut [[i16; 2]],
    second: &mut [[i16; 2]],
    half: usize,
) {
    let count @ 1.. = first.len().min(second.len()).min(BLOCK) else { return };
    // SAFETY: goes through `count` places of the lanes and the outputs, saturates its places in the
    // table, and restores the saved registers.
    unsafe {
        asm!(
            "push {{r4-r11, lr}}",
            "mov r10, #1 << ({bits} - 1)",
            "mov r11, #13",
            "2:",
            "ldrsh r5, [r0, #64]",
            "ldrsh r6, [r0, #128]",
            "ldrsh r7, [r0, #192]",
            "ldrsh r8, [r0, #256]",
            "ldrsh r9, [r0, #384]",
            "ldrsh r4, [r0], #2",
            length!("r4", "r5"),
            "add r5, r6, r7",
            "sub r6, r6, r7",
            "add r8, r8, r8, lsr #31",
            "asr r8, #1",
            length!("r6", "r8"),
            ".irp value, r4, r5, r6",
            "mla \\value, \\value, r9, r10",
            "ssat \\value, #{width}, \\value, asr #{bits}",
            ".endr",
            ".irp value, r4, r5, r6", "ldrsb \\value, [r3, \\value]", ".endr",
            "strh r5, [r1, #2]",
            "strh r4, [r1], #4",
            "strh r6, [r2], #4",
            "subs r12, #1",
            "bne 2b",
            "pop {{r4-r11, lr}}",
            bits = const GAIN_BITS,
            width = const COMPRESSOR_LEN.ilog2(),
            inout("r0") jets => _,
            inout("r1") first.as_mut_ptr() => _,
            inout("r2") second.as_mut_ptr().cast::<i16>().wrapping_add(half % 2) => _,
            in("r3") table.as_ptr().wrapping_add(COMPRESSOR_LEN / 2),
            inout("r12") count => _,
        );
    }
}

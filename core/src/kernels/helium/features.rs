//! From rows to derivatives.

use crate::kernels::{BLOCK, COMPRESSOR_LEN, Compressor, GAIN_BITS, Jets, Lane, jet_shift};

/// Sums along each vector by adding it to itself, shifted by one lane and then by two, four and six.
#[inline(never)]
pub fn integrate(levels: &[[u8; 4]], above: &[[u16; 4]], row: &mut [[u16; 4]]) {
    // SAFETY: the loop's predicate keeps the loads and the store within the shortest slice.
    unsafe {
        vector_asm!(
            "wlstp.16 lr, {carry}, 3f",
            "2:",
            "vldrb.u16 q0, [r1], #8",
            "vldrh.u16 q3, [{above}], #16",
            "vadd.i16 q3, q3, r0",
            "vaddva.u16 r0, q0",
            "vmov q1, q0",
            "movs {carry}, #0",
            "vshlc q1, {carry}, #16",
            "vadd.i16 q0, q0, q1",
            ".rept 3",
            "vadd.i16 q3, q3, q0",
            "movs {carry}, #0",
            "vshlc q0, {carry}, #32",
            ".endr",
            "vadd.i16 q3, q3, q0",
            "vstrh.16 q3, [{row}], #16",
            "letp lr, 2b",
            "3:",
            carry = inout(reg) 4 * levels.len().min(above.len()).min(row.len()) => _,
            above = inout(reg) above.as_ptr() => _,
            row = inout(reg) row.as_mut_ptr() => _,
            inout("r0") 0 => _,
            // A widening load takes only a low register.
            inout("r1") levels.as_ptr() => _,
            out("lr") _,
        );
    }
}

/// Gathers a row's four edges at the columns in q0, and leaves the middle box, the last less the
/// first, and all three together in the given registers.
#[rustfmt::skip]
macro_rules! boxes {
    ($row:literal => $middle:literal, $slope:literal, $total:literal) => {
        concat!(
            "vldrh.u16 q7, [", $row, ", q0, uxtw #1]\n",
            "add {edge}, ", $row, ", #6 * {size}\n",
            "vldrh.u16 ", $total, ", [{edge}, q0, uxtw #1]\n",
            "vadd.i16 ", $slope, ", ", $total, ", q7\n",
            "vsub.i16 ", $total, ", ", $total, ", q7\n",
            "add {edge}, ", $row, ", #2 * {size}\n",
            "vldrh.u16 q7, [{edge}, q0, uxtw #1]\n",
            "add {edge}, ", $row, ", #4 * {size}\n",
            "vldrh.u16 ", $middle, ", [{edge}, q0, uxtw #1]\n",
            "vsub.i16 ", $slope, ", ", $slope, ", q7\n",
            "vsub.i16 ", $slope, ", ", $slope, ", ", $middle, "\n",
            "vsub.i16 ", $middle, ", ", $middle, ", q7\n",
        )
    };
}

/// Scales a difference, and stores it in the lane of [`Jets`] that has this place.
#[rustfmt::skip]
macro_rules! store {
    ($register:literal, $lane:literal) => {
        concat!(
            "vshl.i16 ", $register, ", ", $register, ", #{shift}\n",
            "vstrh.16 ", $register, ", [{jets}, #64 * ", $lane, "]\n",
        )
    };
}

#[inline(never)]
pub fn differentiate<const BOX: usize>(rows: [&[u16]; 4], columns: &[u16], jets: &mut Jets) {
    let [a, b, c, d] = rows;
    let len = a.len().min(b.len()).min(c.len()).min(d.len()).min(u16::MAX.into());
    let Some(last) = len.checked_sub(3 * BOX + 1) else { return };
    // SAFETY: the loop's predicate keeps it within `columns` and the lanes. Columns are clamped to
    // `last`, so every edge is in its row.
    unsafe {
        vector_asm!(
            "wlstp.16 lr, {edge}, 3f",
            "2:",
            "vldrh.u16 q0, [{columns}], #16",
            "vdup.16 q1, {last}",
            "vmin.u16 q0, q0, q1",
            boxes!("{b}" => "q1", "q2", "q3"),
            boxes!("{c}" => "q4", "q5", "q6"),
            "vsub.i16 q3, q6, q3",
            "vsub.i16 q6, q4, q1",
            "vadd.i16 q1, q4, q1",
            "vsub.i16 q4, q5, q2",
            store!("q4", 0),
            "vadd.i16 q2, q5, q2",
            // q6 becomes three times the centre box.
            "vadd.i16 q4, q6, q6",
            "vadd.i16 q6, q6, q4",
            "vsub.i16 q3, q3, q6",
            store!("q3", 2),
            boxes!("{a}" => "q3", "q4", "q5"),
            "vsub.i16 q1, q3, q1",
            "vsub.i16 q2, q4, q2",
            "vadd.i16 q6, q6, q3",
            "vstrh.16 q5, [{totals}]",
            boxes!("{d}" => "q3", "q4", "q5"),
            "vadd.i16 q1, q1, q3",
            store!("q1", 1),
            "vsub.i16 q3, q3, q6",
            store!("q3", 3),
            "add {jets}, #16",
            "vadd.i16 q2, q2, q4",
            "vshl.i16 q2, q2, #{shift}",
            "vstrh.16 q2, [{totals}, #-64]",
            "vldrh.u16 q1, [{totals}]",
            "vsub.i16 q5, q5, q1",
            "vstrh.16 q5, [{totals}], #16",
            "letp lr, 2b",
            "3:",
            size = const BOX,
            shift = const jet_shift(BOX),
            a = in(reg) a.as_ptr(),
            b = in(reg) b.as_ptr(),
            c = in(reg) c.as_ptr(),
            d = in(reg) d.as_ptr(),
            last = in(reg) last,
            edge = inout(reg) columns.len().min(BLOCK) => _,
            columns = inout(reg) columns.as_ptr() => _,
            jets = inout(reg) &raw mut *jets => _,
            totals = inout(reg) (&raw mut *jets).cast::<Lane>().wrapping_add(5) => _,
            out("lr") _,
        );
    }
}

#[inline(never)]
pub fn compress(
    values: &Lane,
    gains: &Lane,
    table: &Compressor,
    outputs: &mut [[i16; 2]],
    half: usize,
) {
    // SAFETY: reads at most the lanes, clamps its places in the table, and stores under a predicate
    // for the outputs that are left. A loop's own predicate would cut the 32-bit products in two.
    unsafe {
        vector_asm!(
            "vidup.u16 q3, r0, #2",
            "2:",
            "vldrh.u16 q0, [{values}], #16",
            "vldrh.u16 q1, [{gains}], #16",
            "vmullb.s16 q2, q0, q1",
            "vmullt.s16 q1, q0, q1",
            "vqrshrnb.s32 q0, q2, #{bits}",
            "vqrshrnt.s32 q0, q1, #{bits}",
            "vqshl.s16 q0, q0, #{spare}",
            "vshr.s16 q0, q0, #{spare}",
            "vadd.i16 q0, q0, {middle}",
            "vldrb.s16 q1, [{table}, q0]",
            "vctp.16 {left}",
            "vpst",
            "vstrht.16 q1, [{outputs}, q3, uxtw #1]",
            "add {outputs}, #32",
            "subs {left}, #8",
            "bgt 2b",
            bits = const GAIN_BITS,
            spare = const 16 - COMPRESSOR_LEN.ilog2(),
            middle = in(reg) COMPRESSOR_LEN / 2,
            table = in(reg) table,
            left = inout(reg) outputs.len().min(BLOCK) => _,
            values = inout(reg) values => _,
            gains = inout(reg) gains => _,
            outputs = inout(reg) outputs.as_mut_ptr() => _,
            inout("r0") half % 2 => _,
        );
    }
}

/// Leaves the length of the vector (q0, q1) in q0. It overwrites q1 and q2.
macro_rules! length {
    () => {
        "vabs.s16 q0, q0
         vabs.s16 q1, q1
         vmin.s16 q2, q0, q1
         vmax.s16 q0, q0, q1
         vqdmulh.s16 q2, q2, {share}
         vadd.i16 q0, q0, q2"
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
    // SAFETY: reads and writes five of the lanes, eight values at a time.
    unsafe {
        vector_asm!(
            ".rept 4",
            "vldrh.u16 q0, [{slopes}]",
            "vldrh.u16 q1, [{slopes}, #64]",
            length!(),
            "vstrh.16 q0, [{slopes}], #16",
            "vldrh.u16 q0, [{slopes}, #112]",
            "vldrh.u16 q1, [{slopes}, #176]",
            "vadd.i16 q2, q0, q1",
            "vstrh.16 q2, [{slopes}, #48]",
            "vsub.i16 q0, q0, q1",
            "vldrh.u16 q1, [{slopes}, #240]",
            "vabs.s16 q1, q1",
            "vshr.s16 q1, q1, #1",
            length!(),
            "vstrh.16 q0, [{slopes}, #112]",
            ".endr",
            slopes = inout(reg) &raw mut *jets => _,
            share = in(reg) 13 << 10,
        );
    }
    compress(&jets.dx, &jets.gain, table, first, 0);
    compress(&jets.dy, &jets.gain, table, first, 1);
    compress(&jets.dxx, &jets.gain, table, second, half);
}

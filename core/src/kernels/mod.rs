//! The innermost loops. Only these exist per architecture, and each must give the bits of its
//! [`portable`] form.
//!
//! Samples go through them in blocks, laid out so that neighbouring 16-bit values are the two
//! halves of one `SMLAD` or `PMADDWD`.

#[cfg(arm_dsp)]
mod arm_dsp;
#[cfg(avx2)]
mod avx2;
pub mod float;
#[cfg_attr(arm_dsp, allow(dead_code, reason = "all but the tails are replaced"))]
mod portable;

use bytemuck::{Pod, Zeroable};

#[cfg(arm_dsp)]
pub use arm_dsp::{add_products, boxes_in_row, dot_bytes, project};
#[cfg(avx2)]
pub use avx2::{add_products, dot_bytes, project, vectorised};
#[cfg(not(any(arm_dsp, avx2)))]
pub use portable::{add_products, dot_bytes, project};

#[cfg(not(arm_dsp))]
pub use portable::boxes_in_row;
pub use portable::three_boxes;

/// Samples in a block.
pub const BLOCK: usize = 32;
/// Most pairs of inputs that [`project`] takes: an observation and its squared length.
#[cfg(any(arm_dsp, test))]
pub const MAX_PAIRS: usize = crate::limits::MAX_INPUTS / 2 + 1;
/// Entries in a [`Curve`].
pub const CURVE_LEN: usize = 1 << 10;
/// Low bits of a projection that do not count towards its place on the curve.
pub const CURVE_SHIFT: u32 = 10;
/// Largest magnitude of a value given to [`add_products`] or [`dot_bytes`].
pub const MAX_VALUE: i16 = (1 << 13) - 1;
/// Most products that [`dot_bytes`] can sum.
pub const MAX_DOT_LEN: usize = 2048;

/// Two neighbouring features of every sample in a block.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(4))]
pub struct PairLane(pub [[i16; 2]; BLOCK]);

/// One mapped value of every sample in a block.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(4))]
pub struct Lane(pub [i16; BLOCK]);

/// The projections are taken two at a time: their biases, then their weights for each input pair.
pub type Couple = [i32; 2];

/// The sums of products of two lanes with four lanes.
pub type Tile = [[i32; 4]; 2];

/// The function applied to each projection, as a table.
#[derive(Clone, Copy)]
pub struct Curve<'a> {
    pub table: &'a [i16; CURVE_LEN],
    /// Whether the table repeats. If not, its ends extend for ever.
    pub periodic: bool,
}

/// Repeats a statement for each index below a constant of at most 8, as `opt-level = "s"` would not
/// unroll a loop over them.
macro_rules! unrolled {
    ($index:ident < $count:expr => $body:expr) => {
        unrolled!($index < $count => $body; 0 1 2 3 4 5 6 7)
    };
    ($index:ident < $count:expr => $body:expr; $($value:literal)*) => {
        $(if let Some($index) = const { if $value < $count { Some($value as usize) } else { None } } {
            $body;
        })*
    };
}
pub(crate) use unrolled;

/// Tiles that cover the lower triangle of `lanes` lanes' products.
pub const fn tile_count(lanes: usize) -> usize {
    let pairs = lanes.div_ceil(2);
    pairs.div_ceil(2) * (pairs / 2 + 1)
}

/// Runs `work`, compiled for the best vector instructions that the processor has.
#[cfg(not(avx2))]
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    work()
}

#[cfg(test)]
mod tests;

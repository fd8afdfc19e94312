//! The compute kernels: the innermost loops. They are the only code that differs by architecture,
//! and each must give the same bits as its [`portable`] form.
//!
//! Samples go through them in blocks, laid out so that neighbouring 16-bit values are the two
//! halves of one `SMLAD` or `PMADDWD`.
//!
//! No compute kernel makes an unaligned access, as that faults in Device memory. They rely on
//! this much: buffers in the workspace start on a word, RGB565 pixels on a half-word, and YUV
//! pairs and rows to be binned on a word. Anything else may lie at any address, and is moved [`bytewise`].

#[cfg(arm_dsp)]
#[cfg_attr(helium, allow(dead_code, unused_imports, reason = "Helium replaces some"))]
mod arm_dsp;
#[cfg(armv6m)]
mod armv6m;
#[cfg(avx2)]
mod avx2;
pub mod bytewise;
pub mod float;
#[cfg(helium)]
mod helium;
#[cfg_attr(
    any(arm_dsp, armv6m, avx2),
    allow(dead_code, unused_imports, reason = "some are replaced")
)]
mod portable;

use bytemuck::{Pod, Zeroable};

// Each architecture defines the compute kernels that it improves on, and passes on the rest.
#[cfg(all(arm_dsp, not(helium)))]
pub use arm_dsp::*;
#[cfg(armv6m)]
pub use armv6m::*;
#[cfg(avx2)]
pub use avx2::*;
#[cfg(helium)]
pub use helium::*;
#[cfg(not(any(arm_dsp, armv6m, avx2)))]
pub use portable::*;

/// Samples in a block.
pub const BLOCK: usize = 32;
/// Most inputs of a Fourier map without `Part::Wide`: enough for the sets of boxes.
pub const NARROW_INPUTS: usize = 16;
/// Most pairs of inputs that [`project`] takes: an observation and its squared length.
#[cfg(any(arm_dsp, test))]
pub const MAX_PAIRS: usize = crate::base::limits::MAX_INPUTS / 2 + 1;
/// Entries in a [`Curve::Periodic`], which a projection's low 16 bits go round once.
pub const PERIOD_LEN: usize = 1 << 8;
/// Entries in a [`Curve::Clamped`].
pub const CURVE_LEN: usize = 1 << 10;
/// Low bits of a projection that do not count towards its place on a clamped curve.
pub const CURVE_SHIFT: u32 = 10;
/// Largest magnitude of a value given to [`add_products`] or [`dot_bytes`].
pub const MAX_VALUE: i16 = (1 << 13) - 1;
/// Most products that [`dot_bytes`] can sum.
pub const MAX_DOT_LEN: usize = 2048;

/// Entries in a [`Compressor`].
pub const COMPRESSOR_LEN: usize = 1 << 10;
/// Fractional bits of the gains that [`compress`] takes.
pub const GAIN_BITS: u32 = 12;

/// Two neighbouring features of every sample in a block.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(4))]
pub struct PairLane(pub [[i16; 2]; BLOCK]);

/// One mapped value of every sample in a block.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(4))]
pub struct Lane(pub [i16; BLOCK]);

/// A word for each of two projections, which are computed together. The first couple holds their
/// biases, and each later one their weights for a pair of inputs.
pub type Couple = [i32; 2];

/// The sums of products of two lanes with four lanes.
pub type Tile = [[i32; 4]; 2];

/// The function applied to each projection, as a table.
#[derive(Clone, Copy)]
pub enum Curve<'a> {
    /// The table repeats.
    Periodic(&'a [i16; PERIOD_LEN]),
    /// Beyond the table, its first or last entry holds.
    Clamped(&'a [i16; CURVE_LEN]),
}

/// The derivatives at every sample in a block: differences of box sums along the sensor's axes.
/// `total` is the sum of all nine boxes, which wraps.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Jets {
    pub dx: Lane,
    pub dy: Lane,
    pub dxx: Lane,
    pub dyy: Lane,
    pub dxy: Lane,
    pub total: Lane,
    /// What [`compress`] multiplies each sample's differences by.
    pub gain: Lane,
}

/// Each channel's sums down two neighbouring columns of a sensor.
pub type Sums<const CHANNELS: usize> = [[i16; 2]; CHANNELS];
/// Sums start from the least `i16`, so that a sum of bytes fits in one.
pub const EMPTY_SUM: i16 = i16::MIN;
/// Along each axis, the weights of the sensor's pixels in one model pixel sum to this.
pub const FULL_WEIGHT: u32 = 256;

/// The filter that shrinks a row. For each model pixel, `words` has one word whose first half is
/// the first pair of sensor columns that it covers, and then the weights of `pairs` pairs.
#[derive(Clone, Copy)]
pub struct Taps<'a> {
    pub words: &'a [[u16; 2]],
    pub pairs: usize,
}

/// A table of a function at the integers from `-COMPRESSOR_LEN / 2` up. Beyond it, its ends hold.
pub type Compressor = [i8; COMPRESSOR_LEN];

/// [`differentiate`] scales its differences by this power of two, so that they fill 16 bits.
pub const fn jet_shift(box_size: usize) -> u32 {
    match box_size {
        1 => 4,
        3 => 1,
        _ => 0,
    }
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

#[cfg(test)]
mod tests;

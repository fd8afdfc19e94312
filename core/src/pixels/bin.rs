//! Shrinking a colour frame by 2, 4 or 8, as sums of whole pixels: *binning*.
//!
//! With no weights, a word's pixels are summed without being taken apart, and a mosaic needs no
//! demosaicing. This is two to four times as fast as shrinking by area.

use core::mem::take;

use super::bayer::{BLUE, GREEN, RED};
use super::format::YuvRange;
use super::framing::Framing;
use super::shrink::gain;
use super::{PixelFormat, Row, yuv};
use crate::base::memory::Buffer;
use crate::base::part::Part;
use crate::base::slices::{Slice, clear};
use crate::kernels::{self, bytewise};

/// Whether this build has any camera that can be binned.
pub(super) const BINS: bool = Part::Shrink.is_built()
    && Part::Colour.is_built()
    && Part::any_is_built(&[Part::Rgb565, Part::Yuv, Part::Raw]);

/// A sensor row that can be binned, two pixels at a time.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Rgb565 {
        words: &'a [u32],
        is_big_endian: bool,
    },
    Yuv {
        words: &'a [u32],
        is_y_first: bool,
        range: YuvRange,
    },
    /// A mosaic's levels, and the channels of its even and odd columns.
    Mosaic {
        levels: &'a [u16],
        sites: [usize; 2],
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Binner {
    /// The sensor pixels along a side of a model pixel, as a power of two.
    side_bits: u32,
    /// Two words for each model pixel. YUV has them side by side. Other formats have one for the even
    /// rows and one for the odd, in the two halves of the buffer.
    bins: Buffer<u32>,
    output: Buffer<u8>,
}

impl Binner {
    /// `None` unless the framing and the format allow binning.
    pub const fn new(framing: &Framing, format: PixelFormat) -> Option<Self> {
        let side = framing.step >> framing.pixel_bits;
        let suits_format = match format {
            PixelFormat::Yuyv(_) | PixelFormat::Uyvy(_) => framing.columns.first.is_multiple_of(2),
            PixelFormat::Rgb565Le | PixelFormat::Rgb565Be => true,
            _ => format.mosaic().is_some(),
        };
        let is_whole = side << framing.pixel_bits == framing.step && matches!(side, 2 | 4 | 8);
        if BINS && framing.may_bin && suits_format && is_whole {
            let len = framing.columns.model_len;
            let side_bits = side.trailing_zeros();
            Some(Self { side_bits, bins: Buffer::new(2 * len), output: Buffer::new(3 * len) })
        } else {
            None
        }
    }

    pub const fn words(&self) -> usize {
        self.bins.words() + self.output.words()
    }

    /// Takes the cropped row number `row`, and gives `sink` a model's row if this completes one.
    #[inline(always)]
    pub fn push(
        &self,
        mut memory: &mut [u64],
        row: usize,
        source: Source,
        sink: &mut dyn FnMut(Row),
    ) {
        let bins = self.bins.take(&mut memory);
        let side = 1 << self.side_bits;
        if row == 0 {
            clear(bins);
        }
        let (even, odd) = bins.cut_mut(bins.len() / 2);
        let own = if row.is_multiple_of(2) { even } else { odd };
        match source {
            Source::Rgb565 { words, is_big_endian } if Part::Rgb565.is_built() => {
                kernels::bin_565(words, is_big_endian, side / 2, own)
            }
            Source::Yuv { words, .. } if Part::Yuv.is_built() => {
                kernels::bin_words(words, side / 2, bins.as_chunks_mut().0)
            }
            Source::Mosaic { levels, .. } if Part::Raw.is_built() => {
                kernels::bin_bytes(levels, side / 2, own)
            }
            _ => {}
        }
        if (row + 1) & (side - 1) == 0 {
            let output = self.output.take(&mut memory).as_chunks_mut().0;
            self.average(source, bins, output);
            sink(Row::Rgb(output));
        }
    }

    /// Makes a pixel of each bin, and empties it. `source` is the last row that was added.
    #[inline(never)]
    fn average(&self, source: Source, bins: &mut [u32], output: &mut [[u8; 3]]) {
        let bits = 2 * self.side_bits;
        // The level of a sum that `gain` takes to 1/256 levels for each of the bin's pixels.
        let mean = |sum: u32, gain: u32| ((sum * (gain << (8 - bits)) + (1 << 15)) >> 16) as u8;
        let halves = |word: u32| [word & 0xFFFF, word >> 16];
        let (even, odd) = bins.cut_mut(bins.len() / 2);
        match source {
            Source::Rgb565 { .. } if Part::Rgb565.is_built() => {
                for ((pixel, even), odd) in output.iter_mut().zip(even).zip(odd) {
                    let [red, green, blue] = kernels::sums_in_565_bins(take(even), take(odd));
                    let levels = [mean(red, gain(31)), mean(green, gain(63)), mean(blue, gain(31))];
                    bytewise::write(pixel, levels);
                }
            }
            Source::Yuv { is_y_first, range, .. } if Part::Yuv.is_built() => {
                let y_at = usize::from(!is_y_first);
                for (pixel, bin) in output.iter_mut().zip(bins.as_chunks_mut::<2>().0) {
                    let [left, right] = halves(take(&mut bin[y_at]));
                    let [u, v] = halves(take(&mut bin[1 - y_at]));
                    bytewise::write(pixel, [mean(left + right, 256), mean(u, 512), mean(v, 512)]);
                }
                yuv::convert(output, range);
            }
            Source::Mosaic { sites, .. } if Part::Raw.is_built() => {
                // The last row is an odd one. Red and blue lie in opposite rows and columns.
                let (red, blue) = if sites.contains(&RED) { (odd, even) } else { (even, odd) };
                let red_turn = if matches!(sites, [RED, GREEN] | [GREEN, BLUE]) { 0 } else { 16 };
                for ((pixel, red), blue) in output.iter_mut().zip(red).zip(blue) {
                    let [red, beside_red] = halves(take(red).rotate_right(red_turn));
                    let [beside_blue, blue] = halves(take(blue).rotate_right(red_turn));
                    let green = mean(beside_red + beside_blue, 512);
                    bytewise::write(pixel, [mean(red, 1024), green, mean(blue, 1024)]);
                }
            }
            _ => {}
        }
    }
}

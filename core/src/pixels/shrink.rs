//! Shrinking by area, a row at a time.
//!
//! Sensor rows are first summed down their columns, which needs no branches, and only the finished
//! sums are taken across. Sums are exact and rounded once, so the result does not depend on which
//! way the rows run.

use super::framing::Framing;
use super::{Row, YuvRange, yuv};
use crate::base::memory::{Buffer, larger};
use crate::base::part::Part;
use crate::base::slices::Slice;
use crate::kernels::{self, Taps, bytewise};

/// The factor, in 1/256, that takes a channel's full scale to 255.
pub(super) const fn gain(white: u32) -> u32 {
    (255 * 256 + white / 2) / white
}

/// A sensor row that can be shrunk. BGR and YUV become RGB afterwards, when there are fewer pixels.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Row(Row<'a>),
    Bgr(&'a [[u8; 3]]),
    Yuv { pairs: &'a [[u8; 4]], is_y_first: bool, range: YuvRange },
}

/// Shrinks the rows of a crop to the model's size.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shrinker {
    /// The columns by which a row starts before the crop, because a YUV pair cannot be split.
    early: usize,
    /// The most pairs of sensor columns that one model pixel touches.
    pairs: usize,
    sums: Buffer<[i16; 2]>,
    taps: Buffer<[u16; 2]>,
    output: Buffer<u8>,
}

impl Shrinker {
    pub const NONE: Self = Self {
        early: 0,
        pairs: 0,
        sums: Buffer::new(0),
        taps: Buffer::new(0),
        output: Buffer::new(0),
    };

    pub const fn new(framing: &Framing, colour: bool, early: usize) -> Self {
        let columns = &framing.columns;
        let channels = if colour { 3 } else { 1 };
        // Two pairs have the fastest compute kernel, so there are never fewer.
        let mut pairs = 2;
        let mut model_pixel = 0;
        while model_pixel < columns.model_len {
            let touched = framing.sensor_pixels_of(columns, model_pixel);
            pairs = larger(pairs, (early + touched.end).div_ceil(2) - (early + touched.start) / 2);
            model_pixel += 1;
        }
        Self {
            early,
            pairs,
            sums: Buffer::new(channels * ((early + columns.len) / 2 + pairs)),
            taps: Buffer::new(columns.model_len * (1 + pairs)),
            output: Buffer::new(columns.model_len * channels),
        }
    }

    pub const fn words(&self) -> usize {
        self.sums.words() + self.taps.words() + self.output.words()
    }

    /// Takes the cropped row number `row`, and gives `sink` a model's row if this completes one.
    #[inline(never)]
    pub fn push(
        &self,
        framing: &Framing,
        mut memory: &mut [u64],
        row: usize,
        pixels: Source,
        sink: &mut dyn FnMut(Row),
    ) {
        let sums = self.sums.take(&mut memory);
        let rows = &framing.rows;
        // A sensor row lies in one of the model's rows, or straddles two.
        for model_pixel in framing.model_pixel_of(rows, row)..rows.model_len {
            let touched = framing.sensor_pixels_of(rows, model_pixel);
            let weight = framing.weight(rows, model_pixel, row);
            if row < touched.start {
                break;
            }
            add_down(pixels, weight, row == touched.start, sums);
            if row + 1 < touched.end {
                break;
            }
            sink(self.sum_across(framing, memory, model_pixel == 0, pixels, sums));
        }
    }

    /// Makes a model's row of the columns' sums. `pixels` only shows the layout of what was summed.
    #[inline(never)]
    fn sum_across<'w>(
        &self,
        framing: &Framing,
        mut memory: &'w mut [u64],
        is_first: bool,
        pixels: Source,
        sums: &[[i16; 2]],
    ) -> Row<'w> {
        let words = self.taps.take(&mut memory);
        let output = self.output.take(&mut memory);
        if is_first {
            for (model_pixel, words) in words.pieces_mut(1 + self.pairs).enumerate() {
                let first = (self.early
                    + framing.sensor_pixels_of(&framing.columns, model_pixel).start)
                    / 2;
                words.put(0, [first as u16, 0]);
                for (pixel, weight) in (2 * first..).zip(words.part_mut(1..).as_flattened_mut()) {
                    let in_crop = pixel.checked_sub(self.early);
                    *weight = in_crop
                        .map_or(0, |pixel| framing.weight(&framing.columns, model_pixel, pixel));
                }
            }
        }
        let taps = Taps { words, pairs: self.pairs };
        let gains = if matches!(pixels, Source::Row(Row::Rgb565 { .. })) {
            [gain(31), gain(63)]
        } else {
            [gain(255); 2]
        };
        let colour = Part::Colour.is_built() && !matches!(pixels, Source::Row(Row::Grey(_)));
        if colour {
            let output = output.as_chunks_mut().0;
            kernels::sum_across::<3>(sums.as_chunks().0, taps, gains, output);
            match pixels {
                Source::Bgr(_) if Part::Rgb888.is_built() => {
                    for pixel in output {
                        let [blue, green, red] = bytewise::read(pixel);
                        bytewise::write(pixel, [red, green, blue]);
                    }
                }
                Source::Yuv { range, .. } if Part::Yuv.is_built() => yuv::convert(output, range),
                _ => {}
            }
        } else {
            kernels::sum_across::<1>(sums.as_chunks().0, taps, gains, output.as_chunks_mut().0);
        }
        Row::new(output, colour)
    }
}

#[inline(always)]
fn add_down(pixels: Source, weight: u16, starts: bool, sums: &mut [[i16; 2]]) {
    match pixels {
        Source::Row(Row::Grey(levels)) => {
            kernels::add_down_grey(levels, weight, starts, sums.as_chunks_mut().0)
        }
        _ if !Part::Colour.is_built() => {}
        Source::Row(Row::Rgb(pixels)) | Source::Bgr(pixels)
            if const { Part::any_is_built(&[Part::Rgb888, Part::Raw]) } =>
        {
            kernels::add_down_rgb(pixels, weight, starts, sums.as_chunks_mut().0)
        }
        Source::Row(Row::Rgb565 { words, is_big_endian }) if Part::Rgb565.is_built() => {
            kernels::add_down_565(words, is_big_endian, weight, starts, sums.as_chunks_mut().0)
        }
        Source::Yuv { pairs, is_y_first, .. } if Part::Yuv.is_built() => {
            kernels::add_down_yuv(pairs, is_y_first, weight, starts, sums.as_chunks_mut().0)
        }
        _ => {}
    }
}

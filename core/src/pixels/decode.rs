//! From the cropped bytes of a sensor row to rows of the model's size.

use core::ops::Range;

use super::bayer::{self, GREEN};
use super::format::Line;
use super::framing::Framing;
use super::shrink::Shrinker;
use super::tone::Developer;
use super::{BayerPattern, Camera, PixelFormat, Row, Window};
use crate::Part;
use crate::memory::Span;
use crate::slices::Slice;

/// Whether any format but `Grey8` is built.
const DECODES: bool = Part::any_is_built(&[Part::Rgb565, Part::Rgb888, Part::Yuv, Part::Raw]);

#[derive(Clone, Copy, Debug)]
pub(super) struct Decoder {
    format: PixelFormat,
    colour: bool,
    developer: Developer,
    framing: Framing,
    shrinker: Shrinker,
    line: Span<u8>,
    /// The last three rows of a mosaic.
    mosaic: Span<u8>,
}

impl Decoder {
    pub const fn new(camera: &Camera, framing: Framing, colour: bool) -> Self {
        let format = if DECODES { camera.format } else { PixelFormat::Grey8 };
        let developer = match format.raw_bits() {
            Some(bits) if Part::Raw.is_built() => Developer::new(camera.tone, bits),
            _ => const { Developer::new(super::Tone::ENCODED, 8) },
        };
        // A crop may split a group at either end.
        let pixels = framing.columns.len + 2 * (format.group() - 1);
        Self {
            format,
            colour,
            developer,
            framing,
            shrinker: if Part::Shrink.is_built() && framing.shrinks() {
                Shrinker::new(&framing, colour)
            } else {
                Shrinker::NONE
            },
            line: Span::new(
                if !DECODES || format.as_row(&[]).is_some() && colour == format.has_colour() {
                    0
                } else if colour {
                    3 * pixels
                } else {
                    pixels
                },
            ),
            mosaic: Span::new(if Part::Raw.is_built() && format.mosaic().is_some() {
                3 * pixels
            } else {
                0
            }),
        }
    }

    pub const fn words(&self) -> usize {
        let of_lines = if DECODES { self.line.words() + self.mosaic.words() } else { 0 };
        of_lines + if Part::Shrink.is_built() { self.shrinker.words() } else { 0 }
    }

    pub const fn shrinks(&self) -> bool {
        self.framing.shrinks()
    }

    pub const fn used(&self) -> Window {
        let Framing { columns, rows, .. } = self.framing;
        Window {
            left: columns.first as u16,
            top: rows.first as u16,
            width: columns.len as u16,
            height: rows.len as u16,
        }
    }

    /// The bytes of each row that the crop touches.
    pub const fn wanted_bytes(&self) -> Range<usize> {
        let (format, columns) =
            (if DECODES { self.format } else { PixelFormat::Grey8 }, self.framing.columns);
        format.bytes_before(columns.first)
            ..format.bytes_before(columns.first + columns.len + format.group() - 1)
    }

    #[inline(never)]
    pub fn push(
        &self,
        mut memory: &mut [u64],
        sensor_row: usize,
        bytes: &[u8],
        sink: &mut dyn FnMut(Row),
    ) {
        let Framing { columns, rows, .. } = self.framing;
        let row = sensor_row.wrapping_sub(rows.first);
        if row >= rows.len {
            return;
        }
        let (line, mosaic) = (self.line.take(&mut memory), self.mosaic.take(&mut memory));
        let mut pass_on = |row: usize, pixels: Row| {
            if Part::Shrink.is_built() && self.framing.shrinks() {
                self.shrinker.push(&self.framing, memory, row, pixels, sink)
            } else {
                sink(pixels)
            }
        };
        if !DECODES {
            pass_on(row, Row::Grey(bytes));
        } else if Part::Raw.is_built()
            && let Some(pattern) = self.format.mosaic()
        {
            self.demosaic(pattern, row, bytes, mosaic, line, &mut pass_on);
        } else if line.is_empty()
            && let Some(pixels) = self.format.as_row(bytes)
        {
            pass_on(row, pixels);
        } else {
            self.format.decode(
                bytes,
                &self.developer,
                [GREEN; 2],
                Line { bytes: line, colour: self.colour },
            );
            let channels = if self.colour { 3 } else { 1 };
            pass_on(
                row,
                Row::new(
                    line.part(columns.first % self.format.group() * channels..)
                        .part(..columns.len * channels),
                    self.colour,
                ),
            );
        }
    }

    /// A row of a mosaic is finished by the one below it; the last, by reflection.
    fn demosaic(
        &self,
        pattern: BayerPattern,
        row: usize,
        bytes: &[u8],
        mosaic: &mut [u8],
        line: &mut [u8],
        pass_on: &mut dyn FnMut(usize, Row),
    ) {
        let Framing { columns, rows, .. } = self.framing;
        let sites = |row: usize| pattern.sites(columns.first, rows.first + row);
        let slot = |row: usize| row % 3 * columns.len..(row % 3 + 1) * columns.len;
        self.format.decode(
            bytes,
            &self.developer,
            sites(row),
            Line { bytes: mosaic.part_mut(slot(row)), colour: false },
        );

        let last = rows.len - 1;
        for ready in row.saturating_sub(1)..if row == last { rows.len } else { row } {
            let around =
                [ready.abs_diff(1), ready, if ready == last { last - 1 } else { ready + 1 }];
            bayer::interpolate(
                around.map(|row| mosaic.part(slot(row))),
                sites(ready),
                Line { bytes: line, colour: self.colour },
            );
            pass_on(ready, Row::new(line, self.colour));
        }
    }
}

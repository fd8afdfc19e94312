//! From the cropped bytes of a sensor row to rows of the model's size.

use core::ops::Range;

use super::bayer::Demosaicer;
use super::bin::{self, BINS, Binner};
use super::format::Line;
use super::framing::Framing;
use super::shrink::{Shrinker, Source};
use super::tone::Developer;
use super::{Camera, PixelFormat, Row, Window};
use crate::base::memory::Buffer;
use crate::base::part::Part;
use crate::base::slices::Slice;

/// Whether any format but `Grey8` is built.
const DECODES: bool = Part::any_is_built(&[Part::Rgb565, Part::Rgb888, Part::Yuv, Part::Raw]);

/// Takes each row through the steps that its format and its framing need.
#[derive(Clone, Copy, Debug)]
pub(super) struct Decoder {
    format: PixelFormat,
    colour: bool,
    developer: Developer,
    framing: Framing,
    shrinker: Shrinker,
    binner: Option<Binner>,
    line: Buffer<u8>,
    demosaicer: Demosaicer,
}

impl Decoder {
    pub const fn new(camera: &Camera, framing: Framing, colour: bool) -> Self {
        let format = if DECODES { camera.format } else { PixelFormat::Grey8 };
        let developer = match format.raw_bits() {
            Some(bits) if Part::Raw.is_built() => Developer::new(camera.tone, bits),
            _ => const { Developer::new(super::Tone::ENCODED, 8) },
        };
        let is_mosaic = Part::Raw.is_built() && format.mosaic().is_some();
        let binner = Binner::new(&framing, format);
        let shrinks = Part::Shrink.is_built() && framing.shrinks() && binner.is_none();
        let converts_late = shrinks && colour && format.as_unconverted(&[]).is_some();
        let is_row = format.as_row(&[]).is_some() && colour == format.has_colour();
        // A crop may split a pair at either end.
        let pixels = framing.columns.len + if is_mosaic || format.group() > 1 { 2 } else { 0 };
        Self {
            format,
            colour,
            developer,
            framing,
            shrinker: if shrinks {
                let early = if converts_late { framing.columns.first % format.group() } else { 0 };
                Shrinker::new(&framing, colour, early)
            } else {
                Shrinker::NONE
            },
            binner,
            line: Buffer::new(if !DECODES || is_row || converts_late || binner.is_some() {
                0
            } else if colour {
                3 * pixels
            } else {
                pixels
            }),
            demosaicer: if is_mosaic {
                Demosaicer::new(format, framing.columns.len)
            } else {
                Demosaicer::NONE
            },
        }
    }

    pub const fn words(&self) -> usize {
        let of_line = if DECODES { self.line.words() } else { 0 };
        let of_mosaic = if Part::Raw.is_built() { self.demosaicer.words() } else { 0 };
        let of_shrinking = match self.binner() {
            Some(binner) => binner.words(),
            None if Part::Shrink.is_built() => self.shrinker.words(),
            None => 0,
        };
        of_line + of_mosaic + of_shrinking
    }

    #[inline(always)]
    pub const fn binner(&self) -> Option<&Binner> {
        if BINS { self.binner.as_ref() } else { None }
    }

    /// The widest load that decoding makes, in bytes.
    pub const fn alignment(&self) -> usize {
        let loads_words = self.binner().is_some() && self.format.mosaic().is_none();
        if loads_words { 4 } else { self.format.alignment() }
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
        let format = if DECODES { self.format } else { PixelFormat::Grey8 };
        let columns = self.framing.columns;
        format.bytes_before(columns.first)
            ..format.bytes_before(columns.first + columns.len + format.group() - 1)
    }

    /// Takes a sensor row's wanted bytes, and gives `sink` any model rows that it completes.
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
        if let Some(binner) = self.binner() {
            return self.bin(binner, memory, row, bytes, sink);
        }
        let line = self.line.take(&mut memory);
        let mosaic = Part::Raw.is_built().then(|| self.demosaicer.take(&mut memory));
        if Part::Shrink.is_built()
            && line.is_empty()
            && let Some(source) = self.format.as_unconverted(bytes)
        {
            return self.shrinker.push(&self.framing, memory, row, source, sink);
        }
        let mut pass_on = |row: usize, pixels: Row| {
            if Part::Shrink.is_built() && self.framing.shrinks() {
                self.shrinker.push(&self.framing, memory, row, Source::Row(pixels), sink)
            } else {
                sink(pixels)
            }
        };
        if !DECODES {
            pass_on(row, Row::Grey(bytes));
        } else if let Some(mut mosaic) = mosaic
            && let Some(pattern) = self.format.mosaic()
        {
            let sites = |row: usize| pattern.sites(columns.first, rows.first + row);
            mosaic.push(row, sites(row), &self.developer, bytes);
            // The first row and the last are finished by reflection.
            let last = rows.len - 1;
            for ready in row.saturating_sub(1)..if row == last { rows.len } else { row } {
                let below = if ready == last { last - 1 } else { ready + 1 };
                let target = Line { bytes: line, colour: self.colour };
                let early =
                    mosaic.interpolate([ready.abs_diff(1), ready, below], sites(ready), target);
                pass_on(ready, self.cropped(line, early));
            }
        } else if line.is_empty()
            && let Some(pixels) = self.format.as_row(bytes)
        {
            pass_on(row, pixels);
        } else {
            self.format.decode(bytes, &self.developer, Line { bytes: line, colour: self.colour });
            pass_on(row, self.cropped(line, columns.first % self.format.group()));
        }
    }

    #[inline(always)]
    fn bin(
        &self,
        binner: &Binner,
        mut memory: &mut [u64],
        row: usize,
        bytes: &[u8],
        sink: &mut dyn FnMut(Row),
    ) {
        use PixelFormat::*;
        let words = bytemuck::pod_align_to(bytes).1;
        let mut mosaic;
        let source = match (self.format, self.format.mosaic()) {
            (_, Some(pattern)) if Part::Raw.is_built() => {
                let Framing { columns, rows, .. } = self.framing;
                let sites = pattern.sites(columns.first, rows.first + row);
                mosaic = self.demosaicer.take(&mut memory);
                mosaic.push(row, sites, &self.developer, bytes);
                bin::Source::Mosaic { levels: mosaic.levels(row), sites }
            }
            (format @ (Yuyv(range) | Uyvy(range)), _) if Part::Yuv.is_built() => {
                bin::Source::Yuv { words, is_y_first: matches!(format, Yuyv(_)), range }
            }
            (format, _) => bin::Source::Rgb565 { words, is_big_endian: format == Rgb565Be },
        };
        binner.push(memory, row, source, sink);
    }

    /// The crop's pixels, from a line that starts `early` pixels before them.
    fn cropped<'a>(&self, line: &'a [u8], early: usize) -> Row<'a> {
        let channels = if self.colour { 3 } else { 1 };
        Row::new(
            line.part(early * channels..).part(..self.framing.columns.len * channels),
            self.colour,
        )
    }
}

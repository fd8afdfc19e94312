//! A row of pixels, in one of the layouts that need no decoding.

use super::format::expand_fields;
use crate::base::memory::assert_room;
use crate::base::part::Part;
use crate::base::slices::{Slice, certain};
use crate::kernels::{self, bytewise};

/// A row of pixels. RGB565 stays packed, as only its brightness and a few samples are ever needed.
#[derive(Clone, Copy, Debug)]
pub enum Row<'a> {
    /// Levels of brightness.
    Grey(&'a [u8]),
    /// Red, green and blue.
    Rgb(&'a [[u8; 3]]),
    /// RGB565.
    Rgb565 {
        /// The pixels.
        words: &'a [[u8; 2]],
        /// Whether the high byte of each is first.
        is_big_endian: bool,
    },
}

impl<'a> Row<'a> {
    /// Whether this build has a step that gives [`Rgb`](Self::Rgb) rows.
    pub(crate) const MAY_BE_RGB: bool = Part::Rgb888.is_built()
        || (Part::Colour.is_built() && Part::any_is_built(&[Part::Yuv, Part::Raw, Part::Shrink]));

    /// A row of one byte a pixel, or three in colour.
    pub fn new(bytes: &'a [u8], colour: bool) -> Self {
        if colour { Self::Rgb(bytes.as_chunks().0) } else { Self::Grey(bytes) }
    }

    /// Writes the pixels at `columns`, as [`new`](Self::new) takes them.
    ///
    /// # Panics
    ///
    /// If `picked` is too short for them.
    pub fn pick(self, columns: &[u16], picked: &mut [u8]) {
        let channels = if matches!(self, Self::Grey(_)) { 1 } else { 3 };
        assert_room("picked", picked, channels * columns.len());
        self.copy_columns(columns, picked);
    }

    /// [`pick`](Self::pick), for a `picked` that is known to be long enough.
    #[inline(never)]
    pub(crate) fn copy_columns(self, columns: &[u16], picked: &mut [u8]) {
        let columns = columns.iter().map(|&column| usize::from(column));
        match self {
            Self::Grey(levels) => {
                picked.iter_mut().zip(columns).for_each(|(picked, at)| *picked = levels.at(at))
            }
            _ if !Part::Colour.is_built() => {}
            Self::Rgb(_) if !Self::MAY_BE_RGB => {}
            Self::Rgb(pixels) => {
                for (picked, at) in picked.as_chunks_mut().0.iter_mut().zip(columns) {
                    certain(
                        pixels.get(at).map(|pixel| bytewise::write(picked, bytewise::read(pixel))),
                    );
                }
            }
            Self::Rgb565 { .. } if !Part::Rgb565.is_built() => {}
            Self::Rgb565 { words, is_big_endian } => {
                for (picked, at) in picked.as_chunks_mut().0.iter_mut().zip(columns) {
                    let fields = kernels::fields_565(words.at(at), is_big_endian);
                    bytewise::write(picked, expand_fields(fields));
                }
            }
        }
    }

    /// Writes each pixel's brightness.
    pub(crate) fn brightness(self, levels: &mut [u8]) {
        match self {
            Self::Grey(own) => levels.copy_in(own),
            Self::Rgb(_) if !Self::MAY_BE_RGB => {}
            Self::Rgb(pixels) => kernels::brightness_rgb(pixels, levels),
            Self::Rgb565 { .. } if !Part::Rgb565.is_built() => {}
            Self::Rgb565 { words, is_big_endian } => {
                kernels::brightness_565(words, is_big_endian, levels)
            }
        }
    }
}

//! Labelled tiles on one PNG picture.

use std::convert::Infallible;
use std::path::Path;

use embedded_graphics::mono_font::{MonoTextStyle, iso_8859_1::FONT_7X14};
use embedded_graphics::pixelcolor::Rgb888;
use embedded_graphics::prelude::*;
use embedded_graphics::text::{Baseline, Text};
use image::{Rgb, RgbImage, imageops};

use crate::base::error::Error;
use crate::io::sheet_file;

const GAP: u32 = 8;
const PAPER: Rgb<u8> = Rgb([32; 3]);

/// A picture, and the lines under it.
pub struct Tile {
    pub image: RgbImage,
    pub caption: String,
}

pub struct Sheet(RgbImage);

impl Sheet {
    /// Lays out sections one under another, each with a heading and `columns` tiles to a row.
    pub fn new(sections: &[(String, Vec<Tile>)], columns: usize) -> Self {
        let font = FONT_7X14.character_size;
        let tiles = || sections.iter().flat_map(|(_, tiles)| tiles);
        let width = GAP + tiles().map(|tile| tile.image.width()).max().unwrap_or(0);
        let height_of =
            |tile: &Tile| tile.image.height() + font.height * tile.caption.lines().count() as u32;
        let (height, heading) =
            (GAP + tiles().map(height_of).max().unwrap_or(0), font.height + GAP);
        let section_height =
            |(_, tiles): &(_, Vec<_>)| heading + height * tiles.len().div_ceil(columns) as u32;
        let total = GAP + sections.iter().map(section_height).sum::<u32>();

        let (mut sheet, mut top) =
            (Self(RgbImage::from_pixel(GAP + width * columns as u32, total, PAPER)), GAP);
        for section @ (title, tiles) in sections {
            sheet.print(title, GAP, top, Rgb888::YELLOW);
            for (index, Tile { image, caption }) in tiles.iter().enumerate() {
                let (x, y) = (
                    GAP + width * (index % columns) as u32,
                    top + heading + height * (index / columns) as u32,
                );
                imageops::replace(&mut sheet.0, image, x.into(), y.into());
                for (row, line) in (0..).zip(caption.lines()) {
                    let fitting =
                        String::from_iter(line.chars().take((width / font.width) as usize));
                    sheet.print(&fitting, x, y + image.height() + row * font.height, Rgb888::WHITE);
                }
            }
            top += section_height(section);
        }
        sheet
    }

    fn print(&mut self, text: &str, x: u32, y: u32, colour: Rgb888) {
        let (at, style) = (Point::new(x as i32, y as i32), MonoTextStyle::new(&FONT_7X14, colour));
        let Ok(_) = Text::with_baseline(text, at, style, Baseline::Top).draw(self);
    }

    /// Writes atomically. Of files that are there already, only another sheet is replaced.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        sheet_file::write(path, &self.0)
    }
}

impl OriginDimensions for Sheet {
    fn size(&self) -> Size {
        self.0.dimensions().into()
    }
}

impl DrawTarget for Sheet {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        for Pixel(Point { x, y }, colour) in pixels {
            if let Some(pixel) = self.0.get_pixel_mut_checked(x as u32, y as u32) {
                *pixel = Rgb([colour.r(), colour.g(), colour.b()]);
            }
        }
        Ok(())
    }
}

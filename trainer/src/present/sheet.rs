//! A contact sheet: captioned tiles on one PNG picture.

use std::convert::Infallible;
use std::path::Path;

use embedded_graphics::mono_font::{MonoTextStyle, iso_8859_1::FONT_7X14};
use embedded_graphics::pixelcolor::Rgb888;
use embedded_graphics::prelude::*;
use embedded_graphics::text::{Baseline, Text};
use image::{Rgb, RgbImage, imageops};

use crate::base::error::Error;
use crate::io::sheet_file;

/// The space between tiles and around the sheet, in pixels.
const GAP: u32 = 8;
const BACKGROUND: Rgb<u8> = Rgb([32; 3]);

/// A picture, and the lines under it.
pub struct Tile {
    pub image: RgbImage,
    pub caption: String,
}

/// Tiles under a heading.
pub struct Section {
    pub heading: String,
    pub tiles: Vec<Tile>,
}

pub struct Sheet(RgbImage);

impl Sheet {
    /// Lays out sections one under another, with `columns` tiles to a row.
    pub fn new(sections: &[Section], columns: usize) -> Self {
        let line_height = FONT_7X14.character_size.height;
        let tiles = || sections.iter().flat_map(|section| &section.tiles);
        let tile_height =
            |tile: &Tile| tile.image.height() + line_height * tile.caption.lines().count() as u32;
        let column_width = GAP + tiles().map(|tile| tile.image.width()).max().unwrap_or(0);
        let row_height = GAP + tiles().map(tile_height).max().unwrap_or(0);
        let heading_height = line_height + GAP;
        let section_height = |section: &Section| {
            heading_height + row_height * section.tiles.len().div_ceil(columns) as u32
        };
        let width = GAP + column_width * columns as u32;
        let height = GAP + sections.iter().map(section_height).sum::<u32>();

        let mut sheet = Self(RgbImage::from_pixel(width, height, BACKGROUND));
        let mut top = GAP;
        for section in sections {
            sheet.print(&section.heading, GAP, top, Rgb888::YELLOW);
            for (index, tile) in section.tiles.iter().enumerate() {
                let x = GAP + column_width * (index % columns) as u32;
                let y = top + heading_height + row_height * (index / columns) as u32;
                sheet.draw_tile(tile, x, y, column_width);
            }
            top += section_height(section);
        }
        sheet
    }

    /// Draws a tile with its top left corner at `x`, `y`, and cuts its caption to `width` pixels.
    fn draw_tile(&mut self, Tile { image, caption }: &Tile, x: u32, y: u32, width: u32) {
        let font = FONT_7X14.character_size;
        imageops::replace(&mut self.0, image, x.into(), y.into());
        for (row, line) in (0..).zip(caption.lines()) {
            let fitting = String::from_iter(line.chars().take((width / font.width) as usize));
            self.print(&fitting, x, y + image.height() + row * font.height, Rgb888::WHITE);
        }
    }

    fn print(&mut self, text: &str, x: u32, y: u32, colour: Rgb888) {
        let corner = Point::new(x as i32, y as i32);
        let style = MonoTextStyle::new(&FONT_7X14, colour);
        let Ok(_) = Text::with_baseline(text, corner, style, Baseline::Top).draw(self);
    }

    /// Writes the sheet atomically. An existing file is replaced only if it is another sheet.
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

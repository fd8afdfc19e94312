//! A frame with its answers drawn over it. The report shares its colours and its image URLs.

use std::io::Cursor;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use covarium_core::View;
use image::{DynamicImage, ImageFormat};
use maud::html;

use crate::apply::predict::Answer;
use crate::base::error::Error;
use crate::data::framing::image_of;
use crate::io::output;

/// The longer side of the drawing, in pixels.
const LONGER_SIDE: f32 = 720.0;
/// Every drawing starts with this mark, which tells it from a user's own file.
const START: &str = "<!-- Drawn by Covarium -->";
const KIND: output::FileKind =
    output::FileKind { name: "a drawing", recognises: |start| start.starts_with(START.as_bytes()) };

/// Writes an SVG file atomically. Each class has a colour of its own, and unknown cells are dark.
/// An existing file is replaced only if it is another drawing.
pub fn draw(view: &View, answer: &Answer, path: &Path) -> Result<(), Error> {
    let scale = LONGER_SIDE / f32::from(view.size.width.max(view.size.height));
    let [width, height] = [view.size.width, view.size.height].map(|side| f32::from(side) * scale);
    let cell_width = width / f32::from(view.cells.width);
    let cell_height = height / f32::from(view.cells.height);
    let background = data_url(&image_of(answer.pixels.clone(), view.size));
    let cells =
        if view.has_grid() { &answer.cells[..] } else { std::slice::from_ref(&answer.frame) };
    let drawing = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) {
            image width=(width) height=(height) href=(background) {}
            @for (index, cell) in (0u16..).zip(cells) {
                @let x = f32::from(index % view.cells.width) * cell_width;
                @let y = f32::from(index / view.cells.width) * cell_height;
                @let label = cell.label().unwrap_or("?").replace(char::is_control, " ");
                @let font_size = (1.6 * cell_width / label.chars().count() as f32).min(cell_height / 3.0).min(22.0);
                rect x=(x) y=(y) width=(cell_width) height=(cell_height) stroke="white"
                    fill=(cell.class().map_or("black".into(), class_colour))
                    fill-opacity=(if cell.is_known() { 0.25 } else { 0.6 }) {}
                text x=(x + cell_width / 2.0) y=(y + (cell_height + font_size) / 2.0) font-size=(font_size)
                    font-family="sans-serif" text-anchor="middle" fill="white" stroke="black"
                    stroke-width="3" paint-order="stroke" { (label) }
            }
        }
    };
    KIND.write(path, format!("{START}\n{}\n", drawing.into_string()).as_bytes())
}

/// Steps of the golden angle keep the hues of neighbouring classes apart. Where the hues come round
/// again, the lightness changes.
pub(crate) fn class_colour(class: usize) -> String {
    const FIRST_HUE: usize = 210;
    const GOLDEN_ANGLE: usize = 137;
    let hue = (FIRST_HUE + class * GOLDEN_ANGLE) % 360;
    let lightness = [48, 30, 70][class / 5 % 3];
    format!("hsl({hue}, 80%, {lightness}%)")
}

/// A URL that holds the image itself, as a PNG.
pub(crate) fn data_url(image: &DynamicImage) -> String {
    let mut png = Cursor::new(Vec::new());
    image.write_to(&mut png, ImageFormat::Png).expect("a frame can be written to memory");
    format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png.into_inner()))
}

//! A frame with its answers drawn over it, and what the report draws with too.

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
const SIDE: f32 = 720.0;
/// By this a drawing is told from a user's own.
const START: &str = "<!-- Drawn by Covarium -->";
const KIND: output::FileKind =
    output::FileKind { name: "a drawing", recognises: |start| start.starts_with(START.as_bytes()) };

/// Writes an SVG file atomically. Each class has a colour of its own, and unknown cells are dark.
/// Of files that are there already, only another drawing is replaced.
pub fn draw(view: &View, answer: &Answer, path: &Path) -> Result<(), Error> {
    let scale = SIDE / f32::from(view.size.width.max(view.size.height));
    let [width, height] = [view.size.width, view.size.height].map(|side| f32::from(side) * scale);
    let (across, down) =
        (width / f32::from(view.cells.width), height / f32::from(view.cells.height));
    let cells =
        if view.has_grid() { &answer.cells[..] } else { std::slice::from_ref(&answer.frame) };
    let drawing = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) {
            image width=(width) height=(height) href=(data_url(&image_of(answer.pixels.clone(), view.size))) {}
            @for (index, cell) in (0u16..).zip(cells) {
                @let x = f32::from(index % view.cells.width) * across;
                @let y = f32::from(index / view.cells.width) * down;
                @let label = cell.label().unwrap_or("?").replace(char::is_control, " ");
                @let font_size = (1.6 * across / label.chars().count() as f32).min(down / 3.0).min(22.0);
                rect x=(x) y=(y) width=(across) height=(down) stroke="white"
                    fill=(cell.class().map_or("black".into(), class_colour))
                    fill-opacity=(if cell.is_known() { 0.25 } else { 0.6 }) {}
                text x=(x + across / 2.0) y=(y + (down + font_size) / 2.0) font-size=(font_size)
                    font-family="sans-serif" text-anchor="middle" fill="white" stroke="black"
                    stroke-width="3" paint-order="stroke" { (label) }
            }
        }
    };
    KIND.write(path, format!("{START}\n{}\n", drawing.into_string()).as_bytes())
}

/// The golden angle keeps neighbouring classes' hues apart, and lightness those that come round.
pub(crate) fn class_colour(class: usize) -> String {
    format!("hsl({}, 80%, {}%)", (210 + class * 137) % 360, [48, 30, 70][class / 5 % 3])
}

pub(crate) fn data_url(image: &DynamicImage) -> String {
    let mut png = Cursor::new(Vec::new());
    image.write_to(&mut png, ImageFormat::Png).expect("a frame can be written to memory");
    format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png.into_inner()))
}

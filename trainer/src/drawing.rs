//! A frame with the answers for its cells drawn over it.

use std::io::Cursor;

use base64::Engine;
use covarium_core::View;
use image::{ExtendedColorType, ImageFormat};
use svg::node::element::{Image, Rectangle, Text};
use svg::{Document, Node};

use crate::Answer;

/// The longer side of the drawing, in pixels.
const SIDE: f32 = 720.0;

/// An SVG document. Each class has a colour of its own, and unknown cells are dark.
pub fn draw(view: &View, answer: &Answer) -> String {
    let (size, mut png) = (view.size, Cursor::new(Vec::new()));
    let colour = if view.colour { ExtendedColorType::Rgb8 } else { ExtendedColorType::L8 };
    image::write_buffer_with_format(
        &mut png,
        &answer.pixels,
        size.width.into(),
        size.height.into(),
        colour,
        ImageFormat::Png,
    )
    .expect("the frame has the view's size");
    let source = format!(
        "data:image/png;base64,{}",
        base64::prelude::BASE64_STANDARD.encode(png.into_inner())
    );

    let scale = SIDE / f32::from(size.width.max(size.height));
    let [width, height] = [size.width, size.height].map(|side| f32::from(side) * scale);
    let sized = || Image::new().set("width", width).set("height", height);
    let mut document =
        Document::new().set("width", width).set("height", height).add(sized().set("href", source));
    let (across, down) =
        (width / f32::from(view.cells.width), height / f32::from(view.cells.height));
    let cells =
        if view.has_grid() { &answer.cells[..] } else { std::slice::from_ref(&answer.frame) };
    for (index, cell) in (0u16..).zip(cells) {
        let (x, y) = (
            f32::from(index % view.cells.width) * across,
            f32::from(index / view.cells.width) * down,
        );
        // The golden angle keeps neighbouring classes' hues apart.
        let fill = cell
            .class()
            .map_or("black".into(), |class| format!("hsl({}, 90%, 50%)", class * 137 % 360));
        let shade =
            Rectangle::new().set("x", x).set("y", y).set("width", across).set("height", down);
        let opacity = if cell.is_known() { 0.25 } else { 0.6 };
        document
            .append(shade.set("fill", fill).set("fill-opacity", opacity).set("stroke", "white"));

        let label = cell.label().unwrap_or("?").replace(char::is_control, " ");
        let font_size = (1.6 * across / label.chars().count() as f32).min(down / 3.0).min(22.0);
        let text =
            Text::new(label).set("x", x + across / 2.0).set("y", y + (down + font_size) / 2.0);
        let text = text
            .set("font-size", font_size)
            .set("font-family", "sans-serif")
            .set("text-anchor", "middle");
        document.append(
            text.set("fill", "white")
                .set("stroke", "black")
                .set("stroke-width", 3)
                .set("paint-order", "stroke"),
        );
    }
    document.to_string()
}

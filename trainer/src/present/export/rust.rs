//! A model as a Rust module.

use covarium_core::{Camera, Size};

use super::Export;

/// These go on every item, as a file that `include!` reads can have no inner attribute.
const ATTRIBUTES: &str = "#[allow(dead_code)]\n#[rustfmt::skip]";

pub fn module(export: &Export) -> String {
    let summary = export.summary();
    let lines = export.byte_lines();
    let camera = expression(&export.camera);
    let bytes = export.bytes.len();
    let workspace = export.cost.workspace_bytes;
    let count = export.classes.len();
    let constant = |(class, (_, name))| {
        format!("/// The number of a class.\n{ATTRIBUTES}\npub const {name}: usize = {class};\n")
    };
    let constants: String = export.classes.iter().cloned().enumerate().map(constant).collect();
    let labels: String = export
        .classes
        .iter()
        .map(|(label, _)| format!("    \"{}\",\n", label.escape_default()))
        .collect();
    format!(
        "{summary}

/// The camera that the model was exported for.
{ATTRIBUTES}
pub const CAMERA: covarium_core::Camera = {{
    use covarium_core::pixels::*;
    {camera}
}};

/// What `Pipeline::new` needs with that camera.
{ATTRIBUTES}
pub const WORKSPACE_BYTES: usize = {workspace};

{constants}
/// The classes' names, in the order of their numbers.
{ATTRIBUTES}
pub const LABELS: [&str; {count}] = [
{labels}];

/// The model, for `Model::load`.
{ATTRIBUTES}
pub static DATA: [u8; {bytes}] = [
{lines}];
"
    )
}

/// The `Debug` form of each value is also its expression, given the variants' imports.
fn expression(camera: &Camera) -> String {
    let format = camera.format();
    let Size { width, height } = camera.size();
    let plain = Camera::new(format, width, height);
    let mut text = format!(
        "#[allow(unused_imports)]\n    use {{BayerPattern::*, YuvRange::*}};\n    \
         Camera::new(PixelFormat::{format:?}, {width}, {height})"
    );
    let mut add_call = |call: String| text += &format!("\n        .{call}");
    if camera.stride() != plain.stride() {
        add_call(format!("with_stride({})", camera.stride()));
    }
    if camera.window() != plain.window() {
        add_call(format!("with_window({:?})", camera.window()));
    }
    if camera.orientation() != plain.orientation() {
        add_call(format!("with_orientation(Orientation::{:?})", camera.orientation()));
    }
    if camera.tone() != plain.tone() {
        add_call(format!("with_tone({:?})", camera.tone()));
    }
    text
}

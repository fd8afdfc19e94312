//! A model as a Rust module.

use covarium_core::Camera;

use super::Export;

/// On every item, as a file that `include!` reads can have no inner attribute.
const QUIET: &str = "#[allow(dead_code)]\n#[rustfmt::skip]";

pub fn module(export: &Export) -> String {
    let (summary, lines, camera) =
        (export.summary(), export.byte_lines(), expression(&export.camera));
    let (bytes, workspace, count) =
        (export.bytes.len(), export.cost.workspace_bytes, export.classes.len());
    let constant = |(class, (_, name))| {
        format!("/// The number of a class.\n{QUIET}\npub const {name}: usize = {class};\n")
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
{QUIET}
pub const CAMERA: covarium_core::Camera = {{
    use covarium_core::pixels::*;
    {camera}
}};

/// What `Pipeline::new` needs with that camera.
{QUIET}
pub const WORKSPACE_BYTES: usize = {workspace};

{constants}
/// The classes' names, in the order of their numbers.
{QUIET}
pub const LABELS: [&str; {count}] = [
{labels}];

/// The model, for `Model::load`.
{QUIET}
pub static DATA: [u8; {bytes}] = [
{lines}];
"
    )
}

/// The `Debug` form of each value is also its expression, given the variants' imports.
fn expression(camera: &Camera) -> String {
    let (format, size) = (camera.format(), camera.size());
    let (plain, mut text) = (
        Camera::new(format, size.width, size.height),
        format!(
            "#[allow(unused_imports)]\n    use {{BayerPattern::*, YuvRange::*}};\n    Camera::new(PixelFormat::{format:?}, {}, {})",
            size.width, size.height
        ),
    );
    for (differs, call) in [
        (camera.stride() != plain.stride(), format!("with_stride({})", camera.stride())),
        (camera.window() != plain.window(), format!("with_window({:?})", camera.window())),
        (
            camera.orientation() != plain.orientation(),
            format!("with_orientation(Orientation::{:?})", camera.orientation()),
        ),
        (camera.tone() != plain.tone(), format!("with_tone({:?})", camera.tone())),
    ] {
        text.extend(differs.then(|| format!("\n        .{call}")));
    }
    text
}

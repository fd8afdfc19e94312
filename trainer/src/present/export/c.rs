//! A model as a C header.

use covarium_core::pixels::Tone;
use covarium_core::{Camera, Size};

use super::Export;

/// `upper` is the prefix of every name, in capitals.
pub fn header(export: &Export, upper: &str) -> String {
    let lower = upper.to_ascii_lowercase();
    let summary = export.summary();
    let lines = export.byte_lines();
    let bytes = export.bytes.len();
    let workspace = export.cost.workspace_bytes;
    let count = export.classes.len();
    let classes = export.classes.iter().enumerate();
    let constants: String =
        classes.map(|(class, (_, name))| format!("#define {upper}_{name} {class}\n")).collect();
    let labels: String =
        export.classes.iter().map(|(label, _)| format!("    \"{}\",\n", escaped(label))).collect();
    let camera = initialiser(&export.camera);
    let row_bytes = export.camera.stride();
    let frame_bytes = row_bytes.saturating_mul(export.camera.size().height.into());
    format!(
        "{summary}

#ifndef {upper}_EXPORTED_H
#define {upper}_EXPORTED_H

/* Initialises a covarium_camera_t. */
#define {upper}_CAMERA \\
    {camera}
#define {upper}_ROW_BYTES {row_bytes}
#define {upper}_FRAME_BYTES {frame_bytes}
/* What covarium_start() needs with that camera. */
#define {upper}_WORKSPACE_BYTES {workspace}

#define {upper}_CLASSES {count}
{constants}
static const char *const {lower}_labels[{upper}_CLASSES] = {{
{labels}}};

#define {upper}_BYTES {bytes}
static const unsigned char {lower}_data[{upper}_BYTES] = {{
{lines}}};

#endif
"
    )
}

/// Lists every field of a `covarium_camera_t` in order, as C++ before 2020 cannot name them.
fn initialiser(camera: &Camera) -> String {
    let constant = |name: &str| name.to_ascii_uppercase().replace('-', "_");
    let format = constant(camera.format().name());
    let turn = constant(camera.orientation().name());
    let Size { width, height } = camera.size();
    let stride = camera.stride();
    let window = camera.window();
    let window =
        format!("{{{}, {}, {}, {}}}", window.left, window.top, window.width, window.height);
    let Tone { black_level, white_balance: [red, green, blue], linear } = camera.tone();
    let bits = camera.format().raw_bits().unwrap_or(0);
    let is_encoded = u8::from(!linear);
    let tone = format!("{{{bits}, {black_level}, {{{red}, {green}, {blue}}}, {is_encoded}}}");
    format!(
        "{{COVARIUM_FORMAT_{format}, {width}, {height}, {stride}, {window}, COVARIUM_TURN_{turn}, \\\n     \
         {tone}}}"
    )
}

/// Escapes text for a C string. Octal escapes are used because hexadecimal ones have no fixed
/// length, and a question mark is escaped because it could start a trigraph.
fn escaped(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).into(),
        _ => format!("\\{byte:03o}"),
    };
    text.bytes().map(escape).collect()
}

//! A model as a C header.

use covarium_core::Camera;
use covarium_core::pixels::Tone;

use super::Export;

pub fn header(export: &Export, upper: &str) -> String {
    let (lower, summary, lines) =
        (upper.to_ascii_lowercase(), export.summary(), export.byte_lines());
    let (bytes, workspace, count) =
        (export.bytes.len(), export.cost.workspace_bytes, export.classes.len());
    let classes = export.classes.iter().enumerate();
    let constants: String =
        classes.map(|(class, (_, name))| format!("#define {upper}_{name} {class}\n")).collect();
    let labels: String =
        export.classes.iter().map(|(label, _)| format!("    \"{}\",\n", escaped(label))).collect();
    let camera = initialiser(&export.camera);
    let (row, frame) = (
        export.camera.stride(),
        export.camera.stride().saturating_mul(export.camera.size().height.into()),
    );
    format!(
        "{summary}

#ifndef {upper}_EXPORTED_H
#define {upper}_EXPORTED_H

/* Initialises a covarium_camera_t. */
#define {upper}_CAMERA \\
    {camera}
#define {upper}_ROW_BYTES {row}
#define {upper}_FRAME_BYTES {frame}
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

/// Every field in order, as C++ before 2020 cannot name them.
fn initialiser(camera: &Camera) -> String {
    let constant = |name: &str| name.to_ascii_uppercase().replace('-', "_");
    let (format, turn) = (constant(camera.format().name()), constant(camera.orientation().name()));
    let (size, stride, window) = (camera.size(), camera.stride(), camera.window());
    let Tone { black_level, white_balance: [red, green, blue], linear } = camera.tone();
    format!(
        "{{COVARIUM_FORMAT_{format}, {}, {}, {stride}, {{{}, {}, {}, {}}}, COVARIUM_TURN_{turn}, \\\n     \
         {{{}, {black_level}, {{{red}, {green}, {blue}}}, {}}}}}",
        size.width,
        size.height,
        window.left,
        window.top,
        window.width,
        window.height,
        camera.format().raw_bits().unwrap_or(0),
        u8::from(!linear)
    )
}

/// Octal escapes have a fixed length, unlike hexadecimal ones. A question mark could start a
/// trigraph.
fn escaped(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).into(),
        _ => format!("\\{byte:03o}"),
    };
    text.bytes().map(escape).collect()
}

//! Values as people type them. An error shows the form that was expected.

mod camera;

use covarium_core::Size;

pub use camera::parse_camera;

/// Parses a size such as `96x96`.
pub fn parse_size(text: &str) -> Result<Size, String> {
    let side = |side: &str| side.trim().parse().ok().filter(|&side| side > 0);
    let size = || {
        let (width, height) = text.split_once(['x', 'X', '×'])?;
        Some(Size::new(side(width)?, side(height)?))
    };
    size().ok_or("expected a width and a height, such as 96x96".into())
}

/// Parses a number of bytes, such as `64K`.
pub fn parse_bytes(text: &str) -> Result<usize, String> {
    let hexadecimal =
        text.strip_prefix("0x").and_then(|digits| usize::from_str_radix(digits, 16).ok());
    hexadecimal
        .or_else(|| parse_quantity(text, 1024.0, &["ib", "b", "bytes"]))
        .ok_or("expected a number of bytes, such as 65536, 64K or 1M".into())
}

/// Parses a number of cycles, such as `1.5M`.
pub fn parse_cycles(text: &str) -> Result<usize, String> {
    parse_quantity(text, 1000.0, &[])
        .ok_or("expected the cycles of one frame, such as 1500000, 800K or 1.5M".into())
}

/// Parses a processor's clock, such as `80MHz`, into hertz.
pub fn parse_clock(text: &str) -> Result<f64, String> {
    let hertz = parse_quantity(text, 1000.0, &["hz"]).filter(|&hertz| hertz >= 10_000);
    hertz.map(|hertz| hertz as f64).ok_or("expected a clock in hertz, such as 80MHz".into())
}

/// Parses a number with an optional K, M or G, which are powers of `thousand`, and then optionally
/// one of `units`.
fn parse_quantity(text: &str, thousand: f64, units: &[&str]) -> Option<usize> {
    let text = text.trim().to_ascii_lowercase().replace('_', "");
    let text = units.iter().find_map(|unit| text.strip_suffix(unit)).unwrap_or(&text);
    let prefixed = (1..)
        .zip(['k', 'm', 'g'])
        .find_map(|(power, prefix)| Some((text.strip_suffix(prefix)?, power)));
    let (number, power) = prefixed.unwrap_or((text, 0));
    let value = number.trim().parse::<f64>().ok()? * thousand.powi(power);
    // A bare fraction is a mistake, such as a missing M or a point between thousands.
    let is_bare_fraction = power == 0 && number.contains('.') && !number.contains('e');
    let is_in_range = (0.0..1e15).contains(&value);
    (is_in_range && !is_bare_fraction).then_some(value.round() as usize)
}

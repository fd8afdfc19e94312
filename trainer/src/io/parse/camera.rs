//! Cameras as users type them: `FORMAT:WxH`, and then any details, each after a comma.

use covarium_core::pixels::Tone;
use covarium_core::{Camera, Orientation, PixelFormat, Size, Window};

use super::parse_size;

/// The details that may follow the size, as an error lists them.
const DETAILS: &str = "stride=BYTES, window=WxH+LEFT+TOP, turn=HOW, bits=N, black=LEVEL, gains=RED/GREEN/BLUE, encoded";
/// A white-balance gain of 1, in the fixed point that the device uses.
const UNIT_GAIN: f32 = 256.0;

/// Parses a camera such as `rgb565be:320x240` or `grey8:324x244,window=320x240+2+2,turn=rotate180`.
pub fn parse_camera(text: &str) -> Result<Camera, String> {
    let text = text.to_ascii_lowercase().replace("gray", "grey");
    let mut items = text.split(',').map(str::trim);
    let first = items.next().unwrap_or_default();
    let (format, size) =
        first.split_once(':').ok_or("expected FORMAT:WxH, such as rgb565be:320x240")?;
    let size = parse_size(size)?;
    let camera = Camera::new(parse_format(format.trim())?, size.width, size.height);
    let camera = items.try_fold(camera, with_detail)?;
    camera.check().map(|()| camera).map_err(|error| error.to_string())
}

fn parse_format(name: &str) -> Result<PixelFormat, String> {
    let without_separators = |name: &str| name.replace(['-', '_'], "");
    let found = PixelFormat::ALL
        .into_iter()
        .find(|format| without_separators(format.name()) == without_separators(name));
    found.ok_or_else(|| {
        let all = PixelFormat::ALL.map(PixelFormat::name);
        let alike = Vec::from_iter(all.into_iter().filter(|own| own.starts_with(name)));
        let names = if alike.is_empty() { all.join(", ") } else { alike.join(", ") };
        format!("the format must be one of {names}. `covarium peek` shows which a dump is in")
    })
}

/// Applies one detail, such as `stride=700`, to a camera.
fn with_detail(camera: Camera, detail: &str) -> Result<Camera, String> {
    let (key, value) = detail.split_once('=').unwrap_or((detail, ""));
    let key = key.trim();
    let value = value.trim();
    let tone = camera.tone();
    let is_for_raw_formats = matches!(key, "bits" | "black" | "gains" | "encoded");
    if is_for_raw_formats && camera.format().raw_bits().is_none() {
        return Err(format!("`{key}` is for the grey16 and bayer formats only"));
    }
    let changed = match key {
        "stride" => value.parse().ok().map(|stride| camera.with_stride(stride)),
        "window" => parse_window(value).map(|window| camera.with_window(window)),
        "turn" => Some(camera.with_orientation(parse_turn(value)?)),
        "bits" if matches!(camera.format(), PixelFormat::Bayer8(_)) => {
            return Err(format!("bayer8 has 8 bits; for {value}, name a bayer16le format"));
        }
        "bits" => value.parse().ok().map(|bits| camera.with_bits(bits)),
        "black" => {
            value.parse().ok().map(|black_level| camera.with_tone(Tone { black_level, ..tone }))
        }
        "gains" => {
            parse_gains(value).map(|white_balance| camera.with_tone(Tone { white_balance, ..tone }))
        }
        "encoded" if value.is_empty() => Some(camera.with_tone(Tone { linear: false, ..tone })),
        _ => None,
    };
    changed.ok_or_else(|| format!("cannot read `{detail}`; the details are {DETAILS}"))
}

fn parse_window(text: &str) -> Option<Window> {
    let [size, left, top] = Vec::from_iter(text.split('+')).try_into().ok()?;
    let Size { width, height } = parse_size(size).ok()?;
    Some(Window { left: left.parse().ok()?, top: top.parse().ok()?, width, height })
}

fn parse_turn(name: &str) -> Result<Orientation, String> {
    let found = Orientation::ALL.into_iter().find(|turn| turn.name() == name);
    found.ok_or_else(|| {
        format!("`turn` must be one of {}", Orientation::ALL.map(Orientation::name).join(", "))
    })
}

fn parse_gains(text: &str) -> Option<[u16; 3]> {
    let gain = |text: &str| {
        let gain = text.parse::<f32>().ok().filter(|gain| (0.01..UNIT_GAIN).contains(gain))?;
        Some((gain * UNIT_GAIN).round() as u16)
    };
    text.split('/').map(gain).collect::<Option<Vec<_>>>()?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use covarium_core::pixels::BayerPattern;

    use super::*;

    #[test]
    fn every_detail_is_read() {
        let typed = "Bayer16LE_GRBG:324x244, bits=10,stride=700,window=320x240+2+1,turn=rotate90-mirror,black=64,gains=2/1/1.5,encoded";
        let format = PixelFormat::Bayer16Le { pattern: BayerPattern::Grbg, bits: 10 };
        let expected = Camera::new(format, 324, 244)
            .with_stride(700)
            .with_window(Window { left: 2, top: 1, width: 320, height: 240 })
            .with_orientation(Orientation::Rotate90Mirror)
            .with_tone(Tone { black_level: 64, white_balance: [512, 256, 384], linear: false });
        assert_eq!(parse_camera(typed), Ok(expected));
    }

    #[test]
    fn what_is_ambiguous_or_impossible_is_explained() {
        for (typed, explanation) in [
            ("rgb565:8x8", "one of rgb565le, rgb565be."),
            ("bayer8:8x8", "bayer8-rggb, bayer8-grbg"),
            ("grey8:8x8,bits=10", "grey16 and bayer formats only"),
            ("grey8:8x8,stride=7", "a row takes 8"),
            ("grey8:8x8,window=8x8", "window=WxH+LEFT+TOP"),
            ("bayer8-rggb:8x8,bits=10", "10"),
        ] {
            assert!(parse_camera(typed).unwrap_err().contains(explanation), "{typed}");
        }
    }
}

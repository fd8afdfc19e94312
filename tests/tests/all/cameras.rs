//! Whatever its pixel format, window and mounting, a camera's bytes become the same frame.

use covarium::research::frame;
use covarium_core::features::FeatureSet;
use covarium_core::pixels::{BayerPattern, Framer, Tone, YuvRange};
use covarium_core::{
    Camera, FrameError, Model, Orientation, PixelFormat, SetupError, Size, View, Window,
    workspace_size,
};
use covarium_tests::scene::Scene;
use covarium_tests::{classify, rng, with_pipeline};
use image::imageops;
use rand::RngExt;

use crate::models::{
    HEIGHT, MODELS, RGB_CAMERA, WIDTH, camera_of, default_model, image_of, new_scene,
};

fn view(width: u16, height: u16, colour: bool) -> View {
    View {
        size: Size::new(width, height),
        colour,
        features: FeatureSet::Invariant,
        samples: Size::ONE,
        cells: Size::ONE,
    }
}

fn assert_close(actual: &[u8], expected: &[u8], tolerance: u8, context: impl std::fmt::Debug) {
    assert_eq!(actual.len(), expected.len());
    let worst = actual.iter().zip(expected).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
    assert!(worst <= tolerance, "off by {worst} for {context:?}");
}

/// The brightness of a pixel, by BT.601.
fn luma([red, green, blue]: [u8; 3]) -> f64 {
    0.299 * f64::from(red) + 0.587 * f64::from(green) + 0.114 * f64::from(blue)
}

/// Asserts that a window of 8x8 pixels at column 3 and row 1 shows that part of the scene, in
/// colour and in grey.
fn assert_odd_window_shows(camera: Camera, bytes: &[u8], scene: &Scene, tolerance: u8) {
    let camera = camera.with_window(Window { left: 3, top: 1, width: 8, height: 8 });
    let expected = Scene::from_fn(8, 8, |x, y| scene.at(x + 3, y + 1));
    let in_colour = frame(&view(8, 8, true), &camera, bytes).unwrap();
    assert_close(&in_colour, expected.bytes(), tolerance, camera);
    let grey: Vec<_> = expected.pixels.iter().map(|&pixel| luma(pixel).round() as u8).collect();
    assert_close(&frame(&view(8, 8, false), &camera, bytes).unwrap(), &grey, tolerance, camera);
}

#[test]
fn pure_colours_are_decoded_in_each_byte_order() {
    let cases: [(PixelFormat, &[u8], [u8; 3]); 6] = [
        (PixelFormat::Rgb565Be, &[0xF8, 0x00], [255, 0, 0]),
        (PixelFormat::Rgb565Le, &[0x00, 0xF8], [255, 0, 0]),
        (PixelFormat::Rgb565Be, &[0x07, 0xE0], [0, 255, 0]),
        (PixelFormat::Rgb565Le, &[0x1F, 0x00], [0, 0, 255]),
        (PixelFormat::Rgb888, &[10, 20, 230], [10, 20, 230]),
        (PixelFormat::Bgr888, &[10, 20, 230], [230, 20, 10]),
    ];
    for (format, pixel, rgb) in cases {
        let camera = Camera::new(format, 9, 8);
        let decoded = frame(&view(9, 8, true), &camera, &pixel.repeat(72)).unwrap();
        assert_eq!(decoded, rgb.repeat(72));
    }
}

#[test]
fn yuv_keeps_its_colours_when_cropped_at_an_odd_column() {
    // The two pixels of a pair share their tint and differ in brightness, which YUV 4:2:2 can hold.
    let scene = Scene::from_fn(12, 10, |x, y| {
        [30 + x / 2 * 35, 200 - y * 15, 40 + y * 12].map(|level| (level + x % 2 * 20) as u8)
    });
    for (range, black, luma_range, chroma_range) in
        [(YuvRange::Full, 0.0, 255.0, 255.0), (YuvRange::Limited, 16.0, 219.0, 224.0)]
    {
        let y = |pixel| (black + luma(pixel) * luma_range / 255.0).round() as u8;
        let chroma = |pixel: [u8; 3], channel: usize, divisor: f64| {
            let difference = (f64::from(pixel[channel]) - luma(pixel)) / divisor;
            (128.0 + difference * chroma_range / 255.0).round() as u8
        };
        let u = |pixel| chroma(pixel, 2, 1.772);
        let v = |pixel| chroma(pixel, 0, 1.402);
        let (pixel_pairs, _) = scene.pixels.as_chunks();
        let pairs = pixel_pairs.iter().map(|&[left, right]| [y(left), u(left), y(right), v(left)]);
        let yuyv: Vec<_> = pairs.clone().flatten().collect();
        let uyvy: Vec<_> = pairs.flat_map(|[y0, u, y1, v]| [u, y0, v, y1]).collect();
        assert_odd_window_shows(Camera::new(PixelFormat::Yuyv(range), 12, 10), &yuyv, &scene, 2);
        assert_odd_window_shows(Camera::new(PixelFormat::Uyvy(range), 12, 10), &uyvy, &scene, 2);
    }
}

/// The linear light, from 0 to 1, of an sRGB level.
fn linear(level: u8) -> f64 {
    let value = f64::from(level) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

#[test]
fn bayer_keeps_its_colours_in_an_odd_window() {
    let scene = Scene::from_fn(12, 10, |x, y| [200 + x, 120 + y, 60 + x].map(|level| level as u8));
    let patterns = [
        (BayerPattern::Rggb, [0, 1, 1, 2]),
        (BayerPattern::Grbg, [1, 0, 2, 1]),
        (BayerPattern::Gbrg, [1, 2, 0, 1]),
        (BayerPattern::Bggr, [2, 1, 1, 0]),
    ];
    for (pattern, channels) in patterns {
        let channel_at = |x: usize, y: usize| channels[y % 2 * 2 + x % 2];
        let photosites = (0..120).map(|at| (channel_at(at % 12, at / 12), scene.pixels[at]));
        let bytes: Vec<_> = photosites
            .clone()
            .map(|(channel, pixel)| (255.0 * linear(pixel[channel])).round() as u8)
            .collect();
        let camera = Camera::new(PixelFormat::Bayer8(pattern), 12, 10);
        assert_odd_window_shows(camera, &bytes, &scene, 3);

        // A 12-bit sensor with a black level of 64, which is less sensitive to red and to blue.
        let sensitivity = [0.5, 1.0, 0.25];
        let reading = |(channel, pixel): (usize, [u8; 3])| {
            64 + (4031.0 * linear(pixel[channel]) * sensitivity[channel]).round() as u16
        };
        let bytes: Vec<_> = photosites.map(reading).flat_map(u16::to_le_bytes).collect();
        let tone = Tone { black_level: 64, white_balance: [512, 256, 1024], ..Tone::LINEAR };
        let camera =
            Camera::new(PixelFormat::Bayer16Le { pattern, bits: 12 }, 12, 10).with_tone(tone);
        assert_odd_window_shows(camera, &bytes, &scene, 2);
    }
}

#[test]
fn demosaicing_takes_each_missing_colour_from_the_mean_of_its_neighbours() {
    let mut rng = rng(0);
    let bytes = Vec::from_iter((0..144).map(|_| rng.random::<u8>()));
    let camera =
        Camera::new(PixelFormat::Bayer8(BayerPattern::Rggb), 12, 12).with_tone(Tone::ENCODED);
    for (left, top, side) in [(0, 0, 8), (1, 0, 9), (0, 1, 9), (1, 1, 8)] {
        let reflected = |at: i32| (side - 1 - (side - 1 - at.abs()).abs()) as usize;
        let expected = Scene::from_fn(side as usize, side as usize, |x, y| {
            // The channel and level of a pixel of the 3x3 neighbourhood, whose centre is index 4.
            let neighbour = |index: i32| {
                let column = left + reflected(x as i32 + index % 3 - 1);
                let row = top + reflected(y as i32 + index / 3 - 1);
                (column % 2 + row % 2, f64::from(bytes[12 * row + column]))
            };
            let (own_channel, _) = neighbour(4);
            std::array::from_fn(|channel| {
                let indices = if own_channel == channel { 4..5 } else { 0..9 };
                let of_channel = indices.map(neighbour).filter(|&(sensed, _)| sensed == channel);
                let levels = Vec::from_iter(of_channel.map(|(_, level)| level));
                (levels.iter().sum::<f64>() / levels.len() as f64).round() as u8
            })
        });
        let side = side as u16;
        let window = Window { left: left as u16, top: top as u16, width: side, height: side };
        let camera = camera.with_window(window);
        assert_eq!(frame(&view(side, side, true), &camera, &bytes).unwrap(), expected.bytes());
        assert_eq!(frame(&view(side, side, false), &camera, &bytes).unwrap(), expected.grey());
    }
}

#[test]
fn shrinking_before_converting_gives_the_same_colours() {
    let scene = Scene::stripes(1, 40, 30, 0);
    for format in PixelFormat::ALL.into_iter().filter(|format| format.has_colour()) {
        for (left, side) in [(0, 16), (1, 16), (3, 21), (2, 27)] {
            let whole = Camera::new(format, 40, 30);
            let camera = whole.with_window(Window { left, top: 1, width: side, height: side });
            let bytes = xtask::frames::encode(&scene.pixels, &whole);
            let small = view(8, 8, true);
            let converted = frame(&view(side, side, true), &camera, &bytes).unwrap();
            let expected = frame(&small, &Camera::new(PixelFormat::Rgb888, side, side), &converted);
            assert_close(&frame(&small, &camera, &bytes).unwrap(), &expected.unwrap(), 2, camera);
        }
    }
}

#[test]
fn grey_of_more_than_8_bits_is_linear_light_by_default() {
    let levels: Vec<u8> = (0..=255).collect();
    for bits in [10, 12, 16] {
        let readings =
            levels.iter().map(|&level| (linear(level) * f64::from((1 << bits) - 1)).round() as u16);
        let little_endian: Vec<_> = readings.clone().flat_map(u16::to_le_bytes).collect();
        let big_endian: Vec<_> = readings.flat_map(u16::to_be_bytes).collect();
        for (format, bytes) in [
            (PixelFormat::Grey16Le { bits }, little_endian),
            (PixelFormat::Grey16Be { bits }, big_endian),
        ] {
            let camera = Camera::new(format, 16, 16);
            let decoded = frame(&view(16, 16, false), &camera, &bytes).unwrap();
            assert_close(&decoded, &levels, 2, format);
        }
    }
}

#[test]
fn framing_is_a_central_crop_shrunk_by_area() {
    let mut rng = rng(0);
    for case in 0..60 {
        let columns = rng.random_range(8..24);
        let rows = rng.random_range(8..24);
        let (width, height) = if case == 0 {
            (543, 502)
        } else {
            (rng.random_range(columns..170), rng.random_range(rows..130))
        };
        let scene = Scene::from_fn(width, height, |_, _| rng.random());
        // The side of a frame's pixel, in the camera's pixels.
        let scale = (width as f64 / columns as f64).min(height as f64 / rows as f64);
        // Along one axis: the camera's pixels under a frame's pixel, each with its overlap.
        let overlaps = |index: usize, frame_len: usize, camera_len: usize| {
            let crop_len = (frame_len as f64 * scale - 1e-9).ceil();
            let crop_start = ((camera_len as f64 - crop_len) / 2.0).floor();
            let start = crop_start + index as f64 * scale;
            let end = start + scale;
            (0..camera_len)
                .map(move |at| (at, ((at + 1) as f64).min(end) - (at as f64).max(start)))
                .filter(|&(_, overlap)| overlap > 0.0)
        };
        let expected = Scene::from_fn(columns, rows, |x, y| {
            let covered = overlaps(y, rows, height).flat_map(|(y, down)| {
                overlaps(x, columns, width).map(move |(x, across)| (x, y, down * across))
            });
            std::array::from_fn(|channel| {
                let weighted =
                    |(x, y, area): (_, _, f64)| area * f64::from(scene.at(x, y)[channel]);
                let sum: f64 = covered.clone().map(weighted).sum();
                (sum / (scale * scale)).round() as u8
            })
        });
        let camera = Camera::new(PixelFormat::Rgb888, width as u16, height as u16);
        let shrunk =
            frame(&view(columns as u16, rows as u16, true), &camera, scene.bytes()).unwrap();
        assert_close(&shrunk, expected.bytes(), 2, (camera, columns, rows));
    }
}

#[test]
fn binning_takes_the_mean_of_each_squares_pixels() {
    let mut rng = rng(0);
    let plain = view(9, 8, true);
    let binned = View { features: FeatureSet::FineSpots, ..plain };
    let formats = PixelFormat::ALL.into_iter().filter(|format| format.has_colour());
    for (format, side) in formats.flat_map(|format| [2, 4, 8].map(|side| (format, side))) {
        // The first square is white, which fills its sums. A mosaic can show only flat squares.
        let squares = Scene::from_fn(9, 8, |x, y| {
            if x + y == 0 { [255; 3] } else { [(); 3].map(|()| rng.random_range(90..170)) }
        });
        for left in 0..3 {
            let scene = Scene::from_fn(9 * side + left, 8 * side + left, |x, y| {
                squares.at(x.saturating_sub(left) / side, y.saturating_sub(left) / side)
            });
            let whole = Camera::new(format, scene.size.width, scene.size.height);
            let [left, width, height] = [left, 9 * side, 8 * side].map(|it| it as u16);
            let camera = whole.with_window(Window { left, top: left, width, height });
            let bytes = xtask::frames::encode(&scene.pixels, &whole);
            let actual = frame(&binned, &camera, &bytes).unwrap();
            if format.raw_bits().is_some() {
                // The encoder's curve is only roughly that of sRGB.
                assert_close(&actual, squares.bytes(), 3, camera);
            } else {
                assert_close(&actual, &frame(&plain, &camera, &bytes).unwrap(), 1, camera);
            }
        }
    }

    let noise = Vec::from_iter((0..2 * 72 * 64).map(|_| rng.random()));
    let camera = Camera::new(PixelFormat::Rgb565Be, 72, 64);
    assert!(Framer::new(&binned, &camera).unwrap().bins());
    assert!(!Framer::new(&plain, &camera).unwrap().bins());
    assert_eq!(frame(&binned, &camera, &noise).unwrap(), frame(&plain, &camera, &noise).unwrap());
}

#[test]
fn the_largest_white_frame_does_not_overflow() {
    let camera = Camera::new(PixelFormat::Grey8, 16_384, 256);
    assert_eq!(
        frame(&view(512, 8, false), &camera, &vec![255; 16_384 * 256]).unwrap(),
        [255; 4096]
    );
    let camera = Camera::new(PixelFormat::Grey8, 4100, 4100);
    assert_eq!(frame(&view(8, 8, false), &camera, &vec![255; 4100 * 4100]).unwrap(), [255; 64]);
}

#[test]
fn bytes_outside_the_window_change_nothing() {
    let scene = new_scene(1);
    let stride = 3 * (WIDTH + 4) + 5;
    let mut rng = rng(1);
    let mut padded: Vec<u8> = (0..stride * (HEIGHT + 3)).map(|_| rng.random()).collect();
    for (y, row) in scene.bytes().chunks(3 * WIDTH).enumerate() {
        padded[(y + 1) * stride + 9..][..row.len()].copy_from_slice(row);
    }
    let window = Window { left: 3, top: 1, width: WIDTH as u16, height: HEIGHT as u16 };
    let camera = Camera::new(PixelFormat::Rgb888, WIDTH as u16 + 4, HEIGHT as u16 + 3)
        .with_stride(stride)
        .with_window(window);
    let expected = classify(default_model(), &RGB_CAMERA, scene.bytes());
    with_pipeline(default_model(), &camera, |pipeline| {
        assert_eq!(pipeline.classify(&padded).unwrap(), expected);
        assert_eq!(pipeline.classify(&padded[..padded.len() - 5]).unwrap(), expected);
        for row_len in [stride, stride - 5] {
            padded.chunks(stride).for_each(|row| pipeline.push_row(&row[..row_len]).unwrap());
            assert_eq!(pipeline.finish().unwrap(), expected);
        }
        for chunk_len in [1, 7, 64, stride + 1, 4000] {
            padded.chunks(chunk_len).for_each(|chunk| pipeline.push_bytes(chunk).unwrap());
            assert_eq!(pipeline.finish().unwrap(), expected);
        }
    });
}

#[test]
fn a_turned_or_mirrored_camera_gives_the_same_bits() {
    use imageops::{flip_horizontal, flip_vertical, rotate90, rotate180, rotate270};
    for (width, height) in [(WIDTH, HEIGHT), (WIDTH + 3, HEIGHT), (101, 77)] {
        let upright = image_of(&Scene::stripes(2, width, height, 7));
        let as_sensed = [
            (Orientation::Mirror, flip_horizontal(&upright)),
            (Orientation::Flip, flip_vertical(&upright)),
            (Orientation::Rotate180, rotate180(&upright)),
            (Orientation::Rotate90, rotate270(&upright)),
            (Orientation::Rotate270, rotate90(&upright)),
            (Orientation::Rotate90Mirror, rotate270(&flip_horizontal(&upright))),
            (Orientation::Rotate270Mirror, rotate90(&flip_horizontal(&upright))),
        ];
        for (variant, model) in MODELS.iter() {
            let expected = classify(model, &camera_of(&upright), &upright);
            for (orientation, sensed) in &as_sensed {
                let camera = camera_of(sensed).with_orientation(*orientation);
                assert_eq!(classify(model, &camera, sensed), expected, "{variant} {orientation:?}");
            }
        }
    }
}

#[test]
fn a_bad_frame_gets_an_error_and_the_next_is_right() {
    let scene = new_scene(0);
    let other = new_scene(2);
    let row_len = 3 * WIDTH;
    let expected = classify(default_model(), &RGB_CAMERA, scene.bytes());
    let rows: Vec<_> = other.bytes().chunks(row_len).collect();
    let cases = [
        (
            [&rows[..20], &[&rows[20][1..]], &rows[20..]].concat(),
            FrameError::RowLength { expected: row_len, actual: row_len - 1 },
        ),
        (
            [&rows[..], &rows[..1]].concat(),
            FrameError::RowCount { expected: HEIGHT, actual: HEIGHT + 1 },
        ),
        (
            rows[..HEIGHT / 2].to_vec(),
            FrameError::RowCount { expected: HEIGHT, actual: HEIGHT / 2 },
        ),
        (Vec::new(), FrameError::RowCount { expected: HEIGHT, actual: 0 }),
    ];
    with_pipeline(default_model(), &RGB_CAMERA, |pipeline| {
        for (bad_rows, error) in cases {
            let mut early_errors = bad_rows.iter().filter_map(|row| pipeline.push_row(row).err());
            assert!(early_errors.all(|early| early == error));
            assert_eq!(pipeline.finish(), Err(error));
            scene.bytes().chunks(row_len).for_each(|row| pipeline.push_row(row).unwrap());
            assert_eq!(pipeline.finish().unwrap(), expected);
        }
        pipeline.push_bytes(&other.bytes()[..3001]).unwrap();
        assert_eq!(pipeline.classify(scene.bytes()).unwrap(), expected);
        assert_eq!(
            pipeline.classify(&[0; 10]),
            Err(FrameError::FrameLength { expected: row_len * HEIGHT, actual: 10 })
        );
    });
}

#[test]
fn an_unsuitable_camera_is_refused_with_the_reason() {
    let header = *Model::load(default_model()).unwrap().header();
    let size = header.view.size;
    let rgb = |width, height| Camera::new(PixelFormat::Rgb888, width, height);
    let bayer =
        |bits| Camera::new(PixelFormat::Bayer16Le { pattern: BayerPattern::Rggb, bits }, 64, 64);
    let cases = [
        (Camera::new(PixelFormat::Grey8, 64, 64), SetupError::ColourNeeded),
        (rgb(43, 64), SetupError::WindowTooSmall { needed: size, window: Size::new(43, 64) }),
        (
            RGB_CAMERA.with_orientation(Orientation::Rotate90),
            SetupError::WindowTooSmall { needed: size, window: Size::new(36, 44) },
        ),
        (rgb(64, 64).with_stride(191), SetupError::StrideTooShort { needed: 192, given: 191 }),
        (
            rgb(64, 64).with_window(Window { left: 1, top: 0, width: 64, height: 64 }),
            SetupError::WindowOutsideFrame { corner: Size::new(65, 64), frame: Size::new(64, 64) },
        ),
        (rgb(16_385, 64), SetupError::CameraTooLarge { size: Size::new(16_385, 64) }),
        (bayer(17), SetupError::BitDepth { bits: 17 }),
        (
            bayer(10).with_tone(Tone { black_level: 1023, ..Tone::LINEAR }),
            SetupError::BlackLevel { level: 1023, bits: 10 },
        ),
    ];
    for (camera, error) in cases {
        assert_eq!(workspace_size(&header, &camera), Err(error));
    }
}

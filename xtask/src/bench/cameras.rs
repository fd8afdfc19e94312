//! What firmware gets through a faulty camera, with default options.
//!
//! The faults share no code with the trainer's augmentation, which would flatter it. They are made
//! at the picture's own size, before it is shrunk, as a camera makes them.

use anyhow::Result;
use covarium::research::{frame, spread};
use covarium::{Options, classify_frame};
use covarium_core::{Camera, Model, PixelFormat};
use image::codecs::jpeg::JpegEncoder;
use image::imageops::{self, FilterType};
use image::{Rgb, RgbImage};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::{Data, heading, percent};

const SETS: [&str; 5] =
    ["neu", "kth-tips", "eurosat", "cameras/openmv-rubbish", "cameras/ov7670-parts"];
const MAX_PICTURES: usize = 400;

/// Changes a picture, given its pixels for each of the model's.
type Fault = fn(&RgbImage, f32) -> RgbImage;

const FAULTS: [(&str, Fault); 15] = [
    ("None", |picture, _| picture.clone()),
    ("Brightness x 0.6", |picture, _| with_gains(picture, [0.6; 3])),
    ("Brightness x 1.25", |picture, _| with_gains(picture, [1.25; 3])),
    ("Clipped highlights, x 2", |picture, _| with_gains(picture, [2.0; 3])),
    ("Clipped highlights, x 4", |picture, _| with_gains(picture, [4.0; 3])),
    ("Warm light, x (1.1, 1, 0.85)", |picture, _| with_gains(picture, [1.1, 1.0, 0.85])),
    ("Cool light, x (0.9, 1, 1.1)", |picture, _| with_gains(picture, [0.9, 1.0, 1.1])),
    ("Contrast x 0.75", |picture, _| map_levels(picture, |_, level| 32.0 + 0.75 * level)),
    ("Defocus of 0.7 pixels", |picture, scale| imageops::blur(picture, 0.7 * scale)),
    ("Motion blur of 3 pixels", |picture, scale| {
        with_motion(picture, (3.0 * scale).round() as u32)
    }),
    ("Shot noise of 4 levels", |picture, _| with_shot_noise(picture)),
    ("JPEG at quality 20", |picture, _| through_jpeg(picture)),
    ("RGB565", |picture, _| through_rgb565(picture, u16::from)),
    ("RGB565, bytes swapped", |picture, _| through_rgb565(picture, u16::swap_bytes)),
    ("Covered lens at high gain", |picture, scale| blotches(picture, scale)),
];

/// Prints, for each fault and set, the percentages that are right and known, and wrong and known.
pub fn run(data: &Data) -> Result<()> {
    let mut rows = FAULTS.map(|(name, _)| format!("| {name} |"));
    for set in SETS {
        let trained = data.train_seeds(set, "train", &Options::default())?;
        let models =
            trained.iter().map(|it| Model::load(&it.bytes)).collect::<Result<Vec<_>, _>>()?;
        let test = data.folder(set, &["test"])?;
        let mut pictures = Vec::new();
        for index in spread(test.pictures.len(), MAX_PICTURES.min(test.pictures.len())) {
            let picture = &test.pictures[index];
            pictures
                .push((image::open(&picture.source)?.into_rgb8(), &*test.labels[picture.class]));
        }
        for (row, (_, fault)) in rows.iter_mut().zip(FAULTS) {
            let answer =
                |(picture, label): &(RgbImage, &str)| are_right(&models, picture, label, fault);
            let answers = pictures.par_iter().map(answer).collect::<Result<Vec<_>>>()?.concat();
            let [right, wrong] = [true, false]
                .map(|is_right| percent(answers.iter().map(|it| f64::from(*it == Some(is_right)))));
            *row += &format!(" {right:.0} / {wrong:.0} |");
        }
    }
    let names = SETS.map(|set| set.trim_start_matches("cameras/"));
    heading(&[&["Fault"], &names[..]].concat());
    println!("{}", rows.join("\n"));
    Ok(())
}

/// Whether each model's label for a faulty picture is right, or `None` if it gives none.
fn are_right(
    models: &[Model],
    picture: &RgbImage,
    label: &str,
    fault: Fault,
) -> Result<Vec<Option<bool>>> {
    let view = models[0].header().view;
    let [width, height] = [view.size.width, view.size.height].map(u32::from);
    let scale =
        (picture.width() as f32 / width as f32).min(picture.height() as f32 / height as f32);
    let mut faulty = fault(picture, scale);
    if scale < 1.0 {
        faulty = imageops::resize(&faulty, width, height, FilterType::CatmullRom);
    }
    let camera = Camera::new(PixelFormat::Rgb888, faulty.width() as u16, faulty.height() as u16);
    let pixels = frame(&view, &camera, &faulty)?;
    let is_right = |model| Ok(classify_frame(model, &pixels)?.frame.label().map(|it| it == label));
    models.iter().map(is_right).collect()
}

fn map_levels(picture: &RgbImage, mut change: impl FnMut(usize, f32) -> f32) -> RgbImage {
    let mut changed = picture.clone();
    for (at, level) in changed.iter_mut().enumerate() {
        *level = change(at % 3, f32::from(*level)).round() as u8;
    }
    changed
}

fn with_gains(picture: &RgbImage, gains: [f32; 3]) -> RgbImage {
    map_levels(picture, |channel, level| gains[channel] * level)
}

/// The mean along a horizontal streak.
fn with_motion(picture: &RgbImage, length: u32) -> RgbImage {
    RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let streak = || (x..x + length).map(|x| picture[(x.min(picture.width() - 1), y)]);
        let sum = |channel: usize| streak().map(|pixel| u32::from(pixel[channel])).sum::<u32>();
        Rgb([0, 1, 2].map(|channel| ((sum(channel) + length / 2) / length) as u8))
    })
}

/// A generator that differs from picture to picture.
fn rng_of(picture: &RgbImage) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(picture.iter().map(|&level| u64::from(level)).sum())
}

/// Noise that grows with the root of the light, with a deviation of 4 levels at mid-grey.
fn with_shot_noise(picture: &RgbImage) -> RgbImage {
    let mut rng = rng_of(picture);
    map_levels(picture, |_, level| level + rng.random_range(-6.9..6.9) * (level / 128.0).sqrt())
}

fn through_jpeg(picture: &RgbImage) -> RgbImage {
    let mut bytes = Vec::new();
    let encoded = picture.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, 20));
    encoded.and_then(|()| image::load_from_memory(&bytes)).expect("a JPEG in memory").into_rgb8()
}

fn through_rgb565(picture: &RgbImage, on_the_wire: fn(u16) -> u16) -> RgbImage {
    RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [red, green, blue] = picture[(x, y)].0.map(u16::from);
        let word = on_the_wire(((red / 8) << 11) | ((green / 4) << 5) | (blue / 8));
        let level = |shift: u32, max: u16| ((word >> shift & max) * 255 / max) as u8;
        Rgb([level(11, 31), level(5, 63), level(0, 31)])
    })
}

/// Grey blotches about four of the model's pixels wide, with a mean of 30 and a deviation near 5.
fn blotches(picture: &RgbImage, scale: f32) -> RgbImage {
    let mut rng = rng_of(picture);
    let [width, height] =
        [picture.width(), picture.height()].map(|it| (it as f32 / scale / 4.0) as u32);
    let coarse = RgbImage::from_fn(width, height, |_, _| Rgb([rng.random_range(20..=40); 3]));
    imageops::resize(&coarse, picture.width(), picture.height(), FilterType::CatmullRom)
}

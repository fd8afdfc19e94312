//! Reading pictures: every variant of every format, and large photographs.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use covarium::{Folder, Picture};
use covarium_core::limits::{MAX_SIDE, MIN_SIDE};
use covarium_core::{Size, View};
use image::codecs::jpeg::JpegEncoder;
use image::{ImageEncoder, RgbImage, imageops};
use rayon::prelude::*;
use xshell::cmd;

use super::memory::measure;
use super::{Data, heading};
use crate::checkout;

/// Decoders may round differently by this many levels on average.
const ROUNDING_LEVELS: f64 = 2.0;
/// Where a format leaves some pixels undefined, they may differ by this many levels on average.
const UNDEFINED_LEVELS: f64 = 8.0;
const PHOTOGRAPHS: usize = 500;
/// EXIF that says to turn the picture a quarter, as a phone that is held upright does.
const QUARTER_TURN_EXIF: &[u8] = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";

pub fn formats(data: &Data) -> Result<()> {
    let shell = checkout::shell("")?;
    let scratch = tempfile::tempdir()?;
    let python = crate::setup::python_tools("peers.txt")?;
    let folder = scratch.path();
    let mut paths = Vec::new();
    for kind in shell.read_dir(data.0.join("formats"))? {
        paths.extend(shell.read_dir(kind)?);
    }
    let files = &paths;
    cmd!(shell, "{python}/python xtask/peer/formats.py {folder} {files...}").quiet().run()?;

    heading(&["File", "Beside Pillow"]);
    let mut same = 0;
    let mut differing = Vec::new();
    for (number, path) in paths.iter().enumerate() {
        let name = path.file_name().unwrap_or_default().display();
        match difference(path, &folder.join(format!("{number}.ppm"))) {
            Ok(Some(..=ROUNDING_LEVELS)) => same += 1,
            Ok(Some(levels)) => {
                println!("| {name} | Differs by {levels:.1} levels |");
                differing.extend((levels > UNDEFINED_LEVELS).then_some(path));
            }
            Ok(None) => println!("| {name} | Read, though Pillow refuses it |"),
            Err(error) => println!(
                "| {name} | Refused: {} |",
                error.to_string().replace(&*path.to_string_lossy(), "it")
            ),
        }
    }
    println!("| The other {same} | The same |");
    ensure!(differing.is_empty(), "these do not look as Pillow shows them: {differing:?}");
    Ok(())
}

/// The mean difference between our frame and the peer's, in levels. `None` if the peer has none.
fn difference(own: &Path, peer: &Path) -> Result<Option<f64>> {
    let picture = Picture::open(own)?;
    let Size { width, height } = picture.size();
    let scale = width.max(height).div_ceil(MAX_SIDE);
    let view =
        View::whole(Size::new((width / scale).max(MIN_SIDE), (height / scale).max(MIN_SIDE)), true);
    let frame = picture.frame(&view)?;
    let Ok(peer) = Picture::open(peer) else { return Ok(None) };
    ensure!(peer.size() == picture.size(), "it is {} and Pillow's {}", picture.size(), peer.size());
    let differences =
        frame.iter().zip(peer.frame(&view)?).map(|(own, peer)| f64::from(own.abs_diff(peer)));
    Ok(Some(differences.sum::<f64>() / frame.len() as f64))
}

/// Trains on twelve-megapixel mosaics, each of one class's pictures. Half of them are turned.
pub fn photographs(data: &Data) -> Result<()> {
    let shell = checkout::shell("")?;
    let scratch = tempfile::tempdir()?;
    let source = data.folder("eurosat", &["train"])?;
    let folder = scratch.path().join("pictures");
    let tiles = source.pictures.iter().map(|picture| Ok(image::open(&picture.source)?.into_rgb8()));
    let tiles: Vec<_> = tiles.collect::<Result<_>>()?;
    let of_class = Vec::from_iter(tiles.chunks(tiles.len() / source.labels.len()));
    (0..PHOTOGRAPHS).into_par_iter().try_for_each(|number| -> Result<()> {
        let class = number % source.labels.len();
        let tiles = of_class[class];
        let side = tiles[0].width();
        let mut photograph = RgbImage::new(4032, 3024);
        for (place, (x, y)) in
            (0..4032 / side).flat_map(|x| (0..=3024 / side).map(move |y| (x, y))).enumerate()
        {
            let tile = &tiles[(place * place + number * (place + 7)) / 11 % tiles.len()];
            imageops::replace(&mut photograph, tile, (x * side).into(), (y * side).into());
        }
        let mut jpeg = Vec::new();
        let mut encoder = JpegEncoder::new_with_quality(&mut jpeg, 90);
        if number % 20 < 10 {
            encoder.set_exif_metadata(QUARTER_TURN_EXIF.to_vec())?;
        }
        photograph.write_with_encoder(encoder)?;
        let class_folder = folder.join(&source.labels[class]);
        std::fs::create_dir_all(&class_folder)?;
        Ok(std::fs::write(class_folder.join(format!("{number}.jpg")), jpeg)?)
    })?;

    let pictures = Folder::open(&[&folder], "")?.pictures;
    let start = Instant::now();
    pictures.par_iter().try_for_each(|picture| image::open(&picture.source).map(drop))?;
    let decoding = start.elapsed().as_secs_f64();
    heading(&["Threads", "Decoding alone", "`covarium train`", "Most memory"]);
    let command = super::command()?;
    let model = scratch.path().join("model.cova");
    for threads in [rayon::current_num_threads(), 64] {
        let (seconds, bytes) = measure(
            cmd!(shell, "{command} train {folder} -o {model}")
                .env("RAYON_NUM_THREADS", threads.to_string()),
        )?;
        println!("| {threads} | {decoding:.1} s | {seconds:.1} s | {} MB |", bytes >> 20);
    }
    Ok(())
}

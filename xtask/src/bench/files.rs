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

/// Decoders may round differently by this many levels on average.
const SAME: f64 = 2.0;
/// Or by this many, where a format leaves some pixels undefined.
const ALIKE: f64 = 8.0;
const PHOTOGRAPHS: usize = 500;
/// EXIF that says to turn the picture a quarter, as a phone that is held upright does.
const TURNED: &[u8] = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";

pub fn formats(data: &Data) -> Result<()> {
    let (shell, scratch) = (crate::shell("")?, tempfile::tempdir()?);
    let (python, folder) = (crate::setup::python_tools("peers.txt")?, scratch.path());
    let mut paths = Vec::new();
    for kind in shell.read_dir(data.0.join("formats"))? {
        paths.extend(shell.read_dir(kind)?);
    }
    let files = &paths;
    cmd!(shell, "{python}/python xtask/peer/formats.py {folder} {files...}").quiet().run()?;

    heading(&["File", "Beside Pillow"]);
    let (mut same, mut differing) = (0, Vec::new());
    for (number, path) in paths.iter().enumerate() {
        let name = path.file_name().unwrap_or_default().display();
        match difference(path, &folder.join(format!("{number}.ppm"))) {
            Ok(Some(..=SAME)) => same += 1,
            Ok(Some(levels)) => {
                println!("| {name} | Differs by {levels:.1} levels |");
                differing.extend((levels > ALIKE).then_some(path));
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

/// The mean over the frames of both, in levels. `None` if the peer has no picture.
fn difference(own: &Path, peer: &Path) -> Result<Option<f64>> {
    let picture = Picture::open(own)?;
    let Size { width, height } = picture.size();
    let scale = width.max(height).div_ceil(MAX_SIDE);
    let view =
        View::whole(Size::new((width / scale).max(MIN_SIDE), (height / scale).max(MIN_SIDE)), true);
    let frame = picture.frame(&view)?;
    let Ok(peer) = Picture::open(peer) else { return Ok(None) };
    ensure!(peer.size() == picture.size(), "it is {} and Pillow's {}", picture.size(), peer.size());
    let gaps =
        frame.iter().zip(peer.frame(&view)?).map(|(own, peer)| f64::from(own.abs_diff(peer)));
    Ok(Some(gaps.sum::<f64>() / frame.len() as f64))
}

/// Twelve-megapixel mosaics of one class's pictures each. Every other one is turned.
pub fn photographs(data: &Data) -> Result<()> {
    let (shell, scratch) = (crate::shell("")?, tempfile::tempdir()?);
    let (source, folder) = (data.folder("eurosat", &["train"])?, scratch.path().join("pictures"));
    let tiles = source.pictures.iter().map(|picture| Ok(image::open(&picture.source)?.into_rgb8()));
    let tiles: Vec<_> = tiles.collect::<Result<_>>()?;
    let of_class = Vec::from_iter(tiles.chunks(tiles.len() / source.labels.len()));
    (0..PHOTOGRAPHS).into_par_iter().try_for_each(|number| -> Result<()> {
        let (class, mut photograph) = (number % source.labels.len(), RgbImage::new(4032, 3024));
        let (tiles, side) = (of_class[class], tiles[0].width());
        for (place, (x, y)) in
            (0..4032 / side).flat_map(|x| (0..=3024 / side).map(move |y| (x, y))).enumerate()
        {
            let tile = &tiles[(place * place + number * (place + 7)) / 11 % tiles.len()];
            imageops::replace(&mut photograph, tile, (x * side).into(), (y * side).into());
        }
        let (class, mut jpeg) = (folder.join(&source.labels[class]), Vec::new());
        let mut encoder = JpegEncoder::new_with_quality(&mut jpeg, 90);
        if number % 20 < 10 {
            encoder.set_exif_metadata(TURNED.to_vec())?;
        }
        photograph.write_with_encoder(encoder)?;
        std::fs::create_dir_all(&class)?;
        Ok(std::fs::write(class.join(format!("{number}.jpg")), jpeg)?)
    })?;

    let (pictures, start) = (Folder::open(&[&folder], "")?.pictures, Instant::now());
    pictures.par_iter().try_for_each(|picture| image::open(&picture.source).map(drop))?;
    let decoding = start.elapsed().as_secs_f64();
    heading(&["Threads", "Decoding alone", "`covarium train`", "Most memory"]);
    let (command, model) = (super::command()?, scratch.path().join("model.cova"));
    for threads in [rayon::current_num_threads(), 64] {
        let (seconds, bytes) = measure(
            cmd!(shell, "{command} train {folder} -o {model}")
                .env("RAYON_NUM_THREADS", threads.to_string()),
        )?;
        println!("| {threads} | {decoding:.1} s | {seconds:.1} s | {} MB |", bytes >> 20);
    }
    Ok(())
}

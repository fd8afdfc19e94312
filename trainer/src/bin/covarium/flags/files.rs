//! The flags that say how to read files that do not describe themselves.

use std::path::{Path, PathBuf};

use covarium::parse::parse_camera;
use covarium::{Decoding, Error, Folder, Progress};
use covarium_core::Camera;

use crate::failure::Failure;
use crate::terminal::TERMINAL;

#[derive(clap::Args)]
pub struct FileFlags {
    /// The files are this camera's raw dumps, such as rgb565be:320x240, and not pictures
    #[arg(long, value_name = "FORMAT:WxH", value_parser = parse_camera)]
    raw: Option<Camera>,
    /// A dump holds several frames, even if its length also fits one frame of another format
    #[arg(long, requires = "raw", hide_short_help = true)]
    multi_frame: bool,
    /// The bits that 16-bit files use, such as 10 or 12
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(8..=16))]
    bits: Option<u8>,
}

impl FileFlags {
    pub fn decoding(&self) -> Result<Decoding, Failure> {
        let raw = match (self.raw, self.bits) {
            (Some(camera), Some(bits)) => Some(with_bits(camera, bits)?),
            (raw, _) => raw,
        };
        Ok(Decoding { raw, is_multi_frame: self.multi_frame, bits: self.bits })
    }

    /// Lists one part of a data set and any pictures that should be unknown, and prints the notes
    /// about them.
    pub fn open(
        &self,
        dirs: &[PathBuf],
        unknown: Option<&Path>,
        part: &str,
    ) -> Result<Folder, Failure> {
        let mut folder = Folder::open_as(dirs, part, self.decoding()?)?;
        unknown.into_iter().try_for_each(|unknown| folder.add_unknown(unknown, part))?;
        folder.notes.iter().for_each(|note| TERMINAL.note(note.clone()));
        Ok(folder)
    }
}

/// With `--raw`, `--bits N` is another way to write the camera's `bits=N`.
fn with_bits(camera: Camera, bits: u8) -> Result<Camera, Failure> {
    let narrowed = camera.with_bits(bits);
    let format = camera.format();
    if narrowed.format().raw_bits() != Some(bits) {
        let format = format.name();
        return Err(Failure::usage(format!(
            "--bits is for 16-bit files, and {format} has no 16-bit levels"
        )));
    }
    if let Some(own) = format.raw_bits().filter(|&own| own != 16 && own != bits) {
        return Err(Failure::usage(format!("--bits {bits} contradicts bits={own}")));
    }
    narrowed.check().map_err(Error::from)?;
    Ok(narrowed)
}

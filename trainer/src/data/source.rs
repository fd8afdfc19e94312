//! Where a frame comes from: a picture's file, or its place in a dump.

use std::fmt;
use std::path::{Path, PathBuf};

use covarium_core::{Camera, Size, View};

use super::dump::{self, StoredFrame};
use super::framing::{upright_frame, upright_size};
use super::picture::Picture;
use crate::base::error::Error;

/// What must be known to read files that do not describe themselves. The default reads ordinary
/// pictures.
#[derive(Clone, Copy, Debug, Default)]
pub struct Decoding {
    /// If set, the files are this camera's dumps, and not pictures.
    pub raw: Option<Camera>,
    /// Whether to read a dump as several of this camera's frames when its length also fits one
    /// frame of another format.
    pub is_multi_frame: bool,
    /// The bits that 16-bit pictures use, from 8 to 16, at the low end of each value.
    pub bits: Option<u8>,
}

impl Decoding {
    /// The frames in a file: one for a picture, and one or more for a dump.
    pub fn sources(&self, path: &Path) -> Result<Vec<Source>, Error> {
        let source = |content| Source { path: path.to_owned(), content };
        let Some(camera) = self.raw else {
            return Ok(vec![source(Content::Picture { bits: self.bits })]);
        };
        let stored = dump::find_frames(path, &camera, self.is_multi_frame)?;
        let has_several = stored.len() > 1;
        let frames = (1..).zip(stored).map(|(number, stored)| {
            source(Content::Dump { camera, stored, number: has_several.then_some(number) })
        });
        Ok(frames.collect())
    }
}

/// One frame on disk. It is displayed as its path, with `#2` for the second frame of a dump.
#[derive(Clone, Debug)]
pub struct Source {
    path: PathBuf,
    content: Content,
}

#[derive(Clone, Debug)]
enum Content {
    Picture { bits: Option<u8> },
    Dump { camera: Camera, stored: StoredFrame, number: Option<usize> },
}

impl Source {
    /// An ordinary picture.
    pub fn picture(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), content: Content::Picture { bits: None } }
    }

    /// The file that holds the frame.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The frame's number, from 1, if the file holds several frames.
    pub fn number(&self) -> Option<usize> {
        match self.content {
            Content::Picture { .. } => None,
            Content::Dump { number, .. } => number,
        }
    }

    /// What follows the file's name in the frame's name.
    pub fn suffix(&self) -> String {
        self.number().map(|number| format!("#{number}")).unwrap_or_default()
    }

    /// The size of the picture or the camera's window, once it is upright.
    pub fn size(&self) -> Result<Size, Error> {
        match &self.content {
            Content::Picture { .. } => Ok(Picture::open(&self.path)?.size()),
            Content::Dump { camera, .. } => Ok(upright_size(camera)),
        }
    }

    /// The upright frame that a model with this view sees.
    pub fn frame(&self, view: &View) -> Result<Vec<u8>, Error> {
        self.read(view).map(|read| read.pixels)
    }

    /// Like [`frame`](Self::frame), but also tells where the pixels came from.
    pub(crate) fn read(&self, view: &View) -> Result<ReadFrame, Error> {
        match &self.content {
            Content::Picture { bits } => {
                let picture = Picture::open(&self.path)?.with_bits(*bits);
                let is_enlarged = !picture.size().covers(view.size);
                Ok(ReadFrame { pixels: picture.frame(view)?, is_enlarged, dump: None })
            }
            Content::Dump { camera, stored, .. } => {
                let bytes = stored.read(&self.path)?;
                let pixels = upright_frame(view, camera, &bytes)?;
                Ok(ReadFrame { pixels, is_enlarged: false, dump: Some((*camera, bytes)) })
            }
        }
    }

    /// Copies the frame, as it is stored, into a file of its own.
    pub(crate) fn copy_to(&self, destination: &Path) -> Result<(), Error> {
        let copied = match &self.content {
            Content::Dump { stored, number: Some(_), .. } => {
                std::fs::write(destination, stored.read(&self.path)?)
            }
            _ => std::fs::copy(&self.path, destination).map(drop),
        };
        copied.map_err(|cause| Error::Copy { path: self.path.clone(), cause })
    }
}

/// A frame as a model sees it.
pub(crate) struct ReadFrame {
    pub pixels: Vec<u8>,
    /// Whether the picture is smaller than the view.
    pub is_enlarged: bool,
    /// For a dump, the camera and the bytes that it delivered.
    pub dump: Option<(Camera, Vec<u8>)>,
}

impl AsRef<Path> for Source {
    fn as_ref(&self) -> &Path {
        &self.path
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.path.display(), self.suffix())
    }
}

//! What a page takes from the pictures themselves: their names and thumbnails.

use std::path::Path;

use covarium_core::limits::MIN_SIDE;
use covarium_core::{Size, View};
use rayon::prelude::*;

use super::{FrameOf, Subject};
use crate::base::error::Error;
use crate::data::framing::image_of;
use crate::data::source::Source;
use crate::present::drawing::data_url;

/// The longest side that a thumbnail may have, in pixels.
const MAX_THUMBNAIL_SIDE: u32 = 128;

pub struct Pictures<'a> {
    subject: &'a Subject<'a>,
    frame: &'a FrameOf<'a>,
    /// The folder that holds all the pictures. Names leave it out, as a page may be shared.
    root: &'a Path,
}

impl<'a> Pictures<'a> {
    pub fn new(subject: &'a Subject<'a>, frame: &'a FrameOf<'a>) -> Self {
        let paths = || subject.folder.pictures.iter().map(|picture| picture.source.path());
        let mut ancestors = paths().take(1).flat_map(|first| first.ancestors().skip(1));
        let root = ancestors.find(|root| paths().all(|path| path.starts_with(root)));
        Self { subject, frame, root: root.unwrap_or(Path::new("")) }
    }

    fn source(&self, picture: usize) -> &Source {
        &self.subject.folder.pictures[picture].source
    }

    pub fn name(&self, picture: usize) -> String {
        let source = self.source(picture);
        let path = source.path();
        format!("{}{}", path.strip_prefix(self.root).unwrap_or(path).display(), source.suffix())
    }

    /// The frames that the model sees, as URLs. Large ones are shrunk.
    pub fn thumbnails(&self, pictures: &[usize]) -> Result<Vec<String>, Error> {
        let size = self.subject.model.header().view.size;
        let thumbnail = |&picture: &usize| {
            let image = image_of((self.frame)(picture)?, size);
            let is_large = image.width().max(image.height()) > MAX_THUMBNAIL_SIDE;
            Ok(data_url(&if is_large {
                image.thumbnail(MAX_THUMBNAIL_SIDE, MAX_THUMBNAIL_SIDE)
            } else {
                image
            }))
        };
        pictures.par_iter().map(thumbnail).collect()
    }

    /// A picture's own size, and the URLs of two images: the whole picture shrunk, and its frame.
    pub fn before_and_after(&self, picture: usize) -> Result<(Size, [String; 2]), Error> {
        let source = self.source(picture);
        let size = source.size()?;
        let scale =
            (2.0 * MAX_THUMBNAIL_SIDE as f32 / f32::from(size.width.max(size.height))).min(1.0);
        let side = |side: u16| ((f32::from(side) * scale) as u16).max(MIN_SIDE);
        let small = Size::new(side(size.width), side(size.height));
        let colour =
            self.subject.folder.decoding.raw.is_none_or(|camera| camera.format().has_colour());
        let images = [
            image_of(source.frame(&View::whole(small, colour))?, small),
            image_of((self.frame)(picture)?, self.subject.model.header().view.size),
        ];
        Ok((size, images.map(|image| data_url(&image))))
    }
}

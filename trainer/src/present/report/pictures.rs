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

/// The longer side of a thumbnail at most, in pixels.
const THUMBNAIL: u32 = 128;

pub struct Pictures<'a> {
    subject: &'a Subject<'a>,
    frame: &'a FrameOf<'a>,
    /// What all paths start with. A page may be passed on, so it leaves that out.
    root: &'a Path,
}

impl<'a> Pictures<'a> {
    pub fn new(subject: &'a Subject<'a>, frame: &'a FrameOf<'a>) -> Self {
        let paths = || subject.folder.pictures.iter().map(|picture| picture.source.path());
        let mut above = paths().take(1).flat_map(|first| first.ancestors().skip(1));
        let root = above.find(|root| paths().all(|path| path.starts_with(root)));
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
            let is_large = image.width().max(image.height()) > THUMBNAIL;
            Ok(data_url(&if is_large { image.thumbnail(THUMBNAIL, THUMBNAIL) } else { image }))
        };
        pictures.par_iter().map(thumbnail).collect()
    }

    /// A picture's own size, the whole of it in small, and the model's frame of it.
    pub fn before_and_after(&self, picture: usize) -> Result<(Size, [String; 2]), Error> {
        let source = self.source(picture);
        let size = source.size()?;
        let scale = (2.0 * THUMBNAIL as f32 / f32::from(size.width.max(size.height))).min(1.0);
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

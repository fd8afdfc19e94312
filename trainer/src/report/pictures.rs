//! What a page takes from the pictures themselves: their names, thumbnails and descriptors.

use std::path::Path;

use covarium_cluster::squared_distances;
use covarium_core::limits::MIN_SIDE;
use covarium_core::{Size, View};
use rayon::prelude::*;

use super::Subject;
use super::layout::lay_out;
use crate::Error;
use crate::dataset::image_of;
use crate::drawing::data_url;
use crate::fit::whitener::Whitener;
use crate::stages::Observations;

/// The longer side of a thumbnail at most, in pixels.
const THUMBNAIL: u32 = 128;
/// The most dots on the map, and the most values in their descriptors.
const MOST_DOTS: usize = 600;
const MOST_DOT_VALUES: usize = 4_000_000;

/// Gives a picture's frame.
pub type FrameOf<'a> = dyn Fn(usize) -> Result<Vec<u8>, Error> + Sync + 'a;

pub struct Pictures<'a> {
    subject: &'a Subject<'a>,
    frame: &'a FrameOf<'a>,
    /// What all paths start with. A page may be passed on, so it leaves that out.
    root: &'a Path,
    /// Some of the pictures, and their places on the map.
    pub dots: Vec<(usize, [f32; 2])>,
}

impl<'a> Pictures<'a> {
    pub fn new(subject: &'a Subject<'a>, frame: &'a FrameOf<'a>) -> Result<Self, Error> {
        let paths = || subject.folder.pictures.iter().map(|(path, _)| path);
        let mut above = paths().take(1).flat_map(|first| first.ancestors().skip(1));
        let root = above.find(|root| paths().all(|path| path.starts_with(root)));
        Ok(Self {
            subject,
            frame,
            root: root.unwrap_or(Path::new("")),
            dots: dots(subject, frame)?,
        })
    }

    fn path(&self, picture: usize) -> &Path {
        &self.subject.folder.pictures[picture].0
    }

    pub fn name(&self, picture: usize) -> String {
        let path = self.path(picture);
        path.strip_prefix(self.root).unwrap_or(path).display().to_string()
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
        let (folder, path) = (self.subject.folder, self.path(picture));
        let size = folder.measure(path)?;
        let scale = (2.0 * THUMBNAIL as f32 / f32::from(size.width.max(size.height))).min(1.0);
        let side = |side: u16| ((f32::from(side) * scale) as u16).max(MIN_SIDE);
        let small = Size::new(side(size.width), side(size.height));
        let colour = folder.raw.is_none_or(|camera| camera.format().has_colour());
        let images = [
            image_of(folder.frame(path, &View::whole(small, colour))?, small),
            image_of((self.frame)(picture)?, self.subject.model.header().view.size),
        ];
        Ok((size, images.map(|image| data_url(&image))))
    }
}

/// The map is of the descriptors before any classifier, so the labels have no say in it.
fn dots(subject: &Subject, frame: &FrameOf) -> Result<Vec<(usize, [f32; 2])>, Error> {
    let (header, descriptor) = (subject.model.header(), subject.model.body().descriptor);
    let most = MOST_DOTS.min(MOST_DOT_VALUES / header.descriptor.order().pow(2));
    let mut of_class = vec![Vec::new(); subject.folder.labels.len()];
    for (picture, (_, class)) in subject.folder.pictures.iter().enumerate() {
        of_class[*class].push(picture);
    }
    let quota = (most / of_class.len()).max(1);
    let spread = |members: &Vec<usize>| {
        let count = quota.min(members.len());
        Vec::from_iter((0..count).map(|place| members[place * members.len() / count]))
    };
    let chosen = Vec::from_iter(of_class.iter().flat_map(spread));

    // With a grid, the sum over its cells.
    let describe = |&picture: &usize| {
        let observations = Observations::new(&header.view, &frame(picture)?);
        (1..header.view.cells.area()).try_fold(
            observations.describe(descriptor, 0)?,
            |sum, cell| {
                let matrix = observations.describe(descriptor, cell)?;
                Ok(sum.iter().zip(matrix).map(|(sum, entry)| sum + entry).collect())
            },
        )
    };
    let matrices: Vec<_> = chosen.par_iter().map(describe).collect::<Result<_, Error>>()?;
    let points = Whitener::fit(&matrices)?.points(&matrices)?;
    Ok(chosen
        .into_iter()
        .zip(lay_out(&squared_distances(points.matrix(), points.matrix())))
        .collect())
}

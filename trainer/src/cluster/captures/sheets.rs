//! A contact sheet for each group.

use std::fs;
use std::path::{Path, PathBuf};

use covarium_cluster::Points;
use image::imageops::{self, FilterType};
use rayon::prelude::*;

use super::{Captures, members};
use crate::base::error::Error;
use crate::base::subsample::spread;
use crate::data::framing::image_of;
use crate::data::source::Source;
use crate::io::sheet_file::is_sheet;
use crate::present::sheet::{Section, Sheet, Tile};

const COLUMNS: usize = 10;
const TILE_SIDE: u32 = 112;
/// A group that is too large to show whole gets this many tiles, spread evenly over it.
const SAMPLED_TILES: usize = 4 * COLUMNS;
/// Such a group also gets a section of this many tiles for its least typical pictures.
const OUTLIER_TILES: usize = COLUMNS;
const MAX_CAPTION_CHARACTERS: usize = 16;

impl Captures {
    /// Writes `group-N.png` into `folder`, and removes the sheets left there for groups that
    /// `groups` lacks.
    pub fn write_sheets(&self, groups: &[u32], folder: &Path) -> Result<Vec<PathBuf>, Error> {
        fs::create_dir_all(folder).map_err(Error::io(folder))?;
        let write = |(name, members): (String, Vec<usize>)| {
            let path = folder.join(format!("{name}.png"));
            self.sheet(&name, members).write(&path).map(|()| path)
        };
        let written: Vec<_> =
            members(groups).into_par_iter().map(write).collect::<Result<_, _>>()?;
        for entry in fs::read_dir(folder).map_err(Error::io(folder))?.flatten() {
            let path = entry.path();
            let is_named_as_sheet = entry.file_name().to_str().and_then(group_number).is_some();
            if is_named_as_sheet && !written.contains(&path) && is_sheet(&path) {
                fs::remove_file(&path).map_err(Error::io(&path))?;
            }
        }
        Ok(written)
    }

    fn sheet(&self, name: &str, members: Vec<usize>) -> Sheet {
        let ranked = self.most_typical_first(members);
        let heading = format!("{name}: {} pictures, from the most typical on", ranked.len());
        if ranked.len() <= SAMPLED_TILES + OUTLIER_TILES {
            return Sheet::new(&[self.section(heading, ranked)], COLUMNS);
        }
        let (typical, outliers) = ranked.split_at(ranked.len() - OUTLIER_TILES);
        let sampled = spread(typical.len(), SAMPLED_TILES).map(|rank| typical[rank]);
        let sections = [
            self.section(heading, sampled),
            self.section("The least typical".into(), outliers.iter().copied()),
        ];
        Sheet::new(&sections, COLUMNS)
    }

    /// Sorts a group's pictures by their distance from its mean.
    fn most_typical_first(&self, members: Vec<usize>) -> Vec<usize> {
        let rows = Vec::from_iter(members.iter().map(|&index| self.point_of[index]));
        let mut points = Points::gather(&self.points, &rows);
        let distances = points.recentre(&points.mean());
        let mut ranked = Vec::from_iter(distances.into_iter().zip(members));
        ranked.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        ranked.into_iter().map(|(_, index)| index).collect()
    }

    fn section(&self, heading: String, pictures: impl IntoIterator<Item = usize>) -> Section {
        Section { heading, tiles: pictures.into_iter().map(|index| self.tile(index)).collect() }
    }

    fn tile(&self, index: usize) -> Tile {
        let image = image_of(self.set.examples[index].frame.to_vec(), self.set.size).into_rgb8();
        let scaled = |side: u32| (side * TILE_SIDE / image.width().max(image.height())).max(1);
        let [width, height] = [image.width(), image.height()].map(scaled);
        Tile {
            image: imageops::resize(&image, width, height, FilterType::Triangle),
            caption: caption(&self.sources[index]),
        }
    }
}

/// The N of a file named `group-N.png`.
fn group_number(file_name: &str) -> Option<u32> {
    file_name.strip_prefix("group-")?.strip_suffix(".png")?.parse().ok()
}

/// The end of a frame's name, as that is where the names in a capture differ.
fn caption(source: &Source) -> String {
    let stem = source.path().file_stem().unwrap_or_default().display();
    let name = format!("{stem}{}", source.suffix()).replace(char::is_control, " ");
    let surplus = name.chars().count().saturating_sub(MAX_CAPTION_CHARACTERS);
    name.chars().skip(surplus).collect()
}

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
use crate::io::sheet_file::is_sheet;
use crate::present::sheet::{Sheet, Tile};

const COLUMNS: usize = 10;
const TILE_SIDE: u32 = 112;
/// The most tiles that are spread over a group, and those of its least typical pictures.
const SPREAD: usize = 4 * COLUMNS;
const ODDEST: usize = COLUMNS;

impl Captures {
    /// Writes `group-N.png` into `folder`, and removes the sheets of groups that there no longer
    /// are.
    pub fn write_sheets(&self, groups: &[u32], folder: &Path) -> Result<Vec<PathBuf>, Error> {
        fs::create_dir_all(folder).map_err(Error::io(folder))?;
        let write = |(name, members): (String, Vec<usize>)| {
            let path = folder.join(format!("{name}.png"));
            self.sheet(&name, members).write(&path).map(|()| path)
        };
        let written: Vec<_> =
            members(groups).into_par_iter().map(write).collect::<Result<_, _>>()?;
        for entry in fs::read_dir(folder).map_err(Error::io(folder))?.flatten() {
            let (path, name) = (entry.path(), entry.file_name());
            let number = name.to_str().and_then(|name| {
                name.strip_prefix("group-")?.strip_suffix(".png")?.parse::<u32>().ok()
            });
            if number.is_some() && !written.contains(&path) && is_sheet(&path) {
                fs::remove_file(&path).map_err(Error::io(&path))?;
            }
        }
        Ok(written)
    }

    fn sheet(&self, name: &str, members: Vec<usize>) -> Sheet {
        let mut points = Points::gather(
            &self.points,
            &Vec::from_iter(members.iter().map(|&index| self.point_of[index])),
        );
        let mut ranked = Vec::from_iter(points.recentre(&points.mean()).into_iter().zip(members));
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));

        let (usual, oddest) = ranked.split_at(if ranked.len() > SPREAD + ODDEST {
            ranked.len() - ODDEST
        } else {
            ranked.len()
        });
        let shown = if oddest.is_empty() { usual.len() } else { SPREAD };
        let tiles = spread(usual.len(), shown).map(|rank| self.tile(usual[rank].1));
        let mut sections = vec![(
            format!("{name}: {} pictures, from the most typical on", ranked.len()),
            tiles.collect(),
        )];
        if !oddest.is_empty() {
            sections.push((
                "The least typical".into(),
                oddest.iter().map(|&(_, index)| self.tile(index)).collect(),
            ));
        }
        Sheet::new(&sections, COLUMNS)
    }

    fn tile(&self, index: usize) -> Tile {
        let image = image_of(self.set.examples[index].frame.to_vec(), self.set.size).into_rgb8();
        let scaled = |side: u32| (side * TILE_SIDE / image.width().max(image.height())).max(1);
        let source = &self.sources[index];
        // Names of captures differ at their ends.
        let name = Vec::from_iter(
            format!(
                "{}{}",
                source.path().file_stem().unwrap_or_default().display(),
                source.suffix()
            )
            .replace(char::is_control, " ")
            .chars(),
        );
        Tile {
            image: imageops::resize(
                &image,
                scaled(image.width()),
                scaled(image.height()),
                FilterType::Triangle,
            ),
            caption: name[name.len().saturating_sub(16)..].iter().collect(),
        }
    }
}

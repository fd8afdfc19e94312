//! A fitted clustering, which assigns new points and can be saved.

use rayon::prelude::*;

use crate::kmeans::Centres;
use crate::map::Map;
use crate::rows::{check, map_blocks};
use crate::{Error, Rows, scaling};

/// Saved bytes are this, a CRC-32 of the rest, a 16-bit version, and the fields in postcard's form.
const MAGIC: &[u8; 4] = b"COVC";
const VERSION: u16 = 1;
const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

/// The rule by which points go to clusters.
///
/// It holds centres, and any sampled points or frequencies. Only exact kernel k-means, exact
/// spectral clustering and the two methods on a neighbour graph, which have no explicit centres,
/// keep the points. So does the default, up to 3,000 of them, where it finds groups that are not
/// round.
#[derive(Clone, Debug)]
pub struct Clustering {
    /// The columns' names, for the caller to set and to compare with those of new points.
    pub columns: Vec<String>,
    pub(crate) scaling: Vec<(f32, f32)>,
    pub(crate) map: Map,
    pub(crate) centres: Centres,
    /// The cluster of each centre.
    pub(crate) groups: Vec<u32>,
}

impl Clustering {
    pub(crate) fn new(map: Map, centres: Centres, groups: Vec<u32>) -> Self {
        Self { columns: Vec::new(), scaling: Vec::new(), map, centres, groups }
    }

    /// The number of clusters.
    pub fn count(&self) -> usize {
        self.groups.iter().max().map_or(0, |&last| last as usize + 1)
    }

    /// The cluster of each point.
    pub fn assign(&self, points: &dyn Rows) -> Result<Vec<u32>, Error> {
        let (fitted, given) = (self.map.widths().0, points.width());
        if fitted != given {
            return Err(Error::Width { fitted, given });
        }
        check(
            points,
            matches!(&self.map, Map::Kernel { landmarks, .. } if landmarks.is_for_histograms()),
        )?;
        Ok(scaling::with(&self.scaling, points, |points| self.nearest(points)))
    }

    fn nearest(&self, points: &dyn Rows) -> Vec<u32> {
        let blocks = map_blocks(points, |_, block| {
            let mut found = Default::default();
            self.centres.find(&mut self.map.apply(block), &mut found);
            found.labels
        });
        blocks
            .flat_map_iter(|labels| labels.into_iter().map(|centre| self.groups[centre as usize]))
            .collect()
    }

    /// The bytes to save.
    pub fn to_bytes(&self) -> Vec<u8> {
        let fields = (&self.columns, &self.scaling, &self.map, &self.centres, &self.groups);
        let checked = postcard::to_extend(&fields, VERSION.to_le_bytes().to_vec())
            .expect("a vector has room");
        [MAGIC, &CRC.checksum(&checked).to_le_bytes(), &checked[..]].concat()
    }

    /// Whether bytes start as saved ones do.
    pub fn is_saved(start: &[u8]) -> bool {
        start.starts_with(MAGIC)
    }

    /// Checks and reads saved bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (checksum, checked) =
            bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk).ok_or(Error::Damaged)?;
        let whole = checked
            .split_first_chunk()
            .filter(|_| CRC.checksum(checked).to_le_bytes() == *checksum);
        let (&version, body) = whole.ok_or(Error::Damaged)?;
        if u16::from_le_bytes(version) > VERSION {
            return Err(Error::NewerVersion);
        }
        let (1.., Ok(((columns, scaling, map, centres, groups), []))) =
            (u16::from_le_bytes(version), postcard::take_from_bytes(body))
        else {
            return Err(Error::Damaged);
        };
        Some(Self { columns, scaling, map, centres, groups })
            .filter(Self::is_consistent)
            .ok_or(Error::Damaged)
    }

    fn is_consistent(&self) -> bool {
        self.map.is_consistent()
            && [0, self.map.widths().0].contains(&self.scaling.len())
            && self.centres.is_consistent()
            && self.map.widths().1 == self.centres.origin.len()
            && self.groups.len() == self.centres.offsets.len()
            && self.count() <= self.groups.len()
    }
}

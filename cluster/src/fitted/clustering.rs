//! A fitted clustering, which assigns new points.

use rayon::prelude::*;

use crate::base::error::Error;
use crate::base::labels::cluster_count;
use crate::kmeans::centres::{Centres, Nearest};
use crate::map::feature_map::Map;
use crate::points::blocks::map_blocks;
use crate::points::check::check_points;
use crate::points::rows::Rows;
use crate::points::scaling::Scaling;

/// The rule that assigns points to clusters. `fit` makes one.
///
/// It holds the centres, and any landmarks or frequencies. Methods that have no explicit centres
/// keep the points themselves: exact kernel k-means, exact spectral clustering, kernel learning and
/// diffusion. The default method keeps up to 3,000 points when it finds clusters that k-means
/// misses.
///
/// ```
/// use covarium_cluster::{Options, Points, fit};
///
/// let points = Points::new(vec![0.0, 1.0, 2.0, 10.0, 11.0], 1);
/// let clustering = fit(&points, 2, &Options::default())?.clustering;
/// assert_eq!(clustering.assign(&Points::new(vec![9.0, -3.0], 1))?, [1, 0]);
/// # Ok::<(), covarium_cluster::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Clustering {
    /// The names of the columns. The caller may set them, to compare with those of new points.
    pub columns: Vec<String>,
    pub(crate) scaling: Scaling,
    pub(super) map: Map,
    pub(super) centres: Centres,
    /// The cluster of each centre. Several centres may share one.
    pub(super) centre_labels: Vec<u32>,
}

impl Clustering {
    pub(crate) fn new(map: Map, centres: Centres, centre_labels: Vec<u32>) -> Self {
        Self { columns: Vec::new(), scaling: Scaling::default(), map, centres, centre_labels }
    }

    /// The number of clusters.
    pub fn count(&self) -> usize {
        cluster_count(&self.centre_labels)
    }

    /// The cluster of each point.
    pub fn assign(&self, points: &dyn Rows) -> Result<Vec<u32>, Error> {
        if points.width() != self.map.input_width() {
            return Err(Error::Width { fitted: self.map.input_width(), given: points.width() });
        }
        check_points(points, self.map.is_for_histograms())?;
        Ok(self.scaling.with_scaled(points, |points| self.assign_scaled(points)))
    }

    /// Returns what the clustering subtracts from each column, and leaves that step to the caller,
    /// who can take it before rounding to `f32`. The list is empty if nothing is subtracted.
    /// [`fit_from_origin`](crate::methods::fit::fit_from_origin) has an example.
    pub fn take_origin(&mut self) -> Vec<f32> {
        self.scaling.take_shifts()
    }

    fn assign_scaled(&self, points: &dyn Rows) -> Vec<u32> {
        let blocks = map_blocks(points, |_, block| {
            let mut nearest = Nearest::default();
            self.centres.find_nearest(&mut self.map.apply(block), &mut nearest);
            nearest.labels
        });
        blocks.flatten_iter().map(|centre| self.centre_labels[centre as usize]).collect()
    }
}

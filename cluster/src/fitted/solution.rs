//! What a method finds, and how its clusters get their final numbers.

use std::cmp::Reverse;

use super::clustering::Clustering;
use crate::base::error::Error;
use crate::base::labels::{cluster_sizes, first_rows};
use crate::kmeans::centres::Centres;
use crate::kmeans::lloyd::KMeans;
use crate::map::feature_map::Map;
use crate::options::method::Method;
use crate::points::dense::Points;
use crate::points::rows::Rows;
use crate::points::statistics::medians;

/// The result of `fit`.
#[derive(Clone, Debug)]
pub struct Fit {
    /// The cluster of each point. Clusters are numbered from the largest down. None is empty, so
    /// there are fewer than were asked for if there are too few distinct points.
    pub labels: Vec<u32>,
    /// The rule that assigns new points to these clusters.
    pub clustering: Clustering,
    /// The method that was used. If the default method used the neighbour graph, this is
    /// [`Method::Spectral`].
    pub method: Method,
    /// The bandwidth of the method's kernel, if it has one.
    pub sigma: Option<f64>,
    /// The value that the method minimised. For every method but kernel learning, it is the sum of
    /// the points' squared distances from their clusters' means, in the method's feature space.
    pub objective: f64,
    /// The number of rounds that the best start took.
    pub rounds: usize,
}

/// What a method finds. Its clusters are in any order, and some may be empty.
pub struct Solution {
    pub clustering: Clustering,
    pub labels: Vec<u32>,
    pub objective: f64,
    pub rounds: usize,
}

impl Solution {
    /// The solution of k-means on the features that `map` gives.
    pub fn from_kmeans(KMeans { centres, labels, objective, rounds }: KMeans, map: Map) -> Self {
        let centre_labels = Vec::from_iter(0..centres.count() as u32);
        let clustering = Clustering::new(map, as_centres(centres), centre_labels);
        Self { clustering, labels, objective, rounds }
    }

    /// The solution of a method that labels only the points that it is given. Each of those becomes
    /// a centre, so a new point gets the label of its nearest neighbour.
    pub fn by_nearest_neighbour(
        points: Points,
        labels: Vec<u32>,
        objective: f64,
        rounds: usize,
    ) -> Self {
        let map = Map::Identity { width: points.width };
        let clustering = Clustering::new(map, as_centres(points), labels.clone());
        Self { clustering, labels, objective, rounds }
    }

    /// Labels all the points, if the solution was found on a subset of them.
    pub fn extended_to(mut self, points: &dyn Rows) -> Result<Self, Error> {
        if self.labels.len() < points.count() {
            self.labels = self.clustering.assign(points)?;
        }
        Ok(self)
    }

    /// Gives the clusters their final numbers, and disables the centres of empty clusters.
    pub fn into_fit(self, method: Method, sigma: Option<f64>) -> Fit {
        let Self { mut clustering, mut labels, objective, rounds } = self;
        let numbers = numbers_by_size(&labels, clustering.centres.count());
        labels.iter_mut().for_each(|label| *label = numbers[*label as usize].unwrap_or(0));
        for (centre, label) in clustering.centre_labels.iter_mut().enumerate() {
            let number = numbers[*label as usize];
            if number.is_none() {
                clustering.centres.disable(centre);
            }
            *label = number.unwrap_or(0);
        }
        Fit { labels, clustering, method, sigma, objective, rounds }
    }
}

fn as_centres(positions: Points) -> Centres {
    let origin = medians(&positions);
    Centres::new(positions, origin)
}

/// A new number for each of `k` clusters that is not empty: from the largest down, and among
/// clusters of one size, in the order of their first points.
fn numbers_by_size(labels: &[u32], k: usize) -> Vec<Option<u32>> {
    let sizes = cluster_sizes(labels, k);
    let first_rows = first_rows(labels, k);
    let mut order = Vec::from_iter((0..k).filter(|&cluster| sizes[cluster] > 0));
    order.sort_by_key(|&cluster| (Reverse(sizes[cluster]), first_rows[cluster]));
    let mut numbers = vec![None; k];
    (0..).zip(order).for_each(|(number, cluster)| numbers[cluster] = Some(number));
    numbers
}

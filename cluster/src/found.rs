//! From what any method finds to numbered clusters.

use crate::kmeans::{Centres, KMeans};
use crate::map::Map;
use crate::{Clustering, Error, Fit, Method, Points, Rows, rows};

/// What a method finds.
pub(crate) struct Found {
    pub map: Map,
    pub centres: Centres,
    /// The label of each centre, unless that is its own number.
    pub groups: Option<Vec<u32>>,
    pub labels: Vec<u32>,
    pub objective: f64,
    pub rounds: usize,
}

pub(crate) fn sizes(labels: &[u32], k: usize) -> Vec<usize> {
    let mut sizes = vec![0; k];
    labels.iter().for_each(|&label| sizes[label as usize] += 1);
    sizes
}

impl Found {
    pub fn new(KMeans { centres, labels, objective, rounds }: KMeans, map: Map) -> Self {
        let origin = rows::middle(&centres);
        Self {
            map,
            centres: Centres::new(centres, origin),
            groups: None,
            labels,
            objective,
            rounds,
        }
    }

    /// For a method that labels only the points that it is given: a new one goes with its nearest.
    pub fn by_neighbour(points: Points, labels: Vec<u32>, objective: f64, rounds: usize) -> Self {
        let (map, origin) = (Map::Identity { width: points.width }, rows::middle(&points));
        Self {
            map,
            centres: Centres::new(points, origin),
            groups: Some(labels.clone()),
            labels,
            objective,
            rounds,
        }
    }

    /// Labels all the points, where this was found on a sample of them.
    pub fn extended_to(mut self, points: &dyn Rows) -> Result<Self, Error> {
        if self.labels.len() < points.count() {
            let groups = self
                .groups
                .clone()
                .unwrap_or_else(|| Vec::from_iter(0..self.centres.offsets.len() as u32));
            self.labels =
                Clustering::new(self.map.clone(), self.centres.clone(), groups).assign(points)?;
        }
        Ok(self)
    }

    /// Numbers the clusters by size, and then by their first points.
    pub fn numbered(self, method: Method, sigma: Option<f64>) -> Fit {
        let Self { map, mut centres, groups, mut labels, objective, rounds } = self;
        let count = centres.offsets.len();
        let (sizes, mut firsts) = (sizes(&labels, count), vec![0; count]);
        labels.iter().enumerate().rev().for_each(|(row, &label)| firsts[label as usize] = row);
        let mut order = Vec::from_iter((0..count).filter(|&label| sizes[label] > 0));
        order.sort_by_key(|&label| (std::cmp::Reverse(sizes[label]), firsts[label]));
        let mut numbers = vec![None; count];
        (0..).zip(order).for_each(|(number, label)| numbers[label] = Some(number));

        labels.iter_mut().for_each(|label| *label = numbers[*label as usize].unwrap_or(0));
        let groups = groups.unwrap_or_else(|| Vec::from_iter(0..count as u32));
        let groups = groups.iter().zip(&mut centres.offsets).map(|(&label, offset)| {
            numbers[label as usize].unwrap_or_else(|| {
                *offset = f32::INFINITY;
                0
            })
        });
        let groups = groups.collect();
        Fit {
            labels,
            clustering: Clustering::new(map, centres, groups),
            method,
            sigma,
            objective,
            rounds,
        }
    }
}

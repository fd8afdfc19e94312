//! Matrix logarithms as points, and the typical points of each class.

use covarium_cluster::{Clustering, kmeans, squared_distances};
use faer::{Mat, MatRef};
use rayon::prelude::*;

use crate::Error;

/// Vectors of one length, one after another.
#[derive(Clone, Debug)]
pub struct Points {
    pub values: Vec<f32>,
    pub width: usize,
}

impl Points {
    pub fn matrix(&self) -> MatRef<'_, f32> {
        MatRef::from_row_major_slice(&self.values, self.values.len() / self.width, self.width)
    }

    pub fn row(&self, index: usize) -> &[f32] {
        &self.values[index * self.width..][..self.width]
    }

    pub fn select(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        let mut values = Vec::new();
        rows.into_iter().for_each(|row| values.extend_from_slice(self.row(row)));
        Self { values, width: self.width }
    }

    /// Splits each class that has members into at most `per_class` clusters.
    pub fn cluster_classes(
        &self,
        members: &[Vec<usize>],
        per_class: usize,
        seed: u64,
    ) -> Result<Clusters, Error> {
        let present: Vec<_> =
            members.iter().enumerate().filter(|(_, members)| !members.is_empty()).collect();
        let found = present.par_iter().map(|(_, members)| {
            kmeans(self.select(members.iter().copied()).matrix(), per_class, seed)
        });
        let mut clusters = Clusters {
            centres: Self { values: Vec::new(), width: self.width },
            classes: Vec::new(),
            members: Vec::new(),
        };
        for (&(class, members), Clustering { centres, assignments }) in
            present.iter().zip(found.collect::<Result<Vec<_>, _>>()?)
        {
            for (cluster, centre) in centres.row_iter().enumerate() {
                clusters.centres.values.extend(centre.iter());
                clusters.classes.push(class);
                clusters.members.push(
                    members
                        .iter()
                        .zip(&assignments)
                        .filter(|(_, own)| **own == cluster)
                        .map(|(&member, _)| member)
                        .collect(),
                );
            }
        }
        Ok(clusters)
    }

    /// The distance from each of these points, down the result, to each of `others`, across it.
    pub fn distances_to(&self, others: &Self) -> Mat<f32> {
        squared_distances(self.matrix(), others.matrix()).map(|square| square.sqrt())
    }
}

/// Clusters within classes.
pub struct Clusters {
    pub centres: Points,
    pub classes: Vec<usize>,
    pub members: Vec<Vec<usize>>,
}

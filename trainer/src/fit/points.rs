//! Matrix logarithms as points, and the typical points of each class.

use covarium_cluster::{KMeans, Options, Points, kmeans, squared_distances};
use faer::Mat;
use rayon::prelude::*;

use crate::Error;

/// Splits each class that has members into at most `per_class` clusters.
pub fn cluster_classes(
    points: &Points,
    members: &[Vec<usize>],
    per_class: usize,
    seed: u64,
) -> Result<Clusters, Error> {
    let present: Vec<_> =
        members.iter().enumerate().filter(|(_, members)| !members.is_empty()).collect();
    let found = present.par_iter().map(|(_, members)| {
        kmeans(&Points::gather(points, members), per_class, &Options::one_start(seed))
    });
    let mut clusters = Clusters {
        centres: Points::new(Vec::new(), points.width),
        classes: Vec::new(),
        members: Vec::new(),
    };
    for (&(class, members), KMeans { centres, labels, .. }) in
        present.iter().zip(found.collect::<Result<Vec<_>, _>>()?)
    {
        for (cluster, centre) in (0..).zip(centres.rows()) {
            let own = members.iter().zip(&labels).filter(|(_, label)| **label == cluster);
            clusters.centres.values.extend(centre);
            clusters.classes.push(class);
            clusters.members.push(own.map(|(&member, _)| member).collect());
        }
    }
    Ok(clusters)
}

/// The distance from each of `points`, down the result, to each of `others`, across it.
pub fn distances(points: &Points, others: &Points) -> Mat<f32> {
    squared_distances(points.matrix(), others.matrix()).map(|square| square.sqrt())
}

/// Clusters within classes.
pub struct Clusters {
    pub centres: Points,
    pub classes: Vec<usize>,
    pub members: Vec<Vec<usize>>,
}

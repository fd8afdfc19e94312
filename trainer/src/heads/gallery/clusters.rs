//! Splitting each class into a few clusters.

use covarium_cluster::{Options, Points, kmeans};
use rayon::prelude::*;

use crate::base::error::Error;
use crate::heads::job::Job;

/// Clusters within classes, in the order of the classes.
pub struct Clusters {
    pub centres: Points,
    pub classes: Vec<usize>,
    pub members: Vec<Vec<usize>>,
}

impl Clusters {
    /// Clusters the examples that `fold` trains on, into as many as the job allows a class.
    pub fn find(job: &Job, fold: usize, points: &Points) -> Result<Self, Error> {
        let classes = job.folds.training(fold).into_iter().enumerate();
        let classes = Vec::from_iter(classes.filter(|(_, members)| !members.is_empty()));
        let options = Options::one_start(job.seed);
        let split = |(_, members): &(usize, Vec<usize>)| {
            kmeans(&Points::gather(points, members), job.settings.references, &options)
        };
        let splits: Vec<_> = classes.par_iter().map(split).collect::<Result<_, _>>()?;

        let centres = Points::new(Vec::new(), points.width);
        let mut clusters = Self { centres, classes: Vec::new(), members: Vec::new() };
        for ((class, members), split) in classes.into_iter().zip(splits) {
            for (cluster, centre) in (0..).zip(split.centres.rows()) {
                let own = members.iter().zip(&split.labels).filter(|(_, label)| **label == cluster);
                clusters.centres.values.extend(centre);
                clusters.classes.push(class);
                clusters.members.push(own.map(|(&member, _)| member).collect());
            }
        }
        Ok(clusters)
    }
}

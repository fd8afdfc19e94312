//! The objective of kernel k-means, by which the labels of different methods can be compared.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::base::error::Error;
use crate::kernel::function::Kernel;
use crate::kernel::landmarks::Landmarks;
use crate::points::blocks::block_ranges;
use crate::points::check::check_points;
use crate::points::dense::Points;
use crate::points::rows::Rows;

/// The objective of exact kernel k-means for any labels: the sum of the points' squared distances
/// from their clusters' means, in the kernel's feature space. Its time grows as the square of a
/// cluster's size.
pub fn kernel_objective(points: &dyn Rows, labels: &[u32], kernel: Kernel) -> Result<f64, Error> {
    check_points(points, kernel.is_for_histograms())?;
    let mut members = BTreeMap::<u32, Vec<usize>>::new();
    for (row, &label) in (0..points.count()).zip(labels) {
        members.entry(label).or_default().push(row);
    }
    members
        .values()
        .map(|rows| Ok(scatter(&Landmarks::new(kernel, Points::gather(points, rows))?)))
        .sum()
}

/// The sum of one cluster's squared distances from its mean: the trace of its kernel matrix, less
/// the sum of that matrix divided by the cluster's size.
fn scatter(cluster: &Landmarks) -> f64 {
    let count = cluster.count();
    let block_sums = block_ranges(count).map(|rows| {
        let block = cluster.submatrix(&Vec::from_iter(rows), 0..count);
        block.values.iter().map(|&value| f64::from(value)).sum()
    });
    // The blocks are added in order, so that the total does not depend on the number of threads.
    let total: f64 = block_sums.collect::<Vec<f64>>().iter().sum();
    let trace: f64 = (0..count).map(|row| f64::from(cluster.diagonal(row))).sum();
    trace - total / count as f64
}

//! Summaries of labels. A label is the number of a point's cluster.

/// The label of a point that is in no cluster yet.
pub const UNASSIGNED: u32 = u32::MAX;

/// The number of clusters, if they are numbered from 0 with no gap.
pub fn cluster_count(labels: &[u32]) -> usize {
    labels.iter().max().map_or(0, |&last| last as usize + 1)
}

/// The number of points in each of `k` clusters.
pub fn cluster_sizes(labels: &[u32], k: usize) -> Vec<usize> {
    let mut sizes = vec![0; k];
    labels.iter().for_each(|&label| sizes[label as usize] += 1);
    sizes
}

/// The row of the first point in each of `k` clusters. An empty cluster gets row 0.
pub fn first_rows(labels: &[u32], k: usize) -> Vec<usize> {
    let mut rows = vec![0; k];
    labels.iter().enumerate().rev().for_each(|(row, &label)| rows[label as usize] = row);
    rows
}
